"""What every type does with data that was there before Tranche, or stays after it."""

from contextlib import ExitStack
from functools import partial

import pytest
import yaml

import drivers
from adoption_support import (
    adopt,
    assert_refused,
    command,
    plant,
    purge,
    release,
    run_import,
    subject,
    unmarked,
)
from harness.objects import is_ready, reason
from service_support import END_OVERLAP, KEY, ROTATE, VALUE, Stage
from tenancy import (
    edit_instance,
    message,
    name_of,
    on,
    recheck,
    secret_of,
    wait_capacity,
    wait_message,
    wait_stalled,
)

each_that_adopts = partial(drivers.each, where=lambda driver: driver.data_key)


@pytest.fixture
def exits(driver):
    """For sessions, which end before the server does."""
    with ExitStack() as stack:
        yield stack


def assert_outlive_tranche(stage, *holders):
    """Releases the last, a Slice. With all objects deleted, their Secrets stay and still work."""
    world, driver = stage.world, stage.driver
    secrets = [stage.secret(each) for each in holders]
    assert driver.marks()
    with ExitStack() as exits:
        alive = stage.sessions(exits, *secrets)
        release(stage, holders[-1])
        assert all(alive())
    assert driver.marks() == set()
    wait_capacity(world, stage.service, used=0, retained=0)

    for each in holders:
        world.delete(world.wait_reason(each, "Released"))
    world.delete(stage.service)
    for each, secret in zip(holders, secrets, strict=True):
        kept = secret_of(world, each)
        assert "ownerReferences" not in kept["metadata"]
        assert world.secret(kept) == secret
        stage.assert_serves(each, secret)
    assert driver.marks() == set()
    stage.assert_no_password_was_shown()


@each_that_adopts(usually=["postgresql18"])
def test_existing_data_is_adopted_used_retained_and_released(world, driver, exits):
    name, old = driver.existing_name, plant(driver, granted=False)
    stage = Stage(world, driver)
    old_session = stage.sessions(exits, old)
    neighbour = stage.slice("billing", "blue")
    theirs = stage.secret(neighbour)

    found = unmarked(stage)
    assert name in found
    assert theirs[driver.data_key] not in found
    assert_refused(stage, "nothing", "nothing")
    assert_refused(stage, theirs[driver.data_key], "tenant's")
    if driver.adoption_grant:
        assert driver.adoption_grant in found[name]
        assert_refused(stage, name, driver.adoption_grant)
        driver.grant_adoption(name)
    assert unmarked(stage)[name] is None

    orders = world.wait_ready(adopt(stage, name))
    assert orders["status"]["deletionPolicy"] == "Retain"
    binding = stage.binding(orders)
    assert name not in unmarked(stage)
    for each in (orders, binding):
        assert stage.secret(each)[driver.data_key] == name
        stage.assert_serves(each)
        assert driver.trespass(stage.secret(each), theirs, KEY) == []
    assert driver.trespass(theirs, stage.secret(orders), KEY) == []
    world.delete(neighbour)

    # Old and new logins each replace what the other made, also across a rotation.
    first = stage.secret(orders)
    driver.write(old, "size", "small")
    driver.write(first, "size", "large")
    stage.request(orders, ROTATE)
    second = stage.request(orders, END_OVERLAP)
    assert not stage.admits(first)
    assert driver.read(old, "size") == "large"
    driver.write(old, "size", "huge")
    assert driver.read(second, "size") == "huge"

    # The plan says Delete, but what was adopted is kept, and goes on serving its old login.
    secrets = [second, stage.secret(binding)]
    world.delete(orders)
    wait_capacity(world, stage.service, used=0, retained=1)
    assert not any(map(stage.admits, secrets))
    assert driver.read(old, KEY) == VALUE

    orders = world.wait_ready(adopt(stage, name))
    for each in (orders, world.wait_ready(binding)):
        stage.assert_serves(each)
    assert not any(map(stage.admits, secrets))

    assert_outlive_tranche(stage, binding, orders)
    assert old_session() == [True]
    driver.write(old, KEY, "blue")


