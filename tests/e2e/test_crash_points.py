"""Any step may be the last. docs/faults.md has the method, and how to run one point again."""

import time
from contextlib import ExitStack

import pytest

import drivers
import routes
from adoption_support import adopt, plant
from api_proxy import ApiProxy
from blueprint_support import (
    BUCKET,
    DISK,
    FIREWALL,
    NAT_SUBNET,
    OUTPUTS,
    VM,
    VM_WITH_SECRET,
    Site,
    at,
    combine,
)
from clouds import PROVIDERS, emulate
from drivers.postgresql import PostgresqlDriver
from harness.objects import reason
from harness.postgres import Postgres
from move_support import NEW, OLD, Writer, assert_only_reads, is_on
from pool_support import blueprints, pool, template
from postgresql_support import edit_mark, mark, realm_role
from promises.bystanders import plant_on_servers
from rotation_support import Client
from service_support import END_OVERLAP, KEY, ROTATE, VALUE, Stage, ask, ask_errand, succeeds
from sweep.crashes import Sweep
from sweep.stumbles import MISHAPS, Stumbles
from tcp_proxy import TcpProxy
from tenancy import name_of
from vault_support import Keep

pytestmark = pytest.mark.timeout(4 * 3600)

SAMPLE = 2
"""Points of each flow, without --long."""
ONCE_BROKEN = {
    "test_provision_and_delete[sample-postgresql18-database]": [
        "delete, error, write to server: GRANT, DROP OWNED",
    ],
    "test_retain_revive_and_purge[sample-postgresql18-schema]": [
        "purge, killed after, write to server: DROP ROLE",
        "purge, error, write to server: DROP ROLE",
    ],
    "test_claim_and_vacate[sample-postgresql18-schema]": [
        "vacate, reply lost, write to server: DROP DATABASE",
    ],
}
"""Points that are always in the sample."""
PLACES = 20
SERVER_PATIENCE = 2
"""Seconds, as in ledger.h."""


@pytest.fixture(
    params=[
        pytest.param("sample", marks=pytest.mark.repeats),
        pytest.param("whole", marks=[pytest.mark.long, pytest.mark.repeats]),
        pytest.param("stumbles", marks=pytest.mark.long),
    ]
)
def sweep(request, cluster, world):
    if request.param in ("stumbles", *MISHAPS):
        yield Stumbles(world, [request.param] if request.param in MISHAPS else MISHAPS)
        return
    size = SAMPLE if request.param == "sample" else None
    with ApiProxy(cluster) as api:
        test = request.node.name
        yield (made := Sweep(world, api, test, size, ONCE_BROKEN.get(test, ())))
        if made.operator:
            made.operator.stop()


def on_types(*usually, where=lambda driver: True):
    """Each flavour, under each of its variants. Without --long, only these."""
    cases = {
        "-".join(filter(None, [flavour.name, variant])): (flavour, parameters)
        for flavour in drivers.flavours()
        if where(flavour.driver)
        for variant, parameters in flavour.driver.variants or [("", None)]
    }
    assert cases.keys() >= set(usually)
    marked = [
        pytest.param(*case, id=name, marks=[] if name in usually else [pytest.mark.long])
        for name, case in cases.items()
    ]
    return pytest.mark.parametrize(("driver", "parameters"), marked, indirect=["driver"])


@pytest.fixture
def stage(world, driver, proxy, parameters, sweep):
    """With no drift check, every call is the flow's, and nothing else mends what it leaves."""
    proxy.carries_tenants = True
    sweep.watch_server("server", driver, proxy, PLACES)
    terms = {"parameters": parameters} if parameters else {}
    made = Stage(world, driver, proxy.instance(world), terms, drift_interval="1h", **sweep.options)
    sweep.operator = made.operator
    plant_on_servers(world, sweep.promises, made.service, driver)
    yield made
    made.assert_no_password_was_shown()


def stocked(sweep, stage, name, **spec):
    made = sweep.ready(stage.world.slice(stage.service, name, **spec))
    sweep.promises.write(made)
    return made


def run_errand(sweep, stage, errand, slice_=None):
    """It is refused if a server has failed it for seconds on end, as a run of stumbles may."""
    while True:
        asked = time.monotonic()
        is_answered = ask_errand(stage.world, stage.service, errand, slice_)
        answered = sweep.wait_until(stage.service, is_answered, "to answer")
        if not (refusals := answered["status"].get("refusals")):
            return answered
        assert isinstance(sweep, Stumbles), refusals
        assert time.monotonic() > asked + SERVER_PATIENCE, refusals


