"""PostgreSQL through psycopg. A key is a table with one row."""

import re
from contextlib import contextmanager, suppress
from urllib.parse import quote

import psycopg

from drivers import Driver, Refused
from harness import objects
from harness.postgres import Postgres, rows
from postgresql_support import contents, is_ended, memberships_of_admin
from tenancy import tenants

CHANGE = re.compile(
    rb"\b(CREATE|ALTER|DROP|GRANT|REVOKE|COMMENT|ROLLBACK) [A-Z\"]|pg_terminate_backend"
)
SPARE = re.compile(rb'(CREATE DATABASE|DROP DATABASE IF EXISTS) "tranche_\w+_spare_')
PREAMBLE = re.compile(r"""SET LOCAL [^;]*;|COMMENT ON ROLE "\w+_lock" IS NULL;""")
VERB = re.compile(
    r"\b(?:(?:CREATE|ALTER|DROP|COMMENT ON) [A-Z]{4,}|GRANT|REVOKE|pg_terminate_backend)"
)
DENIALS = (psycopg.errors.InsufficientPrivilege, psycopg.errors.ReadOnlySqlTransaction)
FATAL = b"SFATAL\0VFATAL\0C57P03\0Mthe database system is starting up\0\0"
FAILING_QUERY = b"DO 'BEGIN RAISE io_error; END'\0"


def _message(kind, body):
    return kind + (len(body) + 4).to_bytes(4, "big") + body


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


@contextmanager
def _connected(secret, **parameters):
    try:
        with objects.log_in(secret, **parameters) as connection:
            yield connection
    except DENIALS as error:
        raise Refused(error) from error
    except psycopg.OperationalError as error:
        # libpq gives no code for a failed login.
        if "FATAL" in str(error):
            raise Refused(error) from error
        raise


