"""Text with meaning to some parser arrives as data, or is refused by name."""

import base64
import re

import pytest
import yaml

import drivers
from blueprint_support import BUCKET, HOME, NETWORK, PATIENCE, at, combine
from clouds import PROVIDERS
from service_support import Stage
from software_support import Yard, core, manifest
from tenancy import edit_instance, lead, message, name_of, secret_of, wait_stalled

FORGED = "2020-01-01T00:00:00Z error forged"
ONE_LINE = "-x --y=z 'a' \"b\" `c` \\ $$ $(d) ${e} {{ f }} %s %2F *?_ ../g#h&i=j;k,<l>]]> é€"
AWKWARD = f"{ONE_LINE}\n{FORGED}\n+@all ~* >x"
NAMES = ["*", "trade%", "..", "../master", "x/../..", "-x", "a?b#c", "a'b\"c`d\\", f"a\n{FORGED}"]
"""Of things that do not exist, though a pattern or a path made of them would match some."""

SAMPLE = re.compile(r'\w+(\{(\w+="([^"\\\n]|\\[\\"n])*",?)*\})? \S+')


def assert_nothing_was_forged(operator):
    assert [line for line in operator.log().splitlines() if line.startswith(FORGED[:10])] == []
    lines = operator.http_get("/metrics")[1].splitlines()
    assert [line for line in lines if not line.startswith("#") and not SAMPLE.fullmatch(line)] == []


@drivers.each(usually=["postgresql18", "redis"])
def test_a_tenants_text_reaches_no_server_as_more_than_a_password(world, driver):
    stage = Stage(world, driver)
    wishes = {"template": {"KEPT": f"{AWKWARD}((username))"}, "annotations": {"note": AWKWARD}}
    orders = stage.slice(secret=wishes)
    binding = stage.binding(orders)
    first = stage.secret(orders)
    assert first["KEPT"] == AWKWARD + first["username"]
    assert secret_of(world, orders)["metadata"]["annotations"]["note"] == AWKWARD
    before = len(driver.contents())

    for obj in (orders, binding):
        sound = stage.secret(obj)
        edited = world.patch(secret_of(world, obj), stringData=dict.fromkeys(sound, AWKWARD))
        world.wait_until(edited, lambda o, old=edited: o["data"] != old["data"], "to be put back")
        secret = world.secret(world.wait_ready(obj))
        stage.assert_serves(obj, secret)
        # S3 chooses its own keys. Elsewhere the password is the one thing that is taken.
        if driver.server.type != "s3":
            assert secret["password"] == AWKWARD
            assert secret["username"] == sound["username"]
        assert secret["host"] == sound["host"]

    refused = world.slice(stage.service, parameters={AWKWARD: AWKWARD})
    assert "has no parameter" in message(wait_stalled(world, refused, "Invalid"))
    assert len(driver.contents()) == before
    assert_nothing_was_forged(stage.operator)
    stage.finish(refused, binding, orders)


@drivers.each(where=lambda driver: driver.data_key, usually=["postgresql18", "s3"])
def test_a_name_to_adopt_is_no_pattern_or_path(world, driver):
    driver.plant_existing(driver.existing_name)
    driver.grant_adoption(driver.existing_name)
    stage = Stage(world, driver)
    before = driver.contents()

    wanted = {f"name-{number}": name for number, name in enumerate(NAMES)}
    entries = [{"slice": f"{world.namespace}/{key}", "name": name} for key, name in wanted.items()]
    world.wait_ready(edit_instance(world, stage.service, adopt=entries))
    for slice_ in [world.slice(stage.service, key) for key in wanted]:
        refusal = message(wait_stalled(world, slice_, "ServerRefused"))
        assert refusal.startswith(f"{wanted[name_of(slice_)]} on instance pg-1 cannot be adopted")

    assert driver.contents() == before
    assert_nothing_was_forged(stage.operator)


def texts_in(value):
    if isinstance(value, dict):
        return [text for member in value.values() for text in texts_in(member)]
    if isinstance(value, list):
        return [text for member in value for text in texts_in(member)]
    return [value]


