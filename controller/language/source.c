#include "controller/language/source.h"

#include "common/fault.h"
#include "common/json.h"
#include "common/printable.h"
#include "common/yaml.h"
#include "controller/language/quoting.h"

#define MOST_MISREADINGS 100

struct Source {
    char *name;
    json_t *documents;
    YamlMarks *marks;
    GHashTable *places; /* from each value to its mark; filled when a finding first needs one */
};

typedef struct {
    size_t line, column;
    char *text;
} Remark;

void source_free(Source *source)
{
    g_free(source->name);
    json_decref(source->documents);
    yaml_marks_free(source->marks);
    g_hash_table_unref(source->places);
    g_free(source);
}

const json_t *source_documents(const Source *source)
{
    return source->documents;
}

static void remark_clear(void *data)
{
    g_free(((Remark *)data)->text);
}

static GArray *remarks_new(void)
{
    GArray *remarks = g_array_new(FALSE, FALSE, sizeof(Remark));
    g_array_set_clear_func(remarks, remark_clear);
    return remarks;
}

static void add_remark(GArray *remarks, const YamlMark *mark, const char *text)
{
    Remark remark = {mark ? mark->line : 1, mark ? mark->column : 1, printable_line(text)};
    g_array_append_val(remarks, remark);
}

static int compare_remarks(const void *left, const void *right)
{
    const Remark *a = left, *b = right;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    if (a->column != b->column)
        return a->column < b->column ? -1 : 1;
    return strcmp(a->text, b->text);
}

static GString *remarks_to_text(const Source *source, GArray *remarks)
{
    GString *text = g_string_new(NULL);
    g_array_sort(remarks, compare_remarks);
    for (guint i = 0; i < remarks->len; i++) {
        const Remark *remark = &g_array_index(remarks, Remark, i);
        /* Each alias of a value repeats what there is to say of it. */
        if (i == 0 || compare_remarks(remark - 1, remark) != 0)
            g_string_append_printf(text, "%s%s:%zu:%zu: %s", i ? "\n" : "", source->name,
                                   remark->line, remark->column, remark->text);
    }
    return text;
}

static void note_misreading(const YamlMark *mark, const char *problem, void *context)
{
    GArray *remarks = context;
    if (remarks->len < MOST_MISREADINGS)
        add_remark(remarks, mark, problem);
}

static bool check_quoting(const Source *source, GError **error)
{
    g_autoptr(GArray) remarks = remarks_new();
    json_each (document, source->documents)
        quoting_check(source->marks, document, note_misreading, remarks);

    g_autoptr(GString) text = remarks_to_text(source, remarks);
    return !text->len || fault_set(error, FAULT_INVALID, "%s", text->str);
}

Source *source_parse(const char *name, const char *text, size_t length, GError **error)
{
    g_autoptr(Source) source = g_new(Source, 1);
    g_autoptr(GError) failure = NULL;

    *source = (Source){
        .name = g_strdup(name), .marks = yaml_marks_new(), .places = g_hash_table_new(NULL, NULL)};
    source->documents = yaml_to_marked_json(text, length, source->marks, &failure);
    if (source->documents)
        return check_quoting(source, error) ? g_steal_pointer(&source) : NULL;

    g_auto(GStrv) lines = g_strsplit(failure->message, "\n", -1);
    g_autofree char *separator = g_strconcat("\n", name, ":", NULL);
    g_autofree char *named = g_strjoinv(separator, lines);
    fault_set(error, FAULT_INVALID, "%s:%s", name, named);
    return NULL;
}

Source *source_read(const char *path, GError **error)
{
    bool is_input = same(path, "-");
    g_autoptr(GBytes) text = yaml_load(is_input ? NULL : path, error);
    if (!text)
        return NULL;
    return source_parse(is_input ? "<stdin>" : path, g_bytes_get_data(text, NULL),
                        g_bytes_get_size(text), error);
}

static void add_place(const Source *source, GPtrArray *queue, json_t *value, const YamlMark *mark)
{
    if (g_hash_table_contains(source->places, value))
        return;
    g_hash_table_insert(source->places, value, (void *)mark);
    g_ptr_array_add(queue, value);
}

/* Breadth first, so that a value with aliases stands where it is least deep. */
static void index_places(const Source *source)
{
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    g_ptr_array_add(queue, source->documents);

    for (guint next = 0; next < queue->len; next++) {
        json_t *container = queue->pdata[next], *member;
        const char *key;
        json_object_foreach (container, key, member)
            add_place(source, queue, member, yaml_marks_get(source->marks, container, key));
        json_each (element, container) {
            g_autofree char *index = g_strdup_printf("%zu", element_at);
            add_place(source, queue, element, yaml_marks_get(source->marks, container, index));
        }
    }
}

/* Where a value stands in the file. */
static const YamlMark *mark_of(const Source *source, const json_t *value)
{
    if (!g_hash_table_size(source->places))
        index_places(source);
    return g_hash_table_lookup(source->places, value);
}

/* The first key of a path. It may hold dots itself, as a tag's or an output's can. */
static char *first_key(const json_t *container, const char *path)
{
    size_t word = strcspn(path, ".");
    for (size_t length = word; json_is_object(container);
         length += 1 + strcspn(path + length + 1, ".")) {
        g_autofree char *key = g_strndup(path, length);
        if (json_object_get(container, key))
            return g_steal_pointer(&key);
        if (!path[length])
            break;
    }
    return g_strndup(path, word);
}

/* The mark of as much of `path` as is written. */
static const YamlMark *locate(const Source *source, const json_t *value, const char *path)
{
    const YamlMark *nearest = NULL;
    while (*path) {
        g_autofree char *key = first_key(value, path);
        const YamlMark *mark = yaml_marks_get(source->marks, value, key);
        path += strlen(key);
        path += *path == '.';

        if (!mark && same(key, "0") && !json_is_array(value))
            continue; /* a single value that stands for a list */
        if (!mark)
            break;
        nearest = mark;
        value = json_is_array(value) ? json_array_get(value, g_ascii_strtoull(key, NULL, 10))
                                     : json_object_get(value, key);
    }
    return nearest;
}

static char *written_path(const Design *design, const Finding *finding)
{
    const Object *object = design ? design_find(design, finding->address) : NULL;
    const char *address = object ? object->written : finding->address;
    return address ? g_strjoin(".", address, finding->property, NULL) : g_strdup("");
}

char *source_explain(const Source *source, const json_t *root, const Design *design,
                     const Findings *findings)
{
    const YamlMark *top = findings->count ? mark_of(source, root) : NULL;
    g_autoptr(GArray) remarks = remarks_new();

    array_each (const Finding, finding, findings->list) {
        g_autofree char *path = written_path(design, finding);
        g_autofree char *text = finding_to_text(finding);
        const YamlMark *mark = locate(source, root, path);
        add_remark(remarks, mark ? mark : top, text);
    }

    GString *text = remarks_to_text(source, remarks);
    if (findings->count > findings->list->len)
        g_string_append_printf(text, "\nand %zu more", findings->count - findings->list->len);
    return g_string_free(text, FALSE);
}
