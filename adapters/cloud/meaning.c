#include "adapters/cloud/meaning.h"

/* Between the action and the code, which is how meaning_has_code finds the code again. */
#define FAILED_WITH " failed with "
#define MESSAGE_LIMIT 400 /* characters */

static bool is_among(const char *code, const char *patterns)
{
    g_auto(GStrv) each = g_strsplit(patterns, " ", -1);
    for (char **pattern = each; *pattern; pattern++)
        if (g_pattern_match_simple(*pattern, code))
            return true;
    return false;
}

static Fault classify(const Meaning *meanings, long status, const char *code, const char *message)
{
    for (const Meaning *row = meanings; row->codes; row++)
        if (is_among(code, row->codes) && (!row->mention || strstr(message, row->mention)))
            return row->fault;
    if (status == 429)
        return FAULT_THROTTLED;
    return status >= 500 || status == 408 ? FAULT_UNKNOWN : FAULT_REFUSED;
}

char *meaning_steady_text(const char *text)
{
    static const char unsteady[] =
        "\\s*Encoded authorization failure message.*"
        "|[\\s(,;]*(extended )?(request|host|authorization)[ _-]?id\\b[\\s:=]*[\\w+/=-]+\\)?"
        "|\\s*[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
        "|\\s*\\d{4}-?\\d\\d-?\\d\\dT[\\d:.]+Z?"
        "| after \\d+ (ms|milliseconds)| with \\d+( out of \\d+)? bytes.*"; /* libcurl's */
    g_autoptr(GRegex) regex = g_regex_new(unsteady, G_REGEX_CASELESS, 0, NULL);
    g_autofree char *line = g_utf8_make_valid(text, (gssize)strnlen(text, 16UL * MESSAGE_LIMIT));

    for (char *at = line; *at; at++)
        if (g_ascii_iscntrl(*at))
            *at = ' ';
    g_autofree char *steady = g_regex_replace_literal(regex, line, -1, 0, "", 0, NULL);
    if (!steady)
        return g_strdup("");
    return g_strstrip(g_utf8_substring(steady, 0, MIN(g_utf8_strlen(steady, -1), MESSAGE_LIMIT)));
}

bool meaning_set(GError **error, const Meaning *meanings, const char *action, long status,
                 const char *code, const char *message)
{
    bool has_code = g_regex_match_simple("^[\\w.]{1,100}\\z", code, G_REGEX_RAW, 0);
    g_autofree char *known_as = has_code ? g_strdup(code) : g_strdup_printf("HTTP_%ld", status);
    Fault fault = classify(meanings, status, known_as, message);
    if (!has_code)
        g_strdelimit(known_as, "_", ' ');

    /* A complaint about credentials may quote the request, with its token and its time. */
    g_autofree char *text = meaning_steady_text(fault == FAULT_DENIED ? "" : message);
    return fault_set(error, fault, "%s" FAILED_WITH "%s%s%s", action, known_as, *text ? ": " : "",
                     text);
}

bool meaning_has_code(const GError *error, const char *code)
{
    const char *found = error ? strstr(error->message, FAILED_WITH) : NULL;
    if (!found)
        return false;
    found += strlen(FAILED_WITH);
    g_autofree char *known_as = g_strndup(found, strcspn(found, ":"));
    return same(g_strdelimit(known_as, " ", '_'), code);
}

bool meaning_pass_as(GError **error, GError **failure, Fault answer, Fault meaning)
{
    if (fault_is(*failure, answer))
        (*failure)->code = meaning;
    return fault_pass(error, failure);
}

bool meaning_allow_absent(GError **failure, GError **error)
{
    if (fault_is(*failure, FAULT_ABSENT))
        g_clear_error(failure);
    return !*failure || fault_pass(error, failure);
}
