/* The leader's thread that gives each shard's Lease to a replica. Any thread may call.
 *
 * Each of its writes fails if the Lease has changed since it was read, so two dealers do no harm.
 * It makes no call while nothing changes. */
#pragma once

#include "controller/runtime/lease.h"
#include "controller/runtime/runtime.h"

Dealer *dealer_new(Runtime *runtime);
void dealer_free(Dealer *dealer);

/* Begins to deal, unless it has. The caches must be filled. */
void dealer_start(Dealer *dealer);
void dealer_stop(Dealer *dealer);

/* Every replica calls it for each change of a Lease, so a new leader knows who is silent. */
void dealer_note_lease(Dealer *dealer, const json_t *before, const json_t *after);

/* A SharedService or a Venue has come or gone. */
void dealer_wake(Dealer *dealer);