# Tenants


@on_types("postgresql18-database", "mysql")
def test_provision_and_delete(world, driver, sweep, stage):
    """Half-done create, and Busy delete."""
    for name in sweep.laps():
        with sweep.flow("provision"):
            orders = sweep.ready(world.slice(stage.service, name))

        sweep.promises.write(orders)
        secret = stage.secret(orders)
        reader = stage.binding(orders, access="ReadOnly" if driver.has_read_only else "ReadWrite")
        is_gone = driver.entrench_tenant(secret)
        with ExitStack() as exits:
            alive = stage.sessions(exits, secret, stage.secret(reader))
            with sweep.flow("delete"):
                sweep.remove(orders)
                sweep.wait_until(reader, lambda o: reason(o) == "SliceNotFound", "to lose it")
            assert alive() == [False, False]
        assert is_gone()
        world.delete(reader)


@pytest.mark.parametrize("sweep", ["reply lost"], indirect=True)
@pytest.mark.parametrize("parameters", [{"isolation": "schema"}], ids=["schema"])
@drivers.each(only=["postgresql18"])
def test_one_lap_of_stumbles(world, driver, sweep, stage):
    test_provision_and_delete(world, driver, sweep, stage)


@on_types("redis")
def test_bind_narrow_and_unbind(world, driver, sweep, stage):
    """Half-done create, and Narrowing."""
    for name in sweep.laps():
        orders = stocked(sweep, stage, name)
        with sweep.flow("bind"):
            binding = sweep.ready(world.binding(orders, f"{name}-reports"))

        secret = stage.secret(binding)
        is_usable = driver.entrench_login(secret, KEY)
        with ExitStack() as exits:
            if driver.has_read_only:
                alive = stage.sessions(exits, secret)
                with sweep.flow("narrow"):
                    sweep.ready(world.patch(binding, spec={"access": "ReadOnly"}))
                assert alive() == [not driver.has_sessions]
                assert not succeeds(driver.write, secret, KEY, "blue")

            alive = stage.sessions(exits, secret)
            with sweep.flow("unbind"):
                sweep.remove(binding)
            assert alive() == [False]
        assert not stage.admits(secret)
        assert is_usable(stage.secret(orders))
        sweep.remove(orders)


@on_types("postgresql18-schema")
@pytest.mark.parametrize("kind", ["Slice", "SliceBinding"])
@pytest.mark.in_turn("kind")
def test_rotate(world, sweep, stage, kind):
    """Lost password. The client rereads its Secret as late as it may."""
    orders = stocked(sweep, stage, "orders")
    holder = orders if kind == "Slice" else stage.binding(orders, name="reports")
    client = Client(stage, holder, pause=0.1)

    for _ in sweep.laps():
        old, since = client.held, world.cluster.audit.mark()
        with sweep.flow("rotate"), client.running():
            sweep.wait_until(holder, ask(world, holder, ROTATE), "to rotate")
            assert stage.admits(old)
            client.reread()
            sweep.wait_until(holder, ask(world, holder, END_OVERLAP), "to end the overlap")
        assert client.held["password"] != old["password"]
        assert stage.secret(holder) == client.held
        assert stage.secret_writes(since) == {name_of(holder): 1}
        assert not stage.admits(old)


@on_types("postgresql18-schema")
def test_retain_revive_and_purge(world, sweep, stage):
    for name in sweep.laps():
        orders = stocked(sweep, stage, name, deletionPolicy="Retain")
        binding = stage.binding(orders)
        secrets = [stage.secret(each) for each in (orders, binding)]
        with ExitStack() as exits:
            alive = stage.sessions(exits, *secrets)
            with sweep.flow("retain"):
                sweep.remove(orders)
                sweep.wait_until(binding, lambda o: reason(o) == "SliceNotFound", "to lose it")
            assert alive() == [False, False]
        assert not any(map(stage.admits, secrets))
        world.delete(binding)

        with sweep.flow("revive"):
            orders = sweep.ready(world.slice(stage.service, name, deletionPolicy="Retain"))
        sweep.promises.check_now()

        sweep.remove(orders)
        with sweep.flow("purge"):
            sweep.promises.give_up(orders)
            run_errand(sweep, stage, "purge", orders)


