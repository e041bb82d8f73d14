"""Several operators at once, and who has which shard."""

from harness.installation import NAMESPACE
from harness.waiting import wait_for
from tenancy import lead, name_of

PREFIXES = {"SharedService": "service", "Venue": "venue"}


def shard_leases(world):
    """By shard, such as service/NAME."""
    leases = world.api.list("Lease", NAMESPACE)
    named = (
        (each["metadata"].get("annotations", {}).get("tranche.dev/shard"), each) for each in leases
    )
    return {shard: lease for shard, lease in named if shard}


def shard_of(head):
    return f"{PREFIXES[head['kind']]}/{name_of(head)}"


def passes(operator, kind):
    """How many it has made over objects of that kind."""
    name = f'tranche_reconcile_duration_seconds_count{{kind="{kind}"}}'
    return operator.metrics().get(name, 0)


class Fleet:
    """The first to start leads. Leases outlast the test, unless `options` say otherwise."""

    def __init__(self, world, size, **options):
        self.world, self._options = world, {"lease_duration": "1h", **options}
        self.replicas = [lead(world, **self._options)]
        for _ in range(size - 1):
            self.add()

    def add(self, **options):
        self.replicas.append(self.world.operator(**self._options | options))
        return self.replicas[-1]

    def running(self):
        return [each for each in self.replicas if each.running]

    def holder(self, head):
        """The running replica that the Lease of a SharedService or Venue names, or None."""
        lease = shard_leases(self.world).get(shard_of(head), {"spec": {}})
        identity = lease["spec"].get("holderIdentity")
        return next((each for each in self.running() if each.identity() == identity), None)

    def loads(self):
        return sorted(each.metrics()["tranche_shards"] for each in self.running())

    def wait_loads(self, *wanted):
        __tracebackhide__ = True
        wait_for(lambda: self.loads() == list(wanted), lambda: f"{wanted}, not {self.loads()}")
