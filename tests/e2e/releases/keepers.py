"""For each type of service: how what a server holds is saved, and put on a new server."""

import base64
import json
import re
from contextlib import closing
from urllib.parse import quote, unquote, urlsplit

from drivers.mysql import quoted
from harness.paths import postgres_prefix
from harness.postgres import SUPERUSER
from harness.process import run
from harness.services.keycloak import ADMIN as KEYCLOAK_ADMIN
from harness.services.mysql import rows
from harness.services.rabbitmq import Management
from harness.services.redis import ADMIN, OWNER
from releases import tape

# Keys are stored in order, so only a claim has its format after an epoch. Quotes may be escaped.
FORMAT = re.compile(r'(epoch\\*": ?\d+, ?\\*")?(format\\*": ?)1')


def _raise_formats(text, of_claim):
    return FORMAT.sub(lambda m: m[0][:-1] + "2" if bool(m[1]) == of_claim else m[0], text)


class Keeper:
    """Made before the operator is shown the server. `door` is the proxy that its admin uses."""

    adopts = True

    def __init__(self, driver, door):
        self.driver, self.server, self.door = driver, driver.server, door

    def start_recording(self):
        pass

    def save(self):
        raise NotImplementedError

    def restore(self, saved):
        raise NotImplementedError

    def in_a_later_format(self, saved, of_claim):
        """What was saved, had a later version written the claim, or else every mark."""
        return json.loads(_raise_formats(json.dumps(saved), of_claim))

    def plant(self):
        """What an app had before Tranche, to be adopted."""
        self.driver.plant_existing(self.driver.existing_name)
        self.driver.grant_adoption(self.driver.existing_name)


class Postgresql(Keeper):
    def _run(self, program, *arguments, stdin=""):
        server = self.server
        where = [f"--host={server.host}", f"--port={server.port}", f"--username={SUPERUSER}"]
        command = [postgres_prefix(server.version) / "bin" / program, *where, *arguments]
        return run(command, stdin=stdin, env={"PGPASSWORD": server.superuser_password}).stdout

    def save(self):
        left_out = re.compile(rf"$|--|(CREATE|ALTER) ROLE ({SUPERUSER}|{self.server.admin})\b")
        return [line for line in self._run("pg_dumpall").splitlines() if not left_out.match(line)]

    def restore(self, saved):
        self._run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", stdin="\n".join(saved))


class Mysql(Keeper):
    def save(self):
        with self.server.connect() as connection:
            if not self.driver.is_mariadb:
                rows(connection, "SET print_identified_with_as_hex = ON")
            statements = []
            for database in map(quoted, self.driver.databases()):
                statements += self._database(connection, database)
            for account in self.driver.accounts():
                statements += rows(connection, f"SHOW CREATE USER {account}")
                statements += rows(connection, f"SHOW GRANTS FOR {account}")
            if not self.driver.is_mariadb:
                statements += self._second_passwords(connection)
            return statements

    @staticmethod
    def _second_passwords(connection):
        """SHOW CREATE USER leaves them out."""
        holders = "FROM mysql.user WHERE User_attributes LIKE '%additional_password%'"
        for row in rows(connection, f"SELECT User_attributes, User, Host {holders}"):
            value, user, host = map(connection.escape, row)
            yield f"UPDATE mysql.user SET User_attributes={value} WHERE User={user} AND Host={host}"
        yield "FLUSH PRIVILEGES"

    @staticmethod
    def _database(connection, name):
        yield rows(connection, f"SHOW CREATE DATABASE {name}")[0][1]
        yield f"USE {name}"
        for table in rows(connection, f"USE {name}", "SHOW TABLES"):
            yield rows(connection, f"SHOW CREATE TABLE {table}")[0][1]
            for row in rows(connection, f"SELECT * FROM {table}"):
                yield f"INSERT INTO {table} VALUES {connection.escape(row)}"

    def restore(self, saved):
        self.server.sql(*saved)


class Redis(Keeper):
    adopts = False

    def save(self):
        with self.server.connect() as ask:
            users = [line.split()[1:] for line in ask("ACL", "LIST")]
            commands = [
                ["ACL", "SETUSER", *user] for user in users if user[0] not in (OWNER, ADMIN)
            ]
            for key in sorted(ask("KEYS", "*")):
                if ask("TYPE", key) == "hash":
                    commands.append(["HSET", key, *ask("HGETALL", key)])
                else:
                    commands.append(["SET", key, ask("GET", key)])
            return [" ".join(words) for words in commands]

    def restore(self, saved):
        """Neither names nor compact JSON hold a space."""
        with self.server.connect() as ask:
            ask.pipeline(*(command.split(" ") for command in saved))


class S3(Keeper):
    def start_recording(self):
        self._tape = tape.record(self.server)

    def plant(self):
        super().plant()
        self._tape.clear()

    def save(self):
        return self._tape

    def restore(self, saved):
        super().plant()
        tape.replay(self.server, saved)

    def in_a_later_format(self, saved, of_claim):
        def raised(match):
            text = _raise_formats(base64.b64decode(unquote(match[0])).decode(), of_claim)
            return quote(base64.b64encode(text.encode()), safe="")

        first_piece = re.compile(r"(?<=Value=)eyJ[^&]*")
        return [call | {"body": first_piece.sub(raised, call["body"])} for call in saved]


class Replayed(Keeper):
    """For HTTP APIs that export no passwords, and where Tranche chooses every id."""

    def save(self):
        calls = []
        for call in filter(self.driver.is_write, map(bytes, self.door.calls)):
            head, _, body = call.decode().partition("\r\n\r\n")
            method, target, _ = head.split(" ", 2)
            calls.append([method, urlsplit(target).path, json.loads(body) if body else None])
        return calls


class Rabbitmq(Replayed):
    def restore(self, saved):
        self.plant()
        with closing(Management(self.server)) as api:
            for method, path, body in saved:
                api.call(method, path.removeprefix("/api/"), body)


class Keycloak(Replayed):
    adopts = False  # the server chooses the id of a realm that an app made

    def restore(self, saved):
        call = self.server.admin_api(KEYCLOAK_ADMIN)
        for method, path, body in saved:
            call(method, path.partition("/admin/realms")[2], body)


def keeper_of(driver, door):
    keepers = (Postgresql, Mysql, Redis, S3, Rabbitmq, Keycloak)
    return {each.__name__.lower(): each for each in keepers}[driver.server.type](driver, door)
