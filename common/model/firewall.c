#include "common/model/firewall.h"

#include "common/json.h"

/* Rules, protocols, ports, a subnet's firewall and the places that have them all multiply, so a
 * page of text could ask for billions. */
enum {
    MOST_PERMITS = 5000, /* in one direction of one interface */
    MOST_SPENT = 200000,
    PAIRS_PER_PERMIT = 64, /* that can be compared in the time that one takes to lower */
};

/* One firewall's rules, as they bear on one direction of one interface. */
typedef struct {
    const Guarded *guarded;
    Direction direction;
    const Object *firewall;
    bool on_nic;
    Findings *findings;
} Reading;

typedef enum {
    COVERS_NONE,
    COVERS_PART,
    COVERS_ALL
} Coverage;

static const char *const protocol_names[] = {"all", "tcp", "udp", "icmp"};

bool permit_reaches(const Permit *permit, int port)
{
    return (permit->protocol == PROTOCOL_ALL || permit->protocol == PROTOCOL_TCP) &&
           permit->first <= port && port <= permit->last;
}

const char *protocol_name(Protocol protocol)
{
    return protocol_names[protocol];
}

Permit permit_port(int64_t port, Cidr peer)
{
    return (Permit){.protocol = PROTOCOL_TCP, .first = (int)port, .last = (int)port, .peer = peer};
}

char *permit_traffic(const Permit *permit)
{
    GString *traffic = g_string_new(protocol_name(permit->protocol));
    if (permit->protocol == PROTOCOL_TCP || permit->protocol == PROTOCOL_UDP) {
        g_string_append_printf(traffic, "/%d", permit->first);
        if (permit->last != permit->first)
            g_string_append_printf(traffic, "-%d", permit->last);
    }
    return g_string_free(traffic, FALSE);
}

static Protocol protocol_named(const char *name)
{
    for (Protocol protocol = PROTOCOL_ALL; protocol <= PROTOCOL_ICMP; protocol++)
        if (same(name, protocol_names[protocol]))
            return protocol;
    return PROTOCOL_TCP;
}

static GArray *permits_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Permit));
}

static bool is_self(const json_t *rule, const char *end)
{
    return same(json_text(rule, end), "self");
}

bool firewall_joins_members(const Object *firewall)
{
    json_each (rule, json_at(firewall->properties, "rules"))
        if (is_self(rule, "from") && is_self(rule, "to"))
            return true;
    return false;
}

static Coverage coverage(Cidr range, Cidr addresses)
{
    if (cidr_contains(range, addresses))
        return COVERS_ALL;
    return cidr_overlaps(range, addresses) ? COVERS_PART : COVERS_NONE;
}

/* For an end that is not self. */
static bool end_range(const Guarded *guarded, const json_t *rule, const char *end, Cidr *out)
{
    const char *text = json_text_or(rule, end, "0.0.0.0/0");
    if (cidr_parse(text, out, NULL))
        return true;
    const Object *object = design_find(guarded->design, text);
    return object && !object->broken && guarded->range_of(object, out, guarded->context);
}

/* Adds `permit` for each of the rule's protocols and ports. */
static void add_ports(GArray *permits, const Design *design, const json_t *rule, Permit permit)
{
    const json_t *protocols = json_at(rule, "protocols");
    if (!protocols)
        g_array_append_val(permits, permit);

    json_each (address, protocols) {
        if (permits->len > MOST_PERMITS)
            return;
        const Object *protocol = design_find(design, json_string_value(address));
        json_each (entry, json_at(protocol->properties, "ports")) {
            permit.protocol = protocol_named(json_text(entry, "proto"));
            bool has_ports = permit.protocol == PROTOCOL_TCP || permit.protocol == PROTOCOL_UDP;
            const json_t *ports = has_ports ? json_at(entry, "port") : NULL;
            permit.first = (int)json_int_or(ports, "first", 0);
            permit.last = (int)json_int_or(ports, "last", LAST_PORT);
            g_array_append_val(permits, permit);
        }
    }
}

