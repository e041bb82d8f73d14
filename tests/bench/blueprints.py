"""Blueprints of several sizes: validate, plan and apply, beside OpenTofu and the floor."""

import statistics
import subprocess
import sys
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import yaml

from bench import aws_floor, azure_floor, gcp_floor, opentofu
from bench.contest import DEFAULTS, FLOOR, TRANCHE
from bench.report import Bar, print_table, spread
from harness.cluster import Cluster
from harness.objects import condition, is_ready
from harness.paths import BINARY
from harness.samples import networks_and_subnets
from harness.sandbox import new_folder
from harness.world import World

VENUES = {
    "aws": (World.aws, aws_floor.Floor),
    "azure": (World.azure, azure_floor.Floor),
    "gcp": (World.gcp, gcp_floor.Floor),
}
"""For each provider: how a world starts an empty account, and the floor on it."""

FLOOR_WIDTHS = (1, 8)
REPEATS = 5
PEERS_SIZE = 200
"""OpenTofu runs on AWS at this size, since ten times as many take it minutes."""
TITLES = {
    "validate": "Validate",
    "offline": "Plan, offline",
    "apply": "kubectl apply to Ready",
    "kubectl": "  kubectl's own run",
    "live": "Plan, live and unchanged",
}


def blueprint_manifest(world, venue, sections, name="bench"):
    return {
        "apiVersion": "tranche.dev/v1alpha1",
        "kind": "Blueprint",
        "metadata": {"name": name, "namespace": world.namespace},
        "spec": {"venue": venue, **sections},
    }


def write_manifest(manifest):
    path = new_folder("bench") / "blueprint.yaml"
    path.write_text(yaml.safe_dump(manifest))
    return path


def time_command(cluster, *arguments, exit_code=0):
    """The median seconds from the program's start to its exit."""
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        ended = subprocess.run([BINARY, *arguments], env=cluster.env, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - started)
        if ended.returncode != exit_code:
            raise RuntimeError(f"tranche {arguments[0]} exited {ended.returncode}")
    return statistics.median(times)


def time_apply(world, path, name="bench"):
    started = time.perf_counter()

    def await_ready():
        only = f"metadata.name={name}"
        for event in world.api.watch("Blueprint", world.namespace, fieldSelector=only):
            if is_ready(event["object"]):
                return time.perf_counter() - started
            if stalled := condition(event["object"], "Stalled"):
                raise RuntimeError(stalled["message"])
        raise RuntimeError("the watch ended before the Blueprint was Ready")

    with ThreadPoolExecutor(1) as pool:
        ready = pool.submit(await_ready)
        world.cluster.kubectl("apply", "-f", path)
        return {"kubectl": time.perf_counter() - started, "apply": ready.result()}


def run_tranche(world, account, provider, size):
    """The seconds of each step, and the calls of those that make any."""
    cluster = world.cluster
    operator = world.operator(**DEFAULTS)
    venue = world.wait_ready(world.venue(account))["metadata"]["name"]
    path = write_manifest(blueprint_manifest(world, venue, networks_and_subnets(size)))
    seconds = {
        "validate": time_command(cluster, "validate", path),
        "offline": time_command(cluster, "plan", path, "--simulate", provider, exit_code=2),
    }

    since = account.mark()
    seconds |= time_apply(world, path)
    operator.stop()  # or its drift checks would count as the plan's calls
    calls = {"apply": account.calls(since=since)}

    since = account.mark()
    seconds["live"] = time_command(cluster, "plan", path, "--venue", venue)
    repeated = account.calls(since=since)
    calls["live"] = repeated[: len(repeated) // REPEATS]
    return seconds, calls


def run_floor(account, floor, calls, width):
    applying = floor.replay(account, calls["apply"], width)
    looks = [floor.replay(account, calls["live"], width) for _ in range(REPEATS)]
    return {"apply": applying, "live": statistics.median(looks)}


def run_round(cluster, provider, size):
    start_account, new_floor = VENUES[provider]
    with closing(World(cluster)) as world:
        account = start_account(world)
        seconds, calls = run_tranche(world, account, provider, size)
        floor = new_floor(account)

    floors = []
    for width in FLOOR_WIDTHS:
        with closing(World(cluster)) as world:
            floors.append(run_floor(start_account(world), floor, calls, width))

    figures = {step: taken * 1000 for step, taken in seconds.items()}
    for step, made in calls.items():
        figures[f"floor {step}"] = min(each[step] for each in floors) * 1000
        figures[f"calls {step}"] = len(made)

    if (provider, size) == ("aws", PEERS_SIZE):
        with closing(World(cluster)) as world:
            seconds, calls = opentofu.time_networks(world.aws(), networks_and_subnets(size))
        for step, made in calls.items():
            figures[f"peer {step}"] = seconds[step] * 1000
            figures[f"peer calls {step}"] = len(made)
    return figures


def measure(cluster, options, size):
    samples = defaultdict(list)
    for number in range(options.rounds):
        print(f"==> {size} resources, round {number + 1}", file=sys.stderr)
        for name, value in run_round(cluster, options.venue, size).items():
            samples[name].append(value)
    return samples


def rows(samples, size):
    for step, title in TITLES.items():
        taken = statistics.median(samples[step])
        row = [title, spread(samples[step], "ms"), f"{taken / size:.3f} ms"]
        if floor := samples.get(f"floor {step}"):
            ratio = f"{taken / statistics.median(floor):.2f}x"
            row += [str(max(samples[f"calls {step}"])), spread(floor, "ms"), ratio]
        if peer := samples.get(f"peer {step}"):
            speed_up = f"{statistics.median(peer) / taken:.1f}x"
            row += [spread(peer, "ms"), str(max(samples[f"peer calls {step}"])), speed_up]
        yield row + [""] * (9 - len(row))


def bars(samples):
    works = {"apply": "Applying {} cloud resources", "live": "Planning those {}, unchanged"}
    for step, work in works.items():
        for who, prefix in ((TRANCHE, ""), (FLOOR, "floor "), (opentofu.NAME, "peer ")):
            yield Bar(work.format(PEERS_SIZE), who, [x / 1000 for x in samples[prefix + step]])


def add_options(parser):
    def sizes(text):
        return [int(size) for size in text.split(",")]

    parser.add_argument("--venue", choices=VENUES, default="aws")
    parser.add_argument("--sizes", type=sizes, default="2,200,2000")


def run(options):
    with Cluster(audit=True) as cluster:
        cluster.install()
        # The emulator loads each service on its first call, and kubectl the API's schemas.
        run_round(cluster, options.venue, 2)
        results = {size: measure(cluster, options, size) for size in options.sizes}

    print(f"\nBlueprints on emulated {options.venue}")
    for size, samples in results.items():
        head = (f"{size} resources", TRANCHE, "Each", "Calls", FLOOR, "Ratio")
        peer = (opentofu.NAME, "Calls", "Speed-up") if "peer apply" in samples else ("", "", "")
        print_table([head + peer, *rows(samples, size)])
    return [bar for each in results.values() if "peer apply" in each for bar in bars(each)]
