/* What the class table cannot say: defaults that rest on other properties, and properties that
 * need or exclude each other. */
#include "common/model/charts.h"
#include "controller/language/resolver.h"

static void complete_region(const Site *site, json_t *properties)
{
    static const char *const places[] = {"country", "area", "state", "city", "aws", "azure", "gcp"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++)
        if (json_object_get(properties, places[i]))
            return;
    if (!site->node->object->broken && !json_object_get(properties, "venue"))
        site_refuse(site, "it needs a place, such as a country, or an id under aws, azure or gcp");
}

static void complete_protocol(const Site *site, json_t *properties)
{
    Site ports = site_below(site, "ports");
    json_each (entry, json_object_get(properties, "ports"))
        if (same(json_text(entry, "proto"), "icmp") && json_object_get(entry, "port")) {
            Site at = site_at(&ports, entry_at), port = site_below(&at, "port");
            site_refuse(&port, "icmp has no ports; leave it out");
        }
}

static void default_network(const Site *site, json_t *properties)
{
    const Resolver *resolver = site->resolver;
    const char *first = json_string_value(json_array_get(json_at(properties, "subnets"), 0));
    const Node *subnet = first ? g_hash_table_lookup(resolver->by_address, first) : NULL;
    Node *network =
        subnet ? reference_follow(resolver, subnet->object->properties, "network") : NULL;

    Site at = site_below(site, "network");
    if (subnet && !network && subnet->object->broken)
        site_give_up(site);
    else if (!network)
        network = reference_sole(&at, "networking.network");
    if (!network)
        return;

    const Property *property = property_find(site->node->declaration->class->properties, "network");
    json_object_set(properties, "network", network->address);
    node_link(site->node, (Link){network, property, at.path});
}

static void complete_balancer(const Site *site, json_t *properties)
{
    const Object *object = site->node->object;
    if (!object->broken && !object->readonly && !json_object_get(properties, "network"))
        default_network(site, properties);

    json_each (route, json_object_get(properties, "routes"))
        if (!json_object_get(route, "to") && !object->broken)
            json_object_set(route, "to", json_object_get(route, "from"));
}

/* Whether venue.PROVIDER holds one of `keys`, for the provider in use or, if that is not known,
 * for any. */
static bool venue_gives(const Site *site, const json_t *properties, const char *const *keys)
{
    const char *in_use = site->resolver->inputs->provider, *provider;
    json_t *venue;
    json_object_foreach (json_object_get(properties, "venue"), provider, venue)
        for (const char *const *key = keys; *key; key++)
            if (json_object_get(venue, *key) && (!in_use || same(in_use, provider)))
                return true;
    return false;
}

static void complete_image(const Site *site, json_t *properties)
{
    const Object *object = site->node->object;
    if (!object->broken && !object->readonly && !json_at(properties, "os") &&
        !json_at(properties, "publisher") &&
        !venue_gives(site, properties, (const char *[]){"image_id", "image", NULL}))
        site_refuse(site,
                    "it needs an os, a publisher with its product, or this venue's own image");
}

static void complete_private_address(const Site *site, json_t *private)
{
    bool addressed = json_object_get(private, "address");
    if (!json_object_get(private, "type"))
        json_object_set_new(private, "type", json_string(addressed ? "static" : "dynamic"));
    else if (addressed && same(json_text(private, "type"), "dynamic"))
        site_refuse(site, "a dynamic address is the venue's to choose; make its type static");
}

void complete_vm(const Site *site, json_t *properties)
{
    static const char *const types[] = {"instance_type", "vm_size", "machine_type", NULL};
    const Object *object = site->node->object;
    if (object->readonly)
        return;
    if (!object->broken && !json_at(properties, "cores") && !json_at(properties, "memory") &&
        !venue_gives(site, properties, types))
        site_refuse(site, "it needs cores and memory, or this venue's own machine type");

    const char *name;
    json_t *nic;
    json_object_foreach (json_object_get(properties, "nics"), name, nic)
        json_each (ip, json_object_get(nic, "ips")) {
            g_autofree char *path = g_strdup_printf("nics.%s.ips.%zu.private.address", name, ip_at);
            Site at = site_of(site->resolver, site->node, path);
            complete_private_address(&at, json_object_get(ip, "private"));
        }
}

static void complete_blobstore(const Site *site, json_t *properties)
{
    Object *object = site->node->object;
    if (object->readonly)
        return;
    const char *policy =
        json_text_or(properties, "namepolicy", object->exact_name ? "exact" : "auto");
    object->exact_name = same(policy, "exact");
    json_put_text(properties, "namepolicy", policy);
}

static void complete_secret(const Site *site, json_t *properties)
{
    const Object *object = site->node->object;
    Site generate = site_below(site, "generate");
    if (json_is_false(json_at(properties, "generate")) && !object->readonly)
        site_refuse(&generate, "it can only be true; leave it out, and give a value");
}

static void expect_version(const Site *site, const json_t *properties, const char *pattern,
                           const char *problem)
{
    const char *version = json_text(properties, "version");
    Site at = site_below(site, "version");
    at.concealed = site->node->hushed;
    if (version && !g_regex_match_simple(pattern, version, G_REGEX_DOLLAR_ENDONLY, 0))
        site_refuse_value(&at, version, problem);
}

static void complete_database(const Site *site, json_t *properties)
{
    const char *engine = json_text(properties, "engine");
    if (same(engine, "postgresql"))
        expect_version(site, properties, "^[1-9][0-9]$", "is no major version, such as 16");
    if (same(engine, "mysql"))
        expect_version(site, properties, "^[1-9][0-9]?\\.[0-9]$",
                       "is no major version, such as \"8.0\" or \"8.4\"");
}

