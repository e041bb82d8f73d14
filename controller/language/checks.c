/* What no venue could accept, though each object could be read. Broken objects are checked too, as
 * far as their properties are there, so that all faults are reported together. */
#include "common/model/cidr.h"
#include "controller/language/resolver.h"

static const char *text_of(const Node *node, const char *path)
{
    return node ? json_text(node->object->properties, path) : NULL;
}

static const char *shown_range(const Node *node)
{
    return node->hushed ? "its range" : text_of(node, "range");
}

static Cidr range_of(const Node *node)
{
    return cidr_of(text_of(node, "range"));
}

/* Records that `node` has `key` in `table`, and returns the node that had it before. */
static const Node *claim(GHashTable *table, const Node *node, char *key)
{
    const Node *holder = g_hash_table_lookup(table, key);
    g_hash_table_insert(table, key, (Node *)(holder ? holder : node));
    return holder;
}

static void check_within_network(Resolver *resolver, Node *node)
{
    const Node *network = reference_follow(resolver, node->object->properties, "network");
    Site range = site_of(resolver, node, "range"), scope = site_of(resolver, node, "scope");

    if (text_of(node, "range") && text_of(network, "range") &&
        !cidr_contains(range_of(network), range_of(node)))
        site_report(&range, "%s is outside %s (%s)", shown_range(node), network->object->address,
                    shown_range(network));
    if (same(text_of(node, "scope"), "public") && same(text_of(network, "scope"), "private"))
        site_report(&scope, "it cannot be public, since %s is private", network->object->address);
}

/* By network, and then so that a range comes after those that hold it. */
static int compare_subnets(const void *left, const void *right)
{
    const Node *a = *(Node *const *)left, *b = *(Node *const *)right;
    int networks = strcmp(text_of(a, "network"), text_of(b, "network"));
    if (networks)
        return networks;
    Cidr first = range_of(a), second = range_of(b);
    if (first.base != second.base)
        return first.base < second.base ? -1 : 1;
    return first.bits - second.bits;
}

static void check_subnets(Resolver *resolver)
{
    g_autoptr(GPtrArray) subnets = g_ptr_array_new();
    array_each (Node, subnet, nodes_of(resolver, "networking.subnet")) {
        check_within_network(resolver, subnet);
        if (text_of(subnet, "range") && text_of(subnet, "network"))
            g_ptr_array_add(subnets, subnet);
    }
    g_ptr_array_sort(subnets, compare_subnets);

    /* Two ranges overlap only if one holds the other, so one earlier range is enough to keep. */
    const Node *outer = NULL;
    array_each (Node, subnet, subnets) {
        Site site = site_of(resolver, subnet, "range");
        if (outer && same(text_of(outer, "network"), text_of(subnet, "network")) &&
            cidr_overlaps(range_of(outer), range_of(subnet)))
            site_report(&site, "%s overlaps %s (%s)", shown_range(subnet), outer->object->address,
                        shown_range(outer));
        else
            outer = subnet;
    }
}

static void check_service(Resolver *resolver, Node *service)
{
    const json_t *check = json_object_get(service->object->properties, "health_check");
    Site timeout = site_of(resolver, service, "health_check.timeout");
    Site path = site_of(resolver, service, "health_check.path");

    if (json_int_or(check, "timeout", 0) >= json_int_or(check, "interval", G_MAXINT))
        site_report(&timeout, "it must be below the interval");
    if (*json_text_or(check, "path", "/") != '/')
        site_report(&path, "it must begin with /");
}

static void check_listeners(Resolver *resolver, Node *balancer)
{
    g_autoptr(GHashTable) ports = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    json_each (route, json_object_get(balancer->object->properties, "routes")) {
        const Node *service = reference_follow(resolver, route, "from");
        const json_t *port = service ? json_at(service->object->properties, "port") : NULL;
        if (!port)
            continue;

        g_autofree char *path = g_strdup_printf("routes.%zu.from", route_at);
        Site site = site_of(resolver, balancer, path);
        const Node *other = claim(ports, service, json_to_text(port));
        if (other)
            site_report(&site, "another route, from %s, listens on the same port",
                        other->object->address);
        if (same(text_of(service, "protocol"), "https") && !text_of(service, "certificate") &&
            !service->object->broken)
            site_report(&site, "%s is https, so it needs a certificate", service->object->address);
    }
}

/* False also while its scope is not known. */
static bool is_private(const Node *subnet)
{
    return text_of(subnet, "scope") && !same(text_of(subnet, "scope"), "public");
}