static bool report_part(const Reading *reading, size_t index, const char *end, Cidr range)
{
    const Guarded *guarded = reading->guarded;
    const Object *place = guarded->subnet ? guarded->subnet : guarded->network;
    g_autofree char *property = g_strdup_printf("rules.%zu.%s", index, end);
    g_autofree char *text = cidr_to_text(range);
    return findings_add(reading->findings, reading->firewall->address, property,
                        "cannot be expressed: %s is only part of %s, so the rule would depend on "
                        "the address that a NIC happens to get; use self, the whole range, or "
                        "static addresses",
                        text, place->address);
}

static bool read_rule(const Reading *reading, size_t index, const json_t *rule, GArray *permits)
{
    const Guarded *guarded = reading->guarded;
    const char *near = reading->direction == INBOUND ? "to" : "from";
    const char *far = reading->direction == INBOUND ? "from" : "to";
    Permit permit = {.last = LAST_PORT, .description = json_text(rule, "description")};

    if (is_self(rule, far)) {
        if (!is_self(rule, near))
            return true;
        permit.members = reading->on_nic;
        permit.peer = reading->on_nic ? CIDR_ANYWHERE : guarded->subnet_range;
    } else if (!end_range(guarded, rule, far, &permit.peer)) {
        return false;
    }

    if (!is_self(rule, near)) {
        Cidr range;
        if (!end_range(guarded, rule, near, &range))
            return false;
        Coverage covered = coverage(range, guarded->addresses);
        if (covered == COVERS_PART && guarded->by_address)
            permit.local = range;
        else if (covered != COVERS_ALL)
            return covered == COVERS_NONE || report_part(reading, index, near, range);
    }
    add_ports(permits, guarded->design, rule, permit);
    return true;
}

static bool spend(const Reading *reading, size_t cost)
{
    *reading->guarded->spent += cost;
    return *reading->guarded->spent <= MOST_SPENT ||
           findings_add(reading->findings, reading->firewall->address, "rules",
                        "the blueprint's firewalls come to more than %d rules and ports, counted "
                        "at each place that has them; split it",
                        MOST_SPENT);
}

static bool afford(const Reading *reading, const GArray *permits)
{
    if (permits->len > MOST_PERMITS)
        findings_add(reading->findings, reading->firewall->address, "rules",
                     "they come to more than %d pairs of a port and a peer at one interface; "
                     "use ranges",
                     MOST_PERMITS);
    return spend(reading, MIN(permits->len, MOST_PERMITS)) && permits->len <= MOST_PERMITS;
}

static GArray *read_rules(const Reading *reading)
{
    const json_t *rules = json_at(reading->firewall->properties, "rules");
    if (!spend(reading, json_array_size(rules)))
        return NULL;

    g_autoptr(GArray) permits = permits_new();
    bool exact = true;
    json_each (rule, rules)
        exact &= read_rule(reading, rule_at, rule, permits);
    return afford(reading, permits) && exact ? g_steal_pointer(&permits) : NULL;
}

static Coverage members_coverage(Cidr range, const GArray *members)
{
    bool all = true, none = true;
    for (guint i = 0; i < members->len; i++) {
        Coverage covered = coverage(range, g_array_index(members, Cidr, i));
        all &= covered == COVERS_ALL;
        none &= covered == COVERS_NONE;
    }
    if (all)
        return COVERS_ALL;
    return none ? COVERS_NONE : COVERS_PART;
}

/* Narrows a NIC's permit to what a subnet's admits too. It says how much of the members that is,
 * or for a range, all or none. */
static Coverage narrow(Permit *permit, const Permit *outer, const GArray *members)
{
    if (permit->protocol == PROTOCOL_ALL)
        permit->protocol = outer->protocol;
    permit->first = MAX(permit->first, outer->first);
    permit->last = MIN(permit->last, outer->last);
    if (!permit->description)
        permit->description = outer->description;

    if ((outer->protocol != PROTOCOL_ALL && outer->protocol != permit->protocol) ||
        permit->first > permit->last || !cidr_overlaps(permit->peer, outer->peer) ||
        !cidr_overlaps(permit->local, outer->local))
        return COVERS_NONE;
    if (outer->local.bits > permit->local.bits)
        permit->local = outer->local;
    if (permit->members)
        return members_coverage(outer->peer, members);
    if (outer->peer.bits > permit->peer.bits)
        permit->peer = outer->peer;
    return COVERS_ALL;
}

