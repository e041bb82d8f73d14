/* ((templates)), and the small formats that stand in users' text. */
#include "fuzz.h"

#include "common/clock.h"
#include "common/model/cidr.h"
#include "common/template.h"

#define LIMIT 200

static void render(const char *text)
{
    /* If a value were read again, `loop` would not end, or would give the password away. */
    g_autoptr(json_t) values =
        json_pack("{ss ss ss}", "password", "\1", "loop", "((loop))((password))", "none", "");
    g_autoptr(GError) error = NULL;
    g_autofree char *result = template_render(text, values, LIMIT, &error);
    require_verdict(result, error);
    if (!result)
        return;
    REQUIRE(strlen(result) <= LIMIT, "%s", result);
    REQUIRE(strstr(text, "((") || same(result, text), "%s", result);
    REQUIRE(!strchr(result, '\1') || strchr(text, '\1') || strstr(text, "password"), "%s", result);
}

static void read_range(const char *text)
{
    g_autoptr(GError) error = NULL;
    Cidr range, again;
    bool read = cidr_parse(text, &range, &error);
    require_verdict(read, error);
    g_autofree char *written = read ? cidr_to_text(range) : NULL;
    REQUIRE(!read || (cidr_parse(written, &again, NULL) && again.base == range.base &&
                      again.bits == range.bits),
            "%s", written);
}

static void run(const char *text, size_t length G_GNUC_UNUSED)
{
    render(text);
    read_range(text);

    Micros duration = 0;
    clock_parse_duration(text, &duration, NULL);
    REQUIRE(duration >= 0, "%s", text);

    g_autofree char *once = clock_format_precisely(clock_parse_time(text));
    g_autofree char *twice = clock_format_precisely(clock_parse_time(once));
    REQUIRE(same(once, twice), "%s", once);
}

static void sow(void)
{
    seed_text("a=((password)) (( loop ))((none)) ((x) (())");
    seed_text("10.8.0.0/16");
    seed_text("1h30m2.5s10ms");
    seed_text("2026-01-31T23:59:59.25+01:00");
}

FUZZ_TARGET(template, run, sow, .runs = 5000)
