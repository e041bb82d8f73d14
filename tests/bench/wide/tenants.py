"""The commands that act on tenants, and changes to all of a service's Slices at once."""

import time

from bench.contest import DEFAULTS, offer
from bench.postgresql_floor import PostgresqlFloor
from bench.services import floors
from bench.timing import SliceStopwatch


def time_tranche(world, *arguments):
    started = time.perf_counter()
    result = world.tranche(*arguments)
    assert result.returncode == 0, result.stderr
    return 1000 * (time.perf_counter() - started)


def commands(world, size, _options):
    """The server has that many tenants, and a tenth as many databases that could be adopted."""
    server = world.start(PostgresqlFloor.new_server())
    for number in range(size // 10):
        server.sql(f"CREATE DATABASE legacy_{number} OWNER {server.admin}")
    world.operator(**DEFAULTS)
    service = offer(world, server, {"isolation": "schema"})
    stopwatch = SliceStopwatch(world, service)
    stopwatch.burst(size)
    slices = stopwatch.slices()
    name, here = service["metadata"]["name"], ("-n", world.namespace)
    targets = [f"slice/{each['metadata']['name']}" for each in slices]
    keys = [f"{world.namespace}/{each['metadata']['name']}" for each in slices]

    def ask(*arguments):
        time.sleep(1.5)  # status is written once a second, and would hold the answer back
        return time_tranche(world, *arguments)

    yield "import", ask("import", name), "ms"
    yield "takeover", ask("takeover", f"sharedservice/{name}"), "ms"
    yield "release", ask("release", name, keys[0]), "ms"
    world.delete(world.wait_ready(world.patch(slices[1], spec={"deletionPolicy": "Retain"})))
    yield "purge", ask("purge", name, keys[1], "--yes"), "ms"
    yield "rotate, one", ask("rotate", targets[2], *here), "ms"
    yield "rotate, all the others", ask("rotate", *targets[3:], *here), "ms"


def mass(world, size, options):
    """A realm takes Keycloak so long that it gets a fifth as many."""
    world.operator(**DEFAULTS)
    for type_ in [options.type] if options.type else floors():
        floor, count = floors()[type_], max(size // 5, 1) if type_ == "keycloak" else size
        server = world.start(floor.new_server())
        stopwatch = SliceStopwatch(world, offer(world, server, floor.parameters()))
        stopwatch.burst(1)
        stopwatch.all_at_once(stopwatch.delete, stopwatch.slices())

        yield f"{type_}: making all", count / stopwatch.burst(count), "s"
        for title, act in (("rotating", stopwatch.rotate), ("deleting", stopwatch.delete)):
            rate = stopwatch.all_at_once(act, stopwatch.slices())
            yield f"{type_}: {title} all", count / rate, "s"
        server.close()
