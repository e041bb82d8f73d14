"""Thousands of Slices on one replica: making them, resting, restarting, and changing them all."""

import re
import ssl
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPSConnection
from statistics import median

from bench import provider_sql
from bench.contest import DEFAULTS, offer
from bench.postgresql_floor import PostgresqlFloor
from bench.report import print_table, spread
from bench.timing import PATIENCE, SliceStopwatch
from harness.cluster import Cluster
from harness.world import World

STEPS = 10
SCHEMAS = {"isolation": "schema"}


def megabytes(size):
    return f"{size / 1e6:.1f} MB"


def etcd_size(cluster):
    metrics = cluster.kubectl("get", "--raw", "/metrics").stdout
    return float(re.search(r"^apiserver_storage_size_bytes\S* (\S+)", metrics, re.M)[1])


def time_step(stopwatch, step, parties):
    """Slices a second, and each party's milliseconds of processor time for one."""
    before = {name: each.process.cpu_seconds() for name, each in parties.items()}
    rate = stopwatch.burst(step)
    used = {name: each.process.cpu_seconds() - before[name] for name, each in parties.items()}
    return rate, ", ".join(f"{name} {1000 * each / step:.1f}" for name, each in used.items())


def fill(world, operator, server, service, stopwatch, options):
    cluster, step = world.cluster, options.size // STEPS
    parties = {"API": cluster.apiserver, "etcd": cluster.etcd, "server": server, "ours": operator}
    size, since, steps = step * STEPS, cluster.audit.mark(), []
    for number in range(1, STEPS + 1):
        steps.append(time_step(stopwatch, step, parties))
        print(f"==> {number * step} Slices: {steps[-1][0]:.0f} a second", file=sys.stderr)
        if number == 1:
            yield f"Peak memory with {step:,}", megabytes(operator.process.peak_rss())
    world.wait_until(service, lambda o: o["status"]["capacity"]["used"] == size, "to count")

    (first, first_costs), (last, last_costs) = steps[0], steps[-1]
    yield f"The first {step:,}", f"{first:.1f} a second"
    yield "  Processor time for each, ms", first_costs
    yield f"The last {step:,}", f"{last:.1f} a second, {first / last:.2f}x as slow"
    yield "  Processor time for each, ms", last_costs
    yield "API writes a Slice", f"{len(world.writes(since)) / size:.3f}"
    yield "etcd's data a Slice, with its history", f"{etcd_size(cluster) / size:,.0f} bytes"
    yield f"Peak memory with {size:,}", megabytes(operator.process.peak_rss())


def rest(world, operator, server, stopwatch, options):
    """Drift is made just after a survey, which is the worst moment."""
    login = world.secret(stopwatch.slices()[0])["username"]

    def time_repair():
        server.sql(f"ALTER ROLE {login} NOLOGIN")
        started, can_log_in = (
            time.perf_counter(),
            "SELECT rolcanlogin FROM pg_roles WHERE rolname=%s",
        )
        while server.sql(can_log_in, [login]) != [True]:
            assert time.perf_counter() < started + PATIENCE, "the drift was not repaired"
            time.sleep(0.25)
        return time.perf_counter() - started

    time_repair()
    yield "Drift repaired after", f"{time_repair():.1f} s"

    time.sleep(2)  # for the repair's Event
    since, used = world.cluster.audit.mark(), operator.process.cpu_seconds()
    time.sleep(options.rest)
    yield f"API writes in {options.rest} s at rest", str(len(world.writes(since)))
    yield "Share of a core at rest", f"{(operator.process.cpu_seconds() - used) / options.rest:.2%}"


def time_listing(cluster):
    """Both kinds at once, each in one call, and with no parsing. Returns seconds and bytes."""
    tls = ssl.create_default_context(cafile=cluster.authority.certificate)
    headers = {"Authorization": f"Bearer {cluster.token()}"}

    def fetch(kind):
        server = cluster.apiserver
        with closing(HTTPSConnection(server.host, server.port, context=tls)) as connection:
            connection.request("GET", cluster.api.path(kind), headers=headers)
            reply = connection.getresponse()
            assert reply.status == 200
            return len(reply.read())

    started = time.perf_counter()
    with ThreadPoolExecutor() as pool:
        size = sum(pool.map(fetch, ("Slice", "Secret")))
    return time.perf_counter() - started, size


def restart(world, operator, stopwatch, options):
    listings, restarts, peaks, since = [], [], [], world.cluster.audit.mark()
    for _ in range(options.rounds):
        operator.stop()
        seconds, size = time_listing(world.cluster)
        listings.append(seconds)
        restarts.append(stopwatch.restart(operator) / 1000)
        time.sleep(options.rest / 12)  # for it to go over every Slice
        peaks.append(operator.process.peak_rss())
    writes = [each for each in world.writes(since) if each.resource != "sharedservices/status"]

    ratio = median(restarts) / median(listings)
    yield "A Slice and its Secret, as JSON", f"{size // options.size:,} bytes"
    yield "Listing them all", spread(listings, "s")
    yield "A restart, until a new Slice is Ready", f"{spread(restarts, 's')}, {ratio:.2f}x"
    yield "API writes but for that Slice's", str(len(writes) - 3 * options.rounds)
    yield "Peak memory after it", megabytes(max(peaks))


def change_many(stopwatch, options):
    chosen = stopwatch.slices()[: options.size // STEPS]
    for title, act in (("Rotating", stopwatch.rotate), ("Deleting", stopwatch.delete)):
        yield (
            f"{title} {len(chosen):,} at once",
            f"{stopwatch.all_at_once(act, chosen):.1f} a second",
        )


def measure_tranche(cluster, options):
    world = World(cluster)
    server = world.start(PostgresqlFloor.new_server(options.postgresql))
    operator = world.operator(**DEFAULTS)
    service = offer(world, server, SCHEMAS, places=options.size + options.rounds)
    stopwatch = SliceStopwatch(world, service)
    yield "Memory, idle", megabytes(operator.rss())
    yield from fill(world, operator, server, service, stopwatch, options)
    if options.rest:
        yield from rest(world, operator, server, stopwatch, options)
    yield from restart(world, operator, stopwatch, options)
    yield from change_many(stopwatch, options)
    operator.close()
    server.close()


def measure_peer(cluster, options):
    provider_sql.install(cluster, options.provider_sql)
    world = World(cluster)
    server = world.start(PostgresqlFloor.new_server(options.postgresql))
    tenants = provider_sql.Tenants(options.provider_sql, world, server, SCHEMAS)
    step = options.size // STEPS
    yield f"provider-sql: the first {step:,}", f"{tenants.burst(step):.1f} a second"
    yield "provider-sql: peak memory with those", megabytes(tenants.provider.process.peak_rss())
    tenants.provider.close()
    server.close()


def add_options(parser):
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--rest", type=int, default=60, help="seconds; 0 leaves out drift too")


def run(options):
    """The objects go with their cluster, since deleting thousands would take minutes."""
    rows = [(f"Schemas on PostgreSQL {options.postgresql}", "One round")]
    for measure in [measure_tranche, measure_peer] if options.provider_sql else [measure_tranche]:
        with Cluster(audit=True) as cluster:
            cluster.install()
            for row in measure(cluster, options):
                print("==>", *row, file=sys.stderr)
                rows.append(row)
    print_table(rows)
