#include "controller/admission/schema.h"

#include "common/hash.h"
#include "common/json.h"
#include "controller/language/spelling.h"

#include <math.h>

typedef struct {
    GString *path;
    GHashTable *patterns; /* from their text to GRegex */
    Findings *findings;
} Walk;

static void check(Walk *walk, const json_t *schema, const json_t *value);

static const char *address(const Walk *walk)
{
    return walk->path->len ? walk->path->str : NULL;
}

static void check_member(Walk *walk, const char *key, const json_t *schema, const json_t *value)
{
    size_t length = walk->path->len;
    g_string_append_printf(walk->path, "%s%s", length ? "." : "", key);
    check(walk, schema, value);
    g_string_truncate(walk->path, length);
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

/* `unit` follows the bound in a message. */
static bool check_bounds(Walk *walk, const json_t *schema, const char *lower, const char *upper,
                         double size, const char *verb, const char *unit)
{
    const json_t *least = json_object_get(schema, lower), *most = json_object_get(schema, upper);
    bool short_of = least && size < json_number_value(least);
    if (!short_of && !(most && size > json_number_value(most)))
        return true;
    return findings_add(walk->findings, address(walk), NULL, "must %s at %s %.0f%s", verb,
                        short_of ? "least" : "most", json_number_value(short_of ? least : most),
                        unit);
}

static bool matches(Walk *walk, const char *pattern, const char *text)
{
    GRegex *regex = g_hash_table_lookup(walk->patterns, pattern);
    if (!regex) {
        regex = g_regex_new(pattern, G_REGEX_DOLLAR_ENDONLY, 0, NULL);
        g_hash_table_insert(walk->patterns, (char *)pattern, regex);
    }
    return g_regex_match(regex, text, 0, NULL);
}

static void check_string(Walk *walk, const json_t *schema, const json_t *value)
{
    const char *text = json_string_value(value), *pattern = json_text(schema, "pattern");
    const json_t *choices = json_at(schema, "enum");

    if (choices && json_index_of(choices, text) < 0) {
        g_autoptr(GString) list = g_string_new(NULL);
        json_each (choice, choices)
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", json_string_value(choice));
        findings_add(walk->findings, address(walk), NULL, "must be one of: %s", list->str);
    } else if (check_bounds(walk, schema, "minLength", "maxLength", (double)g_utf8_strlen(text, -1),
                            "have", " characters") &&
               pattern && !matches(walk, pattern, text)) {
        findings_add(walk->findings, address(walk), NULL, "must match %s", pattern);
    }
}

static void check_integer(Walk *walk, const json_t *schema, const json_t *value)
{
    double number = json_number_value(value);
    if (check_bounds(walk, schema, "minimum", "maximum", number, "be", "") &&
        same(json_text(schema, "format"), "int32") && fabs(number) > G_MAXINT32)
        findings_add(walk->findings, address(walk), NULL, "must fit in 32 bits");
}

/* What no other item of a set or a map may share, or NULL in any other list. */
static char *identity_of(const json_t *schema, const json_t *item)
{
    if (same(json_text(schema, "x-kubernetes-list-type"), "set"))
        return json_to_text(item);

    g_autoptr(json_t) keys = json_object();
    json_each (key, json_at(schema, "x-kubernetes-list-map-keys"))
        json_object_set(keys, json_string_value(key),
                        json_object_get(item, json_string_value(key)));
    return json_object_size(keys) ? json_to_text(keys) : NULL;
}

static void check_array(Walk *walk, const json_t *schema, const json_t *value)
{
    check_bounds(walk, schema, "minItems", "maxItems", (double)json_array_size(value), "have",
                 " items");

    g_autoptr(GHashTable) seen = g_hash_table_new_full(hash_text, g_str_equal, g_free, NULL);
    json_each (item, value) {
        g_autofree char *index = g_strdup_printf("%zu", item_at);
        check_member(walk, index, json_at(schema, "items"), item);

        g_autofree char *identity = identity_of(schema, item);
        if (identity && !g_hash_table_add(seen, g_strdup(identity)))
            findings_add(walk->findings, address(walk), index, "repeats %s", identity);
    }
}

static void report_unknown(Walk *walk, const json_t *fields, const char *key)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    const char *name;
    json_t *field;
    json_object_foreach ((json_t *)fields, name, field)
        g_ptr_array_add(known, (char *)name);

    g_autofree char *advice = spelling_advice(key, known);
    findings_add(walk->findings, address(walk), key, "unknown field%s", advice);
}

