"""How long a move stops a tenant's writes, beside a bare dump piped to a restore."""

import importlib
import pkgutil
import re
import statistics
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import closing, suppress
from itertools import pairwise
from pathlib import Path

import bench
from bench.report import print_table, spread
from harness.cluster import Cluster
from harness.objects import is_ready
from harness.waiting import wait_for
from harness.world import World

PATIENCE = 3600


class Freight:
    """What is particular to a type, in a module named TYPE_freight."""

    def new_servers(self):
        """The older and the newer, with default durability."""
        raise NotImplementedError

    def connect(self, secret):
        """A DB-API connection that commits each statement."""
        raise NotImplementedError

    def fill(self, secret, megabytes):
        """Makes tables and indexes of about that size on the server, and an empty `journal (n)`."""
        raise NotImplementedError

    def pipeline(self, secret, target):
        """Makes an empty database on `target`. Returns commands that dump to it and restore."""
        raise NotImplementedError


def freights():
    for module in pkgutil.iter_modules(bench.__path__, "bench."):
        if module.name.endswith("_freight"):
            importlib.import_module(module.name)
    return {
        each.__module__.removeprefix("bench.").removesuffix("_freight"): each()
        for each in Freight.__subclasses__()
    }


def peak_megabytes(operator):
    status = Path(f"/proc/{operator.process.pid}/status").read_text()
    return int(re.search(r"VmHWM:\s+(\d+)", status)[1]) / 1000


def time_pipe(dump, restore):
    started = time.perf_counter()
    with subprocess.Popen(dump, stdout=subprocess.PIPE) as dumping:
        subprocess.run(restore, stdin=dumping.stdout, check=True)
    assert dumping.returncode == 0
    return time.perf_counter() - started


def time_drain(world, freight, service, slice_):
    """The longest time between two acknowledged writes of a client that follows its Secret."""
    acknowledged, done = [], threading.Event()

    def write():
        tried = None
        while not done.wait(0.02):
            if (secret := world.secret(slice_)) == tried:
                continue
            tried = secret
            with suppress(Exception), closing(freight.connect(secret)) as connection:
                while not done.wait(0.01):
                    connection.cursor().execute("INSERT INTO journal VALUES (1)")
                    acknowledged.append(time.perf_counter())

    writer = threading.Thread(target=write)
    writer.start()
    try:
        wait_for(lambda: acknowledged, "a first write")
        old, new = world.get(service)["spec"]["instances"]
        states = [old | {"state": "Draining"}, new | {"state": "Active"}]
        world.patch(service, spec={"instances": states})
        world.wait_until(
            slice_, lambda o: is_ready(o) and o["status"]["instance"] == "new", "to move", PATIENCE
        )
        moved = time.perf_counter()
        wait_for(lambda: acknowledged[-1] > moved, "a write on the new server")
    finally:
        done.set()
        writer.join()
    return max(later - earlier for earlier, later in pairwise(acknowledged))


def run_round(cluster, freight, megabytes):
    with closing(World(cluster)) as world:
        old, new, spare = map(world.start, [*freight.new_servers(), freight.new_servers()[1]])
        operator = world.operator(drift_interval=None, lease_duration=None, log_level=None)
        instances = world.instance(old, "old"), world.instance(new, "new", state="Cordoned")
        service = world.wait_ready(world.service(*instances))
        slice_ = world.wait_ready(world.slice(service))
        freight.fill(world.secret(slice_), megabytes)

        def floor(secret):
            return time_pipe(*freight.pipeline(secret, spare))

        # The move locks the original, so the pipe can only go first. It goes twice, so that its
        # better time is also one with the original in the cache.
        figures = {"floor": min(floor(world.secret(slice_)) for _ in range(2))}
        spare.close()
        figures["before"] = peak_megabytes(operator)
        figures["stop"] = time_drain(world, freight, service, slice_)
        return figures | {"after": peak_megabytes(operator)}


def measure(cluster, options, type_):
    table = [(type_, "Writes stopped", "Bare pipe", "Aim", "Operator's peak, before and after")]
    for megabytes in options.megabytes:
        samples = defaultdict(list)
        for number in range(options.rounds):
            print(f"==> {type_}, {megabytes} MB, round {number + 1}", file=sys.stderr)
            for name, value in run_round(cluster, freights()[type_], megabytes).items():
                samples[name].append(value)
        table.append(
            (
                f"{megabytes} MB",
                *(spread([s * 1000 for s in samples[name]], "ms") for name in ("stop", "floor")),
                f"{1200 * statistics.median(samples['floor']) + 1000:.0f} ms or less",
                f"{max(samples['before']):.0f} MB, {max(samples['after']):.0f} MB",
            )
        )
    return table


def add_options(parser):
    parser.add_argument(
        "--megabytes", type=lambda text: list(map(int, text.split(","))), default=[10, 1000]
    )


def run(options):
    with Cluster(audit=True) as cluster:
        cluster.install()
        for type_ in sorted(freights()):
            if options.type in (None, type_):
                print_table(measure(cluster, options, type_))
