/* The PostgreSQL adapter's own parts. docs/postgresql.md explains the roles; in scripts they are:
 *
 *   for the realm     keeper   owns every database and schema, so that no tenant owns its own
 *                     claim    its comment is the claim
 *                     lock     locked by every change, and by a change of claim
 *                     guests   may connect to `shared`, the database of schema tenants
 *   for a tenant      owner    owns what the tenant makes; its comment holds the mark
 *                     writers  may become the owner, but does not inherit from it
 *                     readers  may read; made for the first read-only login
 *
 * A role of ours has the comment "tranche REALM KIND TENANT MARK". The mark of `writers` is the
 * name of an adopted database. In scripts, `data` is that, or else the tenant's name. */
#pragma once

#include "adapters/services/postgresql/connection.h"

#define WRITERS_SUFFIX "_rw"
#define READERS_SUFFIX "_ro"
#define TRASH_SUFFIX "_trash"

#define KIND_TENANT "tenant"
#define KIND_GROUP "group"
#define KIND_WRITER "writer"
#define KIND_READER "reader"

/* Each create reads every comment, and starts_with() is slow: it counts characters. */
#define MARKED_AS_TENANT                                                                           \
    " FROM pg_shdescription WHERE classoid = 'pg_authid'::regclass"                                \
    " AND description LIKE :'any_tenant' || '%'"

/* Tenant.traits */
enum {
    HAS_DATABASE = 1 << 0,
    HAS_SCHEMA = 1 << 1,
    HAS_WRITERS = 1 << 2,
    HAS_READERS = 1 << 3,
};

struct Session {
    const Site *site;
    char *shared_name;
    PGconn *main;
    PGconn *shared;
    PGconn *other;   /* to a tenant's database; closed soon, since it would block a drop */
    int prepared_in; /* the server process that has the statement of `inspect` */
};

/* session.c */

Session *postgresql_open(const Site *site, GError **error);
void postgresql_close(Session *session);
char *postgresql_probe(Session *session, GError **error);

/* Lends a live connection to `database`, or to the admin's own for NULL. */
PGconn *session_connect(Session *session, const char *database, GError **error);
void session_hang_up(Session *session, const char *database);
char *shared_database_name(const char *realm);

/* Runs `sql` there. session_commit ends the transaction that script_fence began. */
bool session_run(Session *session, const char *database, Sql *sql, GError **error);
bool session_commit(Session *session, const char *database, Sql *sql, GError **error);
GPtrArray *session_rows(Session *session, const char *database, Sql *sql, GError **error);

/* An empty script with the realm's names bound, and the tenant's unless that is NULL. */
Sql *script_new(const Session *session, const char *tenant);
Sql *script_for(const Session *session, const Tenant *tenant);
/* Adds the comment that makes `role` ours. */
void script_mark(Sql *sql, const char *role, const char *kind, const char *mark);
/* The admin holds a tenant's roles only inside a transaction: standing grants slow the server. */
void script_borrow(Sql *sql, const char *role);
void script_return(Sql *sql, const char *role);

/* The database that holds the tenant's data, or NULL if there is none of ours. */
const char *tenant_home(const Session *session, const Tenant *tenant);

/* claim.c */

bool postgresql_read_claim(Session *session, char **claim, GError **error);
bool postgresql_write_claim(Session *session, const char *seen, GError **error);
bool postgresql_vacate(Session *session, GError **error);

/* Makes the admin a member, which a new admin is not, and a DBA may have undone. */
bool join_keeper(Session *session, GError **error);

/* Begins a transaction that holds the realm's lock, and fails unless the claim is still ours. */
void script_fence(Sql *sql);

/* inventory.c */

bool postgresql_inventory(Session *session, void (*found)(Tenant *tenant, void *context),
                          void *context, GError **error);
bool postgresql_inspect(Session *session, const char *name, Tenant **tenant, GError **error);
bool postgresql_is_empty(Session *session, const Tenant *seen, bool *empty, GError **error);

/* tenant.c */

bool postgresql_ensure_tenant(Session *session, const Tenant *seen, const TenantOrder *order,
                              GError **error);
