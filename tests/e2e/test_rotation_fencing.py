"""A deposed leader's last call arrives late, on the types whose server cannot refuse it."""

import pytest

import drivers
from harness.objects import reason
from harness.waiting import wait_for
from service_support import END_OVERLAP, ROTATE, Stage, ask
from tenancy import expire, lead, name_of, wait_reasons

LEASE_DURATION = "6s"


def is_unfenced(driver):
    return not driver.is_fenced


def depose(stage, trap):
    """Pauses the leader in the midst of a call. Its Lease is spared the wait to expire."""
    wait_for(trap.sprung.is_set, "the call")
    deposed = stage.operator
    deposed.pause()
    expire(stage.world, deposed)
    return deposed


def wake(deposed, proxy):
    """It carries on until it learns that it has lost its Lease."""
    proxy.disarm()
    deposed.resume()
    assert deposed.wait_exit() == 1


def writes_of(driver, proxy, action):
    proxy.calls.clear()
    action()
    return sum(map(driver.is_write, proxy.calls))


def race_for_the_last_place(stage, proxy, nth):
    world, empty = stage.world, stage.driver.contents()
    trap = proxy.arm(nth, delivers=False, resumes=True, when=stage.driver.is_write)
    stale = world.slice(stage.service, "stale")
    deposed = depose(stage, trap)

    # Suspended, it gives up its turn, so the two leaders disagree on who is next.
    world.patch(stale, spec={"suspend": True})
    rival = world.slice(stage.service, "rival")
    stage.operator = lead(world, lease_duration=LEASE_DURATION)
    world.wait_until(rival, reason, "to be judged")
    wake(deposed, proxy)

    world.patch(stale, spec={"suspend": None})
    groups = wait_reasons(world, "Slice", Provisioned=1, NoCapacity=1)
    (winner,), (loser,) = groups["Provisioned"], groups["NoCapacity"]
    assert list(map(name_of, world.api.list("Secret", world.namespace))) == [name_of(winner)]
    stage.driver.log_in(stage.secret(winner))
    world.delete(loser)
    world.delete(winner)
    wait_for(lambda: stage.driver.contents() == empty, "all that either leader made to go")


def race_to_rotate(stage, proxy, orders, nth):
    world, size = stage.world, len(stage.driver.contents())
    trap = proxy.arm(nth, delivers=False, resumes=True, when=stage.driver.is_write)
    old, is_met = stage.secret(orders), ask(world, orders, ROTATE)
    deposed = depose(stage, trap)

    stage.operator = lead(world, lease_duration=LEASE_DURATION)
    world.wait_until(orders, is_met, "to rotate")
    wake(deposed, proxy)

    wait_for(lambda: stage.admits(stage.secret(orders)), "the published credential to work")
    stage.assert_serves(orders, old)
    stage.assert_serves(orders, stage.request(orders, END_OVERLAP))
    assert not stage.admits(old)
    assert len(stage.driver.contents()) == size


@pytest.fixture
def stage(world, driver, proxy):
    instance = proxy.instance(world, maxSlices=1)
    return Stage(world, driver, instance, lease_duration=LEASE_DURATION)


@drivers.each(where=lambda driver: is_unfenced(driver) and not driver.is_slow)
def test_a_paused_leader_and_its_successor_give_out_the_last_place_once(stage, proxy):
    """Split brain."""
    race_for_the_last_place(stage, proxy, 1)
    stage.finish()


@pytest.mark.long
@pytest.mark.timeout(900)
@drivers.each(where=is_unfenced)
def test_the_last_place_is_given_out_once_wherever_the_leader_was_paused(stage, proxy):
    """Split brain."""
    world = stage.world
    writes = writes_of(
        stage.driver, proxy, lambda: world.wait_ready(world.slice(stage.service, "a"))
    )
    world.delete(world.api.get("Slice", "a", world.namespace))

    for nth in range(1, writes + 1):
        print(f"paused at write {nth} of {writes}")
        race_for_the_last_place(stage, proxy, nth)
    stage.finish()


@pytest.mark.long
@pytest.mark.timeout(900)
@drivers.each(where=is_unfenced)
def test_what_a_paused_leader_does_to_a_rotation_is_put_right(stage, proxy):
    """Split brain."""
    orders = stage.slice()
    writes = writes_of(stage.driver, proxy, lambda: stage.request(orders, ROTATE))
    stage.request(orders, END_OVERLAP)

    for nth in range(1, writes + 1):
        print(f"paused at write {nth} of {writes}")
        race_to_rotate(stage, proxy, orders, nth)
    stage.finish(orders)
