/* What the language refuses, and in which words. */
#include "blueprints.h"

#define FIREWALL(rule) NETWORKING("firewall: {f: {rules: [" rule "]}}")
#define ADDRESS(address) "nics: {a: {ips: {private: {address: " address "}}}}"
#define SECRET_VARIABLE "variables: {key: {type: secret, default: hunter2}}\n"
#define TWO_PLACES                                                                                 \
    "location: {region: {away: {aws: eu-west-1}}, folder: {a: {region: home}, b: {region: "        \
    "away}}}\n"

/* Each blueprint has one fault. */
typedef struct {
    const char *blueprint, *finding;
} Case;

static size_t count_broken(const Design *design)
{
    size_t broken = 0;
    array_each (const Object, object, design->objects)
        broken += object->broken;
    return broken;
}

static void check_case(const Case *row, bool breaks)
{
    g_auto(Resolved) resolved = resolve(row->blueprint);
    assert_contains(resolved.report, row->finding);
    if (resolved.findings->count != 1 || (count_broken(resolved.design) > 0) != breaks)
        fail_msg("%s\n broke %zu objects with\n%s", row->blueprint, count_broken(resolved.design),
                 resolved.report);
}

#define DATABASE(properties) "managed: {database: {d: {" properties "}}}\n"
#define CLUSTER(properties) "managed: {cluster: {c: {subnets: apps, " properties "}}}\n"

TEST(managed_services_and_their_secrets_are_checked)
{
    static const Case cases[] = {
        {DATABASE("engine: postgres, version: '16.4', subnets: apps"), "is no major version"},
        {DATABASE("engine: mysql, version: 8, subnets: apps"), "is no major version"},
        {DATABASE("engine: mysql, version: '8.4', subnets: []"), "subnets: it"},
        {DATABASE("engine: mysql, version: '8.4', subnets: apps")
             DISK("size: 1, tags: {p: ((managed.database.d.password))}"),
         "the password of a managed.database is a secret"},
        {CLUSTER("version: '1.33.1'"), "is no minor version"},
        {CLUSTER("version: '1.33', pools: {p: {min: 3, max: 2}}"), "pools.p.max: it is below min"},
        {CLUSTER("version: '1.33'"), "nodes need subnets that are private-with-internet"},
        {DATABASE("engine: mysql, subnets: apps"), "version: it is required"},
        {NETWORKING(
             "network: {b: {range: 10.1.0.0/16}}, subnet: {b: {range: 10.1.0.0/24, network: b}}")
             DATABASE("engine: mysql, version: '8.4', subnets: [apps, b]"),
         "networking.subnet.b is not in networking.network.core"},
        {NETWORKING("firewall: {f: }, subnet: {apps: {firewall: f, scope: private-with-internet}}")
             CLUSTER("version: '1.33'"),
         "networking.subnet.apps has a firewall"},
        {"security: {secret: {s: {generate: false}}}", "generate: it can only be true"},
        {"security: {secret: {s: {generate: true, value: x}}}", "cannot stand beside generate"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Resolved) resolved = resolve(cases[i].blueprint);
        assert_contains(resolved.report, cases[i].finding);
    }
}

#define GROUP(properties) "compute: {group: {g: {cores: 1, image: linux, " properties "}}}\n"
#define FUNCTION(properties) "compute: {function: {f: {runtime: nodejs22, " properties "}}}\n"

