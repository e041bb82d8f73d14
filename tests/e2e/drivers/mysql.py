"""MySQL and MariaDB through PyMySQL. A key is a table with one row."""

import re
import ssl
from contextlib import contextmanager, suppress

import pymysql
from pymysql.constants import ER

from drivers import Driver, Refused
from harness.services.mysql import Mysql, connect, rows

CHANGE = re.compile(
    rb"\b(CREATE|ALTER|DROP|GRANT|REVOKE|INSERT|REPLACE|UPDATE|DELETE|KILL|ROLLBACK) "
)
ACCOUNT_LOCKED = (3118, 4151)
REFUSALS = (
    ER.ACCESS_DENIED_ERROR,
    ER.DBACCESS_DENIED_ERROR,
    ER.TABLEACCESS_DENIED_ERROR,
    ER.COLUMNACCESS_DENIED_ERROR,
    ER.PROCACCESS_DENIED_ERROR,
    ER.SPECIFIC_ACCESS_DENIED_ERROR,
    1698,  # MariaDB tells some unknown users that they have no password.
    1524,  # MySQL 8.4 tells some that their plugin is not loaded.
    *ACCOUNT_LOCKED,
)
OURS = "REGEXP '^t'"
OUR_DATABASES = f"information_schema.SCHEMATA WHERE SCHEMA_NAME {OURS}"


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


def is_alive(connection):
    try:
        return rows(connection, "SELECT 1") == [1]
    except (pymysql.OperationalError, pymysql.InterfaceError):
        return False


