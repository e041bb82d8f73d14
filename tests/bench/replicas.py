"""How long a SharedService goes unserved when its replica stops or dies, and what each holds."""

import sys
import time
from collections import defaultdict
from contextlib import closing

from bench.contest import DEFAULTS, offer
from bench.report import print_table, spread
from bench.timing import PATIENCE, SliceStopwatch
from harness.cluster import Cluster
from harness.waiting import wait_for
from harness.world import World


def time_hand_over(stopwatch, end, heir):
    """Milliseconds from the signal until the heir has the shard, and until a new Slice is Ready."""
    started = time.perf_counter()
    end()
    wait_for(lambda: heir.metrics()["tranche_shards"], "the hand-over", PATIENCE)
    taken = time.perf_counter()
    stopwatch.singles(1)
    return 1000 * (taken - started), 1000 * (time.perf_counter() - started)


def measure(cluster, slices, rounds):
    samples = defaultdict(list)
    with closing(World(cluster)) as world:
        server = world.postgres(15)
        holder = world.operator(**DEFAULTS)
        stopwatch = SliceStopwatch(
            world, offer(world, server, {"isolation": "schema"}, 2 * slices + 100)
        )
        stopwatch.burst(slices)

        for number in range(rounds):
            print(f"==> {slices} Slices, round {number + 1}", file=sys.stderr)
            for end in ("stop", "kill"):
                heir = world.operator(**DEFAULTS)
                samples["holder"].append(holder.rss() / 1e6)
                samples["other"].append(heir.rss() / 1e6)
                taken, ready = time_hand_over(stopwatch, getattr(holder, end), heir)
                samples[end].append(taken)
                samples[f"{end} ready"].append(ready)
                holder = heir
    return (
        f"{slices:,} Slices",
        *(spread(samples[name], "ms") for name in ("stop", "stop ready", "kill", "kill ready")),
        *(spread(samples[name], "MB") for name in ("holder", "other")),
    )


def add_options(parser):
    parser.add_argument(
        "--slices", type=lambda text: list(map(int, text.split(","))), default=[10, 2000]
    )


def run(options):
    head = ("", "Stop to hand-over", "to Ready", "Kill to hand-over", "to Ready", "Holder", "Other")
    with Cluster(audit=True) as cluster:
        cluster.install()
        print_table([head, *(measure(cluster, each, options.rounds) for each in options.slices)])
