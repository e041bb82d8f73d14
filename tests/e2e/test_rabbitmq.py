"""What a RabbitMQ tenant may do, and which servers Tranche accepts."""

import socket
import ssl
from contextlib import ExitStack, contextmanager

import pika
import pytest
from pika.exceptions import AMQPError, ChannelClosedByBroker, NackError

import drivers
from drivers import Refused
from drivers.rabbitmq import connected, is_alive, opened
from harness import sandbox
from harness.pki import Authority
from harness.services.rabbitmq import RabbitMQ
from harness.waiting import wait_for
from service_support import KEY, VALUE, Stage
from tenancy import edit_instance, message, recheck, secret_of, wait_message, wait_stalled

pytestmark = drivers.each("rabbitmq")


@pytest.fixture
def stage(world, driver):
    return Stage(world, driver)


@contextmanager
def user(server, name, password, tags=("administrator",)):
    server.call("PUT", f"users/{name}", {"password": password, "tags": tags})
    try:
        yield
    finally:
        server.call("DELETE", f"users/{name}")


def wait_connections(server, secret, count):
    """The server counts a connection a moment after it has opened or closed."""
    path = f"connections/username/{secret['username']}"
    wait_for(lambda: len(server.call("GET", path)) == count, f"{count} connections")


def fill(channel, queue, body, most):
    """How many messages the queue took before it refused one."""
    for count in range(most):
        try:
            channel.basic_publish("", queue, body)
        except NackError:
            return count
    return most


def test_a_password_of_any_text_works_and_is_sent_only_as_a_hash(world, driver, proxy):
    """Leak."""
    stage = Stage(world, driver, proxy.instance(world))
    orders = stage.slice()
    first = stage.secret(orders)
    assert first["vhost"] == first["virtual-host"] == first["username"].removesuffix("_a")
    assert (first["port"], first["ssl"]) == (str(driver.server.amqp_port), "false")

    chosen = "p@ss:/%41 'wörd\"?#"
    world.patch(secret_of(world, orders), stringData={"password": chosen})
    wait_for(lambda: world.secret(orders)["uri"] != first["uri"], "a new uri")
    stage.assert_serves(orders)
    assert stage.secret(orders)["password"] == chosen
    assert not stage.admits(first)

    sent = b"".join(proxy.calls).decode() + driver.server.log()
    assert "password_hash" in sent
    assert first["password"] not in sent
    assert "wörd" not in sent
    stage.finish(orders)


def test_connections_channels_and_queues_are_limited_until_that_is_lifted(world, driver):
    limits = {"connectionLimit": 2, "channelLimit": 2, "vhostConnectionLimit": 3, "queueLimit": 2}
    stage = Stage(world, driver, terms={"parameters": limits, "overridable": ["connectionLimit"]})
    orders = stage.slice()
    ours = stage.secret(orders)
    theirs = stage.secret(stage.binding(orders, parameters={"connectionLimit": -1}))
    server = driver.server

    with pytest.raises((Refused, ChannelClosedByBroker), match="queue limit"), opened(ours) as c:
        c.queue_declare("second", durable=True)
        c.queue_declare("third", durable=True)
    with pytest.raises(Refused, match="channels"), connected(ours) as connection:
        for _ in range(50):
            connection.channel()

    with ExitStack() as held:
        for secret, count, complaint in ((ours, 2, "user connection"), (theirs, 1, ": connection")):
            wait_connections(server, secret, 0)
            connections = [held.enter_context(connected(secret)) for _ in range(count)]
            wait_connections(server, secret, count)
            with pytest.raises(Refused, match=f"{complaint} limit"):
                driver.log_in(secret)
            # A tenant that uses all that it has is not broken.
            world.wait_ready(world.reconcile(orders))

        stage.change_plan(parameters=dict.fromkeys(limits, -1))
        path = f"users/{ours['username']}"
        wait_for(lambda: not server.call("GET", path)["limits"], "the limits to go")
        with connected(ours) as connection:
            channels = [connection.channel() for _ in range(3)]
            channels[0].queue_declare("third", durable=True)
        assert is_alive(connections[0])


