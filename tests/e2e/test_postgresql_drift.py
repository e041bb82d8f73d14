"""What a DBA or a tenant alters on the server is put back, and nothing is written at rest."""

import pytest

from harness.objects import is_ready
from harness.waiting import wait_for
from postgresql_proxy import PostgresProxy
from postgresql_support import (
    both_isolations,
    bound,
    memberships_of_admin,
    names,
    offer,
    realm_role,
    reconcile,
    stocked,
    works,
)

pytestmark = pytest.mark.usefixtures("operator")

OF_ROLES = [
    "ALTER ROLE {login} NOLOGIN",
    "ALTER ROLE {reader} NOLOGIN",
    "ALTER ROLE {login} VALID UNTIL '2001-01-01'",
    "ALTER ROLE {login} CONNECTION LIMIT 500",
    "ALTER ROLE {reader} CONNECTION LIMIT 0",
    "ALTER ROLE {login} NOINHERIT",
    "ALTER ROLE {login} RESET role",
    "ALTER ROLE {login} RESET ALL",
    "ALTER ROLE {owner} LOGIN",
    "DROP ROLE {login}",
    "DROP ROLE {reader}",
    "DROP OWNED BY {owner}_rw; DROP ROLE {owner}_rw",
    "DROP OWNED BY {owner}_ro; DROP ROLE {owner}_ro",
    "GRANT CONNECT ON DATABASE {database} TO PUBLIC",
]
# The admin makes these, since from 16 on a grant is revoked only by whoever gave it.
OF_MEMBERSHIPS = [
    "REVOKE {owner}_rw FROM {login}",
    "REVOKE {owner} FROM {owner}_rw",
    "REVOKE {owner}_ro FROM {reader}",
    "GRANT {owner}_rw TO {reader}",
    "GRANT {owner}_ro TO {login}",
]
OF_DATA = {
    "database": [
        "REVOKE CONNECT ON DATABASE {database} FROM {owner}_rw",
        "REVOKE CONNECT ON DATABASE {database} FROM {owner}_ro",
        "REVOKE CREATE ON DATABASE {database} FROM {owner}",
    ],
    "schema": [
        "REVOKE CONNECT ON DATABASE {database} FROM {guests}",
        "REVOKE {guests} FROM {login}",
        "GRANT USAGE ON SCHEMA {schema} TO PUBLIC",
        "REVOKE CREATE ON SCHEMA {schema} FROM {owner}",
        "REVOKE USAGE ON SCHEMA {schema} FROM {owner}_ro",
    ],
}
STATE = """
    SELECT concat_ws(' ', rolname, rolcanlogin, rolinherit, rolconnlimit,
        coalesce(rolvaliduntil > now(), true),
        ARRAY(SELECT unnest(setconfig) FROM pg_db_role_setting WHERE setrole = r.oid ORDER BY 1),
        ARRAY(SELECT DISTINCT roleid::regrole::text FROM pg_auth_members WHERE member = r.oid
            ORDER BY 1))
        FROM pg_roles r WHERE rolname ~ '^t_'
    UNION SELECT concat_ws(' ', 'database', grantee::regrole, privilege_type)
        FROM pg_database, aclexplode(datacl) WHERE datname = current_database()
    UNION SELECT concat_ws(' ', nspname, grantee::regrole, privilege_type)
        FROM pg_namespace, aclexplode(nspacl) WHERE nspname ~ '^t_'
"""


@pytest.fixture
def operator(world):
    return world.operator(drift_interval="100ms")


class Tenant:
    """A Slice with data and a read-only binding, and how the server looked when they were made."""

    def __init__(self, world, server, isolation):
        self.world, self.server = world, server
        self.slice = stocked(world, offer(world, server, isolation))
        self.reader = bound(world, self.slice, "ReadOnly")
        self.secrets = [world.secret(self.slice), world.secret(self.reader)]
        self.names = names(world, self.slice)
        self.others = {
            "reader": self.secrets[1]["username"],
            "guests": realm_role(server, "guests"),
        }
        self.sound = self.state()

    def state(self):
        return set(self.server.sql(STATE, database=self.names.database))

    def suffer(self, template, as_admin=False):
        """Alters the server, and waits until it is as before and both logins work."""
        with self.server.connect(self.names.database, as_admin) as connection:
            connection.execute("BEGIN;" + self.names.fill(template, **self.others))
            assert {row for (row,) in connection.execute(STATE)} != self.sound, template
            connection.execute("COMMIT")
        wait_for(
            lambda: self.state() == self.sound and self.works(),
            lambda: f"the repair of {template}. Still different: {self.state() ^ self.sound}",
        )

    def works(self):
        return all(works(self.world, secret) for secret in self.secrets)


