#include "common/yaml_marks.h"

#include "common/hash.h"
#include "common/secret.h"

struct YamlMarks {
    GHashTable *by_place;
    json_t *containers; /* kept alive, so that no other value can take the address of one */
};

static void mark_free(void *data)
{
    YamlMark *mark = data;
    g_free(mark->key);
    secret_free(mark->value);
    g_free(mark);
}

YamlMarks *yaml_marks_new(void)
{
    YamlMarks *marks = g_new(YamlMarks, 1);
    *marks =
        (YamlMarks){g_hash_table_new_full(hash_text, g_str_equal, g_free, mark_free), json_array()};
    return marks;
}

void yaml_marks_free(YamlMarks *marks)
{
    g_hash_table_unref(marks->by_place);
    json_decref(marks->containers);
    g_free(marks);
}

static char *place_of(const json_t *container, const char *key)
{
    return g_strdup_printf("%p %s", (const void *)container, key);
}

const YamlMark *yaml_marks_get(const YamlMarks *marks, const json_t *container, const char *key)
{
    g_autofree char *place = place_of(container, key);
    return g_hash_table_lookup(marks->by_place, place);
}

void yaml_marks_set(YamlMarks *marks, json_t *container, const char *key, const YamlMark *mark)
{
    YamlMark *copy = g_memdup2(mark, sizeof *mark);
    copy->key = g_strdup(mark->key);
    copy->value = g_strdup(mark->value);
    g_hash_table_insert(marks->by_place, place_of(container, key), copy);
    json_array_append(marks->containers, container);
}
