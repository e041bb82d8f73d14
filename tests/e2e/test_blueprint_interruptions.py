"""Any step may be the last: kills, lost replies and resources that are slow to appear."""

import pytest
from botocore import xform_name

from blueprint_support import (
    BUCKET,
    DISK,
    NAT_SUBNET,
    NETWORK,
    PATIENCE,
    PUBLIC_SUBNET,
    SUBNET,
    VM,
    Site,
    at,
    waiting_for,
)
from harness.objects import reason
from harness.waiting import wait_for

# The blueprint that needs each create, and the kind that it makes.
CREATES = {
    "CreateVpc": (NETWORK, "vpcs"),  # a second call makes a second one
    "CreateSubnet": (SUBNET, "subnets"),  # a second call is refused
    "CreateRouteTable": (PUBLIC_SUBNET, "route_tables"),  # takes a token
    "RunInstances": (VM, "instances"),  # takes a token, and is slow
    "CreateBucket": (BUCKET, "buckets"),  # is known by its name
}
UNDOING = "Delete*|Terminate*|Release*|Detach*|Disassociate*|Deregister*"


def kill_before(site, action):
    return killer(site, site.cloud.hold(action, committed=False))


def kill_after(site, action):
    return killer(site, site.cloud.hold(action, committed=True))


def killer(site, hold):
    def strike():
        site.crash(hold)
        wait_for(lambda: all(c.outcome for c in site.cloud.calls()), "its calls to end", PATIENCE)
        site.resume()

    return strike


def lose_reply(site, action):
    fault = site.cloud.drop(action)
    return lambda: wait_for(lambda: fault.struck, f"a call of {action}", PATIENCE)


def fail_after(site, action):
    fault = site.cloud.fail(action, committed=True)
    return lambda: wait_for(lambda: fault.struck, f"a call of {action}", PATIENCE)


def assert_made_once(site, blueprint, kind):
    """A twin that was made and then removed counts too."""
    __tracebackhide__ = True
    assert "intents" not in site.ready(blueprint)["status"]
    assert len(site.cloud.all(kind)) == 1
    assert site.cloud.calls(UNDOING) == []


@pytest.mark.parametrize("mishap", [kill_before, kill_after, lose_reply])
@pytest.mark.parametrize("action", CREATES)
def test_a_half_done_create_makes_exactly_one(world, action, mishap):
    """Half-done create."""
    piece, kind = CREATES[action]
    site = Site(world, window="1s")
    strike = mishap(site, action)
    blueprint = site.create(piece)
    strike()

    assert_made_once(site, blueprint, kind)
    site.delete_without_trace(blueprint)


def test_a_deletion_just_after_the_claim_removes_it(world):
    site = Site(world)
    hold = site.cloud.hold("PutParameter", committed=True)
    blueprint = site.create(NETWORK)
    site.crash(hold)
    world.delete(blueprint, wait=False)
    site.resume()
    site.gone(blueprint)
    assert site.census() == {}


def test_a_lost_reply_to_the_claim_does_not_lock_its_writer_out(world):
    site = Site(world)
    lost = [site.cloud.drop("PutParameter"), site.cloud.drop("DeleteParameter")]

    site.delete_without_trace(site.apply(NETWORK))
    assert [fault.struck for fault in lost] == [1, 1]


@pytest.mark.parametrize(
    "mishap", [None, kill_after, pytest.param(fail_after, marks=pytest.mark.long)]
)
@pytest.mark.parametrize(
    "action",
    [
        action if action != "CreateRouteTable" else pytest.param(action, marks=pytest.mark.long)
        for action in CREATES
    ],
)
def test_what_is_slow_to_appear_is_not_made_twice(world, action, mishap):
    """Late visibility."""
    piece, kind = CREATES[action]
    site = Site(world)
    site.cloud.hide_new(match=action)
    strike = mishap(site, action) if mishap else lambda: site.wait_calls(action)
    blueprint = site.create(piece)
    strike()

    site.let_pass(4)
    # An error stays in status until another try has got an answer.
    words = ("Applying", "VenueUnreachable") if mishap is fail_after else ("Applying",)
    site.until(blueprint, lambda o: reason(o) in words, f"to say one of {words}")
    site.cloud.reveal()
    assert_made_once(site, blueprint, kind)


@pytest.mark.parametrize(
    ("hidden", "shown", "piece", "kind"),
    [
        ("CreateVpc", "CreateSubnet", SUBNET, "vpcs"),
        ("AllocateAddress", "CreateNatGateway", NAT_SUBNET, "addresses"),
    ],
    ids=["network", "address"],
)
def test_what_appears_before_what_it_rests_on_is_not_replaced(world, hidden, shown, piece, kind):
    """Late visibility."""
    site = Site(world)
    site.cloud.hide_new(match=hidden)
    hold = site.cloud.hold(shown)
    blueprint = site.create(piece)
    # The emulator lets only an admin build on what is hidden, so the call is made as one.
    call = hold.wait(PATIENCE)
    getattr(site.cloud.client("ec2"), xform_name(shown))(**call.parameters)
    hold.release()

    site.let_pass(4)
    site.tries(blueprint, "Applying", "to appear")
    site.cloud.reveal()
    assert_made_once(site, blueprint, kind)
    assert site.warnings(blueprint) == []


@pytest.mark.parametrize("restart", [False, True], ids=["running", "restarted"])
def test_a_deletion_waits_for_what_has_yet_to_appear(world, restart):
    """Late visibility."""
    site = Site(world)
    site.cloud.hide_new()
    blueprint = site.create(NETWORK, DISK, BUCKET)
    site.wait_calls("CreateVpc|CreateVolume|CreateBucket", 3)
    site.until(blueprint, waiting_for, "to wait")

    world.delete(blueprint, wait=False)
    if restart:
        site.crash()
        site.resume()
    site.tries(blueprint, "Applying", "to appear")
    site.let_pass()
    site.cloud.reveal()

    site.gone(blueprint)
    assert site.census() == {}


def test_an_object_that_is_removed_before_it_appears_is_not_left_behind(world):
    """Late visibility."""
    site = Site(world)
    site.cloud.hide_new(match="CreateVolume")
    blueprint = site.create(NETWORK, DISK, approval="Never")
    site.until(blueprint, lambda o: "storage.disk.data" in waiting_for(o), "to wait for its disk")

    site.tries(site.edit(blueprint, storage=None), "Applying", "to appear")
    site.restart()
    site.let_pass()
    site.cloud.reveal()

    site.ready(blueprint)
    assert site.census() == {"parameters": 1, "vpcs": 1}


def test_a_deletion_does_not_wait_for_ever_for_what_was_never_made(world):
    site = Site(world, window="1s")
    hold = site.cloud.hold("CreateVpc")
    blueprint = site.create(NETWORK)
    site.crash(hold)
    world.delete(blueprint, wait=False)
    site.resume()

    site.gone(blueprint)
    assert site.census() == {}


def test_an_edit_after_a_lost_reply_makes_no_second_vm(world):
    """The token of the first call does not fit the second."""
    site = Site(world)
    site.cloud.hide_new(match="RunInstances")
    hold = site.cloud.hold("RunInstances", committed=True)
    blueprint = site.create(VM)
    site.crash(hold)
    site.edit(blueprint, at("compute.vm.server", "{tags: {stage: test}}"))
    site.resume()
    site.let_pass()
    site.cloud.reveal()

    assert_made_once(site, blueprint, "instances")
    assert site.cloud.one("instances")["Tags"]["stage"] == "test"