class PostgresqlDriver(Driver):
    flavours = ("postgresql18", "postgresql15")
    long_flavours = ("postgresql15",)
    is_fenced = True
    data_lines = ("database ", "schema ")
    variants = (
        ("database", {"extensions": ["citext"]}),
        ("schema", {"isolation": "schema", "extensions": ["citext"]}),
    )
    data_key = "database"
    existing_name = """Trade "or'ders"/1%é"""

    @property
    def adoption_grant(self):
        """Before 16, an admin that may make roles has a say over them all."""
        return " TO admin WITH ADMIN OPTION" if self.server.version >= 16 else ""

    @staticmethod
    def new_server(flavour):
        return Postgres(int(flavour.removeprefix("postgresql")))

    def connected(self, secret):
        return _connected(secret)

    def sql(self, secret, *statements):
        with _connected(secret) as connection:
            return [rows(connection, each, None) for each in statements][-1]

    def log_in(self, secret):
        with _connected(secret) as connection:
            connection.execute("SELECT")

    def write(self, secret, key, value):
        with _connected(secret) as connection, connection.transaction():
            connection.execute(f'DROP TABLE IF EXISTS "{key}"')
            connection.execute(f"CREATE TABLE \"{key}\" AS SELECT '{value}' AS value")

    def read(self, secret, key):
        with _connected(secret) as connection, suppress(psycopg.errors.UndefinedTable):
            return rows(connection, f'TABLE "{key}"', None)[0]
        return None

    @contextmanager
    def session(self, secret):
        with _connected(secret) as connection:
            yield lambda: not is_ended(connection)

    def trespass(self, secret, neighbour, key):
        theirs = neighbour["database"]
        table = f'{neighbour.get("schema", "public")}."{key}"'
        attempts = {theirs: [f"TABLE {table}", f"DROP TABLE {table}"]}
        attempts.setdefault(secret["database"], []).extend(
            [
                f"SET ROLE {re.sub('_[a-d]$', '', neighbour['username'])}",
                f"ALTER ROLE {neighbour['username']} PASSWORD 'mine'",
                f"DROP DATABASE {quoted(theirs)}",
            ]
        )
        worked = []
        for database, statements in attempts.items():
            with suppress(Refused), _connected(secret, dbname=database) as connection:
                for statement in statements:
                    with suppress(*DENIALS):
                        # Only one who may use a schema learns what it lacks.
                        with suppress(psycopg.errors.UndefinedTable):
                            connection.execute(statement)
                        worked.append(statement)
        return worked

    def contents(self):
        # Spares come and go on their own time, but belong to a keeper, which is listed.
        return set(contents(self.server, "^(t_|tranche_(?!.*_spare_))"))

    def plant_data(self, secret):
        name = secret.get("schema", secret["database"])
        self.server.sql(f"CREATE DATABASE {name}")
        self.server.sql("CREATE TABLE theirs AS SELECT 7", database=name)
        row = f"SELECT d::text, (TABLE theirs) FROM pg_database d WHERE datname = '{name}'"
        return self._stays(row, name)

    def plant_login(self, secret):
        name = secret["username"]
        self.server.sql(f"CREATE ROLE {name} LOGIN PASSWORD 'theirs'")
        return self._stays(
            "SELECT a::text, shobj_description(a.oid, 'pg_authid'), roleid FROM pg_authid a"
            f" LEFT JOIN pg_auth_members ON member = a.oid WHERE rolname = '{name}'"
        )

    def plant_existing(self, name):
        server, login = self.server, f"{name}_app"
        server.sql(f"CREATE ROLE {quoted(login)} LOGIN PASSWORD 'theirs'")
        server.sql(f"CREATE DATABASE {quoted(name)} OWNER {quoted(login)}")
        user, path = quote(login, safe=""), quote(name, safe="")
        uri = f"postgresql://{user}:theirs@{server.host}:{server.port}/{path}"
        return {"uri": uri, "database": name, "username": login}

    def grant_adoption(self, name):
        self.server.sql(f"GRANT {quoted(name + '_app')} TO {self.server.admin} WITH ADMIN OPTION")

    def marks(self):
        return set(
            self.server.sql(
                "SELECT 'role ' || rolname FROM pg_roles WHERE rolname !~ '^tranche_'"
                " AND starts_with(shobj_description(oid, 'pg_authid'), 'tranche ')"
                " UNION ALL SELECT 'the owner of ' || datname FROM pg_database"
                " WHERE datname !~ '^tranche_' AND pg_get_userbyid(datdba) ~ '^tranche_'"
            )
        )

    def _stays(self, query, database="postgres"):
        before = self.server.sql(query, database=database)
        return lambda: self.server.sql(query, database=database) == before

    def remove_data(self, secret):
        self.server.sql(f"DROP DATABASE {quoted(secret['database'])} WITH (FORCE)")

    def is_write(self, call):
        return bool(CHANGE.search(call[5:]))  # past a length that may look like a letter

    def is_chore(self, call):
        return bool(SPARE.match(call, 5))

    def logs_a_tenant_in(self, call):
        return b"user\0t_" in call

    def name_call(self, call):
        if call.startswith(b"Q"):
            text = PREAMBLE.sub("", call[5:].rstrip(b"\0").decode(errors="replace"))
            verbs = dict.fromkeys(VERB.findall(text)) if self.is_write(call) else ()
            return ", ".join(verbs) or text
        if call.startswith(b"\0"):
            return "log in as a tenant" if self.logs_a_tenant_in(call) else "log in"
        return ""  # the rest of a login, or a goodbye

    def fail_call(self, call):
        """A query fails on the server itself, so that its transaction is aborted too."""
        is_whole_query = call == _message(b"Q", call[5:])
        return _message(b"Q", FAILING_QUERY) if is_whole_query else b"", _message(b"E", FATAL)

    def loose_ends(self):
        lasting = ("active", "retained", "departed")
        unfinished = [f"{n} is marked {s}" for n, s in tenants(self.server) if s not in lasting]
        return unfinished + [f"the admin is in {r}" for r in memberships_of_admin(self.server)]

    def entrench_login(self, secret, key):
        self.sql(secret, f'GRANT ALL ON "{key}" TO {secret["username"]}', "CREATE TABLE made ()")
        return lambda heir: self.sql(heir, "TABLE made", "DROP TABLE made") == []

    def entrench_tenant(self, secret):
        self.sql(secret, "BEGIN; CREATE TABLE later (); PREPARE TRANSACTION 'unfinished'")
        with _connected(secret, dbname="postgres") as connection:
            connection.execute("SELECT lo_create(0)")
        return lambda: not self.server.sql("SELECT oid FROM pg_largeobject_metadata")