@both_isolations
@pytest.mark.in_turn("isolation")
def test_each_alteration_is_put_back(world, each_postgres, isolation):
    tenant = Tenant(world, each_postgres, isolation)

    for template in OF_ROLES:
        tenant.suffer(template)
    for template in OF_MEMBERSHIPS + OF_DATA[isolation]:
        tenant.suffer(template, as_admin=True)

    assert [world.secret(world.wait_ready(o)) for o in (tenant.slice, tenant.reader)] == (
        tenant.secrets
    )
    assert memberships_of_admin(each_postgres) == []
    assert any("was set again" in event["message"] for event in world.events(tenant.slice))


@pytest.mark.parametrize(
    ("isolation", "template"),
    [
        ("database", "GRANT {owner} TO {reader}"),
        ("database", "ALTER ROLE {login} IN DATABASE {database} SET role = none"),
        ("schema", "ALTER ROLE {reader} RESET search_path"),
        ("schema", "GRANT CREATE ON SCHEMA {schema} TO PUBLIC"),
    ],
)
def test_less_obvious_alterations_are_put_back(world, postgres, isolation, template):
    tenant = Tenant(world, postgres, isolation)

    tenant.suffer(template, as_admin=True)
    assert world.sql(tenant.slice, "SELECT current_user") == [tenant.names.owner]


@both_isolations
def test_a_closed_database_is_opened(world, each_postgres, isolation):
    tenant = Tenant(world, each_postgres, isolation)

    each_postgres.sql(tenant.names.fill("ALTER DATABASE {database} ALLOW_CONNECTIONS false"))
    wait_for(tenant.works, "the database to open")
    assert tenant.state() == tenant.sound


def test_a_reader_that_a_superuser_made_a_writer_is_put_back_or_reported(world, each_postgres):
    tenant = Tenant(world, each_postgres, "database")
    each_postgres.sql(tenant.names.fill("GRANT {owner}_rw TO {reader}", **tenant.others))

    world.wait_until(
        tenant.reader,
        lambda binding: not is_ready(binding) or tenant.state() == tenant.sound,
        "to lose the membership, or to stop being Ready",
    )


def test_a_password_that_the_tenant_changed_is_put_back_on_request(world, each_postgres):
    tenant = Tenant(world, each_postgres, "database")

    for login, secret in zip((tenant.slice, tenant.reader), tenant.secrets, strict=True):
        world.sql(login, "SET ROLE NONE; ALTER ROLE SESSION_USER PASSWORD 'mine'")
        assert not works(world, secret)
        reconcile(world, login)
        assert works(world, secret) and world.secret(login) == secret


def test_a_repair_keeps_the_tenants_own_settings_and_connections(world, postgres):
    tenant = Tenant(world, postgres, "database")
    world.sql(tenant.slice, "SET ROLE NONE; ALTER ROLE SESSION_USER SET work_mem = '9MB'")
    tenant.sound = tenant.state()

    with world.connect(tenant.slice) as connection:
        tenant.suffer("ALTER ROLE {login} NOLOGIN")
        assert connection.execute("SHOW work_mem").fetchone() == ("9MB",)


def quiet_rounds(proxy):
    """The queries of three whole drift checks, each of which begins by probing the server."""
    start = len(proxy.calls)

    def probes():
        found = [i for i, q in enumerate(proxy.calls) if i >= start and "pg_is_in_recovery" in q]
        return found if len(found) > 5 else None

    found = wait_for(probes, "some drift checks")
    return proxy.calls[found[2] : found[5]]


@both_isolations
@pytest.mark.in_turn("isolation")
def test_at_rest_nothing_changes_and_reads_do_not_grow_with_tenants(world, isolation):
    server = world.postgres(settings={"autovacuum": "off"})
    with PostgresProxy(server) as proxy:
        service = offer(world, proxy.instance(world), isolation, extensions=["citext"])
        bound(world, stocked(world, service), "ReadOnly")
        few = quiet_rounds(proxy)

        for slice_ in [world.slice(service) for _ in range(10)]:
            bound(world, world.wait_ready(slice_), "ReadOnly")
        world.delete(stocked(world, service, deletionPolicy="Retain"))
        next_transaction = "SELECT pg_snapshot_xmax(pg_current_snapshot())::text"
        before = server.sql(next_transaction)
        many = quiet_rounds(proxy)

        # Checks overlap by a query or two. One query for each tenant would make thirty more.
        assert len(many) < len(few) + 10
        assert [query for query in many if not query.startswith(("SELECT", "SET "))] == []
        assert server.sql(next_transaction) == before
