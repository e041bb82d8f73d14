"""The main job: a Slice gets a Secret that logs in to its own data."""

import psycopg
import pytest

from harness.objects import condition


@pytest.fixture(params=["database", "schema"])
def offered(request, world, operator, each_postgres):
    plan = {"name": "default", "parameters": {"isolation": request.param}}
    return world.wait_ready(world.service(each_postgres, plans=[plan]))


def test_the_whole_life_of_a_slice(world, offered, each_postgres):
    roles = "SELECT rolname FROM pg_roles WHERE rolname ~ '^(t_|tranche_gone)'"
    orders = world.wait_ready(world.slice(offered, "orders"))
    first = world.secret(orders)
    world.sql(orders, "CREATE TABLE items AS SELECT 7 AS n")

    reader = world.wait_ready(world.binding(orders, access="ReadOnly"))
    writer = world.wait_ready(world.binding(orders))
    world.sql(writer, "ALTER TABLE items ADD note text")
    assert world.sql(reader, "SELECT n FROM items") == [7]
    with pytest.raises(psycopg.errors.InsufficientPrivilege):
        world.sql(reader, "DELETE FROM items")

    revoked = world.secret(writer)
    world.delete(writer)
    with pytest.raises(psycopg.OperationalError):
        world.connect(revoked)

    world.delete(orders)
    world.wait_reason(reader, "SliceNotFound")
    with pytest.raises(psycopg.OperationalError):
        world.connect(first)

    orders = world.wait_ready(world.slice(offered, "orders", deletionPolicy="Delete"))
    assert world.sql(orders, "SELECT n FROM items") == [7]
    assert world.sql(world.wait_ready(reader), "SELECT n FROM items") == [7]

    world.delete(orders)
    assert each_postgres.sql(roles) == []
    world.delete(offered)
    assert each_postgres.sql("SELECT rolname FROM pg_roles WHERE rolname ~ '^tranche_'") == []
    assert each_postgres.sql("SELECT datname FROM pg_database WHERE datname !~ '^template'") == [
        "postgres"
    ]


def test_a_new_slice_costs_three_writes_and_no_event(world, service):
    since = world.cluster.audit.mark()
    orders = world.wait_ready(world.slice(service))

    writes = [w for w in world.writes(since) if w.resource != "sharedservices/status"]
    assert [(w.verb, w.resource) for w in writes] == [
        ("patch", "slices"),
        ("create", "secrets"),
        ("update", "slices/status"),
    ]
    assert condition(orders, "Ready")["reason"] == "Provisioned"
    assert orders["status"]["instance"] == "pg-1"
    assert orders["status"]["binding"] == {"name": orders["metadata"]["name"]}
