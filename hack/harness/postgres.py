"""A PostgreSQL server with an admin that is no superuser, as a cloud provides one."""

import hashlib
import hmac
import secrets
import shutil
import signal
import sys
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import psycopg
from psycopg.sql import SQL, Composed

from harness import sandbox
from harness.paths import ROOT, postgres_prefix
from harness.pki import Authority
from harness.process import Process, run
from harness.services import ServiceServer

Connection = psycopg.Connection[tuple[Any, ...]]
Statement = str | SQL | Composed

VERSIONS = (15, 18)
SUPERUSER = "postgres"
ADMIN = "admin"

SETTINGS = {
    "listen_addresses": sandbox.HOST,
    "unix_socket_directories": "",
    "max_connections": "300",
    "max_prepared_transactions": "20",
    # Files in the data folder, so that a killed server leaves nothing in /dev/shm.
    "dynamic_shared_memory_type": "mmap",
}
NOT_DURABLE = {
    "fsync": "off",
    "full_page_writes": "off",
    "wal_init_zero": "off",
    "shared_buffers": "32MB",
}


def connect(uri: str = "", **parameters: Any) -> Connection:
    """An autocommit connection."""
    return psycopg.connect(uri, **{"autocommit": True, "connect_timeout": 10, **parameters})


def rows(connection: Connection, sql: Statement, arguments: Sequence[object] | None) -> list[Any]:
    """Runs a statement. Rows of one column come back as plain values."""
    cursor = connection.execute(sql, arguments)
    found = cursor.fetchall() if cursor.description else []
    return [row[0] if len(row) == 1 else row for row in found]


@cache
def _programs(version: int) -> Path:
    prefix = postgres_prefix(version)
    if not sandbox.UNPRIVILEGED:
        return prefix / "bin"
    # That account may be unable to enter the checkout.
    clone = sandbox.new_folder(f"programs-{version}")
    clone.chmod(0o755)
    command = [sys.executable, "-m", "harness.conda", "clone", str(clone), str(prefix)]
    run(command, env={"PYTHONPATH": str(ROOT / "hack")})
    return clone / "bin"


def _quick_verifier(password: str) -> str:
    """With one iteration of SCRAM. The usual 4,096 are most of what a test's look costs."""
    salt = secrets.token_bytes(16)
    salted = hashlib.pbkdf2_hmac("sha256", password.encode(), salt, 1)
    client, server = (
        hmac.digest(salted, who + b" Key", "sha256") for who in (b"Client", b"Server")
    )
    parts = (b64encode(part).decode() for part in (salt, hashlib.sha256(client).digest(), server))
    return "SCRAM-SHA-256$1:{}${}:{}".format(*parts)


@cache
def _template(version: int, durable: bool) -> tuple[Path, str]:
    """A data folder to copy, which is much quicker than initdb, and its superuser's password."""
    folder = sandbox.new_folder(f"initdb-{version}")
    password = secrets.token_hex(16)
    (folder / "password").write_text(_quick_verifier(password))
    sandbox.hand_over(folder)
    run(
        [
            _programs(version) / "initdb",
            f"--pgdata={folder / 'data'}",
            f"--username={SUPERUSER}",
            f"--pwfile={folder / 'password'}",
            "--auth=scram-sha-256",
            "--encoding=UTF8",
            "--locale=C",
            "--no-sync",
            f"--wal-segsize={16 if durable else 1}",  # a third of the folder, by default
        ],
        env={"TZ": "UTC", "LC_ALL": "C"},
        unprivileged=True,
    )
    return folder / "data", password


