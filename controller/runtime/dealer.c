#include "controller/runtime/dealer.h"

#include "common/fault.h"
#include "common/json.h"
#include "common/log.h"
#include "controller/runtime/deal.h"
#include "controller/runtime/roster.h"
#include "controller/runtime/shards.h"

#define FIRST_RETRY (50 * MILLISECOND)
#define LAST_RETRY (2 * SECOND)
#define NEVER G_MAXINT64

/* The last that was seen of a replica's own Lease. No clock but ours is trusted. */
typedef struct {
    Version version;
    Micros expiry;
} Sighting;

struct Dealer {
    Runtime *runtime;
    Kube *kube; /* its own, so that a hand-over never queues behind other work */
    pthread_t thread;
    bool is_started;

    pthread_mutex_t mutex; /* over the rest */
    pthread_cond_t woken;
    GHashTable *sightings; /* by identity */
    bool has_news;
    bool is_stopping;
};

Dealer *dealer_new(Runtime *runtime)
{
    Dealer *dealer = g_new(Dealer, 1);
    *dealer = (Dealer){
        .runtime = runtime,
        .kube = kube_new(runtime->config, MIN(runtime->options.lease_duration / 3, 5 * SECOND)),
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .woken = PTHREAD_COND_INITIALIZER,
        .sightings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .has_news = true,
    };
    return dealer;
}

void dealer_free(Dealer *dealer)
{
    g_hash_table_unref(dealer->sightings);
    kube_free(dealer->kube);
    g_free(dealer);
}

void dealer_wake(Dealer *dealer)
{
    LOCKED(&dealer->mutex);
    dealer->has_news = true;
    pthread_cond_signal(&dealer->woken);
}

/* Who is there */

/* Returns whether it has gone unrenewed for its whole duration. */
static bool sight(Dealer *dealer, const json_t *lease)
{
    LOCKED(&dealer->mutex);
    const Sighting *last = g_hash_table_lookup(dealer->sightings, lease_holder(lease));
    if (last && last->version == version_of(lease))
        return clock_now() > last->expiry;

    const Sighting now = {version_of(lease), clock_now() + lease_duration_of(lease)};
    g_hash_table_insert(dealer->sightings, g_strdup(lease_holder(lease)),
                        g_memdup2(&now, sizeof now));
    return false;
}

void dealer_note_lease(Dealer *dealer, const json_t *before, const json_t *after)
{
    if (roster_is_replica(after) && lease_holder(after))
        sight(dealer, after);
    if (same(lease_holder(before), lease_holder(after)))
        return;

    if (roster_is_replica(before) && lease_holder(before)) {
        LOCKED(&dealer->mutex);
        g_hash_table_remove(dealer->sightings, lease_holder(before));
    }
    bool is_dealt = roster_shard(after) && lease_holder(after);
    if (!is_dealt && (roster_shard(before) || roster_is_replica(after ? after : before)))
        dealer_wake(dealer);
}

static void forget_all_but(Dealer *dealer, GPtrArray *replicas)
{
    LOCKED(&dealer->mutex);
    GHashTableIter each;
    void *identity;
    for (g_hash_table_iter_init(&each, dealer->sightings);
         g_hash_table_iter_next(&each, &identity, NULL);)
        if (!g_ptr_array_find_with_equal_func(replicas, identity, g_str_equal, NULL))
            g_hash_table_iter_remove(&each);
}

static bool discard(Dealer *dealer, const json_t *lease, GError **error)
{
    return kube_delete(dealer->kube, &kube_leases, dealer->runtime->options.namespace,
                       json_text(lease, "metadata.name"), json_text(lease, "metadata.uid"), error);
}

/* A silent replica's shards are free only once this has shown that it did not renew after all. */
static bool call_roll(Dealer *dealer, const json_t *leases, GPtrArray *replicas, GError **error)
{
    json_each (lease, leases) {
        if (!roster_is_replica(lease))
            continue;
        if (lease_holder(lease) && !sight(dealer, lease)) {
            g_ptr_array_add(replicas, (char *)lease_holder(lease));
            continue;
        }
        g_autofree char *silent = g_strdup(lease_holder(lease));
        if (silent && !lease_vacate(dealer->kube, lease, error))
            return false;
        if (silent)
            log_warn("a replica has fallen silent; its shards go to the others", "replica", silent);
        if (!discard(dealer, lease, error))
            return false;
    }
    forget_all_but(dealer, replicas);
    return true;
}

