/* The Leases in the operator's namespace, and what each stands for. Pure.
 *
 *   tranche             The leader's, who deals the shards
 *   tranche-replica-*   One for each replica, which renews it
 *   tranche-shard-*     One for each shard. Never renewed: it lasts as its holder's own does
 *
 * A shard is a SharedService with its Slices, "service/NAME", or a Venue with its Blueprints,
 * "venue/NAME". */
#pragma once

#include "common/base.h"

#define LEADER_LEASE "tranche"

/* The caller frees it. */
char *roster_replica_name(const char *identity);
bool roster_is_replica(const json_t *lease);

/* A new Lease for the shard, with no holder. */
json_t *roster_new_lease(const char *namespace, const char *shard);

/* Lends the shard that the Lease stands for, or NULL. */
const char *roster_shard(const json_t *lease);

/* The leader recalls a shard, and never takes that back. Its holder then vacates the Lease. */
bool roster_is_recalled(const json_t *lease);
void roster_set_recalled(json_t *lease, bool is_recalled);
