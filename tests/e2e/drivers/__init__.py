"""How tests use a service of any type: a module for each, named as the type, with one Driver.

    @drivers.each("mysql")      # each flavour of one type; with no name, of every type
    def test_it(world, operator, driver):
        service = driver.offer(world)
        secret = world.secret(world.wait_ready(world.slice(service)))
        driver.write(secret, "colour", "red")

A `secret` is the decoded Secret of a Slice or SliceBinding. The tenant's side uses nothing else,
and goes through the service's real client.
"""

import importlib
import pkgutil
from dataclasses import dataclass

import pytest


class Refused(Exception):
    """The server's own "no" to a login or to a right. Any other failure is left as it is."""


class Driver:
    """`server` is a running ServiceServer without TLS."""

    flavours = ()
    """Names of the servers that it runs on, unique among all types: ("mariadb", "mysql")."""
    long_flavours = ()
    """Those of them that run only with --long."""

    is_slow = False
    """One server serves all of a flavour's tests, which must leave it running and set up as it was.
    Otherwise each test has a new one."""

    # As in the adapter's table.
    is_fenced = False
    has_read_only = True
    most_logins = 4

    has_sessions = True
    """False where each request logs in anew. `session` is then not called."""
    tells_sessions_apart = True
    """False where the end of an overlap also ends sessions that the new credential began."""
    bindings_reach_data = True
    """False where a binding is another sort of thing than its Slice, such as an OIDC client beside
    a realm's admin. Its Secret then goes to `log_in`, `session` and `trespass`, but not to `write`
    or `read`."""
    notices_missing_data = True
    """False where a tenant whose data was removed cannot be told from an empty one."""

    data_lines = ()
    """How the lines of `contents` begin that stand for a tenant's data."""
    variants = ()
    """Plans' parameters, by a name, if the crash-point sweep is to run on more than the usual."""

    data_key = ""
    """The Secret's key for the name of the database or the like. Empty if none can be adopted."""
    existing_name = "trade_orders"
    """For `plant_existing`. The more awkward, the better."""
    adoption_grant = ""
    """Part of the refusal to adopt before `grant_adoption`. Empty if the admin needs no more."""

    def __init__(self, server):
        self.server = server

    @staticmethod
    def new_server(flavour):
        """Not yet started."""
        raise NotImplementedError

    def parameters(self):
        """What a plan needs for these tests."""
        return {}

    def offer(self, world, instance=None, name="", **terms):
        """A Ready SharedService. `terms` go into its one plan, which deletes by default."""
        plan = {"name": "default", "parameters": self.parameters(), "deletionPolicy": "Delete"}
        service = world.service(instance or self.server, name=name, plans=[plan | terms])
        return world.wait_ready(service)

    # As a tenant. Each call logs in anew, and raises Refused if the server says no.

    def log_in(self, secret):
        """Proves the credential, also a read-only one, as cheaply as can be."""
        raise NotImplementedError

    def write(self, secret, key, value):
        """Stores a value, or replaces one that any login of the tenant stored. Both are [a-z]+."""
        raise NotImplementedError

    def read(self, secret, key):
        """The value, or None. It does not use it up, and needs only read access."""
        raise NotImplementedError

    def session(self, secret):
        """A context manager that stays logged in, and yields a function: is this session alive?

        That function never reconnects.
        """
        raise NotImplementedError

    def trespass(self, secret, neighbour, key):
        """Tries to read, change and remove the `key` of a neighbouring Slice, whose Secret it has.

        It uses the neighbour's names and never its password. Returns a list of what worked.
        """
        raise NotImplementedError

    # As the server's owner.

    def contents(self):
        """A set with a line of text for each thing that Tranche or a tenant could have left.

        That is data, logins, each password or key where a login has several, grants, marks and
        claims, but not the text of the last two. A rotation that is over leaves as many as before.
        """
        raise NotImplementedError

    def plant_data(self, secret):
        """Makes an unmarked database, bucket or the like, named as that of a Slice that is gone.

        Returns a function: is it still as it was made, with what was put in it?
        """
        raise NotImplementedError

    def plant_login(self, secret):
        """The same for the login of a SliceBinding that is gone, while its Slice is still there."""
        raise NotImplementedError

    def plant_existing(self, name):
        """Makes a database or the like and its login, as an app had them before Tranche.

        Returns what that app knows, in the keys of a Secret.
        """
        raise NotImplementedError

    def grant_adoption(self, name):
        """Gives the admin what it needs to adopt that, as the type's page says."""

    def grant_purge(self, name):
        """The same for dropping it."""

    def marks(self):
        """A set with a line for each mark of a tenant or login, and for whatever points to one."""
        raise NotImplementedError

    def remove_data(self, secret):
        """Drops a Slice's database, bucket or the like by hand, and nothing else."""
        raise NotImplementedError

    def is_write(self, call):
        """Whether these bytes, from a TcpProxy's `calls`, ask the server to change something."""
        raise NotImplementedError

    def is_chore(self, call):
        """Whether it is a write that no object waits for, and so may come after all are Ready."""
        return False

    def logs_a_tenant_in(self, call):
        """Of a connection's first call. Only a type that can move need tell."""
        return False

    def name_call(self, call):
        """What tells it from other calls in every run, from its first bytes. Empty to pass over."""
        return "a write" if self.is_write(call) else "a read"

    def fail_call(self, call):
        """Two byte strings that make it fail. Either the server gets the first in its place, or
        the client gets the second and is cut off."""
        return b"", b"HTTP/1.1 503 Unavailable\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"

    def loose_ends(self):
        """A line for each thing outside `contents` that only unfinished work may leave."""
        return []

    def kept_logins(self):
        """A set of the names of those that are shut for good, but that a tenant's work needs."""
        return set()

    def entrench_login(self, secret, key):
        """As a SliceBinding, does what makes a login hard to narrow or to remove.

        Returns a function of the Slice's Secret, for when it is gone: is its work still usable?
        """
        return lambda _: True

    def entrench_tenant(self, secret):
        """As a Slice, does what makes a tenant hard to drop. Returns a function: is that gone?"""
        return lambda: True

    def clear(self):
        """Removes what a test left on a slow server, if that would burden later tests."""


@dataclass(frozen=True)
class Flavour:
    name: str
    driver: type[Driver]

    def new_server(self):
        return self.driver.new_server(self.name)


def types():
    return sorted(module.name for module in pkgutil.iter_modules(__path__))


def flavours(*chosen):
    """Of these types, or of all."""
    for name in chosen or types():
        module = importlib.import_module(f"{__name__}.{name}")
        (driver,) = (d for d in Driver.__subclasses__() if d.__module__ == module.__name__)
        yield from (Flavour(flavour, driver) for flavour in driver.flavours)


def each(*chosen, only=(), where=lambda driver: True, usually=None):
    """Runs a test with the `driver` fixture of each flavour, or `only` of some.

    `where` is given each Driver class, to leave out those that lack something. If `usually` names
    flavours, the rest run only with --long.
    """

    def is_long(flavour):
        name = flavour.name
        return name not in usually if usually else name in flavour.driver.long_flavours

    cases = [
        pytest.param(flavour, id=flavour.name, marks=[pytest.mark.long] if is_long(flavour) else [])
        for flavour in flavours(*chosen)
        if where(flavour.driver) and (not only or flavour.name in only)
    ]
    return pytest.mark.parametrize("driver", cases, indirect=True)
