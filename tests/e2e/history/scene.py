"""What histories play on: two SharedServices and a Venue, which replicas can share out."""

import time
from concurrent.futures import ThreadPoolExecutor

from blueprint_support import DISK, HOME, SUBNET, combine
from clouds import emulate
from drivers.postgresql import PostgresqlDriver
from drivers.redis import RedisDriver
from history.replicas import Replicas
from promises import PATIENCE, Promises
from promises.bystanders import plant_on_servers
from tcp_proxy import TcpProxy
from tenancy import name_of, on, plan

DRIFT_SECONDS = 1
PLACES = 3
"""On each server. Histories want more than there are."""
SLICES = {
    "orders": ("postgresql", "Retain"),
    "billing": ("postgresql", "Retain"),
    **dict.fromkeys(("carts", "search", "mail", "audit"), ("postgresql", "Delete")),
    "sessions": ("redis", "Retain"),
    **dict.fromkeys(("pages", "locks"), ("redis", "Delete")),
}
"""The type and the deletion policy that go with each name."""


class Scene:
    """One serves many histories, each of which must leave it as it was. `exits` ends it."""

    def __init__(self, world, exits):
        self.world, self.promises, self._exits = world, Promises(world), exits
        self.drivers = {
            "east": PostgresqlDriver(world.postgres()),
            "west": PostgresqlDriver(world.postgres()),
            "cache": RedisDriver(world.start(RedisDriver.new_server("redis"))),
        }
        self.cloud = emulate(world, "azure")
        self.cloud.plant_namesake()
        self.promises.watch_cloud(self.cloud.account)
        self.prefix = ""

        window = ["--visibility-window", "1s"]
        self.replicas = Replicas(
            world, drift_interval=f"{DRIFT_SECONDS}s", log_level="info", arguments=window
        )
        exits.callback(self.replicas.close)
        self._outages, self._timers = {}, exits.enter_context(ThreadPoolExecutor(16))

        self.venue = world.wait_ready(self.cloud.venue(), PATIENCE)
        self.services = {
            "postgresql": self._offer(["east", "west"], plan(), placement="Pack"),
            "redis": self._offer(["cache"], {"name": "default"}),
        }
        # The neighbour stays where it is, so that every history begins alike.
        east, west, cache = self.drivers.values()
        databases, caches = self.services.values()
        plant_on_servers(world, self.promises, databases, east, [west], instanceSelector=on("east"))
        plant_on_servers(world, self.promises, caches, cache)

    def _offer(self, names, plan_, **spec):
        instances = []
        for name in names:
            proxy = self._exits.enter_context(TcpProxy(self.drivers[name].server))
            self.promises.watch_server(self.drivers[name], PLACES, proxy)
            fields = {"name": name, "labels": {"zone": name}, "maxSlices": PLACES}
            instances.append(proxy.instance(self.world, **fields))
        moves = {"keepSourceFor": "1s"}
        service = self.world.service(*instances, plans=[plan_], moves=moves, **spec)
        return self.world.wait_ready(service, PATIENCE)

    def begin(self, seed, replicas):
        """It starts with data to lose."""
        self.prefix = f"h{seed}-"
        self.replicas.scale(replicas)
        for each in [self.make_slice(name) for name in ("orders", "carts", "sessions")]:
            self.promises.write(self.world.wait_ready(each, PATIENCE))

    # Objects, by their short names

    def find(self, kind, name):
        return self.world.api.find(kind, self.prefix + name, self.world.namespace)

    def make_slice(self, name):
        type_, policy = SLICES[name]
        return self.world.slice(self.services[type_], self.prefix + name, deletionPolicy=policy)

    def make_blueprint(self, name):
        spec = combine(HOME, SUBNET, DISK, {"deletionPolicy": "Delete", "approval": "Never"})
        return self.world.blueprint(self.venue, "", self.prefix + name, **spec)

    def _own(self, kind):
        listed = self.world.api.list(kind, self.world.namespace)
        return [each for each in listed if name_of(each).startswith(self.prefix)]

    def set_state(self, index, state):
        patch = [{"op": "add", "path": f"/spec/instances/{index}/state", "value": state}]
        self.world.api.patch("SharedService", name_of(self.services["postgresql"]), None, patch)

    # Outages

    def is_out(self, server):
        return server in self._outages and not self._outages[server].done()

    def put_out(self, server, seconds, begin, end):
        """It ends on a thread of its own, since a later step may wait for that."""
        if earlier := self._outages.get(server):
            earlier.result()
        begin()
        self._outages[server] = self._timers.submit(lambda: (time.sleep(seconds), end()))

    # The end

    def check(self):
        __tracebackhide__ = True
        for outage in self._outages.values():
            outage.result()
        for index in range(2):
            self.set_state(index, "Active")
        self.promises.check(is_mending=True)

    def read_retained_data(self):
        """Only a Slice of its name can."""
        __tracebackhide__ = True
        if names := [name.removeprefix(self.prefix) for name in self.promises.look().records]:
            for name in names:
                self.make_slice(name)
            self.promises.settle()

    def clear(self):
        __tracebackhide__ = True
        for each in self._own("Slice"):
            self.promises.delete(self.world.patch(each, spec={"deletionPolicy": "Delete"}))
        for each in self._own("SliceBinding") + self._own("Blueprint"):
            self.promises.delete(each)
        self.promises.settle()
        self.replicas.judge()
