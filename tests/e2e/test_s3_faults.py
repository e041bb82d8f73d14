"""S3 when replies are lost, the operator is killed, and IAM is late or busy."""

import json
from itertools import count

import pytest

import drivers
from harness.objects import is_ready
from harness.waiting import wait_for
from service_support import ROTATE, Stage
from tenancy import crash, recheck, secret_of, wait_capacity

pytestmark = drivers.each("s3")


def wait_calls(server, match, more):
    since = server.mark()
    wait_for(lambda: len(server.calls(match, since)) >= more, f"{more} more of {match}")


def kinds(driver):
    return sorted(line.split()[0] for line in driver.contents())


# The users are the claim's, the record and the login.
ONE_SLICE = ["bucket", "key", "policy", "user", "user", "user"]


def test_lost_keys_are_removed_and_a_late_one_is_kept(world, driver):
    """Keys."""
    stage, server = Stage(world, driver), driver.server
    server.drop("CreateAccessKey", times=2)
    late = server.fail("ListObjectsV2", "InvalidAccessKeyId", 403, times=None)
    orders = world.slice(stage.service)
    wait_for(lambda: late.struck >= 2, "the key to be tried again")
    assert secret_of(world, orders) is None
    late.end()

    stage.conceal(stage.secret(world.wait_ready(orders))["password"])
    changes = [call.action for call in server.calls("CreateAccessKey|DeleteAccessKey")]
    assert changes == ["CreateAccessKey", "DeleteAccessKey"] * 2 + ["CreateAccessKey"]
    assert kinds(driver) == ONE_SLICE
    stage.finish(orders)


@pytest.mark.long
def test_a_kill_while_a_key_is_replaced_shows_in_the_inventory(world, driver):
    stage, server = Stage(world, driver), driver.server
    orders = stage.slice()
    secret = secret_of(world, orders)
    hold = server.hold("DeleteAccessKey", committed=True)
    world.patch(secret, stringData={"password": "mistyped"})
    hold.wait()
    crash(world, stage.operator)
    hold.drop()

    # With the Secret intact again, nothing else says that its key is gone.
    world.patch(secret, data=secret["data"])
    stage.operator.start()
    wait_for(lambda: stage.admits(world.secret(orders)), "a key that works")
    stage.finish(orders)


def test_listings_that_lag_cost_no_key_and_no_data(world, driver):
    """Late visibility."""
    stage, server = Stage(world, driver), driver.server
    server.freeze()
    orders = world.slice(stage.service)
    wait_calls(server, "ListUsers", 3)
    assert kinds(driver) == ["user", "user"], "what no listing shows must hold nothing"

    # The survey's listings, and that of keys, know nothing of the tenant.
    server.reveal("ListUsers")
    secret = stage.secret(world.wait_ready(orders))
    wait_calls(server, "GetAccountAuthorizationDetails", 2)
    assert is_ready(recheck(world, orders))

    # Now they show the users, and the first key's tag after a second was made.
    server.freeze("GetAccountAuthorizationDetails")
    rotated = stage.request(orders, ROTATE)
    wait_calls(server, "GetAccountAuthorizationDetails", 2)
    assert is_ready(recheck(world, orders))
    assert stage.secret(orders) == rotated
    assert stage.admits(secret)
    assert [len(server.calls(action)) for action in ("CreateBucket", "CreateAccessKey")] == [1, 2]
    assert "DataMissing" not in stage.operator.log() + json.dumps(world.events(orders))

    world.delete(orders)
    assert not any(map(stage.admits, (secret, rotated)))
    server.reveal()
    stage.finish()


@pytest.mark.long
@pytest.mark.parametrize("deletes", [False, True], ids=["kept", "deleted"])
@pytest.mark.parametrize(
    ("hidden", "before"), [("CreateUser", 0), ("CreateBucket", 0), ("CreateUser", 1)]
)
def test_what_is_hidden_at_first_is_neither_doubled_nor_leaked(
    world, driver, hidden, before, deletes
):
    """Late visibility: of the record, the bucket and the login."""
    stage, server = Stage(world, driver), driver.server
    seen = count()
    server.hide_new(match=lambda call: call.action == hidden and next(seen) >= before)
    orders = world.slice(stage.service)
    wait_calls(server, hidden, before + 2)
    if deletes:
        world.delete(orders, wait=False)
        wait_calls(server, "GetAccountAuthorizationDetails", 2)
    server.reveal()

    if deletes:
        world.wait_gone(orders)
        recheck(world, stage.service)
        wait_capacity(world, stage.service, used=0, retained=0)
        stage.finish()
    else:
        world.wait_ready(orders)
        assert kinds(driver) == ONE_SLICE
        stage.finish(orders)


def test_a_survey_costs_the_same_for_more_tenants_and_follows_pages(world, driver):
    stage, server = Stage(world, driver, drift_interval="1h"), driver.server

    def survey():
        since = server.mark()
        used = recheck(world, stage.service)["status"]["capacity"]["used"]
        return used, [call.action for call in server.calls(since=since)]

    _, empty = survey()
    throttle = server.throttle("CreateUser|TagUser", burst=1, per_second=5)
    slices = [world.slice(stage.service) for _ in range(3)]
    for each in slices:
        world.wait_ready(each)
    assert server.calls(lambda call: call.outcome == "Throttling")
    throttle.end()
    wait_for(lambda: survey() == (3, empty), "a survey with nothing else under way")

    server.paginate(2, empty=True)
    used, calls = survey()
    assert (used, calls.count("ListBuckets"), calls.count("GetBucketTagging")) == (3, 4, 0)
    stage.finish(*slices)
