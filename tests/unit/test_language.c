/* What blueprints that have no fault resolve to. */
#include "blueprints.h"

#include "common/model/value.h"

#define PROTOCOL(ports) NETWORKING("protocol: {p: {ports: " ports "}}")
#define RULE(rule) NETWORKING("protocol: {p: {ports: 22}}, firewall: {f: {rules: " rule "}}")
#define WEB "service: {web: {port: 80, protocol: HTTP}}"

typedef struct {
    const char *blueprint, *address, *path, *expected;
} Case;

static void check_case(const Case *row)
{
    g_auto(Resolved) resolved = resolve(row->blueprint);
    assert_gives(row->blueprint, resolved.report, "");

    const Object *object = object_at(&resolved, row->address);
    g_autoptr(json_t) expected = value_of(row->expected);
    g_autofree char *found_text = json_to_text(json_at(object->properties, row->path));
    g_autofree char *expected_text = json_to_text(expected);
    assert_false(object->broken);
    assert_gives(row->blueprint, found_text, expected_text);
}

TEST(values_are_read_however_they_are_spelled)
{
    static const Case cases[] = {
        {DISK("size: 2 GB"), "storage.disk.data", "size", "2048"},
        {DISK("size: 64gb"), "storage.disk.data", "size", "65536"},
        {DISK("size: 2 TiB"), "storage.disk.data", "size", "2097152"},
        {DISK("size: 512 MB"), "storage.disk.data", "size", "512"},
        {DISK("size: 1.5 GB"), "storage.disk.data", "size", "1536"},
        {DISK("size: 0.6"), "storage.disk.data", "size", "615"},
        {DISK("size: '8'"), "storage.disk.data", "size", "8192"},
        {DISK("size: 8, type: HDD"), "storage.disk.data", "type", "hdd"},
        {DISK("size: 8, zone: 02"), "storage.disk.data", "zone", "'2'"},
        {DISK("size: 8, zone: us-west-2b"), "storage.disk.data", "zone", "us-west-2b"},
        {DISK("size: 8, zone: ''"), "storage.disk.data", "zone", NULL},
        {DISK("size: 8, tags: {a: 1, b: true, c: 18.04, d: }"), "storage.disk.data", "tags",
         "{a: '1', b: 'true', c: '18.04', d: ''}"},
        {"storage: {blobstore: {b: {public_read: 'True'}}}", "storage.blobstore.b", "public_read",
         "true"},
        {"location: {region: {home: {country: NO}}}", "location.region.home", "country", "'NO'"},
        {SUBNET("scope: Private_With_Internet"), "networking.subnet.apps", "scope",
         "private-with-internet"},
        {SUBNET("range: [10.0.1.0/24]"), "networking.subnet.apps", "range", "10.0.1.0/24"},
        {SUBNET("default_policy: allow"), "networking.subnet.apps", "default_policy",
         "{inbound: allow, outbound: allow}"},
        {SUBNET("default_policy: {outbound: false}"), "networking.subnet.apps", "default_policy",
         "{inbound: inherit, outbound: deny}"},
        {PROTOCOL("[22, {port: '8000 - 8080', proto: UDP}, {proto: icmp}, {port: all}]"),
         "networking.protocol.p", "ports",
         "[{proto: tcp, port: {first: 22, last: 22}}, {proto: udp, port: {first: 8000, last: "
         "8080}}, {proto: icmp}, {proto: tcp}]"},
        {RULE("{protocols: p, to: members}"), "networking.firewall.f", "rules",
         "[{protocols: [networking.protocol.p], from: 0.0.0.0/0, to: self}]"},
        {RULE("[{from: apps, to: core}, {from: 10.1.2.3, to: Internet}]"), "networking.firewall.f",
         "rules",
         "[{from: networking.subnet.apps, to: networking.network.core}, {from: 10.1.2.3/32, to: "
         "0.0.0.0/0}]"},
        {NETWORKING("service: {s: {port: '80', protocol: http, health_check: "
                    "{healthy_responses: '200-202,302, 303 - 304'}}}"),
         "networking.service.s", "health_check.healthy_responses", "200-202,302,303-304"},
        {NETWORKING("route: {r: {to: 0.0.0.0/0, via: tgw-0a1}}"), "networking.route.r", "via",
         "tgw-0a1"},
        {VM("") NETWORKING("route: {r: {to: 0.0.0.0/0, via: web}}"), "networking.route.r", "via",
         "compute.vm.web"},
    };
    for (EACH_ROW(row, cases))
        check_case(row);
}

