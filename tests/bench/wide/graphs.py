"""Blueprints of awkward shapes, through each interface that reads one."""

import statistics
import time
from ipaddress import ip_network

from bench.blueprints import REPEATS, blueprint_manifest, time_apply, time_command, write_manifest
from bench.contest import DEFAULTS
from harness import installation
from harness.api import ApiError
from harness.samples import networks_and_subnets
from harness.waiting import wait_for

PLACE = networks_and_subnets(0)["location"]


def deep(size):
    """Each network waits for the one before."""
    networks = {f"n{number}": {"range": "10.0.0.0/16"} for number in range(size)}
    for number in range(1, size):
        networks[f"n{number}"]["depends_on"] = [f"n{number - 1}"]
    return {"location": PLACE, "networking": {"network": networks}}


def wide(size):
    """Every subnet is in one network, and the last waits for all the others."""
    ranges = ip_network("10.0.0.0/16").subnets(new_prefix=28)
    subnets = {f"s{n}": {"network": "core", "range": str(next(ranges))} for n in range(size - 1)}
    *others, last = subnets
    subnets[last]["depends_on"] = others
    networking = {"network": {"core": {"range": "10.0.0.0/16"}}, "subnet": subnets}
    return {"location": PLACE, "networking": networking}


def time_dry_run(world, manifest):
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        world.api.create(manifest, dryRun="All")
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def open_webhook(world, operator, venue):
    def refuses():
        try:
            world.api.create(
                blueprint_manifest(world, venue, {"compute": {"vms": {}}}), dryRun="All"
            )
        except ApiError:
            return True
        return False

    address = f"{operator.host}:{operator.webhook_port}"
    world.create(installation.webhook_configuration(world.cluster, address))
    wait_for(refuses, "the webhook to be called")


def measure(world, size, options):
    account = getattr(world, options.venue)()
    operator = world.operator(webhook=True, **DEFAULTS)
    venue = world.wait_ready(world.venue(account))["metadata"]["name"]
    manifests = {
        shape.__name__: blueprint_manifest(world, venue, shape(size), shape.__name__)
        for shape in (deep, wide)
    }
    unchecked = {name: time_dry_run(world, each) for name, each in manifests.items()}
    open_webhook(world, operator, venue)

    for name, manifest in manifests.items():
        path = write_manifest(manifest)
        offline = ("plan", path, "--simulate", options.venue)
        for title, seconds in (
            ("validate", time_command(world.cluster, "validate", path)),
            ("plan, offline", time_command(world.cluster, *offline, exit_code=2)),
            ("a dry run, with no webhook", unchecked[name]),
            ("a dry run, with it", time_dry_run(world, manifest)),
        ):
            yield f"{name.title()}: {title}", 1000 * seconds, "ms"

        used = operator.process.cpu_seconds()
        yield f"{name.title()}: apply to Ready", time_apply(world, path, name)["apply"], "s"
        yield f"{name.title()}: the operator's part", operator.process.cpu_seconds() - used, "s"
