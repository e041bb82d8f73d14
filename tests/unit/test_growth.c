/* How the scheduler weighs the instances that a pool could bring. */
#include "values.h"

#include "controller/scheduler/scheduler.h"

#define MOST_REQUESTS 64

static void note(const Decision *decision, void *verdicts)
{
    static const char letters[] = {[VERDICT_PLACED] = 'P',
                                   [VERDICT_LIMIT_REACHED] = 'L',
                                   [VERDICT_NO_CAPACITY] = '-',
                                   [VERDICT_NOT_READY] = 'W',
                                   [VERDICT_GROWING] = 'G'};
    ((char *)verdicts)[decision->request] = letters[decision->verdict];
}

/* A letter a request: 's' shared, 'd' dedicated, 'e' for the east, 'l' under a limit of one, 'x'
 * for one that may not make a pool grow. */
static char *decide(Round round, const char *line)
{
    g_autoptr(json_t) east = value_of("{matchLabels: {region: east}}");
    Request requests[MOST_REQUESTS];
    round.requests = requests;
    round.request_count = strlen(line);
    for (size_t i = 0; line[i]; i++)
        requests[i] = (Request){
            .namespace = "shop",
            .plan = line[i] == 'l' ? "limited" : "default",
            .own_selector = line[i] == 'e' ? east : NULL,
            .dedicated = line[i] == 'd',
            .namespace_limit = line[i] == 'l' ? 1 : UNLIMITED,
            .stunts = line[i] == 'x',
            .arrival = i,
        };
    char *verdicts = g_malloc0(strlen(line) + 1);
    scheduler_run(&round, note, verdicts);
    return verdicts;
}

TEST(one_template_begins_what_requests_and_its_bounds_need)
{
    static const struct {
        const char *line, *verdicts;
        int coming, most, serving, free;
        Bounds bounds;
        int growth;
    } cases[] = {
        {"", "", .most = 9},
        {"", "", .most = 9, .bounds = {.least = 2}, .growth = 2},
        {"", "", .most = 9, .serving = 1, .free = 2, .bounds = {.headroom = 2}},
        {"", "", .most = 9, .serving = 1, .free = 1, .bounds = {.headroom = 2}, .growth = 1},
        {"", "", .coming = 1, .most = 9, .bounds = {.headroom = 7}, .growth = 2},
        {"sssssss", "GGGGGGG", .most = 9, .growth = 3},
        {"sssssss", "GGGGGGG", .most = 9, .bounds = {.headroom = 2}, .growth = 3},
        {"sssssss", "GGGGGGG", .most = 9, .bounds = {.headroom = 3}, .growth = 4},
        {"sssssss", "GGGGGGG", .coming = 3, .most = 9},
        {"sssssss", "GGGGGG-", .most = 2, .growth = 2},
        {"sdsd", "GGGG", .most = 9, .growth = 3},
        {"dds", "GG-", .most = 2, .growth = 2},
        {"sds", "G-G", .most = 1, .growth = 1},
        {"llll", "GLLL", .most = 9, .growth = 1},
        {"e", "-", .most = 9},
        {"xs", "-G", .most = 9, .growth = 1},
    };
    for (EACH_ROW(row, cases)) {
        Prospect prospect = {.capacity = 3, .coming = row->coming, .most = row->most};
        g_autofree char *verdicts =
            decide((Round){.prospects = &prospect, .prospect_count = 1}, row->line);
        int growth =
            scheduler_growth(&prospect, &row->bounds, row->serving + row->coming, row->free);
        if (!same(verdicts, row->verdicts) || growth != row->growth)
            fail_msg("case %td: %s, and %d more", row - cases, verdicts, growth);
    }
}

TEST(a_request_goes_where_it_adds_least)
{
    g_autoptr(json_t) east = value_of("{region: east}");
    Prospect prospects[] = {{.capacity = 3, .most = 9},
                            {.capacity = 2, .most = 9, .labels = east},
                            {.capacity = 1, .most = 9}};
    g_autofree char *verdicts =
        decide((Round){.prospects = prospects, .prospect_count = 3}, "essd");
    assert_string_equal(verdicts, "GGGG");
    assert_int_equal(prospects[0].room, 2);
    assert_int_equal(prospects[1].opened, 1);
    assert_int_equal(prospects[1].room, 0);
    assert_int_equal(prospects[2].opened, 1);
}

TEST(a_dedicated_request_takes_the_smallest_template)
{
    Prospect prospects[] = {{.capacity = 1, .most = 9}, {.capacity = 3, .most = 9}};
    g_autofree char *verdicts = decide((Round){.prospects = prospects, .prospect_count = 2}, "d");
    assert_string_equal(verdicts, "G");
    assert_true(prospects[0].opened == 1 && prospects[1].opened == 0);
}

TEST(only_an_instance_that_stays_down_is_made_up_for)
{
    Candidate down = {.capacity = 5};
    Prospect prospect = {.capacity = 1, .most = 1};
    const Round round = {
        .candidates = &down, .candidate_count = 1, .prospects = &prospect, .prospect_count = 1};
    g_autofree char *at_first = decide(round, "ss");
    assert_string_equal(at_first, "WW");
    down.lost = true;
    g_autofree char *later = decide(round, "ss");
    assert_string_equal(later, "GW");
}

TEST(a_barred_template_learns_that_it_is_wanted)
{
    Prospect prospect = {.capacity = 3, .barred = true};
    const Round round = {.prospects = &prospect, .prospect_count = 1};
    g_free(decide(round, "e"));
    assert_int_equal(scheduler_growth(&prospect, &(Bounds){0}, 0, 0), 0);
    g_autofree char *verdicts = decide(round, "s");
    assert_string_equal(verdicts, "-");
    assert_int_equal(scheduler_growth(&prospect, &(Bounds){0}, 0, 0), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_template_begins_what_requests_and_its_bounds_need),
        cmocka_unit_test(a_request_goes_where_it_adds_least),
        cmocka_unit_test(a_dedicated_request_takes_the_smallest_template),
        cmocka_unit_test(only_an_instance_that_stays_down_is_made_up_for),
        cmocka_unit_test(a_barred_template_learns_that_it_is_wanted),
    };

    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
