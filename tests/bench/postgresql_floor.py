"""The floor on PostgreSQL. Its SQL is recorded from the operator, so the two cannot drift apart."""

import re
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from bench.bare_service import Floor
from harness import postgres
from harness.world import World

STATEMENT = re.compile(
    r"^(\S+) tranche LOG:  statement: ((?:BEGIN|CREATE DATABASE).*)$", re.MULTILINE
)
SPARE = re.compile(r"(?<=_spare_)[0-9a-f]{12}")
VERIFIER = re.compile(r"(?<=PASSWORD )E?'[^']*'")


def superuser(server):
    """The admin's login, with every right. That spares a peer the grants that Tranche makes."""
    server.sql(f"ALTER ROLE {server.admin} SUPERUSER")
    return {"username": server.admin, "password": server.admin_password}


@dataclass
class Recording:
    """Statements are (database, text). The last of a step follows its Secret."""

    setup: list
    provision: list
    rotation: list
    tenant: str
    keys: dict
    rotated_keys: dict


def record(cluster, version, parameters):
    with closing(World(cluster)) as world:
        settings = {"log_statement": "all", "log_line_prefix": "%d %a "}
        server = world.postgres(version, settings=settings)
        world.operator(drift_interval="1h")
        instance = world.instance(server, maxSlices=1_000_000)
        plans = [{"name": "default", "parameters": parameters}]
        service = world.wait_ready(world.service(instance, plans=plans))

        # The first Slice also pays for what is made once for all.
        world.wait_ready(world.slice(service))
        set_up = server.log()
        second = world.wait_ready(world.slice(service))
        provisioned, keys = server.log(), world.secret(second)
        world.annotate(second, "tranche.dev/rotate", "once")
        world.wait_until(second, lambda o: "lastHandledRotate" in o["status"], "to rotate")
        return Recording(
            setup=STATEMENT.findall(set_up),
            provision=STATEMENT.findall(provisioned[len(set_up) :]),
            rotation=STATEMENT.findall(server.log()[len(provisioned) :]),
            tenant=keys.get("schema", keys["database"]),
            keys=keys,
            rotated_keys=world.secret(second),
        )


class PostgresqlFloor(Floor):
    burst = 200

    @staticmethod
    def new_server(version=postgres.VERSIONS[0]):
        return postgres.Postgres(version, durable=True)

    @classmethod
    def study(cls, cluster, version=postgres.VERSIONS[0], parameters=None):
        return partial(cls, recording=record(cluster, version, parameters or {}))

    def __init__(self, server, recording):
        super().__init__(server)
        self._recording = recording
        self._kept = {}

    def prepare(self):
        for database, text in self._recording.setup:
            with self.server.connect(database, as_admin=True) as connection:
                connection.execute(text)

    def provision(self, tenant):
        return self._make_login(tenant, self._recording.provision[:-1], self._recording.keys)

    def activate(self, tenant):
        self._send(tenant, *self._recording.provision[-1])

    def rotate(self, tenant):
        return self._make_login(tenant, self._recording.rotation[:-1], self._recording.rotated_keys)

    def retire(self, tenant):
        self._send(tenant, *self._recording.rotation[-1])

    def close(self):
        for connection in self._kept.values():
            connection.close()

    def _rename(self, text, tenant):
        recorded = self._recording.tenant
        return SPARE.sub(tenant[-12:], text.replace(recorded, recorded[:-16] + tenant))

    def _make_login(self, tenant, statements, keys):
        keys = {key: self._rename(text, tenant) for key, text in keys.items()}
        for database, text in statements:
            self._send(tenant, database, text, keys["password"])
        postgres.connect(keys["uri"], port=self.server.port).close()
        return keys

    def _send(self, tenant, database, text, password=""):
        text = self._rename(text, tenant)
        if database == self._recording.tenant:
            with self.server.connect(self._rename(database, tenant), as_admin=True) as connection:
                connection.execute(text)
            return
        if database not in self._kept:
            self._kept[database] = self.server.connect(database, as_admin=True)
        connection = self._kept[database]
        if VERIFIER.search(text):
            verifier = connection.pgconn.encrypt_password(password.encode(), b"", b"scram-sha-256")
            text = VERIFIER.sub(f"'{verifier.decode()}'", text)
        connection.execute(text)