TEST(what_is_left_out_gets_its_default)
{
    static const Case cases[] = {
        {"{}", "networking.network.core", "default_policy", "{inbound: deny, outbound: allow}"},
        {"{}", "networking.network.core", "scope", NULL},
        {"{storage: , outputs: , variables: , presets: }", "networking.subnet.apps", "scope",
         "private-no-internet"},
        {SUBNET("network: "), "networking.subnet.apps", "network", "networking.network.core"},
        {"storage: {blobstore: {b: }}", "storage.blobstore.b", "namepolicy", "auto"},
        {"storage: {blobstore: {b: {name: x}}}", "storage.blobstore.b", "namepolicy", "exact"},
        {NETWORKING(WEB), "networking.service.web", "health_check",
         "{path: /, interval: 30, timeout: 5, healthy_attempts: 5, healthy_responses: 200-399}"},
        {NETWORKING(WEB ", balancer: {b: {scope: public, purpose: testing, routes: {from: web}}}"),
         "networking.balancer.b", "routes",
         "[{from: networking.service.web, to: networking.service.web}]"},
        {NETWORKING("network: {other: {range: 10.1.0.0/16}}, balancer: {b: {scope: private, "
                    "subnets: apps}}"),
         "networking.balancer.b", "network", "networking.network.core"},
        {VM(""), "compute.vm.web", "nics",
         "primary: {subnet: networking.subnet.apps, ips: [{private: {type: dynamic}}]}"},
        {VM("nics: {a: {ips: {private: {address: 10.0.0.9}}}}"), "compute.vm.web", "nics.a.ips",
         "[{private: {type: static, address: 10.0.0.9}}]"},
        {DISK("size: 1") VM("disks: {a: {size: 1}, b: {disk: data}}"), "compute.vm.web", "disks",
         "{a: {size: 1024, type: ssd}, b: {disk: storage.disk.data}}"},
        {DISK("size: 1") VM("disks: {b: {disk: data, size: }}"), "compute.vm.web", "disks.b",
         "{disk: storage.disk.data}"},
        {SUBNET("scope: private-with-internet") "managed: {cluster: {c: {version: '1.33', subnets: "
                                                "apps, pools: {}}}}",
         "managed.cluster.c", "pools.general.max", "1"},
        {"compute: {group: {g: {readonly: true}}}", "compute.group.g", "max", NULL},
        {"compute: {image: {old: {readonly: true}}}", "compute.image.old", "os", NULL},
        {"location: {region: {home: {country: , venue: {aws: {}}}}}", "location.region.home",
         "country", NULL},
        {"security: {secret: {s: {readonly: true, generate: false}}}", "security.secret.s", "value",
         NULL},
        {"managed: {cluster: {c: {readonly: true, subnets: apps}}}", "managed.cluster.c", "pools",
         NULL},
        {NETWORKING("subnet: {old: {readonly: true}}") "managed: {database: {d: {engine: postgres, "
                                                       "version: 16, subnets: [apps, old]}}}\n"
                                                       "check: {tcp: {c: {target: d}}}",
         "check.tcp.c", "port", NULL},
        {NETWORKING("subnet: {old: {readonly: true}}"), "networking.subnet.old", "scope", NULL},
    };
    for (EACH_ROW(row, cases))
        check_case(row);
}

