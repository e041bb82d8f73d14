/* tranche-stumbling, the operator in which each call fails the first time that it is made from
 * some place in the code. The linker puts these functions before those that reach a server.
 * sweep/stumbles.py says which mishap it is, in a file that both map. */
#include "adapters/http/http.h"
#include "adapters/process/program.h"
#include "adapters/services/redis/channel.h"
#include "common/log.h"
#include "controller/runtime/queue.h"
#include "controller/tenancy/pool.h"
#include "controller/tenancy/setbacks.h"
#include "controller/tenancy/transit.h"

#include <amqp.h>
#include <execinfo.h>
#include <fcntl.h>
#include <hiredis.h>
#include <libpq-fe.h>
#include <mysql.h>
#include <poll.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#define WRAP(name)                                                                                 \
    __typeof__(name) true_##name __asm__("__real_" #name), shaky_##name __asm__("__wrap_" #name)

WRAP(http_send);
WRAP(PQconnectStartParams);
WRAP(PQsendQuery);
WRAP(mysql_real_connect);
WRAP(mysql_send_query);
WRAP(channel_open);
WRAP(channel_write);
WRAP(redisFormatCommandArgv);
WRAP(amqp_socket_open_noblock);
WRAP(program_start);
WRAP(job_retry);
WRAP(pool_note);
WRAP(setbacks_note);
WRAP(transits_new);

#define DEEPEST_STACK 64
#define REPLY_WAIT_MS 2000
#define SHORT_PAUSE (10 * MILLISECOND)

/* sweep/stumbles.py has these two as well. */
typedef enum {
    NONE,
    REFUSED,
    ERROR,
    CALL_LOST,
    REPLY_LOST,
    NONSENSE,
    MISHAP_COUNT
} Mishap;
typedef struct {
    atomic_int mishap;
    atomic_int round; /* a new one forgets which places have failed */
    atomic_int stumbles;
} Control;

#define BIT(mishap) (1U << (mishap))
#define ANSWERED (BIT(REFUSED) | BIT(ERROR))
#define LOST (BIT(CALL_LOST) | BIT(REPLY_LOST))

static Control *control;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static GHashTable *failed_at; /* return addresses */
static int last_round;

__attribute__((constructor)) static void map_control(void)
{
    const char *path = g_getenv("TRANCHE_STUMBLES");
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (control == MAP_FAILED)
        g_error("TRANCHE_STUMBLES must name the test's file");
    close(file);
    failed_at = g_hash_table_new(NULL, NULL);
}

/* What befalls this call, of the mishaps that can. Any frame that has not yet seen a failure
 * makes it fail, so each caller's way out is taken once, and the flow still comes to its end. */
static Mishap meet(unsigned possible, const char *call)
{
    Mishap mishap = control->mishap;
    if (!(possible & BIT(mishap)))
        return NONE;

    void *frames[DEEPEST_STACK];
    int depth = backtrace(frames, DEEPEST_STACK);
    LOCKED(&mutex);
    if (last_round != control->round)
        g_hash_table_remove_all(failed_at);
    last_round = control->round;

    bool is_new = false;
    for (int i = 0; i < depth; i++)
        is_new |= g_hash_table_add(failed_at, frames[i]);
    if (!is_new)
        return NONE;

    control->stumbles++;
    g_autofree char *start = g_strndup(call, 100);
    log_info("stumbling", "call", start);
    return mishap;
}

/* The server sees the connection end, and the library cannot read what has come already. */
static void cut(int connection, bool after_reply)
{
    if (after_reply)
        poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, REPLY_WAIT_MS);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) ||
        dup3(ends[0], connection, O_CLOEXEC) < 0)
        g_error("cannot cut a connection");
    close(ends[0]);
    close(ends[1]);
}

static bool answer(HttpReply *reply, long status, const char *body)
{
    reply->status = status;
    buffer_add(&reply->body, body, NULL);
    return true;
}

bool shaky_http_send(Http *http, const HttpRequest *request, HttpReply *reply, GError **error)
{
    /* A replica that loses its Lease exits, which the histories test. */
    if (strstr(request->path, "/leases"))
        return true_http_send(http, request, reply, error);

    g_autofree char *call = g_strconcat(request->method, " ", request->path, NULL);
    switch (meet(ANSWERED | LOST | (same(request->method, "GET") ? BIT(NONSENSE) : 0), call)) {
    case REFUSED:
        return answer(reply, 403, "{\"error\": \"refused\"}");
    case ERROR:
        return answer(reply, 503, "");
    case NONSENSE:
        return answer(reply, 200, "<html><body>Please sign in</body></html>");
    case CALL_LOST:
        return fault_set(error, FAULT_UNREACHABLE, "the connection was refused");
    case REPLY_LOST: {
        g_auto(HttpReply) lost = {0};
        return true_http_send(http, request, &lost, error) &&
               fault_set(error, FAULT_UNKNOWN, "the connection was reset");
    }
    default:
        return true_http_send(http, request, reply, error);
    }
}

