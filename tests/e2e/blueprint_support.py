"""Pieces of blueprint, and the steps that the tests of the Blueprint engine have in common.

The pieces name no cloud. What a test does behind the operator's back goes through `site.cloud`.
"""

import os
from contextlib import contextmanager
from functools import reduce

import yaml

from harness.objects import condition, reason
from harness.waiting import wait_for
from tenancy import crash, lead, name_of

PATIENCE = int(os.environ.get("TRANCHE_PATIENCE", 120))
"""Seconds. Only a test that fails waits this long. hack/breaks expects that, and waits less."""
ROUND = 0.5
"""The drift interval, in seconds."""


def combine(*pieces):
    """Lays YAML texts or dictionaries over one another. Nulls stay, for a patch to remove keys."""

    def overlay(under, over):
        if not (isinstance(under, dict) and isinstance(over, dict)):
            return over
        return under | {key: overlay(under.get(key), value) for key, value in over.items()}

    return reduce(overlay, (yaml.safe_load(p) if isinstance(p, str) else p for p in pieces), {})


def at(address, properties):
    """The piece that gives one object these properties, or with None removes it."""
    value = yaml.safe_load(properties) if isinstance(properties, str) else properties
    return reduce(lambda inner, key: {key: inner}, reversed(address.split(".")), value)


HOME = """
location:
  region: {home: {country: USA, area: northwest}}
  folder: {main: {region: home}}
"""
NETWORK = at("networking.network.core", "{range: 10.8.0.0/16}")
SUBNET = combine(NETWORK, at("networking.subnet.apps", "{network: core, range: 10.8.1.0/24}"))
PUBLIC_SUBNET = combine(SUBNET, at("networking.subnet.apps", "{scope: public}"))
NAT_SUBNET = combine(SUBNET, at("networking.subnet.apps", "{scope: private-with-internet}"))
FIREWALL = combine(
    SUBNET,
    at("networking.protocol.ssh", "{ports: [{port: 22, proto: tcp}]}"),
    at("networking.firewall.guard", "{rules: [{protocols: ssh, from: 10.0.0.0/8, to: self}]}"),
    at("networking.subnet.apps", "{firewall: guard}"),
)
VM = combine(
    SUBNET,
    at("compute.image.linux", "{os: debian-12}"),
    at("compute.vm.server", "{cores: 1, memory: 1 GB, image: linux, nics: {main: {subnet: apps}}}"),
)
DISK = at("storage.disk.data", "{size: 10 GB}")
BUCKET_NAME = "example-assets"
BUCKET = at("storage.blobstore.assets", {"name": BUCKET_NAME})
SECRET = combine(
    {"variables": {"token": {"type": "secret"}}, "values": {"token": "not-a-real-token"}},
    at("security.secret.token", "{value: ((token))}"),
)
VM_WITH_SECRET = combine(VM, SECRET, at("compute.vm.server", "{configure: {secrets: [token]}}"))
OUTPUTS = {"outputs": {"network": "((networking.network.core.id))"}}


def subnets(count, network="core", prefix="10.8"):
    """A network with this many subnets, each named after it and a number."""
    return combine(
        at(f"networking.network.{network}", {"range": f"{prefix}.0.0/16"}),
        *(
            at(
                f"networking.subnet.{network}{n}",
                {"network": network, "range": f"{prefix}.{n}.0/24"},
            )
            for n in range(count)
        ),
    )


def plan_of(blueprint):
    """The action at each address of the plan in its status."""
    return {each["address"]: each["action"] for each in blueprint["status"]["plan"]["changes"]}


def plan_id(blueprint):
    return blueprint["status"]["plan"]["id"]


def waiting_for(blueprint):
    return blueprint["status"].get("progress", {}).get("waitingFor", "")


