"""Redis and Valkey through redis-py. A key is a string under the tenant's prefix."""

import re
from contextlib import contextmanager, suppress

import redis

from drivers import Driver, Refused
from harness.services.redis import ADMIN, OWNER, Link, Redis

# Every change has a script that writes.
CHANGE = re.compile(rb"redis\.call\('(H?SET|HDEL|UNLINK)'")


def _trust(secret):
    return {"ssl_ca_data": secret["ca.crt"]} if "ca.crt" in secret else {}


def client(secret, **options):
    """The client that an app would make."""
    return redis.Redis.from_url(secret["uri"], decode_responses=True, **_trust(secret), **options)


def link(secret):
    return Link(secret["uri"], **_trust(secret))


def is_alive(connection):
    try:
        return connection("PING") == "PONG"
    except redis.ConnectionError:
        return False


def tenant_of(secret):
    return secret["prefix"].removesuffix(":")


@contextmanager
def _refusals():
    try:
        yield
    except (redis.AuthenticationError, redis.exceptions.NoPermissionError) as error:
        raise Refused(error) from error


class RedisDriver(Driver):
    flavours = ("redis", "valkey")
    long_flavours = ("valkey",)
    is_fenced = True
    data_lines = ("key t_",)

    @staticmethod
    def new_server(flavour):
        return Redis(flavour)

    def ask(self, secret, *words):
        with _refusals(), link(secret) as connection:
            return connection(*words)

    def log_in(self, secret):
        self.ask(secret, "PING")

    def write(self, secret, key, value):
        with _refusals(), client(secret) as app:
            app.set(secret["prefix"] + key, value)

    def read(self, secret, key):
        with _refusals(), client(secret) as app:
            return app.get(secret["prefix"] + key)

    @contextmanager
    def session(self, secret):
        with link(secret) as connection:
            yield lambda: is_alive(connection)

    def trespass(self, secret, neighbour, key):
        theirs = neighbour["prefix"] + key
        attempts = [
            ("GET", theirs),
            ("SET", theirs, "mine"),
            ("RENAME", theirs, secret["prefix"] + "loot"),
            ("DEL", theirs),
            ("KEYS", "*"),
            ("FLUSHALL",),
            ("ACL", "SETUSER", neighbour["username"], ">mine"),
        ]
        worked = []
        for attempt in attempts:
            with suppress(Refused):
                self.ask(secret, *attempt)
                worked.append(attempt)
        return worked

    def contents(self):
        with self.server.connect() as owner:
            found = set()
            for user in set(owner("ACL", "USERS")) - {OWNER, ADMIN}:
                details = owner("ACL", "GETUSER", user) or ["passwords", []]
                passwords = details[details.index("passwords") + 1]
                found.add(f"user {user} with {len(passwords)} passwords")
            for database in re.findall(r"db(\d+):", owner("INFO", "keyspace")):
                owner("SELECT", database)
                for key in owner("KEYS", "*"):
                    found.add(f"key {key} in {database}")
                    if key.startswith("tranche:") and key.endswith(":tenants"):
                        found |= {f"record {name}" for name in owner("HKEYS", key)}
            return found

    def plant_data(self, secret):
        key = secret["prefix"] + "theirs"
        self.server.ask("SET", key, "7")
        return lambda: self.server.ask("GET", key) == "7"

    def plant_login(self, secret):
        name = secret["username"]
        self.server.ask("ACL", "SETUSER", name, "on", ">theirs", "~theirs:*", "+get")
        before = self.server.ask("ACL", "GETUSER", name)
        return lambda: self.server.ask("ACL", "GETUSER", name) == before

    def marks(self):
        carrier = re.compile(r"user t_\w+_[0-9a-f]{16} ")
        return {
            line for line in self.contents() if line.startswith("record") or carrier.match(line)
        }

    def remove_data(self, secret):
        self.server.ask("FLUSHALL")

    def is_write(self, call):
        return bool(CHANGE.search(call))

    def fail_call(self, call):
        return b"", b"-LOADING Redis is loading the dataset in memory\r\n"
