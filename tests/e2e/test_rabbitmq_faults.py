"""RabbitMQ when it is changed by hand, when calls are lost, and when nodes come and go."""

import pytest
from pika.exceptions import AMQPError

import drivers
from drivers.rabbitmq import EVERYTHING, connected, is_alive, opened
from harness.objects import is_ready
from harness.services.rabbitmq import ADMIN, RabbitMQ
from harness.waiting import wait_for
from postgresql_support import repeating
from service_support import KEY, Stage
from tenancy import (
    at_once,
    forbid_secrets,
    recheck,
    secret_of,
    wait_capacity,
    wait_reasons,
    wait_stalled,
)

pytestmark = drivers.each("rabbitmq")


@pytest.fixture
def stage(world, driver, proxy):
    return Stage(world, driver, proxy.instance(world))


def starts(prefix):
    return lambda call: call.startswith(prefix.encode())


def test_what_is_changed_by_hand_is_put_back(world, driver, stage):
    orders, server = stage.slice(), driver.server
    reader = stage.binding(orders, access="ReadOnly")
    secret = stage.secret(reader)
    vhost, name = secret["vhost"], secret["username"]
    tags = server.call("GET", f"vhosts/{vhost}")["tags"]

    def look():
        paths = [f"{part}/{vhost}" for part in ("vhosts", "vhost-limits", "operator-policies")]
        seen = [server.call("GET", path) for path in (*paths, f"users/{name}/permissions")]
        user = server.call("GET", f"users/{name}") or {}
        return seen, user.get("tags"), user.get("limits"), stage.admits(secret)

    def user(**changes):
        return lambda: ("PUT", f"users/{name}", server.call("GET", f"users/{name}") | changes)

    description = server.call("GET", f"vhosts/{vhost}")["description"]
    retyped = {"description": description, "tags": tags, "default_queue_type": "quorum"}
    sound = look()
    for changes in (
        [("PUT", f"vhosts/{vhost}", retyped), user(tags=["administrator"])],
        [("DELETE", f"vhost-limits/{vhost}/max-queues"), user(password_hash="c2FsdHdyb25n")],
        [("DELETE", f"operator-policies/{vhost}/tranche-queues"), ("DELETE", f"users/{name}")],
        [("PUT", f"user-limits/{name}/max-channels", {"value": 0})],
        [("PUT", f"permissions/%2F/{name}", EVERYTHING)],
    ):
        for change in changes:
            server.call(*(change() if callable(change) else change))
        wait_for(lambda: look() == sound, f"the repair of {changes}")

    stage.operator.pause()
    server.call("PUT", f"permissions/{vhost}/{name}", EVERYTHING)
    with opened(secret) as channel:
        channel.basic_publish("", "nowhere", "x")
        stage.operator.resume()
        wait_for(lambda: not is_alive(channel.connection), "the widened connection to end")
    wait_for(lambda: look() == sound, "the reader to be narrow again")
    assert stage.secret(reader) == secret
    stage.assert_serves(reader)
    stage.finish(reader, orders)


def test_a_vhost_or_user_that_was_replaced_is_left_alone(world, driver, stage):
    """Ownership."""
    orders = stage.slice()
    binding = stage.binding(orders)
    ours, theirs = stage.secret(orders), stage.secret(binding)

    stage.operator.pause()
    driver.server.call("DELETE", f"users/{theirs['username']}")
    driver.remove_data(ours)
    untouched = [driver.plant_login(theirs), driver.plant_data(ours)]
    stage.operator.resume()

    wait_stalled(world, orders, "Conflict")
    world.delete(orders)
    assert all(check() for check in untouched)
    assert driver.server.call("GET", f"users/{ours['username']}") is None


@pytest.mark.parametrize("thing", ["vhosts", "users"])
def test_a_name_that_is_taken_at_the_last_moment_is_not_overwritten(
    world, driver, proxy, stage, thing
):
    """Ownership."""
    trap = proxy.arm(1, delivers=False, resumes=True, when=starts(f"PUT /api/{thing}/"))
    orders = world.slice(stage.service)
    assert trap.sprung.wait(30)
    name = trap.call.split()[1].decode().rpartition("/")[2]
    plant = driver.plant_data if thing == "vhosts" else driver.plant_login
    is_untouched = plant({"vhost": name, "username": name})
    proxy.disarm()

    wait_stalled(world, orders, "Conflict")
    world.delete(orders)
    assert is_untouched()
    wait_capacity(world, stage.service, used=0, retained=0)


