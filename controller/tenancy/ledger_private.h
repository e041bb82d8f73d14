/* The ledger's insides, for its own files. Every function here needs the ledger's mutex held. */
#pragma once

#include "common/packed.h"
#include "controller/tenancy/ledger.h"

/* What one tenant takes up. */
typedef struct {
    char *name;
    Packed *tenant; /* NULL: reserved or presumed */
    char *slice;    /* its key; NULL if its mark cannot be read */
    char *quota;    /* "plan/namespace", or NULL likewise */
    TenantState state;
    Micros since;
    bool is_aside; /* a move is filling it, or has left it behind */
    bool adopted;
    bool dedicated;
    int bindings;
    bool seen;        /* by the survey under way */
    bool unannounced; /* it has changed since a survey last woke its Slice and bindings */
} Place;

typedef struct {
    char *name;
    json_t *spec; /* NULL: removed, and kept for the tenants still on it */

    Link *link;      /* NULL until a survey succeeds, and after one fails */
    GError *trouble; /* from the last survey */
    Micros troubled_since, empty_since;
    char *version;
    bool read;           /* its places come from an inventory, and are not presumed */
    unsigned begun;      /* the ledger's `round` when the last survey began */
    unsigned ended;      /* ... and that of the last one to end */
    unsigned due;        /* ... and the first that knew its present entry or occasion */
    GHashTable *places;  /* by name */
    GHashTable *touched; /* names recorded since the survey began, which it must not undo */

    /* Sums over `places` and the tickets that have a place here. */
    int taken, reserved, retained, dedicated, bindings;
} Instance;

struct Ledger {
    Tenancy *tenancy;
    const Service *type;
    char *name;
    Packer packer;

    pthread_mutex_t mutex; /* guards the rest */
    json_t *service;
    GPtrArray *listed;     /* of Instance, in the spec's order */
    GHashTable *instances; /* by name; owns them, the removed ones too */
    GHashTable *quotas;    /* "plan/namespace" to the places that it holds */
    bool inventoried;      /* every instance has been read once, by this leader or another */

    /* By tenant. Invariant: while places are given out, no ticket that waits could have one. */
    GHashTable *tickets;
    bool opened;

    Discovery discovery;
    GArray *prospects; /* of Prospect, with the promises to the tickets that wait */
    json_t *prospects_source;
    json_t *pool_notes;
    json_t *errand_notes;

    char *occasion;
    unsigned round;
    SurveyKind survey_kind;
};

Instance *ledger_listed(Ledger *ledger, const char *name);
char *quota_key(const char *plan, const char *namespace);
void quota_add(Ledger *ledger, const char *quota, int change);

/* Adds the place to the sums, or with a `sign` of -1 takes it out. */
void place_count(Ledger *ledger, Instance *instance, const Place *place, int sign);
void place_clear(Place *place);
/* Takes ownership of `place`. */
void place_put(Ledger *ledger, Instance *instance, Place *place);
Place *place_from_tenant(Ledger *ledger, const Tenant *tenant);
/* A new one, or NULL. */
Tenant *place_tenant(const Place *place);
bool place_holds(const Place *place, const Tenant *tenant);
/* The place, unless it is only presumed. */
Place *place_real(const Instance *instance, const char *tenant);
/* ... or is aside. */
Place *place_home(const Instance *instance, const char *tenant);
int place_copies(const Ledger *ledger, const char *tenant);

Reason instance_trouble(const Ledger *ledger, const Instance *instance);
/* For one that cannot be read: counts the tenants that Slices and records say are on it. */
void instance_presume(Ledger *ledger, Instance *instance);
Candidate instance_candidate(const Ledger *ledger, const Instance *instance);
/* Whether it may hold data that the ledger has never seen. */
bool instance_is_unread(const Instance *instance);
void location_set(const Ledger *ledger, const Instance *instance, const char *tenant,
                  Location *out);

/* Whether the sweep has anything to do with it. */
bool place_needs_sweeping(const Ledger *ledger, const Place *place);
/* A new array, for status.retained. */
json_t *retained_list(const Ledger *ledger);

/* Its next survey is due, and one that began before this round does not count. */
void survey_soon(Ledger *ledger, Instance *instance);
/* Sets `inventoried` once it is true. */
void inventory_review(Ledger *ledger);

/* A new array of the service's own instances, and then its members'. */
json_t *instances_with_members(const Ledger *ledger, const json_t *service);
/* A member that begins to serve is no longer to come. Its entry changes from `before`. */
void prospects_follow(Ledger *ledger, const json_t *before, const json_t *after);
/* A member that has never served, and so holds up nothing. */
bool instance_is_on_trial(const Instance *instance);
bool instance_is_lost(const Ledger *ledger, const Instance *instance);
bool awaits_discovery(const Ledger *ledger);
Reason discovery_trouble(const Ledger *ledger);

/* The service's status is due for an update. */
void ledger_changed(Ledger *ledger);

GHashTable *tickets_new(void);
void tickets_drop(Ledger *ledger, const char *tenant);
/* The place has been found, so the ticket that stood for it goes. */
void tickets_redeem(Ledger *ledger, const Place *place);
int tickets_waiting(const Ledger *ledger);
/* Serves those that wait. `afresh` first takes back the places that are not pinned. */
void tickets_serve(Ledger *ledger, bool afresh);
