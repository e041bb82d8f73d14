"""On each type that can, a move loses nothing, whatever happens in the middle of it."""

import routes
from harness.objects import condition, is_ready, reason
from harness.waiting import stays, wait_for
from move_support import NEW, OLD, Writer, assert_only_reads, is_on, phase
from tenancy import message, name_of, on, recheck, wait_message


@routes.each(is_chief=True)
def test_a_drain_loses_no_write_and_keeps_everything(world, yard):
    yard.open()
    empty = yard.contents()
    orders, others = yard.furnished(), [yard.slice() for _ in range(2)]
    reader = world.wait_ready(world.binding(orders, access="ReadOnly"))
    stock, before = yard.stock(orders), [world.secret(each) for each in (orders, reader)]

    with Writer(yard, orders).running():
        yard.drain()
        yard.wait_on(orders, NEW, reader)
    for other in others:
        yard.wait_on(other, NEW)

    assert yard.stock(orders) == stock
    yard.route.assert_works(yard.driver, world.secret(orders))
    yard.sql(orders, "CREATE TABLE later (n INT)")
    assert yard.sql(reader, "SELECT n FROM later") == []
    assert_only_reads(yard, reader)
    for holder, old in zip((orders, reader), before, strict=True):
        assert not yard.admits(old)
        assert world.secret(holder)["password"] == old["password"]

    kept = wait_for(lambda: len(found := yard.retained()) == 3 and found, "three old copies")
    assert {(each["instance"], each["movedTo"]) for each in kept} == {(OLD, NEW)}
    assert all(each["since"] < each["until"] for each in kept)
    world.patch(yard.service, spec={"moves": {"keepSourceFor": "1s"}})
    wait_for(lambda: yard.contents()[OLD] == empty[OLD], "the old copies to go")
    assert yard.sql(orders, "SELECT n FROM later") == []


@routes.each()
def test_a_target_that_dies_returns_the_tenant_to_where_it_was(world, yard):
    yard.open(drift_interval="1s")
    orders = yard.furnished()
    reader = world.wait_ready(world.binding(orders, access="ReadOnly"))
    stock, secret = yard.stock(orders), world.secret(orders)

    with Writer(yard, orders).running() as writer:
        trap = yard.hold_while_locked(orders)
        yard.drain()
        assert trap.sprung.wait(30)
        stopped = world.wait_reason(orders, "Moving")
        assert (phase(stopped), stopped["status"]["move"]["to"]) == ("Copying", NEW)
        assert stopped["status"]["move"]["totalBytes"] > 0
        yard.servers[NEW].stop()
        yard.proxies[NEW].disarm()

        assert world.wait_ready(orders)["status"]["instance"] == OLD
        writer.wait_writing()
        assert world.secret(orders) == secret
        assert_only_reads(yard, world.wait_ready(reader))

        yard.servers[NEW].start()
        yard.wait_on(orders, NEW, reader)
    assert yard.stock(orders) == stock


@routes.each()
def test_a_drain_that_is_called_off_leaves_nothing_on_the_target(world, yard):
    yard.open()
    orders = yard.slice()
    before = yard.contents()[NEW]

    with Writer(yard, orders).running():
        trap = yard.hold_while_locked(orders)
        yard.drain()
        assert trap.sprung.wait(30)
        world.wait_ready(yard.set_states(old="Active"))
        yard.proxies[NEW].disarm()
        yard.wait_on(orders, OLD)
    wait_for(lambda: yard.contents()[NEW] == before, "the half-made copy to go")


@routes.each()
def test_a_suspension_or_a_mistake_in_mid_move_leaves_nobody_shut_out(world, yard):
    yard.open()
    orders = yard.slice()
    reader = world.wait_ready(world.binding(orders, access="ReadOnly"))
    secrets = [world.secret(each) for each in (orders, reader)]

    def interrupt(obj, release, **spec):
        trap = yard.hold_while_locked(orders)
        yard.drain()
        assert trap.sprung.wait(30)
        world.wait_until(world.patch(obj, spec=spec), condition, "to be seen")
        release()
        wait_for(lambda: all(map(yard.admits, secrets)), "both to be let in again")
        assert_only_reads(yard, reader)
        yard.set_states(old="Active")
        world.patch(obj, spec=dict.fromkeys(spec))
        yard.wait_on(orders, OLD, reader)

    with Writer(yard, orders).running():
        interrupt(orders, yard.proxies[NEW].disarm, suspend=True)
        interrupt(yard.service, yard.proxies[NEW].disarm, suspend=True)
        interrupt(orders, lambda: yard.restart(yard.proxies[NEW].disarm), parameters={"no": 1})


