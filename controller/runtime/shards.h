/* Which shards this replica works on. It follows their Leases: see roster.h.
 *
 * A job that may change something of a shard first enters it. A recalled shard is let go only when
 * no job is inside, so each has one writer at a time. Any thread may call, unless noted. */
#pragma once

#include "controller/runtime/runtime.h"

/* Watches the Leases. Only before runtime_run. */
Shards *shards_new(Runtime *runtime);
void shards_free(Shards *shards);

/* On the watch thread, after each batch of events: takes shards up and lets them go. */
void shards_settle(Watcher *watcher, void *context);

/* On the watch thread. A shard's head is its SharedService or Venue. */
void shards_note_head(Shards *shards, const char *name, bool exists);

/* A new set of those that have a head, each its own value. */
GHashTable *shards_wanted(Shards *shards);

/* Holds the shard until the run ends. On false the run should end at once: the job is run again if
 * the shard is or becomes ours. */
bool shards_enter(Shards *shards, Job *job, const char *name);

bool shards_is_ours(Shards *shards, const char *name);

/* Whether it has neither a head nor a Lease. The leader then tells its objects so. */
bool shards_is_stray(Shards *shards, const char *name);

/* Whether its objects are cached whole, which they are unless it is another replica's. */
bool shards_is_kept(Shards *shards, const char *name);

/* Whether a shard's Lease was taken or deleted while we worked on it. It stays true. */
bool shards_are_usurped(Shards *shards);
