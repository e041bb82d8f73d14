/* Brings what a survey found into the ledger, and wakes the Slices whose tenants have changed. */
#include "controller/tenancy/ledger_private.h"

#include "common/json.h"

SurveyKind ledger_survey_begin(Ledger *ledger, const char *instance_name)
{
    LOCKED(&ledger->mutex);
    Instance *instance = ledger_listed(ledger, instance_name);
    if (!instance || json_flag(ledger->service, "spec.suspend"))
        return SURVEY_NOTHING;

    instance->begun = ledger->round;
    g_hash_table_remove_all(instance->touched);
    table_each (Place, place, instance->places)
        place->seen = false;
    return ledger->survey_kind;
}

static void announce(Ledger *ledger, const Instance *instance, Place *place)
{
    /* A first inventory wakes everything at its end. */
    if (place->slice && instance->read)
        tenancy_wake_tenant(ledger->tenancy, place->slice);
    place->unannounced = false;
}

void ledger_survey_found(Ledger *ledger, const char *instance_name, Tenant *tenant)
{
    LOCKED(&ledger->mutex);
    Instance *instance = ledger_listed(ledger, instance_name);
    if (!instance || g_hash_table_contains(instance->touched, tenant->name))
        return;

    Place *place = g_hash_table_lookup(instance->places, tenant->name);
    if (!place || !place_holds(place, tenant)) {
        if (place)
            announce(ledger, instance, place);
        place = place_from_tenant(ledger, tenant);
        place->unannounced = true;
        place_put(ledger, instance, place);
        tickets_redeem(ledger, place);
    }
    place->seen = true;
    if (place->unannounced)
        announce(ledger, instance, place);

    if (place_needs_sweeping(ledger, place))
        tenancy_sweep(ledger->tenancy, ledger->name, instance_name, tenant->name);
}

static void drop_unseen(Ledger *ledger, Instance *instance)
{
    table_each (Place, place, instance->places) {
        if (place->seen || g_hash_table_contains(instance->touched, place->name))
            continue;
        announce(ledger, instance, place);
        /* Such a server's listings may lag. Its Slice looks, or the next survey decides. */
        if (place->tenant && !ledger->type->is_fenced) {
            g_clear_pointer(&place->tenant, packed_free);
            continue;
        }
        place_count(ledger, instance, place, -1);
        table_remove_current(place);
    }
}

static void presume(Ledger *ledger, Instance *instance, const char *namespace, const char *slice,
                    const char *plan, TenantState state)
{
    g_autofree char *name = tenant_name(ledger->type, ledger->service, namespace, slice);
    if (place_copies(ledger, name))
        return;

    Place *place = g_hash_table_lookup(instance->places, name);
    if (!place) {
        place = g_new(Place, 1);
        *place = (Place){
            .name = g_steal_pointer(&name),
            .slice = store_key(namespace, slice),
            .quota = quota_key(plan, namespace),
            .state = state,
        };
        place_put(ledger, instance, place);
    }
    place->seen = true;
}

static void presume_slices(Ledger *ledger, Instance *instance, const char *term)
{
    Store *slices = controller_store(ledger->tenancy->slices);
    g_autoptr(GPtrArray) keys = store_keys(slices, term);
    array_each (char, key, keys) {
        g_autoptr(json_t) slice = store_get(slices, key);
        if (slice)
            presume(ledger, instance, json_text(slice, "metadata.namespace"),
                    json_text(slice, "metadata.name"), json_text_or(slice, "spec.plan", "default"),
                    TENANT_ACTIVE);
    }
}

void instance_presume(Ledger *ledger, Instance *instance)
{
    g_autofree char *term = term_instance(ledger->name, instance->name);
    g_autoptr(GPtrArray) retained = store_keys(ledger->tenancy->records, term);

    g_hash_table_remove_all(instance->touched);
    table_each (Place, place, instance->places)
        place->seen = false;

    presume_slices(ledger, instance, term);
    array_each (char, key, retained) {
        g_autoptr(json_t) record = store_get(ledger->tenancy->records, key);
        if (record)
            presume(ledger, instance, json_text_or(record, "namespace", ""),
                    json_text_or(record, "slice", ""), json_text_or(record, "plan", ""),
                    TENANT_RETAINED);
    }
    drop_unseen(ledger, instance);
}

/* The Slices that a restart has cost their tenants keep their places, to make them again. */
static void keep_lost_places(Ledger *ledger, Instance *instance)
{
    g_autofree char *term = term_instance(ledger->name, instance->name);
    int live = instance->taken - instance->reserved - instance->retained;
    if (store_count(controller_store(ledger->tenancy->slices), term) > (size_t)live)
        presume_slices(ledger, instance, term);
}

void inventory_review(Ledger *ledger)
{
    array_each (Instance, instance, ledger->listed)
        if (instance_is_unread(instance))
            return;
    ledger->inventoried |= !awaits_discovery(ledger);
}

static bool same_trouble(const GError *a, const GError *b)
{
    return a && b ? a->code == b->code : a == b;
}

/* The service's pass goes over every instance, so a large one makes one for many surveys. */
static Micros reporting_delay(const Ledger *ledger)
{
    Micros delay = (Micros)(ledger->listed->len - 1) * 50 * MILLISECOND;
    return MIN(delay, ledger->tenancy->runtime->options.drift_interval / 2);
}

bool ledger_survey_end(Ledger *ledger, const char *instance_name, Link *link, const GError *trouble)
{
    g_autoptr(Link) old_link = NULL; /* closes its sessions after the mutex is released */
    LOCKED(&ledger->mutex);
    Instance *instance = ledger_listed(ledger, instance_name);
    if (!instance)
        return false;

    bool changed =
        !same_trouble(instance->trouble, trouble) || !link_same_endpoint(instance->link, link);
    bool was_awaited = instance->ended < instance->due;
    old_link = instance->link;
    instance->link = link_ref(link);
    instance->ended = instance->begun;
    if (!instance->trouble)
        instance->troubled_since = clock_now();
    g_clear_error(&instance->trouble);

    if (trouble) {
        instance->trouble = g_error_copy(trouble);
        if (!instance->read)
            instance_presume(ledger, instance);
    } else if (ledger->survey_kind == SURVEY_READ) { /* any other takes no inventory */
        drop_unseen(ledger, instance);
        if (link_is_volatile(link))
            keep_lost_places(ledger, instance);
        instance->read = true;
        g_free(instance->version);
        instance->version = g_strdup(link->version);
        inventory_review(ledger);
    }

    tickets_serve(ledger, changed);
    if (changed)
        tenancy_wake_all(ledger->tenancy, ledger->name);
    else
        controller_wake_after(ledger->tenancy->services, ledger->name,
                              was_awaited ? 0 : reporting_delay(ledger));
    return changed;
}

static bool has_just_failed(const Instance *instance)
{
    return instance->trouble && clock_now() < instance->troubled_since + SERVER_PATIENCE;
}

bool ledger_await_surveys(Ledger *ledger, const char *occasion, SurveyKind kind)
{
    LOCKED(&ledger->mutex);
    bool is_new = occasion && !same(occasion, ledger->occasion);
    if (is_new) {
        g_free(ledger->occasion);
        ledger->occasion = g_strdup(occasion);
        ledger->survey_kind = kind;
        ledger->round++;
    }

    bool done = true;
    array_each (Instance, instance, ledger->listed) {
        if (is_new)
            survey_soon(ledger, instance);
        /* Nothing comes after a vacating to make up for it. */
        done &= instance->ended >= instance->due &&
                !(kind == SURVEY_VACATE && has_just_failed(instance));
    }
    return done;
}
