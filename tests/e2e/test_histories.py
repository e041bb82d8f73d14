"""Seeded random histories keep the promises. docs/faults.md has the method."""

import os
from contextlib import ExitStack

import pytest

import history
from history.scene import Scene

pytestmark = pytest.mark.repeats

SEEDS = "TRANCHE_SEEDS"
BATCH = 25
"""Histories that share their servers."""


def live_through(world, seeds):
    __tracebackhide__ = True
    with ExitStack() as exits:
        scene = Scene(world, exits)
        for seed in seeds:
            print(f"history {seed}")
            try:
                history.live(scene, seed)
            except Exception as failure:
                again = f"{SEEDS}={seed} hack/test --long chosen_histories"
                raise AssertionError(f"in history {seed}. To run it again: {again}") from failure
            print(f"history {seed} kept the promises")


def test_one_history(world):
    live_through(world, [1])


@pytest.mark.long
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("first", range(1, 201, BATCH))
def test_two_hundred_histories(world, first):
    live_through(world, range(first, first + BATCH))


@pytest.mark.long
@pytest.mark.timeout(0)
def test_chosen_histories(world):
    """Those of TRANCHE_SEEDS, as in "7,300-399", or else one that is new each time."""
    spans = os.environ.get(SEEDS, str(int.from_bytes(os.urandom(3), "big"))).split(",")
    bounds = [[int(each) for each in span.split("-")] for span in spans]
    live_through(world, [seed for each in bounds for seed in range(each[0], each[-1] + 1)])
