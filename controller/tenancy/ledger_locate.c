/* Which instance has a tenant. */
#include "controller/tenancy/ledger_private.h"

void location_clear(Location *location)
{
    g_free(location->instance);
    json_decref(location->spec);
    tenant_unref(location->tenant);
    link_unref(location->link);
    *location = (Location){0};
}

void location_set(const Ledger *ledger, const Instance *instance, const char *tenant, Location *out)
{
    const Place *place = place_real(instance, tenant);
    Reason trouble = instance_trouble(ledger, instance);

    location_clear(out);
    *out = (Location){
        .instance = g_strdup(instance->name),
        .spec = json_incref(instance->spec),
        .tenant = place ? place_tenant(place) : NULL,
        .link = trouble == REASON_SUSPENDED ? NULL : link_ref(instance->link),
        .twice = place && !place->is_aside && place_copies(ledger, tenant) > 1,
        .trouble = trouble,
    };
}

static void location_set_removed(const char *instance, Location *out)
{
    location_clear(out);
    *out = (Location){.instance = g_strdup(instance), .trouble = REASON_INSTANCE_REMOVED};
}

void ledger_look(Ledger *ledger, const char *instance_name, const char *tenant, Location *out)
{
    LOCKED(&ledger->mutex);
    const Instance *instance = ledger_listed(ledger, instance_name);
    if (instance)
        location_set(ledger, instance, tenant, out);
    else
        location_set_removed(instance_name, out);
}

static bool is_unfinished(const Place *place)
{
    return place->state == TENANT_CREATING || place->state == TENANT_ARRIVING;
}

/* The instance with the tenant, preferring one on which it was finished. */
static const Instance *search(const Ledger *ledger, const char *tenant, bool finished_only,
                              bool *tied)
{
    const Instance *best = NULL;
    int best_rank = finished_only ? 1 : 0;
    array_each (Instance, instance, ledger->listed) {
        const Place *place = place_home(instance, tenant);
        int rank = !place ? 0 : is_unfinished(place) ? 1 : 2;
        if (rank > best_rank) {
            best = instance;
            best_rank = rank;
            *tied = false;
        } else if (best && rank == best_rank) {
            *tied = true;
        }
    }
    return best;
}

/* An instance that has never been read; first of all one whose first survey is still to end. */
static const Instance *find_unread(const Ledger *ledger)
{
    const Instance *unread = NULL;
    array_each (Instance, instance, ledger->listed)
        if (instance_is_unread(instance) && (!unread || !instance->trouble))
            unread = instance;
    return unread;
}

/* The instance with the latest end of a move that is in this state. `mark` gets its mark. */
static const Instance *find_end(const Ledger *ledger, const char *tenant, TenantState state,
                                Mark *mark)
{
    const Instance *latest = NULL;
    array_each (Instance, instance, ledger->listed) {
        const Place *place = place_real(instance, tenant);
        if (place && place->is_aside && place->state == state && place->since >= mark->since) {
            g_autoptr(Tenant) end = place_tenant(place);
            mark_parse(end->mark, mark);
            latest = instance;
        }
    }
    return latest;
}

/* For a tenant that has no home. Returns the instance that it was switched to, if that has not
 * been marked so yet. Otherwise `*whereabouts` is where its last move says that it should be. */
static const Instance *follow_move(const Ledger *ledger, const char *tenant, char **whereabouts)
{
    g_auto(Mark) departure = {0}, arrival = {0};
    find_end(ledger, tenant, TENANT_DEPARTED, &departure);
    const Instance *target = find_end(ledger, tenant, TENANT_ARRIVING, &arrival);
    if (target && same(arrival.move, departure.move))
        return target;
    *whereabouts = g_strdup(arrival.since > departure.since ? arrival.peer : departure.peer);
    return NULL;
}

void ledger_locate(Ledger *ledger, const char *tenant, const char *expected, bool anywhere,
                   Location *out)
{
    LOCKED(&ledger->mutex);
    const Instance *named = ledger_listed(ledger, expected);
    if (named && (!named->link || place_home(named, tenant))) {
        location_set(ledger, named, tenant, out);
        out->twice = false;
        return;
    }

    if (awaits_discovery(ledger)) {
        location_clear(out);
        out->blind = true;
        out->trouble = discovery_trouble(ledger);
        return;
    }

    /* Found elsewhere: it has been moved, or its instance was renamed. */
    bool tied = false, insist = expected && !anywhere;
    const Instance *found = search(ledger, tenant, insist, &tied), *unread = find_unread(ledger);
    g_autofree char *whereabouts = NULL;
    if (!found)
        found = follow_move(ledger, tenant, &whereabouts);
    if (whereabouts && !anywhere) {
        expected = whereabouts;
        named = ledger_listed(ledger, expected);
        insist = true;
    }
    bool settling = unread && instance_trouble(ledger, unread) == REASON_PENDING;

    if (!settling && (found || (named && insist))) {
        location_set(ledger, found ? found : named, tenant, out);
        out->twice = tied;
    } else if (!settling && insist) {
        location_set_removed(expected, out);
    } else {
        location_clear(out);
    }
    out->has_moved = whereabouts;
    out->blind = unread && (settling || !expected);
    if (out->blind && !out->instance)
        out->trouble = instance_trouble(ledger, unread);
}

GPtrArray *ledger_holders(Ledger *ledger, const char *tenant, TenantState state)
{
    LOCKED(&ledger->mutex);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
    array_each (Instance, instance, ledger->listed) {
        const Place *place = place_real(instance, tenant);
        if (place && place->state == state)
            g_ptr_array_add(names, g_strdup(instance->name));
    }
    return names;
}
