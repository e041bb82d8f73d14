"""MySQL and MariaDB: definers, read-only access, limits and drift."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress

import pymysql
import pytest

import drivers
from drivers import Refused
from drivers.mysql import is_alive
from harness.services.mysql import rows
from harness.waiting import stays, wait_for
from mysql_support import allowed, both, realm_of, usual
from service_support import END_OVERLAP, KEY, ROTATE, VALUE, Stage
from tenancy import wait_capacity

DEFINITIONS = {
    "VIEW counted": "AS SELECT COUNT(*) FROM audit",
    "TRIGGER audited": "AFTER INSERT ON items FOR EACH ROW INSERT INTO audit VALUES (NEW.id)",
    "PROCEDURE stock": "(id INT) INSERT INTO items VALUES (id)",
    "EVENT tick": "ON SCHEDULE EVERY 1 SECOND DO INSERT INTO ticks VALUES (1)",
}


@pytest.fixture
def stage(world, driver):
    return Stage(world, driver, terms={"overridable": ["connectionLimit", "updatesPerHour"]})


def define(driver, secret):
    driver.sql(
        secret,
        *(f"CREATE TABLE {name} (id INT)" for name in ("items", "audit", "ticks")),
        *(f"CREATE {name} {rest}" for name, rest in DEFINITIONS.items()),
    )


def ticks(driver, secret):
    return driver.server.sql(f"SELECT COUNT(*) FROM {secret['database']}.ticks")[0]


def assert_definitions_work(driver, secret):
    (before,), ticked = driver.sql(secret, "SELECT * FROM counted"), ticks(driver, secret)
    assert driver.sql(secret, "CALL stock(1)", "SELECT * FROM counted") == [before + 1]
    wait_for(lambda: ticks(driver, secret) > ticked, "the event to run")


def dumpable(driver, secret):
    """The definitions whose text it is shown, by the statements that mysqldump uses."""
    shown = {name: driver.sql(secret, f"SHOW CREATE {name}")[0] for name in DEFINITIONS}
    return {name for name, row in shown.items() if any("DEFINER=" in str(cell) for cell in row)}


@both
def test_definitions_stay_the_logins_own_across_rotations(driver, stage):
    """Rotation."""
    orders = stage.slice()
    old = stage.secret(orders)
    define(driver, old)

    for _ in range(2):
        new = stage.request(orders, ROTATE)
        assert stage.admits(old)
        stage.request(orders, END_OVERLAP)
        assert not stage.admits(old)
        assert dumpable(driver, new) == set(DEFINITIONS)
        driver.sql(new, "ALTER VIEW counted AS SELECT COUNT(id) FROM audit")
        old = new
    assert_definitions_work(driver, new)
    stage.finish(orders)


@usual
def test_definitions_outlive_their_binding_and_its_rights(world, driver, stage):
    orders = stage.slice()
    binding = stage.binding(orders, name="migrations")
    own, maker = stage.secret(orders), stage.secret(binding)
    define(driver, maker)

    world.wait_ready(world.patch(binding, spec={"access": "ReadOnly"}))
    writes = ["INSERT INTO items VALUES (1)", "CALL stock(1)", "DROP VIEW counted"]
    assert allowed(driver, maker, ["SELECT * FROM counted", *writes]) == ["SELECT * FROM counted"]
    assert_definitions_work(driver, own)

    world.delete(binding)
    assert not stage.admits(maker)
    assert_definitions_work(driver, own)
    assert dumpable(driver, own) == set(DEFINITIONS) - {"PROCEDURE stock"}

    # Unlocked by hand, it has no password that anyone knows, and is locked again.
    name = maker["username"]
    driver.server.sql(f"ALTER USER {name} ACCOUNT UNLOCK")
    assert not stage.admits(maker)
    wait_for(lambda: "ACCOUNT LOCK" in driver.server.sql(f"SHOW CREATE USER {name}")[0], "the lock")

    binding = stage.binding(orders, name="migrations")
    assert dumpable(driver, stage.secret(binding)) == set(DEFINITIONS)
    assert not stage.admits(maker)
    world.delete(binding)

    # Once it defines nothing, it goes with the next login that does.
    for kind_and_name, rest in DEFINITIONS.items():
        driver.sql(own, f"DROP {kind_and_name}", f"CREATE {kind_and_name} {rest}")
    world.delete(stage.binding(orders))
    assert driver.accounts() == [f"{own['username']}@'%'"]
    stage.finish(orders)


@usual
def test_events_rest_while_data_is_retained(world, driver, stage):
    orders = stage.slice("orders", deletionPolicy="Retain")
    binding = stage.binding(orders)
    secret = stage.secret(binding)
    define(driver, secret)
    world.delete(binding)
    world.delete(orders)

    before = ticks(driver, secret)
    stays(lambda: ticks(driver, secret) == before, "the data to stay as it is", 1.5)

    orders = stage.slice("orders", deletionPolicy="Delete")
    assert_definitions_work(driver, stage.secret(orders))
    stage.finish(orders)


@usual
def test_a_reader_changes_nothing_and_locks_no_table(driver, stage):
    orders = stage.slice()
    own, reader = stage.secret(orders), stage.secret(stage.binding(orders, access="ReadOnly"))
    define(driver, own)
    driver.sql(
        own,
        "CREATE VIEW plain AS SELECT * FROM items",
        "CREATE FUNCTION note() RETURNS INT BEGIN INSERT INTO audit VALUES (0); RETURN 1; END",
        "CREATE SQL SECURITY INVOKER VIEW guarded AS SELECT note()",
        "CREATE VIEW lent AS SELECT note()",
    )
    attempts = [
        "INSERT INTO plain VALUES (1)",
        "UPDATE plain SET id = 2",
        "CALL stock(1)",
        "SELECT note()",
        "TRUNCATE items",
        "CREATE TEMPORARY TABLE scratch (id INT)",
        "CREATE EVENT later ON SCHEDULE EVERY 1 DAY DO DELETE FROM items",
        "LOCK TABLES items READ",
        "FLUSH TABLES items WITH READ LOCK",
        "SELECT * FROM items INTO OUTFILE 'items'",
        *([] if driver.is_mariadb else ["SELECT * FROM items FOR UPDATE"]),
    ]
    assert allowed(driver, reader, attempts) == []
    with pytest.raises(pymysql.OperationalError, match="lack rights"):
        driver.sql(reader, "SELECT * FROM guarded")
    assert driver.sql(reader, "SELECT * FROM counted") == [0]

    # What the page warns of: a writer lends a function to whoever may read the view.
    assert driver.sql(reader, "SELECT * FROM lent", "SELECT * FROM counted") == [1]


@usual
def test_a_narrowed_binding_writes_only_through_a_view_that_it_left_behind(world, driver, stage):
    """As docs/mysql.md warns."""
    orders = stage.slice()
    binding = stage.binding(orders)
    own, narrowed = stage.secret(orders), stage.secret(binding)
    driver.sql(
        narrowed,
        "CREATE TABLE audit (id INT)",
        "CREATE FUNCTION note() RETURNS INT BEGIN INSERT INTO audit VALUES (0); RETURN 1; END",
        "CREATE VIEW lent AS SELECT note()",
    )
    world.wait_ready(world.patch(binding, spec={"access": "ReadOnly"}))

    attempts = ["SELECT note()", "CREATE VIEW more AS SELECT note()", "SELECT * FROM lent"]
    assert allowed(driver, narrowed, attempts) == ["SELECT * FROM lent"]
    assert driver.sql(own, "SELECT COUNT(*) FROM audit") == [1]
    definers = "SELECT DEFINER FROM information_schema.VIEWS WHERE TABLE_SCHEMA = DATABASE()"
    assert driver.sql(own, definers) == [f"{narrowed['username']}@%"]


@drivers.each("mysql", only=["mariadb"])
def test_a_reader_advances_no_sequence(driver, stage):
    orders = stage.slice()
    own, reader = stage.secret(orders), stage.secret(stage.binding(orders, access="ReadOnly"))
    driver.sql(
        own,
        "CREATE SEQUENCE numbers",
        "CREATE TABLE items (id INT DEFAULT NEXTVAL(numbers))",
        "INSERT INTO items VALUES (0)",
    )
    attempts = [
        "SELECT NEXTVAL(numbers)",
        "SELECT SETVAL(numbers, 99)",
        "SELECT DEFAULT(id) FROM items",
    ]
    assert allowed(driver, reader, attempts) == []
    assert driver.sql(own, "SELECT NEXTVAL(numbers)") == [1]


@usual
def test_no_grant_reaches_a_like_name_in_either_mode(driver, stage):
    """Wildcards."""
    server = driver.server
    modes = ["DO 0"] if driver.is_mariadb else [f"SET GLOBAL partial_revokes = {n}" for n in (1, 0)]
    secrets = []
    for mode in modes:
        server.sql(mode)
        secrets.append(stage.secret(stage.slice(f"a-b{len(secrets)}")))
    for secret in secrets:
        for name in (secret["username"], secret["username"].replace("_", "x")):
            server.sql(f"CREATE DATABASE {name}")

    for mode in modes:
        server.sql(mode)
        for secret in secrets:
            seen = set(driver.sql(secret, "SHOW DATABASES"))
            assert seen - {"information_schema", "performance_schema"} == {secret["database"]}
            assert driver.read(secret, KEY) == VALUE
    assert allowed(driver, secrets[0], [f"SELECT * FROM {realm_of(driver)}.claim"]) == []


@usual
def test_limits_hold_and_change_in_place(world, driver, stage):
    orders = stage.slice(parameters={"connectionLimit": 1})
    secret = stage.secret(orders)
    assert allowed(driver, secret, ["ALTER USER CURRENT_USER() WITH MAX_USER_CONNECTIONS 0"]) == []
    sessions = f"SELECT ID FROM information_schema.PROCESSLIST WHERE USER = '{secret['username']}'"
    wait_for(lambda: not driver.server.sql(sessions), "earlier sessions to go")

    with driver.connected(secret) as first:
        with pytest.raises(pymysql.OperationalError, match="max_user_connections"):
            driver.log_in(secret)
        # A tenant that is at its limit is still Ready.
        world.wait_ready(world.reconcile(orders))
        limits = {"connectionLimit": -1, "updatesPerHour": 1}
        world.wait_ready(world.patch(orders, spec={"parameters": limits}))
        assert is_alive(first)
        driver.log_in(secret)

    with pytest.raises(pymysql.OperationalError, match="max_updates"):
        driver.sql(secret, f"UPDATE {KEY} SET id = 2", f"UPDATE {KEY} SET id = 3")


@both
def test_drift_is_put_back(world, driver, stage):
    orders = stage.slice()
    server = driver.server
    changes = [
        "ALTER USER {who} ACCOUNT LOCK",
        "ALTER USER {who} IDENTIFIED BY 'other'",
        "ALTER USER {who} PASSWORD EXPIRE",
        "ALTER USER {who} WITH MAX_USER_CONNECTIONS 99",
        "REVOKE SELECT ON {database}.* FROM {who}",
        "DROP USER {who}",
        "GRANT PROCESS ON *.* TO {who}",
        "GRANT SELECT ON mysql.* TO {who}",
        "GRANT SELECT ON mysql.db TO {who}",
        "GRANT SELECT ON {database}.* TO {who} WITH GRANT OPTION",
        "GRANT trole TO {who}",
        "GRANT INSERT ON {database}.* TO {who}",
    ]
    holders = [
        world.binding(orders, access="ReadOnly" if "INSERT" in change else "ReadWrite")
        for change in changes
    ]
    secrets = [stage.secret(world.wait_ready(holder)) for holder in holders]
    accounts = {account.split("@")[0]: account for account in driver.accounts()}
    server.sql("CREATE ROLE trole", "GRANT trole TO admin WITH ADMIN OPTION")

    def state(secret):
        who = accounts[secret["username"]]
        with suppress(pymysql.OperationalError, Refused):
            limit = "CONNECTIONS 20" in server.sql(f"SHOW CREATE USER {who}")[0]
            grants = [
                grant.split(" IDENTIFIED")[0] for grant in server.sql(f"SHOW GRANTS FOR {who}")
            ]
            return grants, limit, driver.sql(secret, f"SELECT value FROM {KEY}")
        return None

    before = list(map(state, secrets))
    assert all(before)
    for change, secret in zip(changes, secrets, strict=True):
        server.sql(change.format(who=accounts[secret["username"]], database=secret["database"]))
    for change, secret, was in zip(changes, secrets, before, strict=True):
        wait_for(lambda s=secret, was=was: state(s) == was, f"the repair of {change}")
    server.sql("DROP ROLE trole")
    stage.finish(*holders, orders)


@usual
def test_a_session_cannot_hide_from_its_end_in_anothers_routine(world, driver, stage):
    orders = stage.slice()
    binding = stage.binding(orders)
    own = stage.secret(orders)
    driver.sql(own, "CREATE PROCEDURE linger() DO SLEEP(50)")
    asleep = "SELECT ID FROM information_schema.PROCESSLIST WHERE STATE = 'User sleep'"

    with ExitStack() as exits:
        bystander = exits.enter_context(driver.connected(own))
        hider = exits.enter_context(driver.connected(stage.secret(binding)))
        call = exits.enter_context(ThreadPoolExecutor()).submit(rows, hider, "CALL linger()")
        wait_for(lambda: driver.server.sql(asleep), "the call to start")

        world.delete(binding)
        assert driver.server.sql(asleep) == []
        call.exception()
        assert [is_alive(hider), is_alive(bystander)] == [False, True]
    wait_capacity(world, stage.service, bindings=0)


@drivers.each("mysql", only=["mysql"])
def test_a_login_that_was_under_way_does_not_outlast_its_revocation(world, driver, stage, proxy):
    binding = stage.binding(stage.slice())
    secret = stage.secret(binding)
    driver.sql(secret, "CREATE VIEW kept AS SELECT 1")
    driver.server.sql("FLUSH PRIVILEGES")  # so that a login takes several steps
    account = f"SHOW CREATE USER {secret['username']}"

    def linger():
        with driver.connected(secret | {"port": proxy.port}) as connection:
            world.wait_gone(binding)
            rows(connection, f"DELETE FROM {KEY}")

    trap = proxy.arm(2, delivers=False, resumes=True)
    with ThreadPoolExecutor() as pool:
        client = pool.submit(linger)
        assert trap.sprung.wait(30)
        world.delete(binding, wait=False)
        wait_for(lambda: "ACCOUNT LOCK" in driver.server.sql(account)[0], "the lock")
        proxy.disarm()
        assert isinstance(client.exception(), Refused | pymysql.OperationalError)
