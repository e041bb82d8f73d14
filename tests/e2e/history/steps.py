"""The steps of a history. Each draws all its choices first, and returns what it chose."""

from contextlib import suppress
from functools import partial
from signal import SIGCONT, SIGKILL, SIGSTOP, SIGTERM

import psycopg
import redis

from blueprint_support import at
from drivers import Refused
from harness.cloud.wire import Refusal
from harness.objects import is_ready
from harness.world import unique
from history.replicas import LEASE_SECONDS, MOST
from history.scene import SLICES
from promises.sight import is_going
from service_support import END_OVERLAP, ROTATE

BLUEPRINTS = ("edge", "core")
SERVER_ERRORS = (Refused, psycopg.Error, redis.RedisError)


class Skipped(Exception):
    """What the step needs is not there at the moment."""


STEPS = {}
"""Each, with how often it is drawn."""


def step(weight):
    def register(take):
        STEPS[take] = weight
        return take

    return register


def _one_of(scene, chance, kind, names):
    """The first that is there, in an order that the seed fixes."""
    for name in chance.sample(sorted(names), len(names)):
        if (found := scene.find(kind, name)) and not is_going(found):
            return name, found
    raise Skipped(f"there is no {kind}")


def _holder(scene, chance):
    if chance.random() < 0.3:
        return _one_of(scene, chance, "SliceBinding", [f"{name}-app" for name in SLICES])
    return _one_of(scene, chance, "Slice", SLICES)


def _home(scene, holder):
    """The driver of a Ready holder's server, if that is up."""
    driver = is_ready(holder) and scene.drivers[holder["status"]["instance"]]
    if not driver or scene.is_out(driver.server):
        raise Skipped("it is not Ready, or its server is out")
    return driver


# Users


@step(12)
def make_slices(scene, chance):
    names = chance.sample(sorted(SLICES), chance.randint(1, 3))
    for name in names:
        if not scene.find("Slice", name):
            scene.make_slice(name)
    return names


@step(8)
def delete_slice(scene, chance):
    name, found = _one_of(scene, chance, "Slice", SLICES)
    scene.promises.delete(found)
    return name


@step(12)
def write(scene, chance):
    name, found = _one_of(scene, chance, "Slice", SLICES)
    _home(scene, found)
    try:
        scene.promises.write(found)
    except SERVER_ERRORS as error:
        raise Skipped(str(error).splitlines()[0]) from error
    return name


@step(8)
def bind_or_change_access(scene, chance):
    access = chance.choice(["ReadOnly", "ReadWrite"])
    name, _ = _one_of(scene, chance, "Slice", SLICES)
    if found := scene.find("SliceBinding", f"{name}-app"):
        scene.world.patch(found, spec={"access": access})
    else:
        scene.world.binding(scene.prefix + name, f"{scene.prefix}{name}-app", access=access)
    return name, access


@step(3)
def unbind(scene, chance):
    name, found = _one_of(scene, chance, "SliceBinding", [f"{name}-app" for name in SLICES])
    scene.promises.delete(found)
    return name


@step(6)
def rotate(scene, chance):
    """Only four credentials can work at once, so an overlap that is open is ended."""
    requests = chance.choice([[ROTATE, END_OVERLAP], [ROTATE], [END_OVERLAP]])
    name, found = _holder(scene, chance)
    if "overlapEnds" in found.get("status", {}).get("rotation", {}):
        requests = [*requests, END_OVERLAP]
    scene.world.patch(found, metadata={"annotations": dict.fromkeys(requests, unique("request"))})
    return name, requests


@step(5)
def drain_or_call_off(scene, chance):
    states = chance.choice([("Draining", "Active"), ("Active", "Draining"), ("Active", "Active")])
    for index, state in enumerate(states):
        scene.set_state(index, state)
    return states


@step(6)
def apply_or_edit_blueprint(scene, chance):
    name, third = chance.choice(BLUEPRINTS), chance.randint(1, 3)
    if found := scene.find("Blueprint", name):
        if is_ready(found) and not is_going(found):
            scene.promises.keep(found)
        scene.world.patch(found, spec=at("networking.subnet.apps.range", f"10.8.{third}.0/24"))
    else:
        scene.make_blueprint(name)
    return name, third


@step(2)
def delete_blueprint(scene, chance):
    name, found = _one_of(scene, chance, "Blueprint", BLUEPRINTS)
    scene.promises.delete(found)
    return name


# Drift


@step(3)
def delete_or_edit_secret(scene, chance):
    deletes = chance.random() < 0.5
    name, found = _holder(scene, chance)
    secret = scene.world.api.get("Secret", found["metadata"]["name"], scene.world.namespace)
    if deletes:
        scene.world.delete(secret, wait=False)
    else:
        scene.world.patch(secret, stringData={"username": "mistyped"})
    return name, "deleted" if deletes else "edited"


@step(3)
def lock_login(scene, chance):
    name, found = _holder(scene, chance)
    server, login = _home(scene, found).server, scene.world.secret(found)["username"]
    with suppress(*SERVER_ERRORS):
        if server.type == "postgresql":
            server.sql(f"SET lock_timeout = '1s'; ALTER ROLE {login} NOLOGIN")
        else:
            server.ask("ACL", "DELUSER", login)
    return name


@step(2)
def remove_subnet(scene, chance):
    which, account = chance.random(), scene.cloud.account
    if not (subnets := scene.cloud.survey().get("subnets")):
        raise Skipped("there is no subnet")
    with suppress(Refusal):
        account.send("DELETE", subnets[int(which * len(subnets))]["id"])


# Servers


def _put_out(scene, server, seconds, begin, end):
    if scene.is_out(server):
        raise Skipped("it is out already")
    scene.put_out(server, seconds, begin, end)
    return server.name, seconds


@step(4)
def restart_server(scene, chance):
    servers = [*(each.server for each in scene.drivers.values()), scene.cloud.account]
    server = chance.choice(servers)
    return _put_out(scene, server, chance.choice([0, 0.3, 1.5]), server.stop, server.start)


@step(3)
def pause_server(scene, chance):
    server = chance.choice(list(scene.drivers.values())).server
    return _put_out(scene, server, chance.choice([0.3, 1.5]), server.pause, server.resume)


@step(0.2)
def restart_cluster(scene, chance):
    cluster = scene.world.cluster
    server = chance.choice([cluster.apiserver, cluster.etcd])
    server.restart()
    cluster.apiserver.process.wait_until(cluster.apiserver.ready, "to be ready again")
    return server.name


# Replicas


@step(4)
def scale(scene, chance):
    scene.replicas.scale(count := chance.randint(1, MOST))
    return count


def _replica(scene, chance):
    index = chance.randrange(MOST) % scene.replicas.count
    return index, scene.replicas[index]


@step(6)
def stop_or_kill_replica(scene, chance):
    number = chance.choice([SIGTERM, SIGKILL])
    index, replica = _replica(scene, chance)
    scene.replicas.end(replica, number)
    return index, number.name


@step(3)
def pause_replica(scene, chance):
    """For less than its Lease, or for so long that the others take its work."""
    seconds = chance.choice([0.5, LEASE_SECONDS + 1])
    index, replica = _replica(scene, chance)
    pause, resume = (partial(scene.replicas.signal, replica, x) for x in (SIGSTOP, SIGCONT))
    return index, _put_out(scene, replica, seconds, pause, resume)
