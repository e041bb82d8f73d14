"""What hangs, or asks for much, holds up nobody else."""

import socket
from contextlib import closing

import pytest

from blueprint_support import HOME, NETWORK, combine
from harness.objects import is_ready
from harness.sandbox import HOST
from harness.waiting import readable, wait_for
from tenancy import at_once, filled, has_data, lead, offer, plan


class Void:
    """Accepts connections, and never answers."""

    def __init__(self):
        self._listener = socket.create_server((HOST, 0), backlog=512)
        self._callers = []
        self.port = self._listener.getsockname()[1]

    def callers(self):
        """How many have connected so far."""
        while readable(self._listener, timeout=0):
            self._callers.append(self._listener.accept()[0])
        return len(self._callers)

    def close(self):
        for each in (self._listener, *self._callers):
            each.close()


def test_more_hung_neighbours_than_workers_delay_nobody(world, postgres, aws):
    """Each has one call under way, and the rest is done before any of those is given up."""
    operator = lead(world, drift_interval="1h")
    service, venue = offer(world, postgres), world.wait_ready(world.venue(aws))
    with closing(Void()) as void:
        url = f"http://{HOST}:{void.port}"
        dead = world.instance(postgres, secret={"port": str(void.port)})
        hung = [world.service(*({**dead, "name": f"pg-{n}"} for n in range(20)))]
        hung += at_once(lambda _: world.venue(aws, endpoint=url), range(20))
        vault = {
            "address": url,
            "auth": {"token": {"secretName": "login"}},
            "allowedNamespaces": {},
        }
        for number in range(20):
            world.create({"kind": "Vault", "metadata": {"name": f"v{number}"}, "spec": vault})
        wait_for(lambda: void.callers() >= 60, lambda: f"60 calls, not {void.callers()}")

        orders = filled(world, service)
        world.wait_ready(world.blueprint(venue, **combine(HOME, NETWORK)))

        assert has_data(world, orders)
        # A Venue's call is given up after 30 s, and it then gets conditions.
        assert not any("conditions" in world.get(each)["status"] for each in hung[1:])
        assert operator.metrics()["tranche_workers"] > 16 + 20
        operator.stop()


@pytest.mark.parametrize(
    "crowd", [200, pytest.param(5000, marks=[pytest.mark.long, pytest.mark.timeout(1800)])]
)
def test_a_namespace_with_a_crowd_of_slices_does_not_starve_another(world, postgres, crowd):
    operator = lead(world, drift_interval=None, log_level=None)
    service = offer(world, world.instance(postgres, maxSlices=crowd + 1), plans=[plan()])
    operator.stop()
    at_once(lambda number: world.slice(service, f"s{number}"), range(crowd))
    lone = world.slice(service, namespace=world.new_namespace("z" + world.namespace))

    operator.start()
    served = int(world.wait_ready(lone, 120)["metadata"]["resourceVersion"])

    ready = filter(is_ready, world.api.list("Slice", world.namespace))
    assert sum(int(each["metadata"]["resourceVersion"]) < served for each in ready) < 40
    operator.stop()