TEST(groups_and_functions_are_checked)
{
    static const Case cases[] = {
        {GROUP("min: 3, max: 2"), "max: it is below min"},
        {GROUP("nics: {a: {}, b: {}}"), "nics: the VMs of a group have exactly one"},
        {GROUP("nics: {a: {ips: [{}, {}]}}"), "have one address each"},
        {GROUP("nics: {a: {ips: [{private: {address: 10.0.1.9}}]}}"), "addresses are dynamic"},
        {GROUP("nics: {a: {ips: {public: static}}}"), "addresses are dynamic"},
        {GROUP("nics: {a: {}, b: {subnet: x}}"), "names no networking.subnet"},
        {GROUP("disks: {d: {disk: data}}") DISK("size: 1"), "cannot share one"},
        {FUNCTION("code: x, handler: 'a; b'"), "handler: it must be the bare name"},
        {FUNCTION("code: x, http: \"/a'b\""), "http.path: it must be / or a plain path"},
        {FUNCTION("code: x, environment: {AWS_REGION: x}"), "a venue keeps this name"},
        {FUNCTION("code: x, environment: {a-b: x}"), "its name must be a letter"},
        {FUNCTION("code: ((key))") SECRET_VARIABLE, "code: it cannot hold a secret"},
        {FUNCTION("code: x, access: b") "storage: {blobstore: {b: {readonly: true}}}",
         "access: storage.blobstore.b is readonly"},
        {FUNCTION("code: x, access: s") "security: {secret: {s: {readonly: true}}}",
         "access: security.secret.s is readonly"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(Resolved) resolved = resolve(cases[i].blueprint);
        assert_contains(resolved.report, cases[i].finding);
    }
}

#define CHART(properties) "software: {chart: {c: {" properties "}}}\n"
#define VALUES(values) CHART("chart: 'oci://r.example/c', version: 1.2.3, values: {" values "}")
#define MANIFEST(object) "software: {manifest: {m: {objects: [{" object "}]}}}\n"
#define CHECK(properties) "check: {tcp: {c: {" properties "}}}\n"

TEST(software_and_checks_are_checked)
{
    static const Case cases[] = {
        {CHART(""), "chart: it is required"},
        {CHART("chart: 'ftp://r.example/c'"), "chart: it must be an oci, https or http URL"},
        {CHART("chart: 'https://r.example/c.tgz', version: 1.2.3"), "one version already"},
        {VALUES("a: \"a\\0b\""), "values.a: it holds a NUL"},
        {"variables: {k: {default: a}}\n" VALUES("a: 1, ((k)): 2"), "comes to the same text"},
        {MANIFEST("apiVersion: v1, metadata: {name: a}"), "objects.0: it needs apiVersion, kind"},
        {MANIFEST("apiVersion: v1, kind: Pod"), "it needs apiVersion, kind"},
        {MANIFEST("kind: Pod, metadata: {name: a}"), "it needs apiVersion, kind"},
        {MANIFEST("apiVersion: ../v1, kind: Pod, metadata: {name: a}"), "must look like v1"},
        {MANIFEST("kind: ((x))"), "names no variable"},
        {VM("") CHECK("target: web, port: 0"), "port: \"0\" is not a whole number"},
        {VM("") CHECK("target: web, port: 1, timeout: soon"), "is not a duration"},
        {NETWORKING("balancer: {b: {scope: private}}") CHECK("target: b, port: 1, address: public"),
         "address: only a VM has two"},
    };
    for (EACH_ROW(row, cases))
        check_case(row, true);
}

TEST(an_object_that_cannot_be_read_is_broken)
{
    static const Case cases[] = {
        {DISK(""), "storage.disk.data: size: it is required"},
        {"storage: {disk: {data: 5}}", "storage.disk.data: it must be a mapping"},
        {DISK("size: 2 GBs"), "size: \"2 GBs\" is not a size"},
        {DISK("size: 0"), "is not a size"},
        {DISK("size: 1e400 GB"), "is not a size"},
        {DISK("size: 1.2.3"), "is not a size"},
        {DISK("size: 9999999999 TiB"), "is not a size"},
        {DISK("size: 1, zone: 1001"), "is not the number of a zone"},
        {DISK("size: 1, tags: {tranches: a, '': b}"), "a tag needs a key"},
        {DISK("size: 1, tags: {((k)): b}"), "((k)) names no variable"},
        {"variables: {k: {default: a}}\n" DISK("size: 1, tags: {a: 1, ((k)): 2}"), "the same key"},
        {DISK("size: 1, depends_on: [x.y]"), "names no object"},
        {VM(ADDRESS("'fd00::1'")), "is IPv6"},
        {VM(ADDRESS("10.0.0.0/24")), "is not an IPv4 address"},
        {NETWORKING(
             "service: {s: {port: 80, protocol: http, health_check: {healthy_responses: '200,'}}}"),
         "is not a list of HTTP status codes"},
        {NETWORKING("route: {r: {to: 0.0.0.0/0, via: networking.subnet.apps}}"),
         "names no compute.vm"},
        {FIREWALL("{from: compute.vm.web}"), "names no networking"},
        {"networking: {network: , subnet: , balancer: {b: {scope: private}}}",
         "the blueprint has no networking.network"},
        {NETWORKING("subnet: {apps: {network: x}}, balancer: {b: {scope: private, subnets: apps}}"),
         "names no networking.network"},
        {NETWORKING("network: {b: {range: 10.1.0.0/16}}, subnet: {old: {readonly: true}}, "
                    "balancer: {b: {scope: private, subnets: old}}"),
         "networking.balancer.b: network: it is needed"},
        {NETWORKING("service: {s: {port: ((networking.service.s.port)), protocol: http}}"),
         "the object's own port"},
        {DISK("size: [1, 2]"), "size: it must be a single value, not a list"},
        {DISK("size: 1, type: nvme"), "type: \"nvme\" is not ssd or hdd"},
        {DISK("size: 1, zone: 0"), "the first is 1"},
        {DISK("size: 1, name: \"a\\0b\""), "name: it holds a NUL"},
        {DISK("size: 1, count: 1001"), "count: \"1001\" is not a whole number from 0 to 1000"},
        {DISK("size: 1, count: ''"), "count: it is required"},
        {DISK("size: big, count: 50"), "storage.disk.data: size:"},
        {DISK("size: ((count))"), "only in an object that has a count"},
        {DISK("size: 1, count: ((networking.subnet.apps.name))"), "cannot rest on another object"},
        {DISK("size: 1, tags: {Tranche_Owner: me}"), "tags.Tranche_Owner: keys that begin with"},
        {"variables: {k: {default: tranche-key}}\n" DISK("size: 1, tags: {((k)): x}"), "reserved"},
        {DISK("size: 1, venue: {aws: {id: vol-1}}"), "venue.aws.id: only what exists already"},
        {SUBNET("range: 'fd00::/64'"), "is IPv6, which is not supported"},
        {SUBNET("range: 10.0.0.1/24"), "has bits set past its prefix"},
        {SUBNET("range: 10.0.0/24"), "is not an IPv4 range"},
        {SUBNET("network: cor"), "\"cor\" names no networking.network; did you mean core?"},
        {SUBNET("network: compute.image.linux"), "names no networking.network"},
        {NETWORKING("network: {b: {range: 10.1.0.0/16}}, subnet: {apps: {network: }}"),
         "network: it is needed, since there is more than one networking.network"},
        {NETWORKING("protocol: {p: {ports: 90-80}}"), "ports.0.port: \"90-80\" is not a port"},
        {NETWORKING("protocol: {p: {ports: {port: 8, proto: icmp}}}"), "icmp has no ports"},
        {NETWORKING("protocol: {p: {ports: {port: }}}"), "port: it is empty"},
        {FIREWALL("{protocols: [], to: self}"), "rules.0.protocols: it is empty"},
        {FIREWALL("{from: '', to: self}"), "rules.0.from: it is empty"},
        {FIREWALL("null"), "rules.0: it is empty"},
        {FIREWALL("{from: app}"), "did you mean apps?"},
        {NETWORKING("subnet: {core: {range: 10.0.1.0/24}}, firewall: {f: {rules: {to: core}}}"),
         "could mean networking.network.core or networking.subnet.core"},
        {NETWORKING("subnet: {any: {range: 10.0.1.0/24}}, firewall: {f: {rules: {to: any}}}"),
         "could mean networking.subnet.any or 0.0.0.0/0"},
        {NETWORKING("route: {r: {to: 0.0.0.0/0, via: compute.vm.nat}}"), "names no compute.vm"},
        {"compute: {image: {linux: {os: , venue: {azure: {image: x}}}}}", "it needs an os"},
        {"compute: {vm: {web: {image: linux}}}", "it needs cores and memory"},
        {VM("disks: {a: }"), "disks.a.size: it is required unless disk is given"},
        {DISK("size: 1") VM("disks: {a: {disk: data, size: 2}}"), "cannot stand beside disk"},
        {DISK("readonly: true") VM("disks: {a: {disk: data}}"), "storage.disk.data is readonly"},
        {"security: {secret: {s: {readonly: true}}}\n" VM("configure: {secrets: s}"),
         "configure.secrets: security.secret.s is readonly"},
        {VM("nics: {a/b: }"), "a key cannot hold dots, slashes or spaces"},
        {VM("nics: {a: {ips: {private: {type: dynamic, address: 10.0.0.9}}}}"), "make its type"},
        {DISK("size: 1, count: 2") VM("disks: {a: {disk: data}}"), "name a copy, as in data-1"},
        {DISK("size: 1, count: 0") VM("disks: {a: {disk: data}}"), "has a count of 0"},
        {"variables: {size: {default: 1}}\n" DISK("size: ((siez))"), "did you mean size?"},
        {"variables: {gb: }\n" DISK("size: ((gb))"), "variables.gb: it has no value"},
        {SECRET_VARIABLE DISK("size: 1, tags: {a: ((key))}"), "((key)) is a secret"},
        {SECRET_VARIABLE DISK("size: 1, name: ((key))"), "((key)) is a secret"},
        {DISK("size: 1, name: ((networking.subnet.apps.id))"), "only the venue knows the id"},
        {DISK("size: 1, name: ((networking.subnet.apps.rang))"), "did you mean range?"},
        {DISK("size: 1, name: ((networking.subnet.apps))"), "needs an attribute"},
        {DISK("size: 1, name: ((storage.disk.data.name))"), "the object's own name"},
        {SUBNET("depends_on: web") VM(""),
         "compute.vm.web: it is in a dependency cycle: compute.vm.web -> networking.subnet.apps -> "
         "compute.vm.web"},
        {VM("count: 9, tags: {a: ((compute.vm.web.id))}"), "dependency cycle"},
        {"storage: {disk: {a: {size: 1, name: ((storage.disk.b.name))}, b: {size: 1, name: "
         "((storage.disk.a.name))}}}",
         "dependency cycle"},
        {"location: ", "location: the blueprint does not say where"},
        {"location: {region: {home: }}", "it needs a place"},
        {"location: {region: {away: {aws: eu-west-1}}}", "more than one location.region"},
        {TWO_PLACES, "networking.network.core: folder: it is needed"},
        {TWO_PLACES NETWORKING("network: {core: {folder: a}}, subnet: {apps: {folder: b}}"),
         "network: networking.network.core is in location.region.home, but this is in"},
    };
    for (EACH_ROW(row, cases))
        check_case(row, true);
}

#define X32 "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"
#define X256 X32 X32 X32 X32 X32 X32 X32 X32
#define SERVICES "service: {a: {port: 80, protocol: http}, b: {port: 80, protocol: http}}"

TEST(other_faults_leave_the_objects_whole)
{
    static const Case cases[] = {
        {"netwrking: {}", "netwrking: there is no such section; did you mean networking?"},
        {NETWORKING("subnets: {}"),
         "networking: subnets: there is no such class; did you mean subnet?"},
        {SUBNET("scoep: public"), "apps: scoep: there is no such key; did you mean scope?"},
        {SUBNET("xxxxxxxxx: 1"), "the nearest is"},
        {VM("count: 3, nics: {a: {subent: apps}}"), "compute.vm.web: nics.a.subent:"},
        {DISK("count: 0, sise: 1"), "did you mean size?"},
        {"storage: [disk]", "storage: it must be a mapping"},
        {"storage: {disk: {my disk: {size: 1}}}", "a key cannot hold dots, slashes or spaces"},
        {"storage: {disk: {a.b: {size: 1}}}", "a key cannot hold dots"},
        {"storage: {disk: {'': {size: 1}}}", "a key must have 1 to"},
        {"storage: {disk: {" X256 ": {size: 1}}}", "a key must have 1 to"},
        {"storage: {disk: {((a)): {size: 1}}}", "a key cannot hold a variable"},
        {"variables: {a: {type: boolean, default: 2}}", "default: it is not true or false"},
        {"outputs: {'': a}", "a Secret's key"},
        {"outputs: {.: a}", "a Secret's key"},
        {"outputs: {..data: a}", "a Secret's key"},
        {"outputs: {" X256 ": a}", "a Secret's key"},
        {NETWORKING("service: {a: {port: 80, protocol: http, health_check: {path: up}}}"),
         "health_check.path: it must begin with /"},
        {NETWORKING("network: {b: {range: 10.1.0.0/16}}, subnet: {old: {readonly: true}}, "
                    "balancer: {b: {scope: private, network: b, subnets: [old, apps]}}"),
         "networking.subnet.apps is not in networking.network.b"},
        {"storage: {disk: {a: {size: 1, count: 2}, a-2: {size: 1}}}", "would be storage.disk.a-2"},
        {"variables: {a: {type: float}}", "variables.a: type: it is not string, integer"},
        {"variables: {a: {type: integer, default: x}}", "default: it is not a whole number"},
        {"presets: {venue: {awz: {}}}", "did you mean aws?"},
        {"presets: {venue: {gcp: {a: 1}}}", "presets.venue.gcp: a: there is no such variable"},
        {"outputs: {a b: c}", "outputs: a b: a Secret's key"},
        {"outputs: {a: ((compute.vm.web.id))}", "names no compute.vm"},
        {SUBNET("range: 10.1.0.0/24"),
         "apps: range: 10.1.0.0/24 is outside networking.network.core (10.0.0.0/16)"},
        {NETWORKING("subnet: {b: {range: 10.0.0.128/25}}"),
         "networking.subnet.b: range: 10.0.0.128/25 overlaps networking.subnet.apps (10.0.0.0/24)"},
        {SUBNET("count: 40"), "overlaps networking.subnet.apps-1"},
        {NETWORKING("network: {core: {scope: private}}, subnet: {apps: {scope: public}}"),
         "scope: it cannot be public"},
        {NETWORKING("network: {core: {scope: private}}, balancer: {b: {scope: public}}"),
         "scope: it cannot be public"},
        {NETWORKING("balancer: {b: {scope: public, subnets: apps}}"), "needs public subnets"},
        {NETWORKING(SERVICES ", balancer: {b: {scope: public, routes: [a, b]}}"),
         "routes.1.from: another route, from networking.service.a, listens on the same port"},
        {NETWORKING("service: {a: {port: 443, protocol: https}}, balancer: {b: {scope: public, "
                    "routes: a}}"),
         "needs a certificate"},
        {NETWORKING("service: {a: {port: 80, protocol: http, health_check: {interval: 5}}}"),
         "health_check.timeout: it must be below the interval"},
        {NETWORKING("route: {r: {count: 2, to: 0.0.0.0/0, via: internet}}"), "same subnet"},
        {VM(ADDRESS("10.0.1.9")), "nics.a.ips.0.private.address: 10.0.1.9 is outside"},
        {VM("count: 3, " ADDRESS("10.0.0.9")), "10.0.0.9 is used twice: compute.vm.web-1 has it"},
        {VM("nics: {a: {ips: {public: static}}}"), "a public address needs a public subnet"},
        {DISK("size: 1") VM("count: 2, disks: {a: {disk: data}}"), "attached to compute.vm.web-1"},
    };
    for (EACH_ROW(row, cases))
        check_case(row, false);
}

TEST(faults_are_reported_together_and_break_only_what_rests_on_them)
{
    g_autoptr(json_t) values = value_of("{stray: 1}");
    g_auto(Resolved) resolved =
        resolve_with(NETWORKING("subnet: {bad: {range: x}, apps: {firewall: f, range: "
                                "10.9.0.0/24}}, firewall: {f: {rules: {from: bad}}}")
                         VM("nics: {a: {subnet: apps}}") DISK("size: 1, typo: 2"),
                     (Inputs){"aws", values});

    assert_int_equal(resolved.findings->count, 4);
    assert_contains(resolved.report, "values: stray: there is no such variable");
    assert_contains(resolved.report, "is outside");
    assert_true(object_at(&resolved, "compute.vm.web")->broken);
    assert_int_equal(count_broken(resolved.design), 4);
}

TEST(a_blueprint_is_a_mapping)
{
    g_autoptr(json_t) list = value_of("[storage]");
    g_auto(Resolved) resolved = resolve_json(list, (Inputs){0});
    assert_string_equal(resolved.report, "it must be a mapping of keys to values, not a list");
}

TEST(no_finding_quotes_a_secret)
{
    static const char *const cases[] = {
        DISK("size: ((word))"),
        DISK("size: 1, count: ((word))"),
        DISK("size: 1, depends_on: ((word))"),
        DISK("size: 1, name: ((word))") SUBNET("scope: ((storage.disk.data.name))"),
        SUBNET("range: ((range))"),
        SUBNET("range: ((address))/8"),
        NETWORKING("network: {core: {range: ((range))}}"),
        VM(ADDRESS("((address))")),
        VM("configure: {admin: {password: a((hunter2))}}"),
        VM("configure: {userdata: {content: [hunter2]}}"),
        "security: {secret: {s: {value: {hunter2: hunter2}}}}",
        VM("configure: {admin: {password: a,hunter2}}"),
        "variables: {word: {type: integer}}",
        "variables: {key: {type: secret, default: [hunter2]}}",
    };
    g_autoptr(json_t) values = value_of("{word: hunter2, range: 77.0.0.0/8, address: 77.0.0.1}");
    g_autoptr(json_t) variables = value_of("variables: {word: {}, range: {}, address: {}}");

    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) blueprint = blueprint_with(*row);
        json_object_update_missing(json_child(blueprint, "variables"),
                                   json_at(variables, "variables"));
        g_auto(Resolved) resolved = resolve_json(blueprint, (Inputs){"aws", values, values});
        if (resolved.findings->count != 1 || strstr(resolved.report, "hunter2") ||
            strstr(resolved.report, "77."))
            fail_msg("%s\n gave %s", *row, resolved.report);
    }
}