TEST(references_in_text_are_worked_in)
{
    static const Case cases[] = {
        {"variables: {gb: {type: integer, default: '04'}}\n" VM("memory: (( gb )) GB"),
         "compute.vm.web", "memory", "4096"},
        {"variables: {a: {default: ((b))}, b: {default: x}}\n" VM("tags: {((b)): ((a))}"),
         "compute.vm.web", "tags", "{x: ((b))}"},
        {"variables: {a: {default: x}}\n" VM(
             "configure: {userdata: {content: '$((i + 1)) $((i)) ((a.b)) (((a)))'}}"),
         "compute.vm.web", "configure.userdata.content", "$((i + 1)) $((i)) ((a.b)) (x)"},
        {VM("name: www, tags: {Name: ((compute.vm.web.name))}"), "compute.vm.web", "tags.Name",
         "www"},
        {NETWORKING("network: {old: {readonly: true, range: 10.9.0.0/16}}")
             DISK("size: 1, tags: {a: ((networking.network.old.name)) "
                  "((networking.network.old.range))}"),
         "storage.disk.data", "tags.a", "old 10.9.0.0/16"},
        {SUBNET("name: ''") DISK("size: 1, name: ((networking.subnet.apps.name))"),
         "storage.disk.data", "name", "apps"},
        {"variables: {flag: {type: boolean, default: 'yes'}}\n"
         "software: {chart: {c: {count: 1, chart: 'https://r.example/c.tgz', values: {a: ((flag)), "
         "b: ((count)), c: ((count))x}}}}",
         "software.chart.c-1", "values", "{a: true, b: 1, c: 1x}"},
        {"compute: {function: {f: {runtime: nodejs22, code: x, environment: {RATIO: "
         "0.30000000000000004}}}}",
         "compute.function.f", "environment.RATIO", "'0.30000000000000004'"},
        {NETWORKING(WEB ", protocol: {p: {ports: ((networking.service.web.port))}}"),
         "networking.protocol.p", "ports", "[{proto: tcp, port: {first: 80, last: 80}}]"},
        {NETWORKING("subnet: {apps: {firewall: f}}, firewall: {f: {rules: {from: "
                    "((networking.subnet.apps.range)), to: apps}}}"),
         "networking.firewall.f", "rules", "[{from: 10.0.0.0/24, to: networking.subnet.apps}]"},
    };
    for (EACH_ROW(row, cases))
        check_case(row);
}

#define TIERS "subnet: {tier: {count: 2, range: 10.0.((count)).0/24}}"

TEST(counts_make_copies)
{
    static const Case cases[] = {
        {NETWORKING(TIERS), "networking.subnet.tier-2", "range", "10.0.2.0/24"},
        {VM("count: 2, name: www"), "compute.vm.web-2", "name", "www-2"},
        {VM("count: 2, name: w((count))w"), "compute.vm.web-2", "name", "w2w"},
        {NETWORKING(TIERS) VM("count: 2, nics: {a: {subnet: tier}}"), "compute.vm.web-2",
         "nics.a.subnet", "networking.subnet.tier-2"},
        {NETWORKING(TIERS) VM("count: 1, nics: {a: {subnet: tier-((count))}}"), "compute.vm.web-1",
         "nics.a.subnet", "networking.subnet.tier-1"},
        {NETWORKING(TIERS) DISK("count: 1, size: 1, tags: {a: "
                                "((networking.subnet.tier-((count)).range))}"),
         "storage.disk.data-1", "tags.a", "10.0.1.0/24"},
        {NETWORKING(TIERS ", balancer: {b: {scope: private, subnets: [tier, tier-1]}}"),
         "networking.balancer.b", "subnets",
         "[networking.subnet.tier-1, networking.subnet.tier-2]"},
        {DISK("count: 0, size: ''") VM("depends_on: data"), "compute.vm.web", "depends_on", NULL},
    };
    for (EACH_ROW(row, cases))
        check_case(row);
}

