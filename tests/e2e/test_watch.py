"""The watch cache and the API client, when the API server or the way to it misbehaves.

Slices that name no existing service are enough for most: a status shows that one was seen.
"""

import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import pairwise, takewhile

import psutil
import pytest

from api_proxy import ApiProxy, answer, drop_reply, error_event, hold, swallow
from harness.objects import reason, secret_manifest
from harness.waiting import stays, wait_for
from harness.world import World

SLICES = r"/slices\?"
SECRETS = r"/v1/secrets\?"
MEBIBYTE = 1 << 20


@pytest.fixture
def proxy(cluster):
    with ApiProxy(cluster) as running:
        yield running


@pytest.fixture
def start(proxy, world):
    """Starts an operator behind the proxy, which outlives it."""

    def start_operator(wait=True, **options):
        operator = world.operator(wait, kubeconfig=proxy.kubeconfig(), **options)
        if wait:
            operator.wait_leader()
            wait_for(lambda: proxy.requests("WATCH", SLICES), "a watch")
        return operator

    return start_operator


def wait_seen(world, obj):
    return world.wait_until(obj, reason, "to get a status")


def errors(operator, about=""):
    return [line for line in operator.log().splitlines() if " error " in line and about in line]


def test_at_rest_watches_are_renewed_without_a_list(world, proxy, start):
    operator = start()
    watches = proxy.on("WATCH", SLICES).wait(2)

    assert len(proxy.requests("GET", SLICES)) == 1
    assert watches[-1].query["allowWatchBookmarks"] == "true"
    # The kinds share their connections, and two that renew together may swap them.
    earlier = takewhile(lambda request: request is not watches[-1], proxy.requests())
    assert watches[-1].client_port in {each.client_port for each in earlier}, "a new connection"
    assert not errors(operator)


def test_a_watch_resumes_from_a_bookmark(world, proxy, start):
    start()
    version = world.create(secret_manifest("later", world.namespace, {}))["metadata"]
    bookmark = {"type": "BOOKMARK", "object": {"metadata": version}}
    line = json.dumps(bookmark).encode() + b"\n"

    bytewise = proxy.on("WATCH", SLICES, lambda e: e.stream(bytes([b]) for b in line), times=1)
    following = proxy.on("WATCH", SLICES)
    assert following.wait()[0].query["resourceVersion"] == version["resourceVersion"]
    assert int(bytewise.matched[0].query["resourceVersion"]) < int(version["resourceVersion"])


def test_a_dead_watch_is_noticed_and_reopened(world, proxy, start):
    dead = proxy.on("WATCH", SLICES, swallow, times=1)
    operator = start()
    dead.wait()

    slice_ = world.slice("absent")
    stays(lambda: not reason(world.get(slice_)), "the Slice is unseen", 1)
    wait_seen(world, slice_)
    first, second = proxy.requests("WATCH", SLICES)[:2]
    assert second.at - first.at < 8
    assert len(errors(operator, "resource=slices")) == 1


@pytest.mark.parametrize("gone", [answer, error_event], ids=["status", "event"])
def test_a_deletion_in_the_gap_of_a_410_is_seen(world, proxy, start, postgres, gone):
    operator = start()
    slice_ = world.wait_ready(world.slice(world.wait_ready(world.service(postgres))))
    secret = ("Secret", slice_["status"]["binding"]["name"], world.namespace)
    lists = len(proxy.requests("GET", SECRETS))
    release = threading.Event()

    def expire(exchange):
        release.wait()
        gone(410, "Expired")(exchange)

    # Until it lists again no watch gets through, so only that list can show the deletion.
    gap = proxy.on(
        "WATCH", SECRETS, expire, when=lambda _: len(proxy.requests("GET", SECRETS)) == lists
    )
    gap.wait()
    world.api.delete(*secret)
    stays(lambda: not world.api.find(*secret), "the deletion is unseen", 1)
    release.set()

    wait_for(lambda: world.api.find(*secret), "the Secret to come back")
    assert world.sql(slice_, "select 1")
    assert not errors(operator)


@pytest.mark.parametrize(
    "pieces",
    [[b"<html>\n"], [b'{"type": "ADDED"}\n'], [b"x" * MEBIBYTE] * 17],
    ids=["not-json", "no-object", "endless-line"],
)
def test_a_garbled_watch_is_started_over(world, proxy, start, pieces):
    proxy.on("WATCH", SLICES, lambda exchange: exchange.stream(pieces), times=1)
    operator = start()
    wait_seen(world, world.slice("absent"))
    assert len(proxy.requests("GET", SLICES)) == 2
    assert len(errors(operator, "resource=slices")) == 1


def test_lists_are_paged_and_outlive_their_token(world, proxy, start):
    for number in range(250):
        world.slice("absent", f"slice-{number}")
    proxy.on("GET", SLICES + ".*continue=", answer(410, "Expired"), times=1)
    operator = start()

    pages = proxy.requests("GET", SLICES)
    assert ["continue" in page.query for page in pages] == [False, True, False, True, True]
    wait_for(lambda: all(map(reason, world.api.list("Slice"))), "every Slice to get a status")
    assert not errors(operator)


def test_a_page_that_is_too_large_is_asked_for_in_smaller_ones(world, proxy, start):
    slice_ = world.slice("absent")
    too_large = b" " * 17 * MEBIBYTE
    proxy.on("GET", SLICES + "limit=100", lambda exchange: exchange.send(200, too_large))
    start()
    wait_seen(world, slice_)
    assert [page.query["limit"] for page in proxy.requests("GET", SLICES)] == ["100", "10"]


