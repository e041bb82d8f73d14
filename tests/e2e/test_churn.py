"""Objects come and go for half an hour, and the operator holds no more at the end of it."""

import os
import time
from collections import Counter, defaultdict
from statistics import median

import psutil
import pytest

from blueprint_support import DISK, SUBNET, Site, at
from drivers.postgresql import PostgresqlDriver
from drivers.redis import RedisDriver
from drivers.s3 import S3Driver
from promises import Promises
from service_support import END_OVERLAP, ROTATE, ask, ask_errand
from tenancy import offer

MINUTES = float(os.environ.get("TRANCHE_CHURN_MINUTES", 30))
LAP_SECONDS = 12
ALLOWANCES = defaultdict(lambda: 2, {"resident KiB": 1024, "descriptors": 4, "threads": 4})
"""How far a figure may rise. Idle connections come and go, so none is constant; but one more
descriptor in 15 laps, or 14 KiB in each, is over the limit."""


def measure(operator, servers):
    process = psutil.Process(operator.process.pid)
    ports = Counter(each.raddr.port for each in process.net_connections("tcp") if each.raddr)
    return {
        "resident KiB": operator.rss() >> 10,
        "descriptors": process.num_fds(),
        "threads": process.num_threads(),
        **{f"connections to {name}": ports[server.port] for name, server in servers.items()},
    }


def churn_tenant(world, promises, service, name, policy):
    """Each name is new, so that whatever is kept by name adds up."""
    orders = world.wait_ready(world.slice(service, name, deletionPolicy=policy))
    promises.write(orders)
    binding = world.wait_ready(world.binding(orders, name + "-app"))
    world.wait_ready(world.patch(binding, spec={"access": "ReadOnly"}))
    world.wait_until(orders, ask(world, orders, ROTATE, END_OVERLAP), "to rotate")
    for each in (binding, orders):
        promises.delete(each)
        world.wait_gone(each)
    if policy == "Retain":
        promises.give_up(orders)
        world.wait_until(service, ask_errand(world, service, "purge", orders), "to purge")


def churn_blueprint(site, name):
    blueprint = site.apply(SUBNET, DISK, name=name, approval="Never")
    site.ready(site.edit(blueprint, at("networking.subnet.apps.range", "10.8.7.0/24")))
    site.delete(blueprint)


@pytest.mark.long
@pytest.mark.repeats
@pytest.mark.timeout(MINUTES * 60 + 600)
def test_half_an_hour_of_churn_leaves_memory_descriptors_and_connections_flat(
    world, postgres, azure
):
    # A sanitizer keeps freed memory aside, up to this many megabytes.
    options = {"log_level": "info", "env": {"ASAN_OPTIONS": "quarantine_size_mb=1"}}
    site = Site(world, drift_interval="5s", cloud=azure, options=options)
    promises = Promises(world)
    promises.watch_cloud(azure)
    drivers = {
        "PostgreSQL": PostgresqlDriver(postgres),
        "Redis": RedisDriver(world.start(RedisDriver.new_server("redis"))),
        "S3": S3Driver(world.start(S3Driver.new_server("s3"))),
    }
    for driver in drivers.values():
        promises.watch_server(driver, places=20)
    caches, buckets = (drivers[name].offer(world) for name in ("Redis", "S3"))
    servers = {name: driver.server for name, driver in drivers.items()}
    servers |= {"Azure": azure, "Kubernetes": world.cluster.apiserver}

    samples, start = [], time.monotonic()
    while time.monotonic() < start + MINUTES * 60:
        lap = len(samples)
        # A SharedService comes and goes too, and with it a ledger, its connections and a Lease.
        if lap % 5 == 0:
            databases = offer(world, postgres)
        churn_tenant(world, promises, databases, f"orders-{lap}", "Retain")
        churn_tenant(world, promises, caches, f"pages-{lap}", "Delete")
        churn_tenant(world, promises, buckets, f"files-{lap}", "Delete")
        churn_blueprint(site, f"edge-{lap}")
        time.sleep(max(0, start + (lap + 1) * LAP_SECONDS - time.monotonic()))
        samples.append(measure(site.operator, servers))
        print(samples[-1])
        if lap % 5 == 4:
            world.delete(databases)
    promises.check()

    # The first third fills the allocator's arenas and the pools.
    sixth = len(samples) // 6
    parts = [samples[n * sixth : (n + 1) * sixth] for n in range(6)]
    medians = {name: [median(s[name] for s in part) for part in parts] for name in samples[0]}
    print(f"{len(samples)} laps. Medians of each sixth:", *medians.items(), sep="\n")
    assert {name: m for name, m in medians.items() if m[-1] > m[2] + ALLOWANCES[name]} == {}