@on_types(where=lambda driver: driver.data_key)
def test_adopt_and_release(world, driver, parameters, sweep, stage):
    if (parameters or {}).get("isolation") == "schema":
        stage.change_plan(parameters={})
    for name in sweep.laps():
        with sweep.promises.planting():
            old = plant(driver, f"trade{name}")
        with sweep.flow("adopt"):
            orders = sweep.ready(adopt(stage, f"trade{name}", name))
        secret = stage.secret(orders)
        assert secret[driver.data_key] == f"trade{name}"
        assert driver.read(secret, KEY) == VALUE

        before = driver.marks()
        with sweep.flow("release"):
            run_errand(sweep, stage, "release", orders)
            sweep.wait_until(orders, lambda o: reason(o) == "Released", "to say so")
        assert driver.marks() < before
        sweep.remove(orders)
        driver.write(old, KEY, "blue")
        assert driver.read(secret, KEY) == "blue"


@on_types("postgresql18-schema")
def test_claim_and_vacate(world, driver, proxy, sweep, stage):
    plans = stage.service["spec"]["plans"]
    instance = proxy.instance(world)
    for name in sweep.laps():
        with sweep.flow("claim"):
            service = world.service(instance, name=f"{name}-{world.namespace}", plans=plans)
            first = sweep.ready(world.slice(service, name))
        sweep.remove(first)
        with sweep.flow("vacate"):
            sweep.remove(service)


@on_types(where=lambda driver: driver.data_key)
def test_import(world, driver, sweep, stage):
    with sweep.promises.planting():
        plant(driver, "trade")
    stocked(sweep, stage, "orders")
    for _ in sweep.laps():
        with sweep.flow("import"):
            found = run_errand(sweep, stage, "import")["status"]["unmarked"]
        assert "trade" in [each["name"] for each in found if "obstacle" not in each]


@on_types(where=lambda driver: driver is PostgresqlDriver)
def test_take_over(world, driver, sweep, stage):
    orders = stocked(sweep, stage, "orders")
    claim, secret = realm_role(driver.server, "claim"), stage.secret(orders)
    for name in sweep.laps():
        with sweep.flow("take over"):
            edit_mark(driver.server, claim, cluster=name)
            run_errand(sweep, stage, "takeover")
            sweep.ready(stage.service)
        assert mark(driver.server, claim)["takeover"]["from"][0] == name
        assert stage.secret(orders) == secret


@on_types(where=lambda driver: driver.flavours == ("redis", "valkey"))
def test_publish_to_vault_and_withdraw(world, sweep, stage):
    keep = Keep(world)
    keep.offer()
    keep.admit()
    for name in sweep.laps():
        first, second = keep.at(name), keep.at(f"{name}-b")
        with sweep.flow("publish"):
            orders = sweep.ready(world.slice(stage.service, name, secret={"vault": first}))
        assert keep.server.get(first["path"]) == stage.secret(orders)

        with sweep.flow("rename"):
            sweep.ready(world.patch(orders, spec={"secret": {"name": "other", "vault": second}}))
        assert keep.server.get(second["path"]) == stage.secret(orders)

        with sweep.flow("withdraw"):
            sweep.remove(orders)
        assert not any(keep.server.get(each["path"]) for each in (first, second))


def open_yard(world, yard, sweep):
    for place, proxy in yard.proxies.items():
        proxy.carries_tenants = True
        sweep.watch_server(place, yard.drivers[place], proxy, PLACES)
    # A move that was given up is tried again after a drift interval.
    sweep.operator = yard.open(drift_interval="1s", **sweep.options).operator
    world.wait_ready(yard.set_states(old="Cordoned", new="Active"))
    plant_on_servers(world, sweep.promises, yard.service, yard.drivers[NEW], [yard.drivers[OLD]])


@pytest.mark.long
@routes.each()
def test_copy(world, yard, sweep):
    open_yard(world, yard, sweep)
    main = yard.slice("main")
    yard.sql(main, "CREATE TABLE items AS SELECT 7 AS n")
    for name in sweep.laps():
        with sweep.flow("copy"):
            copy = sweep.ready(world.slice(yard.service, name, source={"slice": "main"}))
        assert yard.sql(copy, "SELECT n FROM items") == [7]
        sweep.remove(copy)


