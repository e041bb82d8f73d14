"""Tranche, a bare client and any peers take turns at the same work, each on a new server."""

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import partial

from bench.bare_client import BareClient
from bench.report import spread
from bench.timing import SliceStopwatch
from harness.api import address
from harness.world import World

TRANCHE, FLOOR = "Tranche", "Bare client"
FLOOR_WIDTHS = (4, 8)
DEFAULTS = {"drift_interval": None, "lease_duration": None, "log_level": None}
DEFAULTS["env"] = {"G_SLICE": "", "G_DEBUG": ""}
"""Options of an operator that leave each setting to the program."""


def is_rate(figure):
    """Then more is better. The others are times."""
    return figure.startswith("burst")


def offer(world, server, parameters, places=10_000, **spec):
    instance = world.instance(server, maxSlices=places)
    plans = [{"name": "default", "parameters": parameters, "deletionPolicy": "Delete"}]
    return world.wait_ready(world.service(instance, plans=plans, **spec))


@dataclass
class Contest:
    """`work` takes a Stopwatch, and returns figures by name. Each of `peers` makes a Stopwatch from
    a world, a server and the parameters."""

    title: str
    work: Callable
    new_server: Callable
    parameters: dict
    new_floor: Callable
    peers: dict = field(default_factory=dict)

    def run(self, cluster, rounds):
        """Samples by contestant and figure."""
        samples = defaultdict(list)
        turns = [(TRANCHE, self._run_tranche), (FLOOR, self._run_floor)]
        turns += [(name, partial(self._run_peer, each)) for name, each in self.peers.items()]
        for number in range(rounds):
            for name, turn in turns:
                print(f"==> {self.title}, round {number + 1}: {name}", file=sys.stderr)
                for figure, value in turn(cluster).items():
                    samples[name, figure].append(value)
            turns.append(turns.pop(0))  # whoever goes later meets a fuller etcd
        return samples

    def _run_tranche(self, cluster):
        with closing(World(cluster)) as world:
            server = world.start(self.new_server())
            world.operator(**DEFAULTS)
            stopwatch = SliceStopwatch(world, offer(world, server, self.parameters))
            figures = self.work(stopwatch)
            slice_ = next(each for each in stopwatch.slices() if "rotation" not in each["status"])
            self._model = slice_, world.api.get("Secret", *address(slice_)[1:])
            return figures

    def _run_floor(self, cluster):
        """Each figure is the best of several widths."""
        found = defaultdict(list)
        for width in FLOOR_WIDTHS:
            with closing(World(cluster)) as world:
                new_floor = partial(self.new_floor, world.start(self.new_server()))
                with closing(BareClient(cluster, new_floor, self._model, width)) as client:
                    stopwatch = SliceStopwatch(world, "bare", client.serve)
                    for figure, value in self.work(stopwatch).items():
                        found[figure].append(value)
        return {name: (max if is_rate(name) else min)(values) for name, values in found.items()}

    def _run_peer(self, new_stopwatch, cluster):
        with closing(World(cluster)) as world:
            return self.work(new_stopwatch(world, world.start(self.new_server()), self.parameters))


def shown(samples, who, figure):
    values = samples.get((who, figure))
    return spread(values, "a second" if is_rate(figure) else "ms") if values else ""


def speed_up(samples, other, figure):
    """How many times as fast as the other Tranche is."""
    ours, theirs = (statistics.median(samples[who, figure]) for who in (TRANCHE, other))
    return ours / theirs if is_rate(figure) else theirs / ours
