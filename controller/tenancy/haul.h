/* A haul: the job that carries a tenant's data to another tenant, for a move or a first copy.
 *
 * It holds a worker and the tenant's lane for as long as that takes, so its steps can be read from
 * top to bottom. It finishes nothing that an earlier one began. Whatever a failure or a crash
 * leaves, the Slice's next pass and the sweep put right from the marks. Its order has:
 *
 *   service, tenant    whose it is
 *   generation, inputs of the Slice that it was placed for
 *   from, to           instances
 *   mark               that the new tenant is to end with
 *   planParameters     as in TenantOrder
 *   isDrain            a move that ends if its instance stops draining
 *   source             for a copy: slice, namespace, tenant, uid, isBackup and isReadOnly */
#pragma once

#include "controller/tenancy/visit.h"

/* Takes the Tenancy. The job's name is the Slice's key. */
void haul_run(Job *job, void *context);

/* Lets a tenant's logins in again, if a move has shut them out. The visit has its lane. */
bool move_undo(Visit *visit, GError **error);

/* The rest is for its own files. Errors are REASONs, as in a visit. */

typedef struct {
    Tenancy *tenancy;
    Job *job;
    const json_t *order;
    Mark mark; /* the order's */
    CopyPurpose purpose;
    Access access; /* that the copier has to the original */

    Visit from, to;
    json_t *shape;
    SecretText *password; /* of `login`, until the Slice's pass sets the one to be published */
    char *login;          /* the Slice's own, on the new tenant */
    bool has_stopped_writes;
    Micros next_report;
} Haul;

/* haul.c */

/* Begins a visit that takes no turn. */
bool haul_open(Visit *visit, GError **error);
/* Learns the original's shape, or what stands in the way. */
bool haul_describe(Haul *haul, GError **error);
/* Makes the new tenant, with `mark` and no login, over the one that the haul made before if any. */
bool haul_make_target(Haul *haul, const Mark *mark, GError **error);
/* Gives the new tenant's `login` a password of the haul's own, and tries it. */
bool haul_enter_target(Haul *haul, const char *login, const LoginMark *mark, GError **error);
/* Copies, through a login on the original that lasts no longer than that. */
bool haul_copy(Haul *haul, bool is_rehearsal, GError **error);
/* Fails unless the order is still wanted, and this replica still leads. */
bool haul_check_wanted(const Haul *haul, GError **error);
void haul_report(Haul *haul, int64_t copied);

/* haul_move.c, haul_copy.c */

bool haul_move(Haul *haul, GError **error);
bool haul_first_copy(Haul *haul, GError **error);
