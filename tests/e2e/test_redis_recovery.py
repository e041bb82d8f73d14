"""Redis after restarts, fail-overs, changes by hand, a full memory, kills and lost replies."""

import hashlib
import json

import pytest

import drivers
from drivers.redis import RedisDriver, link, tenant_of
from harness.services.redis import Redis
from harness.waiting import wait_for
from service_support import KEY, ROTATE, VALUE, Stage, succeeds
from tcp_proxy import TcpProxy
from tenancy import edit_instance, recheck, wait_stalled


@pytest.fixture(params=["redis", pytest.param("valkey", marks=pytest.mark.long)])
def serve(request, world):
    """Starts a server with the given options, and returns its driver."""
    return lambda **options: RedisDriver(world.start(Redis(request.param, **options)))


def populate(stage):
    """A Slice in an overlap and a read-only binding, and the three Secrets."""
    orders = stage.slice()
    reader = stage.binding(orders, access="ReadOnly")
    secrets = [stage.secret(orders), stage.request(orders, ROTATE), stage.secret(reader)]
    return orders, reader, secrets


def wait_admitted(stage, secrets):
    wait_for(lambda: all(map(stage.admits, secrets)), "every login to work again")


def records_key(server):
    (key,) = server.ask("KEYS", "tranche:*:tenants")
    return key


def test_users_return_with_their_passwords_after_a_restart_with_no_acl_file(world, serve):
    """Lost ACLs."""
    driver = serve(keeps_users=False)
    stage = Stage(world, driver)
    orders, reader, secrets = populate(stage)
    retained = stage.slice(deletionPolicy="Retain")
    locked = stage.secret(retained)
    world.delete(retained)

    driver.server.restart()
    wait_admitted(stage, secrets)
    assert [driver.read(secret, KEY) for secret in secrets] == [VALUE] * 3
    assert [stage.secret(world.wait_ready(each)) for each in (orders, reader)] == secrets[1:]
    assert not succeeds(driver.write, secrets[2], KEY, "blue")
    assert not stage.admits(locked)


def test_users_outlast_a_restart_in_the_acl_file_with_no_operator(world, serve):
    driver = serve()
    stage = Stage(world, driver)
    _, reader, secrets = populate(stage)
    world.delete(reader)
    stage.operator.stop()

    driver.server.restart()
    assert list(map(stage.admits, secrets)) == [True, True, False]


