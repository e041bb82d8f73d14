#include "controller/runtime/succession.h"

#include "common/json.h"
#include "common/secret.h"

/* With these two it fits in the room that a venue's claim keeps for all but its footprint. */
#define SHORT_LENGTH 8
#define MOST_DEPOSED 4

const RequestKind takeover_request = {"takeover", "lastHandledTakeover"};

char *request_new(const char *uid, const char *subject)
{
    g_autofree char *now = clock_precise_timestamp();
    g_autofree char *salt = secret_random_hex(SHORT_LENGTH);
    g_autofree char *nonce = g_strconcat(now, "_", salt, NULL);
    return g_strjoin("/", uid, nonce, subject, NULL);
}

const char *request_nonce(const char *request, const char *uid)
{
    if (!request || !g_str_has_prefix(request, uid))
        return NULL;
    const char *rest = request + strlen(uid);
    return *rest == '/' && !strchr(rest + 1, '/') ? rest + 1 : NULL;
}

static json_t *abridge(const char *cluster)
{
    /* A claim that was edited may have a character where the cut falls. */
    g_autofree char *start = g_utf8_make_valid(cluster, (gssize)strnlen(cluster, SHORT_LENGTH));
    return json_string(start);
}

json_t *succession_next(const json_t *past, const char *holder, const char *cluster,
                        const char *nonce)
{
    g_autoptr(json_t) self = abridge(cluster);
    json_t *deposed = json_array();
    if (holder && !same(holder, cluster))
        json_array_append_new(deposed, abridge(holder));
    json_each (earlier, json_at(past, "from"))
        if (!json_equal(earlier, self) && json_array_size(deposed) < MOST_DEPOSED)
            json_add_once(deposed, json_incref(earlier));

    g_autofree char *now = clock_precise_timestamp();
    g_autofree char *digest = secret_digest(SHORT_LENGTH, nonce, NULL);
    return json_pack("{ss so ss}", "at", now, "from", deposed, "request", digest);
}

bool succession_has_met(const json_t *past, const char *nonce)
{
    g_autofree char *digest = secret_digest(SHORT_LENGTH, nonce, NULL);
    return same(json_text(past, "request"), digest);
}

bool succession_has_overtaken(const json_t *past, const char *nonce)
{
    g_autofree char *timestamp = g_strndup(nonce, strcspn(nonce, "_"));
    Micros asked = clock_parse_time(timestamp);
    return asked && asked < clock_parse_time(succession_time(past));
}

bool succession_has_deposed(const json_t *past, const char *cluster)
{
    const json_t *deposed = json_at(past, "from");
    if (!cluster)
        return json_array_size(deposed);
    g_autoptr(json_t) abridged = abridge(cluster);
    return json_index_of(deposed, json_string_value(abridged)) >= 0;
}

const char *succession_time(const json_t *past)
{
    return json_text(past, "at");
}
