/* What the platform team sees of the ledger: a SharedService's status, and its metrics. */
#include "controller/tenancy/ledger_private.h"

#include "common/json.h"
#include "common/metrics.h"
#include "common/selector.h"

static const Metric places_metric = {"tranche_places",
                                     "An instance's places: used, retained or free.",
                                     METRIC_GAUGE,
                                     {"service", "instance", "state"}};
static const Metric ready_metric = {"tranche_instance_ready",
                                    "1 if the instance's last survey succeeded.",
                                    METRIC_GAUGE,
                                    {"service", "instance"}};
static const Metric waiting_metric = {
    "tranche_slices_waiting", "Slices that wait for a place.", METRIC_GAUGE, {"service"}};

typedef struct {
    json_int_t total, used, retained, free, bindings;
    json_t *instances;
    GError *trouble; /* the first that a person must mend, or else the first */
    int troubled;
} Tally;

void ledger_forget_metrics(const char *service)
{
    metric_forget(&places_metric, service);
    metric_forget(&ready_metric, service);
    metric_forget(&waiting_metric, service);
}

static void note_trouble(Tally *tally, const Instance *instance, const GError *trouble)
{
    tally->troubled++;
    if (tally->trouble && reason_outlook(tally->trouble->code) >= reason_outlook(trouble->code))
        return;
    g_clear_error(&tally->trouble);
    reason_set(&tally->trouble, trouble->code, "Instance %s: %s", instance->name, trouble->message);
}

static void count_instance(const Ledger *ledger, const Instance *instance, const GError *trouble,
                           Tally *tally)
{
    const Candidate candidate = instance_candidate(ledger, instance);
    int used = instance->taken - instance->retained, free = scheduler_free_places(&candidate);
    tally->total += candidate.capacity;
    tally->used += used;
    tally->retained += instance->retained;
    tally->free += free;
    tally->bindings += instance->bindings;

    json_t *entry =
        json_pack("{ss sb si si si ss* ss*}", "name", instance->name, "ready", candidate.ready,
                  "used", used, "retained", instance->retained, "free", free, "version",
                  instance->version, "reason", trouble ? reason_name(trouble->code) : NULL);
    json_put_text(entry, "message", trouble ? trouble->message : NULL);
    json_array_append_new(tally->instances, entry);

    metric_record(&places_metric, used, ledger->name, instance->name, "used");
    metric_record(&places_metric, instance->retained, ledger->name, instance->name, "retained");
    metric_record(&places_metric, free, ledger->name, instance->name, "free");
    metric_record(&ready_metric, candidate.ready, ledger->name, instance->name);
}

/* An abandoned Slice, or one whose finalizer was removed by hand, leaves its tenant as it was. */
static void note_orphans(const Ledger *ledger, const Instance *instance, GString *notes)
{
    Store *slices = controller_store(ledger->tenancy->slices);
    g_autofree char *here = term_instance(ledger->name, instance->name);
    g_autofree char *unplaced = term_unplaced(ledger->name);
    const char *first = NULL;

    table_each (Place, place, instance->places)
        if (place->slice && place->state == TENANT_ACTIVE &&
            (!first || strcmp(place->slice, first) < 0) &&
            !store_is_indexed(slices, place->slice, unplaced) &&
            !store_is_indexed(slices, place->slice, here))
            first = place->slice;
    if (first)
        g_string_append_printf(notes,
                               " Instance %s has open tenants that no Slice uses, such as %s.",
                               instance->name, first);
}

static const char *first_to_leave(const Instance *instance)
{
    const char *first = NULL;
    table_each (Place, place, instance->places)
        if (place->slice && place->state == TENANT_ACTIVE &&
            (!first || strcmp(place->slice, first) < 0))
            first = place->slice;
    return first;
}

static void note_drain(const Ledger *ledger, const Instance *instance, GString *notes)
{
    int live = instance->taken - instance->retained;
    g_string_append_printf(notes, " Instance %s ", instance->name);
    if (!live)
        g_string_append(notes, instance->retained
                                   ? "has been drained, but for what status.retained lists."
                                   : "is empty, and can be removed.");
    else if (!ledger->type->copy)
        g_string_append_printf(notes, "takes no new Slices, but %s cannot move those that it has.",
                               ledger->type->type);
    else
        g_string_append_printf(notes, "is draining; Slices left: %d.", live);

    g_autofree char *hitch =
        transits_hitch(ledger->tenancy->transits, ledger->name, instance->name);
    const char *first = ledger->type->copy ? first_to_leave(instance) : NULL;
    if (live && hitch)
        g_string_append_printf(notes, " %s", hitch);
    else if (first)
        g_string_append_printf(notes, " One is %s, whose status says what it waits for.", first);
}

/* Such as a Slice that was applied before its entry. */
static void note_unadopted(const Ledger *ledger, const Instance *instance, GString *notes)
{
    json_each (entry, json_at(instance->spec, "adopt")) {
        const char *data = json_text(entry, "name"), *slice = json_text(entry, "slice");
        g_auto(GStrv) names = g_strsplit(slice, "/", 2);
        g_autofree char *tenant = tenant_name(ledger->type, ledger->service, names[0], names[1]);
        array_each (Instance, holder, ledger->listed) {
            const Place *place = place_home(holder, tenant);
            g_autoptr(Tenant) held = place ? place_tenant(place) : NULL;
            if (held && place->state != TENANT_CREATING && !same(held->data, data)) {
                g_string_append_printf(notes, " %s is not adopted, since %s has other data.", data,
                                       slice);
                return;
            }
        }
    }
}