static void complete_cluster(const Site *site, json_t *properties)
{
    expect_version(site, properties, "^1\\.[1-9][0-9]$", "is no minor version, such as \"1.33\"");
    Site pools = site_below(site, "pools");

    const char *name;
    json_t *pool;
    json_object_foreach (json_at(properties, "pools"), name, pool) {
        Site at = site_below(&pools, name);
        complete_bounds(&at, pool);
    }
}

static void complete_check(const Site *site, json_t *properties)
{
    Object *object = site->node->object;
    const Node *target = reference_follow(site->resolver, properties, "target");
    Site port = site_below(site, "port"), address = site_below(site, "address");
    if (object->readonly) {
        Site readonly = site_below(site, "readonly");
        site_refuse(&readonly, "a check is nothing that could exist already");
    }
    if (!target)
        return;
    g_ptr_array_add(object->after, target->object);
    if (json_at(properties, "address") && !node_is(target, "compute.vm"))
        site_refuse(&address, "only a VM has two to choose from; leave it out");
    if (!json_at(properties, "port") && !object->broken && !node_is(target, "managed.database"))
        site_refuse(&port, "it is required");
}

static void complete_http_check(const Site *site, json_t *properties)
{
    const char *path = json_text_or(properties, "path", "/");
    if (*path != '/' ||
        path[strspn(path, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "-._~!$&'()*+,;=:@/?%")]) {
        Site at = site_below(site, "path");
        site_refuse(&at, "it must begin with /, and be escaped as in a URL");
    }
    if (!json_at(properties, "port"))
        json_object_set_new(
            properties, "port",
            json_integer(same(json_text(properties, "protocol"), "https") ? 443 : 80));
    complete_check(site, properties);
}

static void complete_chart(const Site *site, json_t *properties)
{
    const char *url = json_text(properties, "chart"), *version = json_text(properties, "version");
    const Site chart = site_below(site, "chart"), at_version = site_below(site, "version");
    if (!url || site->node->object->broken)
        return;
    if (!chart_url_is_plain(url))
        site_refuse(&chart, "it must be an oci, https or http URL with a path, a host in lower "
                            "case, and no user, query, escape or segment that begins with a dot");
    else if (chart_is_archive(url) && version)
        site_refuse(&at_version, "an archive is one version already; leave it out");
    else if (!chart_is_archive(url) && !version)
        site_refuse(&at_version, "it is required");
    else if (version &&
             !g_regex_match_simple("\\Av?[0-9]+\\.[0-9]+\\.[0-9]+([-+][-+.0-9A-Za-z]+)?\\z",
                                   version, 0, 0))
        site_refuse(&at_version, "it must be one exact version, such as 1.2.3");
}

static void complete_manifest(const Site *site, json_t *properties)
{
    const Site objects = site_below(site, "objects");
    const json_t *written = site->node->object->broken ? NULL : json_at(properties, "objects");
    json_each (object, written) {
        const Site at = site_at(&objects, object_at);
        const char *version = json_text_or(object, "apiVersion", "");
        if (!json_text(object, "kind") || !json_at(object, "metadata.name") || !*version)
            site_refuse(&at, "it needs apiVersion, kind and metadata.name");
        else if (!g_regex_match_simple("\\A([a-z0-9][-a-z0-9.]*/)?[a-z0-9]+\\z", version, 0, 0))
            site_refuse(&at, "its apiVersion must look like v1 or apps/v1");
    }
}

static const struct {
    const char *class;
    void (*complete)(const Site *site, json_t *properties);
} completions[] = {
    {"location.region", complete_region},
    {"networking.protocol", complete_protocol},
    {"networking.balancer", complete_balancer},
    {"compute.image", complete_image},
    {"compute.vm", complete_vm},
    {"compute.group", complete_group},
    {"compute.function", complete_function},
    {"storage.blobstore", complete_blobstore},
    {"check.tcp", complete_check},
    {"check.http", complete_http_check},
    {"security.secret", complete_secret},
    {"managed.database", complete_database},
    {"managed.cluster", complete_cluster},
    {"software.chart", complete_chart},
    {"software.manifest", complete_manifest},
};

/* Without this, an author who forgot `readonly` would get a second one. */
static void check_venue_ids(const Site *site, const Object *object)
{
    const char *provider;
    json_t *venue;
    json_object_foreach (json_object_get(object->properties, "venue"), provider, venue) {
        if (object->readonly || !json_object_get(venue, "id"))
            continue;
        g_autofree char *path = g_strdup_printf("venue.%s.id", provider);
        Site at = site_below(site, path);
        site_refuse(&at, "only what exists already has an id; add readonly: true");
    }
}

static void follow_links(Resolver *resolver, Node *node)
{
    link_each (link, node) {
        const Object *target = link->target->object;
        if (!link->property)
            continue;
        if (same(link->property->name, "depends_on"))
            g_ptr_array_add(node->object->after, (Object *)target);
        if (link->property->owned && target->readonly && !target->broken) {
            Site site = site_of(resolver, node, link->path);
            site_refuse(&site, "%s is readonly, and only the blueprint's own can stand here",
                        target->written);
        }
    }
}

void complete(Resolver *resolver, Node *node)
{
    Site site = site_of(resolver, node, NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(completions); i++)
        if (node_is(node, completions[i].class))
            completions[i].complete(&site, node->object->properties);
    check_venue_ids(&site, node->object);
    follow_links(resolver, node);
}
