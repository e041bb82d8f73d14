"""MySQL and MariaDB: what keeps a database from being adopted, and its life afterwards."""

import drivers
import routes
from adoption_support import adopt, assert_refused, plant, release, unmarked
from drivers.mysql import quoted
from harness.services.mysql import ADMIN
from move_support import NEW, OLD
from mysql_support import allowed, usual
from service_support import END_OVERLAP, KEY, ROTATE, VALUE, Stage, ask
from tenancy import name_of, wait_message


@drivers.each("mysql", only=["mysql"])
def test_the_grant_that_a_refusal_names_is_the_one_that_is_missing(world, driver):
    server, name = driver.server, driver.existing_name
    server.sql("SET GLOBAL partial_revokes = ON")
    try:
        plant(driver)
        server.sql(f"REVOKE SELECT, DROP ON {quoted(name)}.* FROM {ADMIN}")
        stage = Stage(world, driver)
        obstacle = unmarked(stage)[name]
        assert_refused(stage, name, "a partial revoke keeps the admin out")

        server.sql(obstacle[obstacle.index("GRANT ") :].rstrip("."))
        stage.assert_serves(world.wait_ready(adopt(stage, name)))
    finally:
        server.sql(f"GRANT SELECT, DROP ON *.* TO {ADMIN}", "SET GLOBAL partial_revokes = OFF")


@usual
def test_no_login_gets_to_borrow_a_definers_other_rights(world, driver):
    old, name = plant(driver, "trade_1"), "trade_1"
    driver.sql(old, f"CREATE VIEW seen AS SELECT * FROM {KEY}")
    driver.server.sql(f"CREATE PROCEDURE {name}.tidy() DO 1")
    stage = Stage(world, driver)
    assert_refused(stage, name, "`tidy` runs as root")
    assert_refused(stage, "mysql", "not an application's")

    # The app's grant has a wildcard, which now matches another database.
    driver.server.sql(f"DROP PROCEDURE {name}.tidy", "CREATE DATABASE trade21")
    assert_refused(stage, name, f"`seen` runs as {old['username']}")

    driver.server.sql("DROP DATABASE trade21")
    secret = stage.secret(world.wait_ready(adopt(stage, name)))
    assert driver.sql(secret, "SELECT value FROM seen") == [VALUE]
    assert allowed(driver, secret, ["CREATE DATABASE trade21"]) == []


@routes.each("mysql", "mariadb")
def test_an_apps_database_is_adopted_rotated_copied_moved_and_released(world, yard):
    driver, route = yard.driver, yard.route
    name = driver.existing_name.replace("`", "")  # or MySQL fails to store the furniture's trigger
    old = driver.plant_existing(name)
    route.furnish(driver, old)
    stock = route.take_stock(driver, old)
    yard.open()

    orders = world.wait_ready(adopt(yard, name))
    for request in (ROTATE, END_OVERLAP):
        world.wait_until(orders, ask(world, orders, request), "to rotate")
    yard.sql(orders, "CREATE TABLE migrated (n INT)")
    assert driver.sql(old, "SELECT * FROM migrated") == []
    assert yard.stock(yard.slice(source={"slice": name_of(orders)})) == stock

    yard.drain()
    wait_message(world, orders, f"`é later` runs as {old['username']},")
    yard.sql(orders, "SET time_zone = '+05:30'", "ALTER EVENT `é later` ENABLE")
    wait_message(world, world.reconcile(orders), f"left behind: {old['username']};")
    yard.servers[OLD].sql(f"ALTER USER {old['username']} ACCOUNT LOCK")
    yard.wait_on(world.reconcile(orders), NEW)
    secret = world.secret(orders)
    assert secret["database"] == name
    assert yard.stock(orders) == stock

    release(yard, orders)
    world.delete(orders)
    route.assert_works(driver, secret)
    assert not [mark for mark in yard.drivers[NEW].marks() if secret["username"] in mark]


@usual
def test_a_database_that_no_grant_could_name_or_that_looks_half_made_is_refused(world, driver):
    wild = "trade" + "_" * 30
    driver.server.sql(f"CREATE DATABASE {wild}", "CREATE DATABASE trade COLLATE keybcs2_bin")
    stage = Stage(world, driver)
    assert_refused(stage, wild, "too long for a grant")
    assert_refused(stage, "trade", "marks a database that Tranche is making")
    driver.server.sql(f"DROP DATABASE {wild}", "DROP DATABASE trade")
