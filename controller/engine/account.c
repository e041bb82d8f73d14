#include "controller/engine/account.h"

#include "common/fault.h"
#include "controller/engine/crew.h"

/* So that many Blueprints on a venue that is down do not each wait for it in turn. */
#define FAILURE_STANDS SECOND
/* A cluster's token lasts ten minutes, which leaves five for the last call that it is used for. */
#define LONGEST_VISIT (5 * MINUTE)

/* The place of one scope's listing. Whoever holds the mutex may be fetching it, and those who wait
 * for the mutex then find that they need not. */
typedef struct {
    pthread_mutex_t mutex;
    Listing *listing;
    Micros begun;
    GError *failure;
    Micros failed;
    Micros asked; /* under the account's mutex */
} Shelf;

static void shelf_clear(void *data)
{
    Shelf *shelf = data;
    g_clear_pointer(&shelf->listing, listing_unref);
    g_clear_error(&shelf->failure);
}

static void shelf_unref(Shelf *shelf)
{
    g_atomic_rc_box_release_full(shelf, shelf_clear);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Shelf, shelf_unref)

/* A session with one of the account's clusters. */
typedef struct {
    Account *guest;
    Micros begun;
} Visit;

static void visit_free(void *data)
{
    Visit *visit = data;
    account_unref(visit->guest);
    g_free(visit);
}

Account *account_open(const Provider *provider, const VenueAccess *access, GError **error)
{
    VenueSession *session = provider->open(access, error);
    if (!session)
        return NULL;
    Account *account = g_atomic_rc_box_new(Account);
    *account = (Account){
        .provider = provider,
        .session = session,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .shelves =
            g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)shelf_unref),
        .visits = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, visit_free),
        .guest_spec = json_deep_copy(access->spec),
    };
    json_object_del(account->guest_spec, "endpoint");
    json_object_del(account->guest_spec, "credentials");
    return account;
}

Account *account_ref(Account *account)
{
    return g_atomic_rc_box_acquire(account);
}

static void account_clear(void *data)
{
    Account *account = data;
    g_hash_table_unref(account->shelves);
    g_hash_table_unref(account->visits);
    json_decref(account->guest_spec);
    account->provider->close(account->session);
}

void account_unref(Account *account)
{
    g_atomic_rc_box_release_full(account, account_clear);
}

void account_forget(Account *account, Micros before)
{
    LOCKED(&account->mutex);
    table_each (Shelf, shelf, account->shelves)
        if (shelf->asked < before)
            table_remove_current(shelf);
    table_each (Visit, visit, account->visits)
        if (clock_now() > visit->begun + LONGEST_VISIT)
            table_remove_current(visit);
}

static Account *resume_visit(Account *account, const char *cluster)
{
    LOCKED(&account->mutex);
    const Visit *visit = g_hash_table_lookup(account->visits, cluster);
    return visit && clock_now() < visit->begun + LONGEST_VISIT ? account_ref(visit->guest) : NULL;
}

Account *account_enter(Account *account, const Resource *host, GError **error)
{
    if (!host)
        return account_ref(account);
    g_autofree char *cluster = resource_identity(host);
    Account *guest = resume_visit(account, cluster);
    if (guest)
        return guest;

    const Provider *provider = account->provider;
    Micros begun = clock_now();
    g_autoptr(json_t) entry = provider->enter_cluster(account->session, host, error);
    guest = entry ? account_open(provider_find(provider->dialect->guest->provider),
                                 &(VenueAccess){.spec = account->guest_spec, .entry = entry}, error)
                  : NULL;
    LOCKED(&account->mutex);
    if (guest)
        g_hash_table_insert(account->visits, g_steal_pointer(&cluster),
                            g_memdup2(&(Visit){account_ref(guest), begun}, sizeof(Visit)));
    return guest;
}

void account_leave(Account *account, const Resource *host)
{
    g_autofree char *cluster = host ? resource_identity(host) : NULL;
    LOCKED(&account->mutex);
    if (cluster)
        g_hash_table_remove(account->visits, cluster);
}

static Shelf *shelf_for(Account *account, const Scope *scope)
{
    g_autofree char *what = scope_to_text(scope);
    /* Two Blueprints may each have a cluster of one address. */
    g_autofree char *host = scope->host ? resource_identity(scope->host) : NULL;
    g_autofree char *name = g_strjoin(" ", what, host, NULL);
    LOCKED(&account->mutex);
    Shelf *shelf = g_hash_table_lookup(account->shelves, name);
    if (!shelf) {
        shelf = g_atomic_rc_box_new(Shelf);
        *shelf = (Shelf){.mutex = PTHREAD_MUTEX_INITIALIZER};
        g_hash_table_insert(account->shelves, g_steal_pointer(&name), shelf);
    }
    shelf->asked = clock_now();
    return g_atomic_rc_box_acquire(shelf);
}