class Postgres(ServiceServer):
    """With `tls` it has its own CA, `ca_pem`, and refuses connections in the clear.

    `durable` keeps PostgreSQL's own fsync settings. `settings` override postgresql.conf.
    `backup_of` is a running server, whose data and passwords it starts with.
    """

    type = "postgresql"

    def __init__(
        self,
        version: int = 18,
        tls: bool = False,
        settings: Mapping[str, object] | None = None,
        durable: bool = False,
        admin: str = ADMIN,
        admin_password: str = "",
        backup_of: "Postgres | None" = None,
    ) -> None:
        super().__init__(f"postgresql-{version}")
        self.version = version
        self.tls = tls
        self.admin = admin
        self.admin_password = admin_password or secrets.token_hex(16)
        self.data = (self.folder if durable else sandbox.new_quick_folder(self.name)) / "data"
        self._has_admin = bool(backup_of)
        template, self.superuser_password = _template(version, durable)
        if backup_of:
            self.admin, self.admin_password = backup_of.admin, backup_of.admin_password
            backup_of.back_up(self.data)
        else:
            run(["cp", "--archive", template, self.data])

        config: dict[str, object] = {"port": self.port, **SETTINGS}
        if not durable:
            config.update(NOT_DURABLE)
        self.authority = Authority(self.folder)
        self.ca_pem = self.authority.pem
        if tls:
            identity = self.authority.issue("server")
            config.update(ssl="on", ssl_cert_file=identity.certificate, ssl_key_file=identity.key)
        config.update(settings or {})
        with (self.data / "postgresql.conf").open("a") as file:
            for name, value in config.items():
                quoted = str(value).replace("'", "''")
                file.write(f"{name} = '{quoted}'\n")
        way = "hostssl" if tls else "host"
        (self.data / "pg_hba.conf").write_text(
            "".join(
                f"{way} {to} all {self.host}/32 scram-sha-256\n" for to in ("replication", "all")
            )
        )
        for folder in {self.folder, self.data.parent}:
            sandbox.hand_over(folder)

    def spawn(self) -> Process:
        return Process(
            [_programs(self.version) / "postgres", "-D", self.data],
            self.log_path,
            env={"LC_ALL": "C"},
            # A fast shutdown: SIGTERM would wait for every client to leave.
            stop_signal=signal.SIGINT,
            unprivileged=True,
        )

    def ready(self) -> bool:
        try:
            connection = self.connect()
        except psycopg.OperationalError:
            return False
        with connection:
            if not self._has_admin:
                connection.execute(f"CREATE ROLE {self.admin} LOGIN CREATEDB CREATEROLE")
                self.set_admin_password(self.admin_password)
                self._has_admin = True
        return True

    def back_up(self, folder: Path) -> None:
        program = postgres_prefix(self.version) / "bin" / "pg_basebackup"
        where = [f"--host={self.host}", f"--port={self.port}", f"--username={SUPERUSER}"]
        run(
            [program, *where, f"--pgdata={folder}", "--checkpoint=fast", "--no-sync"],
            env={"PGPASSWORD": self.superuser_password},
        )

    def set_admin_password(self, password: str) -> None:
        with self.connect() as connection:
            # Sent as a verifier, so that no log of statements holds the password.
            verifier = connection.pgconn.encrypt_password(
                password.encode(), self.admin.encode(), b"scram-sha-256"
            ).decode()
            connection.execute(f"ALTER ROLE {self.admin} PASSWORD '{verifier}'")
        self.admin_password = password

    def close(self) -> None:
        """Stops it and drops its data, which soon adds up at 8 MB a database."""
        if self.running:
            self.process.stop(signal.SIGQUIT)
        shutil.rmtree(self.data, ignore_errors=True)

    def connect(self, database: str = "postgres", as_admin: bool = False) -> Connection:
        """A connection as the superuser, or as the admin that the operator is given."""
        return connect(
            host=self.host,
            port=self.port,
            dbname=database,
            user=self.admin if as_admin else SUPERUSER,
            password=self.admin_password if as_admin else self.superuser_password,
        )

    def sql(
        self, sql: Statement, arguments: Sequence[object] | None = None, database: str = "postgres"
    ) -> list[Any]:
        """Runs one statement as the superuser."""
        with self.connect(database) as connection:
            return rows(connection, sql, arguments)

    def admin_secret(self) -> dict[str, str]:
        """The keys of an admin Secret for this server."""
        return {
            "host": self.host,
            "port": str(self.port),
            "username": self.admin,
            "password": self.admin_password,
            **({"ca.crt": self.ca_pem} if self.tls else {}),
        }
