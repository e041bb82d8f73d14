#include "controller/runtime/lease.h"

#include "common/fault.h"
#include "common/json.h"
#include "common/log.h"

#include <stdatomic.h>

struct Lease {
    Kube *kube;
    const char *namespace;
    char *name;
    const char *identity;
    Micros duration;
    pthread_t thread;

    /* The thread's own, until it has ended. */
    json_t *object;    /* as last read or written */
    Micros changed_at; /* when it was last seen to change, by our clock: no other is trusted */
    bool complained;

    _Atomic Micros held_until; /* 0 until we first hold it */
    atomic_bool lost;
    atomic_bool in_touch;

    pthread_mutex_t mutex;
    pthread_cond_t woken;
    bool has_news;
    bool stopping;
};

bool lease_held(Lease *lease)
{
    Micros until = lease->held_until;
    if (until && clock_now() >= until)
        lease->lost = true;
    return until && !lease->lost;
}

bool lease_is_lost(Lease *lease)
{
    return !lease_held(lease) && lease->lost;
}

bool lease_in_touch(Lease *lease)
{
    return lease->in_touch;
}

const char *lease_holder(const json_t *object)
{
    return json_text_or(object, "spec.holderIdentity", NULL);
}

static const char *holder(const Lease *lease)
{
    return lease_holder(lease->object);
}

static void remember(Lease *lease, json_t *object)
{
    if (!json_equal(json_at(object, "spec"), json_at(lease->object, "spec")))
        lease->changed_at = clock_now();
    json_decref(lease->object);
    lease->object = object;
}

static bool read_lease(Lease *lease, GError **error)
{
    json_t *object = NULL;
    if (!kube_find(lease->kube, &kube_leases, lease->namespace, lease->name, &object, error))
        return false;
    remember(lease, object);
    return true;
}

static bool is_anothers(const Lease *lease)
{
    return holder(lease) && !same(holder(lease), lease->identity);
}

Micros lease_duration_of(const json_t *object)
{
    return json_int_or(object, "spec.leaseDurationSeconds", 0) * SECOND;
}

static Micros until_expiry(const Lease *lease)
{
    return lease->changed_at + lease_duration_of(lease->object) - clock_now();
}

void lease_give(json_t *object, const char *identity)
{
    json_t *spec = json_child(object, "spec");
    g_autofree char *now = clock_precise_timestamp();
    json_put_text(spec, "holderIdentity", identity);
    json_put_text(spec, "acquireTime", now);
    json_object_set_new(spec, "leaseTransitions",
                        json_integer(json_int_or(spec, "leaseTransitions", -1) + 1));
}

bool lease_vacate(Kube *kube, json_t *object, GError **error)
{
    json_object_del(json_at(object, "spec"), "holderIdentity");
    g_autoptr(json_t) written = kube_update(kube, &kube_leases, object, error);
    return written;
}

/* Writes the Lease as ours. The resourceVersion makes it fail if anyone else wrote first. */
static bool write_lease(Lease *lease, GError **error)
{
    g_autoptr(json_t) wanted = lease->object
                                   ? json_deep_copy(lease->object)
                                   : json_pack("{s{ss ss}}", "metadata", "name", lease->name,
                                               "namespace", lease->namespace);
    if (!same(holder(lease), lease->identity))
        lease_give(wanted, lease->identity);
    json_t *spec = json_child(wanted, "spec");
    g_autofree char *now = clock_precise_timestamp();
    json_put_text(spec, "renewTime", now);
    json_object_set_new(spec, "leaseDurationSeconds",
                        json_integer((lease->duration + SECOND - 1) / SECOND));

    Micros sent_at = clock_now();
    json_t *written =
        (lease->object ? kube_update : kube_create)(lease->kube, &kube_leases, wanted, error);
    if (!written)
        return false;
    remember(lease, written);
    /* The last third is the margin for clocks that run at different rates. */
    lease->held_until = sent_at + lease->duration * 2 / 3;
    return true;
}

static bool contend(Lease *lease, GError **error)
{
    if (lease_held(lease) && write_lease(lease, NULL))
        return true;
    if (!read_lease(lease, error))
        return false;

    /* One that was deleted or vacated is not taken again, since others may have acted on that. */
    if (lease->held_until && !(lease_held(lease) && same(holder(lease), lease->identity)))
        lease->lost = true;
    if (lease->lost || (is_anothers(lease) && until_expiry(lease) >= 0))
        return true;
    return write_lease(lease, error);
}

static void report(Lease *lease, const GError *error)
{
    lease->in_touch = !error || fault_is(error, FAULT_STALE) || fault_is(error, FAULT_TAKEN);
    if (!lease->in_touch && !lease->complained)
        log_error("cannot use the Lease; check the API server, the namespace and the RBAC rules",
                  "namespace", lease->namespace, "name", lease->name, "error",
                  error ? error->message : NULL);
    lease->complained = !lease->in_touch;
}

static bool rest(Lease *lease)
{
    Micros period = lease->duration * 2 / 15;
    if (!lease_held(lease))
        period = MIN(period, SECOND);
    if (is_anothers(lease) && until_expiry(lease) >= 0)
        period = MIN(period, until_expiry(lease) + 1);

    LOCKED(&lease->mutex);
    if (!lease->stopping && !lease->has_news)
        clock_wait(&lease->woken, &lease->mutex, period);
    lease->has_news = false;
    return !lease->stopping;
}

void lease_look_again(Lease *lease)
{
    if (lease->held_until)
        return;
    LOCKED(&lease->mutex);
    lease->has_news = true;
    pthread_cond_signal(&lease->woken);
}

static void *run(void *data)
{
    Lease *lease = data;
    do {
        g_autoptr(GError) error = NULL;
        contend(lease, &error);
        report(lease, error);
    } while (rest(lease));
    return NULL;
}

Lease *lease_start(Kubeconfig *config, const char *namespace, const char *name,
                   const char *identity, Micros duration)
{
    Lease *lease = g_new(Lease, 1);
    *lease = (Lease){
        .kube = kube_new(config, duration / 3),
        .namespace = namespace,
        .name = g_strdup(name),
        .identity = identity,
        .duration = duration,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .woken = PTHREAD_COND_INITIALIZER,
    };
    if (pthread_create(&lease->thread, NULL, run, lease) != 0)
        g_error("cannot start a thread");
    return lease;
}

static bool hand_over(Lease *lease, GError **error)
{
    return read_lease(lease, error) && (!same(holder(lease), lease->identity) ||
                                        lease_vacate(lease->kube, lease->object, error));
}

void lease_resign(Lease *lease)
{
    {
        LOCKED(&lease->mutex);
        lease->stopping = true;
        pthread_cond_signal(&lease->woken);
    }
    pthread_join(lease->thread, NULL);

    bool held = lease_held(lease);
    lease->lost = true;
    g_autoptr(GError) error = NULL;
    if (held && !hand_over(lease, &error))
        log_warn("cannot hand the Lease over; it will expire instead", "error", error->message);
}

void lease_free(Lease *lease)
{
    json_decref(lease->object);
    kube_free(lease->kube);
    g_free(lease->name);
    g_free(lease);
}
