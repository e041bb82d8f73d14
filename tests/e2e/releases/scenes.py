"""What a release is made to store. Each function returns what its test needs beside the objects."""

import errno
import json
from contextlib import contextmanager
from types import SimpleNamespace
from zlib import crc32

import yaml

import pool_support
from blueprint_support import BUCKET, DISK, FIREWALL, HOME, PATIENCE, VM_WITH_SECRET, at, combine
from clouds import emulate
from harness.sandbox import new_folder
from harness.services.redis import ADMIN
from harness.waiting import wait_for
from releases import tape
from releases.keepers import keeper_of
from service_support import ROTATE, ask
from software_support import core, kubernetes_venue, manifest, new_account
from tcp_proxy import TcpProxy
from vault_support import BY_TOKEN, Keep

LONGEST_OVERLAP = "99999h" * 4
MEMBERS_PASSWORD = "not-a-real-password"
WISHES = {
    "labels": {"team": "shop"},
    "annotations": {"example.com/note": "kept"},
    "template": {"LOGIN": "((password))@((host))"},
}
BLUEPRINT = combine(
    HOME,
    FIREWALL,
    VM_WITH_SECRET,
    DISK,
    BUCKET,
    at("location.folder.main", "{tags: {team: shop}}"),
    at("networking.subnet.apps", "{scope: private-with-internet}"),
    at("networking.route.office", "{subnet: apps, to: 192.168.0.0/16, via: internet}"),
    at("compute.vm.server", "{depends_on: storage.blobstore.assets}"),
    at("compute.vm.server.configure.admin", "{username: keeper, password: ((login))}"),
    {"variables": {"login": {"type": "secret"}}, "values": {"login": "Not-a-real-passw0rd"}},
    {"outputs": {"vm": "((compute.vm.server.id))", "bucket": "((storage.blobstore.assets.name))"}},
)


class Door(TcpProxy):
    """A proxy on a port that is the same in every run, since seals cover the server's address."""

    allow_reuse_address = True

    def __init__(self, host, port, name):
        self._fixed = (host, 20000 + crc32(name.encode()) % 10000)  # below the kernel's own choices
        super().__init__(SimpleNamespace(host=host, port=port))

    def server_bind(self):
        self.server_address = self._fixed
        wait_for(self._binds, f"another run of this test to leave port {self._fixed[1]}", 120)

    def _binds(self):
        try:
            super().server_bind()
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
            return False
        return True


@contextmanager
def doors(driver, scene):
    """Gives the server's Keeper, whose `door` is the admin's, and the tenants' address."""
    server = driver.server
    public_port = int(server.admin_secret().get("port", server.port))
    with (
        Door(server.host, server.port, f"{scene} admin") as admins,
        Door(server.host, public_port, f"{scene} tenants") as tenants,
    ):
        yield keeper_of(driver, admins), {"host": server.host, "port": tenants.port}


def _offer(world, keeper, endpoint, **fields):
    fields = keeper.server.instance_via(keeper.door.port) | {"endpoint": endpoint, **fields}
    instance = world.instance(keeper.server, **fields)
    return keeper.driver.offer(world, instance, rotation={"overlap": LONGEST_OVERLAP})


def service(world, keeper, endpoint):
    """A Slice in an overlap, with bindings; retained data; and an adopted Slice."""
    driver, adoption = keeper.driver, {}
    keeper.start_recording()
    if keeper.adopts:
        keeper.plant()
        adoption["adopt"] = [{"slice": f"{world.namespace}/trade", "name": driver.existing_name}]
    offered = _offer(world, keeper, endpoint, **adoption)

    orders = world.wait_ready(world.slice(offered, "orders", secret=WISHES))
    former = world.secret(orders)
    world.wait_until(orders, ask(world, orders, ROTATE), "to rotate")
    world.wait_ready(world.binding(orders, "writer"))
    if driver.has_read_only:
        world.wait_ready(world.binding(orders, "reader", access="ReadOnly"))
    world.delete(world.wait_ready(world.slice(offered, "archive", deletionPolicy="Retain")))
    if keeper.adopts:
        world.wait_ready(world.slice(offered, "trade"))
    world.reconcile(offered)
    return {"server": keeper.save(), "former": former}


def vault(world, keeper, endpoint):
    keep = Keep(world, BY_TOKEN, tls=False)
    keep.admit()
    world.wait_ready(keep.offer())
    place = keep.at("orders")
    offered = _offer(world, keeper, endpoint)
    world.wait_ready(world.slice(offered, "orders", secret={"vault": place}))
    world.reconcile(offered)
    labels = keep.server.metadata(place["path"])["custom_metadata"]
    entry = {"path": place["path"], "data": keep.server.get(place["path"]), "labels": labels}
    return {"server": keeper.save(), "entry": entry}


def set_members_password(redis):
    redis.ask("ACL", "SETUSER", ADMIN, f">{MEMBERS_PASSWORD}")


def pool_with_a_slice(world, redis, port):
    """One member, on a Kubernetes Venue, whose outputs lead to a Redis."""
    set_members_password(redis)
    home = {"serviceAccount": {"namespace": new_account(world)}}
    venue = world.wait_ready(kubernetes_venue(world, home))
    outputs = {"host": redis.host, "port": str(port)}
    blueprint = combine(
        manifest(core("ConfigMap", "settings", data={"colour": "red"})),
        {"outputs": outputs | {"username": ADMIN, "password": MEMBERS_PASSWORD}},
        {"venue": venue["metadata"]["name"]},
    )
    template = pool_support.template(venue, blueprint=blueprint, tls={"mode": "Disable"})
    offered = pool_support.pool(world, template, plans=[{"name": "default"}], type="redis")
    return offered, world.wait_ready(world.slice(offered, "orders"), PATIENCE)


def pool(world, keeper, _endpoint):
    offered, _ = pool_with_a_slice(world, keeper.server, keeper.door.port)
    world.reconcile(offered)
    return {"server": keeper.save()}


def new_account_of(world, provider):
    """With the same id, and the same images, in every run."""
    if provider == "aws":
        import harness.aws  # noqa: F401  so that moto is there to be seeded
    with tape.predictable(provider):
        account = emulate(world, provider).account
        if provider == "aws":
            account.image()
    return account


def plan_offline(world, provider, text, snapshot=None):
    """The exit code of `tranche plan`, and the snapshot that it leaves."""
    folder = new_folder("plan")
    (folder / "shop.yaml").write_text(yaml.safe_dump(text))
    saved = folder / "venue.json"
    saved.write_text(json.dumps(snapshot) if snapshot else "")
    result = world.tranche(
        "plan", folder / "shop.yaml", "--simulate", provider, "--snapshot", saved
    )
    assert result.returncode != 1, result.stderr
    return result.returncode, json.loads(saved.read_text())


def cloud(world, provider):
    account = new_account_of(world, provider)
    writes = tape.record(account)
    venue = world.wait_ready(world.venue(account))
    made = world.blueprint(venue, name="shop", deletionPolicy="Delete", **BLUEPRINT)
    world.wait_ready(made, PATIENCE)
    world.wait_until(venue, lambda o: o["status"].get("blueprints"), "to count its Blueprint")
    world.reconcile(venue, PATIENCE)  # and its quotas
    text = {key: made[key] for key in ("apiVersion", "kind", "spec")} | {
        "metadata": {"name": "shop"}
    }
    return {"writes": writes, "text": text, "snapshot": plan_offline(world, provider, text)[1]}
