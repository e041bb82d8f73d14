/* What a kind of shared service must do: one constant table of functions for each.
 *
 * An adapter reports and acts. It does not log, retry, judge ownership or know of Kubernetes. Its
 * failures are FAULTs. Marks and the claim are text that it stores where no tenant can change them,
 * and does not read. Every change is safe to repeat. A Session is used by one thread at a time.
 * docs/service-types.md walks through a new one. */
#pragma once

#include "common/fault.h"
#include "common/secret.h"

typedef enum {
    TLS_VERIFY,
    TLS_REQUIRE,
    TLS_DISABLE,
} TlsMode;

typedef struct {
    char *host;
    int port;
    TlsMode tls;
    char *ca; /* PEM. NULL: the system's */
} Address;

/* One server, as one SharedService administers it. */
typedef struct {
    Address address;
    char *username;
    SecretText *password;
    char *database;   /* or the path of a URI, with no first slash. May be NULL */
    json_t *settings; /* text, by the type's `settings`. `probe` may add what it learns */
    char *realm;      /* hex; stands for the service and its scope, and so sets its marks apart */
    char *claim;      /* what the server must hold for a change to go through */
} Site;

/* `probe` puts this in `settings` for a server that is set up to keep nothing across a restart.
 * There a lost tenant is made again, empty, without being asked for. */
#define SETTING_VOLATILE "volatile"

typedef enum {
    ACCESS_READ_WRITE,
    ACCESS_READ_ONLY,
} Access;

/* What a server holds. */

typedef struct {
    char *name;
    char *mark;   /* NULL: it has a name that one of ours could have, but is not ours */
    char *limits; /* JSON: the parameters that the server enforces on it now */
    char *key_id; /* of the key that `issue_key` gave it; NULL if it has none that works */
    Access access;
    bool drifted; /* locked, or otherwise not as ensure_login leaves it */
} Login;

typedef struct {
    char *name;
    char *mark;        /* NULL: the name is taken, but not by us */
    char *data;        /* what its database, bucket or the like is called, if that was adopted */
    GPtrArray *logins; /* of Login, in the order of their names */
    bool has_data;     /* its database, bucket or the like exists */
    bool foreign;      /* ... but it has been given to someone else */
    bool drifted;      /* not as ensure_tenant leaves it */
    unsigned traits;   /* the adapter's own */
} Tenant;

/* A Tenant does not change once its adapter has returned it, so threads may share it. */
Tenant *tenant_new(const char *name, const char *mark);
Login *tenant_add_login(Tenant *tenant, const char *name, const char *mark);
Tenant *tenant_ref(Tenant *tenant);
void tenant_unref(Tenant *tenant);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Tenant, tenant_unref)

/* These two take NULL for a tenant. Equality leaves out unmarked logins, as `inventory` does. */
const Login *tenant_login(const Tenant *tenant, const char *name);
bool tenant_equal(const Tenant *a, const Tenant *b);

/* All of it as one text, and back. That is for this process's memory, and is stored nowhere. */
char *tenant_to_text(const Tenant *tenant);
Tenant *tenant_from_text(const char *text);

/* What is wanted of it. */

typedef struct {
    const char *name;
    const char *mark; /* for a new tenant; an existing one keeps its own */
    const json_t *parameters;
    const json_t *plan_parameters; /* those that the platform team itself wrote */
    int capacity;                  /* a new tenant is FAULT_FULL if the server has this many */

    /* These two are for a new tenant; an existing one keeps what it has. */
    const char *data;    /* as in Tenant. A platform team's text, of any characters */
    const json_t *shape; /* from `describe`, if it is to take a copy */
} TenantOrder;

/* A Slice or SliceBinding has one login, and more while a rotation's overlap lasts. Their names
 * share a stem, and end in "_a", "_b" and so on. Each can use and change what the others made. */
typedef struct {
    const char *realm;
    const json_t *settings; /* the site's */
    const char *tenant;
    const char *data;    /* as in Tenant */
    const char *binding; /* the SliceBinding's NAMESPACE/NAME; NULL for a Slice's own login */
    const char *login;   /* the tenant's name and a suffix */
    const char *key_id;  /* as in Login */
    const SecretText *password;
    Access access;
    const json_t *parameters;
    const Address *address; /* as tenants reach the server */
} Credential;