class MysqlDriver(Driver):
    flavours = ("mysql", "mariadb")
    long_flavours = ("mariadb",)
    is_slow = True
    is_fenced = True
    most_logins = 2
    tells_sessions_apart = False
    data_lines = ("database ",)
    data_key = "database"
    existing_name = "trade_Or`d'ers %é"

    @staticmethod
    def new_server(flavour):
        return Mysql(flavour)

    @property
    def is_mariadb(self):
        return self.server.flavour == "mariadb"

    @contextmanager
    def connected(self, secret):
        parameters = {key: secret[key] for key in ("host", "database")}
        parameters["password"] = secret["password"].encode()  # or it is sent as Latin-1
        if secret["ssl-mode"] != "DISABLED":
            parameters["ssl"] = ssl.create_default_context(cadata=self.server.ca_pem)
        try:
            with connect(user=secret["username"], port=int(secret["port"]), **parameters) as made:
                yield made
        except pymysql.MySQLError as error:
            if error.args[0] in REFUSALS:
                raise Refused(error) from error
            raise

    def sql(self, secret, *statements):
        with self.connected(secret) as connection:
            return rows(connection, *statements)

    def log_in(self, secret):
        self.sql(secret, "DO 1")

    def write(self, secret, key, value):
        self.sql(
            secret,
            f"CREATE TABLE IF NOT EXISTS `{key}` (id INT PRIMARY KEY, value TEXT)",
            f"REPLACE INTO `{key}` VALUES (1, '{value}')",
        )

    def read(self, secret, key):
        with self.connected(secret) as connection:
            exists = key in rows(connection, "SHOW TABLES")
            return rows(connection, f"SELECT value FROM `{key}`")[0] if exists else None

    @contextmanager
    def session(self, secret):
        with self.connected(secret) as connection:
            yield lambda: is_alive(connection)

    def trespass(self, secret, neighbour, key):
        theirs, user = quoted(neighbour["database"]), neighbour["username"]
        attempts = [
            f"USE {theirs}",
            f"SELECT * FROM {theirs}.`{key}`",
            f"DELETE FROM {theirs}.`{key}`",
            f"CREATE VIEW peep AS SELECT * FROM {theirs}.`{key}`",
            f"CREATE DEFINER = {user} PROCEDURE peep() SELECT * FROM {theirs}.`{key}`",
            f"CREATE TABLE pin (id INT, FOREIGN KEY (id) REFERENCES {theirs}.`{key}` (id))",
            f"GRANT SELECT ON {quoted(secret['database'])}.* TO {user}",
            f"ALTER USER {user} IDENTIFIED BY 'mine'",
            f"DROP DATABASE {theirs}",
        ]
        worked = []
        for statement in attempts:
            with suppress(Refused):
                self.sql(secret, statement)
                worked.append(statement)
        return worked

    def databases(self):
        return self.server.sql(f"SELECT SCHEMA_NAME FROM {OUR_DATABASES}")

    def accounts(self):
        return self.server.sql(
            f"SELECT CONCAT(User, '@', QUOTE(Host)) FROM mysql.user WHERE User {OURS}"
        )

    def contents(self):
        if self.is_mariadb:
            second = "global_priv WHERE JSON_LENGTH(Priv, '$.auth_or') > 1"
        else:
            second = "user WHERE User_attributes LIKE '%additional_password%'"
        queries = [
            f"SELECT 'database', SCHEMA_NAME FROM {OUR_DATABASES}",
            f"SELECT 'account', User, Host FROM mysql.user WHERE User {OURS}",
            f"SELECT 'grant', User, Host, Db FROM mysql.db WHERE User {OURS}",
            f"SELECT 'second password', User, Host FROM mysql.{second}",
        ]
        with self.server.connect() as connection:
            for realm in rows(connection, "SHOW DATABASES LIKE 'tranche%'"):
                queries += [
                    f"SELECT 'tenant row', tenant FROM {realm}.tenants",
                    f"SELECT 'login row', login FROM {realm}.logins",
                    f"SELECT 'account row', user, is_reader FROM {realm}.accounts",
                ]
            return {" ".join(map(str, row)) for query in queries for row in rows(connection, query)}

    def plant_data(self, secret):
        name = secret["database"]
        self.server.sql(f"CREATE DATABASE {name}", f"CREATE TABLE {name}.theirs AS SELECT 7")
        return self._stays(f"SHOW CREATE DATABASE {name}", f"SELECT * FROM {name}.theirs")

    def plant_login(self, secret):
        name = secret["username"]
        self.server.sql(f"CREATE USER {name} IDENTIFIED BY 'theirs'")
        return self._stays(
            f"SELECT * FROM mysql.user WHERE User = '{name}'", f"SHOW GRANTS FOR {name}"
        )

    def plant_existing(self, name):
        user = re.sub("[^a-z0-9]", "", name) + "_app"
        self.server.sql(
            f"CREATE DATABASE {quoted(name)}",
            f"CREATE USER {user} IDENTIFIED BY 'theirs'",
            f"GRANT ALL ON {quoted(name)}.* TO {user}",
        )
        where = {"host": self.server.host, "port": self.server.port, "ssl-mode": "DISABLED"}
        return where | {"database": name, "username": user, "password": "theirs"}

    def marks(self):
        return {line for line in self.contents() if line.split()[1] == "row"}

    def _stays(self, *queries):
        before = list(map(self.server.sql, queries))
        return lambda: list(map(self.server.sql, queries)) == before

    def remove_data(self, secret):
        self.server.sql(f"DROP DATABASE {quoted(secret['database'])}")

    def is_write(self, call):
        return bool(CHANGE.search(call))

    def logs_a_tenant_in(self, call):
        return call.startswith(b"t_", 36)

    def fail_call(self, call):
        body = b"\xff" + ER.OUT_OF_RESOURCES.to_bytes(2, "little") + b"#HY000Out of resources"
        return b"", len(body).to_bytes(3, "little") + bytes([call[3] + 1]) + body

    def kept_logins(self):
        definers = self.server.sql("SELECT DEFINER FROM information_schema.VIEWS")
        table, is_locked = ("user", "account_locked = 'Y'")
        if self.is_mariadb:
            table, is_locked = (
                "global_priv",
                "JSON_VALUE(Priv, '$.account_locked') IN ('1', 'true')",
            )
        shut = self.server.sql(
            f"SELECT User FROM mysql.{table} GROUP BY User HAVING MIN({is_locked})"
        )
        return {each.split("@")[0] for each in definers} & set(shut)

    def entrench_login(self, secret, key):
        self.sql(secret, f"CREATE VIEW seen AS SELECT value FROM `{key}`")
        return lambda heir: len(self.sql(heir, "SELECT * FROM seen")) == 1

    def clear(self):
        # A failed test may leave one, which would keep its database. The next gets a new server.
        if self.server.sql("XA RECOVER"):
            self.server.close()
            return
        self.server.sql(
            "SET lock_wait_timeout = 20",
            *(f"DROP DATABASE {quoted(name)}" for name in self.databases()),
            *(f"DROP USER {account}" for account in self.accounts()),
        )
