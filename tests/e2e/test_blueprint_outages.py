"""A cloud that fails, throttles, hangs or runs out, and what it costs when all is well."""

import time
from collections import Counter
from itertools import pairwise

import pytest

from blueprint_support import (
    BUCKET,
    DISK,
    NAT_SUBNET,
    NETWORK,
    OUTPUTS,
    PATIENCE,
    SUBNET,
    VM,
    VM_WITH_SECRET,
    Site,
    subnets,
    waiting_for,
)
from harness.objects import is_ready, reason
from harness.waiting import stays, wait_for
from tenancy import message, wait_reasons


def gaps(calls):
    return [later.time - earlier.time for earlier, later in pairwise(calls)]


def assert_backs_off(tries):
    """Delays double to a second or more, and a slow machine only widens them."""
    __tracebackhide__ = True
    start, before = time.monotonic(), tries()
    stays(lambda: tries() - before <= 4 + time.monotonic() - start, "the tries are few", 2)


def test_at_rest_nothing_is_written_also_across_a_reinstall(world):
    """Hot loop, and Uninstall."""
    site = Site(world)
    blueprint = site.apply(VM_WITH_SECRET, NAT_SUBNET, DISK, BUCKET, OUTPUTS)

    with site.untouched(), site.no_api_writes():
        site.let_pass()
        # Leases are all that it keeps in its own namespace.
        site.crash()
        site.resume()
        site.let_pass()
    assert world.get(blueprint)["status"] == blueprint["status"]


def test_reads_at_rest_do_not_grow_with_the_blueprints(world):
    site = Site(world, drift_interval="1s")
    for _ in range(12):
        site.create(SUBNET, OUTPUTS)
    wait_reasons(world, "Blueprint", Applied=12)

    with site.no_api_writes():
        start, since, asked = time.monotonic(), site.cloud.mark(), world.cluster.audit.mark()
        site.let_pass(3 * 12)
        calls = site.cloud.calls(since=since)
        reads = Counter(call.action + call.parameters.get("QuotaCode", "") for call in calls)
        gets = [r for r in world.requests(["get", "list"], since=asked) if r.resource != "leases"]
        rounds = time.monotonic() - start + 2
    assert reads["DescribeSubnets"] >= 1
    assert max(reads.values()) <= rounds, reads
    assert len(gets) <= rounds


@pytest.mark.parametrize("each", [9, pytest.param(99, marks=pytest.mark.long)])
def test_a_restart_and_then_throttling_write_nothing(world, each):
    """Needless writes."""
    site = Site(world, drift_interval="1s")
    pieces = [subnets(each, name, f"10.{n}") for n, name in enumerate(("red", "green", "blue"))]
    blueprint = site.apply(*pieces)
    assert blueprint["status"]["resources"] == 3 * (each + 1)

    with site.untouched(), site.no_api_writes():
        site.restart()
        site.let_pass(2)
        site.cloud.throttle("DescribeSubnets", burst=0, per_second=0, retry_after=2)
        refused = site.wait_calls(lambda call: call.outcome == "RequestLimitExceeded", 3)
    assert min(gaps(refused)) >= 2
    assert is_ready(world.get(blueprint))


def test_a_throttled_apply_converges(world):
    site = Site(world)
    site.cloud.throttle("Create*|Delete*", burst=2, per_second=5)
    # A slow machine might never empty the bucket.
    site.cloud.fail("CreateSubnet", "RequestLimitExceeded", 503, times=3)
    blueprint = site.apply(subnets(12))
    assert site.census() == {"parameters": 1, "subnets": 12, "vpcs": 1}

    site.delete_without_trace(blueprint)
    assert site.warnings(blueprint) == []


def test_an_apply_waits_as_long_as_the_cloud_asks(world):
    site = Site(world)
    throttle = site.cloud.throttle("CreateVpc", burst=0, per_second=0, retry_after=3)
    blueprint = site.tries(site.create(NETWORK), "Applying", "rate limit")

    throttle.end()
    site.ready(blueprint)
    assert min(gaps(site.cloud.calls("CreateVpc"))) >= 3
    assert site.census() == {"parameters": 1, "vpcs": 1}


