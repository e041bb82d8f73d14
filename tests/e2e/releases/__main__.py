"""Records what $TRANCHE_BINARY stores. See README.md."""

import argparse
import json
from contextlib import closing
from functools import partial

import drivers
from clouds import PROVIDERS
from harness.cluster import Cluster
from harness.world import World
from releases import path_of, scenes, stored_objects
from tenancy import lead


def on_server(flavour, play, name, world):
    driver = flavour.driver(world.start(flavour.new_server()))
    with scenes.doors(driver, name) as (keeper, endpoint):
        return play(world, keeper, endpoint)


def all_scenes():
    flavours = {flavour.name: flavour for flavour in drivers.flavours()}
    found = {
        name: partial(on_server, each, scenes.service, name) for name, each in flavours.items()
    }
    for play in (scenes.vault, scenes.pool):
        found[play.__name__] = partial(on_server, flavours["redis"], play, play.__name__)
    return found | {name: partial(scenes.cloud, provider=name) for name in PROVIDERS}


def record(cluster, play):
    before = stored_objects.addresses(cluster.api)
    with closing(World(cluster)) as world:
        # With no survey due, nothing changes between the saving of the server and of the objects.
        lead(world, drift_interval="1h")
        return play(world) | {"objects": stored_objects.save(cluster.api, before)}


def to_text(recording):
    """A line for each object, statement and call."""

    def section(value):
        if not isinstance(value, list):
            return json.dumps(value)
        return "[\n" + ",\n".join(map(json.dumps, value)) + "\n]"

    return "{\n" + ",\n".join(f'"{k}": {section(v)}' for k, v in recording.items()) + "\n}\n"


def main():
    known = all_scenes()
    parser = argparse.ArgumentParser(prog="python -m releases", description=__doc__)
    parser.add_argument("release", help="its version, such as 0.2.0")
    parser.add_argument("--only", nargs="+", choices=known, default=known)
    options = parser.parse_args()

    with Cluster(audit=True) as cluster:
        cluster.install()
        for name in options.only:
            path = path_of(options.release, name)
            path.parent.mkdir(exist_ok=True)
            path.write_text(to_text(record(cluster, known[name])))
            print(f"Wrote {path}")


main()
