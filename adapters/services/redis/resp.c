#include "adapters/services/redis/resp.h"

#include "adapters/services/redis/channel.h"
#include "common/json.h"

#include <hiredis.h>

#define CONNECT_DEADLINE (5 * SECOND)
/* Longer than the 5 seconds after which a server that is running a script says so. */
#define CALL_DEADLINE (15 * SECOND)
/* Ten times the users of 10,000 tenants. */
#define LONGEST_ANSWER ((size_t)512 * 1024 * 1024)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(redisReply, freeReplyObject)

struct Resp {
    Channel *channel;
    redisReader *reader;
    bool broken; /* a reply may still come, and would be taken for the next command's */
};

void resp_add_word(json_t *command, const char *word)
{
    json_array_append_new(command, json_string_nocheck(word));
}

json_t *resp_add(json_t *batch, const char *word, ...)
{
    json_t *command = json_array();
    va_list rest;
    va_start(rest, word);
    for (; word; word = va_arg(rest, const char *))
        resp_add_word(command, word);
    va_end(rest);
    json_array_append_new(batch, command);
    return command;
}

static void append_command(GString *request, const json_t *command)
{
    size_t count = json_array_size(command);
    g_autofree const char **words = g_new(const char *, count);
    for (size_t i = 0; i < count; i++)
        words[i] = resp_text(command, i);

    char *bytes = NULL;
    gssize size = redisFormatCommandArgv(&bytes, (int)count, words, NULL);
    if (size < 0)
        g_error("hiredis is out of memory");
    g_string_append_len(request, bytes, size);
    explicit_bzero(bytes, size);
    redisFreeCommand(bytes);
}

static json_t *to_json(const redisReply *reply)
{
    switch (reply->type) {
    case REDIS_REPLY_STRING:
    case REDIS_REPLY_STATUS:
        return json_stringn_nocheck(reply->str, reply->len);
    case REDIS_REPLY_INTEGER:
        return json_integer(reply->integer);
    case REDIS_REPLY_ERROR: {
        json_t *failure = json_object();
        json_put_text(failure, "error", reply->str);
        return failure;
    }
    case REDIS_REPLY_ARRAY: {
        json_t *elements = json_array();
        for (size_t i = 0; i < reply->elements; i++)
            json_array_append_new(elements, to_json(reply->element[i]));
        return elements;
    }
    default:
        return json_null();
    }
}

static json_t *receive(Resp *resp, size_t count, Micros deadline, GError **error)
{
    g_autoptr(json_t) replies = json_array();
    for (size_t total = 0; json_array_size(replies) < count;) {
        g_autoptr(redisReply) reply = NULL;
        if (total > LONGEST_ANSWER) {
            fault_set(error, FAULT_UNKNOWN, "the answer is larger than %zu MiB",
                      LONGEST_ANSWER >> 20);
            return NULL;
        }
        if (redisReaderGetReply(resp->reader, (void **)&reply) != REDIS_OK) {
            fault_set(error, FAULT_UNKNOWN, "the answer is not a Redis server's");
            return NULL;
        }
        if (reply) {
            json_array_append_new(replies, to_json(reply));
            continue;
        }

        char chunk[16 * 1024];
        size_t size = channel_read(resp->channel, chunk, sizeof chunk, deadline, error);
        if (!size)
            return NULL;
        redisReaderFeed(resp->reader, chunk, size);
        total += size;
    }
    return g_steal_pointer(&replies);
}

static json_t *exchange(Resp *resp, json_t *batch, Micros deadline, GError **error)
{
    GString *request = g_string_new(NULL);
    size_t count = json_array_size(batch);
    json_each (command, batch)
        append_command(request, command);
    json_array_clear(batch);

    size_t size = request->len;
    g_autoptr(SecretText) bytes = g_string_free(request, false);
    bool sent = channel_write(resp->channel, bytes, size, deadline, error);
    json_t *replies = sent ? receive(resp, count, deadline, error) : NULL;
    resp->broken = !replies;
    return replies;
}

json_t *resp_send(Resp *resp, json_t *batch, GError **error)
{
    return exchange(resp, batch, clock_now() + CALL_DEADLINE, error);
}

json_t *resp_call(Resp *resp, json_t *batch, GError **error)
{
    g_autoptr(json_t) replies = resp_send(resp, batch, error);
    json_each (reply, replies)
        if (!resp_check(reply, error))
            return NULL;
    return g_steal_pointer(&replies);
}

static Fault classify(const char *message)
{
    static const struct {
        const char *prefix;
        Fault fault;
    } faults[] = {
        /* From our own scripts. */
        {"STALE ", FAULT_STALE},
        {"FULL ", FAULT_FULL},

        {"READONLY ", FAULT_STALE}, /* it has become a replica */
        {"WRONGPASS ", FAULT_DENIED},
        {"NOAUTH ", FAULT_DENIED},
        {"DENIED ", FAULT_DENIED}, /* protected mode */
        {"BUSY ", FAULT_NOT_YET},
        {"LOADING ", FAULT_NOT_YET},
        {"MASTERDOWN ", FAULT_NOT_YET},
        {"NOREPLICAS ", FAULT_NOT_YET},
        {"ERR max number of clients", FAULT_UNREACHABLE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++)
        if (g_str_has_prefix(message, faults[i].prefix))
            return faults[i].fault;
    return FAULT_REFUSED;
}

bool resp_check(const json_t *reply, GError **error)
{
    const char *message = json_text(reply, "error");
    if (!message)
        return true;

    /* A command that the server does not know is quoted with its arguments, passwords and all. */
    const char *quote = strstr(message, ", with args");
    int length = (int)(quote ? (size_t)(quote - message) : strlen(message));
    return fault_set(error, classify(message), "%.*s", length, message);
}

Resp *resp_connect(const Address *address, const char *username, const SecretText *password,
                   GError **error)
{
    Micros deadline = clock_now() + CONNECT_DEADLINE;
    Channel *channel = channel_open(address, deadline, error);
    if (!channel)
        return NULL;
    g_autoptr(Resp) resp = g_new(Resp, 1);
    *resp = (Resp){.channel = channel, .reader = redisReaderCreate()};

    g_autoptr(json_t) batch = json_array();
    g_autoptr(GError) failure = NULL;
    resp_add(batch, "AUTH", username, password, NULL);
    g_autoptr(json_t) replies = exchange(resp, batch, deadline, &failure);
    if (!replies) {
        fault_set(error, FAULT_UNREACHABLE, "logging in to %s port %d: %s", address->host,
                  address->port, failure->message);
        return NULL;
    }
    return resp_check(json_array_get(replies, 0), error) ? g_steal_pointer(&resp) : NULL;
}

void resp_close(Resp *resp)
{
    channel_close(resp->channel);
    redisReaderFree(resp->reader);
    g_free(resp);
}

bool resp_is_alive(const Resp *resp)
{
    /* A server speaks unasked only to say goodbye. */
    return resp && !resp->broken && channel_is_quiet(resp->channel);
}

const char *resp_text(const json_t *replies, size_t index)
{
    return json_string_value(json_array_get(replies, index));
}

json_t *resp_field(const json_t *pairs, const char *name)
{
    for (size_t i = 0; i < json_array_size(pairs); i += 2)
        if (same(resp_text(pairs, i), name))
            return json_array_get(pairs, i + 1);
    return NULL;
}

json_t *resp_info(const char *text)
{
    json_t *fields = json_object();
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\r\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) parts = g_strsplit(*line, ":", 2);
        if (g_strv_length(parts) == 2)
            json_put_text(fields, parts[0], parts[1]);
    }
    return fields;
}
