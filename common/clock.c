#include "common/clock.h"

#include "common/fault.h"

#include <time.h>

/* The years of four digits. A zone, or a duration that is added, can take a time beyond them. */
#define EARLIEST (-30610224000 * SECOND)
#define LATEST (253402300799 * SECOND)

static Micros read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000;
}

Micros clock_now(void)
{
    return read_clock(CLOCK_BOOTTIME);
}

Micros clock_wall(void)
{
    return read_clock(CLOCK_REALTIME);
}

static char *format_as(const char *format, Micros wall)
{
    g_autoptr(GDateTime) epoch = g_date_time_new_from_unix_utc(0);
    g_autoptr(GDateTime) moment = g_date_time_add(epoch, CLAMP(wall, EARLIEST, LATEST));
    return g_date_time_format(moment, format);
}

char *clock_format(Micros wall)
{
    return format_as("%Y-%m-%dT%H:%M:%SZ", wall);
}

char *clock_format_precisely(Micros wall)
{
    return format_as("%Y-%m-%dT%H:%M:%S.%fZ", wall);
}

char *clock_timestamp(void)
{
    return clock_format(clock_wall());
}

char *clock_precise_timestamp(void)
{
    return clock_format_precisely(clock_wall());
}

Micros clock_parse_time(const char *timestamp)
{
    g_autoptr(GDateTime) moment = timestamp ? g_date_time_new_from_iso8601(timestamp, NULL) : NULL;
    return moment ? g_date_time_to_unix(moment) * SECOND + g_date_time_get_microsecond(moment) : 0;
}

Micros clock_age(const char *timestamp)
{
    Micros then = clock_parse_time(timestamp);
    return then ? clock_wall() - then : 0;
}

/* Advances past a unit and returns its length, or 0 if there is none. */
static Micros take_unit(const char **text)
{
    static const struct {
        const char *name;
        Micros length;
    } units[] = {{"ms", MILLISECOND}, {"s", SECOND}, {"m", MINUTE}, {"h", 60 * MINUTE}};

    for (size_t i = 0; i < G_N_ELEMENTS(units); i++) {
        if (g_str_has_prefix(*text, units[i].name)) {
            *text += strlen(units[i].name);
            return units[i].length;
        }
    }
    return 0;
}

bool clock_parse_duration(const char *text, Micros *out, GError **error)
{
    const double century = 100.0 * 365 * 24 * 60 * MINUTE;
    double total = 0;
    const char *rest = text;

    do {
        const char *digits_end = rest + strspn(rest, "0123456789.");
        char *number_end = NULL;
        double count = g_ascii_strtod(rest, &number_end);
        bool is_number = digits_end != rest && number_end == digits_end;

        rest = digits_end;
        Micros unit = take_unit(&rest);
        total += count * (double)unit;
        if (!is_number || !unit || total > century)
            return fault_set(error, FAULT_INVALID,
                             "\"%s\" is not a duration; write one like 500ms, 30s or 1h30m", text);
    } while (*rest);

    *out = (Micros)total;
    return true;
}

void clock_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, Micros duration)
{
    Micros until = read_clock(CLOCK_MONOTONIC) + MAX(duration, 0);
    struct timespec deadline = {.tv_sec = until / SECOND, .tv_nsec = until % SECOND * 1000};
    pthread_cond_clockwait(condition, mutex, CLOCK_MONOTONIC, &deadline);
}
