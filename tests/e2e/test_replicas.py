"""Replicas share the work, and each SharedService and Venue has one writer at a time."""

import threading
from datetime import datetime

from api_proxy import ApiProxy, answer, drop_reply, hold
from blueprint_support import HOME, NETWORK, combine
from harness.api import address
from harness.installation import NAMESPACE
from harness.objects import reason
from harness.waiting import stays, wait_for
from pool_support import PATIENCE, open_venue, pool, template
from replica_support import Fleet, passes, shard_leases, shard_of
from tenancy import (
    at_once,
    crash,
    filled,
    has_data,
    name_of,
    offer,
    offer_places,
    recheck,
    tenants,
    wait_message,
    wait_reasons,
)
from vault_support import Keep


def one_each(fleet, postgres):
    """A Ready SharedService on each replica, in their order."""
    services = [offer(fleet.world, postgres) for _ in fleet.replicas]
    return sorted(services, key=lambda each: fleet.replicas.index(fleet.holder(each)))


def test_shards_spread_and_gather_as_replicas_come_and_go(world, postgres, aws):
    fleet = Fleet(world, 1)
    heads = [offer(world, postgres) for _ in range(4)]
    slices = [filled(world, service) for service in heads]
    readers = [world.wait_ready(world.binding(each)) for each in slices]
    venues = [world.wait_ready(world.venue(aws)) for _ in range(2)]
    networks = [
        world.wait_ready(world.blueprint(venue, **combine(HOME, NETWORK))) for venue in venues
    ]
    for service in heads:
        world.wait_until(service, lambda o: o["status"]["capacity"]["bindings"] == 1, "to count")
    for venue in venues:
        world.wait_until(venue, lambda o: o["status"]["blueprints"] == 1, "to count")
        recheck(world, venue)  # or its quotas would count the networks only at a later round
    since, calls = world.cluster.audit.mark(), aws.mark()

    second = fleet.add()
    fleet.wait_loads(3, 3)
    third = fleet.add()
    fleet.wait_loads(2, 2, 2)
    fleet.replicas[0].stop()
    fleet.wait_loads(3, 3)
    crash(world, second)
    fleet.wait_loads(6)
    wait_for(lambda: passes(third, "Blueprint") > 3 and passes(third, "Slice") > 3, "passes")

    assert world.writes(since=since) == []
    assert aws.writes(calls) == []
    for each in [*heads, *venues, *networks]:
        assert reason(recheck(world, each)) in ("Available", "Applied")
    assert all(has_data(world, recheck(world, each)) for each in [*slices, *readers])
    assert len(world.api.list("Lease", NAMESPACE)) == 6 + 2


def test_only_its_holder_works_on_a_shard_and_its_lease_goes_with_it(world, postgres):
    fleet = Fleet(world, 2)
    idle, busy = one_each(fleet, postgres)
    orders = filled(world, busy)
    reader = world.wait_ready(world.binding(orders))
    assert [passes(fleet.replicas[0], kind) for kind in ("Slice", "SliceBinding")] == [0, 0]

    for each in (reader, orders, busy):
        world.delete(each)
    wait_for(lambda: list(shard_leases(world)) == [shard_of(idle)], "its Lease to go")
    fleet.wait_loads(0, 1)


def test_what_has_no_shard_is_told_so_and_finds_one_later(world, postgres):
    fleet = Fleet(world, 2)
    world.delete(one_each(fleet, postgres)[1])  # so that the next is not the leader's
    wait_for(lambda: len(shard_leases(world)) == 1, "its Lease to go")
    orders, reader = world.slice("late", "orders"), world.binding("other")
    world.wait_reason(orders, "ServiceNotFound")
    world.wait_reason(reader, "SliceNotFound")

    late = offer(world, postgres, name="late")
    assert fleet.holder(late) is fleet.replicas[1]
    world.wait_ready(orders)
    other = world.slice(late, "other", plan="absent")
    world.wait_reason(reader, "SliceNotReady")
    world.delete(other)
    world.wait_reason(reader, "SliceNotFound")


def test_a_binding_follows_its_slice_to_another_replicas_service(world, postgres):
    first, second = one_each(Fleet(world, 2), postgres)
    orders = filled(world, first, "orders")
    reader = world.wait_ready(world.binding(orders))
    copy = world.slice(second, source={"slice": "orders"})
    wait_message(world, copy, "is of another service")

    world.delete(orders)
    world.wait_reason(reader, "SliceNotFound")
    filled(world, second, "orders")

    assert has_data(world, world.wait_ready(reader))


def test_a_recalled_shard_waits_for_the_job_inside(cluster, world, postgres):
    release = threading.Event()
    with ApiProxy(cluster) as proxy:
        fleet = Fleet(world, 1, kubeconfig=proxy.kubeconfig())
        services = [offer_places(world, postgres, 1) for _ in range(2)]
        held = proxy.on("POST", "/secrets", hold(release), times=2)
        first = [world.slice(service) for service in services]
        wait_for(lambda: len(held.wait()) == 2, "both Secrets to be held")

        fleet.add(kubeconfig=None)
        wait_for(lambda: "recalled" in str(shard_leases(world)), "a recall")
        # A long job does not keep the shard's others waiting.
        for service in services:
            world.wait_reason(world.slice(service), "NoCapacity")
        assert fleet.loads() == [0, 2]

        release.set()
        fleet.wait_loads(1, 1)
        found = wait_reasons(world, "Slice", Provisioned=2, NoCapacity=2)
        assert set(map(name_of, found["Provisioned"])) == set(map(name_of, first))
        fleet.replicas[0].stop()


