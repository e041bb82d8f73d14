"""What the API server accepts and refuses, by the CRDs alone. No operator runs here."""

import copy
import json

import pytest
import yaml

from harness.api import ApiError, address
from harness.paths import ROOT
from harness.world import unique

INSTANCE = {"name": "pg-1", "secretRef": {"namespace": "db", "name": "admin"}, "maxSlices": 1}
KEYS = {"secretRef": {"namespace": "cloud", "name": "keys"}}
BY_TOKEN = {"token": {"secretName": "vault"}}
ROLE = "arn:aws:iam::123456789012:role/team/tranche"
SOURCE = {"configMap": "edge", "key": "blueprint.yaml", "sha256": "0" * 64}
SMALLEST = {
    "SharedService": {
        "type": "postgresql",
        "allowedNamespaces": {},
        "instances": [INSTANCE],
        "plans": [{"name": "default"}],
    },
    "Slice": {"service": "postgres"},
    "SliceBinding": {"slice": "orders"},
    "Venue": {"provider": "aws", "allowedNamespaces": {}, "credentials": KEYS},
    "Blueprint": {"venue": "aws"},
    "Vault": {"address": "https://vault", "allowedNamespaces": {}, "auth": BY_TOKEN},
}
CLUSTER_KINDS = ("SharedService", "Venue", "Vault")
LONGEST_NAME = ".".join(["a" * 63] * 3 + ["0-" + "b" * 59])
ABSENT = object()


