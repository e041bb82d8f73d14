/* A service's adapter on a server that answers from a script: for what a real one says only when it
 * is broken, old, or in a race. */
#pragma once

#include "playback.h"
#include "values.h"

#include "adapters/service.h"

#define REALM "0123456789ab"
#define TENANT "t_shop_orders_1f0c52e9a7b3d846"

typedef struct {
    const Service *type;
    Playback *server;
    Site site;
    Session *session;
    GError *error;
} Scripted;

static inline Scripted *scripted_start(const char *type, const char *settings)
{
    Scripted *on = g_new0(Scripted, 1);
    on->type = service_find(type);
    on->server = playback_start();
    on->site = (Site){{"127.0.0.1", on->server->port, TLS_DISABLE},
                      "admin",
                      "password",
                      .settings = value_of(settings),
                      .realm = REALM,
                      .claim = "ours"};
    if (same(type, "rabbitmq")) { /* whose address is AMQP's */
        json_object_set_new(on->site.settings, "managementPort",
                            json_sprintf("%d", on->site.address.port));
        on->site.address.port = 5672;
    }
    on->session = on->type->open(&on->site, NULL);
    assert_non_null(on->session);
    return on;
}

static inline void scripted_stop(Scripted *on)
{
    on->type->close(on->session);
    playback_stop(on->server);
    json_decref(on->site.settings);
    g_clear_error(&on->error);
    g_free(on);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Scripted, scripted_stop)

static inline void reply(Scripted *on, long status, const char *body)
{
    playback_add(on->server, on->server->url, status, "", body);
}

static inline void reply_value(Scripted *on, const char *yaml)
{
    g_autoptr(json_t) value = value_of(yaml);
    g_autofree char *body = json_to_text(value);
    reply(on, 200, body);
}

/* These two also require that every reply was asked for, and no more. */

static inline void assert_done(Scripted *on, bool is_done)
{
    if (!is_done)
        fail_msg("%s", on->error ? on->error->message : "it failed with no error");
    playback_request(on->server, 0);
}

static inline void assert_failed(Scripted *on, bool is_done, Fault fault, const char *words)
{
    assert_false(is_done);
    assert_contains(on->error->message, words);
    assert_int_equal(on->error->code, fault);
    g_clear_error(&on->error);
    playback_request(on->server, 0);
}

static inline void assert_last_call(Scripted *on, const char *method, const char *words)
{
    const json_t *request = playback_request(on->server, 0);
    g_autofree char *whole =
        g_strconcat(json_text(request, "target"), " ", json_text(request, "text"), NULL);
    assert_string_equal(json_text(request, "method"), method);
    assert_contains(whole, words);
}
