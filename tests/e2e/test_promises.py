"""The checker reports each kind of violation that is planted for it, and nothing otherwise."""

import json
import re
from contextlib import contextmanager

import pytest

from blueprint_support import DISK, SUBNET, Site
from drivers.postgresql import PostgresqlDriver
from harness.installation import NAMESPACE
from harness.objects import secret_manifest
from postgresql_support import edit_mark, names, repeating
from promises import Broken, Promise, Promises
from promises.bystanders import plant_on_servers
from service_support import KEY
from tcp_proxy import TcpProxy
from tenancy import edit_instance, lead, name_of, offer, plan, secret_of


@contextmanager
def reported(promise, words):
    __tracebackhide__ = True
    with pytest.raises(Broken) as caught:
        yield
    found = caught.value.violations
    assert any(each.promise is promise and words in each.detail for each in found), caught.value


class Plot:
    """A sound tenancy, with no operator left to mend what a test does to it."""

    def __init__(self, world, proxy, server, spare):
        self.world, self.server, self.spare, self.proxy = world, server, spare, proxy
        self.driver, self.promises = PostgresqlDriver(server), Promises(world)
        self.host = self.promises.watch_server(self.driver, 3, proxy)
        self.promises.watch_server(PostgresqlDriver(spare), 3)
        self.operator = lead(world)
        self.service = offer(world, proxy.instance(world), plans=[plan()])
        self.neighbour = plant_on_servers(world, self.promises, self.service, self.driver)
        self.orders, archive = (
            world.wait_ready(world.slice(self.service, name)) for name in ("orders", "archive")
        )
        self.reader = world.wait_ready(world.binding(self.orders, "reader", access="ReadOnly"))
        self.archive = names(world, archive)
        for each in (self.orders, archive):
            self.promises.write(each)
        self.promises.delete(archive)
        self.promises.check()

    def sql(self, statement):
        self.server.sql(statement, database=self.archive.database)

    def finds(self, promise, words):
        __tracebackhide__ = True
        with reported(promise, words):
            self.promises.settle(patience=0)

    def finds_until_undone(self, promise, words, statement, undoing):
        __tracebackhide__ = True
        print(statement)
        self.sql(statement)
        self.finds(promise, words)
        self.sql(undoing)


@pytest.fixture
def plot(world, pg18):
    with TcpProxy(pg18) as proxy:
        yield Plot(world, proxy, pg18, world.postgres())


def test_what_is_planted_on_a_server_or_in_the_cluster(world, plot):
    plot.operator.stop()
    own, theirs = names(world, plot.orders), names(world, plot.neighbour)
    (namesake,) = (x.split()[1] for x in plot.host.foreign if x.startswith("role"))
    (former,) = (x.split()[1] for x in plot.host.foreign if x.startswith("database"))
    table, group = f"{own.schema}.{KEY}", theirs.owner
    kept = plot.archive.schema

    def role(name):
        return f"CREATE ROLE {name}", f"DROP ROLE {name}"

    def renamed(kind, name):
        return f"ALTER {kind} {name} RENAME TO aside", f"ALTER {kind} aside RENAME TO {name}"

    for case in [
        (Promise.NO_LEAK, "belongs to nothing", *role("t_gone_0123456789abcdef")),
        (Promise.NO_LEAK, "belongs to nothing", *role("tranche_0123456789ab_claim")),
        (Promise.NO_LEAK, "of no SliceBinding", *role(f"{own.owner}_01234567_a")),
        (Promise.NO_DUPLICATE, "has logins", *role(f"{own.owner}_b")),
        (
            Promise.NO_LEAK,
            "the admin is in",
            *(f"GRANT {group} TO admin WITH SET {x}" for x in (True, False)),
        ),
        (
            Promise.BYSTANDERS,
            "namesake login",
            *(f"ALTER ROLE {namesake} {x}LOGIN" for x in ("NO", "")),
        ),
        (
            Promise.SECRETS,
            "Slice/orders",
            *(f"ALTER ROLE {own.login} {x}LOGIN" for x in ("NO", "")),
        ),
        (
            Promise.ISOLATION,
            "gets at",
            f"GRANT {group} TO {own.login}",
            f"REVOKE {group} FROM {own.login}",
        ),
        (
            Promise.DATA,
            "reads None",
            f"ALTER TABLE {table} RENAME TO aside",
            f"ALTER TABLE {own.schema}.aside RENAME TO {KEY}",
        ),
        (Promise.DATA, "has the data of archive", *renamed("SCHEMA", kept)),
    ]:
        plot.finds_until_undone(*case)

    plot.spare.sql(f"CREATE ROLE {own.owner}")
    plot.finds(Promise.NO_DUPLICATE, "orders is on 2 servers")
    plot.spare.sql(f"DROP ROLE {own.owner}")

    edit_mark(plot.server, own.owner, state="creating")
    plot.finds(Promise.NO_LEAK, "is marked creating")
    edit_mark(plot.server, own.owner, state="active")

    plot.host.places = 2
    plot.finds(Promise.CAPACITY, "3 tenants have 2 places")
    plot.host.places = 3
    plot.promises.settle(patience=0)

    # These are not undone.
    published, readers = (secret_of(world, each) for each in (plot.orders, plot.reader))
    world.patch(readers, data=published["data"])
    plot.finds(Promise.ISOLATION, "may only read")
    plot.sql(f"UPDATE {table} SET value = (TABLE {theirs.schema}.{KEY})")
    plot.finds(Promise.ISOLATION, "Slice/orders reads another tenant's value")
    with reported(Promise.ISOLATION, "Slice/orders reads"):
        plot.promises.check_now()

    world.patch(
        world.api.get("Secret", "former-postgresql", world.namespace), data={"password": ""}
    )
    plot.finds(Promise.BYSTANDERS, "Secret former-postgresql")
    plot.server.sql("DROP TABLE theirs; CREATE TABLE theirs AS SELECT 8", database=former)
    plot.finds(Promise.BYSTANDERS, "namesake data")

    orphan = secret_manifest("orphan", world.namespace, {"password": "left"})
    orphan["metadata"]["labels"] = published["metadata"]["labels"]
    orphan["metadata"]["annotations"] = {"tranche.dev/owner": "Slice/gone"}
    world.api.create(orphan)
    plot.finds(Promise.NO_LEAK, "Slice/gone has left a Secret")

    (record,) = world.api.list("ConfigMap", NAMESPACE, labelSelector="tranche.dev/record")
    world.delete(record)
    plot.finds(Promise.DATA, "nothing records the retained data of archive")

    edit_instance(world, plot.service, maxSlices=1)
    with reported(Promise.CAPACITY, "2 Slices say pg-1"):
        plot.promises.check_places()
    plot.finds(Promise.CONVERGENCE, f"{name_of(plot.service)} is not Ready")


