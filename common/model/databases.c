/* The size of a managed.database, who may reach it, and its attributes. */
#include "common/model/managed.h"

#include "common/json.h"
#include "common/model/guard.h"

enum {
    MYSQL_PORT = 3306,
    POSTGRESQL_PORT = 5432,
    MIB_IN_GIB = 1024
};

int database_port(const Object *database)
{
    return same(json_text(database->properties, "engine"), "mysql") ? MYSQL_PORT : POSTGRESQL_PORT;
}

static bool is_available(const char *size, void *context)
{
    const Stand *stand = context;
    return !stand->offers || same(stand->running, size) ||
           stand->offers(size, stand->zone, stand->context);
}

const char *database_size(Lowering *lowering, const Object *database, const Catalogue *sizes,
                          const Stand *stand, json_t *marks)
{
    const char *engine = json_text(database->properties, "engine");
    const char *version = json_text(database->properties, "version");
    const char *size = json_text(database->properties, stand->property);
    if (size && !is_available(size, (void *)stand)) {
        lowering_reporter(lowering)(lowering->findings, database->address, stand->property,
                                    "%s has no \"%s\" for %s %s", stand->region, size, engine,
                                    version);
        return NULL;
    }
    if (size)
        return size;

    const Sizing sizing = sizing_of(database, NULL);
    size = sizing_recall(&sizing, sizes, stand->live);
    if (!size || !is_available(size, (void *)stand)) {
        const Machine *machine = sizing_choose(&sizing, sizes, is_available, (void *)stand);
        size = machine ? machine->name : NULL;
    }
    if (!size) {
        findings_add(lowering->findings, database->address, NULL,
                     "no size that Tranche chooses from in %s runs %s %s with %d cores and %g GiB; "
                     "check the version, ask for less, or name one in %s",
                     stand->region, engine, version, sizing.cores,
                     (double)sizing.memory / MIB_IN_GIB, stand->property);
        return NULL;
    }
    g_autofree char *mark = sizing_mark(&sizing, size);
    json_put_text(marks, MARK_MACHINE, mark);
    return size;
}

static GArray *permits_of(Permit permit)
{
    return g_array_append_val(g_array_new(FALSE, FALSE, sizeof(Permit)), permit);
}

static void add_once(GArray *permits, GHashTable *peers, Permit permit)
{
    if (g_hash_table_add(
            peers, g_strdup_printf("%d %u/%d", permit.members, permit.peer.base, permit.peer.bits)))
        g_array_append_val(permits, permit);
}

/* Those of `so_far` that `admitted` lets through to the port. Members are those of one firewall,
 * which is the same at each subnet, so a subnet admits either them or a range. */
static GArray *narrowed(const GArray *so_far, const GArray *admitted, int port)
{
    GArray *both = g_array_new(FALSE, FALSE, sizeof(Permit));
    g_autoptr(GHashTable) peers = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < so_far->len; i++)
        for (guint j = 0; j < admitted->len; j++) {
            const Permit *a = &g_array_index(so_far, Permit, i);
            const Permit *b = &g_array_index(admitted, Permit, j);
            const Permit *less = a->members || a->peer.bits > b->peer.bits ? a : b;
            const Permit *more = less == a ? b : a;
            if (!permit_reaches(b, port) || !cidr_overlaps(a->peer, b->peer) ||
                (a->members != b->members && (more->members || more->peer.bits)))
                continue;
            Permit permit = permit_port(port, less->peer);
            permit.members = less->members;
            permit.description = less->description;
            add_once(both, peers, permit);
        }
    return both;
}

static GArray *admitted_at(Lowering *lowering, const Object *database, const Object *subnet)
{
    const Object *outer = design_follow(lowering->design, subnet, "firewall");
    Guarded guarded = {.subnet = subnet,
                       .firewall = design_follow(lowering->design, database, "firewall")};
    if (outer && outer->readonly) {
        findings_add(lowering->findings, database->address, "subnets",
                     "cannot be expressed: %s has a readonly firewall, whose rules are not known",
                     subnet->address);
        return NULL;
    }
    if (!guard_range_of(lowering, subnet, &guarded.subnet_range))
        return NULL;
    guarded.addresses = guarded.subnet_range;
    return guard_permits(lowering, guarded, INBOUND);
}

GArray *database_permits(Lowering *lowering, const Object *database, Cidr network)
{
    const int port = database_port(database);
    g_autoptr(GPtrArray) subnets = managed_subnets(lowering, database);
    g_autoptr(GArray) permits = NULL;
    array_each (Object, subnet, subnets) {
        if (!json_at(database->properties, "firewall") && !json_at(subnet->properties, "firewall"))
            continue;
        g_autoptr(GArray) admitted = admitted_at(lowering, database, subnet);
        if (!admitted)
            return NULL;
        g_autoptr(GArray) so_far =
            permits ? g_steal_pointer(&permits) : permits_of(permit_port(port, CIDR_ANYWHERE));
        permits = narrowed(so_far, admitted, port);
    }
    return permits ? g_steal_pointer(&permits) : permits_of(permit_port(port, network));
}

void database_describe(Lowering *lowering, const Object *database)
{
    static const char *const names[] = {"name", "host", "port", "username"};
    /* An attribute is text, and a join makes it so even of a port that is a number. */
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
        lowering_attribute(lowering, database, names[i],
                           value_join(json_pack("[o]", lowering_refer(database, NULL, names[i]))));
}
