"""Slices on PostgreSQL, beside the peers and the floor."""

import sys
from contextlib import closing
from functools import partial

from bench import opentofu, provider_sql
from bench.contest import DEFAULTS, FLOOR, TRANCHE, Contest, offer, shown, speed_up
from bench.postgresql_floor import PostgresqlFloor
from bench.report import Bar, print_table
from bench.timing import SliceStopwatch, percentile
from harness.cluster import Cluster
from harness.postgres import VERSIONS
from harness.waiting import wait_for
from harness.world import World

ISOLATIONS = ("database", "schema")
BURST = 100
FROM_SPARES = "burst from spares"
COUNT_SPARES = "SELECT count(*) FROM pg_database WHERE datname LIKE '%spare%'"


def work(options, stopwatch):
    """The first burst meets a server that has no tenant. The second makes up the neighbours."""
    size = options.burst or BURST
    figures = {"burst": stopwatch.burst(size)}
    stopwatch.burst(size)
    times = stopwatch.singles(options.singles or 100)
    return (
        figures
        | {"p50": percentile(times, 50)}
        | ({"p99": percentile(times, 99)} if times[1:] else {})
    )


def time_from_spares(cluster, options):
    size = options.burst or BURST
    with closing(World(cluster)) as world:
        server = world.start(PostgresqlFloor.new_server(options.postgresql))
        world.operator(**DEFAULTS)
        service = offer(world, server, {}, spares=size)
        wait_for(lambda: server.sql(COUNT_SPARES) == [size], "the spares", 600)
        server.sql("CHECKPOINT")  # as one would have, long before they are needed
        return SliceStopwatch(world, service).burst(size)


def measure(cluster, options, isolation):
    parameters = {"isolation": isolation}
    peers = {opentofu.NAME: opentofu.Tenants}
    if options.provider_sql:
        peers[provider_sql.NAME] = partial(provider_sql.Tenants, options.provider_sql)
    samples = Contest(
        f"{isolation} isolation",
        partial(work, options),
        partial(PostgresqlFloor.new_server, options.postgresql),
        parameters,
        PostgresqlFloor.study(cluster, options.postgresql, parameters),
        peers,
    ).run(cluster, options.rounds)

    if isolation == "database":
        print("==> from spares", file=sys.stderr)
        rounds = range(options.rounds)
        samples[TRANCHE, FROM_SPARES] = [time_from_spares(cluster, options) for _ in rounds]
        for peer in peers:
            samples[peer, FROM_SPARES] = samples[peer, "burst"]
    return samples


def titles(options):
    size = options.burst or BURST
    return {
        "p50": f"One more beside {2 * size}, median",
        "p99": "  99th percentile",
        "burst": f"{size} at once, from cold",
        FROM_SPARES: f"{size} at once, from spares",
    }


def table(samples, options, isolation):
    others = [x for x in (FLOOR, provider_sql.NAME, opentofu.NAME) if (x, "burst") in samples]
    yield f"{isolation.title()}s", TRANCHE, *(cell for x in others for cell in (x, "Speed-up"))
    for figure, title in titles(options).items():
        cells = [title, shown(samples, TRANCHE, figure)]
        for other in others:
            theirs = shown(samples, other, figure)
            cells += [theirs, theirs and f"{speed_up(samples, other, figure):.2f}x"]
        if cells[1]:
            yield cells


def bars(results, options):
    size = options.burst or BURST
    for isolation, samples in results.items():
        for (who, figure), values in samples.items():
            if figure == "burst":
                yield Bar(f"{size} {isolation}s at once", who, [size / each for each in values])
            if figure == "p50" and isolation == "database":
                yield Bar(f"One more database beside {2 * size}", who, [x / 1000 for x in values])


def add_options(parser):
    parser.add_argument("--postgresql", type=int, choices=VERSIONS, default=VERSIONS[0])
    parser.add_argument("--isolation", choices=ISOLATIONS, help="only this one")


def run(options):
    chosen = [options.isolation] if options.isolation else ISOLATIONS
    with Cluster(audit=True) as cluster:
        cluster.install()
        if options.provider_sql:
            provider_sql.install(cluster, options.provider_sql)
        results = {isolation: measure(cluster, options, isolation) for isolation in chosen}

    print(f"\nSlices on PostgreSQL {options.postgresql}")
    for isolation, samples in results.items():
        print_table(list(table(samples, options, isolation)))
    return list(bars(results, options))