TEST(a_value_beats_a_preset_which_beats_a_default)
{
    static const struct {
        const char *provider, *values;
        int size; /* 0: not known */
    } cases[] = {{"aws", "{gb: '3'}", 3}, {"aws", NULL, 2}, {"gcp", NULL, 1}, {NULL, NULL, 0}};

    for (EACH_ROW(row, cases)) {
        g_autoptr(json_t) values = value_of(row->values);
        g_auto(Resolved) resolved =
            resolve_with("variables: {gb: {type: integer, preset: true, default: 1}}\n"
                         "presets: {venue: {aws: {gb: 2}}}\n" DISK("size: ((gb))"),
                         (Inputs){row->provider, values});
        const Object *disk = object_at(&resolved, "storage.disk.data");
        assert_string_equal(resolved.report, "");
        assert_int_equal(disk->broken, !row->size);
        assert_int_equal(json_int_or(disk->properties, "size", 0), row->size * 1024);
    }
}

TEST(what_rests_on_a_value_to_come_is_broken_without_a_finding)
{
    g_auto(Resolved) resolved =
        resolve_with("variables: {x: , many: {type: integer}}\n"
                     "networking:\n"
                     "  subnet: {tier: {count: ((many)), range: 10.0.((count)).0/24}}\n"
                     "  service: {s: {port: 443, protocol: https, certificate: ((x))}}\n"
                     "  balancer: {b: {scope: private, routes: s}}\n"
                     "compute:\n"
                     "  vm:\n"
                     "    a: {" VM_BODY ", nics: {a: {subnet: tier-7}}}\n"
                     "    b: {" VM_BODY "}\n"
                     "    c: {cores: ((many)), image: linux, nics: {a: {subnet: apps}}}\n"
                     "storage: {disk: {d: {readonly: ((x)), venue: {aws: {id: vol-1}}}}}\n"
                     "outputs: {a: ((compute.vm.a.id)), x: ((x))}\n",
                     (Inputs){"aws", .incomplete = true});

    assert_string_equal(resolved.report, "");
    assert_null(design_class(resolved.design, "compute.vm"));
    assert_true(object_at(&resolved, "networking.balancer.b")->broken);
    assert_false(object_at(&resolved, "networking.subnet.apps")->broken);
    assert_value(resolved.design->outputs, "{}");
}

static json_t *echo_attribute(const char *address, const char *attribute,
                              void *context G_GNUC_UNUSED)
{
    return json_sprintf("<%s %s>", address, attribute);
}

static void assert_late(const json_t *value, bool secret, const char *expected)
{
    g_autoptr(json_t) bound = value_bind(value, echo_attribute, NULL);
    g_autoptr(json_t) plain = value_resolve(bound, echo_attribute, NULL);
    assert_int_equal(value_is_secret(value), secret);
    assert_gives("late text", json_string_value(plain), expected);
}

TEST(late_text_keeps_attributes_and_secrets_apart)
{
    g_autoptr(json_t) values = value_of("{key: hunter2, token: abc}");
    g_autoptr(json_t) hidden = value_of("{token: true}");
    g_auto(Resolved) resolved =
        resolve_with("variables: {key: {type: secret}, token: }\n"
                     "networking: {network: {old: {readonly: true}}}\n"
                     "security: {secret: {s: {value: literal}}}\n"
                     "outputs: {url: 'u:((key))@((compute.vm.web.address))/', empty: '',\n"
                     "  range: ((networking.network.old.range))}\n" VM(
                         "tags: {a: ((networking.subnet.apps.id))}, configure: {userdata: "
                         "{content: echo ((token))}}"),
                     (Inputs){"aws", values, hidden});
    const json_t *outputs = resolved.design->outputs;
    const json_t *vm = object_at(&resolved, "compute.vm.web")->properties;

    assert_string_equal(resolved.report, "");
    assert_late(json_at(outputs, "url"), true, "u:hunter2@<compute.vm.web address>/");
    assert_late(json_at(outputs, "range"), false, "<networking.network.old range>");
    assert_late(json_at(outputs, "empty"), false, "");
    assert_late(json_at(vm, "tags.a"), false, "<networking.subnet.apps id>");
    assert_late(json_at(vm, "configure.userdata.content"), true, "echo abc");
    assert_late(json_at(object_at(&resolved, "security.secret.s")->properties, "value"), true,
                "literal");
}

