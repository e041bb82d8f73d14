#include "values.h"

#include "common/clock.h"
#include "common/fault.h"

TEST(durations_are_read)
{
    static const struct {
        const char *text;
        Micros length;
    } cases[] = {
        {"0s", 0},           {"250ms", 250000},       {"30s", 30000000},
        {"5m", 300000000},   {"720h", 2592000000000}, {"1h30m", 5400000000},
        {"1m1ms", 60001000}, {"1s1h", 3601000000},    {"1.5s", 1500000},
        {".5m", 30000000},   {"010s", 10000000},      {"876000h", 3153600000000000},
    };
    for (EACH_ROW(row, cases)) {
        Micros length = -1;
        assert_true(clock_parse_duration(row->text, &length, NULL));
        assert_int_equal(length, row->length);
    }
}

TEST(anything_else_is_refused_with_an_example)
{
    static const char *const cases[] = {"",
                                        "30",
                                        "s",
                                        ".s",
                                        "1d",
                                        "1S",
                                        "1h30",
                                        "1 s",
                                        " 1s",
                                        "1s ",
                                        "-1s",
                                        "1.2.3s",
                                        "1e3s",
                                        "0x1s",
                                        "infs",
                                        "1sec",
                                        "876001h",
                                        "876000h1h",
                                        "99999999999999999999999h"};
    for (EACH_ROW(text, cases)) {
        g_autoptr(GError) error = NULL;
        g_autofree char *message =
            g_strdup_printf("\"%s\" is not a duration; write one like 500ms, 30s or 1h30m", *text);
        Micros length = 7;
        assert_false(clock_parse_duration(*text, &length, &error));
        assert_true(fault_is(error, FAULT_INVALID));
        assert_string_equal(error->message, message);
        assert_int_equal(length, 7);
    }
}

TEST(a_time_beyond_the_calendar_is_written_as_its_end)
{
    g_autofree char *first = clock_format(clock_parse_time("0001-01-01T00:00:00+23:59"));
    g_autofree char *last = clock_format(G_MAXINT64);
    assert_string_equal(first, "1000-01-01T00:00:00Z");
    assert_string_equal(last, "9999-12-31T23:59:59Z");
}

TEST(timestamps_are_in_utc_whatever_the_zone)
{
    g_setenv("TZ", "EAST-9", TRUE);
    Micros before = g_get_real_time();
    g_autofree char *plain = clock_timestamp(), *precise = clock_precise_timestamp();
    Micros ages[] = {clock_age(plain), clock_age(precise)};
    Micros passed = g_get_real_time() - before;

    assert_true(g_pattern_match_simple("2??\?-?\?-??T??:??:??Z", plain));
    assert_true(g_pattern_match_simple("2??\?-?\?-??T??:??:??.??????Z", precise));
    for (EACH_ROW(age, ages))
        assert_in_range(*age, 0, passed + SECOND);
}

TEST(an_age_counts_from_its_timestamp)
{
    const Micros then = 1000000000 * SECOND;
    static const char *const spellings[] = {"2001-09-09T01:46:40Z",
                                            "2001-09-09T03:46:40.000+02:00"};
    for (EACH_ROW(text, spellings)) {
        Micros before = g_get_real_time(), age = clock_age(*text);
        assert_in_range(then + age, before, g_get_real_time());
    }
    assert_true(clock_age("9999-01-01T00:00:00Z") < 0);
    assert_int_equal(clock_age(NULL), 0);
    assert_int_equal(clock_age(""), 0);
    assert_int_equal(clock_age("yesterday"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_are_read),
        cmocka_unit_test(anything_else_is_refused_with_an_example),
        cmocka_unit_test(a_time_beyond_the_calendar_is_written_as_its_end),
        cmocka_unit_test(timestamps_are_in_utc_whatever_the_zone),
        cmocka_unit_test(an_age_counts_from_its_timestamp),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
