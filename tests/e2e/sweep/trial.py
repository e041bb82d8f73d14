"""Runs flows in laps, first undisturbed and then not. See docs/faults.md.

    for name in trial.laps():
        with trial.flow("provision"):
            orders = trial.ready(world.slice(service, name))
        with trial.flow("delete"):
            trial.remove(orders)

The first laps record what each flow adds and removes. In each later one, every flow meets mishaps,
must come to the same end, and must keep the promises. So each flow sets up the next, and a lap
leaves things as it found them. In a flow, wait only through the Trial, which meanwhile carries the
mishaps out.
"""

from itertools import count

from harness.api import address
from harness.objects import is_ready
from harness.waiting import wait_for
from promises import PATIENCE, Promises


class Trial:
    """Start the operator with `options`, and then set `operator`."""

    patience = PATIENCE

    def __init__(self, world, **options):
        self.world, self.promises = world, Promises(world)
        self.options = {"log_level": "info", **options}
        self.operator = None
        self._names = (f"lap{number:05}" for number in count(1))
        self._changes = {}

    def watch_server(self, place, driver, proxy, places):
        return self.promises.watch_server(driver, places, proxy)

    def watch_cloud(self, account):
        self.promises.watch_cloud(account)

    def laps(self):
        """Yields a new name for each lap's objects."""
        raise NotImplementedError

    def flow(self, name):
        """A context manager."""
        raise NotImplementedError

    def _change(self, before, waits_for_status):
        """Checks the promises. Returns what there is more of since `before`, and what less."""
        __tracebackhide__ = True
        sight = self.promises.check(operator=None if waits_for_status else self.operator)
        after = self.promises.stock(sight)
        return dict(after - before), dict(before - after)

    def _tend(self):
        """Is called over and over while a flow waits."""

    # Waiting

    def until(self, check, what):
        __tracebackhide__ = True
        return wait_for(lambda: self._tend() or check(), what, self.patience)

    def wait_until(self, obj, check, what):
        __tracebackhide__ = True
        return self.world.wait_until(obj, lambda o: self._tend() or check(o), what, self.patience)

    def ready(self, obj):
        __tracebackhide__ = True
        return self.wait_until(obj, is_ready, "to be Ready")

    def remove(self, obj):
        __tracebackhide__ = True
        self.promises.delete(obj)
        self.until(
            lambda: not self.world.api.find(*address(obj)),
            lambda: f"it to go: {self.world.api.find(*address(obj))}",
        )
