#include "controller/runtime/shards.h"

#include "common/json.h"
#include "common/log.h"
#include "common/metrics.h"
#include "controller/runtime/dealer.h"
#include "controller/runtime/reconcile.h"
#include "controller/runtime/roster.h"

/* A job that has been inside for so long may be a move of hours. A recalled shard's other jobs do
 * not wait for that. */
#define LONG_HOLD SECOND
#define RECALL_RETRY (250 * MILLISECOND)
#define NO_TENURE (-1)

static const Metric shards_metric = {
    "tranche_shards", "SharedServices and Venues that this replica works on.", METRIC_GAUGE};

typedef struct {
    Shards *all;
    char *name;

    /* Only the watch thread changes these, under the mutex. */
    json_t *lease;
    bool has_head;
    bool is_ours;
    bool is_kept;

    GQueue holds; /* under the mutex, the oldest first */

    /* The watch thread's own. A tenure is a value of the Lease's leaseTransitions. */
    json_t *taken_up;   /* the Lease as it was given to us, until we let go */
    unsigned awaits;    /* the relist after which it is ours */
    int64_t cached_for; /* the tenure that may begin on the caches as they are */
} Shard;

typedef struct {
    Shard *shard;
    Micros since;
    GList link;
} Hold;

struct Shards {
    Runtime *runtime;
    Store *leases;
    Task vacate; /* named by a Lease's key */
    atomic_bool has_news;
    atomic_bool is_usurped;

    /* The watch thread's own. */
    GHashTable *replicas; /* identities */
    bool has_settled;

    pthread_mutex_t mutex;
    GHashTable *by_name; /* only the watch thread changes it */
};

static Shard *find(const Shards *shards, const char *name)
{
    return g_hash_table_lookup(shards->by_name, name);
}

static Shard *find_or_make(Shards *shards, const char *name)
{
    Shard *shard = find(shards, name);
    if (!shard) {
        shard = g_new(Shard, 1);
        *shard = (Shard){.all = shards, .name = g_strdup(name), .is_kept = true};
        g_hash_table_insert(shards->by_name, shard->name, shard);
    }
    return shard;
}

static void shard_free(void *data)
{
    Shard *shard = data;
    json_decref(shard->lease);
    json_decref(shard->taken_up);
    g_free(shard->name);
    g_free(shard);
}

static int64_t tenure_of(const json_t *lease)
{
    return json_int_or(lease, "spec.leaseTransitions", 0);
}

/* What jobs ask */

static void leave(void *data)
{
    g_autofree Hold *hold = data;
    Shard *shard = hold->shard;
    Shards *shards = shard->all;
    LOCKED(&shards->mutex);
    g_queue_unlink(&shard->holds, &hold->link);
    if (!shard->holds.length && roster_is_recalled(shard->lease)) {
        shards->has_news = true;
        watcher_wake(shards->runtime->watcher);
    }
}

bool shards_enter(Shards *shards, Job *job, const char *name)
{
    LOCKED(&shards->mutex);
    Shard *shard = find(shards, name);
    if (!shard || !shard->is_ours || shards->is_usurped)
        return false;

    const Hold *oldest = g_queue_peek_head(&shard->holds);
    if (roster_is_recalled(shard->lease) && !(oldest && clock_now() > oldest->since + LONG_HOLD)) {
        job_again(job, RECALL_RETRY);
        return false;
    }
    Hold *hold = g_new(Hold, 1);
    *hold = (Hold){shard, clock_now(), .link.data = hold};
    g_queue_push_tail_link(&shard->holds, &hold->link);
    job_at_end(job, leave, hold);
    return true;
}

bool shards_is_ours(Shards *shards, const char *name)
{
    LOCKED(&shards->mutex);
    const Shard *shard = find(shards, name);
    return shard && shard->is_ours;
}

bool shards_is_stray(Shards *shards, const char *name)
{
    LOCKED(&shards->mutex);
    const Shard *shard = find(shards, name);
    return !shard || (!shard->has_head && !shard->lease);
}

bool shards_is_kept(Shards *shards, const char *name)
{
    LOCKED(&shards->mutex);
    const Shard *shard = find(shards, name);
    return !shard || shard->is_kept;
}

bool shards_are_usurped(Shards *shards)
{
    return shards->is_usurped;
}

GHashTable *shards_wanted(Shards *shards)
{
    GHashTable *wanted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    LOCKED(&shards->mutex);
    table_each (Shard, shard, shards->by_name)
        if (shard->has_head)
            g_hash_table_add(wanted, g_strdup(shard->name));
    return wanted;
}

/* Taking up and letting go */

static void turn_over(const Shard *shard, bool is_ours)
{
    array_each (Controller, controller, shard->all->runtime->controllers)
        controller_turn_over(controller, shard->name, is_ours);
}

static void set_kept(Shard *shard, bool is_kept)
{
    if (shard->is_kept == is_kept)
        return;
    {
        LOCKED(&shard->all->mutex);
        shard->is_kept = is_kept;
    }
    if (is_kept)
        return;
    shard->cached_for = NO_TENURE;
    array_each (Store, store, shard->all->runtime->stores)
        store_shed(store, shard->name);
}

/* Under the mutex, so that no job enters before there is a ledger, and none that it wakes is turned
 * away. */
static void take_up(Shard *shard)
{
    log_info("took up a shard", "shard", shard->name);
    LOCKED(&shard->all->mutex);
    shard->is_ours = true;
    turn_over(shard, true);
}

static bool close_if_empty(Shard *shard)
{
    LOCKED(&shard->all->mutex);
    shard->is_ours = shard->holds.length > 0;
    return !shard->is_ours;
}

