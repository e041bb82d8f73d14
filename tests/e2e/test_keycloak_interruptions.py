"""Half-done create: a create that finishes late."""

import socket

import pytest

from keycloak_support import on_stock
from service_support import Stage
from tenancy import crash

pytestmark = on_stock


def creates_realm(call):
    return call.startswith(b"POST /admin/realms ")


@pytest.fixture
def stage(world, driver, proxy):
    return Stage(world, driver, proxy.instance(world), drift_interval="1h")


def test_a_realm_that_is_made_after_its_create_was_given_up_is_ours(world, driver, proxy, stage):
    trap = proxy.arm(1, delivers=False, when=creates_realm)
    orders = world.slice(stage.service)
    assert trap.sprung.wait(30)
    crash(world, stage.operator)
    proxy.disarm()
    with socket.create_connection(proxy.target) as late:
        late.sendall(trap.call)
        assert late.recv(12) == b"HTTP/1.1 201"
    (realm,) = driver.realms()

    stage.operator.start()
    assert stage.secret(world.wait_ready(orders))["realm"] == realm
    assert driver.realms() == {realm}
    stage.finish(orders)


def test_a_realm_that_a_stranger_makes_after_our_record_stays_theirs(world, driver, proxy, stage):
    """Ownership."""
    trap = proxy.arm(1, delivers=False, resumes=True, when=creates_realm)
    orders = world.slice(stage.service)
    assert trap.sprung.wait(30)
    (name,) = (
        each["clientId"].split("-")[-1] for each in driver.records() if "-t_" in each["clientId"]
    )
    is_untouched = driver.plant_data({"realm": name})
    proxy.disarm()

    world.wait_reason(orders, "Conflict")
    world.delete(orders)
    world.delete(stage.service)
    assert is_untouched()
    assert driver.contents() == {f"realm {name}"}
