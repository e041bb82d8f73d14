/* What Tranche calls things on a server, and the marks that say whose they are. Pure.
 *
 * All of this is stored data: docs/architecture.md gives the formats. */
#pragma once

#include "adapters/service.h"
#include "common/clock.h"

/* Of marks, claims, records and seals. Whatever has a later one is left alone. */
#define FORMAT_VERSION 1

/* For a format that is stored as text, and starts `text`. That may be NULL. */
bool format_is_later(const char *text);

/* The caller frees each. `service` is a SharedService. No name rests on a UID or on status, so each
 * survives a restore. */
char *realm_name(const json_t *service);
char *tenant_name(const Service *type, const json_t *service, const char *namespace,
                  const char *slice);
/* What its logins' names start with. `binding` is a SliceBinding's key, or NULL for the Slice. */
char *login_stem_name(const char *tenant, const char *binding);

typedef enum {
    TENANT_CREATING,
    TENANT_ACTIVE,
    TENANT_RETAINED,
    TENANT_ARRIVING, /* a copy that is being filled */
    TENANT_MOVING,   /* locked, and being copied; still the one that counts */
    TENANT_DEPARTED, /* locked, and its copy counts from now on */
    TENANT_RELEASED, /* to lose its marks, once its Secrets have been let go */
} TenantState;

/* A tenant's mark. Its fields are borrowed: from `parsed`, if it was read from text. */
typedef struct {
    json_t *parsed;
    const char *scope;
    const char *service;
    const char *namespace;
    const char *name;
    const char *uid;
    const char *namespace_uid;
    TenantState state;
    bool adopted;
    Micros since;     /* on the wall clock: when it was retained, or its move began or ended */
    const char *move; /* the same at both ends of one try at a move */
    const char *peer; /* the instance at the other end */

    /* The terms that it was given, which stand if its plan is changed or taken away. */
    const char *plan;
    const char *deletion_policy; /* the plan's, when the Slice was created */
    bool dedicated;
    json_t *parameters;
} Mark;

/* False, with `mark` cleared, if `text` is NULL or not a mark that this version can read. */
bool mark_parse(const char *text, Mark *mark);
char *mark_format(const Mark *mark);
void mark_clear(Mark *mark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Mark, mark_clear)

/* Whether it is the Slice's data, and not what a move is filling or has left behind. */
bool mark_is_home(const Mark *mark);

/* Whether a move is under way, or its undoing has not yet let every login in again. */
bool mark_is_shut_for_move(const Mark *mark);

/* A login's mark. Its text is borrowed likewise. Times are on the wall clock, and 0 for none. */
typedef struct {
    json_t *parsed;
    const char *serial;  /* ties its password to one Secret */
    const char *binding; /* as for login_stem_name */
    const char *porter;  /* the key of the Slice whose move or copy reads through it */
    int generation;      /* above that of the login which it replaces */
    Micros since;        /* when it was given its password */
    const char *request; /* a digest of the request for a rotation that this met, or NULL */
    Micros until;        /* once it has been replaced: when its overlap ends */
    const char *spared;  /* ... and a digest of a request to end overlaps that came before that */
} LoginMark;

/* False, with `mark` cleared, if `login` is NULL or has no mark that this version can read. */
bool login_mark_parse(const Login *login, LoginMark *mark);
char *login_mark_format(const LoginMark *mark);
void login_mark_clear(LoginMark *mark);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(LoginMark, login_mark_clear)

/* How many bindings have a login on the tenant. */
int tenant_binding_count(const Tenant *tenant);