def test_every_type_of_queue_is_bounded(world, driver):
    stage = Stage(world, driver, terms={"parameters": {"queueMessages": 3, "queueMebibytes": 1}})
    orders = stage.slice()
    secret = stage.secret(orders)
    vhost, server = secret["vhost"], driver.server

    def policy_of(queue):
        return server.call("GET", f"queues/{vhost}/{queue}").get("operator_policy")

    with opened(secret) as channel:
        channel.queue_declare("many", durable=True, arguments={"x-max-length": 1000})
        assert fill(channel, "many", b"x", 10) == 3
        channel.queue_declare("large", durable=True)
        assert fill(channel, "large", bytes(600_000), 3) == 1
        channel.queue_declare("safe", durable=True, arguments={"x-queue-type": "quorum"})
        assert 3 <= fill(channel, "safe", b"x", 1000) < 1000  # it learns of the excess late
        channel.queue_declare("log", durable=True, arguments={"x-queue-type": "stream"})
        assert policy_of("log") == "tranche-streams"

        own = {"pattern": "^many$", "apply-to": "queues", "definition": {"max-length": 5}}
        server.call("PUT", f"operator-policies/{vhost}/own", own)
        assert (policy_of("many"), policy_of("large")) == ("own", "tranche-queues")

        world.wait_ready(world.patch(orders, spec={"parameters": {"overflow": "drop-head"}}))
        wait_for(lambda: fill(channel, "large", bytes(600_000), 1), "room to be made")

    stage.change_plan(parameters={"queueMebibytes": -1})
    policies = f"operator-policies/{vhost}"
    wait_for(lambda: [p["name"] for p in server.call("GET", policies)] == ["own"], "ours to go")


def test_the_default_queue_type_is_chosen_once(world, driver, stage):
    orders = stage.slice(parameters={"defaultQueueType": "quorum"})
    secret = stage.secret(orders)
    assert driver.server.call("GET", f"queues/{secret['vhost']}/{KEY}")["type"] == "quorum"

    world.patch(orders, spec={"parameters": {"defaultQueueType": "classic"}})
    wait_message(world, orders, "defaultQueueType")
    driver.write(secret, KEY, "blue")


def test_a_reader_consumes_and_subscribes_but_sends_and_declares_nothing(driver, stage):
    orders = stage.slice()
    writer, reader = stage.secret(orders), stage.secret(stage.binding(orders, access="ReadOnly"))
    with opened(writer) as channel:
        channel.exchange_declare("news", "fanout")
        channel.queue_bind(KEY, "news")

    forbidden = [
        lambda c: c.basic_publish("", KEY, "x"),
        lambda c: c.basic_publish("news", "", "x"),
        lambda c: c.queue_declare("mine", durable=True),
        lambda c: c.queue_declare("amq.gen-mine", durable=True),
        lambda c: c.queue_declare("", exclusive=True, arguments={"x-dead-letter-exchange": "news"}),
        lambda c: c.queue_delete(KEY),
        lambda c: c.queue_unbind(KEY, "news"),
        lambda c: c.exchange_declare("amq.gen-mine"),
        lambda c: c.exchange_delete("news"),
    ]
    for attempt in forbidden:
        with pytest.raises(Refused), opened(reader) as channel:
            attempt(channel)

    with opened(reader) as channel, opened(writer) as sender:
        own = channel.queue_declare("", exclusive=True).method.queue
        channel.queue_bind(own, "news")
        sender.basic_publish("news", "", "extra")
        assert channel.basic_get(own, auto_ack=True)[2] == b"extra"
        # Both of these take messages away.
        assert channel.basic_get(KEY, auto_ack=True)[2] == VALUE.encode()
        assert channel.queue_purge(KEY).method.message_count == 1


def test_what_a_reader_can_still_do_to_queues_that_are_not_its_own(driver, stage):
    """As docs/rabbitmq.md warns. No permission tells these from its own queues, or from reading."""
    orders = stage.slice()
    writer, reader = stage.secret(orders), stage.secret(stage.binding(orders, access="ReadOnly"))

    def exists(queue):
        return f"queues {writer['vhost']} {queue}" in driver.contents()

    with opened(writer) as sender:
        shared = sender.queue_declare("", durable=True).method.queue
        private = sender.queue_declare("", exclusive=True).method.queue
        sender.queue_declare("passing", durable=True, auto_delete=True)
        sender.queue_declare(
            "work", durable=True, arguments={"x-dead-letter-exchange": "amq.fanout"}
        )
        sender.basic_publish("", "work", "job")

        with opened(reader) as channel:
            channel.queue_bind(shared, "amq.fanout")
            channel.basic_reject(channel.basic_get("work")[0].delivery_tag, requeue=False)
            assert wait_for(lambda: sender.basic_get(shared)[2], "the dead letter") == b"job"
            channel.queue_delete(shared)
            channel.basic_cancel(channel.basic_consume("passing", lambda *_: None))
        wait_for(lambda: not exists(shared) and not exists("passing"), "both queues to go")

        with pytest.raises(Exception, match="RESOURCE_LOCKED"), opened(reader) as channel:
            channel.queue_delete(private)
        assert exists(private)


