/* A subnet that is in use cannot leave a full zone. A VM that finds no room goes to an annex: a
 * subnet in another zone, with a range of its own and its home's routes and security groups.
 *
 * An annex costs nothing, so it stays while its home does, and no plan turns on what is full. */
#include "adapters/venues/aws/lowering/vm.h"

#include "adapters/venues/aws/lowering/rules.h"
#include "common/model/rules.h"

enum {
    LARGEST_ANNEX = 26
};

static const char *annex_part(Lowering *lowering, const char *zone)
{
    return lowering_text(lowering, "annex-%s", zone);
}

static Subnet *annex_in(const Lowering *lowering, const Subnet *home, const char *zone)
{
    array_each (Subnet, annex, notes_of(lowering)->annexes)
        if (annex->home == home && same(annex->zone, zone))
            return annex;
    return NULL;
}

/* A new annex must not come under a rule that was not meant for its home. */
static void shun(Lowering *lowering, const Subnet *home, const char *text)
{
    Cidr range;
    if (text && cidr_parse(text, &range, NULL) && !cidr_contains(range, home->range))
        space_shun(aws_space_of(lowering, home->vpc), range);
}

static Subnet *add_annex(Lowering *lowering, Subnet *home, const char *zone)
{
    array_each (Object, firewall, design_class(lowering->design, "networking.firewall"))
        json_each (rule, json_at(firewall->properties, "rules")) {
            shun(lowering, home, json_text(rule, "from"));
            shun(lowering, home, json_text(rule, "to"));
        }

    const Subnet plan = {.object = home->object,
                         .part = annex_part(lowering, zone),
                         .vpc = home->vpc,
                         .zone = zone,
                         .incidental = true,
                         .home = home};
    Subnet *annex = NULL;
    for (int bits = MAX(home->range.bits, LARGEST_ANNEX); !annex && bits <= AWS_SMALLEST_RANGE;
         bits++)
        annex = aws_subnet_carve(lowering, plan, home->vpc->range, bits);
    if (annex)
        g_ptr_array_add(notes_of(lowering)->annexes, annex);
    return annex;
}

static void keep_annexes(Lowering *lowering, const Object *subnet)
{
    g_autoptr(GPtrArray) ours =
        snapshot_find(lowering->snapshot, &aws_subnet, lowering_region(lowering, subnet),
                      MARK_OWNER, lowering->owner);
    array_each (Resource, live, ours) {
        const char *zone = resource_text(live, "zone");
        if (key_is_principal(live->key) || !same(resource_address(live), subnet->address) ||
            live != lowering_live(lowering, subnet, annex_part(lowering, zone), &aws_subnet))
            continue;
        Subnet *home = aws_subnet_of(lowering, subnet);
        if (home && home->vpc->live && same(resource_text(live, "vpc"), home->vpc->live->id))
            add_annex(lowering, home, zone);
    }
}

/* One that takes the traffic for the subnet elsewhere, as through an appliance. */
static const Object *route_into(const Lowering *lowering, const Subnet *home)
{
    array_each (Object, route, design_class(lowering->design, "networking.route"))
        if (cidr_contains(home->range, cidr_of(json_text(route->properties, "to"))))
            return route;
    return NULL;
}

static bool belongs_at_home(const Nic *nic)
{
    return nic->index || nic_is_grouped(nic) ||
           json_at(json_array_get(json_at(nic->properties, "ips"), 0), "private.address") ||
           same(json_text(nic->vm->properties, "placement"), "together");
}

/* The annex that the VM is in, or that its `zone` or its disks lead to. Otherwise NULL. */
static Subnet *present_annex(Lowering *lowering, const Subnet *home, const Nic *nic)
{
    const char *zone = zone_of_vm(lowering, nic->vm, &aws_volume);
    const Resource *live = lowering_live(lowering, nic->vm, NULL, &aws_instance);
    if (!live) {
        zone = zone ? zone : zone_of_own_disks(lowering, nic->vm, &aws_volume);
        return same(zone, home->zone) ? NULL : annex_in(lowering, home, zone);
    }

    /* One that was only simulated has no zone of its own. */
    const char *present = json_text_or(live->fields, "zone",
                                       text_through(lowering->snapshot, live, "subnet", "zone"));
    const char *stated = zone_stated(lowering, nic->vm);
    const bool at_home = home->live && same(resource_text(live, "subnet"), home->live->id);
    return at_home || (stated && !same(stated, present)) ? NULL : annex_in(lowering, home, present);
}

