/* Takes a Kubernetes Lease when it is free and keeps renewing it, on a thread of its own. Any
 * thread may call. */
#pragma once

#include "adapters/kubernetes/client.h"

typedef struct Lease Lease;

/* Borrows all but the name. It uses a client of its own, so that a renewal never
 * queues behind other work. */
Lease *lease_start(Kubeconfig *config, const char *namespace, const char *name,
                   const char *identity, Micros duration);

/* Whether it is ours. It turns false well before another replica may take over, also if this
 * process was paused, and then stays false. */
bool lease_held(Lease *lease);
/* Whether it was ours, and is no longer. */
bool lease_is_lost(Lease *lease);

/* Whether the last attempt to read or write the Lease got an answer. */
bool lease_in_touch(Lease *lease);

/* For one who has seen it change, so that a hand-over is followed at once. */
void lease_look_again(Lease *lease);

/* Ends the thread, and hands the Lease over if we hold it. */
void lease_resign(Lease *lease);
void lease_free(Lease *lease);

/* The rest is for any Lease object. */

/* Lends its holder's identity, or NULL. */
const char *lease_holder(const json_t *object);
Micros lease_duration_of(const json_t *object);

/* Edits it to name a new holder. */
void lease_give(json_t *object, const char *identity);

/* Writes it with no holder, unless it has changed since it was read. */
bool lease_vacate(Kube *kube, json_t *object, GError **error);
