"""Fixtures for the end-to-end tests. docs/development.md shows how to write one."""

import os
from collections import defaultdict
from contextlib import ExitStack
from zlib import crc32

import pytest

from clouds import PROVIDERS, emulate
from drivers import Flavour
from harness.cluster import Cluster
from harness.postgres import VERSIONS
from harness.process import tail
from harness.world import World
from move_support import Yard
from tcp_proxy import TcpProxy

# The control plane then takes a third less of the processor. Benchmarks run without these.
os.environ.update(GOGC="400", GOMAXPROCS="1", ETCD_UNSAFE_NO_FSYNC="true")

ALWAYS_IN_TURN = {"each_postgres", "cloud"}

_kept = {}
"""The driver of each flavour whose slow server is running."""


@pytest.fixture(scope="session")
def cluster():
    """A control plane with Tranche installed, shared by the tests of one pytest process."""
    with Cluster(audit=True) as shared:
        shared.install()
        yield shared


@pytest.fixture
def empty_cluster():
    """A control plane of the test's own, with nothing installed."""
    with Cluster(audit=True) as private:
        yield private


@pytest.fixture
def api(cluster):
    return cluster.api


@pytest.fixture
def world(cluster):
    """Makes servers and objects for one test, and clears them away after it."""
    own = World(cluster)
    yield own
    own.close()


@pytest.fixture
def namespace(world):
    return world.namespace


@pytest.fixture
def operator(world):
    """A running operator that holds the Lease."""
    leader = world.operator()
    leader.wait_leader()
    return leader


@pytest.fixture
def pg15(world):
    return world.postgres(15)


@pytest.fixture
def pg18(world):
    return world.postgres(18)


@pytest.fixture
def postgres(pg18):
    """A new server, for tests to which the version does not matter."""
    return pg18


@pytest.fixture(params=VERSIONS, ids="pg{}".format)
def each_postgres(request):
    """Runs the test once for each version. Without --long, the versions take turns."""
    return request.getfixturevalue(f"pg{request.param}")


@pytest.fixture
def service(world, operator, postgres):
    """A Ready SharedService with 20 places on `postgres`, and the operator running."""
    return world.wait_ready(world.service(postgres))


@pytest.fixture
def driver(request, world):
    """A type's driver and its running server, for a test marked with `drivers.each`."""
    flavour = request.param
    if not flavour.driver.is_slow:
        yield flavour.driver(world.start(flavour.new_server()))
        return
    if flavour not in _kept or not _kept[flavour].server.running:
        with ExitStack() as on_failure:
            server = flavour.new_server()
            on_failure.callback(server.close)
            _kept[flavour] = flavour.driver(server.start())
            on_failure.pop_all()
    world.servers.append(_kept[flavour].server)
    yield _kept[flavour]
    world.close()  # or its operators would put back what is cleared
    _kept[flavour].clear()


@pytest.fixture
def proxy(driver):
    """A TcpProxy before the driver's server."""
    with TcpProxy(driver.server) as started:
        yield started


@pytest.fixture
def yard(request, world):
    """A route's two servers, for a test marked with `routes.each`."""
    servers = [world.start(server) for server in request.param.new_servers()]
    with TcpProxy(servers[0]) as old, TcpProxy(servers[1]) as new:
        yield Yard(world, request.param, servers, (old, new))


@pytest.fixture
def aws(world):
    """An empty AWS account."""
    return world.aws()


@pytest.fixture
def gcp(world):
    """An empty GCP project."""
    return world.gcp()


@pytest.fixture
def azure(world):
    """An empty Azure subscription."""
    return world.azure()


@pytest.fixture(params=PROVIDERS)
def cloud(request, world):
    """Runs the test once on each venue. Its `account` is empty."""
    return emulate(world, request.param)


@pytest.fixture
def venue(world, operator, aws):
    """A Ready Venue on `aws`, and the operator running."""
    return world.wait_ready(world.venue(aws))


def _flavour(item):
    given = item.callspec.params.get("driver") if hasattr(item, "callspec") else None
    return given if isinstance(given, Flavour) else None


def _group(item):
    """Names what is slow to set up and shared with other tests, or is empty."""
    if (flavour := _flavour(item)) and flavour.driver.is_slow:
        return flavour.name
    fixtures = item._fixtureinfo.name2fixturedefs.values()
    return item.path.stem if any(each[-1].scope == "module" for each in fixtures) else ""


def _take_turns(items):
    """Without --long, each case runs on one version of PostgreSQL, one cloud, and one value of
    what its test's `in_turn` names. The next case has the next."""
    cases = defaultdict(lambda: defaultdict(list))
    for item in items:
        given = item.callspec.params if hasattr(item, "callspec") else {}
        turning = ALWAYS_IN_TURN.union(*(mark.args for mark in item.iter_markers("in_turn")))
        if turning & given.keys() and not item.get_closest_marker("long"):
            fixed = [value for name, value in given.items() if name not in turning]
            cases[item.path, item.originalname][repr(fixed)].append(item)
    for (_, test), by_case in cases.items():
        for turn, variants in enumerate(by_case.values(), crc32(test.encode())):
            del variants[turn % len(variants)]
            for item in variants:
                item.add_marker(pytest.mark.long)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """The tests of a group run in a row, on one worker."""
    _take_turns(items)
    items.sort(key=_group)
    for item in items:
        if group := _group(item):
            item.add_marker(pytest.mark.xdist_group(group))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(nextitem):
    try:
        return (yield)
    finally:
        for flavour in _kept.keys() - {_flavour(nextitem)}:
            _kept.pop(flavour).server.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.failed and (own := (item.funcargs or {}).get("world")):
        for server in own.servers:
            report.sections.append((f"log of {server.folder.name}", tail(server.log_path, 60)))
    return report
