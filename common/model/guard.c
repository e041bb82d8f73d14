#include "common/model/guard.h"

#include "common/json.h"

bool guard_range_of(Lowering *lowering, const Object *object, Cidr *out)
{
    const char *stated = json_text(object->properties, "range");
    if (stated)
        *out = cidr_of(stated);
    return stated || lowering->dialect->range_of(lowering, object, out);
}

static bool range_of(const Object *object, Cidr *out, void *lowering)
{
    return guard_range_of(lowering, object, out);
}

/* They matter only where a subnet's firewall must admit them too. */
static GArray *member_ranges(Lowering *lowering, const Guarded *guarded)
{
    GArray *ranges = g_array_new(FALSE, FALSE, sizeof(Cidr));
    if (!guarded->firewall || !firewall_joins_members(guarded->firewall) || !guarded->subnet ||
        !json_at(guarded->subnet->properties, "firewall") || guarded->layered)
        return ranges;

    const NetworkOf network_of = lowering->dialect->network_of;
    array_each (Nic, nic, wiring_nics(lowering->wiring, guarded->firewall)) {
        Cidr range;
        if (network_of(nic->subnet, lowering) == network_of(guarded->subnet, lowering) &&
            (nic_is_pinned(nic, &range) || guard_range_of(lowering, nic->subnet, &range)))
            g_array_append_val(ranges, range);
    }
    return ranges;
}

GArray *guard_permits(Lowering *lowering, Guarded guarded, Direction direction)
{
    g_autoptr(GArray) members = member_ranges(lowering, &guarded);
    guarded.design = lowering->design;
    guarded.members = members;
    guarded.range_of = range_of;
    guarded.context = lowering;
    guarded.spent = &lowering->rules_spent;
    return firewall_permits(&guarded, direction, lowering->findings);
}

const Object *guard_idle_network(const Lowering *lowering, const Object *firewall)
{
    const char *region = lowering_region(lowering, firewall);
    const Object *sole = NULL;
    array_each (Object, network, design_class(lowering->design, "networking.network")) {
        if (region && !same(region, lowering_region(lowering, network)))
            continue;
        if (sole)
            return NULL;
        sole = network;
    }
    return sole;
}

/* The group that it had while it was attached to nothing does not count: that can go first. */
static bool sibling_has_name(Lowering *lowering, const Object *firewall, const Namespace *names)
{
    g_autoptr(GPtrArray) namesakes =
        snapshot_find(lowering->snapshot, names->kind, names->region, "name", firewall->name);
    array_each (Resource, group, namesakes)
        if (names->within && same(resource_text(group, names->kind->within), names->within->id) &&
            same(resource_owner(group), lowering->owner) &&
            same(resource_address(group), firewall->address) && !strstr(group->key, "/" GUARD_IDLE))
            return true;
    return false;
}

const char *guard_name(Lowering *lowering, const Object *object, const char *part,
                       const Namespace *names, const char *made)
{
    if (!object->exact_name || !object_is(object, "networking.firewall"))
        return made;

    const Resource *live = lowering_live_in(lowering, object, part, names->kind, names->region);
    const char *present = live ? resource_name(live) : NULL;
    if (same(present, made) ||
        (!same(present, object->name) && sibling_has_name(lowering, object, names)))
        return made;
    const char *claim = lowering_text(lowering, "name in %s", names->label);
    return lowering_claim(lowering, object, claim) ? object->name : made;
}