def test_a_protected_vhost_is_locked_and_waits(world, driver, stage):
    orders = stage.slice()
    secret = stage.secret(orders)
    protection = f"vhosts/{secret['vhost']}/deletion/protection"
    driver.server.call("POST", protection, {})
    try:
        world.delete(orders, wait=False)
        wait_stalled(world, orders, "ServerRefused")
        assert "protected from deletion" in stage.operator.log()
        assert f"queues {secret['vhost']} {KEY}" in driver.contents()
        assert not stage.admits(secret)
    finally:
        driver.server.call("DELETE", protection)
    world.wait_gone(orders)
    stage.finish()


def test_a_deletion_finishes_under_a_client_that_reconnects(world, stage):
    """Busy delete."""
    orders = stage.slice()
    secret = stage.secret(orders)

    def is_in():
        try:
            return stage.admits(secret)
        except AMQPError:
            return False

    with repeating(is_in) as logins:
        world.delete(orders)
    assert logins[0]
    assert not stage.admits(secret)
    stage.finish()


def test_an_unfinished_tenant_is_dropped_only_if_it_is_empty(world, driver, proxy, stage):
    forbid_secrets(world)
    before = driver.contents()
    world.delete(wait_stalled(world, world.slice(stage.service), "SecretRefused"))
    assert driver.contents() == before

    trap = proxy.arm(1, delivers=True, resumes=True, when=starts("PUT /api/vhosts/"))
    orders = world.slice(stage.service, deletionPolicy="Retain")
    assert trap.sprung.wait(30)
    vhost = trap.call.split()[1].decode().rpartition("/")[2]
    driver.server.call("PUT", f"exchanges/{vhost}/news", {"type": "fanout"})
    driver.server.call("DELETE", f"permissions/{vhost}/{ADMIN}")  # which must hide nothing
    proxy.disarm()
    world.delete(wait_stalled(world, orders, "SecretRefused"))
    assert driver.server.call("GET", f"exchanges/{vhost}/news")


def test_a_drift_check_makes_the_same_calls_for_any_number_of_tenants(world, driver, proxy):
    stage = Stage(world, driver, proxy.instance(world), drift_interval="1h")
    neighbour = driver.offer(world)

    def calls_of_a_check():
        proxy.calls.clear()
        recheck(world, stage.service)
        return {bytes(call.split()[1]) for call in proxy.calls}

    for_none = calls_of_a_check()
    at_once(world.slice, [stage.service] * 5 + [neighbour])
    wait_reasons(world, "Slice", Provisioned=6)
    assert calls_of_a_check() == for_none
    wait_capacity(world, stage.service, used=5)
    wait_capacity(world, neighbour, used=1)


def test_a_listing_that_fails_is_asked_for_again(world, driver, proxy, stage):
    """The server's does while a user is being deleted. libcurl repeats a call once by itself."""
    first = proxy.arm(1, delivers=False, when=starts("GET /api/users?"))
    assert first.sprung.wait(30)
    second = proxy.arm(1, delivers=False, when=starts("GET /api/users?"))
    first.released.set()
    assert second.sprung.wait(30)
    proxy.disarm()

    assert is_ready(recheck(world, stage.service))
    assert "instance not ready" not in stage.operator.log()


@pytest.mark.long
def test_a_cluster_keeps_its_tenants_and_ends_their_connections_on_every_node(world, driver):
    first = world.start(RabbitMQ())
    second = world.start(RabbitMQ(seed=first))
    assert len(first.call("GET", "nodes")) == 2
    endpoint = {"host": second.host, "port": second.amqp_port}
    stage = Stage(world, type(driver)(first), world.instance(first, endpoint=endpoint))

    orders = stage.slice(deletionPolicy="Retain")
    binding = stage.binding(orders)
    secret = stage.secret(orders)
    with connected(secret) as own, connected(stage.secret(binding)) as bound:
        world.wait_ready(world.patch(binding, spec={"access": "ReadOnly"}))
        assert (is_alive(own), is_alive(bound)) == (True, False)
        world.delete(orders)
        assert not is_alive(own)

    orders = world.wait_ready(world.slice(stage.service, orders["metadata"]["name"]))
    published = secret_of(world, orders)
    first.stop()
    world.wait_reason(stage.service, "InstanceUnreachable")
    first.start()
    world.wait_ready(stage.service, timeout=120)
    assert is_ready(world.reconcile(orders))
    assert secret_of(world, orders) == published
    stage.assert_serves(orders)