/* Blobstores b0, b1 and so on, each with `format` and the number of the next. */
static json_t *many(int count, const char *format)
{
    json_t *blueprint = value_of("location: {region: {home: {country: usa}}}");
    json_t *objects = json_child(json_child(blueprint, "storage"), "blobstore");
    for (int i = 0; i < count; i++) {
        g_autofree char *key = g_strdup_printf("b%d", i);
        g_autofree char *body = g_strdup_printf(format, (i + 1) % count);
        json_object_set_new(objects, key, json_from_text(body));
    }
    return blueprint;
}

TEST(a_cycle_of_all_objects_is_one_short_finding)
{
    g_autoptr(json_t) blueprint = many(9999, "{\"depends_on\": \"storage.blobstore.b%d\"}");
    g_auto(Resolved) resolved = resolve_json(blueprint, (Inputs){0});
    assert_int_equal(resolved.findings->count, 1);
    assert_contains(resolved.report, "(9987 more) -> storage.blobstore.b0");
    assert_int_equal(count_broken(resolved.design), 9999);
}

TEST(too_much_is_refused_before_any_object_is_made)
{
    g_autofree char *text = g_strnfill(100000, 'x');
    g_autofree char *heavy = g_strdup_printf("{\"count\": 1000, \"name\": \"%s%%d\"}", text);
    g_autoptr(json_t) numerous = many(10, "{\"count\": 1000, \"name\": \"%d\"}");
    g_autoptr(json_t) large = many(1, heavy);
    g_auto(Resolved) first = resolve_json(numerous, (Inputs){0});
    g_auto(Resolved) second = resolve_json(large, (Inputs){0});

    assert_contains(first.report, "10001 objects, and the limit is 10000");
    assert_contains(second.report, "larger than 64 MiB");
    assert_int_equal(first.design->objects->len + second.design->objects->len, 0);
}