@drivers.each(usually=["redis"])
def test_what_tranche_made_works_on_after_its_release(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    binding = stage.binding(orders)
    stage.request(binding, ROTATE, END_OVERLAP)
    overlapping = stage.secret(orders)
    stage.request(orders, ROTATE)

    before = driver.marks()
    with pytest.raises(AssertionError, match="its overlap"):
        release(stage, orders)
    assert driver.marks() == before

    secret = stage.request(orders, END_OVERLAP)
    assert_outlive_tranche(stage, binding, orders)
    assert not stage.admits(overlapping)
    driver.write(secret, KEY, "blue")
    assert driver.read(secret, KEY) == "blue"


@each_that_adopts(usually=["mysql", "s3"])
def test_what_import_prints_applies_as_it_is_and_only_the_entry_grants(world, driver):
    name, old = driver.existing_name, plant(driver)
    stage = Stage(world, driver)
    before, printed = (driver.contents(), driver.marks()), run_import(stage)
    world.cluster.kubectl("apply", "-f", "-", stdin=printed)
    slices = world.api.list("Slice", world.namespace)
    (orders,) = (s for s in slices if s["metadata"]["annotations"]["tranche.dev/adopts"] == name)
    for each in slices:
        assert secret_of(world, wait_stalled(world, each, "NotAllowed")) is None
    assert (driver.contents(), driver.marks()) == before

    # An entry is for one Slice of one namespace, whatever another asks for.
    asking = {"annotations": {"tranche.dev/adopts": name}}
    rival = world.slice(stage.service, name_of(orders), world.new_namespace(), asking)
    lines = (line[1:] for line in printed.splitlines() if line.startswith("#   "))
    (instance,) = yaml.safe_load("\n".join(lines))
    entries = [entry for entry in instance["adopt"] if entry["name"] == name]
    edit_instance(world, stage.service, name=instance["name"], adopt=entries)
    assert stage.secret(world.wait_ready(orders))[driver.data_key] == name
    stage.assert_serves(orders)
    assert reason(recheck(world, rival)) == "NotAllowed"

    # Taking the entry away harms nobody.
    world.wait_ready(edit_instance(world, stage.service, adopt=[]))
    assert is_ready(recheck(world, orders))
    world.delete(rival)
    for each in slices:
        if each is not orders:
            world.delete(each)
    assert_outlive_tranche(stage, orders)
    assert driver.read(old, KEY) == VALUE


@pytest.mark.long
@each_that_adopts()
def test_what_was_released_can_be_adopted_again(world, driver):
    name, old = driver.existing_name, plant(driver)
    stage = Stage(world, driver)
    orders = world.wait_ready(adopt(stage, name))
    released = stage.secret(orders)
    release(stage, orders)
    world.delete(orders)

    # As GitOps would, with the entry still there. The released login has the name.
    world.delete(wait_stalled(world, adopt(stage, name), "Conflict"))
    assert driver.marks() == set()

    assert unmarked(stage)[name] is None
    again = world.wait_ready(adopt(stage, name, "again"))
    stage.assert_serves(again)
    driver.write(released, "size", "small")
    driver.write(stage.secret(again), "size", "large")

    # Retained, it has no Slice that could tell of its release.
    world.delete(again)
    command(stage, "release", *subject(stage, again))
    assert driver.marks() == set()
    for login in (old, released):
        assert driver.read(login, "size") == "large"
        driver.write(login, KEY, "blue")


@drivers.each("keycloak", "rabbitmq", "redis", "s3", usually=["redis"])
def test_a_type_that_cannot_move_or_copy_says_so(world, driver):
    stage = Stage(world, driver, world.instance(driver.server, labels={"zone": "west"}))
    orders = stage.slice("orders")
    secret, before = stage.secret(orders), driver.contents()

    edit_instance(world, stage.service, state="Draining")
    wait_message(world, stage.service, f"{driver.server.type} cannot move")
    edit_instance(world, stage.service, state="Active")

    world.patch(orders, spec={"instanceSelector": on("east")})
    staying = wait_message(world, orders, "cannot move")
    assert is_ready(staying)
    assert "move" not in staying["status"]

    copy = world.slice(stage.service, source={"slice": "orders"})
    assert "cannot be copied" in message(wait_stalled(world, copy, "Invalid"))
    assert (stage.secret(orders), driver.contents()) == (secret, before)
    stage.assert_serves(orders)
    stage.finish(copy, orders)


@each_that_adopts(usually=["postgresql18"])
def test_only_a_purge_drops_what_was_adopted(world, driver):
    name, old = driver.existing_name, plant(driver)
    driver.grant_purge(name)
    stage = Stage(world, driver, terms={"retainFor": "1s"})
    orders = world.wait_ready(adopt(stage, name))
    world.delete(world.wait_ready(world.patch(orders, spec={"deletionPolicy": "Delete"})))
    wait_capacity(world, stage.service, used=0, retained=1)

    # One that Tranche made is retained later, and expires.
    billing = stage.slice("billing", deletionPolicy="Retain")
    wait_capacity(world, stage.service, used=1, retained=1)
    world.delete(billing)
    wait_capacity(world, stage.service, used=0, retained=1)
    assert driver.read(old, KEY) == VALUE

    purge(stage, orders)
    wait_capacity(world, stage.service, used=0, retained=0)
    assert driver.marks() == set()
    assert name not in unmarked(stage)
