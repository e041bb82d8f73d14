#include "controller/runtime/runtime.h"

#include "common/log.h"
#include "common/metrics.h"
#include "common/secret.h"
#include "controller/runtime/dealer.h"
#include "controller/runtime/reconcile.h"
#include "controller/runtime/roster.h"
#include "controller/runtime/shards.h"
#include "controller/runtime/workers.h"

#include <stdlib.h>
#include <unistd.h>

#define API_DEADLINE (15 * SECOND)
/* How long a stop waits for passes under way. Any step may be the last, so it can be short. */
#define STOP_PATIENCE SECOND
#define NO_LEASE "cannot use the Lease"

static const Metric leader_metric = {"tranche_leader", "1 on the replica that leads, else 0.",
                                     METRIC_GAUGE};

Runtime *runtime_new(Kubeconfig *config, const RuntimeOptions *options)
{
    g_autofree char *nonce = secret_random_hex(8);
    Runtime *runtime = g_new(Runtime, 1);
    *runtime = (Runtime){
        .options = *options,
        .identity = g_strconcat(g_get_host_name(), "_", nonce, NULL),
        .config = config,
        .kube = kube_new(config, API_DEADLINE),
        .queue = queue_new(),
        .stores = g_ptr_array_new_with_free_func((GDestroyNotify)store_free),
        .controllers = g_ptr_array_new(),
        .not_ready = "starting",
    };
    runtime->shards = shards_new(runtime);
    runtime->dealer = dealer_new(runtime);
    metric_record(&leader_metric, 0);
    return runtime;
}

void runtime_free(Runtime *runtime)
{
    g_clear_pointer(&runtime->lease, lease_free);
    g_clear_pointer(&runtime->leadership, lease_free);
    dealer_free(runtime->dealer);
    shards_free(runtime->shards);
    g_ptr_array_unref(runtime->controllers);
    g_ptr_array_unref(runtime->stores);
    queue_free(runtime->queue);
    kube_free(runtime->kube);
    g_free(runtime->identity);
    g_free(runtime);
}

Store *runtime_watch(Runtime *runtime, const StoreOptions *options)
{
    Store *store = store_new(options);
    g_ptr_array_add(runtime->stores, store);
    return store;
}

const char *runtime_not_ready(void *runtime)
{
    return ((Runtime *)runtime)->not_ready;
}

/* The main thread's view of a run. */
typedef struct {
    Runtime *runtime;
    Workers *workers;
    bool leads;
} Run;

static bool stop_asked(const sigset_t *signals, Micros within)
{
    return sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = within * 1000}) > 0;
}

static Lease *start_lease(Runtime *runtime, const char *name)
{
    return lease_start(runtime->config, runtime->options.namespace, name, runtime->identity,
                       runtime->options.lease_duration);
}

static void notice_leadership(Run *run)
{
    Runtime *runtime = run->runtime;
    if (run->leads || !lease_held(runtime->leadership))
        return;
    run->leads = true;
    log_info("leading");
    metric_record(&leader_metric, 1);
    /* Some are no shard's, and have waited for a leader. */
    array_each (Controller, controller, runtime->controllers)
        controller_wake_indexed(controller, NULL, PRIORITY_ROUTINE);
}

/* Takes each step of the start that is due. Returns why it is not ready, or NULL. */
static const char *advance(Run *run)
{
    Runtime *runtime = run->runtime;
    notice_leadership(run);
    if (!runtime->watcher && !lease_in_touch(runtime->leadership))
        return NO_LEASE;
    if (!runtime->watcher)
        runtime->watcher = watcher_start(runtime->kube, runtime->stores,
                                         MAX(2 * runtime->options.drift_interval, 2 * SECOND),
                                         shards_settle, runtime->shards);
    if (!watcher_synced(runtime->watcher))
        return "filling the caches";

    /* Only now, so that no shard is dealt to a replica that cannot work on it. */
    if (!runtime->lease) {
        g_autofree char *name = roster_replica_name(runtime->identity);
        runtime->lease = start_lease(runtime, name);
    }
    if (!run->workers && !lease_held(runtime->lease))
        return NO_LEASE;
    if (!run->workers)
        run->workers = workers_new(runtime->queue, runtime->lease);
    workers_tend(run->workers);
    if (run->leads)
        dealer_start(runtime->dealer);
    return lease_in_touch(runtime->leadership) && lease_in_touch(runtime->lease) ? NULL : NO_LEASE;
}

static bool has_lost_lease(const Run *run)
{
    const Runtime *runtime = run->runtime;
    return lease_is_lost(runtime->leadership) ||
           (runtime->lease && lease_is_lost(runtime->lease)) || shards_are_usurped(runtime->shards);
}

/* Returns true when asked to stop, and false when a Lease is lost. */
static bool carry_on(Run *run, const sigset_t *stop_signals)
{
    const Micros hurry_until = clock_now() + 10 * SECOND;
    while (!has_lost_lease(run)) {
        run->runtime->not_ready = advance(run);
        bool is_starting = !run->workers && clock_now() < hurry_until;
        if (stop_asked(stop_signals, (is_starting ? 2 : 100) * MILLISECOND))
            return true;
    }
    return false;
}

bool runtime_run(Runtime *runtime, const sigset_t *stop_signals)
{
    Run run = {runtime};
    runtime->leadership = start_lease(runtime, LEADER_LEASE);
    bool asked = carry_on(&run, stop_signals);

    runtime->not_ready = "stopping";
    if (asked)
        log_info("stopping");
    else
        log_error("lost the Lease; stopping so that only one replica acts");

    bool quiet = queue_close(runtime->queue, asked ? STOP_PATIENCE : 0);
    if (!quiet && !asked)
        _exit(EXIT_FAILURE);
    dealer_stop(runtime->dealer);
    /* Its own first, so that the next leader finds its shards free. */
    if (runtime->lease)
        lease_resign(runtime->lease);
    lease_resign(runtime->leadership);
    if (!quiet)
        _exit(EXIT_SUCCESS);

    g_clear_pointer(&run.workers, workers_free);
    watcher_stop(runtime->watcher);
    return asked;
}