@routes.each()
def test_move(world, yard, sweep):
    open_yard(world, yard, sweep)
    for name in sweep.laps():
        world.wait_ready(yard.set_states(old="Active", new="Cordoned"))
        orders = yard.furnished(name)
        sweep.promises.write(orders)
        reader = world.wait_ready(world.binding(orders, f"{name}-reader", access="ReadOnly"))
        stock, old = yard.stock(orders), [world.secret(each) for each in (orders, reader)]

        writer = Writer(yard, orders, pause=0.02)
        with sweep.flow("move"), writer.running():
            yard.drain()
            sweep.wait_until(orders, lambda o: is_on(o, NEW), "to move")
            sweep.wait_until(reader, lambda o: is_on(o, NEW), "to follow")

        assert yard.stock(orders) == stock
        yard.route.assert_works(yard.driver, world.secret(orders))
        assert_only_reads(yard, reader)
        assert not any(map(yard.admits, old))
        sweep.remove(reader)
        sweep.remove(orders)


# Clouds


def on_clouds(usually):
    cases = [pytest.param(x, marks=[] if x == usually else [pytest.mark.long]) for x in PROVIDERS]
    return pytest.mark.parametrize("provider", cases)


@pytest.fixture
def emulated(world, provider):
    return emulate(world, provider)


@pytest.fixture
def site(world, emulated, sweep):
    emulated.plant_namesake()
    sweep.watch_cloud(emulated.account)
    made = Site(world, "1s", "1h", emulated.account, sweep.options)
    sweep.operator = made.operator
    return made


class Member:
    """The server behind a managed database, at the address of a proxy."""

    def __init__(self, sweep, engine, version, username, password):
        self._exits = ExitStack()
        server = Postgres(int(version), admin=username, admin_password=password)
        driver = PostgresqlDriver(self._exits.enter_context(server))
        proxy = self._exits.enter_context(TcpProxy(server))
        host = sweep.watch_server("member", driver, proxy, places=1)
        self._exits.callback(sweep.promises.forget_server, host)
        self.host, self.port = server.host, proxy.port
        self.set_admin_password, self.close = server.set_admin_password, self._exits.close


@on_clouds("azure")
def test_grow_and_shrink(world, emulated, sweep, site):
    emulated.account.databases.backend = lambda *order: Member(sweep, *order)
    west = template(site.venue, slicesPerInstance=1, shrinkAfter="0s", tls={"mode": "Disable"})
    service = pool(world, west)
    sweep.promises.write(sweep.ready(world.slice(service, "neighbour")))

    for name in sweep.laps():
        with sweep.flow("grow"):
            orders = sweep.ready(world.slice(service, name))
        assert len(emulated.account.databases.servers) == 2
        sweep.promises.write(orders)

        with sweep.flow("shrink"):
            sweep.remove(orders)
            sweep.until(lambda: len(blueprints(world)) == 1, "the member to go")
        assert len(emulated.account.databases.servers) == 1


SERVER = combine(VM, DISK, OUTPUTS)
SHOP = combine(
    FIREWALL,
    VM_WITH_SECRET,
    NAT_SUBNET,
    BUCKET,
    at("storage.blobstore.assets.name", "example-shop"),
    at("networking.subnet.front", "{network: core, range: 10.8.2.0/24, scope: public}"),
    at("networking.service.web", "{port: 80, protocol: http}"),
    at("networking.balancer.edge", "{network: core, scope: public}"),
    at("compute.vm.server", "{disks: {data: {size: 10 GB}}, nics: {main: {provides: web}}}"),
)


def awaits_approval(blueprint):
    return reason(blueprint) == "AwaitingApproval"


@on_clouds("azure")
def test_apply_replace_and_destroy(emulated, sweep, site):
    """Half-done create. A new range replaces the subnet and the VM in it, but not the disk."""
    for name in sweep.laps():
        with sweep.flow("apply"):
            blueprint = sweep.ready(site.create(SERVER, name=name))
        sweep.promises.keep(blueprint)
        first = emulated.vm_zones().keys()

        with sweep.flow("replace"):
            site.edit(blueprint, at("networking.subnet.apps.range", "10.8.7.0/24"))
            site.approve(sweep.wait_until(blueprint, awaits_approval, "to ask"))
            sweep.ready(blueprint)
        assert first.isdisjoint(emulated.vm_zones())

        with sweep.flow("destroy"):
            sweep.remove(blueprint)


@on_clouds(None)
def test_apply_and_destroy_many_kinds(sweep, site):
    for name in sweep.laps():
        with sweep.flow("apply"):
            blueprint = sweep.ready(site.create(SHOP, name=name))
        with sweep.flow("destroy"):
            sweep.remove(blueprint)
