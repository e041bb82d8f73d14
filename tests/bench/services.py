"""Each type of service: one Slice, a burst and a rotation, beside their floors."""

import importlib
import pkgutil
from functools import partial
from statistics import median

import bench
from bench.bare_service import Floor
from bench.contest import FLOOR, TRANCHE, Contest, shown, speed_up
from bench.report import print_table
from bench.timing import APPLIERS
from harness.cluster import Cluster


def work(singles, burst, stopwatch):
    stopwatch.burst(APPLIERS)  # opens the connections, and makes what is made only once
    return {
        "single": median(stopwatch.singles(singles)),
        "rotation": median(stopwatch.rotations(singles)),
        "burst": stopwatch.burst(burst),
    }


def floors():
    """Each type's Floor, found by its module's name."""
    for module in pkgutil.iter_modules(bench.__path__, "bench."):
        if module.name.endswith("_floor"):
            importlib.import_module(module.name)
    found = {
        floor.__module__.removeprefix("bench.").removesuffix("_floor"): floor
        for floor in Floor.__subclasses__()
    }
    return dict(sorted(found.items()))


def measure(cluster, options, type_):
    floor = floors()[type_]
    burst = options.burst or floor.burst
    job = partial(work, options.singles or 30, burst)
    contest = Contest(type_, job, floor.new_server, floor.parameters(), floor.study(cluster))
    samples = contest.run(cluster, options.rounds)

    table = [(type_, TRANCHE, FLOOR, "Time taken")]
    for name, title in (
        ("single", "One Slice, apply to Ready"),
        ("burst", f"A burst of {burst}"),
        ("rotation", "A rotation, request to echo"),
    ):
        figures = (shown(samples, who, name) for who in (TRANCHE, FLOOR))
        table.append((title, *figures, f"{1 / speed_up(samples, FLOOR, name):.2f}x"))
    return table


def add_options(parser):
    parser.add_argument("--type", choices=floors(), help="only this one")


def run(options):
    for type_ in [options.type] if options.type else floors():
        # A cluster for each, so that the last does not meet all the others' Secrets in etcd.
        with Cluster(audit=True) as cluster:
            cluster.install()
            print_table(measure(cluster, options, type_))