class Site:
    """A leading operator, a cloud account and a Ready Venue on it.

    `window` is how long the operator waits for what it may have made to appear. The default
    outlasts every test.
    """

    def __init__(
        self,
        world,
        window="10m",
        drift_interval=f"{ROUND}s",
        cloud=None,
        options=None,
        **venue_spec,
    ):
        self.world = world
        self.cloud = cloud or world.aws()
        arguments = ["--visibility-window", window]
        options = {"drift_interval": drift_interval, "arguments": arguments, **(options or {})}
        self.operator = lead(world, **options)
        self.venue = self.ready(world.venue(self.cloud, **venue_spec))

    # Blueprints

    def create(self, *pieces, venue=None, name="", namespace="", metadata=None, **spec):
        """Unless told otherwise, deleting it deletes its resources."""
        spec = combine(HOME, {"deletionPolicy": "Delete"}, *pieces, spec)
        return self.world.blueprint(venue or self.venue, "", name, namespace, metadata, **spec)

    def apply(self, *pieces, **options):
        __tracebackhide__ = True
        return self.ready(self.create(*pieces, **options))

    def edit(self, obj, *pieces, **spec):
        return self.world.patch(obj, spec=combine(*pieces, spec))

    def approve(self, blueprint):
        """Approves the plan that this copy of it shows."""
        return self.world.annotate(blueprint, "tranche.dev/approve", plan_id(blueprint))

    def delete(self, obj):
        __tracebackhide__ = True
        self.world.delete(obj, wait=False)
        self.gone(obj)

    def delete_without_trace(self, blueprint):
        __tracebackhide__ = True
        self.delete(blueprint)
        assert self.census() == {}

    # Waiting

    def until(self, obj, check, what):
        __tracebackhide__ = True
        return self.world.wait_until(obj, check, what, PATIENCE)

    def ready(self, obj):
        __tracebackhide__ = True
        return self.world.wait_ready(obj, PATIENCE)

    def gone(self, obj):
        __tracebackhide__ = True
        self.world.wait_gone(obj, PATIENCE)

    def says(self, obj, wanted, *words, beside="Stalled"):
        """Waits for this reason, with all these words in its message."""
        __tracebackhide__ = True
        found = self.until(
            obj,
            lambda o: reason(o) == wanted and all(w in condition(o)["message"] for w in words),
            f"to say {wanted} {list(words)}",
        )
        seen = {each["type"]: each["status"] for each in found["status"]["conditions"]}
        assert seen == {"Ready": "False", beside: "True"}
        return found

    def tries(self, obj, wanted, *words):
        """As `says`, for what may come right by itself."""
        __tracebackhide__ = True
        return self.says(obj, wanted, *words, beside="Reconciling")

    def look(self, obj):
        """The object after a fresh look at the cloud."""
        __tracebackhide__ = True
        return self.world.reconcile(obj, PATIENCE)

    def passes(self, kind="Blueprint"):
        series = f'tranche_reconciles_total{{kind="{kind}"'
        return sum(n for name, n in self.operator.metrics().items() if name.startswith(series))

    def let_pass(self, count=3, kind="Blueprint"):
        """Waits for that many more passes, over whichever objects of the kind."""
        __tracebackhide__ = True
        goal = self.passes(kind) + count
        wait_for(lambda: self.passes(kind) >= goal, f"{count} passes", PATIENCE)

    def wait_calls(self, match, count=1, since=0):
        """Waits until that many of these calls have been answered, and returns them."""
        __tracebackhide__ = True

        def answered():
            calls = [call for call in self.cloud.calls(match, since) if call.outcome]
            return len(calls) >= count and calls

        return wait_for(answered, f"{count} calls of {match}", PATIENCE)

    # The operator

    def crash(self, hold=None):
        """Kills it, once it has made the call that is held. That call gets no further."""
        if hold:
            hold.wait(PATIENCE)
        crash(self.world, self.operator)
        if hold:
            hold.drop()

    def resume(self):
        self.operator.start()
        self.operator.wait_leader(PATIENCE)

    @contextmanager
    def stopped(self):
        self.operator.stop()
        yield
        self.resume()

    def restart(self):
        self.operator.stop()
        self.resume()

    # Judging

    def census(self, **where):
        """How many there are of each kind, claims (`parameters`) included."""
        return {kind: len(found) for kind, found in self.cloud.inventory(**where).items()}

    def written(self, since=0):
        """The actions of the write calls that the cloud got."""
        return [call.action for call in self.cloud.writes(since)]

    def warnings(self, obj):
        """The reasons of its Warning events."""
        return [event["reason"] for event in self.world.events(obj) if event["type"] == "Warning"]

    @contextmanager
    def untouched(self):
        """No write call may reach the cloud in this block."""
        __tracebackhide__ = True
        since = self.cloud.mark()
        yield
        assert self.written(since) == []

    @contextmanager
    def no_api_writes(self):
        """Nothing may be written to Kubernetes in this block, once what is due has been."""
        __tracebackhide__ = True
        blueprints = self.world.api.list("Blueprint")
        count = sum(each["spec"]["venue"] == name_of(self.venue) for each in blueprints)
        self.until(self.venue, lambda o: o["status"]["blueprints"] == count, f"to count {count}")
        # Its quotas are counted at longer intervals.
        self.world.reconcile(self.venue, PATIENCE)
        # An Event follows its status, within the pass.
        self.let_pass(count + 1)
        since = self.world.cluster.audit.mark()
        yield
        assert not (writes := self.world.writes(since)), writes
