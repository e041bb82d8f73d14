/* The ledger's instances and places. */
#include "controller/tenancy/ledger_private.h"

#include "common/json.h"

void ledger_changed(Ledger *ledger)
{
    /* Soon, not now, so that a burst of changes makes one pass. */
    controller_wake_after(ledger->tenancy->services, ledger->name, 200 * MILLISECOND);
}

char *quota_key(const char *plan, const char *namespace)
{
    return g_strconcat(plan, "/", namespace, NULL);
}

void quota_add(Ledger *ledger, const char *quota, int change)
{
    int held = GPOINTER_TO_INT(g_hash_table_lookup(ledger->quotas, quota)) + change;
    if (held)
        g_hash_table_insert(ledger->quotas, g_strdup(quota), GINT_TO_POINTER(held));
    else
        g_hash_table_remove(ledger->quotas, quota);
}

void place_count(Ledger *ledger, Instance *instance, const Place *place, int sign)
{
    instance->taken += sign;
    instance->empty_since = 0;
    instance->retained +=
        sign * (place->state == TENANT_RETAINED || place->state == TENANT_DEPARTED);
    instance->dedicated += sign * place->dedicated;
    instance->bindings += sign * place->bindings;
    if (place->quota)
        quota_add(ledger, place->quota, sign);
    ledger_changed(ledger);
}

void place_clear(Place *place)
{
    g_free(place->name);
    packed_free(place->tenant);
    g_free(place->slice);
    g_free(place->quota);
}

static void place_free(void *place)
{
    place_clear(place);
    g_free(place);
}

Tenant *place_tenant(const Place *place)
{
    g_autofree char *text = packed_text(place->tenant);
    return text ? tenant_from_text(text) : NULL;
}

bool place_holds(const Place *place, const Tenant *tenant)
{
    g_autoptr(Tenant) held = place_tenant(place);
    return tenant_equal(held, tenant);
}

Place *place_from_tenant(Ledger *ledger, const Tenant *tenant)
{
    g_autofree char *text = tenant_to_text(tenant);
    Place *place = g_new(Place, 1);
    *place = (Place){
        .name = g_strdup(tenant->name),
        .tenant = packed_new(&ledger->packer, text),
        .state = TENANT_ACTIVE,
    };

    g_auto(Mark) mark = {0};
    if (mark_parse(tenant->mark, &mark)) {
        place->slice = store_key(mark.namespace, mark.name);
        if (mark.state != TENANT_DEPARTED)
            place->quota = quota_key(mark.plan, mark.namespace);
        place->state = mark.state;
        place->since = mark.since;
        place->is_aside = !mark_is_home(&mark);
        place->adopted = mark.adopted;
        place->dedicated = mark.dedicated;
        place->bindings = place->is_aside ? 0 : tenant_binding_count(tenant);
    }
    return place;
}

void place_put(Ledger *ledger, Instance *instance, Place *place)
{
    const Place *old = g_hash_table_lookup(instance->places, place->name);
    if (old)
        place_count(ledger, instance, old, -1);
    place_count(ledger, instance, place, 1);
    g_hash_table_replace(instance->places, place->name, place);
}

Place *place_real(const Instance *instance, const char *tenant)
{
    Place *place = tenant ? g_hash_table_lookup(instance->places, tenant) : NULL;
    return place && place->tenant ? place : NULL;
}

Place *place_home(const Instance *instance, const char *tenant)
{
    Place *place = place_real(instance, tenant);
    return place && !place->is_aside ? place : NULL;
}

int place_copies(const Ledger *ledger, const char *tenant)
{
    int copies = 0;
    array_each (Instance, instance, ledger->listed)
        copies += place_home(instance, tenant) != NULL;
    return copies;
}

static void instance_free(void *data)
{
    Instance *instance = data;
    g_free(instance->name);
    link_unref(instance->link);
    g_clear_error(&instance->trouble);
    g_free(instance->version);
    g_hash_table_unref(instance->places);
    g_hash_table_unref(instance->touched);
    g_free(instance);
}

