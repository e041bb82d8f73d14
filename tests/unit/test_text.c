/* The pure matchers and makers of text: templates, names, printable lines and label selectors. */
#include "values.h"

#include "common/fault.h"
#include "common/names.h"
#include "common/printable.h"
#include "common/selector.h"
#include "common/template.h"

TEST(templates_replace_references_and_nothing_else)
{
    static const struct {
        const char *text, *result, *error;
    } cases[] = {
        {"", ""},
        {"((a)):((a))((ca.crt))", "1:1pem"},
        {"((  a ))", "1"},
        {"<((no_thing-2))>", "<>"},
        {"((loop))", "((a))"},
        {"(((a)))", "(1)"},
        {"((((a))))", "((1))"},
        {"$((1 + 2))", "$((1 + 2))"},
        {"(()) (( ))", "(()) (( ))"},
        {"((a) (a))", "((a) (a))"},
        {"((a", "((a"},
        {"((", "(("},
        {"%s\u00e9((a))", "%s\u00e91"},
        {"((A))", NULL, "((A)) is not known; use one of a, ca.crt, no_thing-2, loop"},
        {"123456789((ca.crt))", "123456789pem"},
        {"1234567890((ca.crt))", NULL, "the result is too long; shorten it"},
        {"1234567890123", NULL, "the result is too long; shorten it"},
    };
    g_autoptr(json_t) values = value_of("{a: '1', ca.crt: pem, no_thing-2: '', loop: ((a))}");
    for (EACH_ROW(row, cases)) {
        g_autoptr(GError) error = NULL;
        g_autofree char *result = template_render(row->text, values, 12, &error);
        assert_gives(row->text, result, row->result);
        assert_gives(row->text, fault_is(error, FAULT_INVALID) ? error->message : NULL, row->error);
    }
}

TEST(names_are_plain_and_end_in_their_hash)
{
    static const struct {
        const char *readable;
        char separator;
        size_t limit;
        const char *name;
    } cases[] = {
        {"shop orders", '_', 63, "shop_orders_beef"},
        {"Shop.Orders-2", '-', 63, "shop-orders-2-beef"},
        {"--a..--b--", '_', 63, "a_b_beef"},
        {"caf\u00e9';\"x", '_', 63, "caf_x_beef"},
        {"", '_', 63, "beef"},
        {"...", '_', 63, "beef"},
        {"abc def", '_', 12, "abc_def_beef"},
        {"abc def", '_', 11, "abc_de_beef"},
        {"abc def", '_', 9, "abc_beef"},
        {"abc def", '_', 8, "abc_beef"},
        {"abc def", '_', 6, "a_beef"},
    };
    for (EACH_ROW(row, cases)) {
        g_autofree char *name = name_shorten(row->readable, "beef", row->separator, row->limit);
        assert_string_equal(name, row->name);
    }
}

#define EXPRESSION(fields) "{matchExpressions: [{key: a.io/tier, " fields "}]}"

TEST(a_printable_line_keeps_letters_and_spells_the_rest_out)
{
    g_autofree char *line = printable_line("é €\n\r\033[2J\xc2\x9b\xff");
    assert_string_equal(line, "é €\\u000a\\u000d\\u001b[2J\\u009b\xef\xbf\xbd");
}

TEST(selectors_match_as_in_kubernetes)
{
    static const char *const labels[] = {"{a.io/tier: gold, zone: west}", "{a.io/tier: iron}",
                                         "{a.io/tier: ''}", "{zone: west}", NULL};
    /* A selector, and a "y" for each of the above that it matches. */
    static const char *const cases[][2] = {
        {NULL, "yyyyy"},
        {"{}", "yyyyy"},
        {"{matchLabels: {}, matchExpressions: []}", "yyyyy"},
        {"{matchLabels: {zone: west}}", "y--y-"},
        {"{matchLabels: {zone: West}}", "-----"},
        {"{matchLabels: {zone: west, a.io/tier: gold}}", "y----"},
        {"{matchLabels: {a.io/tier: ''}}", "--y--"},
        {EXPRESSION("operator: In, values: [gold, iron]"), "yy---"},
        {EXPRESSION("operator: In, values: ['']"), "--y--"},
        {EXPRESSION("operator: NotIn, values: [gold, '']"), "-y-yy"},
        {EXPRESSION("operator: Exists"), "yyy--"},
        {EXPRESSION("operator: DoesNotExist"), "---yy"},
        {EXPRESSION("operator: in, values: [gold]"), "-----"},
        {EXPRESSION("values: [gold]"), "-----"},
        {EXPRESSION("operator: Exists}, {key: zone, operator: DoesNotExist"), "-yy--"},
        {"{matchLabels: {zone: west}, matchExpressions: [{key: a.io/tier, operator: Exists}]}",
         "y----"},
    };
    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) selector = value_of((*row)[0]);
        char found[G_N_ELEMENTS(labels) + 1] = {0};
        for (size_t i = 0; i < G_N_ELEMENTS(labels); i++) {
            g_autoptr(json_t) present = value_of(labels[i]);
            found[i] = selector_matches(selector, present) ? 'y' : '-';
        }
        assert_gives((*row)[0] ? (*row)[0] : "no selector", found, (*row)[1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(templates_replace_references_and_nothing_else),
        cmocka_unit_test(names_are_plain_and_end_in_their_hash),
        cmocka_unit_test(a_printable_line_keeps_letters_and_spells_the_rest_out),
        cmocka_unit_test(selectors_match_as_in_kubernetes),
    };

    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