static bool list_once(Account *account, const Scope *scope, GPtrArray *resources, GError **error)
{
    g_autoptr(Account) server = account_enter(account, scope->host, error);
    if (server && server->provider->list(server->session, scope, resources, error))
        return true;
    account_leave(account, scope->host);
    return false;
}

/* A token that has ended early is no reason to stall. */
static bool list(Account *account, const Scope *scope, GPtrArray *resources, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (list_once(account, scope, resources, &failure))
        return true;
    /* A network that lets out only some of a cloud's APIs must not hold up every plan. */
    if (scope->kind == account->provider->dialect->quota && fault_is(failure, FAULT_UNREACHABLE))
        return true;
    if (!scope->host || !fault_is(failure, FAULT_DENIED))
        return fault_pass(error, &failure);
    g_ptr_array_set_size(resources, 0);
    return list_once(account, scope, resources, error);
}

static void refill(Account *account, const Scope *scope, Shelf *shelf)
{
    Micros begun = clock_now();
    g_autoptr(GPtrArray) resources = resources_new();
    g_clear_error(&shelf->failure);
    if (!list(account, scope, resources, &shelf->failure)) {
        shelf->failed = clock_now();
        return;
    }

    g_clear_pointer(&shelf->listing, listing_unref);
    shelf->listing = listing_new();
    shelf->begun = begun;
    array_each (Resource, resource, resources) {
        /* Pages that shift while they are read may show one twice. */
        if (resource_take_in(resource) &&
            !listing_find(shelf->listing, resource->kind, "id", resource->id))
            listing_add(shelf->listing, resource);
    }
}

typedef struct {
    const Scope *scope;
    Listing **listing;
    GError *failure;
} Errand;

static bool is_fresh(const Shelf *shelf, const Scope *scope, const View *view)
{
    /* Facts change seldom, and no change of ours rests on them alone. */
    Micros since = scope->kind->assume                         ? view->since - 10 * MINUTE
                   : scope->kind->slow || scope->kind->by_name ? view->slow_since
                                                               : view->since;
    bool known = shelf->listing && (!scope->kind->assume || listing_all(shelf->listing)->len);
    return known && shelf->begun >= since;
}

static void run_errand(void *item, void *context)
{
    Errand *errand = item;
    const View *view = context;
    g_autoptr(Shelf) shelf = shelf_for(view->account, errand->scope);
    LOCKED(&shelf->mutex);

    bool fresh = is_fresh(shelf, errand->scope, view);
    if (!fresh && !(shelf->failure && clock_now() < shelf->failed + FAILURE_STANDS))
        refill(view->account, errand->scope, shelf);
    if (fresh || !shelf->failure)
        *errand->listing = listing_ref(shelf->listing);
    else
        errand->failure = g_error_copy(shelf->failure);
}

/* At rest nearly all are on their shelves, and that should not cost a thread. */
static bool is_at_hand(const View *view, const Scope *scope)
{
    g_autoptr(Shelf) shelf = shelf_for(view->account, scope);
    if (pthread_mutex_trylock(&shelf->mutex) != 0)
        return false;
    bool fresh = is_fresh(shelf, scope, view);
    pthread_mutex_unlock(&shelf->mutex);
    return fresh;
}

static bool fetch(const Scope *scopes, size_t count, Listing **listings, void *context,
                  GError **error)
{
    g_autofree Errand *errands = g_new(Errand, count);
    {
        g_autoptr(Crew) crew = crew_new(ACCOUNT_WIDTH, run_errand, context);
        for (size_t i = 0; i < count; i++) {
            errands[i] = (Errand){&scopes[i], &listings[i]};
            if (count == 1 || is_at_hand(context, &scopes[i]))
                run_errand(&errands[i], context);
            else
                crew_add(crew, &errands[i]);
        }
    }

    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        if (errands[i].failure && whole)
            whole = fault_pass(error, &errands[i].failure);
        g_clear_error(&errands[i].failure);
    }
    return whole;
}

Snapshot *account_snapshot(const View *view)
{
    return snapshot_new(view->identity, &(SnapshotSource){fetch, (void *)view});
}