def test_a_blueprints_text_arrives_on_a_cloud_as_it_was_written(world, cloud):
    operator, account = lead(world), cloud.account
    venue = world.wait_ready(cloud.venue())
    tag = {"aws": "a b+c=d/e:f@g", "azure": ONE_LINE, "gcp": "a-b_c"}[cloud.provider]
    function = {"runtime": "python3.12", "code": AWKWARD, "environment": {"NOTE": AWKWARD}}
    spec = combine(
        HOME,
        at("storage.blobstore.assets", {"tags": {"note": tag}}),
        at("security.secret.token", {"value": "((token))"}),
        at("compute.function.hello", function | {"access": ["assets", "token"]}),
        {"variables": {"token": {"type": "secret"}}, "values": {"token": AWKWARD}},
        {"outputs": {"token": "((token))"}},
    )
    blueprint = world.wait_ready(world.blueprint(venue, **spec), PATIENCE)

    assert cloud.stored_passwords() == [AWKWARD]
    assert world.secret(secret_of(world, blueprint)) == {"token": AWKWARD}
    sent = texts_in([call.parameters for call in account.writes()])
    assert sent.count(AWKWARD) >= (1 if cloud.provider == "gcp" else 2)  # GCP's secret is base64
    assert tag in sent
    assert_nothing_was_forged(operator)


LOOKUPS = [
    "networking.network.x.name",
    "networking.network.x.venue.{}.id",
    "storage.blobstore.x.name",
    "storage.blobstore.x.venue.{}.id",
    "security.secret.x.name",
    "security.secret.x.venue.{}.id",
    "compute.image.x.name",
    "compute.image.x.venue.{}.id",
    "compute.function.x.name",
    "managed.database.x.name",
    "managed.cluster.x.name",
]


def test_a_name_to_look_up_is_no_pattern_or_path(world, operator, cloud, tmp_path):
    """The stand-in fails the test on any request that is not in its vendor's model."""
    venue, pieces, addresses = cloud.venue(), [HOME], []
    matchable = combine(HOME, NETWORK, at("networking.network.core", {"name": "trade-orders"}))
    world.wait_ready(world.blueprint(venue, **matchable), PATIENCE)
    before = cloud.account.mark()
    for number, (lookup, name) in enumerate((a, b) for a in LOOKUPS for b in NAMES):
        address, _, property_ = lookup.format(cloud.provider).partition(".x.")
        addresses.append(f"{address}.n{number}")
        pieces.append(at(addresses[-1], {"readonly": True}))
        *groups, last = property_.split(".")
        pieces.append(at(".".join([addresses[-1], *groups]), {last: name}))
    (tmp_path / "lookups.yaml").write_text(yaml.safe_dump(combine(*pieces)))

    result = world.tranche("plan", tmp_path / "lookups.yaml", "--venue", name_of(venue))
    assert result.returncode == 1
    unnamed = [each for each in addresses if not re.search(rf"{each}\b", result.stderr)]
    assert unnamed == [], result.stderr
    assert f"\n{FORGED}" not in result.stderr
    assert cloud.account.writes(before) == []


def test_helm_and_the_api_server_get_a_blueprints_text_as_data(world):
    yard = Yard(world)
    settings = core("ConfigMap", "settings", data={"note": "{{ .Values.note | b64enc }}"})
    chart = yard.chart(settings, values={"note": AWKWARD})
    plain = manifest(core("ConfigMap", "plain", data={"note": AWKWARD}))
    yard.ready(yard.create(chart, plain))
    assert base64.b64decode(yard.find("ConfigMap", "settings")["data"]["note"]).decode() == AWKWARD
    assert yard.find("ConfigMap", "plain")["data"] == {"note": AWKWARD}
    before = yard.contents()

    for field in ("name", "namespace", "version", "chart"):
        for text in ("--dry-run", "a,b=c", "a/../b", "a\n"):
            refused = yard.create(chart, at("software.chart.web", {field: text}))
            yard.says(refused, "Invalid", f"software.chart.web: {field}")
    for name in ("..", "../secrets/x", "plain%2F"):
        refused = yard.create(manifest(core("ConfigMap", name)))
        yard.says(refused, "VenueRefused", "cannot be the name")
    assert {each for each in yard.contents() ^ before if "tranche-claim-" not in each} == set()
    assert_nothing_was_forged(yard.operator)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_name_becomes_a_pattern_in_a_policy(world, provider, tmp_path):
    """A function is granted what it names in `access`, and on AWS a log under its own name."""
    function = {"runtime": "python3.12", "code": "pass", "access": ["assets", "token"]}
    secret = at("security.secret.token", {"generate": True})
    sound = combine(HOME, BUCKET, secret, at("compute.function.hello", function))

    def plan(*pieces):
        (tmp_path / "shop.yaml").write_text(yaml.safe_dump(combine(sound, *pieces)))
        return world.tranche("plan", tmp_path / "shop.yaml", "--simulate", provider)

    assert plan().stderr == ""
    for address in ("storage.blobstore.assets", "security.secret.token", "compute.function.hello"):
        for name in ("shop-*", "shop-?", "shop-${aws:userid}"):
            assert re.search(rf"{address}: .*name", plan(at(address, {"name": name})).stderr), name
