/* One SharedService's places, in the leader's memory: what its instances' inventories hold, and the
 * tickets of Slices that wait for a place or are taking one up.
 *
 * Any thread may call. Nothing here does I/O. It wakes whatever a change concerns. Tenants go by
 * their name on the server, and instances by their name in the spec. */
#pragma once

#include "controller/scheduler/scheduler.h"
#include "controller/tenancy/link.h"
#include "controller/tenancy/mark.h"
#include "controller/tenancy/tenancy.h"

/* ledger.c */

Ledger *ledger_new(Tenancy *tenancy, const Service *type, const json_t *service);
Ledger *ledger_ref(Ledger *ledger);
void ledger_unref(Ledger *ledger);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Ledger, ledger_unref)

/* Takes in a later state of the SharedService. False if it is NULL, or another of the same name. */
bool ledger_configure(Ledger *ledger, const json_t *service);

/* Takes in its pool's members, as the cache now has them. */
void ledger_list_members(Ledger *ledger);

const char *ledger_name(const Ledger *ledger);
const Service *ledger_type(const Ledger *ledger);
/* A new reference to the SharedService, not to be changed. It has a plan even if none was
 * written, and its pool's members among its instances. Its RestoreSources are not among them, but
 * in spec.restoreSources. */
json_t *ledger_service(Ledger *ledger);

/* How long a server may go on failing at what is asked of it only once. A lost reply is no "no". */
#define SERVER_PATIENCE (2 * SECOND)

/* Lends what is remembered of the last request of each kind, to the service's reconciler alone. */
json_t *ledger_errand_notes(Ledger *ledger);

/* Where a tenant is. The holder owns each field. */
typedef struct {
    char *instance; /* NULL: on none that has been read */
    json_t *spec;   /* the instance's */
    Tenant *tenant; /* NULL: the instance does not have it */
    Link *link;     /* NULL: the instance cannot be used, for `trouble` */
    bool blind;     /* with no instance: one has never been read, for `trouble` */
    bool twice;     /* another instance has it too */
    bool has_moved; /* a move has led here, so it has had data */
    Reason trouble;
} Location;
void location_clear(Location *location);

/* Whether more places are taken than the instance has. */
bool ledger_is_overfull(Ledger *ledger, const char *instance_name);

/* Takes in a fresh reading of one tenant; NULL if it is not there. */
void ledger_record(Ledger *ledger, const char *instance_name, const char *name, Tenant *tenant);

/* ledger_locate.c */

/* `expected` is the instance that the cluster names, or NULL. Unless `anywhere`, that is the answer
 * also when it has lost the tenant. The end of a move is given only once the switch was made. */
void ledger_locate(Ledger *ledger, const char *tenant, const char *expected, bool anywhere,
                   Location *out);
/* The same for one instance alone, whatever part it has in a move. `tenant` may be NULL. */
void ledger_look(Ledger *ledger, const char *instance_name, const char *tenant, Location *out);

/* The names of the instances that have the tenant in this state. The caller owns the array. */
GPtrArray *ledger_holders(Ledger *ledger, const char *tenant, TenantState state);

/* ledger_retained.c */

/* Whether it is retained or an old copy, and has been for as long as was promised. */
bool ledger_has_expired(Ledger *ledger, const char *instance_name, const char *tenant);

/* ledger_survey.c. A survey is a begin, each tenant that it found, and an end. */

typedef enum {
    SURVEY_NOTHING, /* the instance is not listed, or the service is suspended */
    SURVEY_READ,
    SURVEY_VACATE,
} SurveyKind;

SurveyKind ledger_survey_begin(Ledger *ledger, const char *instance_name);
void ledger_survey_found(Ledger *ledger, const char *instance_name, Tenant *tenant);
/* With a link, or else with `trouble`, a REASON. Returns whether that has changed. */
bool ledger_survey_end(Ledger *ledger, const char *instance_name, Link *link,
                       const GError *trouble);

/* Has every instance surveyed, once for each new `occasion`. True once they all have been. */
bool ledger_await_surveys(Ledger *ledger, const char *occasion, SurveyKind kind);

/* ledger_tickets.c */

/* What a place must be, beside what the Slice's spec and plan say. */
typedef struct {
    const char *plan;
    const char *only;    /* the instance that has the data to adopt, or NULL */
    const char *version; /* of the server that its data is to be copied from, or NULL */
    bool is_move;        /* it is a second place, which goes by move_ticket in the calls below */
    bool has_quota;      /* it already counts towards its namespace's limit on this plan */
} Needs;

/* The caller frees it. */
char *move_ticket(const char *tenant);

/* Puts a Slice in line, and gives it a place if it can have one now. If it cannot,
 * `passed_over` gets an entry for each instance, and the result is either a REASON for the Slice or
 * a location with no link, for want of an instance that works. */
bool ledger_place(Ledger *ledger, const char *tenant, const Pass *slice, const Needs *needs,
                  Location *out, json_t *passed_over, GError **error);

/* Puts every unplaced Slice in line, so that after a restart none is served out of turn. */
void ledger_open(Ledger *ledger);

/* From here the tenant may exist, so its place is kept whatever happens to the instance. False if
 * the place has been taken back. */
bool ledger_pin(Ledger *ledger, const char *tenant, const char *instance);

/* Takes a Slice out of line and frees its place; a pinned one only if `certain`. */
void ledger_withdraw(Ledger *ledger, const char *tenant, bool certain);

/* Holds one of the namespace's places on a plan while a Slice changes to it. */
bool ledger_hold_quota(Ledger *ledger, const json_t *plan, const char *namespace, GError **error);
void ledger_release_quota(Ledger *ledger, const json_t *plan, const char *namespace);

/* How many spares the instance should have, or -1 while tenants are being made on it. */
int ledger_spares_wanted(Ledger *ledger, const char *instance_name);

/* ledger_pool.c */

/* In drift intervals: how long a pool bears with a server that is down, or one that is empty. */
#define POOL_PATIENCE 10

/* The summaries of the service's members, by template and number. The caller owns the array. */
GPtrArray *members_of(Tenancy *tenancy, const json_t *service);

/* A new SharedService places nothing until it has looked for members that its Venues still have. */
typedef enum {
    DISCOVERY_PENDING,
    DISCOVERY_FAILED,
    DISCOVERY_DONE,
} Discovery;

bool ledger_awaits_discovery(Ledger *ledger);
void ledger_note_discovery(Ledger *ledger, Discovery discovery);

/* Lends an object that only the SharedService's passes touch. */
json_t *ledger_pool_notes(Ledger *ledger);

/* Decides those that wait against these, an array of Prospect that borrows from `service`, and
 * leaves the promises in it. Later Slices are decided against them too. */
void ledger_weigh(Ledger *ledger, json_t *service, GArray *prospects);

/* What the ledger knows of a member. */
typedef struct {
    bool is_used;     /* by a live, retained or reserved tenant, or a Slice that names it */
    bool is_surveyed; /* with success, by a survey that began after its entry last changed */
    int free;
    Micros empty_for;
    GError *trouble; /* one that needs a person, or has lasted. The caller frees it */
} Standing;

Standing ledger_standing(Ledger *ledger, const char *name);

/* ledger_report.c */

/* Writes the SharedService's status and metrics. What was taken away from running tenants goes to
 * `notes`. Returns false, with a REASON, if an instance is in trouble. */
bool ledger_report(Ledger *ledger, json_t *status, GString *notes, GError **error);
void ledger_forget_metrics(const char *service);