TEST(an_object_is_where_its_parent_is)
{
    g_auto(Resolved) resolved =
        resolve("location:\n"
                "  region: {away: {aws: eu-west-1}}\n"
                "  folder: {near: {region: home}, nearby: {region: home}, far: {region: away}}\n"
                "networking:\n"
                "  network: {core: {folder: near}}\n"
                "  subnet: {more: {range: 10.0.1.0/24, folder: nearby}}\n" VM(
                    "nics: {z: {subnet: apps}, a: {subnet: more}}") DISK("size: 1, folder: far"));
    static const char *const cases[][3] = {
        {"networking.subnet.apps", "location.folder.near", "location.region.home"},
        {"compute.vm.web", "location.folder.nearby", "location.region.home"},
        {"storage.disk.data", "location.folder.far", "location.region.away"},
        {"location.region.away", NULL, "location.region.away"},
        {"compute.image.linux", NULL, NULL},
    };

    assert_string_equal(resolved.report, "");
    for (EACH_ROW(row, cases)) {
        const Object *object = object_at(&resolved, (*row)[0]);
        assert_ptr_equal(object->folder, design_find(resolved.design, (*row)[1]));
        assert_ptr_equal(object->region, design_find(resolved.design, (*row)[2]));
    }
}

TEST(while_the_provider_is_not_known_any_may_be_meant)
{
    g_auto(Resolved) placed = resolve_with(
        "compute: {image: {own: {venue: {gcp: {image: a}}}}}\n" DISK("size: 1"), (Inputs){0});
    assert_string_equal(placed.report, "");
    assert_non_null(object_at(&placed, "storage.disk.data")->region);

    g_autoptr(json_t) blueprint = value_of("security: {secret: {s: {value: a}}}");
    g_auto(Resolved) placeless = resolve_json(blueprint, (Inputs){0});
    assert_string_equal(placeless.report, "");
    assert_null(object_at(&placeless, "security.secret.s")->region);
}

TEST(objects_come_after_what_they_refer_to)
{
    g_auto(Resolved) resolved = resolve(VM("depends_on: data") DISK("size: 1, count: 2"));
    g_autoptr(GString) order = g_string_new(NULL);
    array_each (const Object, object, resolved.design->objects)
        g_string_append_printf(order, "%s ", object->name);

    assert_string_equal(order->str, "home linux data-1 data-2 core apps web ");
    assert_int_equal(object_at(&resolved, "compute.vm.web")->after->len, 2);
}

TEST(a_spec_loses_only_the_settings_of_its_kind)
{
    g_autoptr(json_t) spec = value_of("{venue: a, suspend: true, values: {}, storage: 1, typo: 2}");
    g_autoptr(json_t) sections = language_sections(spec);
    assert_value(sections, "{storage: 1, typo: 2}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_however_they_are_spelled),
        cmocka_unit_test(what_is_left_out_gets_its_default),
        cmocka_unit_test(references_in_text_are_worked_in),
        cmocka_unit_test(counts_make_copies),
        cmocka_unit_test(a_value_beats_a_preset_which_beats_a_default),
        cmocka_unit_test(what_rests_on_a_value_to_come_is_broken_without_a_finding),
        cmocka_unit_test(late_text_keeps_attributes_and_secrets_apart),
        cmocka_unit_test(an_object_is_where_its_parent_is),
        cmocka_unit_test(while_the_provider_is_not_known_any_may_be_meant),
        cmocka_unit_test(objects_come_after_what_they_refer_to),
        cmocka_unit_test(a_spec_loses_only_the_settings_of_its_kind),
    };
    json_setup();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
