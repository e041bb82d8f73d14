/* How MySQL's, Redis's and AMQP's refusals are read, from a server that plays bytes back. */
#include "scripted_service.h"

#include "adapters/services/mysql/connection.h"
#include "adapters/services/rabbitmq/rabbitmq.h"
#include "adapters/services/redis/channel.h"
#include "adapters/services/redis/resp.h"

#include <signal.h>

typedef struct {
    int listener;
    GPtrArray *turns; /* of GBytes: what it says each time that the client has spoken */
    bool speaks_first;
    Address address;
    pthread_t thread;
} Babbler;

static void *babble(void *context)
{
    Babbler *babbler = context;
    int peer = accept(babbler->listener, NULL, NULL);
    char heard[1 << 16];
    bool listens = !babbler->speaks_first;
    array_each (GBytes, turn, babbler->turns) {
        if (listens && recv(peer, heard, sizeof heard, 0) <= 0)
            break;
        send(peer, g_bytes_get_data(turn, NULL), g_bytes_get_size(turn), MSG_NOSIGNAL);
        listens = true;
    }
    shutdown(peer, SHUT_WR);
    while (recv(peer, heard, sizeof heard, 0) > 0)
        continue;
    close(peer);
    return NULL;
}

/* Takes its turns, of which `second` may be NULL. */
static Babbler *babbler_start(bool speaks_first, GBytes *first, GBytes *second)
{
    Babbler *babbler = g_new0(Babbler, 1);
    babbler->speaks_first = speaks_first;
    babbler->turns = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_add(babbler->turns, first);
    if (second)
        g_ptr_array_add(babbler->turns, second);

    babbler->address = (Address){"127.0.0.1", .tls = TLS_DISABLE};
    babbler->listener = listen_on_loopback(&babbler->address.port);
    pthread_create(&babbler->thread, NULL, babble, babbler);
    return babbler;
}

static void babbler_stop(Babbler *babbler)
{
    pthread_join(babbler->thread, NULL);
    close(babbler->listener);
    g_ptr_array_unref(babbler->turns);
    g_free(babbler);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Babbler, babbler_stop)

static void assert_fault(GError **error, Fault fault, const char *words)
{
    assert_non_null(*error);
    assert_contains((*error)->message, words);
    assert_int_equal((*error)->code, fault);
    g_clear_error(error);
}

/* MySQL */

static GBytes *mysql_refusal(unsigned code)
{
    const guint8 packet[] = {5, 0, 0, 0, 0xff, code & 0xff, code >> 8, 'n', 'o'};
    return g_bytes_new(packet, sizeof packet);
}

TEST(mysqls_refusal_of_a_login_tells_a_wrong_one_from_a_busy_server)
{
    static const struct {
        unsigned code;
        Fault fault;
    } cases[] = {
        {ER_TOO_MANY_USER_CONNECTIONS, FAULT_FULL},
        {ER_ACCESS_DENIED_NO_PASSWORD_ERROR, FAULT_DENIED},
        {ER_HOST_NOT_PRIVILEGED, FAULT_DENIED},
        {ER_MUST_CHANGE_PASSWORD_LOGIN, FAULT_DENIED},
        {ER_ACCOUNT_HAS_BEEN_LOCKED, FAULT_DENIED},
        {3118, FAULT_DENIED}, /* the same, as MySQL numbers it */
        {ER_PLUGIN_IS_NOT_LOADED, FAULT_DENIED},
        {ER_DBACCESS_DENIED_ERROR, FAULT_REFUSED},
        {ER_BAD_DB_ERROR, FAULT_REFUSED},
        {ER_CON_COUNT_ERROR, FAULT_UNREACHABLE},
    };
    g_autoptr(GError) error = NULL;
    for (EACH_ROW(row, cases)) {
        g_autoptr(Babbler) server = babbler_start(true, mysql_refusal(row->code), NULL);
        assert_null(my_connect(&server->address, "user", "password", NULL, &error));
        assert_fault(&error, row->fault, "");
    }

    /* The admin's own limit is not the instance's capacity. */
    g_autoptr(Babbler) busy = babbler_start(true, mysql_refusal(ER_USER_LIMIT_REACHED), NULL);
    assert_null(my_connect_set(&busy->address, "user", "password", NULL, &error));
    assert_fault(&error, FAULT_UNREACHABLE, "");
}

