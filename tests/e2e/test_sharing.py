"""Another namespace binds a Slice at no more than the access given, and only while that lasts."""

from contextlib import ExitStack

import pytest

import drivers
from drivers import Refused
from harness.waiting import wait_for
from service_support import KEY, Stage
from tenancy import message, name_of, secret_of


@pytest.fixture
def stage(world, driver):
    return Stage(world, driver)


def guest_binding(world, slice_, namespace, **spec):
    return world.binding(slice_, namespace=namespace, sliceNamespace=world.namespace, **spec)


def share(world, slice_, namespace=None, **entry):
    entries = [{"namespace": namespace, **entry}] if namespace else None
    return world.patch(slice_, spec={"shareWith": entries})


@drivers.each()
@pytest.mark.in_turn("driver")
def test_a_share_is_given_and_withdrawn(world, driver, stage):
    orders, guests = stage.slice(), world.new_namespace()
    before = driver.contents()
    guest = guest_binding(world, orders, guests)
    world.wait_reason(guest, "NotAllowed")
    assert driver.contents() == before

    share(world, orders, guests, access="ReadWrite")
    secret = stage.secret(world.wait_ready(guest))
    stage.assert_serves(guest)

    with ExitStack() as exits:
        alive = stage.sessions(exits, secret, stage.secret(orders))
        share(world, orders)
        world.wait_reason(guest, "NotAllowed")
        wait_for(lambda: driver.contents() == before, "its login to go")
        assert alive() == [False, True]
    assert not stage.admits(secret)
    assert secret_of(world, guest) is None
    stage.finish(guest, orders)


@drivers.each(only=["postgresql18"])
def test_no_binding_has_more_than_was_given(world, driver, stage):
    guests, strangers = world.new_namespace(), world.new_namespace()
    orders = stage.slice(shareWith=[{"namespace": guests}])
    reader = world.wait_ready(guest_binding(world, orders, guests, access="ReadOnly"))
    writer = guest_binding(world, orders, guests)
    assert "for reading only" in message(world.wait_reason(writer, "NotAllowed"))
    stage.assert_serves(reader)
    with pytest.raises(Refused):
        driver.write(stage.secret(reader), KEY, "blue")

    # Those without a share may not read, and are not told whether a Slice exists.
    asking = [
        guest_binding(world, name, strangers, access="ReadOnly")
        for name in (name_of(orders), "none")
    ]
    refusals = [message(world.wait_reason(each, "NotAllowed")) for each in asking]
    assert refusals[0].replace(name_of(orders), "none") == refusals[1]

    share(world, orders, guests, access="ReadWrite")
    secret = stage.secret(world.wait_ready(writer))
    driver.write(secret, KEY, "red")

    # The guests cannot keep what they had by suspending it, nor does a mistake beside it.
    world.patch(writer, spec={"suspend": True})
    world.patch(
        orders, spec={"parameters": {"colour": "red"}, "shareWith": [{"namespace": guests}]}
    )
    world.wait_reason(orders, "Invalid")
    assert not stage.admits(secret)
    stage.assert_serves(reader)


@drivers.each(only=["postgresql18"])
def test_deleting_a_slice_revokes_its_guests_and_its_successor_has_none(world, driver, stage):
    guests = world.new_namespace()
    shares = [{"namespace": guests, "access": "ReadWrite"}]
    orders = stage.slice("orders", shareWith=shares, deletionPolicy="Retain")
    guest = world.wait_ready(guest_binding(world, orders, guests))
    secret = stage.secret(guest)

    world.delete(orders)
    world.wait_reason(guest, "NotAllowed")
    stage.assert_serves(world.wait_ready(world.slice(stage.service, "orders")))
    assert not stage.admits(secret)
    assert secret_of(world, world.reconcile(guest)) is None
