"""What goes into a Blueprint and what comes out: values, sources, outputs, and no secret."""

import base64
import hashlib
import json

import pytest
import yaml

from blueprint_support import (
    DISK,
    HOME,
    NETWORK,
    OUTPUTS,
    PATIENCE,
    SUBNET,
    VM_WITH_SECRET,
    Site,
    at,
    combine,
)
from harness.objects import reason, secret_manifest
from harness.waiting import wait_for
from tenancy import message, secret_of

COLOURS = ("first", "second", "third", "fourth")
TAGGED = combine(
    NETWORK,
    {"variables": {name: {"type": "string", "default": "default"} for name in COLOURS}},
    at("networking.network.core.tags", {name: f"(({name}))" for name in COLOURS}),
)


def config_map(world, name, data, namespace=""):
    metadata = {"name": name, "namespace": namespace or world.namespace}
    return world.api.apply({"kind": "ConfigMap", "metadata": metadata, "data": data})


def secret(world, name, data):
    return world.api.apply(secret_manifest(name, world.namespace, data))


def test_later_values_win_and_a_change_to_them_is_applied(world):
    site = Site(world)
    config_map(world, "early", dict.fromkeys([*COLOURS[1:], "unrelated"], "early"))
    config_map(world, "late", {"shade": "late", "first": "not taken"})
    late = {"configMapRef": {"name": "late"}, "key": "shade", "variable": "third"}
    absent = {"secretRef": {"name": "absent"}, "optional": True}
    sources = [{"configMapRef": {"name": "early"}}, late, absent]
    site.apply(TAGGED, valuesFrom=sources, values={"fourth": "own"})

    def tags():
        return [site.cloud.one("vpcs")["Tags"][name] for name in COLOURS]

    assert tags() == ["default", "early", "late", "own"]
    config_map(world, "late", {"shade": "changed"})
    wait_for(lambda: tags()[2] == "changed", "the new value", PATIENCE)


def test_values_come_from_the_blueprints_own_namespace_and_are_waited_for(world):
    site = Site(world)
    config_map(world, "colours", {"shade": "theirs"}, world.new_namespace())
    source = {"configMapRef": {"name": "colours"}, "key": "shade", "variable": "first"}

    with site.untouched():
        blueprint = site.create(TAGGED, valuesFrom=[source])
        site.tries(blueprint, "ValuesNotFound", "colours")
        config_map(world, "colours", {"other": "ours"})
        site.tries(blueprint, "ValuesNotFound", "shade")
    colours = config_map(world, "colours", {"shade": "ours"})
    site.ready(blueprint)

    with site.untouched():
        world.delete(colours)
        site.tries(blueprint, "ValuesNotFound")
    assert site.cloud.one("vpcs")["Tags"]["first"] == "ours"


def test_only_the_source_that_the_digest_pins_is_applied(world):
    site = Site(world)

    def publish(*pieces):
        text = yaml.safe_dump(combine(HOME, *pieces))
        config_map(world, "shop", {"main.yaml": text})
        return hashlib.sha256(text.encode()).hexdigest()

    reference = {"configMap": "shop", "key": "main.yaml", "sha256": publish(NETWORK, DISK)}
    blueprint = site.ready(world.blueprint(site.venue, sourceRef=reference, approval="Never"))

    with site.untouched():
        digest = publish(SUBNET)
        site.says(blueprint, "Invalid", digest)
        world.api.delete("ConfigMap", "shop", world.namespace)
        site.tries(blueprint, "ValuesNotFound")

    publish(SUBNET)
    site.ready(site.edit(blueprint, sourceRef={"sha256": digest}))
    assert site.census() == {"parameters": 1, "subnets": 1, "vpcs": 1}


def test_outputs_are_published_kept_and_withdrawn(world):
    site = Site(world)
    outputs = {
        "network": "((networking.network.core.id))",
        "note": "in ((networking.subnet.apps.zone))",
    }
    tracking = {"labels": {"app.kubernetes.io/instance": "shop"}}
    blueprint = site.apply(SUBNET, outputs=outputs, metadata=tracking)
    published, subnet = secret_of(world, blueprint), site.cloud.one("subnets")
    wanted = {"network": subnet["VpcId"], "note": f"in {subnet['AvailabilityZone']}"}
    assert world.secret(published) == wanted
    assert blueprint["status"]["outputs"] == {"name": published["metadata"]["name"]}
    # A GitOps tool would prune a Secret with its label, and put back a spec that was written.
    assert published["metadata"]["labels"] == {"tranche.dev/outputs": "true"}
    assert blueprint["metadata"]["generation"] == 1

    def put_right(secret):
        return secret["data"] == published["data"] and secret["metadata"].get("labels")

    world.patch(published, data={"network": None, "note": "eA==", "extra": "eA=="})
    site.until(published, put_right, "to be put right")
    world.patch(published, metadata={"labels": None})
    site.until(published, put_right, "to get its label back")
    world.delete(published, wait=False)
    site.until(published, put_right, "to come back")

    site.ready(site.edit(blueprint, outputs={"note": None}))
    assert world.secret(published) == {"network": subnet["VpcId"]}
    assert "outputs" not in site.ready(site.edit(blueprint, outputs=None))["status"]
    site.gone(published)


