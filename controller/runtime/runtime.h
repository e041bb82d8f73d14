/* What the operator runs on: the API client, the caches, the queue, the workers and the Leases. */
#pragma once

#include "adapters/kubernetes/watcher.h"
#include "controller/runtime/lease.h"
#include "controller/runtime/queue.h"

#include <signal.h>
#include <stdatomic.h>

typedef struct {
    const char *namespace; /* of the Leases and of Tranche's records */
    Micros drift_interval;
    Micros lease_duration;
} RuntimeOptions;

typedef struct Shards Shards;
typedef struct Dealer Dealer;

/* Workers may read these fields; they do not change while workers run. */
typedef struct {
    RuntimeOptions options;
    char *identity; /* of this process, never reused */
    Kubeconfig *config;
    Kube *kube;
    Queue *queue;
    Lease *lease; /* this replica's own. Its shards are its for as long as this is */
    Lease *leadership;
    Shards *shards;
    Dealer *dealer;
    Watcher *watcher;
    GPtrArray *stores;
    GPtrArray *controllers;
    _Atomic(const char *) not_ready;
} Runtime;

/* Borrows the kubeconfig and the options' strings. */
Runtime *runtime_new(Kubeconfig *config, const RuntimeOptions *options);
void runtime_free(Runtime *runtime);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Runtime, runtime_free)

/* Adds a cache, which the runtime owns. Only before runtime_run. */
Store *runtime_watch(Runtime *runtime, const StoreOptions *options);

/* Works on the shards that it is dealt until one of `stop_signals` arrives, which every thread must
 * have blocked. Returns false if it lost a Lease. If a worker is stuck, it ends the process. */
bool runtime_run(Runtime *runtime, const sigset_t *stop_signals);

/* Why the operator is not ready, or NULL. Any thread may call, and it does not block. */
const char *runtime_not_ready(void *runtime);