/* The one form of CEL rule that is understood: [has(self.a), has(self.b)].exists_one(x, x). */
static void check_alternatives(Walk *walk, const json_t *validation, const json_t *value)
{
    const char *rule = json_text_or(validation, "rule", "");
    if (!g_str_has_prefix(rule, "[has(self.") || !g_str_has_suffix(rule, ")].exists_one(x, x)"))
        return;

    size_t given = 0;
    g_auto(GStrv) tests = g_strsplit(rule, "has(self.", 0);
    for (char **test = tests + 1; *test; test++)
        given += is_given(json_object_get(value, g_strdelimit(*test, ")", '\0')));
    if (given != 1)
        findings_add(walk->findings, address(walk), NULL, "%s", json_text(validation, "message"));
}

static void check_object(Walk *walk, const json_t *schema, const json_t *value)
{
    const json_t *fields = json_at(schema, "properties");
    check_bounds(walk, schema, "minProperties", "maxProperties", (double)json_object_size(value),
                 "have", " keys");

    json_each (required, json_at(schema, "required")) {
        const char *key = json_string_value(required);
        if (!is_given(json_object_get(value, key)))
            findings_add(walk->findings, address(walk), key, "is required");
    }

    size_t faults_before = walk->findings->count;
    const char *key;
    json_t *member;
    json_object_foreach ((json_t *)value, key, member) {
        const json_t *field = json_object_get(fields, key);
        field = field ? field : json_at(schema, "additionalProperties");
        if (field && is_given(member))
            check_member(walk, key, field, member);
        else if (!field && !json_flag(schema, "x-kubernetes-preserve-unknown-fields"))
            report_unknown(walk, fields, key);
    }

    /* A misspelt field is one fault, and not a missing one too. */
    if (walk->findings->count == faults_before)
        json_each (validation, json_at(schema, "x-kubernetes-validations"))
            check_alternatives(walk, validation, value);
}

static const char *type_of(const json_t *value)
{
    switch (json_typeof(value)) {
    case JSON_OBJECT:
        return "object";
    case JSON_ARRAY:
        return "array";
    case JSON_STRING:
        return "string";
    case JSON_INTEGER:
        return "integer";
    case JSON_REAL: /* kubectl sends 2.0 as 2 */
        return json_real_value(value) == trunc(json_real_value(value)) ? "integer" : "number";
    case JSON_NULL:
        return "null";
    default:
        return "boolean";
    }
}

static void check(Walk *walk, const json_t *schema, const json_t *value)
{
    static const struct {
        const char *name, *noun;
        void (*check)(Walk *walk, const json_t *schema, const json_t *value);
    } types[] = {
        {"object", "a mapping", check_object},
        {"array", "a list", check_array},
        {"string", "text; put a number or a word such as yes in quotes", check_string},
        {"integer", "a whole number, without quotes", check_integer},
        {"boolean", "true or false, without quotes"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (!same(types[i].name, json_text(schema, "type")))
            continue;
        if (!same(types[i].name, type_of(value)))
            findings_add(walk->findings, address(walk), NULL, "must be %s", types[i].noun);
        else if (types[i].check)
            types[i].check(walk, schema, value);
    }
}

void schema_check(const json_t *schema, const json_t *value, Findings *findings)
{
    g_autoptr(GString) path = g_string_new(NULL);
    g_autoptr(GHashTable) patterns =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_regex_unref);
    check(&(Walk){path, patterns, findings}, schema, value);
}
