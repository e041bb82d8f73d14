#include "adapters/kubernetes/skim.h"

#include "adapters/http/buffer.h"

static const char *past_blanks(const char *at, const char *end)
{
    while (at < end && g_ascii_isspace(*at))
        at++;
    return at;
}

static const char *past_string(const char *at, const char *end)
{
    for (at++; at < end; at++) {
        if (*at == '"')
            return at + 1;
        at += *at == '\\' && at + 1 < end;
    }
    return end;
}

/* The value or key that follows `sign`, up to the sign that follows it. */
static Span after_sign(char sign, const char *at, const char *end)
{
    at = past_blanks(at, end);
    if (at == end || *at != sign)
        return (Span){0};

    const char *start = at = past_blanks(at + 1, end);
    for (size_t depth = 0; at < end; at = *at == '"' ? past_string(at, end) : at + 1) {
        bool closes = *at == '}' || *at == ']';
        if (!depth && (closes || *at == ',' || *at == ':'))
            break;
        depth += *at == '{' || *at == '[';
        depth -= closes;
    }
    return at > start ? (Span){start, at} : (Span){0};
}

static bool spells(Span quoted, const char *key)
{
    size_t length = strlen(key);
    return (size_t)(quoted.end - quoted.start) >= length + 2 && quoted.start[length + 1] == '"' &&
           !memcmp(quoted.start + 1, key, length);
}

Span skim_member(Span object, const char *key)
{
    for (Span name = after_sign('{', object.start, object.end); name.start;) {
        Span value = after_sign(':', name.end, object.end);
        if (!value.start || spells(name, key))
            return value;
        name = after_sign(',', value.end, object.end);
    }
    return (Span){0};
}

Span skim_element(Span array, Span previous)
{
    return previous.start ? after_sign(',', previous.end, array.end)
                          : after_sign('[', array.start, array.end);
}

bool skim_is_last(Span array, Span element)
{
    if (element.start)
        return element.end < array.end && *element.end == ']' &&
               past_blanks(element.end + 1, array.end) == array.end;
    g_autoptr(json_t) all = json_loadb(array.start, array.end - array.start, JSON_DECODE_ANY, NULL);
    return json_is_null(all) || (json_is_array(all) && !json_array_size(all));
}

json_t *skim_parse_without(Span whole, Span part)
{
    if (!part.start)
        return json_loadb(whole.start, whole.end - whole.start, JSON_ALLOW_NUL, NULL);

    g_auto(Buffer) rest = {0};
    buffer_append(&rest, whole.start, part.start - whole.start);
    buffer_add(&rest, "0", NULL);
    buffer_append(&rest, part.end, whole.end - part.end);
    return buffer_to_json(&rest);
}