TEST(mysqls_refusal_of_a_statement_says_whether_it_may_have_run)
{
    static const struct {
        unsigned code;
        Fault fault;
    } cases[] = {
        {ER_BAD_DB_ERROR, FAULT_ABSENT},       {ER_DB_CREATE_EXISTS, FAULT_TAKEN},
        {ER_DUP_ENTRY, FAULT_STALE},           {ER_LOCK_DEADLOCK, FAULT_NOT_YET},
        {ER_TABLE_DEF_CHANGED, FAULT_NOT_YET}, {ER_QUERY_INTERRUPTED, FAULT_UNKNOWN},
        {ER_CONNECTION_KILLED, FAULT_UNKNOWN}, {ER_SERVER_SHUTDOWN, FAULT_UNKNOWN},
    };
    g_autoptr(MYSQL) connection = mysql_init(NULL);
    g_autoptr(GError) error = NULL;
    g_strlcpy(connection->net.last_error, "near 'hash'", sizeof connection->net.last_error);
    for (EACH_ROW(row, cases)) {
        connection->net.last_errno = row->code;
        assert_false(my_fail(connection, &error));
        assert_fault(&error, row->fault, "near");
    }

    connection->net.last_errno = ER_PARSE_ERROR;
    assert_false(my_fail(connection, &error));
    assert_null(strstr(error->message, "hash"));
}

/* Redis */

static GBytes *words(const char *text)
{
    return g_bytes_new(text, strlen(text));
}

static void probe_redis(const char *answer, GError **error)
{
    g_autoptr(Babbler) server = babbler_start(false, words("+OK\r\n"), words(answer));
    const Service *redis = service_find("redis");
    const Site site = {server->address, "admin", "password", .realm = REALM};
    Session *session = redis->open(&site, error);
    assert_non_null(session);
    assert_null(redis->probe(session, error));
    redis->close(session);
}

TEST(a_server_that_is_old_loading_or_no_redis_is_told_apart)
{
    static const struct {
        const char *answer;
        Fault fault;
        const char *words;
    } cases[] = {
        {"+redis_version:6.2.14\r\n", FAULT_INVALID, "upgrade it to 7"},
        {"+uptime:1\r\n", FAULT_BAD_REPLY, "does not give its version"},
        {"$33\r\nredis_version:7.0.0\r\nrole:slave\r\n\r\n", FAULT_INVALID, "replica"},
        {"-LOADING the dataset\r\n", FAULT_NOT_YET, "LOADING"},
        {"HTTP/1.1 400 Bad Request\r\n\r\n", FAULT_UNKNOWN, "not a Redis server's"},
    };
    g_autoptr(GError) error = NULL;
    for (EACH_ROW(row, cases)) {
        probe_redis(row->answer, &error);
        assert_fault(&error, row->fault, row->words);
    }
}

TEST(a_redis_that_is_down_or_has_no_tls_is_unreachable)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Babbler) plain = babbler_start(false, words("-ERR unknown command\r\n"), NULL);
    plain->address.tls = TLS_REQUIRE;
    assert_null(resp_connect(&plain->address, "admin", "password", &error));
    assert_fault(&error, FAULT_UNREACHABLE, "TLS with");

    Address closed = {"127.0.0.1", .tls = TLS_DISABLE};
    int listener = listen_on_loopback(&closed.port);
    shutdown(listener, SHUT_RDWR); /* it keeps the port, and refuses connections */
    assert_null(resp_connect(&closed, "admin", "password", &error));
    assert_fault(&error, FAULT_UNREACHABLE, "cannot connect");
    close(listener);
}

