/* A server on loopback that answers with the replies that it was given, in their order, and keeps
 * the requests. It grants every request for a token itself. */
#pragma once

#include "unit.h"

#include "common/json.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

typedef struct {
    char *url;
    int port;
    int listener;
    pthread_t thread;

    pthread_mutex_t lock; /* over the rest */
    json_t *replies;      /* their texts */
    json_t *requests;     /* {method, target, headers (by names in lower case), text, body} */
    json_t *grants;       /* the requests for tokens */
} Playback;

static inline json_t *playback_read(FILE *stream)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    if (getline(&line, &room, stream) <= 0)
        return NULL;
    g_auto(GStrv) words = g_strsplit(line, " ", 3);
    json_t *request = json_pack("{ss ss s{}}", "method", words[0], "target", words[1], "headers");

    while (getline(&line, &room, stream) > 0 && strchr(line, ':')) {
        g_auto(GStrv) parts = g_strsplit(line, ":", 2);
        g_autofree char *name = g_ascii_strdown(parts[0], -1);
        json_put_text(json_at(request, "headers"), name, g_strstrip(parts[1]));
    }

    size_t length =
        g_ascii_strtoull(json_text_or(request, "headers.content-length", "0"), NULL, 10);
    g_autofree char *text = g_malloc0(length + 1);
    if (fread(text, 1, length, stream) == length) {
        json_put_text(request, "text", text);
        json_object_set_new(request, "body", json_from_text(text));
    }
    return request;
}

/* `headers` are lines that each end in CRLF. The body ends with the connection. */
static inline json_t *playback_format(long status, const char *headers, const char *body)
{
    return json_sprintf("HTTP/1.1 %ld Played\r\nConnection: close\r\n%s\r\n%s", status, headers,
                        body);
}

static inline json_t *playback_answer(Playback *playback, json_t *request)
{
    LOCKED(&playback->lock);
    bool is_grant = g_str_has_suffix(json_text(request, "target"), "/token");
    json_array_append(is_grant ? playback->grants : playback->requests, request);
    if (is_grant) {
        g_autofree char *body =
            g_strdup_printf("{\"access_token\": \"token-%zu\", \"expires_in\": 3600}",
                            json_array_size(playback->grants));
        return playback_format(200, "", body);
    }

    json_t *reply = json_incref(json_array_get(playback->replies, 0));
    json_array_remove(playback->replies, 0);
    return reply ? reply : playback_format(418, "", "");
}

static inline void *playback_serve(void *context)
{
    Playback *playback = context;
    for (int peer; (peer = accept(playback->listener, NULL, NULL)) >= 0;) {
        FILE *stream = fdopen(peer, "r");
        g_autoptr(json_t) request = playback_read(stream);
        g_autoptr(json_t) reply = request ? playback_answer(playback, request) : NULL;
        if (reply)
            send(peer, json_string_value(reply), json_string_length(reply), MSG_NOSIGNAL);
        (void)fclose(stream);
    }
    return NULL;
}

static inline int listen_on_loopback(int *port)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t length = sizeof address;
    int listener = socket(AF_INET, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, length) != 0 ||
        listen(listener, 8) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &length) != 0)
        g_error("cannot listen on loopback");
    *port = ntohs(address.sin_port);
    return listener;
}

static inline Playback *playback_start(void)
{
    int port, listener = listen_on_loopback(&port);
    Playback *playback = g_new(Playback, 1);
    *playback = (Playback){
        .url = g_strdup_printf("http://127.0.0.1:%d", port),
        .port = port,
        .listener = listener,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .replies = json_array(),
        .requests = json_array(),
        .grants = json_array(),
    };
    pthread_create(&playback->thread, NULL, playback_serve, playback);
    return playback;
}

static inline void playback_stop(Playback *playback)
{
    shutdown(playback->listener, SHUT_RDWR);
    pthread_join(playback->thread, NULL);
    close(playback->listener);
    json_decref(playback->replies);
    json_decref(playback->requests);
    json_decref(playback->grants);
    g_free(playback->url);
    g_free(playback);
}

/* Each `origin` in the headers and the body, such as https://example.com, becomes its own URL. */
static inline void playback_add(Playback *playback, const char *origin, long status,
                                const char *headers, const char *body)
{
    g_autoptr(json_t) reply = playback_format(status, headers, body);
    g_autoptr(GString) text = g_string_new(json_string_value(reply));
    g_string_replace(text, origin, playback->url, 0);
    LOCKED(&playback->lock);
    json_array_append_new(playback->replies, json_string(text->str));
}

/* The latest request but `back`, which it lends. Every reply must have been asked for. */
static inline const json_t *playback_request(Playback *playback, size_t back)
{
    LOCKED(&playback->lock);
    assert_int_equal(json_array_size(playback->replies), 0);
    return json_array_get(playback->requests, json_array_size(playback->requests) - 1 - back);
}
