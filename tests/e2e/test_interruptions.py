"""A provision is cut short, and things change before the operator is back."""

import threading
from itertools import count

import pytest

from api_proxy import ApiProxy, drop_reply
from harness.waiting import wait_for
from tenancy import (
    crash,
    has_data,
    lead,
    offer,
    secret_of,
    tenants,
    traces,
    wait_reconciling,
)

WRITE = "POST|PUT|PATCH|DELETE"
TENANT_OBJECTS = "/(slices|slicebindings|secrets|configmaps)"


class Saboteur:
    """Runs an operator, and kills it at a chosen write."""

    def __init__(self, world, proxy):
        self.world, self.proxy = world, proxy
        self.operator = lead(world, kubeconfig=proxy.kubeconfig())

    def interrupt(self, fault, nth, act):
        """Calls `act`, and kills the operator at the nth write after it."""
        writes, struck, dead = count(1), threading.Event(), threading.Event()

        def strike(exchange):
            if fault != "killed-before":
                drop_reply(exchange)
            struck.set()
            dead.wait(60)

        self.proxy.on(WRITE, TENANT_OBJECTS, strike, times=1, when=lambda _: next(writes) == nth)
        result = act()
        wait_for(struck.is_set, f"write number {nth}")
        crash(self.world, self.operator)
        dead.set()
        return result


@pytest.fixture
def saboteur(cluster, world):
    with ApiProxy(cluster) as proxy:
        running = Saboteur(world, proxy)
        yield running
        running.operator.stop()


def test_a_slice_deleted_halfway_through_its_provision_leaks_nothing(world, saboteur, postgres):
    """Half-done create."""
    service = offer(world, postgres)

    for fault in ("killed-before", "killed-after"):
        orders = saboteur.interrupt(fault, 2, lambda: world.slice(service, "orders"))
        assert tenants(postgres) == [("orders", "creating")]
        world.delete(orders, wait=False)
        saboteur.operator.start()
        world.wait_gone(orders)
        assert traces(postgres) == []
        assert secret_of(world, orders) is None


def test_data_written_before_the_slice_was_ready_is_retained(world, saboteur, postgres):
    """Half-done create."""
    service = offer(world, postgres)
    orders = saboteur.interrupt("killed-after", 2, lambda: world.slice(service, "orders"))
    world.sql(world.secret(secret_of(world, orders)), "CREATE TABLE items AS SELECT 7 AS n")
    world.delete(orders, wait=False)
    saboteur.operator.start()
    world.wait_gone(orders)

    assert has_data(world, world.wait_ready(world.slice(service, "orders")))


def test_a_half_made_tenant_on_a_dead_server_counts_only_if_published(world, saboteur, pg15, pg18):
    """Half-done create."""
    service = offer(world, pg15, pg18, placement="Pack")

    def lose_server_after(fault, name):
        made = saboteur.interrupt(fault, 2, lambda: world.slice(service, name))
        assert (name, "creating") in tenants(pg15)
        pg15.stop()
        saboteur.operator.start()
        return made

    published = lose_server_after("killed-after", "published")
    wait_reconciling(world, published, "InstanceUnreachable")
    pg15.start()
    assert world.wait_ready(published)["status"]["instance"] == "pg-1"

    unpublished = lose_server_after("killed-before", "unpublished")
    assert world.wait_ready(unpublished)["status"]["instance"] == "pg-2"
    pg15.start()
    wait_for(lambda: tenants(pg15) == [("published", "active")], "the leftover to go")
    assert tenants(pg18) == [("unpublished", "active")]
    assert world.sql(unpublished, "SELECT 1") == [1]