typedef enum {
    PARAMETER_CHOICE,
    PARAMETER_LIMIT, /* from 1 to `most`, or -1 for none */
    PARAMETER_NAMES, /* a list of letters, digits, '_' and '-' */
    PARAMETER_FLAG,
    PARAMETER_OTHER, /* whatever `accepts` does */
} ParameterType;

typedef struct {
    const char *name;
    const char *fallback; /* JSON */
    const char *const *choices;
    bool (*accepts)(const json_t *value);
    const char *expected; /* what that is, to end the sentence "Set NAME to" */
    ParameterType type;
    int most;
    bool harmless;  /* a tenant may set it without the plan's leave */
    bool fixed;     /* set when the tenant is made, and kept from then on */
    bool per_login; /* a SliceBinding may have its own */
} Parameter;

/* A key of admin Secrets that is this type's own. */
typedef struct {
    const char *name;     /* "host", "port", "username", "password", "uri", or else a setting's */
    const char *keys[4];  /* best first, and before the usual ones */
    const char *fallback; /* or NULL */
} Spelling;

typedef struct Session Session;

typedef enum {
    COPY_TO_MOVE,  /* under the same names, and the original's writers are to be stopped */
    COPY_TO_BEGIN, /* for another Slice, or from a backup, while the original may be in use */
} CopyPurpose;

/* One end of a copy. The login has the tenant's rights, no limits, and the admin's address. */
typedef struct {
    Session *session; /* the admin's: never for what could run a tenant's code */
    const Tenant *tenant;
    Credential login;
} CopyEnd;

typedef struct {
    CopyPurpose purpose;
    CopyEnd from; /* a login that was made for this, with the access that the copier has */
    CopyEnd to;   /* the Slice's own login, on an empty tenant that was made to `shape` */
    const json_t *shape;
    bool is_rehearsal; /* all but the rows, to learn what would fail before writes are stopped */

    /* To be called a few times a second, also while waiting, with the bytes that have passed so
     * far. If it returns false, the copy ends at once with FAULT_STALE. */
    bool (*goes_on)(int64_t bytes, void *context);
    void *context;
} Copy;

/* Something on the server that is no tenant's. `obstacle` is why it cannot be adopted, or NULL. */
typedef void (*FoundUnmarked)(const char *data, const char *obstacle, void *context);