def test_a_reply_that_is_no_list_is_not_an_empty_one(proxy, start):
    wrong = proxy.on("GET", SLICES, lambda exchange: exchange.send(200, {}))
    operator = start(wait=False)
    wrong.wait(3)
    assert not operator.ready()
    wrong.remove()
    wait_for(operator.ready, "readiness")


@pytest.mark.parametrize("more", [{}, {"continue": "token"}], ids=["last", "not-last"])
def test_a_page_with_a_garbled_item_starts_the_list_over(world, proxy, start, more):
    slice_ = world.slice("absent")
    page = {"metadata": {"resourceVersion": "1", **more}, "items": [7]}
    proxy.on("GET", SLICES, lambda exchange: exchange.send(200, page), times=1)
    operator = start()
    wait_seen(world, slice_)
    assert "continue" not in proxy.requests("GET", SLICES)[-1].query
    assert len(errors(operator, "something that is no object")) == 1


def test_a_lasting_refusal_is_logged_once_and_backs_off(proxy, start):
    refusal = proxy.on("WATCH", SLICES, answer(403, "Forbidden"))
    operator = start()
    tries = refusal.wait(7)
    assert tries[6].at - tries[5].at > 0.5
    [line] = errors(operator)
    assert "resource=slices" in line
    assert "RBAC" in line

    refusal.remove()
    wait_for(lambda: "watching again" in operator.log(), "word of the recovery")


def test_watches_that_end_at_once_do_not_spin(proxy, start):
    empty = proxy.on("WATCH", SLICES, lambda exchange: exchange.stream([]))
    start()
    stays(lambda: len(empty.matched) < 10, "there are few watches", 2)


def test_a_stop_does_not_wait_for_a_call(proxy, start):
    release = threading.Event()
    listing = proxy.on("GET", SLICES, hold(release))
    operator = start(wait=False)
    listing.wait()

    asked = time.monotonic()
    operator.stop()
    assert time.monotonic() - asked < 3
    release.set()


def test_retry_after_holds_back_the_whole_client(world, proxy, start):
    operator = start()
    throttle = proxy.on("PUT|PATCH", "/slices/", answer(429, "TooManyRequests", 3), times=1)
    first = world.slice("absent")
    [refused] = throttle.wait()
    wait_for(lambda: any('code="429"' in name for name in operator.metrics()), "the 429 to count")
    noted = time.monotonic()

    wait_seen(world, world.slice("absent"))
    wait_seen(world, first)
    during = [each for each in proxy.requests() if noted + 0.2 < each.at < refused.at + 3]
    assert during, "the Lease is renewed meanwhile"
    assert all("/leases/" in each.path for each in during)
    assert not errors(operator)


def test_retry_after_holds_back_a_list(proxy, start):
    proxy.on("GET", SLICES, answer(429, "TooManyRequests", 2), times=2)
    start()
    assert [b.at - a.at >= 2 for a, b in pairwise(proxy.requests("GET", SLICES))] == [True, True]


def test_a_write_whose_reply_is_lost_is_not_sent_again(proxy, start):
    """libcurl would send it again unasked, and report the conflict as if nothing had happened."""
    start()
    [lost] = proxy.on("PUT", "/leases/", drop_reply, times=1).wait()
    proxy.on("PUT", "/leases/").wait()
    assert [each.body for each in proxy.requests("PUT", "/leases/")].count(lost.body) == 1


@pytest.mark.long
def test_memory_is_flat_beside_unrelated_secrets(cluster, world):
    # The address sanitizer would hold on to freed memory.
    options = {"env": {"ASAN_OPTIONS": "quarantine_size_mb=1"}, "lease_duration": "15s"}
    operator = world.operator(**options)
    wait_seen(world, world.slice("absent"))
    alone = operator.rss()

    def create(number):
        world.api.create(secret_manifest(f"other-{number}", world.namespace, {"k": "x" * 32768}))

    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(create, range(2000)))
        assert operator.rss() - alone < 4 * MEBIBYTE, "while watching"

        operator.restart()
        wait_seen(world, world.slice("absent"))
        assert operator.rss() - alone < 4 * MEBIBYTE, "after a list"
        bulk_reads = world.requests(["list", "watch"], "secrets")
        assert {"labelSelector=" in request.uri for request in bulk_reads} == {True}
    finally:
        world.api.request("DELETE", world.api.path("Secret", None, world.namespace))


@pytest.mark.long
def test_it_waits_for_its_crds_and_outlives_an_api_server_restart(empty_cluster):
    cluster = empty_cluster
    with closing(World(cluster)) as world:
        operator = world.operator(
            False, kubeconfig=cluster.kubeconfig, namespace="default", lease_duration="120s"
        )
        wait_for(lambda: errors(operator, "resource=slices"), "a complaint")
        cluster.install()
        wait_seen(world, world.slice("absent"))
        [complaint] = errors(operator, "resource=slices")
        assert "install Tranche's CRDs" in complaint

        cluster.apiserver.stop()
        wait_for(lambda: errors(operator, "cannot reach"), "word of the outage")
        process = psutil.Process(operator.process.pid)
        process.cpu_percent()
        time.sleep(1)
        assert process.cpu_percent() < 20

        cluster.apiserver.start()
        wait_seen(world, world.slice("absent"))