@routes.each()
def test_a_crash_while_a_move_is_undone_leaves_nobody_shut_out(world, yard):
    """The mistake that called the move off keeps the Slice from being repaired in the usual way."""
    yard.open(drift_interval="1h")
    orders = yard.slice()
    secret = world.secret(orders)
    copying = yard.hold_while_locked(orders)
    yard.drain()
    assert copying.sprung.wait(30)

    undoing = yard.proxies[OLD].arm(1, True, when=lambda call: b'"state":"active"' in call)
    world.wait_until(world.patch(orders, spec={"parameters": {"no": 1}}), condition, "to be seen")
    yard.proxies[NEW].disarm()
    assert undoing.sprung.wait(30)
    assert not yard.admits(secret)
    yard.restart(yard.proxies[OLD].disarm)
    world.wait_reason(orders, "Invalid")
    assert yard.admits(secret)


@routes.each()
def test_a_slice_that_is_deleted_in_its_move_is_retained_once(world, yard):
    yard.open()
    orders = yard.furnished("orders", deletionPolicy="Retain")
    stock, before = yard.stock(orders), yard.contents()[NEW]

    trap = yard.hold_while_locked(orders)
    yard.drain()
    assert trap.sprung.wait(30)
    world.delete(orders, wait=False)
    yard.restart(yard.proxies[NEW].disarm)
    world.wait_gone(orders)
    wait_for(lambda: yard.contents()[NEW] == before, "the half-made copy to go")

    again = yard.wait_on(world.slice(yard.service, "orders"), NEW)
    assert yard.stock(again) == stock


@routes.each("schema")
def test_a_new_selector_or_plan_moves_a_slice_once_that_is_approved(world, yard):
    yard.open({"plans": [yard.plan(), yard.plan("back", instanceSelector=on(OLD))]})
    orders = yard.furnished()
    stock = yard.stock(orders)
    yard.set_states(new="Active")

    world.patch(orders, spec={"instanceSelector": on(NEW)})
    waiting = yard.wait_phase(orders, "AwaitingApproval")
    approval = waiting["status"]["move"]["id"]
    assert is_ready(waiting)
    assert f"tranche.dev/approve={approval}" in message(waiting)
    world.annotate(orders, "tranche.dev/approve", "yes")
    assert phase(recheck(world, orders)) == "AwaitingApproval"

    world.annotate(orders, "tranche.dev/approve", approval)
    yard.wait_on(orders, NEW)
    assert yard.stock(orders) == stock

    world.patch(orders, spec={"instanceSelector": None, "plan": "back"})
    waiting = yard.wait_phase(orders, "AwaitingApproval")
    assert waiting["status"]["move"]["id"] != approval

    # An older server cannot take it, and it is never stopped to find that out.
    world.annotate(orders, "tranche.dev/approve", waiting["status"]["move"]["id"])
    waiting = yard.wait_phase(orders, "Waiting")
    assert is_ready(waiting)
    assert "waits for a place" in message(waiting)
    assert yard.stock(orders) == stock


@routes.each("schema")
def test_a_drain_keeps_to_capacity_selectors_and_its_pace(world, yard):
    yard.open({"moves": {"parallel": 1}})
    pinned = yard.slice(instanceSelector=on(OLD))
    free = [yard.slice() for _ in range(3)]
    secrets = [world.secret(each) for each in free]
    instances = world.get(yard.service)["spec"]["instances"]
    instances[1]["maxSlices"] = 2
    world.patch(yard.service, spec={"instances": instances})

    def locked_out():
        return sum(not yard.admits(secret) for secret in secrets)

    yard.proxies[NEW].arm(1, False, resumes=True, when=lambda _: locked_out())
    yard.drain()
    wait_for(locked_out, "a move to begin")
    stays(lambda: locked_out() == 1, "one Slice moves at a time", 1)
    yard.proxies[NEW].disarm()

    def moved():
        return sum(is_on(world.get(each), NEW) for each in free)

    wait_for(lambda: moved() == 2, "two Slices to move")
    recheck(world, yard.service)
    staying = [o for o in (recheck(world, each) for each in [pinned, *free]) if not is_on(o, NEW)]
    assert [(reason(o), phase(o)) for o in staying] == [("Provisioned", "Waiting")] * 2
    assert name_of(staying[0]) == name_of(pinned)

    instances = world.get(yard.service)["spec"]["instances"]
    instances[1]["maxSlices"] = 4
    world.patch(yard.service, spec={"instances": instances})
    wait_for(lambda: moved() == 3, "the third to follow")
    wait_message(world, yard.service, f"Slices left: 1. One is {yard.key(pinned)}")
