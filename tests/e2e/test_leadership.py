"""One replica leads, and another takes over when that one stops, dies or hangs."""

import threading
from datetime import datetime

import pytest

from api_proxy import ApiProxy, answer, hold
from harness.objects import reason
from tenancy import (
    LEASE,
    filled,
    has_data,
    lead,
    name_of,
    offer,
    offer_places,
    recheck,
    tenants,
    wait_reasons,
)


def parse(timestamp):
    return datetime.strptime(timestamp, "%Y-%m-%dT%H:%M:%S.%f%z")


def test_one_leads_and_a_clean_stop_hands_over_without_waiting_for_expiry(world, postgres):
    leader = lead(world, lease_duration="1h")
    service = offer(world, postgres)
    standby = world.operator(lease_duration="1h")
    orders = filled(world, service)
    assert not standby.is_leader()
    assert not any(name.startswith("tranche_reconciles_total") for name in standby.metrics())

    leader.stop()

    standby.wait_leader()
    world.wait_ready(world.slice(service))
    assert has_data(world, recheck(world, orders))


def test_a_stopping_standby_leaves_the_lease_alone(world):
    lead(world, lease_duration="1h")
    lease = world.api.get(*LEASE)

    world.operator().stop()

    assert world.api.get(*LEASE) == lease


def test_after_a_crash_the_standby_waits_for_the_lease_to_expire(world, postgres):
    leader, standby = lead(world, lease_duration="5s"), world.operator(lease_duration=None)
    service = offer(world, postgres)
    leader.kill()
    last = world.api.get(*LEASE)["spec"]
    orders = world.slice(service)

    standby.wait_leader()
    taken = world.api.get(*LEASE)["spec"]
    waited = parse(taken["acquireTime"]) - parse(last["renewTime"])
    assert waited.total_seconds() >= 5
    assert taken["leaseTransitions"] == last["leaseTransitions"] + 1
    world.wait_ready(orders)


def test_a_leader_that_cannot_renew_stops(cluster, world):
    with ApiProxy(cluster) as proxy:
        leader = lead(world, kubeconfig=proxy.kubeconfig(), lease_duration="3s")
        proxy.on(".*", "/leases", answer(500))

        assert leader.wait_exit() == 1
        assert "lost the Lease" in leader.log()


@pytest.mark.parametrize(
    ("verb", "path"),
    [("GET", "/secrets/stale"), ("POST", "/secrets")],
    ids=["place-reserved", "tenant-made"],
)
def test_a_paused_leader_and_its_successor_give_out_the_last_place_once(
    cluster, world, postgres, verb, path
):
    """Split brain."""
    release = threading.Event()
    with ApiProxy(cluster) as proxy:
        old = lead(world, kubeconfig=proxy.kubeconfig(), lease_duration="4s")
        service = offer_places(world, postgres, 1)
        held = proxy.on(verb, path, hold(release), times=1)
        stale = world.slice(service, "stale")
        held.wait()
        old.pause()

        # Suspended, it gives up its turn, so the two leaders disagree on who is next.
        world.patch(stale, spec={"suspend": True})
        rival = world.slice(service, "rival")
        lead(world)
        world.wait_until(rival, reason, "to be judged")
        release.set()
        old.resume()
        assert old.wait_exit() == 1

    world.patch(stale, spec={"suspend": None})
    (winner,) = wait_reasons(world, "Slice", Provisioned=1, NoCapacity=1)["Provisioned"]
    assert tenants(postgres) == [(name_of(winner), "active")]
    assert list(map(name_of, world.api.list("Secret", world.namespace))) == [name_of(winner)]
    assert world.sql(winner, "SELECT 1") == [1]