bool postgresql_mark_tenant(Session *session, const Tenant *seen, const char *mark, GError **error);
/* Makes the owner and the writers, or puts them right. */
void script_roles(Sql *sql, const Tenant *seen, const TenantOrder *order);
bool wants_schema(const json_t *parameters);
/* Lets the guests, and nobody else, into the shared database. */
bool shared_database_open(Session *session, GError **error);

/* spares.c */

bool postgresql_keep_spares(Session *session, int wanted, bool *more, GError **error);
/* Makes one if there is none. */
bool spare_ensure(Session *session, GError **error);
/* Renames a spare to the tenant's name. With none left, the script fails with FAULT_ABSENT. */
void script_take_spare(Sql *sql);
/* With the locale of `shape`, or the server's for NULL. */
bool database_create_closed(Session *session, const char *name, const json_t *shape,
                            GError **error);

/* extensions.c */

/* For each extension to install, whether that takes the admin. FAULT_INVALID if one cannot be
 * had. */
json_t *extensions_check(Session *session, const Tenant *seen, const TenantOrder *order,
                         GError **error);
/* Installs them as `role`, but for those that take the admin. */
void script_extensions(Sql *sql, const json_t *extensions, const char *role);

/* login.c */

bool postgresql_ensure_login(Session *session, const Tenant *seen, const Credential *credential,
                             const char *mark, GError **error);
bool postgresql_try_login(const Credential *credential, GError **error);
void postgresql_secret_keys(const Credential *credential, json_t *keys);

/* verifier.c */

SecretText *verifier_make(Session *session, const SecretText *password, GError **error);

/* evict.c. `logins` are arrays of names. */

/* Ends the sessions that these logins have now, in all databases. */
bool evict_sessions(Session *session, GPtrArray *logins, GError **error);
/* Commits a change to these logins. A tenant can lock their rows with a password change that it
 * leaves open or prepares; if so, that is ended and the change is tried once more. */
bool commit_against_locks(Session *session, const Tenant *tenant, GPtrArray *logins, Sql *sql,
                          GError **error);
/* Forbids these logins of the tenant, and then ends their sessions. */
bool evict_logins(Session *session, const Tenant *tenant, GPtrArray *logins, GError **error);
/* Rolls back what these roles have prepared. Once a role is dropped, only a superuser could. */
bool evict_prepared(Session *session, GPtrArray *roles, GError **error);
/* The names of the tenant's marked logins, or of all its roles with the owner last. */
GPtrArray *tenant_login_names(const Tenant *tenant);
GPtrArray *tenant_role_names(const Tenant *tenant);
GPtrArray *one_name(const char *name);

/* drop.c */

bool postgresql_lock_tenant(Session *session, const Tenant *seen, GError **error);
bool postgresql_drop_tenant(Session *session, const Tenant *seen, GError **error);
bool postgresql_revoke_login(Session *session, const Tenant *seen, const char *login,
                             GError **error);
/* Drops the database that the script calls `trash`, if there is one of ours. */
bool empty_trash(Session *session, Sql *sql, GError **error);
/* Gives what the login owns to the tenant, and takes away what it was granted by name. */
bool login_disown(Session *session, const Tenant *tenant, const char *login, GError **error);
/* Drops `role`, or sets it aside under another name if something not ours still refers to it. */
void script_retire(Sql *sql, const char *role);
/* Drops those set aside that nothing refers to any more. */
void script_drop_set_aside(Sql *sql);

/* adopt.c */

bool postgresql_list_unmarked(Session *session, FoundUnmarked found, void *context, GError **error);
bool postgresql_adopt_tenant(Session *session, const Tenant *seen, const TenantOrder *order,
                             GError **error);
bool postgresql_release_tenant(Session *session, const Tenant *seen, GError **error);

/* describe.c */

json_t *postgresql_describe(Session *session, const Tenant *seen, CopyPurpose purpose,
                            Access access, GError **error);
/* FAULT_INVALID with every text in that column, if there is any. */
bool check_obstacles(const GPtrArray *rows, int column, GError **error);
/* The end of a CREATE DATABASE. */
void script_locale(Sql *sql, const json_t *shape);
/* Gives the tenant's database a setting, "name=value". */
void script_setting(Sql *sql, const char *setting);

/* copy.c */

bool postgresql_can_copy(const char *from_version, const char *to_version);
bool postgresql_copy(const Copy *copy, GError **error);
