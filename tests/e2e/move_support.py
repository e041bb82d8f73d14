"""What the tests of moves and copies share, on any type that has them."""

import threading
from contextlib import contextmanager, suppress
from itertools import count

import pytest

from drivers import Refused
from harness.objects import is_ready
from harness.waiting import wait_for
from service_support import succeeds
from tenancy import crash, lead, name_of

OLD, NEW = "old", "new"


def phase(slice_):
    return slice_.get("status", {}).get("move", {}).get("phase")


def is_on(slice_, instance):
    return is_ready(slice_) and slice_["status"]["instance"] == instance and not phase(slice_)


def assert_only_reads(yard, reader):
    assert yard.sql(reader, "SELECT count(*) FROM journal")[0] > 0
    with pytest.raises(Refused):
        yard.sql(reader, "DELETE FROM journal")


class Yard:
    """A SharedService on a route's two servers, with a proxy before each for the admin.

    Slices start on OLD, since NEW is cordoned. Each instance has its name as the label `zone`.
    """

    def __init__(self, world, route, servers, proxies):
        self.world, self.route = world, route
        self.servers = dict(zip((OLD, NEW), servers, strict=True))
        self.proxies = dict(zip((OLD, NEW), proxies, strict=True))
        self.drivers = {name: route.driver(server) for name, server in self.servers.items()}
        self.driver = self.drivers[OLD]
        self.operator = self.service = None

    def open(self, spec=None, **options):
        """Starts the operator, with these options, and offers the service."""
        self.operator = lead(self.world, **options)
        instances = [
            self.proxies[name].instance(self.world, name=name, labels={"zone": name}, state=state)
            for name, state in ((OLD, "Active"), (NEW, "Cordoned"))
        ]
        spec = {"plans": [self.plan()], **(spec or {})}
        self.service = self.world.wait_ready(self.world.service(*instances, **spec))
        return self

    def plan(self, name="default", **fields):
        terms = {"parameters": self.route.parameters(), "deletionPolicy": "Delete"}
        return {"name": name, **terms, **fields}

    def set_states(self, **states):
        instances = self.world.get(self.service)["spec"]["instances"]
        for instance in instances:
            instance["state"] = states.get(instance["name"], instance["state"])
        return self.world.patch(self.service, spec={"instances": instances})

    def drain(self):
        return self.set_states(old="Draining", new="Active")

    def slice(self, name="", **spec):
        return self.world.wait_ready(self.world.slice(self.service, name, **spec))

    def furnished(self, name="", **spec):
        made = self.slice(name, **spec)
        self.route.furnish(self.driver, self.world.secret(made))
        return made

    def stock(self, obj):
        return self.route.take_stock(self.driver, self.world.secret(obj))

    def sql(self, obj, *statements):
        return self.driver.sql(self.world.secret(obj), *statements)

    def admits(self, secret):
        return succeeds(self.driver.log_in, secret)

    def contents(self):
        return {name: driver.contents() for name, driver in self.drivers.items()}

    def wait_on(self, slice_, instance, *bindings):
        """Until it is settled there, and these bindings' Secrets say so too."""
        __tracebackhide__ = True
        world, port = self.world, str(self.proxies[instance].tenant_port)
        found = world.wait_until(slice_, lambda o: is_on(o, instance), f"to be on {instance}")
        assert world.secret(slice_)["port"] == port
        for each in bindings:
            world.wait_until(
                each, lambda o: is_ready(o) and world.secret(o)["port"] == port, "to follow"
            )
        return found

    def wait_phase(self, slice_, wanted):
        __tracebackhide__ = True
        return self.world.wait_until(slice_, lambda o: phase(o) == wanted, f"to be {wanted}")

    def retained(self):
        return self.world.get(self.service)["status"].get("retained", [])

    def hold_while_locked(self, slice_):
        """A trap for the first call to NEW that comes once the Slice's writes are stopped."""
        secret = self.world.secret(slice_)
        return self.proxies[NEW].arm(1, False, resumes=True, when=lambda _: not self.admits(secret))

    def restart(self, release=lambda: None):
        crash(self.world, self.operator)
        release()
        self.operator.start()

    def key(self, slice_):
        return f"{slice_['metadata']['namespace']}/{name_of(slice_)}"


class Writer:
    """Adds rows without a pause, and rereads its Secret only when its session fails."""

    def __init__(self, yard, holder, pause=0.002):
        self._yard, self._holder, self._pause = yard, holder, pause
        self._numbers = count(1)
        self._stop = threading.Event()
        self.acknowledged = []
        yard.sql(holder, "CREATE TABLE journal (n INT PRIMARY KEY)")

    def _run(self):
        while not self._stop.wait(10 * self._pause):
            with (
                suppress(Exception),
                self._yard.driver.connected(self._yard.world.secret(self._holder)) as connection,
            ):
                while not self._stop.wait(self._pause):
                    number = next(self._numbers)
                    connection.cursor().execute(f"INSERT INTO journal VALUES ({number})")
                    self.acknowledged.append(number)

    def wait_writing(self):
        so_far = len(self.acknowledged)
        wait_for(lambda: len(self.acknowledged) > so_far + 2, "the client to write")

    @contextmanager
    def running(self):
        """It writes before the block and after it, and no write that was acknowledged is lost."""
        thread = threading.Thread(target=self._run)
        thread.start()
        try:
            self.wait_writing()
            yield self
            self.wait_writing()
        finally:
            self._stop.set()
            thread.join()
        stored = self._yard.sql(self._holder, "SELECT n FROM journal")
        assert set(self.acknowledged) - set(stored) == set()
