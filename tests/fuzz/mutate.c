/* Changes a document by one value, so that it stays well formed and gets past the parser. */
#include "fuzz.h"

#include "common/yaml.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* A member or an element. */
typedef struct {
    json_t *container, *value;
    const char *key; /* NULL for an element */
    size_t index;
} Place;

static size_t below(GRand *random, size_t bound)
{
    return g_rand_int_range(random, 0, (int)bound);
}

static void collect(json_t *container, GArray *places)
{
    const char *key;
    json_t *value;
    json_object_foreach (container, key, value) {
        g_array_append_vals(places, &(Place){container, value, key}, 1);
        collect(value, places);
    }
    json_each (element, container) {
        g_array_append_vals(places, &(Place){container, element, NULL, element_at}, 1);
        collect(element, places);
    }
}

/* Takes `value`. NULL removes what is there. */
static void put(const Place *place, json_t *value)
{
    if (place->key && value)
        json_object_set_new(place->container, place->key, value);
    else if (place->key)
        json_object_del(place->container, place->key);
    else if (value)
        json_array_set_new(place->container, place->index, value);
    else
        json_array_remove(place->container, place->index);
}

static json_t *mutated_text(const char *text)
{
    size_t length = strlen(text), room = length + 16;
    g_autofree char *bytes = memcpy(g_malloc0(room + 1), text, length);
    bytes[LLVMFuzzerMutate((uint8_t *)bytes, MAX(length, 1), room)] = '\0';
    g_autofree char *valid = g_utf8_make_valid(bytes, -1);
    return json_string(valid);
}

static void change(GRand *random, const Place *place, const Place *other)
{
    static json_t *oddities;
    oddities = oddities ? oddities : documents_in("tests/fuzz/seeds/oddities.yaml");
    const json_t *values = json_at(json_array_get(oddities, 0), "values");
    const json_t *members = json_at(json_array_get(oddities, 0), "members");

    switch (below(random, 8)) {
    case 0:
        put(place, NULL);
        break;
    case 1:
        put(place, json_deep_copy(other->value));
        break;
    case 2:
        put(place, other->key ? json_string(other->key) : json_pack("[O]", place->value));
        break;
    case 3: {
        g_autoptr(json_t) added =
            json_deep_copy(json_array_get(members, below(random, json_array_size(members))));
        json_object_update(place->container, added);
        break;
    }
    case 4: {
        /* A twin beside it, or a member from elsewhere. */
        g_autoptr(json_t) key = other->container == place->container || below(random, 2)
                                    ? mutated_text(place->key ? place->key : "")
                                    : json_string(other->key ? other->key : "");
        const Place *copied = same(json_string_value(key), other->key) ? other : place;
        if (place->key)
            json_object_set_new(place->container, json_string_value(key),
                                json_deep_copy(copied->value));
        else
            json_array_append_new(place->container, json_deep_copy(place->value));
        break;
    }
    case 5:
    case 6:
        if (json_is_string(place->value)) {
            put(place, mutated_text(json_string_value(place->value)));
            break;
        }
        G_GNUC_FALLTHROUGH;
    default:
        put(place, json_deep_copy(json_array_get(values, below(random, json_array_size(values)))));
    }
}

static json_t *read_lines(const char *text, size_t length)
{
    g_autofree char *whole = g_strndup(text, length);
    g_auto(GStrv) lines = g_strsplit(whole, "\n", -1);
    json_t *values = json_array();
    for (char **line = lines; *line; line++)
        json_array_append_new(values, json_from_text(*line));
    return values;
}

char *mutate_value(const char *text, size_t length, unsigned seed)
{
    g_autoptr(json_t) documents = yaml_to_json(text, length, NULL);
    const bool is_yaml = documents;
    if (!is_yaml)
        documents = read_lines(text, length);

    g_autoptr(GArray) places = g_array_new(FALSE, FALSE, sizeof(Place));
    collect(documents, places);
    if (!places->len)
        return NULL;
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    const Place *place = &g_array_index(places, Place, below(random, places->len));
    change(random, place, &g_array_index(places, Place, below(random, places->len)));

    GString *result = g_string_new(NULL);
    json_each (document, documents) {
        g_autofree char *line = json_dumps(document, JSON_COMPACT | JSON_ENCODE_ANY);
        g_string_append_printf(result, "%s%s\n", is_yaml && document_at ? "---\n" : "", line);
    }
    return g_string_free(result, FALSE);
}