def test_narrowing_ends_a_channel_that_remembers_its_rights(world, stage):
    """Narrowing."""
    orders = stage.slice()
    binding = stage.binding(orders)
    with opened(stage.secret(binding)) as channel, opened(stage.secret(orders)) as other:
        channel.basic_publish("", KEY, "before")
        world.wait_ready(world.patch(binding, spec={"access": "ReadOnly"}))

        with pytest.raises(AMQPError):
            channel.basic_publish("", KEY, "after")
        assert other.queue_declare(KEY, passive=True).method.message_count == 2


def test_a_server_that_lets_anyone_in_is_not_ready(world, driver, stage):
    server, service = driver.server, stage.service

    for name, password, advice in (
        ("guest", "guest", "guest has its default password"),
        ("visitor", "welcome", "anonymous_login_user = none"),
    ):
        with user(server, name, password):
            assert advice in message(wait_stalled(world, service, "ServerRefused"))
        world.wait_ready(service)

    # `user` may log in only from the server's own host.
    with (
        user(server, "guest", "changed"),
        user(server, "visitor", "changed"),
        user(server, "user", "bitnami"),
    ):
        assert recheck(world, service)["status"]["instances"][0]["ready"]
    assert "'guest' - invalid credentials" not in server.log()
    assert "welcome" not in stage.operator.log()


def test_an_instance_that_is_set_up_wrongly_says_how(world, operator, driver):
    server = driver.server

    def complaint(reason, **fields):
        service = world.service(world.instance(server, **fields))
        return message(world.wait_reason(service, reason))

    with user(server, "viewer", "secret", ["monitoring", "policymaker"]):
        viewer = {"username": "viewer", "password": "secret"}
        assert "the tag administrator" in complaint("ServerRefused", secret=viewer)
    assert "tenants need AMQP's" in complaint("ServerRefused", port=server.port)
    assert "managementPath" in complaint("ServerRefused", settings={"managementPath": "/mq"})
    with socket.create_server((server.host, 0)) as unused:
        closed = {"managementPort": str(unused.getsockname()[1])}
    assert "managementPort" in complaint("InstanceUnreachable", settings=closed)


def secure(world, server, mode="Verify", ca=None, **fields):
    """An instance on the server's ports for TLS."""
    ports = {"port": str(server.amqps_port), "management-port": str(server.https_port)}
    secret = ports | {"ca.crt": ca or server.authority.pem}
    return world.instance(server, secret=secret, tls={"mode": mode}, **fields)


def test_tls_is_verified_for_the_admin_and_for_tenants(world, operator, driver):
    server = driver.server
    service = driver.offer(world, secure(world, server))
    secret = world.secret(world.wait_ready(world.slice(service)))
    assert secret["uri"].startswith("amqps://")
    assert secret["ssl"] == "true"
    context = ssl.create_default_context(cadata=secret["ca.crt"])
    with connected(secret, ssl_options=pika.SSLOptions(context, secret["host"])) as connection:
        assert is_alive(connection)

    # The certificate is for the address, and not for this name of it.
    misnamed = {"host": "localhost", "port": server.amqps_port}
    world.wait_ready(edit_instance(world, service, endpoint=misnamed))
    waiting = world.wait_reason(world.slice(service), "InstanceUnreachable")
    assert secret_of(world, waiting) is None

    stranger = Authority(sandbox.new_folder("stranger")).pem
    distrusted = world.service(secure(world, server, ca=stranger))
    assert "certificate" in message(world.wait_reason(distrusted, "InstanceUnreachable"))
    lax = driver.offer(world, secure(world, server, "Require", stranger, endpoint=misnamed))
    world.wait_ready(world.slice(lax))


@pytest.mark.long
def test_a_silent_address_for_tenants_holds_no_worker(world, operator, driver):
    with socket.create_server((sandbox.HOST, 0)) as silent:
        endpoint = {"host": sandbox.HOST, "port": silent.getsockname()[1]}
        service = driver.offer(world, world.instance(driver.server, endpoint=endpoint))
        orders = world.wait_reason(world.slice(service), "InstanceUnreachable")
    assert secret_of(world, orders) is None
    assert "timed out" in operator.log()


@pytest.mark.long
def test_a_server_with_a_path_prefix_and_no_operator_policies_serves(world, operator, driver):
    forbids = "management.restrictions.operator_policy_changes.disabled"
    server = world.start(RabbitMQ({"management.path_prefix": "/mq", forbids: "true"}))
    service = driver.offer(world, world.instance(server, settings={"managementPath": "/mq"}))
    orders = wait_stalled(world, world.slice(service), "ServerRefused")
    assert "operator policies" in operator.log()

    plan = {"name": "default", "parameters": {"queueMebibytes": -1}}
    world.patch(service, spec={"plans": [plan]})
    driver.write(world.secret(world.wait_ready(orders)), KEY, VALUE)
