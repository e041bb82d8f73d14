/* Skimming must find what the parser finds, and never take a broken list for a shorter one. */
#include "unit.h"

#include "adapters/kubernetes/skim.h"
#include "common/json.h"

static const char list[] =
    "{\"item\":[0],\"itemsX\":1,\"note\":\"\\\"items\\\":[]\\\\\",\"inner\":{\"items\":[1]},"
    "\"items\":[{\"a\":\"]},\\\"\"},{\"b\":[[],{}],\"c\":null},{}],\"last\":true}";

static Span span_of(const char *text, size_t length)
{
    return (Span){text, text + length};
}

/* As a feed reads a page. NULL if it would refuse it. */
static json_t *skim_items(Span whole)
{
    const Span items = skim_member(whole, "items");
    g_autoptr(json_t) envelope = skim_parse_without(whole, items), found = json_array();
    Span item = {0};
    for (Span next; (next = skim_element(items, item)).start; item = next)
        if (json_array_append_new(found, skim_parse_without(next, (Span){0})))
            return NULL;
    return envelope && items.start && skim_is_last(items, item) ? g_steal_pointer(&found) : NULL;
}

TEST(it_finds_the_items_however_they_are_spaced)
{
    g_autoptr(json_t) parsed = json_from_text(list);
    g_autofree char *spaced = json_dumps(parsed, JSON_INDENT(2));
    const char *texts[] = {list, spaced};
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        g_autoptr(json_t) items = skim_items(span_of(texts[i], strlen(texts[i])));
        assert_true(json_equal(items, json_at(parsed, "items")));
    }
}

TEST(only_an_empty_array_or_null_is_no_items)
{
    const char *empty[] = {"{\"items\":[]}", "{\"items\" : [ ] }", "{\"items\":null}"};
    const char *wrong[] = {"{\"items\":{}}",
                           "{\"items\":\"\"}",
                           "{\"items\":[,]}",
                           "{\"items\":}",
                           "{}",
                           "[\"items\"]",
                           "<html>",
                           ""};
    for (size_t i = 0; i < G_N_ELEMENTS(empty); i++) {
        g_autoptr(json_t) items = skim_items(span_of(empty[i], strlen(empty[i])));
        assert_true(items && !json_array_size(items));
    }
    for (size_t i = 0; i < G_N_ELEMENTS(wrong); i++)
        assert_null(skim_items(span_of(wrong[i], strlen(wrong[i]))));
}

TEST(a_damaged_list_is_refused_or_read_as_the_parser_reads_it)
{
    const size_t length = strlen(list);
    for (size_t at = 0; at < length; at++) {
        g_autofree char *cut = g_memdup2(list, at + 1);
        assert_null(skim_items(span_of(cut, at)));

        for (const char *sign = "{}[],:\"\\ x"; *sign; sign++) {
            g_autofree char *text = g_memdup2(list, length);
            text[at] = *sign;
            g_autoptr(json_t) parsed = json_loadb(text, length, 0, NULL);
            g_autoptr(json_t) items = skim_items(span_of(text, length));
            if (items && !json_equal(items, json_at(parsed, "items")))
                fail_msg("%.*s", (int)length, text);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_finds_the_items_however_they_are_spaced),
        cmocka_unit_test(only_an_empty_array_or_null_is_no_items),
        cmocka_unit_test(a_damaged_list_is_refused_or_read_as_the_parser_reads_it),
    };
    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