static void check_balancer(Resolver *resolver, Node *balancer)
{
    const char *network = text_of(balancer, "network");
    Site site = site_of(resolver, balancer, "subnets");

    check_within_network(resolver, balancer);
    check_listeners(resolver, balancer);
    json_each (address, json_object_get(balancer->object->properties, "subnets")) {
        const Node *subnet = g_hash_table_lookup(resolver->by_address, json_string_value(address));
        if (network && text_of(subnet, "network") && !same(text_of(subnet, "network"), network))
            site_report(&site, "%s is not in %s", subnet->object->address, network);
        if (same(text_of(balancer, "scope"), "public") && is_private(subnet))
            site_report(&site, "a public balancer needs public subnets, and %s is not",
                        subnet->object->address);
    }
}

static void check_route(Resolver *resolver, Node *route, GHashTable *claims)
{
    const char *subnet = text_of(route, "subnet"), *to = text_of(route, "to");
    const Node *other =
        subnet && to ? claim(claims, route, g_strjoin(" ", "route", subnet, to, NULL)) : NULL;
    Site site = site_of(resolver, route, "to");
    if (other)
        site_report(&site, "%s has the same subnet and destination", other->object->address);
}

static void check_ip(const Site *site, const Node *subnet, const json_t *ip, GHashTable *claims)
{
    if (json_object_get(ip, "public") && is_private(subnet)) {
        Site public = site_below(site, "public");
        site_report(&public, "a public address needs a public subnet, and %s is not",
                    subnet->object->address);
    }

    const char *address = json_text(ip, "private.address");
    if (!address)
        return;
    Site private = site_below(site, "private.address");
    const char *shown = site->node->hushed ? "it" : address;
    if (text_of(subnet, "range") && !cidr_contains(range_of(subnet), cidr_of(address)))
        site_report(&private, "%s is outside %s (%s)", shown, subnet->object->address,
                    shown_range(subnet));

    const char *key = subnet->object->address;
    const Node *other = claim(claims, site->node, g_strjoin(" ", "address", key, address, NULL));
    if (other)
        site_report(&private, "%s is used twice: %s has it too", shown, other->object->address);
}

static void check_vm(Resolver *resolver, Node *vm, GHashTable *claims)
{
    const char *name;
    json_t *nic, *disk;

    json_object_foreach (json_object_get(vm->object->properties, "nics"), name, nic) {
        const Node *subnet = reference_follow(resolver, nic, "subnet");
        json_each (ip, subnet ? json_object_get(nic, "ips") : NULL) {
            g_autofree char *path = g_strdup_printf("nics.%s.ips.%zu", name, ip_at);
            Site site = site_of(resolver, vm, path);
            check_ip(&site, subnet, ip, claims);
        }
    }
    json_object_foreach (json_object_get(vm->object->properties, "disks"), name, disk) {
        const char *address = json_text(disk, "disk");
        const Node *other = address ? claim(claims, vm, g_strdup(address)) : NULL;
        g_autofree char *path = g_strdup_printf("disks.%s.disk", name);
        Site site = site_of(resolver, vm, path);
        if (other)
            site_report(&site, "%s is attached to %s already", address, other->object->address);
    }
}

/* Nodes fetch their images, and the venue writes the rules that their traffic needs. */
static void check_node_subnet(const Site *site, const Node *subnet)
{
    const char *scope = text_of(subnet, "scope"), *address = subnet->object->address;
    if (scope && !same(scope, "private-with-internet"))
        site_report(site, "nodes need subnets that are private-with-internet, and %s is not",
                    address);
    if (text_of(subnet, "firewall"))
        site_report(site, "%s has a firewall, which no venue would apply to a cluster's nodes",
                    address);
}

static void check_managed(Resolver *resolver, Node *node)
{
    const json_t *subnets = json_object_get(node->object->properties, "subnets");
    Site site = site_of(resolver, node, "subnets");
    const char *network = NULL;

    json_each (address, node->object->readonly ? NULL : subnets) {
        const Node *subnet = g_hash_table_lookup(resolver->by_address, json_string_value(address));
        const char *own = text_of(subnet, "network");
        if (network && own && !same(own, network))
            site_report(&site, "%s is not in %s", subnet->object->address, network);
        network = network ? network : own;
        if (subnet && node_is(node, "managed.cluster"))
            check_node_subnet(&site, subnet);
    }
}

void checks_run(Resolver *resolver)
{
    g_autoptr(GHashTable) claims = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    check_subnets(resolver);
    array_each (Node, service, nodes_of(resolver, "networking.service"))
        check_service(resolver, service);
    array_each (Node, balancer, nodes_of(resolver, "networking.balancer"))
        check_balancer(resolver, balancer);
    array_each (Node, database, nodes_of(resolver, "managed.database"))
        check_managed(resolver, database);
    array_each (Node, cluster, nodes_of(resolver, "managed.cluster"))
        check_managed(resolver, cluster);
    array_each (Node, route, nodes_of(resolver, "networking.route"))
        check_route(resolver, route, claims);
    array_each (Node, vm, nodes_of(resolver, "compute.vm"))
        check_vm(resolver, vm, claims);
    array_each (Node, group, nodes_of(resolver, "compute.group"))
        check_vm(resolver, group, claims);
}