static GArray *intersect(const Reading *nic, const GArray *inner, const GArray *outer)
{
    if (!spend(nic, (size_t)inner->len * outer->len / PAIRS_PER_PERMIT))
        return NULL;

    g_autoptr(GArray) both = permits_new();
    for (guint i = 0; i < inner->len && both->len <= MOST_PERMITS; i++) {
        for (guint j = 0; j < outer->len; j++) {
            const Permit *limit = &g_array_index(outer, Permit, j);
            Permit permit = g_array_index(inner, Permit, i);
            Coverage covered = narrow(&permit, limit, nic->guarded->members);
            if (covered == COVERS_ALL)
                g_array_append_val(both, permit);
            if (covered != COVERS_PART)
                continue;

            g_autofree char *range = cidr_to_text(limit->peer);
            findings_add(nic->findings, nic->firewall->address, NULL,
                         "cannot be expressed: it admits its members, and the firewall of %s "
                         "admits only those of them that are in %s",
                         nic->guarded->subnet->address, range);
            return NULL;
        }
    }
    return afford(nic, both) ? g_steal_pointer(&both) : NULL;
}

/* What every firewall that is present admits. There is at least one. */
static GArray *admitted_by_all(const Guarded *guarded, const Object *subnet_firewall,
                               Direction direction, Findings *findings)
{
    const Reading nic = {guarded, direction, guarded->firewall, true, findings};
    const Reading subnet = {guarded, direction, subnet_firewall, false, findings};
    if (!nic.firewall || !subnet.firewall || guarded->layered)
        return read_rules(nic.firewall ? &nic : &subnet);

    g_autoptr(GArray) inner = read_rules(&nic);
    g_autoptr(GArray) outer = read_rules(&subnet);
    return inner && outer ? intersect(&nic, inner, outer) : NULL;
}

bool firewall_allows_by_default(const Guarded *guarded, Direction direction)
{
    const char *path = direction == INBOUND ? "default_policy.inbound" : "default_policy.outbound";
    const Object *const deciders[] = {guarded->subnet, guarded->network};
    for (size_t i = 0; i < G_N_ELEMENTS(deciders); i++) {
        const char *policy = deciders[i] ? json_text(deciders[i]->properties, path) : NULL;
        if (policy && !same(policy, "inherit"))
            return same(policy, "allow");
    }
    return direction == OUTBOUND;
}

/* Of permits that differ only in their descriptions, the first stays. */
static GArray *without_repeats(const GArray *permits)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *distinct = permits_new();
    for (guint i = 0; i < permits->len; i++) {
        const Permit *p = &g_array_index(permits, Permit, i);
        if (g_hash_table_add(seen, g_strdup_printf("%d %d %d %d %u/%d %u/%d", p->protocol, p->first,
                                                   p->last, p->members, p->peer.base, p->peer.bits,
                                                   p->local.base, p->local.bits)))
            g_array_append_val(distinct, *p);
    }
    return distinct;
}

GArray *firewall_permits(const Guarded *guarded, Direction direction, Findings *findings)
{
    const Object *subnet = guarded->subnet;
    const Object *outer = subnet ? design_follow(guarded->design, subnet, "firewall") : NULL;
    const bool isolated = subnet && same(json_text(subnet->properties, "scope"), "isolated");
    const bool present = outer || guarded->firewall;
    const bool open =
        firewall_allows_by_default(guarded, direction) && (direction == OUTBOUND || !present);

    /* Where everything is admitted anyway, a rule that could not be expressed does no harm. */
    g_autoptr(GArray) permits = present && (!open || isolated)
                                    ? admitted_by_all(guarded, outer, direction, findings)
                                    : permits_new();
    if (!permits)
        return NULL;
    if (open) {
        Permit all = {.last = LAST_PORT, .peer = isolated ? guarded->subnet_range : CIDR_ANYWHERE};
        g_array_append_val(permits, all);
    }
    return without_repeats(permits);
}