typedef struct {
    const char *type;
    const Parameter *parameters; /* up to one with no name */
    size_t longest_name;         /* of a tenant; a login's is up to LOGIN_SUFFIX_LENGTH more */

    /* How admin Secrets speak of it. */
    int default_port;
    int default_tls_port; /* 0: the same */
    const char *const *uri_schemes;
    const Spelling *spellings;       /* up to one with no name. May be NULL */
    const char *builtin_admin;       /* of a Secret with no username ... */
    const char *const *builtin_keys; /* ... and a password under one of these */

    /* Each change fails with FAULT_STALE unless the server holds the site's claim, and a new tenant
     * with FAULT_FULL if it is one too many, both checked at one moment with the change. Otherwise
     * the adapter checks neither, and its caller does before and after. */
    bool is_fenced;
    bool has_read_only;
    int most_logins; /* of one stem at a time, if the server allows fewer than MOST_LOGINS */

    /* The session borrows `site`. */
    Session *(*open)(const Site *site, GError **error);
    void (*close)(Session *session);

    /* Returns the server's version. FAULT_INVALID says what the server or the admin lacks. */
    char *(*probe)(Session *session, GError **error);

    /* `*claim` is NULL on a server with none. The write stores the site's, if `seen` still
     * stands. */
    bool (*read_claim)(Session *session, char **claim, GError **error);
    bool (*write_claim)(Session *session, const char *seen, GError **error);

    /* Lends each marked tenant to `found`, from a number of reads that does not grow with them. */
    bool (*inventory)(Session *session, void (*found)(Tenant *tenant, void *context), void *context,
                      GError **error);

    /* Reads one tenant afresh. `*tenant` is NULL if the name is free. */
    bool (*inspect)(Session *session, const char *name, Tenant **tenant, GError **error);

    /* Whether it is known to hold nothing that a tenant made. */
    bool (*is_empty)(Session *session, const Tenant *seen, bool *empty, GError **error);

    /* `seen` is what `inspect` last gave; only ensure_tenant takes NULL. A change that takes long
     * does some seconds' work, and is FAULT_UNFINISHED. */
    bool (*ensure_tenant)(Session *session, const Tenant *seen, const TenantOrder *order,
                          GError **error);
    /* If it is fenced, this is FAULT_STALE unless the tenant still has the mark of `seen`. */
    bool (*mark_tenant)(Session *session, const Tenant *seen, const char *mark, GError **error);
    /* Shuts out every login and ends its sessions. The data stays. */
    bool (*lock_tenant)(Session *session, const Tenant *seen, GError **error);
    bool (*drop_tenant)(Session *session, const Tenant *seen, GError **error);

    /* When access changes, no session keeps the old one. Otherwise none is ended, and no login
     * fails meanwhile. With no password in `credential`, the login keeps what it has, if any. */
    bool (*ensure_login)(Session *session, const Tenant *seen, const Credential *credential,
                         const char *mark, GError **error);
    /* Optional, for a server that chooses passwords itself; ensure_login is then given none.
     * Removes every key that the login has, and makes one. The caller frees both results. */
    bool (*issue_key)(Session *session, const char *login, char **key_id, SecretText **password,
                      GError **error);
    /* Ends its sessions and removes it. What it made stays with the tenant, and goes on working. */
    bool (*revoke_login)(Session *session, const Tenant *seen, const char *login, GError **error);
    /* FAULT_NOT_YET if the server may need time to learn of it. */
    bool (*try_login)(const Credential *credential, GError **error);

    /* Pure. Adds `uri` and the service's own keys to a Secret's. It may change `username`. */
    void (*secret_keys)(const Credential *credential, json_t *keys);

    /* Optional, as a pair. Whether such a tenant is quicker to make from a spare (pure); and one
     * step towards having `wanted` spares, with `*more` set if another is needed. */
    bool (*uses_spares)(const json_t *parameters);
    bool (*keep_spares)(Session *session, int wanted, bool *more, GError **error);

    /* Optional, as a pair. Lends what could be adopted, or nearly; not the server's own things.
     *
     * Adopting makes a tenant around `order->data`, which keeps its name, content and logins. It
     * changes nothing unless all of it can be done: FAULT_INVALID then says what is in the way, and
     * gives each statement or right that is missing. It is FAULT_INVALID too if there is no such
     * thing, or it is another tenant's, in any realm. It is called again, with `seen`, until the
     * tenant has been published; ensure_tenant follows it. No later call but drop_tenant harms the
     * logins that were there, and drop_tenant leaves those that it can. */
    bool (*list_unmarked)(Session *session, FoundUnmarked found, void *context, GError **error);
    bool (*adopt_tenant)(Session *session, const Tenant *seen, const TenantOrder *order,
                         GError **error);

    /* Removes every mark, the tenant's last. Its data, logins and sessions go on as they are, and
     * nothing that Tranche does later, `vacate` included, touches them. */
    bool (*release_tenant)(Session *session, const Tenant *seen, GError **error);

    /* Optional, as three. Whether data can go between servers of these versions (pure). */
    bool (*can_copy)(const char *from_version, const char *to_version);
    /* What a tenant that is to take this one's data must be made with, and its size under "bytes".
     * It changes nothing, and is FAULT_INVALID, with the next step, for whatever is known to stand
     * in the way. For a move, that is also any way to write that lock_tenant would leave open. */
    json_t *(*describe)(Session *session, const Tenant *seen, CopyPurpose purpose, Access access,
                        GError **error);
    /* Dumps and restores, however long that takes, in constant memory, and verifies the result.
     * It gives up on a server that has died, and what it leaves after a failure is dropped. */
    bool (*copy)(const Copy *copy, GError **error);

    /* Removes all of the realm's own, the claim too, unless a tenant remains. */
    bool (*vacate)(Session *session, GError **error);
} Service;

#define LOGIN_SUFFIX_LENGTH 11
#define MOST_LOGINS 4

/* A login's name without its last "_a". The caller frees it. */
char *login_stem(const char *login);

/* The registry, up to a NULL. */
extern const Service *const services[];

/* NULL for an unknown type. */
const Service *service_find(const char *type);

/* "host:port", with an IPv6 address in brackets. The caller frees it. */
char *address_authority(const Address *address);