@pytest.mark.parametrize(
    ("action", "code", "word"),
    [
        ("DescribeVpcs", "InternalError", "VenueUnreachable"),
        ("CreateSubnet", "InternalError", "VenueUnreachable"),
        pytest.param(
            "CreateSubnet", "UnauthorizedOperation", "VenueRefused", marks=pytest.mark.long
        ),
    ],
)
def test_a_cloud_that_always_fails_in_new_words_is_backed_off(world, action, code, word):
    """Hot loop."""
    site = Site(world, drift_interval="1s")
    failure = site.cloud.fail(action, code, times=None)
    blueprint = site.create(SUBNET)
    first = message(site.until(blueprint, lambda o: reason(o) == word, f"to say {word}"))

    with site.no_api_writes():
        assert_backs_off(site.passes)
    failure.end()
    assert message(world.get(blueprint)) == first
    site.ready(site.look(blueprint))
    assert site.census() == {"parameters": 1, "subnets": 1, "vpcs": 1}


def test_a_create_that_may_not_be_repeated_is_tried_once_in_a_window(world):
    """Hot loop."""
    site = Site(world, window="2s")
    site.cloud.fail("CreateVpc", times=2)

    site.apply(NETWORK)
    assert min(gaps(site.cloud.calls("CreateVpc"))) >= 2
    assert site.census() == {"parameters": 1, "vpcs": 1}


@pytest.mark.long
def test_a_listing_that_fails_is_not_read_as_empty(world):
    site = Site(world)
    blueprint = site.apply(SUBNET, DISK, approval="Never")

    with site.untouched():
        site.cloud.paginate(1)
        for break_pages in (site.cloud.cut, site.cloud.fail):
            fault = break_pages(lambda call: "NextToken" in call.parameters, times=None)
            site.tries(site.look(blueprint), "VenueUnreachable")
            fault.end()
            site.ready(blueprint)


def test_one_failed_call_does_not_take_ready_away(world):
    site = Site(world, drift_interval="30s")
    blueprint = site.apply(SUBNET)
    blips = [site.cloud.fail("DescribeSubnets"), site.cloud.fail("GetCallerIdentity")]

    assert is_ready(site.look(blueprint))
    assert is_ready(site.look(site.venue))
    assert [blip.struck for blip in blips] == [1, 1]
    assert site.warnings(blueprint) + site.warnings(site.venue) == []


def test_a_venue_that_is_down_is_reported_and_recovers(world):
    site = Site(world)
    blueprint = site.apply(NETWORK)

    site.cloud.stop()
    site.tries(site.venue, "VenueUnreachable")
    site.tries(site.edit(blueprint, SUBNET), "VenueUnreachable", "not ready")
    with site.no_api_writes():
        site.let_pass(3, "Venue")

    site.cloud.start()
    site.ready(blueprint)
    assert site.census() == {"parameters": 1, "subnets": 1, "vpcs": 1}


def test_a_hung_venue_holds_few_workers_and_delays_no_other(world):
    site = Site(world)
    keys = site.cloud.new_keys()
    caller = site.cloud.client("sts", keys=keys).get_caller_identity()["Arn"]
    hung = site.ready(world.venue(site.cloud, credentials={"secretRef": world.secret_ref(keys)}))

    def is_its_claim(call):
        return call.caller == caller and call.action == "GetParameter"

    stall = site.cloud.stall(is_its_claim, 3600, times=None)
    for _ in range(20):
        site.create(NETWORK, venue=hung)
    wait_for(lambda: stall.struck, "a call to hang", PATIENCE)

    site.delete(site.apply(SUBNET))
    # A call that has waited 30 seconds is given up, and another starts.
    calls = site.cloud.calls(is_its_claim)
    assert 1 <= len([call for call in calls if call.time < calls[0].time + 25]) <= 4
    site.crash()