def test_writes_at_rest(world, plot):
    as_operator = world.cluster.account_api()

    def write_to_kubernetes():
        as_operator.patch("Slice", "orders", world.namespace, {"metadata": {"labels": {"a": "b"}}})

    with repeating(write_to_kubernetes, 0.01), reported(Promise.REST, "writes of slices orders"):
        plot.promises.check(idle=0.2)

    def write_to_the_server():
        with plot.driver.connected(admin) as connection:
            connection.execute("COMMENT ON TABLE pg_class IS NULL")

    uri = f"postgresql://postgres:{plot.server.superuser_password}@{plot.server.host}"
    admin = {"uri": f"{uri}:{plot.proxy.port}/postgres"}
    with repeating(write_to_the_server, 0.02), reported(Promise.REST, "COMMENT ON TABLE"):
        plot.promises.check(idle=0.5)


def test_what_is_planted_on_a_cloud(world, cloud, monkeypatch):
    """Each cloud's marks are read from its own inventory, in which the faults are then planted."""
    account, promises = cloud.account, Promises(world)
    cloud.plant_namesake()
    theirs = account.inventory()
    promises.watch_cloud(account)
    site = Site(world, cloud=account)
    blueprint = site.apply(SUBNET, DISK)
    promises.keep(blueprint)
    promises.check()

    sound = account.inventory()
    (disks,) = (kind for kind in ("volumes", "disks") if kind in sound)
    ((kind, (foreign,)),) = theirs.items()

    def finds(promise, words, **changes):
        __tracebackhide__ = True
        with monkeypatch.context() as patch, reported(promise, words):
            patch.setattr(account, "inventory", lambda: sound | changes)
            promises.settle(patience=0)

    finds(Promise.NO_DUPLICATE, "2 of", **{disks: sound[disks] * 2})
    finds(Promise.DATA, "storage.disk.data", **{disks: []})
    text = json.dumps(sound[disks][0], default=str)
    more = [json.loads(re.sub("(?<=disk.)data|(?<=disk_2e)data", x, text)) for x in "abcde"]
    finds(Promise.NO_LEAK, "and has", **{disks: sound[disks] + more})
    changed = [each | {"colour": "red"} if each == foreign else each for each in sound[kind]]
    finds(Promise.BYSTANDERS, kind, **{kind: changed})

    written = account.writes()
    with monkeypatch.context() as patch, reported(Promise.REST, written[0].action):
        patch.setattr(account, "writes", lambda since: written)
        promises.check()

    promises.delete(blueprint)
    promises.settle()
    finds(Promise.NO_LEAK, "storage.disk.data belongs to nothing")
