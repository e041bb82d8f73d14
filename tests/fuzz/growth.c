#include "growth.h"

#include <stdio.h>

typedef enum {
    SOUGHT_ANY,
    SOUGHT_TEXT,
    SOUGHT_NUMBER,
    SOUGHT_FLAG,
    SOUGHT_OBJECT,
    SOUGHT_LIST,
} Sought;

static struct {
    const char *choices;
    size_t length;
    const Resource *like;
    json_t *asked;    /* how often, by question */
    GHashTable *open; /* from each object that grows to the keys that are decided, as an object */
    bool is_xml;
} growth;

static void unref(void *value)
{
    json_decref(value);
}

void growth_begin(const char *choices, size_t length, const Resource *like)
{
    growth.choices = choices;
    growth.length = length;
    growth.like = like;
    growth.asked = json_object();
    growth.open = g_hash_table_new_full(NULL, NULL, unref, unref);
}

void growth_end(void)
{
    g_clear_pointer(&growth.open, g_hash_table_unref);
    json_decref(growth.asked);
}

/* By a hash and not in turn, so that a change to one choice leaves the others as they are. */
unsigned growth_choose(const char *question)
{
    json_int_t times = json_integer_value(json_object_get(growth.asked, question));
    json_object_set_new(growth.asked, question, json_integer(times + 1));
    return (uint8_t)growth.choices[(g_str_hash(question) + 37 * times) % growth.length];
}

static json_t *open_object(void)
{
    json_t *object = json_object();
    g_hash_table_insert(growth.open, json_incref(object), json_object());
    return object;
}

json_t *growth_reply(bool is_xml)
{
    growth.is_xml = is_xml;
    return open_object();
}

static json_t *some_text(const char *key)
{
    static json_t *documents;
    documents = documents ? documents : documents_in("tests/fuzz/seeds/words.yaml");
    const json_t *pools = json_array_get(documents, 0);

    g_autofree char *folded = g_ascii_strdown(key, -1);
    json_t *pool = json_object_get(pools, "other"), *words;
    const char *part;
    unsigned choice = growth_choose(key);
    json_object_foreach ((json_t *)pools, part, words)
        if (choice >= 32 && strstr(folded, part))
            pool = words;

    const char *name = growth.like ? resource_name(growth.like) : NULL;
    if (name && g_str_has_suffix(folded, "name") && choice % 2)
        return json_string(name);
    return json_copy(json_array_get(pool, growth_choose(key) % json_array_size(pool)));
}

static json_t *some_value(const char *key, Sought sought)
{
    static const Sought guesses[] = {SOUGHT_OBJECT, SOUGHT_LIST, SOUGHT_LIST, SOUGHT_TEXT};
    static const json_int_t numbers[] = {0, 1, 2, 24, 443, -1, G_MAXINT32, G_MAXINT64, G_MININT64};
    unsigned choice = growth_choose(key);
    if (choice >= 232)
        return NULL;
    if (choice >= 220)
        sought = SOUGHT_TEXT + choice % 5;
    else if (sought == SOUGHT_ANY)
        sought = guesses[choice % G_N_ELEMENTS(guesses)];

    json_int_t number = numbers[choice % G_N_ELEMENTS(numbers)];
    switch (sought) {
    case SOUGHT_NUMBER:
        return growth.is_xml ? json_sprintf("%lld", number) : json_integer(number);
    case SOUGHT_FLAG:
        return growth.is_xml ? json_string(choice % 2 ? "true" : "false")
                             : json_boolean(choice % 2);
    case SOUGHT_OBJECT:
        return open_object();
    case SOUGHT_LIST:
        return json_pack("[oo*]", choice % 16 < 12 ? open_object() : some_text(key),
                         growth.is_xml || choice % 3 == 0 ? open_object() : NULL);
    default:
        return some_text(key);
    }
}

/* What would mostly end the call, or never let it end. */
static bool is_seldom(const char *key)
{
    static const char *const parts[] = {"next", "marker", "error", "unreachable", "warning"};
    g_autofree char *folded = g_ascii_strdown(key, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (strstr(folded, parts[i]))
            return true;
    return false;
}

static json_t *grow_member(const json_t *object, const char *key, Sought sought)
{
    json_t *decided = growth.open ? g_hash_table_lookup(growth.open, object) : NULL;
    if (decided && !json_object_get(decided, key) && !json_object_get(object, key)) {
        json_object_set_new(decided, key, json_true());
        json_t *value = is_seldom(key) && growth_choose(key) < 224 ? NULL : some_value(key, sought);
        if (g_getenv("FUZZ_TRACE")) {
            g_autofree char *text = json_to_text(value);
            (void)fprintf(stderr, "%p %s: %s\n", (const void *)object, key, text);
        }
        json_object_set_new((json_t *)object, key, value);
    }
    return json_object_get(object, key);
}

/* The tables know the types of what generic code reads. */
static Sought sought_at(const char *path)
{
    if (growth.like)
        field_each (field, growth.like->kind)
            if (same(field->reply, path) && !field->many && field->type != AS_DOCUMENT)
                return field->type == AS_INTEGER ? SOUGHT_NUMBER
                       : field->type == AS_BOOL  ? SOUGHT_FLAG
                                                 : SOUGHT_TEXT;
    return SOUGHT_ANY;
}

static void grow(const json_t *value, const char *path, Sought sought)
{
    if (!growth.open || !value)
        return;
    sought = sought ? sought : sought_at(path);
    g_auto(GStrv) keys = g_strsplit(path, ".", -1);
    for (char **key = keys; *key; key++)
        value = grow_member(value, *key, key[1] ? SOUGHT_OBJECT : sought);
}

#define WRAP(name) __typeof__(name) __real_##name, __wrap_##name
WRAP(json_at);
WRAP(json_text);
WRAP(json_text_or);
WRAP(json_int_or);
WRAP(json_flag);
WRAP(json_member_text);

json_t *__wrap_json_at(const json_t *value, const char *path)
{
    grow(value, path, SOUGHT_ANY);
    return __real_json_at(value, path);
}

const char *__wrap_json_text(const json_t *value, const char *path)
{
    grow(value, path, SOUGHT_TEXT);
    return __real_json_text(value, path);
}

const char *__wrap_json_text_or(const json_t *value, const char *path, const char *fallback)
{
    grow(value, path, SOUGHT_TEXT);
    return __real_json_text_or(value, path, fallback);
}

int64_t __wrap_json_int_or(const json_t *value, const char *path, int64_t fallback)
{
    grow(value, path, SOUGHT_NUMBER);
    return __real_json_int_or(value, path, fallback);
}

bool __wrap_json_flag(const json_t *value, const char *path)
{
    grow(value, path, SOUGHT_FLAG);
    return __real_json_flag(value, path);
}

const char *__wrap_json_member_text(const json_t *object, const char *key)
{
    grow_member(object, key, SOUGHT_TEXT);
    return __real_json_member_text(object, key);
}
