"""One checker of the promises in docs/architecture.md, for any test that breaks things.

    promises = Promises(world)
    promises.watch_server(driver, places=20)
    promises.write(orders)                   # it must be there from now on
    ...                                      # anything may go wrong here
    promises.check()

It reads the cluster, the servers and the clouds' stand-ins itself. It learns what the users meant
only from `write`, `keep` and `delete`. test_promises.py plants each kind of violation.
"""

import time
from collections import Counter
from contextlib import contextmanager

from harness.api import address
from harness.waiting import wait_for
from promises import convergence, rest
from promises.resources import Estate
from promises.sight import Promise, Sight, Violation
from promises.tenants import Host, Tenants

__all__ = ["Broken", "Promise", "Promises", "Violation"]

PATIENCE = 60
"""Seconds for things to settle. Only a test that fails waits this long."""
REREAD_AFTER = 0.1
"""Seconds. Reading every server is too dear to poll."""
_MAY_PASS = {Promise.CONVERGENCE, Promise.NO_LEAK, Promise.NO_DUPLICATE}
"""What an operator that is still at work may yet put right."""


class Broken(AssertionError):
    def __init__(self, violations):
        super().__init__("\n".join(["promises are broken:", *map(str, violations)]))
        self.violations = violations


def _require_none(violations):
    __tracebackhide__ = True
    if found := sorted(set(violations)):
        raise Broken(found)


class Promises:
    """For the objects in the world's namespace, and its SharedServices and Blueprints."""

    def __init__(self, world):
        self._world = world
        self._tenants = Tenants(world)
        self._estates = []
        self._bystanders = {}

    # What to look at. All that is there at this moment is somebody else's.

    def watch_server(self, driver, places, proxy=None):
        """Without the TcpProxy of its admin, writes to it at rest go unseen. Returns its Host."""
        self._tenants.hosts.append(host := Host(driver, places, proxy))
        return host

    def forget_server(self, host):
        self._tenants.hosts.remove(host)

    def watch_cloud(self, account):
        self._estates.append(Estate(account))

    def watch_bystander(self, title, is_untouched):
        self._bystanders[title] = is_untouched

    def watch_object(self, obj):
        """One in the cluster that is not Tranche's."""
        self.watch_bystander(
            " ".join(address(obj)[:2]), lambda: self._world.api.find(*address(obj)) == obj
        )

    @contextmanager
    def planting(self):
        """What appears on a server in this block is somebody else's."""
        before = [host.driver.contents() for host in self._tenants.hosts]
        yield
        for host, lines in zip(self._tenants.hosts, before, strict=True):
            host.foreign |= host.driver.contents() - lines

    # What the users do

    def write(self, slice_):
        """Stores a new value. If this raises, the value may or may not have been stored."""
        self._tenants.write(slice_)

    def keep(self, blueprint):
        """The disks and buckets that it has now must stay as they are."""
        for estate in self._estates:
            estate.keep(blueprint)

    def delete(self, obj):
        """Begins to delete any object, which may destroy data only if its policy says so."""
        obj = self._world.get(obj)
        self._world.delete(obj, wait=False)
        if obj["kind"] == "Slice":
            self._tenants.note_deletion(obj)
        for estate in self._estates if obj["kind"] == "Blueprint" else ():
            estate.note_deletion(obj)

    def give_up(self, slice_):
        """Its retained data is about to be purged."""
        self._tenants.doom(slice_)

    # Judging

    def look(self):
        return Sight(self._world)

    def _read(self, sight):
        # A look at a cloud lets its operations finish, which may remove a server.
        sight.inventories = {estate: estate.account.inventory() for estate in self._estates}
        sight.contents = {host: host.driver.contents() for host in list(self._tenants.hosts)}
        return sight

    def _harm(self, sight, is_settled):
        for title, is_untouched in self._bystanders.items():
            if not is_untouched():
                yield Violation(Promise.BYSTANDERS, f"{title} has changed")
        yield from convergence.overbooked(sight)
        yield from self._tenants.harm(sight, is_settled)
        for estate in self._estates:
            yield from estate.harm(sight)

    def _litter(self, sight):
        yield from self._tenants.litter(sight)
        for estate in self._estates:
            yield from estate.litter(sight)

    def check_places(self):
        """From the cluster alone, so also while servers are down."""
        __tracebackhide__ = True
        _require_none(convergence.overbooked(self.look()))

    def check_now(self):
        """What must hold at every moment, such as that of a crash. No operator may be at work."""
        __tracebackhide__ = True
        _require_none(self._harm(self._read(self.look()), is_settled=False))

    def is_settled(self):
        """Whether every object says that it is done, and every SharedService has counted them."""
        sight = self.look()
        return not [*convergence.unsettled(sight), *convergence.miscounted(sight)]

    def settle(self, patience=PATIENCE, is_mending=False):
        """Waits for the operator to finish, and requires all but rest. Returns the Sight.

        An object is Ready while drift that it has not yet seen breaks its Secret. If `is_mending`,
        that is waited out too.
        """
        __tracebackhide__ = True
        deadline = time.monotonic() + patience

        def settled():
            sight, is_late = self.look(), time.monotonic() > deadline
            left = list(convergence.unsettled(sight))
            if left and not is_late:
                return None
            left += self._litter(self._read(sight))
            if not left or is_late:
                left += self._harm(sight, is_settled=True)
            may_pass = _MAY_PASS | ({Promise.SECRETS} if is_mending else set())
            if left and not is_late and all(each.promise in may_pass for each in left):
                return time.sleep(REREAD_AFTER)
            _require_none(left)
            return sight

        return wait_for(settled, "the last look", patience + PATIENCE)

    def check(self, patience=PATIENCE, is_mending=False, idle=0, operator=None):
        """As `settle`. Then a fresh look at everything, and `idle` seconds, must write nothing.

        A SharedService's status is up to a second late. Given the only `operator`, this reads its
        metrics instead.
        """
        __tracebackhide__ = True
        sight = self.settle(patience, is_mending)
        accounts = [estate.account for estate in self._estates]
        hosts = self._tenants.hosts
        _require_none(rest.writes(self._world, sight, hosts, accounts, idle, operator, is_mending))

        def miscounts():
            return list(convergence.miscounted(sight if operator else self.look(), operator))

        try:
            wait_for(lambda: not miscounts(), "the counts", patience)
        except TimeoutError:
            _require_none(miscounts())
        return sight

    def stock(self, sight=None):
        """Counts the things on the servers and clouds, by names that no two runs differ in."""
        sight = sight or self._read(self.look())
        return sum((estate.stock(sight) for estate in self._estates), Counter()) + (
            self._tenants.stock(sight)
        )