PGconn *shaky_PQconnectStartParams(const char *const *keys, const char *const *values, int expand)
{
    PGconn *connection = true_PQconnectStartParams(keys, values, expand);
    if (PQsocket(connection) >= 0 && meet(LOST, "connect"))
        shutdown(PQsocket(connection), SHUT_RDWR);
    return connection;
}

int shaky_PQsendQuery(PGconn *connection, const char *query)
{
    /* The server fails a ROLLBACK only with its session. */
    Mishap mishap = meet(LOST | (same(query, "ROLLBACK") ? 0 : ANSWERED), query);
    if (mishap == CALL_LOST)
        cut(PQsocket(connection), false);
    if (mishap == REFUSED)
        query = "DO 'BEGIN RAISE insufficient_privilege; END'";
    if (mishap == ERROR)
        query = "DO 'BEGIN RAISE io_error; END'";

    int is_sent = true_PQsendQuery(connection, query);
    if (is_sent && mishap == REPLY_LOST)
        cut(PQsocket(connection), true);
    return is_sent;
}

MYSQL *shaky_mysql_real_connect(MYSQL *client, const char *host, const char *user,
                                const char *password, const char *database, unsigned port,
                                const char *socket, unsigned long flags)
{
    if (meet(LOST, "connect"))
        return NULL;
    return true_mysql_real_connect(client, host, user, password, database, port, socket, flags);
}

int shaky_mysql_send_query(MYSQL *connection, const char *query, unsigned long length)
{
    int socket = mysql_get_socket(connection);
    Mishap mishap = socket < 0 ? NONE : meet(ANSWERED | LOST, query);
    if (mishap == CALL_LOST)
        cut(socket, false);
    if (BIT(mishap) & ANSWERED) {
        query = mishap == REFUSED ? "SIGNAL SQLSTATE '42000' SET MYSQL_ERRNO = 1227"  /* no right */
                                  : "SIGNAL SQLSTATE 'HY000' SET MYSQL_ERRNO = 1205"; /* a lock */
        length = strlen(query);
    }

    int failure = true_mysql_send_query(connection, query, length);
    if (!failure && mishap == REPLY_LOST)
        cut(socket, true);
    return failure;
}

Channel *shaky_channel_open(const Address *address, Micros deadline, GError **error)
{
    if (!meet(LOST, "connect"))
        return true_channel_open(address, deadline, error);
    fault_set(error, FAULT_UNREACHABLE, "the connection was refused");
    return NULL;
}

bool shaky_channel_write(Channel *channel, const char *bytes, size_t size, Micros deadline,
                         GError **error)
{
    Mishap mishap = meet(LOST, "a pipeline");
    if (mishap != CALL_LOST && !true_channel_write(channel, bytes, size, deadline, error))
        return false;
    if (mishap == REPLY_LOST)
        channel_read(channel, &(char){0}, 1, deadline, NULL);
    return !mishap || fault_set(error, FAULT_UNKNOWN, "the connection was reset");
}

/* The rest of its pipeline goes on, as it does when the server refuses one command. */
__typeof__(redisFormatCommandArgv(NULL, 0, NULL, NULL))
shaky_redisFormatCommandArgv(char **bytes, int count, const char **words, const size_t *lengths)
{
    if (!same(words[0], "MULTI") && meet(BIT(REFUSED), words[0]))
        return true_redisFormatCommandArgv(bytes, 1, &(const char *){"UNKNOWN"}, NULL);
    return true_redisFormatCommandArgv(bytes, count, words, lengths);
}

int shaky_amqp_socket_open_noblock(amqp_socket_t *socket, const char *host, int port,
                                   const struct timeval *patience)
{
    return meet(LOST, "connect") ? AMQP_STATUS_SOCKET_ERROR
                                 : true_amqp_socket_open_noblock(socket, host, port, patience);
}

Program *shaky_program_start(const Invocation *invocation, GError **error)
{
    if (!meet(ANSWERED, invocation->name))
        return true_program_start(invocation, error);
    fault_set(error, FAULT_REFUSED, "cannot start %s", invocation->name);
    return NULL;
}

/* Hundreds of failures in a row would otherwise back off for hours. */

void shaky_job_retry(Job *job, Micros longest)
{
    true_job_retry(job, control->mishap ? SHORT_PAUSE : longest);
}

void shaky_pool_note(Pool *pool, const char *key, const GError *failure)
{
    true_pool_note(pool, key, NULL); /* forgets how long the last hold was */
    true_pool_note(pool, key, failure);
}

void shaky_setbacks_note(Setbacks *setbacks, const char *slice, const char *inputs,
                         Micros longest G_GNUC_UNUSED)
{
    true_setbacks_note(setbacks, slice, inputs, SHORT_PAUSE);
}

Transits *shaky_transits_new(Micros pause G_GNUC_UNUSED)
{
    return true_transits_new(MILLISECOND / 10);
}