def test_outputs_follow_a_resource_that_was_made_again(world):
    site = Site(world)
    published = secret_of(world, site.apply(NETWORK, OUTPUTS))

    site.cloud.client("ec2").delete_vpc(VpcId=world.secret(published)["network"])
    site.until(published, lambda o: o["data"] != published["data"], "to change")
    assert world.secret(published) == {"network": site.cloud.one("vpcs")["VpcId"]}


def test_a_foreign_secret_is_neither_written_nor_deleted(world):
    site = Site(world)
    foreign = secret(world, "shop", {"network": "theirs"})

    with site.untouched():
        blueprint = site.says(site.create(NETWORK, OUTPUTS, name="shop"), "Conflict", "Secret")
    site.ready(site.edit(blueprint, outputs=None))
    site.says(site.edit(blueprint, OUTPUTS), "Conflict", "Secret")
    assert world.get(foreign) == foreign

    world.delete(foreign)
    site.ready(blueprint)
    assert world.secret(foreign) == {"network": site.cloud.one("vpcs")["VpcId"]}


HUSH = "hush7secret"


def assert_no_leak(site, blueprints, *secrets):
    __tracebackhide__ = True
    world = site.world
    objects = [world.get(each) for each in (site.venue, *blueprints)]
    events = [event for each in objects for event in world.events(each)]
    shown = json.dumps([objects, events, site.operator.metrics()]) + site.operator.log()
    for text in secrets:
        assert text not in shown
        assert base64.b64encode(text.encode()).decode() not in shown


def test_no_secret_reaches_a_log_an_event_or_status(world):
    """Leak."""
    site = Site(world, window="1s")
    secret(world, "values", {"token": f"{HUSH}-token", "password": f"{HUSH}-Passw0rd"})
    admin = "{configure: {admin: {username: admin, password: ((password))}}}"
    site.cloud.fail("CreateSecret", "ValidationException", 400)
    site.cloud.drop("CreateSecret")
    site.cloud.fail("RunInstances")
    site.cloud.cut("GetSecretValue")

    blueprint = site.apply(
        VM_WITH_SECRET,
        at("compute.vm.server", admin),
        variables={"password": {"type": "secret"}},
        values=None,
        valuesFrom=[{"secretRef": {"name": "values"}}],
        outputs={"token": "((token))"},
    )
    site.ready(site.edit(blueprint, approval="Always"))
    refusal = site.cloud.fail("PutSecretValue", "AccessDeniedException", times=None)
    secret(world, "values", {"token": f"{HUSH}-next", "password": f"{HUSH}-Passw0rd"})
    site.approve(site.says(blueprint, "AwaitingApproval"))
    site.says(blueprint, "VenueRefused")
    refusal.end()
    site.ready(site.look(blueprint))

    assert world.secret(secret_of(world, blueprint)) == {"token": f"{HUSH}-next"}
    assert_no_leak(site, [blueprint], HUSH, site.cloud.keys["AWS_SECRET_ACCESS_KEY"])
    assert HUSH not in json.dumps(site.cloud.inventory(), default=str)


@pytest.mark.parametrize("variable_type", ["secret", "string", "integer"])
def test_a_refusal_does_not_quote_a_value_from_a_secret(world, variable_type):
    """Leak."""
    site = Site(world)
    secret(world, "values", {"given": f"{HUSH}_!"})
    misuses = [
        at("networking.network.core", "{range: ((given))}"),
        at("storage.blobstore.assets", "{name: ((given))}"),
        at("storage.blobstore.assets", "{tags: {note: ((given))}}"),
        at("networking.network.core", "{readonly: true, name: ((given))}"),
        combine(SUBNET, at("networking.subnet.apps", "{zone: ((given))}")),
        combine(SUBNET, at("networking.subnet.apps", "{network: ((given))}")),
    ]
    given = {
        "variables": {"given": {"type": variable_type}},
        "valuesFrom": [{"secretRef": {"name": "values"}}],
    }

    blueprints = [site.create(misuse, given) for misuse in misuses]
    for blueprint in blueprints:
        found = site.until(blueprint, reason, "to be seen")
        assert reason(found) == "Invalid", message(found)
    assert_no_leak(site, blueprints, HUSH)
