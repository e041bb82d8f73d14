"""A crash point, and which of them a run takes."""

import os
import random
import re
from dataclasses import dataclass
from pathlib import Path

ONLY, JOURNAL = "TRANCHE_SWEEP_ONLY", "TRANCHE_SWEEP_JOURNAL"
STREAM, STRIDE = "in a tenant's session", 25
"""A copy's hundreds of statements are one step, which is thrown away if any of them fails. So only
every 25th gets its points."""


@dataclass(frozen=True)
class Mishap:
    name: str
    delivers: bool
    """Whether the call takes effect."""
    kills: bool = False
    is_answered: bool = False


KILLED_BEFORE = Mishap("killed before", delivers=False, kills=True)
KILLED_AFTER = Mishap("killed after", delivers=True, kills=True)
REPLY_LOST = Mishap("reply lost", delivers=True)
ERROR = Mishap("error", delivers=False, is_answered=True)
CALL_LOST = Mishap("call lost", delivers=False)


@dataclass(frozen=True, order=True)
class Call:
    """Calls with one name are told apart by their order, which parallel work seldom changes."""

    place: str
    name: str
    writes: bool

    @classmethod
    def of(cls, place, text, writes):
        """Leaves out the digests and numbers that differ from run to run."""
        name = " ".join(re.sub(r"[0-9a-f]{8,}|\d+", "#", text).split())
        return cls(place, name[:80].strip(), writes)

    def __str__(self):
        return f"{'write to' if self.writes else 'call to'} {self.place}: {self.name}"

    def mishaps(self):
        # The loss of a read is the same to both sides as that of its reply.
        return [KILLED_BEFORE, KILLED_AFTER, REPLY_LOST, ERROR] + [CALL_LOST] * self.writes


@dataclass(frozen=True)
class Point:
    flow: str
    mishap: Mishap
    call: Call
    nth: int

    def __str__(self):
        return f"{self.flow}, {self.mishap.name}, {self.call} ({self.nth})"


def every(flow, calls):
    """`calls` counts each Call of the flow. In case a run is cut short, writes come first, and
    kills at reads last: those leave what a kill at the write before does."""
    found = [
        Point(flow, mishap, call, nth)
        for call, count in calls.items()
        for nth in range(1, count + 1, STRIDE if call.name == STREAM else 1)
        for mishap in call.mishaps()
    ]
    return sorted(found, key=lambda each: 0 if each.call.writes else 1 + each.mishap.kills)


def named(points, text):
    found = [each for each in points if str(each).startswith(text)]
    assert found, f"no point is named {text}"
    return found[0]


def sample(points, size, seed):
    """Of those at writes, with as many different mishaps as there is room for."""
    chance = random.Random(seed)
    writes = sorted((each for each in points if each.call.writes), key=str)
    mishaps = chance.sample([KILLED_BEFORE, KILLED_AFTER, REPLY_LOST, ERROR, CALL_LOST], size)
    return [chance.choice([each for each in writes if each.mishap == m]) for m in mishaps]


class Journal:
    """With a file, a sweep that was stopped carries on after the points that it has run."""

    def __init__(self, test):
        self._test = test
        self._path = Path(os.environ[JOURNAL]) if JOURNAL in os.environ else None
        self._only = os.environ.get(ONLY, "")

    @property
    def is_narrowed(self):
        return bool(self._path or self._only)

    def wanted(self, points):
        """Those that failed are run again, after the rest."""
        exists = self._path and self._path.exists()
        rows = (line.split("\t") for line in self._path.read_text().splitlines()) if exists else ()
        outcomes = {point: outcome for outcome, test, point in rows if test == self._test}
        chosen = [each for each in points if self._only in str(each)]
        return [p for last in (None, "failed") for p in chosen if outcomes.get(str(p)) == last]

    def note(self, point, outcome):
        if self._path:
            with self._path.open("a") as file:
                print(outcome, self._test, point, sep="\t", file=file)
