/* Data that is kept locked: that of deleted Slices, and the old copies of moved ones. */
#include "controller/tenancy/ledger_private.h"

#include "common/json.h"
#include "controller/tenancy/record.h"

#define MOST_LISTED 1000

static bool is_kept(const Place *place)
{
    return place->state == TENANT_RETAINED || place->state == TENANT_DEPARTED;
}

/* Its record knows, where its mark does not or cannot be read. 0 if neither does. */
static Micros kept_since(const Ledger *ledger, const Place *place)
{
    g_autoptr(json_t) record = place->since ? NULL : record_find(ledger->tenancy, place->name);
    return place->since ? place->since : clock_parse_time(json_text(record, "since"));
}

/* 0 for ever. */
static Micros kept_until(const Ledger *ledger, const Place *place)
{
    const char *term = json_text(ledger->service, "spec.moves.keepSourceFor");
    if (place->state == TENANT_RETAINED) {
        g_autofree char *name = g_strndup(place->quota, strcspn(place->quota, "/"));
        const json_t *plan = json_find(json_at(ledger->service, "spec.plans"), "name", name);
        term = place->adopted ? NULL : json_text(plan, "retainFor");
    }
    Micros duration = 0;
    Micros since =
        term && clock_parse_duration(term, &duration, NULL) ? kept_since(ledger, place) : 0;
    return since ? since + duration : 0;
}

static bool has_expired(const Ledger *ledger, const Place *place)
{
    Micros until = is_kept(place) ? kept_until(ledger, place) : 0;
    return until && until <= clock_wall();
}

bool ledger_has_expired(Ledger *ledger, const char *instance_name, const char *tenant)
{
    LOCKED(&ledger->mutex);
    const Instance *instance = ledger_listed(ledger, instance_name);
    const Place *place = instance ? place_real(instance, tenant) : NULL;
    return place && has_expired(ledger, place);
}

static bool lacks_record(const Ledger *ledger, const Place *place)
{
    if (place->state != TENANT_RETAINED)
        return false;
    g_autoptr(json_t) record = record_find(ledger->tenancy, place->name);
    return !record;
}

bool place_needs_sweeping(const Ledger *ledger, const Place *place)
{
    return place->state == TENANT_CREATING || place->state == TENANT_ARRIVING ||
           place->state == TENANT_RELEASED || has_expired(ledger, place) ||
           lacks_record(ledger, place);
}

typedef struct {
    const Instance *instance;
    const Place *place;
    Micros since;
} Kept;

static int by_age(const void *left, const void *right)
{
    const Kept *a = left, *b = right;
    if (a->since != b->since)
        return a->since < b->since ? -1 : 1;
    int order = strcmp(a->place->name, b->place->name);
    return order ? order : strcmp(a->instance->name, b->instance->name);
}

static json_t *entry_of(const Ledger *ledger, const Kept *kept)
{
    g_autoptr(Tenant) tenant = place_tenant(kept->place);
    g_auto(Mark) mark = {0};
    mark_parse(tenant ? tenant->mark : NULL, &mark);
    Micros end = tenant ? kept_until(ledger, kept->place) : 0;
    g_autofree char *since = kept->since ? clock_format(kept->since) : NULL;
    g_autofree char *until = end ? clock_format(end) : NULL;

    json_t *entry =
        json_pack("{ss ss ss* ss* ss*}", "slice", kept->place->slice, "instance",
                  kept->instance->name, "movedTo", mark.peer, "since", since, "until", until);
    json_put_text(entry, "name", tenant && tenant->data ? tenant->data : kept->place->name);
    return entry;
}

json_t *retained_list(const Ledger *ledger)
{
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Kept));
    table_each (Instance, instance, ledger->instances) {
        if (!instance->retained)
            continue;
        table_each (Place, place, instance->places)
            if (is_kept(place))
                g_array_append_vals(all, &(Kept){instance, place, kept_since(ledger, place)}, 1);
    }
    g_array_sort(all, by_age);

    json_t *entries = json_array();
    for (guint i = 0; i < MIN(all->len, MOST_LISTED); i++)
        json_array_append_new(entries, entry_of(ledger, &g_array_index(all, Kept, i)));
    return entries;
}
