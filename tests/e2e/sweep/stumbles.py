"""In each lap, every call fails the first time that some place in the operator's code makes it.

So one lap takes a flow through all its ways of failing, one after another. stumbling.c does it.
"""

import ctypes
import mmap
import time
from collections import Counter
from contextlib import contextmanager

from harness.paths import BINARY
from harness.sandbox import new_folder
from promises import PATIENCE
from sweep.trial import Trial

MISHAPS = ["refused", "error", "call lost", "reply lost", "nonsense"]
"""In the order of stumbling.c, after its NONE."""


class _Control(ctypes.Structure):
    _fields_ = [(name, ctypes.c_int) for name in ("mishap", "round", "stumbles")]


class Stumbles(Trial):
    """One lap for each of `mishaps`."""

    patience = 20 * PATIENCE
    """A move begins again after each of a hundred stumbles."""

    def __init__(self, world, mishaps):
        path = new_folder("stumbles") / "control"
        path.write_bytes(bytes(_Control()))
        with path.open("r+b") as file:
            self._control = _Control.from_buffer(mmap.mmap(file.fileno(), 0))
        program = BINARY.with_name("tranche-stumbling")
        super().__init__(world, program=(program,), env={"TRANCHE_STUMBLES": str(path)})
        self._mishaps = mishaps
        self._mishap = None
        self._counts = Counter()
        self._latest = None, 0

    def laps(self):
        yield next(self._names)
        for mishap in self._mishaps:
            self._mishap = mishap
            self._control.round += 1
            yield next(self._names)
        self.promises.check()

        for (flow, mishap), count in self._counts.items():
            print(f"{flow}, {mishap}: {count} stumbles")
        assert {mishap for _, mishap in +self._counts} >= set(self._mishaps) - {"nonsense"}

    @contextmanager
    def flow(self, name):
        __tracebackhide__ = True
        before, self._latest = self.promises.stock(), (None, 0)
        if not self._mishap:
            yield
            self._changes[name] = self._change(before, waits_for_status=False)
            return

        self._control.stumbles = 0
        self._control.mishap = 1 + MISHAPS.index(self._mishap)
        try:
            yield
            self.promises.settle()
            self._control.mishap = 0
            change = self._change(before, waits_for_status=False)
            assert change == self._changes[name], "it ends as no undisturbed run did"
        except Exception as failure:
            raise AssertionError(f"in {name}, with calls {self._mishap}") from failure
        finally:
            self._control.mishap = 0
        self._counts[name, self._mishap] += self._control.stumbles

    def _tend(self):
        progress = self._control.mishap, self._control.stumbles
        if progress != self._latest[0]:
            self._latest = progress, time.monotonic()
        assert time.monotonic() < self._latest[1] + PATIENCE, "it fails no more, and is not done"
