#include "adapters/services/postgresql/connection.h"

#include <errno.h>
#include <openssl/x509.h>
#include <sys/mman.h>
#include <unistd.h>

#define CONNECT_DEADLINE (5 * SECOND)
/* Longer than the session's statement_timeout, so that a live server gives its own answer first. */
#define QUERY_DEADLINE (35 * SECOND)

G_DEFINE_AUTOPTR_CLEANUP_FUNC(PGresult, PQclear)

typedef int Descriptor;
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(Descriptor, close, -1)

static Fault classify(const char *sqlstate, Fault otherwise)
{
    static const struct {
        const char *prefix;
        Fault fault;
    } faults[] = {
        {RAISE_STALE, FAULT_STALE}, {RAISE_FULL, FAULT_FULL}, {RAISE_ABSENT, FAULT_ABSENT},
        {RAISE_TAKEN, FAULT_TAKEN}, {"42710", FAULT_TAKEN}, /* a role */
        {"42P04", FAULT_TAKEN},                             /* a database */
        {"42P06", FAULT_TAKEN},                             /* a schema */
        {"23505", FAULT_NOT_YET}, /* another session made the same thing at the same time */
        {"XX000", FAULT_NOT_YET}, /* "tuple concurrently updated" */
        {"55006", FAULT_IN_USE},    {"55P03", FAULT_NOT_YET}, /* lock_timeout */
        {"57014", FAULT_NOT_YET},                             /* statement_timeout */
        {"40", FAULT_NOT_YET},                                /* deadlock */
        {"53100", FAULT_THROTTLED},                           /* the disk is full */
        {"53200", FAULT_THROTTLED},                           /* out of memory */
        {"58030", FAULT_THROTTLED},                           /* an I/O error */
        {"28", FAULT_DENIED},       {"3D", FAULT_REFUSED},    /* no such database */
        {"42", FAULT_REFUSED},
    };
    for (size_t i = 0; sqlstate && i < G_N_ELEMENTS(faults); i++)
        if (g_str_has_prefix(sqlstate, faults[i].prefix))
            return faults[i].fault;
    return otherwise;
}