static Instance *instance_ensure(Ledger *ledger, const char *name)
{
    Instance *instance = g_hash_table_lookup(ledger->instances, name);
    if (instance)
        return instance;

    instance = g_new(Instance, 1);
    *instance = (Instance){
        .name = g_strdup(name),
        .places = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, place_free),
        .touched = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };
    g_hash_table_insert(ledger->instances, instance->name, instance);
    return instance;
}

Instance *ledger_listed(Ledger *ledger, const char *name)
{
    Instance *instance = name ? g_hash_table_lookup(ledger->instances, name) : NULL;
    return instance && instance->spec ? instance : NULL;
}

/* Its places stay counted, but can no longer be vouched for. */
static void instance_forget_server(Instance *instance)
{
    instance->spec = NULL;
    g_clear_pointer(&instance->link, link_unref);
    g_clear_error(&instance->trouble);
    instance->read = false;
    instance->ended = 0;
    table_each (Place, place, instance->places)
        g_clear_pointer(&place->tenant, packed_free);
}

void survey_soon(Ledger *ledger, Instance *instance)
{
    instance->due = ledger->round;
    tenancy_wake_instance(ledger->tenancy, &ledger->tenancy->survey, ledger->name, instance->name);
}

/* Takes `service`. Instances whose entries are as they were are surveyed only if `all`. */
static void list_instances(Ledger *ledger, json_t *service, bool all)
{
    g_autoptr(json_t) old G_GNUC_UNUSED = ledger->service;
    ledger->service = service;
    ledger->round++;

    g_autoptr(GPtrArray) before = g_ptr_array_copy(ledger->listed, NULL, NULL);
    g_autoptr(GHashTable) staying = g_hash_table_new(NULL, NULL);
    g_ptr_array_set_size(ledger->listed, 0);
    json_each (entry, json_at(service, "spec.instances")) {
        Instance *instance = instance_ensure(ledger, json_text(entry, "name"));
        if (all || !json_equal(instance->spec, entry))
            survey_soon(ledger, instance);
        prospects_follow(ledger, instance->spec, entry);
        instance->spec = entry;
        g_ptr_array_add(ledger->listed, instance);
        g_hash_table_add(staying, instance);
    }
    array_each (Instance, instance, before)
        if (!g_hash_table_contains(staying, instance))
            instance_forget_server(instance);
}

static void take_spec(Ledger *ledger, const json_t *given)
{
    json_t *service = json_deep_copy(given), *spec = json_child(service, "spec");
    if (!json_array_size(json_at(spec, "plans")))
        json_object_set_new(spec, "plans", json_pack("[{ss}]", "name", "default"));

    json_t *serving = json_array(), *restored = json_array();
    json_each (entry, json_at(spec, "instances"))
        json_array_append(same(json_text(entry, "state"), "RestoreSource") ? restored : serving,
                          entry);
    json_object_set_new(spec, "restoreSources", restored);
    json_object_set_new(spec, "instances", serving);
    json_object_set_new(spec, "instances", instances_with_members(ledger, service));
    list_instances(ledger, service, true);
}

void ledger_list_members(Ledger *ledger)
{
    LOCKED(&ledger->mutex);
    g_autoptr(json_t) instances = instances_with_members(ledger, ledger->service);
    if (json_equal(instances, json_at(ledger->service, "spec.instances")))
        return;

    json_t *service = json_copy(ledger->service), *spec = json_copy(json_at(service, "spec"));
    json_object_set(spec, "instances", instances);
    json_object_set_new(service, "spec", spec);
    list_instances(ledger, service, false);
    tickets_serve(ledger, true);
    ledger_changed(ledger);
}

Ledger *ledger_new(Tenancy *tenancy, const Service *type, const json_t *service)
{
    Ledger *ledger = g_atomic_rc_box_new(Ledger);
    *ledger = (Ledger){
        .tenancy = tenancy,
        .type = type,
        .name = g_strdup(json_text(service, "metadata.name")),
        .packer.lock = PTHREAD_MUTEX_INITIALIZER,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .listed = g_ptr_array_new(),
        .instances = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, instance_free),
        .quotas = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .inventoried = json_flag(service, "status.inventoried"),
        .tickets = tickets_new(),
        .prospects = g_array_new(FALSE, FALSE, sizeof(Prospect)),
        .pool_notes = json_object(),
        .errand_notes = json_object(),
        .survey_kind = SURVEY_READ,
    };
    /* Status remembers an instance that was removed with tenants on it. */
    json_each (entry, json_at(service, "status.instances")) {
        Instance *instance = instance_ensure(ledger, json_text_or(entry, "name", ""));
        g_free(instance->version);
        instance->version = g_strdup(json_text(entry, "version"));
    }
    take_spec(ledger, service);
    return ledger;
}