/* Why a new VM may not go to an annex, or NULL. */
static const char *obstacle(Lowering *lowering, const Subnet *home, const Nic *nic)
{
    const char *subnet = home->object->address;
    if (home->object->readonly || home->vpc->readonly)
        return lowering_text(lowering,
                             "%s is in that zone, and Tranche adds none to a readonly network. "
                             "Give the VM a subnet in another zone.",
                             subnet);
    if (json_at(home->object->properties, "zone"))
        return lowering_text(lowering, "%s states that zone. State another, or none.", subnet);
    if (belongs_at_home(nic) || !aws_is_footloose(lowering, nic))
        return "The VM is held there by its `zone`, `placement`, address, disks or other NICs. "
               "Change those, or its size.";

    const Object *route = route_into(lowering, home);
    return route ? lowering_text(lowering,
                                 "In another zone the VM would be outside the range that %s is "
                                 "for. Give it a subnet of its own.",
                                 route->address)
                 : NULL;
}

static bool has_room(Lowering *lowering, const Subnet *home, const Nic *nic, const char *zone)
{
    const char *type = aws_machine_in(lowering, nic->vm, zone);
    return type && !zone_is_sold_out(lowering, home->vpc->region, zone, type) &&
           aws_is_offered(lowering, home->vpc->region, type, zone);
}

static Subnet *new_annex(Lowering *lowering, Subnet *home, const Nic *nic)
{
    const char *type = aws_machine_in(lowering, nic->vm, home->zone);
    if (!type || !zone_is_sold_out(lowering, home->vpc->region, home->zone, type) ||
        obstacle(lowering, home, nic))
        return NULL;

    g_autoptr(GPtrArray) zones = zones_of(lowering, home->vpc->region);
    array_each (char, zone, zones) {
        if (!has_room(lowering, home, nic, zone) || !aws_balancers_can_reach(lowering, nic, zone))
            continue;
        Subnet *annex = annex_in(lowering, home, zone);
        annex = annex ? annex : add_annex(lowering, home, zone);
        if (annex && annex->lodged + aws_nic_addresses(nic) + AWS_RESERVED_ADDRESSES <=
                         (int64_t)cidr_size(annex->range))
            return annex;
    }
    return NULL;
}

static void lodge(Lowering *lowering, const Nic *nic, Subnet *annex)
{
    if (!annex)
        return;
    annex->lodged += aws_nic_addresses(nic);
    g_hash_table_insert(notes_of(lowering)->lodgings, (void *)nic, annex);

    const Object *route = route_into(lowering, annex->home);
    if (route)
        findings_add(lowering->findings, route->address, "to",
                     "%s of that subnet has left a full zone, and is outside this range; state the "
                     "subnet's zone to have it made again inside",
                     nic->vm->address);
}

static void settle_subnet(Lowering *lowering, const Object *subnet)
{
    const Notes *notes = notes_of(lowering);
    const guint before = notes->annexes->len;
    keep_annexes(lowering, subnet);
    const bool is_short = json_object_size(lowering->sold_out);
    Subnet *home =
        is_short || notes->annexes->len > before ? aws_subnet_of(lowering, subnet) : NULL;
    const GPtrArray *nics = home ? wiring_nics(lowering->wiring, subnet) : NULL;

    array_each (Nic, nic, nics)
        if (!belongs_at_home(nic))
            lodge(lowering, nic, present_annex(lowering, home, nic));
    array_each (Nic, nic, is_short ? nics : NULL)
        if (!g_hash_table_contains(notes->lodgings, nic))
            lodge(lowering, nic, new_annex(lowering, home, nic));
}

const GPtrArray *aws_annexes(Lowering *lowering)
{
    Notes *notes = notes_of(lowering);
    if (notes->annexes)
        return notes->annexes;

    notes->annexes = g_ptr_array_new();
    array_each (Object, subnet, design_class(lowering->design, "networking.subnet"))
        if (lowering_can(lowering, subnet) && !subnet->readonly &&
            !json_at(subnet->properties, "zone"))
            settle_subnet(lowering, subnet);
    return notes->annexes;
}

Subnet *aws_subnet_of_nic(Lowering *lowering, const Nic *nic)
{
    aws_annexes(lowering);
    Subnet *annex = g_hash_table_lookup(notes_of(lowering)->lodgings, nic);
    return annex ? annex : aws_subnet_of(lowering, nic->subnet);
}

const char *aws_vm_anchor(const Vm *vm)
{
    const Nic *nic = vm->nics->pdata[0];
    const char *why = obstacle(vm->lowering, aws_subnet_of(vm->lowering, nic->subnet), nic);
    return why ? why
               : "No other zone will do: each is full too, lacks its size or is beyond its "
                 "balancer, or the network has no free range.";
}
