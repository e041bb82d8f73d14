"""A pool of managed databases, with a real PostgreSQL behind each that the cloud reports."""

import yaml

from harness.installation import NAMESPACE
from harness.samples import POOL_MEMBER
from harness.waiting import wait_for
from tenancy import name_of, plan

PATIENCE = 120


def open_venue(world, account):
    account.databases.backend = world.database_backend
    return world.wait_ready(world.venue(account))


def template(venue, name="west", **fields):
    return {
        "name": name,
        "maxInstances": 5,
        "slicesPerInstance": 2,
        "shrinkAfter": "1h",
        "tls": {"mode": "Require"},
        "blueprint": {"venue": name_of(venue), **yaml.safe_load(POOL_MEMBER)},
        **fields,
    }


def pool(world, *templates, plans=None, **spec):
    plans = plans or [plan(deletionPolicy="Delete")]
    return world.service(pool={"templates": list(templates)}, plans=plans, **spec)


def edit_template(world, service, change):
    templates = world.get(service)["spec"]["pool"]["templates"]
    change(templates[0])
    world.patch(service, spec={"pool": {"templates": templates}})


def blueprints(world):
    return world.api.list("Blueprint", NAMESPACE)


def stages(service):
    return [member["stage"] for member in service["status"].get("pool", {}).get("members", [])]


def wait_stages(world, service, *wanted):
    __tracebackhide__ = True
    return world.wait_until(
        service, lambda o: stages(o) == list(wanted), f"to have members {wanted}", PATIENCE
    )


def wait_nothing_left(world, account):
    __tracebackhide__ = True
    wait_for(lambda: not blueprints(world), "the members to go", PATIENCE)
    assert account.inventory() == {}