Ledger *ledger_ref(Ledger *ledger)
{
    return g_atomic_rc_box_acquire(ledger);
}

static void ledger_clear(void *data)
{
    Ledger *ledger = data;
    g_hash_table_unref(ledger->tickets);
    g_hash_table_unref(ledger->quotas);
    g_hash_table_unref(ledger->instances);
    g_ptr_array_unref(ledger->listed);
    json_decref(ledger->service);
    g_array_unref(ledger->prospects);
    json_decref(ledger->prospects_source);
    json_decref(ledger->pool_notes);
    json_decref(ledger->errand_notes);
    packer_clear(&ledger->packer);
    g_free(ledger->occasion);
    g_free(ledger->name);
}

void ledger_unref(Ledger *ledger)
{
    g_atomic_rc_box_release_full(ledger, ledger_clear);
}

bool ledger_configure(Ledger *ledger, const json_t *service)
{
    LOCKED(&ledger->mutex);
    if (!same(json_text(service, "metadata.uid"), json_text(ledger->service, "metadata.uid")))
        return false;

    /* A deletion raises the generation too. */
    if (!json_equal(json_at(service, "metadata.generation"),
                    json_at(ledger->service, "metadata.generation"))) {
        take_spec(ledger, service);
        tickets_serve(ledger, true);
        tenancy_wake_all(ledger->tenancy, ledger->name);
    }
    return true;
}

const char *ledger_name(const Ledger *ledger)
{
    return ledger->name;
}

const Service *ledger_type(const Ledger *ledger)
{
    return ledger->type;
}

json_t *ledger_service(Ledger *ledger)
{
    LOCKED(&ledger->mutex);
    return json_incref(ledger->service);
}

json_t *ledger_errand_notes(Ledger *ledger)
{
    return ledger->errand_notes;
}

Reason instance_trouble(const Ledger *ledger, const Instance *instance)
{
    if (json_flag(ledger->service, "spec.suspend"))
        return REASON_SUSPENDED;
    return instance->trouble ? (Reason)instance->trouble->code : REASON_PENDING;
}

Candidate instance_candidate(const Ledger *ledger, const Instance *instance)
{
    return (Candidate){
        .name = instance->name,
        .labels = json_at(instance->spec, "labels"),
        .capacity = (int)json_int_or(instance->spec, "maxSlices", 0),
        .taken = instance->taken,
        .ready = instance->link,
        .cordoned = !same(json_text_or(instance->spec, "state", "Active"), "Active"),
        .dedicated = instance->dedicated > 0,
        .lost = instance_is_lost(ledger, instance),
    };
}

bool instance_is_unread(const Instance *instance)
{
    return !instance->read && !instance_is_on_trial(instance);
}

bool ledger_is_overfull(Ledger *ledger, const char *instance_name)
{
    LOCKED(&ledger->mutex);
    const Instance *instance = ledger_listed(ledger, instance_name);
    return instance && instance->taken > instance_candidate(ledger, instance).capacity;
}

void ledger_record(Ledger *ledger, const char *instance_name, const char *name, Tenant *tenant)
{
    LOCKED(&ledger->mutex);
    Instance *instance = ledger_listed(ledger, instance_name);
    if (!instance)
        return;
    g_hash_table_add(instance->touched, g_strdup(name));

    const Place *old = g_hash_table_lookup(instance->places, name);
    if (tenant && tenant->mark) {
        Place *place = place_from_tenant(ledger, tenant);
        place->unannounced = !old || old->unannounced || !place_holds(old, tenant);
        place_put(ledger, instance, place);
        tickets_redeem(ledger, place);
    } else if (old && (old->tenant || !link_is_volatile(instance->link))) {
        place_count(ledger, instance, old, -1);
        g_hash_table_remove(instance->places, name);
        tickets_serve(ledger, false);
    }
}