TEST(variables_and_counts_cannot_grow_a_blueprint_without_bound)
{
    static const Case cases[] = {
        {"variables: {x: }\n" DISK("size: 1, name: ((x))((x))"), "longer than 1 MiB"},
        {"variables: {x: }\n" DISK("size: 1, count: 1000, tags: {a: ((x))}"), "larger than 64 MiB"},
        {"variables: {x: }\nstorage: {blobstore: {a: {count: 1000}, b: {count: 1000, depends_on: "
         "a}}}",
         "storage.blobstore.b: depends_on: with its counts worked in, the blueprint has more "
         "than "
         "300000 references"},
    };
    g_autofree char *text = g_strnfill(600000, 'x');
    g_autoptr(json_t) values = json_pack("{ss}", "x", text);

    for (EACH_ROW(row, cases)) {
        g_auto(Resolved) resolved = resolve_with(row->blueprint, (Inputs){"aws", values});
        assert_int_equal(resolved.findings->count, 1);
        assert_contains(resolved.report, row->finding);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(managed_services_and_their_secrets_are_checked),
        cmocka_unit_test(groups_and_functions_are_checked),
        cmocka_unit_test(software_and_checks_are_checked),
        cmocka_unit_test(an_object_that_cannot_be_read_is_broken),
        cmocka_unit_test(other_faults_leave_the_objects_whole),
        cmocka_unit_test(faults_are_reported_together_and_break_only_what_rests_on_them),
        cmocka_unit_test(a_blueprint_is_a_mapping),
        cmocka_unit_test(no_finding_quotes_a_secret),
        cmocka_unit_test(a_cycle_of_all_objects_is_one_short_finding),
        cmocka_unit_test(too_much_is_refused_before_any_object_is_made),
        cmocka_unit_test(variables_and_counts_cannot_grow_a_blueprint_without_bound),
    };
    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