/* Who has what */

static bool is_dealing(Dealer *dealer)
{
    LOCKED(&dealer->mutex);
    return !dealer->is_stopping && lease_held(dealer->runtime->leadership);
}

static bool play(Dealer *dealer, const Card *card, GError **error)
{
    if (card->step == DEAL_DISCARD)
        return discard(dealer, card->data, error);

    g_autoptr(json_t) lease =
        card->data ? json_incref(card->data)
                   : roster_new_lease(dealer->runtime->options.namespace, card->shard);
    roster_set_recalled(lease, card->step == DEAL_RECALL);
    if (card->step == DEAL_GIVE)
        lease_give(lease, card->holder);
    g_autoptr(json_t) written =
        (card->data ? kube_update : kube_create)(dealer->kube, &kube_leases, lease, error);
    return written;
}

/* Takes the shards that have a Lease out of `wanted`. */
static GArray *lay_out(const json_t *leases, GHashTable *wanted)
{
    GArray *cards = g_array_new(FALSE, FALSE, sizeof(Card));
    json_each (lease, leases) {
        Card card = {roster_shard(lease), .holder = lease_holder(lease),
                     .is_recalled = roster_is_recalled(lease), .data = lease};
        if (!card.shard)
            continue;
        card.is_wanted = g_hash_table_remove(wanted, card.shard);
        g_array_append_val(cards, card);
    }
    table_each (char, shard, wanted)
        g_array_append_vals(cards, &(Card){shard, .is_wanted = true}, 1);
    return cards;
}

/* From a list, since the cache may show a shard's holder before that replica's own Lease. */
static bool deal_round(Dealer *dealer, GError **error)
{
    const KubeQuery query = {&kube_leases, dealer->runtime->options.namespace};
    g_autoptr(json_t) leases = kube_list(dealer->kube, &query, error);
    g_autoptr(GPtrArray) replicas = g_ptr_array_new();
    if (!leases || !call_roll(dealer, leases, replicas, error))
        return false;

    g_autoptr(GHashTable) wanted = shards_wanted(dealer->runtime->shards);
    g_autoptr(GArray) laid = lay_out(leases, wanted);
    Card *cards = (void *)laid->data;
    deal(cards, laid->len, replicas);

    /* One Lease that is refused must not keep the rest from their replicas. */
    g_autoptr(GError) first = NULL;
    for (guint i = 0; i < laid->len && is_dealing(dealer); i++)
        if (cards[i].step != DEAL_LEAVE)
            play(dealer, &cards[i], first ? NULL : &first);
    return !first || fault_pass(error, &first);
}

static bool await_round(Dealer *dealer, Micros retry)
{
    Micros retry_at = retry ? clock_now() + retry : NEVER;
    LOCKED(&dealer->mutex);
    while (!dealer->is_stopping && !dealer->has_news) {
        Micros due = retry_at;
        table_each (Sighting, sighting, dealer->sightings)
            due = retry ? due : MIN(due, sighting->expiry + 1);
        if (clock_now() >= due)
            break;
        clock_wait(&dealer->woken, &dealer->mutex, MIN(due - clock_now(), MINUTE));
    }
    dealer->has_news = false;
    return !dealer->is_stopping && lease_held(dealer->runtime->leadership);
}

static void *run(void *data)
{
    Dealer *dealer = data;
    for (Micros retry = 0; await_round(dealer, retry);) {
        g_autoptr(GError) error = NULL;
        Micros before = retry;
        retry = deal_round(dealer, &error) ? 0 : CLAMP(2 * retry, FIRST_RETRY, LAST_RETRY);
        if (error && retry == LAST_RETRY && before != LAST_RETRY)
            log_error("cannot deal the shards; check the API server and the RBAC rules on Leases",
                      "error", error->message);
    }
    return NULL;
}

void dealer_start(Dealer *dealer)
{
    if (!dealer->is_started && pthread_create(&dealer->thread, NULL, run, dealer) != 0)
        g_error("cannot start a thread");
    dealer->is_started = true;
}

void dealer_stop(Dealer *dealer)
{
    {
        LOCKED(&dealer->mutex);
        dealer->is_stopping = true;
        pthread_cond_signal(&dealer->woken);
    }
    if (dealer->is_started)
        pthread_join(dealer->thread, NULL);
    dealer->is_started = false;
}