def test_capacity_holds_while_shards_change_hands(world, postgres):
    fleet = Fleet(world, 1)
    services = [offer_places(world, postgres, 10) for _ in range(3)]

    for step in (fleet.add, fleet.add, fleet.replicas[0].stop, fleet.add):
        at_once(world.slice, services * 4)
        step()
    crash(world, fleet.replicas[1])

    winners = wait_reasons(world, "Slice", Provisioned=30, NoCapacity=18)["Provisioned"]
    wait_for(lambda: tenants(postgres) == sorted((name_of(w), "active") for w in winners), "marks")
    assert all(world.sql(each, "SELECT 1") == [1] for each in winners)


def test_a_silent_replicas_shard_moves_only_when_its_lease_has_run_out(world, postgres):
    fleet = Fleet(world, 1)
    silent = fleet.add(lease_duration="4s")
    service = one_each(fleet, postgres)[1]
    silent.pause()
    leases = world.api.list("Lease", NAMESPACE)
    (own,) = (each["spec"] for each in leases if each["spec"].get("leaseDurationSeconds") == 4)

    world.wait_ready(world.slice(service))
    taken = shard_leases(world)[shard_of(service)]["spec"]
    taken_at = datetime.fromisoformat(taken["acquireTime"].rstrip("Z"))
    renewed_at = datetime.fromisoformat(own["renewTime"].rstrip("Z"))
    assert (taken_at - renewed_at).total_seconds() >= 4

    silent.resume()
    assert silent.wait_exit() == 1


def test_a_replica_whose_shard_is_taken_from_it_stops(world, postgres):
    fleet = Fleet(world, 2)
    service = one_each(fleet, postgres)[1]

    world.api.patch(
        *address(shard_leases(world)[shard_of(service)]),
        {"spec": {"holderIdentity": fleet.replicas[0].identity(), "leaseTransitions": 1}},
    )

    assert fleet.replicas[1].wait_exit() == 1
    world.wait_ready(world.slice(service))


def test_a_replica_that_cannot_fill_its_caches_is_dealt_nothing(cluster, world, postgres):
    fleet = Fleet(world, 1)
    with ApiProxy(cluster) as proxy:
        refused = proxy.on("GET", "/slices", lambda exchange: exchange.send(403, {}))
        blind = world.operator(False, kubeconfig=proxy.kubeconfig())
        refused.wait()
        services = [offer(world, postgres) for _ in range(2)]
        assert [fleet.holder(each) for each in services] == fleet.replicas * 2
        blind.stop()


def test_at_rest_only_the_replicas_own_leases_are_written(world, postgres):
    fleet = Fleet(world, 2, lease_duration="6s")
    one_each(fleet, postgres)
    before, since = shard_leases(world), world.cluster.audit.mark()

    stays(lambda: shard_leases(world) == before, "the shards' Leases are as they were", 1.5)
    assert world.requests(["list"], "leases", since=since) == []


def test_every_replica_publishes_to_a_vault_whose_status_the_leader_keeps(world, postgres):
    fleet, keep = Fleet(world, 2), Keep(world)
    vault = world.wait_ready(keep.offer())
    keep.admit()
    service = one_each(fleet, postgres)[1]

    orders = world.wait_ready(world.slice(service, secret={"vault": keep.at("orders")}))
    assert keep.server.get(keep.at("orders")["path"]) == world.secret(orders)
    assert passes(fleet.replicas[1], "Vault") == 0

    # The leader has only a stub of the Slice that uses it.
    world.delete(vault, wait=False)
    world.wait_reason(vault, "InUse")
    world.delete(orders)
    world.wait_gone(vault)


def test_a_pool_grows_on_a_venue_of_another_replica(world, aws):
    fleet = Fleet(world, 2)
    venue = open_venue(world, aws)
    service = pool(world, template(venue))

    orders = world.wait_ready(world.slice(service), PATIENCE)

    assert world.sql(orders, "SELECT 1") == [1]
    assert {fleet.holder(venue), fleet.holder(service)} == set(fleet.replicas)


def test_the_leader_deals_on_through_failed_calls_and_says_when_it_cannot(cluster, world, postgres):
    with ApiProxy(cluster) as proxy:
        fleet = Fleet(world, 1, kubeconfig=proxy.kubeconfig(), lease_duration="3s")
        (leader,), is_refusing = fleet.replicas, True

        def is_of_another(exchange):
            return "-replica-" in exchange.path and leader.identity().encode() not in exchange.body

        def is_refused(exchange):
            return is_refusing and b"-shard-" in exchange.body

        proxy.on("POST", "/leases", answer(403, "Forbidden"), when=is_refused)
        services = [world.service(postgres) for _ in range(2)]
        wait_for(lambda: "cannot deal the shards" in leader.log(), "it to complain")
        is_refusing = False
        for service in services:
            world.wait_ready(service)

        second = fleet.add(kubeconfig=None)
        fleet.wait_loads(1, 1)
        faults = [
            proxy.on("PUT", "/leases", answer(500), times=1, when=is_of_another),
            proxy.on("DELETE", "/leases", drop_reply, times=1),
        ]
        second.kill()
        fleet.wait_loads(2)
        for fault in faults:
            fault.wait()
        for service in services:
            world.wait_ready(world.slice(service))
        leader.stop()
