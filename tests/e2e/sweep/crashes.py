"""The crash-point sweep: in each lap, one call of each flow goes wrong in one way."""

import shlex
import time
from collections import Counter, defaultdict, deque
from contextlib import contextmanager

from harness.waiting import wait_for
from promises import PATIENCE
from sweep import points
from sweep.saboteur import Saboteur
from sweep.trial import Trial
from tenancy import crash, name_of

LAST_CALL_WAIT = 1.5
"""Seconds after a flow's end in which a call may still come: a status is written once a second."""
TRIES = 2
"""Of a point whose call does not come, as when it was only made because a cache was behind."""


def _is_at_a_service(point):
    return "sharedservices" in point.call.name


class Sweep(Trial):
    """`size` is how many points of each flow to take, or None for all. A sample also has
    the first point that begins with each text in `musts`."""

    def __init__(self, world, api, test, size, musts=()):
        super().__init__(world, kubeconfig=api.kubeconfig())
        self.saboteur = Saboteur(api)
        self._api, self._test, self._size = api, test, size
        self._musts = musts
        self._journal = points.Journal(test)
        self._calls = {}
        self._waiting = None
        self._misses = Counter()
        self._point = None
        self.outcomes = defaultdict(Counter)

    def watch_server(self, place, driver, proxy, places):
        self.saboteur.tap_server(place, proxy, driver)
        return super().watch_server(place, driver, proxy, places)

    def watch_cloud(self, account):
        self.saboteur.tap_cloud(account)
        super().watch_cloud(account)

    def laps(self):
        # The first lap also makes what later ones find, such as a shared database or a token.
        for _ in range(1 if self._size else 2):
            yield next(self._names)

        for flow, calls in self._calls.items():
            print(f"{flow} makes:", *(f"{n} x {call}" for call, n in calls.items()), sep="\n  ")
        self._waiting = {flow: deque(self._choose(flow)) for flow in self._calls}
        while any(self._waiting.values()):
            yield next(self._names)
        self.promises.check()

        for flow, calls in self._calls.items():
            print(f"{flow}: {calls.total()} calls, {dict(self.outcomes[flow])}")
        total = sum(self.outcomes.values(), Counter())
        if not self._journal.is_narrowed:
            assert total["survived"] > (0 if self._size else 5 * total["not reached"]), total

    def _choose(self, flow):
        every = points.every(flow, self._calls[flow])
        if self._size:
            musts = (text for text in self._musts if text.startswith(f"{flow},"))
            chosen = [points.named(every, text) for text in musts]
            return chosen + points.sample(every, self._size, f"{self._test} {flow}")[len(chosen) :]
        return self._journal.wanted(every)

    @contextmanager
    def flow(self, name):
        __tracebackhide__ = True
        if self._waiting is None:
            yield from self._record(name)
        elif self._waiting[name]:
            yield from self._disturb(self._waiting[name].popleft())
        else:
            yield

    def _record(self, flow):
        wait_for(self.promises.is_settled, "the set-up to be counted", PATIENCE)
        before = self.promises.stock()
        self.saboteur.watch()
        yield
        wait_for(self.promises.is_settled, f"{flow} to be counted", PATIENCE)
        calls = self.saboteur.stop()
        # A read that only one lap makes comes of timing.
        writes = Counter({call: count for call, count in calls.items() if call.writes})
        self._calls[flow] = writes | (self._calls.get(flow, calls) & calls)
        self._changes[flow] = self._change(before, waits_for_status=True)

    def _disturb(self, point):
        __tracebackhide__ = True
        if _is_at_a_service(point):
            self.promises.check()  # so that no earlier change is still to be written
        before = self.promises.stock()
        self._point = point
        self.saboteur.watch(point)
        try:
            yield
            is_struck = self._await_the_call()
            self.saboteur.stop()
            change = self._change(before, _is_at_a_service(point))
            assert change == self._changes[point.flow], "it ends as no undisturbed run did"
        except Exception as failure:
            self._journal.note(point, "failed")
            again = f"{points.ONLY}={shlex.quote(str(point))} hack/test --long {self._whole()}"
            raise AssertionError(f"at {point}\nTo run it again: {again}") from failure
        finally:
            self.saboteur.stop()
            self._point = None

        self._misses[point] += not is_struck
        if not is_struck and self._misses[point] < TRIES:
            self._waiting[point.flow].append(point)
            return
        outcome = "survived" if is_struck else "not reached"
        self._journal.note(point, outcome)
        self.outcomes[point.flow][outcome] += 1

    def _whole(self):
        return shlex.quote(self._test.replace("sample", "whole"))

    def _await_the_call(self):
        """Returns whether it came."""
        deadline = time.monotonic() + LAST_CALL_WAIT
        self.until(lambda: self.saboteur.trap or time.monotonic() > deadline, "the last call")
        if not (trap := self.saboteur.trap):
            self.saboteur.stop()
            return False
        self.until(trap.released.is_set, "the call to be answered")
        if self._point.mishap.kills:
            self.until(self._has_surveyed, "the new operator to claim its servers")
        if _is_at_a_service(self._point):
            # The checker's fresh look would make up for a status that was not written again.
            self.until(self.promises.is_settled, "the SharedService to count")
        return True

    def _has_surveyed(self):
        counted = "".join(x for x in self.operator.metrics() if x.startswith("tranche_places"))
        return all(name_of(each) in counted for each in self.world.api.list("SharedService"))

    def _tend(self):
        trap = self.saboteur.trap
        if not self._point or not trap or not trap.sprung.is_set() or trap.released.is_set():
            return
        if not self._point.mishap.kills:
            trap.released.set()
            return
        crash(self.world, self.operator)
        trap.released.set()
        self._api.hang_up()
        wait_for(lambda: not self.saboteur.is_serving_a_cloud, "its other calls to end")
        self.promises.check_now()
        self.operator.start()
