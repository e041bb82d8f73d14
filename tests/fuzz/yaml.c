/* YAML to JSON. */
#include "fuzz.h"

#include "common/yaml.h"

static void write_text(GString *out, const char *text, size_t length)
{
    g_string_append_c(out, '"');
    for (const char *c = text; c < text + length; c = g_utf8_next_char(c))
        if (g_ascii_isalnum(*c))
            g_string_append_c(out, *c);
        else
            g_string_append_printf(out, "\\U%08x", g_utf8_get_char(c));
    g_string_append_c(out, '"');
}

/* As YAML in which nothing depends on a guess. */
static void write_value(GString *out, json_t *value)
{
    if (json_is_string(value)) {
        write_text(out, json_string_value(value), json_string_length(value));
    } else if (json_is_object(value)) {
        const char *key;
        json_t *member;
        g_string_append(out, "{");
        json_object_foreach (value, key, member) {
            write_text(g_string_append(out, "? "), key, strlen(key));
            write_value(g_string_append(out, ": "), member);
            g_string_append(out, ", ");
        }
        g_string_append(out, "}");
    } else if (json_is_array(value)) {
        g_string_append(out, "[");
        json_each (element, value) {
            write_value(out, element);
            g_string_append(out, ", ");
        }
        g_string_append(out, "]");
    } else {
        g_autofree char *text = json_to_text(value);
        g_string_append(out, text);
    }
}

static void require_round_trip(const json_t *documents)
{
    g_autoptr(GString) text = g_string_new(NULL);
    json_each (document, documents)
        write_value(g_string_append(text, "\n--- "), document);
    /* Aliases can make more than a file may hold. */
    if (text->len > 100000)
        return;
    g_autoptr(json_t) again = yaml_to_json(text->str, text->len, NULL);
    require_equal(again, documents);
}

static void run(const char *text, size_t length)
{
    g_autoptr(GError) error = NULL, complaints = NULL;
    g_autoptr(json_t) plain = yaml_to_json(text, length, &error);
    require_verdict(plain, error);
    if (plain)
        require_round_trip(plain);

    YamlMarks *marks = yaml_marks_new();
    g_autoptr(json_t) marked = yaml_to_marked_json(text, length, marks, &complaints);
    yaml_marks_free(marks);
    require_verdict(marked, complaints);
    if (marked)
        require_equal(marked, plain);
    else
        REQUIRE(g_ascii_isdigit(*complaints->message), "%s", complaints->message);
}

static void sow(void)
{
    seed_files("tests/fuzz/seeds/features.yaml");
    seed_files("deploy/examples/slice*.yaml");
    seed_text("{\"a\": [1, -2.5e3, null, true, \"\\u00e9\\/\"]}");
    seed_bytes("\xff\xfe"
               "a\0:\0 \0001\0",
               10);
}

FUZZ_TARGET(yaml, run, sow, .runs = 4000)