static bool let_go(Shard *shard)
{
    if (shard->is_ours) {
        if (!close_if_empty(shard))
            return false;
        log_info("let go of a shard", "shard", shard->name);
        turn_over(shard, false);
    }
    g_clear_pointer(&shard->taken_up, json_decref);
    set_kept(shard, false);
    return true;
}

static bool is_given_to_us(const Shards *shards, const json_t *lease)
{
    return same(lease_holder(lease), shards->runtime->identity);
}

static bool has_lost_tenure(const Shard *shard)
{
    return shard->taken_up && !(is_given_to_us(shard->all, shard->lease) &&
                                tenure_of(shard->lease) == tenure_of(shard->taken_up) &&
                                same(json_text(shard->lease, "metadata.uid"),
                                     json_text(shard->taken_up, "metadata.uid")));
}

static void vacate(Job *job, void *context)
{
    Shards *shards = context;
    g_autoptr(json_t) lease = store_get(shards->leases, job_name(job));
    if (is_given_to_us(shards, lease) && roster_is_recalled(lease) &&
        !shards_is_ours(shards, roster_shard(lease)) &&
        !lease_vacate(shards->runtime->kube, lease, NULL))
        job_retry(job, SECOND);
}

static void receive(Shard *shard, Watcher *watcher)
{
    if (!shard->taken_up) {
        shard->taken_up = json_incref(shard->lease);
        set_kept(shard, true);
        /* What its last holder wrote must be known before anything is decided. */
        shard->awaits = shard->cached_for == tenure_of(shard->lease) ? 0 : watcher_relist(watcher);
    }
    if (watcher_has_relisted(watcher, shard->awaits))
        take_up(shard);
    else
        shard->all->has_news = true;
}

static void settle(Shard *shard, Watcher *watcher)
{
    Shards *shards = shard->all;
    const Runtime *runtime = shards->runtime;
    if (has_lost_tenure(shard)) {
        if (shard->is_ours) {
            shards->is_usurped = true;
            return;
        }
        let_go(shard);
    }

    const char *holder = lease_holder(shard->lease);
    if (!is_given_to_us(shards, shard->lease)) {
        if (!shards->has_settled && shard->lease)
            shard->cached_for = tenure_of(shard->lease) + 1;
        set_kept(shard, !holder || !g_hash_table_contains(shards->replicas, holder));
    } else if (!roster_is_recalled(shard->lease)) {
        if (!shard->is_ours)
            receive(shard, watcher);
    } else if (let_go(shard)) {
        g_autofree char *key =
            store_key(runtime->options.namespace, json_text(shard->lease, "metadata.name"));
        queue_add(runtime->queue, &shards->vacate, key, PRIORITY_URGENT);
    }
}

void shards_settle(Watcher *watcher, void *context)
{
    Shards *shards = context;
    if (!atomic_exchange(&shards->has_news, false))
        return;

    int ours = 0;
    table_each (Shard, shard, shards->by_name) {
        settle(shard, watcher);
        ours += shard->is_ours;
        if (shard->lease || shard->has_head || shard->is_ours)
            continue;
        turn_over(shard, false);
        LOCKED(&shards->mutex);
        table_remove_current(shard);
    }
    shards->has_settled = true;
    metric_record(&shards_metric, ours);
}

/* What the watches bring */

void shards_note_head(Shards *shards, const char *name, bool exists)
{
    {
        LOCKED(&shards->mutex);
        find_or_make(shards, name)->has_head = exists;
    }
    shards->has_news = true;
    dealer_wake(shards->runtime->dealer);
}

static void note_lease(Shards *shards, const json_t *before, const json_t *after)
{
    const char *name = roster_shard(after) ? roster_shard(after) : roster_shard(before);
    if (!name)
        return;
    LOCKED(&shards->mutex);
    Shard *shard = find_or_make(shards, name);
    json_decref(shard->lease);
    shard->lease = roster_shard(after) ? json_deep_copy(after) : NULL;
    shards->has_news = true;
}

static void note_replica(Shards *shards, const char *before, const char *after)
{
    if (same(before, after))
        return;
    if (before)
        g_hash_table_remove(shards->replicas, before);
    if (after)
        g_hash_table_add(shards->replicas, g_strdup(after));
    shards->has_news = true;
}

static void lease_changed(const char *key G_GNUC_UNUSED, const json_t *before, const json_t *after,
                          void *context)
{
    Shards *shards = context;
    const json_t *either = after ? after : before;
    if (same(json_text(either, "metadata.name"), LEADER_LEASE))
        lease_look_again(shards->runtime->leadership);
    else if (roster_is_replica(either))
        note_replica(shards, lease_holder(before), lease_holder(after));
    else
        note_lease(shards, before, after);
    dealer_note_lease(shards->runtime->dealer, before, after);
}

Shards *shards_new(Runtime *runtime)
{
    Shards *shards = g_new(Shards, 1);
    const StoreOptions leases = {
        .kind = &kube_leases,
        .namespace = runtime->options.namespace,
        .comes_first = true,
        .changed = lease_changed,
        .context = shards,
    };
    *shards = (Shards){
        .runtime = runtime,
        .leases = runtime_watch(runtime, &leases),
        .vacate = {vacate, shards},
        .has_news = true,
        .replicas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .by_name = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, shard_free),
    };
    metric_record(&shards_metric, 0);
    return shards;
}

void shards_free(Shards *shards)
{
    g_hash_table_unref(shards->by_name);
    g_hash_table_unref(shards->replicas);
    g_free(shards);
}
