"""MySQL and MariaDB: drops that are held up, changes that are cut short, and a paused leader."""

from contextlib import suppress

import pymysql

from drivers import Refused
from harness.waiting import wait_for
from mysql_support import both, realm_of, usual
from postgresql_support import repeating
from service_support import KEY, VALUE, Stage
from tenancy import expire, lead, recheck, wait_capacity, wait_stalled


def prepare(driver, secret, xid, table=KEY):
    change = f"UPDATE {table} SET value = 'blue'"
    driver.sql(secret, f"XA START {xid}", change, f"XA END {xid}", f"XA PREPARE {xid}")


@both
def test_a_drop_finishes_under_clients_and_prepared_transactions(world, driver):
    """Busy delete."""
    stage = Stage(world, driver)
    orders = stage.slice()
    secret = stage.secret(orders)
    for key in ("second", "open"):
        driver.write(secret, key, VALUE)
    driver.sql(secret, "CREATE EVENT busy ON SCHEDULE EVERY 1 SECOND DO SELECT SLEEP(9) FROM open")
    prepare(driver, secret, "'it''s'")
    prepare(driver, secret, "X'00ff', 'branch', 7", "second")

    def reconnect():
        with suppress(Refused, pymysql.MySQLError):
            driver.sql(secret, "BEGIN", "SELECT * FROM open")

    with driver.connected(secret) as idle, repeating(reconnect, pause=0.02):
        idle.query("BEGIN")
        idle.query("UPDATE open SET value = 'blue'")
        world.delete(orders)
    assert driver.server.sql("XA RECOVER") == []
    stage.finish()


@usual
def test_a_neighbours_prepared_transaction_is_never_rolled_back(world, driver):
    stage = Stage(world, driver)
    orders, billing, idle = stage.slice(), stage.slice(), stage.slice()
    prepare(driver, stage.secret(orders), "'ours'")
    prepare(driver, stage.secret(billing), "'theirs'")
    if not driver.is_mariadb:
        driver.sql(stage.secret(idle), "ALTER DATABASE READ ONLY = 1")
    world.delete(idle)

    world.delete(orders, wait=False)
    wait_for(lambda: "1 of the server's 2 prepared" in stage.operator.log(), "the cause")
    driver.sql(stage.secret(billing), "XA COMMIT 'theirs'")
    world.wait_gone(orders)
    assert driver.read(stage.secret(billing), KEY) == "blue"
    stage.finish(billing)


@usual
def test_a_dbas_copy_holds_no_deletion_up(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice("orders")
    old = stage.secret(orders)
    driver.server.sql(
        "CREATE DATABASE tcopy", f"CREATE DEFINER = {old['username']} VIEW tcopy.v AS SELECT 1"
    )
    world.delete(orders)
    assert not stage.admits(old)

    orders = stage.slice("orders")
    driver.server.sql("DROP DATABASE tcopy")
    stage.finish(orders)


@usual
def test_a_paused_leaders_change_goes_nowhere(world, driver, proxy):
    """Split brain."""
    stage = Stage(world, driver, proxy.instance(world, maxSlices=1))
    trap = proxy.arm(1, delivers=False, resumes=True, when=driver.is_write)
    late = world.slice(stage.service)
    assert trap.sprung.wait(30)
    stage.operator.pause()
    world.patch(late, metadata={"finalizers": None})
    world.delete(late)
    expire(world, stage.operator)

    lead(world)
    winner = stage.slice()
    before = driver.contents()
    proxy.disarm()
    stage.operator.resume()
    stage.operator.wait_exit()
    assert driver.contents() == before
    wait_capacity(world, stage.service, used=1)
    stage.finish(winner)


@usual
def test_what_appears_between_a_row_and_its_thing_does_not_become_ours(world, driver):
    stage = Stage(world, driver)
    orders = stage.slice("orders")
    binding = stage.binding(orders)
    secret, realm = stage.secret(binding), realm_of(driver)
    user, database = secret["username"], secret["database"]

    # As a server that crashed after writing the row leaves it.
    stage.operator.stop()
    driver.server.sql(f"UPDATE {realm}.accounts SET stage = 0 WHERE user = '{user}'")
    driver.server.sql(f"DROP USER {user}")
    login_is_untouched = driver.plant_login(secret)
    stage.operator.start()
    wait_stalled(world, binding, "Conflict")
    world.delete(binding)

    stage.operator.stop()
    driver.server.sql(f"UPDATE {realm}.tenants SET is_made = 0", f"DROP DATABASE {database}")
    data_is_untouched = driver.plant_data(secret)
    stage.operator.start()
    wait_stalled(world, orders, "Conflict")
    world.delete(orders)
    assert login_is_untouched()
    assert data_is_untouched()


@usual
def test_what_was_made_but_not_yet_recorded_is_finished(world, driver):
    """Half-done create."""
    stage = Stage(world, driver)
    orders = stage.slice()
    secret, realm = stage.secret(orders), realm_of(driver)
    stage.operator.stop()
    driver.server.sql(
        f"UPDATE {realm}.tenants SET is_made = 0",
        f"ALTER DATABASE {secret['database']} COLLATE keybcs2_bin",
        f"UPDATE {realm}.accounts SET stage = 0",
        f"REVOKE ALL PRIVILEGES, GRANT OPTION FROM {secret['username']}",
    )
    stage.operator.start()

    wait_for(lambda: stage.admits(secret), "the login to work")
    assert driver.sql(secret, "SELECT @@character_set_database") == ["utf8mb4"]
    stage.finish(orders)


@usual
def test_the_server_looks_again_under_its_lock_before_it_gives_a_place(world, driver, proxy):
    stage, server = Stage(world, driver, proxy.instance(world, maxSlices=1)), driver.server
    gone = stage.slice("orders")
    name, realm = stage.secret(gone)["username"], realm_of(driver)
    database = stage.secret(gone)["database"]
    world.delete(gone)
    rival = f"INSERT INTO {realm}.tenants SET tenant = 't_rival', is_made = 0, mark = '{{}}'"

    for reason, intrusion, withdrawal in [
        ("Conflict", f"CREATE DATABASE {database}", f"DROP DATABASE {database}"),
        ("Conflict", f"CREATE USER {name}@elsewhere", f"DROP USER {name}@elsewhere"),
        ("NoCapacity", rival, f"DELETE FROM {realm}.tenants"),
    ]:
        trap = proxy.arm(1, delivers=False, resumes=True, when=lambda call: b"GET_LOCK" in call)
        late = world.slice(stage.service, "orders")
        assert trap.sprung.wait(30)
        server.sql(intrusion)
        before = driver.contents()
        proxy.disarm()
        wait_stalled(world, late, reason)
        world.delete(late)
        assert driver.contents() == before
        server.sql(withdrawal)


@usual
def test_rows_that_name_no_tenant_are_passed_over(world, driver):
    stage, server = Stage(world, driver), driver.server
    orders, realm = stage.slice(), realm_of(driver)
    server.sql(
        f"INSERT INTO {realm}.logins VALUES ('t_gone', 't_gone_a', 0, '{{}}', NULL)",
        f"INSERT INTO {realm}.accounts VALUES ('t_gone', 't_gone', 0, 1, '')",
    )
    assert recheck(world, stage.service)["status"]["capacity"]["used"] == 1
    stage.assert_serves(world.reconcile(orders))