TEST(a_call_that_is_cut_off_or_out_of_time_may_have_happened)
{
    Address address = {"127.0.0.1", .tls = TLS_DISABLE};
    int listener = listen_on_loopback(&address.port);
    g_autoptr(GError) error = NULL;
    g_autoptr(Channel) channel = channel_open(&address, clock_now() + MINUTE, &error);
    assert_non_null(channel);

    assert_int_equal(channel_read(channel, &(char){0}, 1, clock_now() - 1, &error), 0);
    assert_fault(&error, FAULT_UNKNOWN, "did not finish in time");

    size_t size = 64 << 20; /* more than the socket's buffers hold */
    g_autofree char *bytes = g_malloc0(size);
    assert_false(channel_write(channel, bytes, size, clock_now() + 20 * MILLISECOND, &error));
    assert_fault(&error, FAULT_UNKNOWN, "did not answer in time");

    close(listener);
    assert_false(channel_write(channel, bytes, size, clock_now() + MINUTE, &error));
    assert_fault(&error, FAULT_UNKNOWN, "was lost");
}

/* AMQP */

static GBytes *amqp_frame(const char *payload, guint8 size)
{
    GString *frame = g_string_new_len("\1\0\0\0\0\0", 6);
    g_string_append_len(g_string_append_c(frame, (char)size), payload, size);
    return g_string_free_to_bytes(g_string_append_c(frame, '\xce'));
}

static GBytes *amqp_start(void)
{
    static const char start[] = "\0\12\0\12\0\11\0\0\0\0\0\0\0\5PLAIN\0\0\0\5en_US";
    return amqp_frame(start, sizeof start - 1);
}

static GBytes *amqp_refusal(unsigned code, const char *text)
{
    g_autoptr(GString) method = g_string_new_len("\0\12\0\62", 4);
    const char head[] = {(char)(code >> 8), (char)(code & 0xff), (char)strlen(text)};
    g_string_append(g_string_append_len(method, head, sizeof head), text);
    g_string_append_len(method, "\0\0\0\0", 4);
    return amqp_frame(method->str, method->len);
}

static bool log_in_with_amqp(Babbler *server, const char *settings, GError **error)
{
    g_autoptr(Babbler) taken = server;
    g_autoptr(json_t) known = value_of(settings);
    const Credential credential = {.settings = known,
                                   .tenant = TENANT,
                                   .login = "user",
                                   .password = "password",
                                   .address = &taken->address};
    return rabbitmq_try_login(&credential, error);
}

TEST(a_refused_amqp_login_is_final_unless_a_node_may_not_have_heard_of_it)
{
    static const struct {
        const char *settings, *text;
        unsigned code;
        Fault fault;
    } cases[] = {
        {"{}", "ACCESS_REFUSED", 403, FAULT_DENIED},
        {"{}", "NOT_ALLOWED - vhost v not found", 530, FAULT_REFUSED},
        {"{}", "NOT_ALLOWED - node connection limit (1) is reached", 530, FAULT_NOT_YET},
        {"{}", "", 541, FAULT_NOT_YET},
        {"{" IS_CLUSTER ": 'true'}", "ACCESS_REFUSED", 403, FAULT_NOT_YET},
    };
    g_autoptr(GError) error = NULL;
    for (EACH_ROW(row, cases)) {
        Babbler *server = babbler_start(false, amqp_start(), amqp_refusal(row->code, row->text));
        assert_false(log_in_with_amqp(server, row->settings, &error));
        assert_fault(&error, row->fault, row->text);
    }

    assert_false(log_in_with_amqp(babbler_start(false, amqp_start(), NULL), "{}", &error));
    assert_fault(&error, FAULT_UNREACHABLE, "no AMQP connection");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mysqls_refusal_of_a_login_tells_a_wrong_one_from_a_busy_server),
        cmocka_unit_test(mysqls_refusal_of_a_statement_says_whether_it_may_have_run),
        cmocka_unit_test(a_server_that_is_old_loading_or_no_redis_is_told_apart),
        cmocka_unit_test(a_redis_that_is_down_or_has_no_tls_is_unreachable),
        cmocka_unit_test(a_call_that_is_cut_off_or_out_of_time_may_have_happened),
        cmocka_unit_test(a_refused_amqp_login_is_final_unless_a_node_may_not_have_heard_of_it),
    };
    json_setup();
    (void)signal(SIGPIPE, SIG_IGN);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