static bool wait_for(int descriptor, short events, Micros deadline)
{
    struct pollfd socket = {.fd = descriptor, .events = events};
    int ready;
    do
        ready = poll(&socket, 1, (int)(MAX(deadline - clock_now(), 0) / MILLISECOND));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

static char *first_line(const char *text)
{
    return g_strndup(text, strcspn(text, "\n"));
}

/* libpq gives the SQLSTATE of a failed login only inside a verbose message. */
static char *sqlstate_in(const char *message)
{
    g_auto(GStrv) parts = g_regex_split_simple(":  ([0-9A-Z]{5}): ", message, 0, 0);
    return g_strdup(parts[0] ? parts[1] : NULL);
}

static void connect_failed(PGconn *connection, GError **error)
{
    const char *message = PQerrorMessage(connection);
    g_autofree char *sqlstate = sqlstate_in(message);
    g_autofree char *line = first_line(message);

    Fault fault = classify(sqlstate, FAULT_UNREACHABLE);
    if (same(sqlstate, "53300") && PQconnectionUsedPassword(connection))
        fault = FAULT_FULL;
    fault_set(error, fault, "%s", line);
}

static void ignore_notice(void *context G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

const char *pg_sslmode(TlsMode mode)
{
    static const char *const names[] = {
        [TLS_VERIFY] = "verify-full", [TLS_REQUIRE] = "require", [TLS_DISABLE] = "disable"};
    return names[mode];
}

const char *pg_ca_path(const Address *address, const char *own)
{
    if (address->tls != TLS_VERIFY)
        return "/nonexistent"; /* or one in the home folder would be used */
    return address->ca ? own : X509_get_default_cert_file();
}

/* libpq reads a CA only from a path, and the file system may be read-only. */
static char *ca_path(const Address *address, Descriptor *file, GError **error)
{
    const char *path = pg_ca_path(address, NULL);
    if (path)
        return g_strdup(path);

    ssize_t length = (ssize_t)strlen(address->ca);
    *file = memfd_create("ca", MFD_CLOEXEC);
    if (*file < 0 || write(*file, address->ca, length) != length) {
        fault_set(error, FAULT_UNREACHABLE, "cannot hold the CA in memory: %s", g_strerror(errno));
        return NULL;
    }
    return g_strdup_printf("/proc/self/fd/%d", *file);
}

PGconn *pg_connect(const Dial *dial, GError **error)
{
    g_auto(Descriptor) ca_file = -1;
    g_autofree char *ca = ca_path(dial->address, &ca_file, error);
    if (!ca)
        return NULL;

    g_autofree char *port = g_strdup_printf("%d", dial->address->port);
    const char *const settings[][2] = {
        {"host", dial->address->host},
        {"port", port},
        {"dbname", dial->database},
        {"user", dial->username},
        {"password", dial->password},
        {"options", dial->options},
        {"sslmode", pg_sslmode(dial->address->tls)},
        {"sslrootcert", ca},
        {"gssencmode", "disable"},
        {"keepalives_idle", KEEPALIVE_SECONDS},
        {"client_encoding", "UTF8"},
        {"application_name", "tranche"},
        {NULL, NULL},
    };
    const char *keywords[G_N_ELEMENTS(settings)], *values[G_N_ELEMENTS(settings)];
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        keywords[i] = settings[i][0];
        values[i] = settings[i][1];
    }

    g_autoptr(PGconn) connection = PQconnectStartParams(keywords, values, false);
    PQsetErrorVerbosity(connection, PQERRORS_VERBOSE);
    PQsetNoticeProcessor(connection, ignore_notice, NULL);

    Micros deadline = clock_now() + CONNECT_DEADLINE;
    PostgresPollingStatusType step =
        PQstatus(connection) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    for (; step != PGRES_POLLING_OK; step = PQconnectPoll(connection)) {
        if (step == PGRES_POLLING_FAILED) {
            connect_failed(connection, error);
            return NULL;
        }
        if (!wait_for(PQsocket(connection), step == PGRES_POLLING_READING ? POLLIN : POLLOUT,
                      deadline)) {
            fault_set(error, FAULT_UNREACHABLE, "%s port %s did not answer in time",
                      dial->address->host, port);
            return NULL;
        }
    }
    PQsetnonblocking(connection, true);
    return g_steal_pointer(&connection);
}

bool pg_is_alive(PGconn *connection)
{
    /* A server speaks unasked only to say goodbye. */
    return connection && PQtransactionStatus(connection) == PQTRANS_IDLE &&
           !wait_for(PQsocket(connection), POLLIN, 0);
}

static bool lost(GError **error)
{
    return fault_set(error, FAULT_UNKNOWN, "the connection to the server was lost");
}

bool pg_wait(int descriptor, short events, const Patience *patience, GError **error)
{
    while (patience->lasts(patience->context, error))
        if (wait_for(descriptor, events, clock_now() + PATIENCE_TICK))
            return true;
    return false;
}

/* Waits until all has been sent and, unless `sending`, PQgetResult will not block. */
static bool await_server(PGconn *connection, const Patience *patience, bool sending, GError **error)
{
    for (int unsent; (unsent = PQflush(connection)) || (!sending && PQisBusy(connection));) {
        if (unsent >= 0 &&
            !pg_wait(PQsocket(connection), unsent ? POLLIN | POLLOUT : POLLIN, patience, error))
            return false;
        if (unsent < 0 || !PQconsumeInput(connection))
            return lost(error);
        if (sending)
            PQisBusy(connection); /* reads notices, which would otherwise pile up */
    }
    return true;
}

bool pg_put_rows(PGconn *connection, const Patience *patience, const char *bytes, size_t length,
                 GError **error)
{
    int put =
        length ? PQputCopyData(connection, bytes, (int)length) : PQputCopyEnd(connection, NULL);
    return put == 1 ? await_server(connection, patience, true, error) : lost(error);
}

/* Only the primary message: the rest may quote the statement, and so a password's verifier. */
static void statement_failed(const PGresult *result, GError **error)
{
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    /* An error that ends the session may have come after the commit. */
    bool definite = same(PQresultErrorField(result, PG_DIAG_SEVERITY_NONLOCALIZED), "ERROR");
    fault_set(error, definite ? classify(sqlstate, FAULT_REFUSED) : FAULT_UNKNOWN, "%s",
              message ? message : "the connection to the server was lost");
}

bool pg_send(PGconn *connection, const char *text, GError **error)
{
    if (!PQsendQuery(connection, text))
        return lost(error);
    PQsetSingleRowMode(connection);
    return true;
}

bool pg_collect(PGconn *connection, const Patience *patience, RowReader read, void *context,
                GError **error)
{
    g_autoptr(GError) failure = NULL;
    for (;;) {
        if (!await_server(connection, patience, false, error))
            return false;
        g_autoptr(PGresult) result = PQgetResult(connection);
        if (!result || PQresultStatus(result) == PGRES_COPY_IN)
            return !failure || fault_pass(error, &failure);

        if (PQresultStatus(result) == PGRES_SINGLE_TUPLE && read)
            read(result, context);
        else if (PQresultStatus(result) == PGRES_FATAL_ERROR && !failure)
            statement_failed(result, &failure);
        else if (PQresultStatus(result) == PGRES_COPY_OUT)
            return fault_set(error, FAULT_BAD_REPLY, "the server began a COPY that nobody reads");
    }
}

static bool is_in_time(void *deadline, GError **error)
{
    return clock_now() < *(Micros *)deadline ||
           fault_set(error, FAULT_UNKNOWN, "the server did not answer in time");
}

static bool exchange(PGconn *connection, const char *text, RowReader read, void *context,
                     GError **error)
{
    Micros deadline = clock_now() + QUERY_DEADLINE;
    return pg_send(connection, text, error) &&
           pg_collect(connection, &(Patience){is_in_time, &deadline}, read, context, error);
}

bool pg_query(PGconn *connection, Sql *sql, RowReader read, void *context, GError **error)
{
    bool done = exchange(connection, sql->text->str, read, context, error);
    g_string_truncate(sql->text, 0);
    if (PQtransactionStatus(connection) == PQTRANS_INERROR)
        exchange(connection, "ROLLBACK", NULL, NULL, NULL);
    return done;
}

bool pg_run(PGconn *connection, Sql *sql, GError **error)
{
    return pg_query(connection, sql, NULL, NULL, error);
}

static void collect_row(const PGresult *row, void *rows)
{
    GStrv columns = g_new0(char *, PQnfields(row) + 1);
    for (int i = 0; i < PQnfields(row); i++)
        columns[i] = g_strdup(PQgetvalue(row, 0, i));
    g_ptr_array_add(rows, columns);
}

GPtrArray *pg_rows(PGconn *connection, Sql *sql, GError **error)
{
    g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    return pg_query(connection, sql, collect_row, rows, error) ? g_steal_pointer(&rows) : NULL;
}

const char *pg_text(const PGresult *row, int column)
{
    return PQgetisnull(row, 0, column) ? NULL : PQgetvalue(row, 0, column);
}

bool pg_flag(const PGresult *row, int column)
{
    return same(pg_text(row, column), "t");
}