def manifest(kind, changes=None, name="example", namespace="default"):
    """The smallest object of a kind, changed at paths such as `instances[0].port`."""
    spec = copy.deepcopy(SMALLEST[kind])
    for path, value in (changes or {}).items():
        *parents, last = path.replace("[0]", ".0").split(".")
        node = spec
        for step in parents:
            node = node[0] if step == "0" else node.setdefault(step, {})
        if value is ABSENT:
            del node[last]
        else:
            node[last] = value
    metadata = {"name": name} | ({} if kind in CLUSTER_KINDS else {"namespace": namespace})
    return {"apiVersion": "tranche.dev/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


def try_apply(cluster, obj):
    arguments = ("apply", "--dry-run=server", "--output=json", "--filename=-")
    return cluster.kubectl(*arguments, stdin=json.dumps(obj), check=False)


def accepted(cluster, obj):
    result = try_apply(cluster, obj)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_refused(cluster, kind, path, value, why):
    result = try_apply(cluster, manifest(kind, {path: value}))
    assert result.returncode != 0
    assert f"spec.{path}" in result.stderr
    assert why in result.stderr


def expression(**fields):
    return {"matchExpressions": [{"key": "tier", **fields}]}


def short(value):
    return "absent" if value is ABSENT else str(value)[:30]


BAD_SERVICES = [
    ("type", ABSENT, "Required"),
    ("type", "oracle", '"postgresql"'),
    ("allowedNamespaces", ABSENT, "Required"),
    ("allowedNamespaces", ["shop"], "must be of type object"),
    ("placement", "spread", '"Spread", "Pack"'),
    ("spares", -1, "greater than or equal to 0"),
    ("spares", 1001, "less than or equal to 1000"),
    ("scope", "s" * 64, "63"),
    ("pool", {"template": []}, "unknown field"),
    ("instances", [INSTANCE, INSTANCE], "Duplicate"),
    ("instances[0].name", "PG_1", "should match"),
    ("instances[0].secretRef", ABSENT, "exactly one of secretRef and vault"),
    ("instances[0].secretRef.namespace", ABSENT, "Required"),
    ("instances[0].secretRef.name", "../admin", "should match"),
    ("instances[0].secretRef.keys.password", "pass word", "should match"),
    ("instances[0].secretRef.keys.passwd", "pw", "unknown field"),
    ("instances[0].maxSlices", ABSENT, "Required"),
    ("instances[0].maxSlices", -1, "greater than or equal to 0"),
    ("instances[0].maxSlices", "20", "must be of type integer"),
    ("instances[0].host", "", "DNS name or an IP address"),
    ("instances[0].host", "db:5432", "DNS name or an IP address"),
    ("instances[0].host", "postgresql://db", "DNS name or an IP address"),
    ("instances[0].host", "/var/run/postgresql", "DNS name or an IP address"),
    ("instances[0].host", "one,two", "DNS name or an IP address"),
    ("instances[0].host", "db..example", "DNS name or an IP address"),
    ("instances[0].host", "[::1]", "DNS name or an IP address"),
    ("instances[0].port", 0, "greater than or equal to 1"),
    ("instances[0].port", 65536, "less than or equal to 65535"),
    ("instances[0].labels", {"two words": "x"}, "label names"),
    ("instances[0].labels", {"region": "us west"}, "should match"),
    ("instances[0].state", "Resting", '"Active", "Cordoned"'),
    ("instances[0].tls.mode", "Prefer", '"Verify", "Require", "Disable"'),
    ("instances[0].tls.caRef", {"name": "ca"}, "namespace: Required"),
    ("instances[0].tls.caRef", {"kind": "File", "namespace": "a", "name": "b"}, '"ConfigMap"'),
    ("instances[0].endpoint", {"port": 6432}, "host: Required"),
    ("instances[0].endpoint.host", "pooler:6432", "DNS name or an IP address"),
    ("plans", [{"name": "a"}, {"name": "a"}], "Duplicate"),
    # Either would let a plan's name stand for other plans in the role check.
    ("plans[0].name", "*", "should match"),
    ("plans[0].name", "a/b", "should match"),
    ("plans[0].maxBindings", -1, "greater than or equal to 0"),
    ("plans[0].maxSlicesPerNamespace", -1, "greater than or equal to 0"),
    ("plans[0].deletionPolicy", "Orphan", '"Retain", "Delete"'),
    ("plans[0].parameters", "isolation=schema", "must be of type object"),
    ("plans[0].overridable", ["extensions", "extensions"], "Duplicate"),
]
BAD_SLICES = [
    ("service", ABSENT, "Required"),
    ("service", "", "should match"),
    ("service", "*", "should match"),
    ("service", LONGEST_NAME + "c", "253"),
    ("plan", "", "should match"),
    ("plan", "*", "should match"),
    ("deletionPolicy", "delete", '"Retain", "Delete"'),
    ("suspend", "yes", "must be of type boolean"),
    ("parameters", ["pgcrypto"], "must be of type object"),
    ("instance", "pg-1", "unknown field"),
]
BAD_BINDINGS = [
    ("slice", ABSENT, "Required"),
    ("slice", "shop/orders", "should match"),
    ("sliceNamespace", "a.b", "should match"),
    ("access", "Admin", '"ReadWrite", "ReadOnly"'),
]
BAD_VENUES = [
    ("provider", ABSENT, "Required"),
    ("provider", "AWS", '"aws"'),
    ("allowedNamespaces", ABSENT, "Required"),
    ("allowedClasses", [], "at least 1"),
    ("allowedClasses", ["networking"], "should match"),
    ("allowedClasses", ["*.*"], "should match"),
    ("region", "US East", "should match"),
    ("endpoint", "127.0.0.1:5000", "should match"),
    ("endpoint", "https://user:password@example.com", "should match"),
    ("quota", {"ceiling": {}}, "unknown field"),
    ("credentials", ABSENT, "Required"),
    ("credentials", {"assumeRole": {"roleArn": ROLE}}, "exactly one"),
    ("credentials", KEYS | {"workloadIdentity": {}}, "exactly one"),
    ("credentials.secretRef.namespace", ABSENT, "Required"),
    ("credentials.assumeRole", {"externalId": "ours"}, "roleArn: Required"),
    ("credentials.assumeRole.roleArn", "tranche", "should match"),
    ("credentials", {"workloadIdentity": {"tokenFile": "/token"}}, "unknown field"),
    ("credentials", {"workloadIdentity": {"clientId": "ours"}}, "takes roleArn for aws"),
    ("project", "shop-prod", "only for gcp"),
]
BAD_BLUEPRINTS = [
    ("venue", ABSENT, "Required"),
    ("venue", "*", "should match"),
    ("approval", "always", '"Destructive", "Always", "Never"'),
    ("deletionPolicy", "Orphan", '"Retain", "Delete"'),
    ("values", ["cores=2"], "must be of type object"),
    ("networking", [], "must be of type object"),
    ("valuesFrom", [{}], "exactly one"),
    ("valuesFrom", [{"secretRef": {"name": "a"}, "configMapRef": {"name": "a"}}], "exactly one"),
    ("valuesFrom", [{"secretRef": {"name": "a", "namespace": "other"}}], "unknown field"),
    ("valuesFrom", [{"secretRef": {"name": "a"}, "key": "password"}], "go together"),
    ("valuesFrom", [{"secretRef": {"name": "a"}}] * 9, "at most 8"),
    ("valuesFrom", [{"vault": {"name": "a", "path": "b", "namespace": "other"}}], "unknown field"),
    ("sourceRef", {"configMap": "edge", "key": "blueprint.yaml"}, "sha256: Required"),
    ("sourceRef", SOURCE | {"sha256": "abc"}, "should match"),
]
BAD_VAULTS = [
    ("address", ABSENT, "Required"),
    ("address", "https://user:password@vault", "should match"),
    ("allowedNamespaces", ABSENT, "Required"),
    ("mount", "../sys", "should match"),
    ("auth", {}, "exactly one"),
    ("auth", BY_TOKEN | {"kubernetes": {"role": "r"}}, "exactly one"),
    ("auth", {"kubernetes": {"role": "((name))"}}, "should match"),
    ("auth", {"kubernetes": {"role": "r", "audience": "https://kubernetes.default.svc"}}, "^vault"),
    ("auth.token.namespace", "other", "unknown field"),
]
BAD_SECRETS = [
    *(
        ("vault", {"name": "main", "path": path}, "should match")
        for path in ("", "/a", "a/", "a//b", "../a", "a/./b", "a?version=1", "%2e%2e/a")
    ),
    ("vault", {"name": "main", "path": "a", "namespace": "other"}, "unknown field"),
    ("name", "Orders_DB", "should match"),
    ("labels", {"tranche.dev/owner": "me"}, "reserved"),
    ("labels", {"a/b/c": "x"}, "label names"),
    ("labels", {"k" * 64: "x"}, "label names"),
    ("labels", {LONGEST_NAME + "c/k": "x"}, "label names"),
    ("labels", {"team": "v" * 64}, "63"),
    ("annotations", {"tranche.dev/owner": "me"}, "reserved"),
    ("annotations", {"two words": "x"}, "annotation names"),
    ("annotations", {f"k{n}": "v" * 16384 for n in range(9)}, "128 KiB"),
    ("template", {"DATABASE URL": "((uri))"}, "Secret keys"),
    ("template", {"..data": "((uri))"}, "Secret keys"),
    ("template", {"k" * 254: "((uri))"}, "Secret keys"),
    ("template", {"URL": "v" * 8193}, "8192"),
    ("template", {f"k{n}": "" for n in range(65)}, "at most 64"),
    *(
        ("template", {key: "mine"}, "reserved")
        for key in ("type", "provider", "host", "port", "username", "password", "uri", "ca.crt")
    ),
]
BAD_SELECTORS = [
    ({"region": "west"}, "unknown field"),
    ({"matchLabels": {"-region": "west"}}, "label names"),
    ({"matchLabels": {"region": "*"}}, "should match"),
    (expression(), "operator: Required"),
    (expression(operator="Gt", values=["1"]), '"In", "NotIn", "Exists", "DoesNotExist"'),
    (expression(operator="In"), "need values"),
    (expression(operator="NotIn", values=[]), "need values"),
    (expression(operator="Exists", values=["gold"]), "take none"),
    (expression(operator="In", values=["not a value"]), "should match"),
    (expression(operator="Exists", key="not a key"), "should match"),
]
BAD_MANIFESTS = [
    *(("SharedService", *case) for case in BAD_SERVICES),
    *(("Slice", *case) for case in BAD_SLICES),
    *(("SliceBinding", *case) for case in BAD_BINDINGS),
    *(("Venue", *case) for case in BAD_VENUES),
    *(("Blueprint", *case) for case in BAD_BLUEPRINTS),
    *(("Vault", *case) for case in BAD_VAULTS),
    *(("Slice", f"secret.{field}", *case) for field, *case in BAD_SECRETS),
    *(("Slice", "instanceSelector", *case) for case in BAD_SELECTORS),
]


@pytest.mark.parametrize(("kind", "path", "value", "why"), BAD_MANIFESTS, ids=short)
def test_a_bad_manifest_is_refused_with_its_field_named(cluster, kind, path, value, why):
    assert_refused(cluster, kind, path, value, why)


@pytest.mark.parametrize("kind", SMALLEST)
def test_spec_is_required(cluster, kind):
    bare = manifest(kind)
    del bare["spec"]
    assert "spec: Required" in try_apply(cluster, bare).stderr


@pytest.mark.parametrize(
    "host", ["db", "DB-1.example.com.", "10.0.0.1", "::1", "2001:db8::5", "::ffff:10.0.0.1"]
)
def test_hosts_are_dns_names_or_addresses(cluster, host):
    changes = {"instances[0].host": host, "instances[0].endpoint.host": host}
    instance = accepted(cluster, manifest("SharedService", changes))["spec"]["instances"][0]
    assert instance["host"] == instance["endpoint"]["host"] == host


@pytest.mark.parametrize("name", ["0", "1.2-3", LONGEST_NAME], ids=short)
@pytest.mark.parametrize(
    ("kind", "paths"),
    [
        ("SharedService", ["instances[0].name", "instances[0].secretRef.name", "plans[0].name"]),
        ("Slice", ["service", "plan", "secret.name"]),
        ("SliceBinding", ["slice", "secret.name"]),
        ("Venue", ["credentials.secretRef.name"]),
        ("Blueprint", ["venue"]),
        ("Vault", ["auth.token.secretName"]),
    ],
    ids=list(SMALLEST),
)
def test_any_object_name_works(cluster, kind, paths, name):
    stored = accepted(cluster, manifest(kind, dict.fromkeys(paths, name), name))
    assert json.dumps(stored["spec"]).count(f'"{name}"') == len(paths)


def test_a_service_at_its_limits_fits_the_cost_budget(api):
    labels = {f"topology.example.com/label-{n}": "value" for n in range(8)}
    host = "a-long-name.cluster-abcdefghijkl.us-west-2.rds.example.com"
    instance = INSTANCE | {"host": host, "endpoint": {"host": host}, "labels": labels}
    selector = {"matchLabels": labels} | expression(operator="In", values=["gold", ""])
    plan = {"allowedNamespaces": selector, "instanceSelector": selector}
    changes = {
        "instances": [instance | {"name": f"pg-{n}"} for n in range(1000)],
        "plans": [plan | {"name": f"plan-{n}"} for n in range(128)],
    }
    spec = api.create(manifest("SharedService", changes), dryRun="All")["spec"]
    assert (len(spec["instances"]), len(spec["plans"])) == (1000, 128)


@pytest.mark.parametrize("kind", ["Slice", "SliceBinding"])
def test_a_secret_at_its_limits_is_accepted(api, kind):
    secret = {
        "labels": {f"{LONGEST_NAME}/{n:063}": "v" * 63 for n in range(64)},
        "annotations": {f"Example.com/{n}": "v" * 2048 for n in range(64)},
        "template": {f"KEY_{n}": "v" * 8192 for n in range(64)},
    }
    assert api.create(manifest(kind, {"secret": secret}), dryRun="All")["spec"]["secret"] == secret


def test_defaults(cluster):
    authority = {"namespace": "db", "name": "ca"}
    instances = [INSTANCE, INSTANCE | {"name": "pg-2", "tls": {"caRef": authority}}]
    service = accepted(cluster, manifest("SharedService", {"instances": instances}))["spec"]
    assert (service["placement"], service["spares"], service["scope"]) == ("Spread", 0, "")
    first, second = service["instances"]
    assert (first["state"], first["tls"]) == ("Active", {"mode": "Verify"})
    assert second["tls"]["caRef"] == authority | {"kind": "Secret", "key": "ca.crt"}
    assert service["plans"] == [{"name": "default", "deletionPolicy": "Retain"}]
    assert accepted(cluster, manifest("Slice"))["spec"] == {
        "service": "postgres",
        "plan": "default",
    }
    assert accepted(cluster, manifest("SliceBinding"))["spec"]["access"] == "ReadWrite"
    assert accepted(cluster, manifest("Blueprint"))["spec"] == {
        "venue": "aws",
        "approval": "Destructive",
        "deletionPolicy": "Retain",
    }


def test_a_venue_takes_each_kind_of_credentials(cluster):
    assume = {"assumeRole": {"roleArn": ROLE, "externalId": "team:42"}}
    identity = {"workloadIdentity": {"roleArn": ROLE}}
    for credentials in (KEYS | assume, {"workloadIdentity": {}}, identity | assume):
        venue = accepted(cluster, manifest("Venue", {"credentials": credentials}))
        assert venue["spec"]["credentials"] == credentials


def test_nothing_is_pruned_from_a_blueprint(cluster):
    written = {
        "netwrking": {"network": {"core": {}}},
        "networking": {"subnets": {"apps": {"rang": "10.0.0.0/24"}}},
        "values": {"cores": 2, "name": "web", "public": True, "share": 0.5},
    }
    assert written.items() <= accepted(cluster, manifest("Blueprint", written))["spec"].items()


def test_a_source_takes_the_place_of_every_section(api, schemas):
    declared = schemas["Blueprint"]["properties"]["spec"]["properties"]
    sections = {n for n, s in declared.items() if "x-kubernetes-preserve-unknown-fields" in s}
    api.create(manifest("Blueprint", {"sourceRef": SOURCE, "values": {"a": 1}}), dryRun="All")
    assert "networking" in sections
    for section in sections - {"values"}:
        with pytest.raises(ApiError, match=r"spec\.sourceRef: .*remove it or them"):
            api.create(manifest("Blueprint", {"sourceRef": SOURCE, section: {}}), dryRun="All")


def test_a_service_needs_no_instances_or_plans(cluster):
    empty = manifest("SharedService", {"instances": [], "plans": ABSENT})
    assert "plans" not in accepted(cluster, empty)["spec"]


@pytest.mark.parametrize("kind", SMALLEST)
def test_a_new_object_does_not_look_healthy(world, kind):
    forged = manifest(kind, namespace=world.namespace) | {"status": {"observedGeneration": 1}}
    assert world.get(world.create(forged))["status"] == {"observedGeneration": -1}


@pytest.mark.parametrize(
    ("kind", "field", "before", "after"),
    [
        ("SharedService", "type", "postgresql", "mysql"),
        ("SharedService", "scope", None, "staging"),
        ("SharedService", "scope", "staging", "production"),
        ("SharedService", "scope", "staging", None),
        ("Slice", "service", "postgres", "other"),
        ("SliceBinding", "slice", "orders", "other"),
        ("SliceBinding", "sliceNamespace", None, "shop"),
        ("SliceBinding", "sliceNamespace", "shop", "other"),
        ("SliceBinding", "sliceNamespace", "shop", None),
        ("Venue", "provider", "aws", "gcp"),
        ("Venue", "region", None, "us-west-2"),
        ("Venue", "region", "us-west-2", "eu-west-1"),
        ("Venue", "region", "us-west-2", None),
        ("Blueprint", "venue", "aws", "other"),
    ],
)
def test_identity_is_immutable(world, kind, field, before, after):
    obj = world.create(manifest(kind, before and {field: before}, unique("x"), world.namespace))
    with pytest.raises(ApiError, match=rf"spec\.{field}: .*is immutable"):
        world.patch(obj, spec={field: after})
    assert world.patch(obj, spec={"suspend": True})["spec"] == obj["spec"] | {"suspend": True}


def test_plan_and_access_can_change(world):
    assert world.patch(world.slice("none"), spec={"plan": "big"})["spec"]["plan"] == "big"
    binding = world.patch(world.binding("none"), spec={"access": "ReadOnly"})
    assert binding["spec"]["access"] == "ReadOnly"


def test_the_examples_are_valid_and_listed_together(world):
    examples = [yaml.safe_load(f.read_text()) for f in (ROOT / "deploy/examples").glob("*.yaml")]
    for example in (document for document in examples if "kind" in document):
        if address(example)[2]:
            example["metadata"]["namespace"] = world.namespace
        world.create(example)
    table = world.cluster.kubectl("get", "tranche", "--namespace", world.namespace).stdout
    rows = [line.split() for line in table.splitlines()]
    assert ["sharedservice.tranche.dev/postgres", "postgresql"] in [row[:2] for row in rows]
    assert ["slice.tranche.dev/orders", "postgres", "default"] in [row[:3] for row in rows]
    assert ["venue.tranche.dev/aws", "aws"] in [row[:2] for row in rows]
    assert ["orders", "ReadOnly"] in [row[1:3] for row in rows]


@pytest.fixture
def schemas(api):
    """Each kind's schema, as the API server holds it."""
    specs = [crd["spec"] for crd in api.list("CustomResourceDefinition")]
    found = {s["names"]["kind"]: s["versions"][0]["schema"]["openAPIV3Schema"] for s in specs}
    return {kind: found[kind] for kind in SMALLEST}


def walk(path, schema):
    yield path, schema
    for name, field in schema.get("properties", {}).items():
        yield from walk(f"{path}.{name}", field)
    for inner in ("items", "additionalProperties"):
        if inner in schema:
            yield from walk(f"{path}[]", schema[inner])


def fields(schemas):
    # Kubernetes describes and limits these three itself.
    builtin = {f"{kind}.{name}" for kind in schemas for name in ("apiVersion", "kind", "metadata")}
    found = dict(pair for kind, schema in schemas.items() for pair in walk(kind, schema))
    return {path: schema for path, schema in found.items() if path not in builtin}


def test_every_field_is_described(cluster, schemas):
    named = {path: s for path, s in fields(schemas).items() if not path.endswith("[]")}
    assert [path for path, schema in named.items() if not schema.get("description")] == []
    assert "Cordoned keeps" in cluster.kubectl("explain", "sharedservice.spec.instances").stdout


def test_every_list_map_and_string_is_bounded(schemas):
    bounds = {"maxItems", "maxProperties", "maxLength", "enum", "properties"}
    sized = {p: s for p, s in fields(schemas).items() if s["type"] in ("array", "object", "string")}
    assert [path for path, schema in sized.items() if not bounds & schema.keys()] == []


def rules(schema):
    if not isinstance(schema, dict):
        return schema
    return {key: rules(value) for key, value in schema.items() if key != "description"}


# A CRD cannot refer to another, so these are written more than once. The refusals above are
# tried on the first of each group, and this test carries them over to the rest.
@pytest.mark.parametrize(
    "paths",
    [
        ["Slice.spec.secret", "SliceBinding.spec.secret"],
        [f"{kind}.status.conditions" for kind in SMALLEST],
        [
            "Slice.spec.instanceSelector",
            "SharedService.spec.allowedNamespaces",
            "Venue.spec.allowedNamespaces",
            "Vault.spec.allowedNamespaces",
            "SharedService.spec.plans[].allowedNamespaces",
            "SharedService.spec.plans[].instanceSelector",
        ],
        [
            "Slice.spec.secret.vault.path",
            "SharedService.spec.instances[].vault.path",
            "Venue.spec.credentials.vault.path",
            "Blueprint.spec.valuesFrom[].vault.path",
            "Vault.spec.vaultNamespace",
        ],
    ],
    ids=["secret", "conditions", "selector", "path"],
)
def test_shared_parts_have_the_same_rules(schemas, paths):
    first, *others = (rules(fields(schemas)[path]) for path in paths)
    assert others == [first] * len(others)