static void count_listed(const Ledger *ledger, Tally *tally, GString *notes)
{
    array_each (Instance, instance, ledger->listed) {
        count_instance(ledger, instance, instance->trouble, tally);
        if (instance->trouble)
            note_trouble(tally, instance, instance->trouble);
        else
            note_orphans(ledger, instance, notes);
        note_unadopted(ledger, instance, notes);
        if (same(json_text(instance->spec, "state"), "Draining"))
            note_drain(ledger, instance, notes);
        if (instance->taken > instance_candidate(ledger, instance).capacity)
            g_string_append_printf(notes,
                                   " Instance %s holds more than its maxSlices, and takes no more.",
                                   instance->name);
    }
}

static void count_removed(Ledger *ledger, Tally *tally, GString *notes)
{
    g_autoptr(GList) names =
        g_list_sort(g_hash_table_get_keys(ledger->instances), (GCompareFunc)strcmp);
    for (const GList *name = names; name; name = name->next) {
        Instance *instance = g_hash_table_lookup(ledger->instances, name->data);
        if (instance->spec)
            continue;

        int before = instance->taken;
        instance_presume(ledger, instance);
        if (instance->taken < before)
            tickets_serve(ledger, false);
        if (!instance->taken) {
            g_hash_table_remove(ledger->instances, name->data);
            ledger_forget_metrics(ledger->name);
            ledger_changed(ledger);
            continue;
        }

        g_autoptr(GError) trouble =
            g_error_new_literal(REASON, REASON_INSTANCE_REMOVED,
                                "It is no longer listed, but still holds tenants. They keep their "
                                "data and Secrets; list "
                                "it again, as Cordoned if it should take no more.");
        count_instance(ledger, instance, trouble, tally);
        if (instance->taken > instance->retained)
            note_trouble(tally, instance, trouble);
        else
            g_string_append_printf(notes, " Removed instance %s still holds retained data.",
                                   instance->name);
    }
}

static bool admits(const Ledger *ledger, const json_t *plan, const char *name)
{
    const json_t *selectors[] = {json_at(ledger->service, "spec.allowedNamespaces"),
                                 json_at(plan, "allowedNamespaces")};
    if (!json_object_size(selectors[0]) && !json_object_size(selectors[1]))
        return true;

    g_autoptr(json_t) namespace = namespaces_get(ledger->tenancy->namespaces, name);
    const json_t *labels = json_at(namespace, "labels");
    return !namespace ||
           (selector_matches(selectors[0], labels) && selector_matches(selectors[1], labels));
}

static void note_withdrawn(const Ledger *ledger, GString *notes)
{
    g_autoptr(json_t) plans = json_object();
    const char *barred = NULL;

    g_autoptr(GList) quotas =
        g_list_sort(g_hash_table_get_keys(ledger->quotas), (GCompareFunc)strcmp);
    for (const GList *quota = quotas; quota; quota = quota->next) {
        const char *namespace = strrchr(quota->data, '/') + 1;
        g_autofree char *name = g_strndup(quota->data, namespace - 1 - (const char *)quota->data);
        const json_t *plan = json_find(json_at(ledger->service, "spec.plans"), "name", name);
        if (!plan)
            json_object_set_new(plans, name, json_true());
        else if (!barred && !admits(ledger, plan, namespace))
            barred = namespace;
    }

    g_autofree char *removed = json_join_keys(plans);
    if (*removed)
        g_string_append_printf(notes, " Tenants remain on removed plans: %s.", removed);
    if (barred)
        g_string_append_printf(
            notes, " Tenants remain in namespaces that are no longer allowed, such as %s.", barred);
}

static int64_t binding_capacity(const Ledger *ledger, int64_t places)
{
    const json_t *plans = json_at(ledger->service, "spec.plans");
    g_autofree int *limits = g_new(int, json_array_size(plans));
    for (size_t i = 0; i < json_array_size(plans); i++)
        limits[i] = (int)json_int_or(json_array_get(plans, i), "maxBindings", UNLIMITED);
    return scheduler_binding_capacity(places, limits, json_array_size(plans));
}

bool ledger_report(Ledger *ledger, json_t *status, GString *notes, GError **error)
{
    LOCKED(&ledger->mutex);
    Tally tally = {.instances = json_array()};
    count_listed(ledger, &tally, notes);
    count_removed(ledger, &tally, notes);
    note_withdrawn(ledger, notes);

    int waiting = tickets_waiting(ledger);
    json_t *capacity = json_pack("{sI sI sI sI si sI}", "total", tally.total, "used", tally.used,
                                 "retained", tally.retained, "free", tally.free, "waiting", waiting,
                                 "bindings", tally.bindings);
    int64_t most_bindings = binding_capacity(ledger, tally.total);
    if (most_bindings != UNLIMITED)
        json_object_set_new(capacity, "maxBindings", json_integer(most_bindings));

    json_object_set_new(status, "capacity", capacity);
    json_object_set_new(status, "instances", tally.instances);
    json_put_filled(status, "retained", retained_list(ledger));
    json_object_set_new(status, "inventoried", json_boolean(ledger->inventoried));
    metric_record(&waiting_metric, waiting, ledger->name);

    if (tally.troubled > 1)
        g_prefix_error(&tally.trouble,
                       "%d instances are not ready; status.instances has each cause. ",
                       tally.troubled);
    return !tally.trouble || fault_pass(error, &tally.trouble);
}