@pytest.mark.parametrize("keeps_users", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_cache_that_keeps_nothing_gets_its_tenants_back_unasked(world, serve, keeps_users):
    """Lost ACLs."""
    driver = serve(keeps_keys=False, keeps_users=keeps_users)
    stage = Stage(world, driver)
    orders, reader, secrets = populate(stage)

    driver.server.restart()
    wait_for(lambda: driver.server.ask("KEYS", "tranche:*:tenants"), "the tenant to be made again")
    wait_admitted(stage, secrets[1:])
    assert [stage.secret(world.wait_ready(each)) for each in (orders, reader)] == secrets[1:]
    assert driver.read(secrets[1], KEY) is None
    stage.finish(reader, orders)


def test_users_follow_a_fail_over_and_a_revoked_one_does_not_return_with_the_old_primary(
    world, serve
):
    """Lost ACLs."""
    first = serve()
    second = serve(twin=first.server)

    def follow(replica, primary):
        replica.server.ask("REPLICAOF", primary.server.host, primary.server.port)
        wait_for(lambda: primary.server.ask("DEBUG", "DIGEST") == digest(replica), "a copy")

    def digest(driver):
        return driver.server.ready() and driver.server.ask("DEBUG", "DIGEST")

    def promote(driver):
        driver.server.ask("REPLICAOF", "NO", "ONE")
        address.target = (driver.server.host, driver.server.port)
        for each in (first, second):
            each.server.ask("CLIENT", "KILL", "TYPE", "normal")

    with TcpProxy(first.server) as address:
        stage = Stage(world, first, world.instance(first.server, port=address.port))
        orders, reader, secrets = populate(stage)
        follow(second, first)
        promote(second)
        wait_for(lambda: second.contents() == first.contents(), "the users to be made")
        assert [first.read(secret, KEY) for secret in secrets] == [VALUE] * 3

        world.delete(reader)
        follow(first, second)
        promote(first)
        wait_for(lambda: first.contents() == second.contents(), "the revoked user to go")
        assert list(map(stage.admits, secrets)) == [True, True, False]
        world.wait_ready(orders)


def test_an_old_snapshot_brings_back_no_revoked_login(world, serve):
    driver = serve(keeps_keys=False, settings={"save": "3600 1", "shutdown-on-sigterm": "nosave"})
    stage = Stage(world, driver)
    orders = stage.slice()
    gone = stage.binding(orders)
    revoked = stage.secret(gone)
    driver.server.ask("SAVE")
    world.delete(gone)
    later = stage.binding(orders)

    driver.server.restart()
    key, tenant = records_key(driver.server), tenant_of(revoked)
    wait_for(
        lambda: revoked["username"] not in driver.server.ask("HGET", key, tenant),
        "the later record to be filed",
    )
    assert not stage.admits(revoked)
    stage.assert_serves(later)
    stage.finish(later, orders)


@drivers.each("redis")
def test_users_that_were_changed_by_hand_are_put_back(world, driver):
    stage, server = Stage(world, driver), driver.server
    orders = stage.slice()
    changes = [
        ["off"],
        ["nopass"],
        [">another"],
        ["allkeys"],
        ["allchannels"],
        ["+keys"],
        ["+@dangerous"],
        ["-get"],
        ["(~* +get)"],
        *([["db=1"]] if server.flavour == "valkey" else []),
    ]
    bindings = [world.binding(orders) for _ in changes]
    users = [world.secret(world.wait_ready(each))["username"] for each in bindings]
    own = stage.secret(orders)

    def rules():
        lines = (line.split() for line in server.ask("ACL", "LIST"))
        return {words[1]: sorted(w for w in words if ":record:" not in w) for words in lines}

    before = rules()
    for user, change in zip(users, changes, strict=True):
        server.ask("ACL", "SETUSER", user, *change)
    server.ask("ACL", "DELUSER", own["username"])
    wait_for(lambda: rules() == before, "the logins to be repaired")

    server.ask("ACL", "SETUSER", tenant_of(own), "reset", "on", "nopass", "+@all")
    wait_for(lambda: rules() == before, "the record's user to be repaired")
    stage.assert_serves(orders, own)


@drivers.each("redis")
def test_a_forged_record_takes_over_no_other_user(world, driver):
    stage, server = Stage(world, driver), driver.server
    orders = stage.slice()
    key, tenant = records_key(server), tenant_of(stage.secret(orders))
    before = server.ask("ACL", "GETUSER", "default")

    record = json.loads(server.ask("HGET", key, tenant))
    (login,) = record["logins"].values()
    record["revision"] += 1
    forgeries = ({"hash": f"{'0' * 64} allkeys"}, {"mark": None})
    for logins in ({"default": login}, *({f"{tenant}_a": login | each} for each in forgeries)):
        server.ask("HSET", key, tenant, json.dumps(record | {"logins": logins}))
        recheck(world, stage.service)
        wait_stalled(world, world.reconcile(orders), "DataMissing")
    assert server.ask("ACL", "GETUSER", "default") == before
    assert driver.trespass(stage.secret(orders), {"prefix": "x", "username": "default"}, KEY) == []


@drivers.each("redis")
def test_keys_written_after_a_flush_are_retained(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice(deletionPolicy="Retain")
    secret = stage.secret(orders)
    driver.server.ask("FLUSHALL")
    wait_stalled(world, orders, "DataMissing")

    driver.write(secret, KEY, "blue")
    world.delete(orders)
    assert not stage.admits(secret)
    assert driver.server.ask("GET", secret["prefix"] + KEY) == "blue"


@drivers.each("redis")
def test_a_server_whose_memory_is_full_can_be_claimed_and_freed(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice()
    stage.operator.stop()
    driver.server.ask("CONFIG", "SET", "maxmemory", 1)

    stage.operator.start()
    assert stage.admits(stage.request(orders, ROTATE))
    stage.finish(orders)


@drivers.each("redis")
def test_a_long_deletion_goes_on_in_turns_through_every_database(world, driver, proxy):
    """Busy delete."""
    stage, server = Stage(world, driver, proxy.instance(world)), driver.server
    orders, neighbour = stage.slice(), stage.slice()
    secret = stage.secret(orders)
    prefix = secret["prefix"]
    with server.connect() as owner:
        for database in (0, 2, 11):
            owner("SELECT", database)
            owner("DEBUG", "POPULATE", 10_000, prefix)
            owner("DEBUG", "POPULATE", 100, prefix[:-1] + "_theirs")
    with link(secret) as tenant:
        tenant("SET", prefix.encode() + b"\xff\0 *\r\n", 1)
        tenant("COPY", prefix + KEY, prefix + KEY, "DB", 15)

    def is_step(call):
        return b"'SCAN'" in call

    # The fifteenth step, which is in the second database, outlasts the turn.
    proxy.calls.clear()
    trap = proxy.arm(15, delivers=True, resumes=True, when=is_step)
    world.delete(orders, wait=False)
    assert trap.sprung.wait(30)
    assert not stage.admits(secret)
    assert not trap.released.wait(2.1)
    proxy.disarm()
    world.wait_gone(orders)

    assert any(b"'EX'" in call for call in proxy.calls)
    # It did not start again: the first database was begun once.
    assert sum(is_step(call) and b"\r\n0\r\n$1\r\n0\r\n" in call for call in proxy.calls) == 1
    left = [line for line in driver.contents() if prefix[:-1] in line]
    assert len(left) == 300
    assert all("_theirs" in line for line in left)
    stage.assert_serves(neighbour)


@drivers.each("redis")
def test_a_user_or_a_key_in_any_database_with_a_tenants_name_is_someone_elses(world, driver):
    """Ownership."""
    stage, server = Stage(world, driver), driver.server
    gone = [stage.slice(name) for name in ("orders", "billing")]
    keyed, named = map(stage.secret, gone)
    for each in gone:
        world.delete(each)
    with server.connect() as owner:
        owner("SELECT", 7)
        owner("DEBUG", "POPULATE", 3000)
        owner("SET", keyed["prefix"] + KEY, VALUE)
        owner("ACL", "SETUSER", tenant_of(named), "on", ">theirs")

    before = driver.contents()
    for name in ("orders", "billing"):
        world.delete(wait_stalled(world, world.slice(stage.service, name), "Conflict"))
    assert driver.contents() == before


@drivers.each("redis")
def test_a_change_that_arrives_after_a_new_claim_is_refused(world, driver, proxy):
    """Split brain."""
    stage, server = Stage(world, driver, proxy.instance(world)), driver.server
    orders = stage.slice()
    (key,) = server.ask("KEYS", "tranche:*:claim")
    before = driver.contents()

    trap = proxy.arm(1, delivers=False, resumes=True, when=driver.is_write)
    binding = world.binding(orders)
    assert trap.sprung.wait(30)
    server.ask("SET", key, json.dumps(json.loads(server.ask("GET", key)) | {"cluster": "other"}))
    proxy.disarm()

    world.wait_reason(binding, "Conflict")
    assert b"SETUSER" in trap.call
    assert driver.contents() == before


@drivers.each("redis")
def test_the_server_counts_its_places_as_it_gives_one(world, driver, proxy):
    """Split brain."""
    stage, server = Stage(world, driver, proxy.instance(world, maxSlices=2)), driver.server
    first = stage.secret(stage.slice())
    key = records_key(server)
    record = json.loads(server.ask("HGET", key, tenant_of(first)))

    trap = proxy.arm(1, delivers=False, resumes=True, when=lambda call: b"FULL" in call)
    late = world.slice(stage.service)
    assert trap.sprung.wait(30)
    server.ask("HSET", key, "t_rival", json.dumps({"mark": record["mark"], "logins": {}}))
    proxy.disarm()

    world.wait_reason(late, "NoCapacity")
    assert server.ask("HLEN", key) == 2
    world.wait_ready(edit_instance(world, stage.service, maxSlices=3))
    world.wait_ready(late)


@drivers.each("redis")
def test_the_server_gets_only_the_hash_of_a_password(world, driver, proxy):
    stage = Stage(world, driver, proxy.instance(world))
    orders = stage.slice()
    passwords = [stage.secret(each)["password"] for each in (orders, stage.binding(orders))]

    wire = b"".join(proxy.calls).decode()
    assert not [password for password in passwords if password in wire]
    assert hashlib.sha256(passwords[0].encode()).hexdigest() in wire