def test_a_full_quota_is_reported_and_the_rest_is_made(world):
    site = Site(world)
    quota = site.cloud.quota("CreateSubnet", 2)
    blueprint = site.edit(site.apply(subnets(2)), subnets(3), DISK)

    site.says(blueprint, "QuotaExceeded", "networking.subnet.core2", "SubnetLimitExceeded")
    assert site.census()["volumes"] == 1

    quota.end()
    site.ready(site.look(blueprint))
    assert site.census() == {"parameters": 1, "subnets": 3, "volumes": 1, "vpcs": 1}


def test_a_blueprint_over_its_quota_can_be_deleted(world):
    site = Site(world)
    site.cloud.quota("RunInstances", 0)
    site.delete_without_trace(site.says(site.create(VM), "QuotaExceeded", "compute.vm.server"))


@pytest.mark.long
def test_a_zone_with_no_capacity_is_waited_for(world):
    site = Site(world)
    shortage = site.cloud.fail("RunInstances", "InsufficientInstanceCapacity", times=None)
    blueprint = site.create(VM)
    site.says(blueprint, "NoCapacity", "compute.vm.server", "InsufficientInstanceCapacity")

    with site.no_api_writes():
        site.let_pass()
    shortage.end()
    site.ready(blueprint)
    assert len(site.cloud.all("instances")) == 1


@pytest.mark.long
def test_a_step_that_long_gets_no_further_stalls(world):
    site = Site(world, window="1s")
    delay = site.cloud.fail("RunInstances", "IncorrectState", times=None)
    blueprint = site.create(VM)
    site.says(blueprint, "VenueRefused", "no further", "IncorrectState")

    delay.end()
    site.ready(blueprint)


each_that_may_fail = pytest.mark.parametrize(
    ("action", "piece", "kind"),
    [
        pytest.param("CreateNatGateway", NAT_SUBNET, "nat_gateways", id="nat"),
        pytest.param("RunInstances", VM, "instances", id="vm", marks=pytest.mark.long),
        pytest.param("CreateVolume", DISK, "volumes", id="disk", marks=pytest.mark.long),
    ],
)


@each_that_may_fail
def test_what_fails_while_it_is_made_is_made_again(world, action, piece, kind):
    site = Site(world, window="2s")
    site.cloud.slow(0.2)
    site.cloud.spoil(action)

    blueprint = site.apply(piece)
    assert len(site.cloud.all(kind)) == 1
    assert len([call for call in site.cloud.calls(action) if call.committed]) == 2
    site.delete_without_trace(blueprint)


@each_that_may_fail
def test_what_always_fails_while_it_is_made_is_reported_and_backed_off(world, action, piece, kind):
    """Hot loop."""
    site = Site(world, window="1s", drift_interval="2s")
    site.cloud.spoil(action, times=1000)
    blueprint = site.create(piece)

    site.says(blueprint, "VenueRefused", "did not come up")
    site.wait_calls(action, 3)
    assert_backs_off(lambda: len(site.cloud.calls(action)))
    assert site.warnings(blueprint) == ["VenueRefused"]
    assert len(site.cloud.all(kind)) <= 2


def test_status_shows_progress_and_the_step_that_it_waits_for(world):
    site = Site(world)
    hold = site.cloud.hold("RunInstances")
    blueprint = site.create(VM)
    hold.wait(PATIENCE)
    site.cloud.slow(3600)
    hold.release()

    waiting = site.tries(blueprint, "Applying", "compute.vm.server")
    progress, plan = waiting["status"]["progress"], waiting["status"]["plan"]
    assert waiting_for(waiting) == "the instance of compute.vm.server to be ready"
    assert 0 < progress["done"] < progress["total"]
    assert plan["create"] == len(plan["changes"]) >= 3
    with site.untouched(), site.no_api_writes():
        site.let_pass()

    site.cloud.settle()
    status = site.ready(blueprint)["status"]
    assert "progress" not in status
    assert (status["plan"]["create"], status["resources"]) == (0, 4)
