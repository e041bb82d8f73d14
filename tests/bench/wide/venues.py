"""A Venue with many Blueprints, with many resources of others, or under a large pool."""

import time
from contextlib import contextmanager

import yaml

from bench.blueprints import blueprint_manifest, time_apply, time_command, write_manifest
from bench.contest import DEFAULTS
from bench.timing import ReadyStopwatch, SliceStopwatch
from harness.samples import POOL_MEMBER, networks_and_subnets

SLICES_PER_MEMBER = 2
REST = 30
"""Seconds: one round of drift checks."""


def open_venue(world, provider):
    account = getattr(world, provider)()
    operator = world.operator(**DEFAULTS)
    return account, operator, world.wait_ready(world.venue(account))["metadata"]["name"]


@contextmanager
def costs(title, world, account, operator):
    """Gives a list, which has the figures of the block once that has ended."""
    figures, started, used = [], time.perf_counter(), operator.process.cpu_seconds()
    calls, writes = account.mark(), world.cluster.audit.mark()
    yield figures
    figures += [
        (title, time.perf_counter() - started, "s"),
        (f"{title}: the operator's part", operator.process.cpu_seconds() - used, "s"),
        (f"{title}: calls", len(account.calls(since=calls)), ""),
        (f"{title}: API writes", len(world.writes(writes)), ""),
    ]


def rest(world, account, operator):
    """It begins once a few seconds have passed with no write."""
    since = None
    while world.writes(since):
        since = world.cluster.audit.mark()
        time.sleep(4)
    with costs("At rest", world, account, operator) as figures:
        time.sleep(REST)
    yield from figures[1:]
    yield "Peak memory", operator.process.peak_rss() / 1e6, "MB"


def crowd(world, size, options):
    """Each is a network and a subnet."""
    account, operator, venue = open_venue(world, options.venue)
    stopwatch = ReadyStopwatch(world, "Blueprint")

    def apply(_):
        world.blueprint(venue, deletionPolicy="Delete", **networks_and_subnets(2))

    with costs("Applying all at once", world, account, operator) as figures:
        stopwatch.all_at_once(apply, range(size))
    yield from figures
    yield "One more", min(stopwatch.each(apply, range(3))), "ms"
    yield from rest(world, account, operator)

    blueprints = world.api.list("Blueprint")
    with costs("Deleting all at once", world, account, operator) as figures:
        stopwatch.all_at_once(stopwatch.delete, blueprints)
    yield from figures


def foreign(world, size, options):
    """They are what deleted Blueprints have left behind, in the same region."""
    account, operator, venue = open_venue(world, options.venue)
    for _ in range(10):
        leaver = world.blueprint(venue, deletionPolicy="Retain", **networks_and_subnets(size // 10))
        world.delete(world.wait_ready(leaver, 3600))
    operator.restart()

    path = write_manifest(blueprint_manifest(world, venue, networks_and_subnets(20)))
    with costs("Applying 20 resources", world, account, operator) as figures:
        time_apply(world, path)
    yield from figures
    world.reconcile(world.api.get("Venue", venue))  # or its quotas would be counted minutes later
    yield from rest(world, account, operator)
    operator.stop()
    yield (
        "Planning those, unchanged",
        time_command(world.cluster, "plan", path, "--venue", venue),
        "s",
    )


def pool(world, size, options):
    """It grows from nothing, and a real PostgreSQL stands behind each member."""
    account, operator, venue = open_venue(world, options.venue)
    account.databases.backend = world.database_backend
    template = {
        "name": "west",
        "maxInstances": size,
        "slicesPerInstance": SLICES_PER_MEMBER,
        "tls": {"mode": "Require"},
        "blueprint": {"venue": venue, **yaml.safe_load(POOL_MEMBER)},
    }
    plans = [{"name": "default", "parameters": {"isolation": "schema"}}]
    service = world.wait_ready(world.service(pool={"templates": [template]}, plans=plans), 600)
    stopwatch = SliceStopwatch(world, service)

    with costs("Growing", world, account, operator) as figures:
        stopwatch.burst(size * SLICES_PER_MEMBER - 1)
    yield from figures
    yield from rest(world, account, operator)

    operator.stop()
    yield "A restart, until a new Slice is Ready", stopwatch.restart(operator) / 1000, "s"
