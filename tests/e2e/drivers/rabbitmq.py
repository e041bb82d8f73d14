"""RabbitMQ through pika. A key is a queue with one message, which a reader puts back."""

from contextlib import closing, contextmanager, suppress
from urllib.parse import quote

import pika
from pika import exceptions

from drivers import Driver, Refused
from harness.services.rabbitmq import Management, RabbitMQ
from harness.waiting import wait_for

ACCESS_REFUSED, NOT_FOUND = 403, 404
EVERYTHING = {"configure": ".*", "write": ".*", "read": ".*"}

# None of these users exists until a test of the probe makes it.
SETTINGS = {
    "loopback_users.guest": "false",
    "loopback_users.user": "true",
    "anonymous_login_user": "visitor",
    "anonymous_login_pass": "welcome",
}


def segment(name):
    return quote(name, safe="")


@contextmanager
def connected(secret, **changes):
    """A connection by the Secret's `uri`. `changes` are to pika's parameters."""
    parameters = pika.URLParameters(secret["uri"])
    parameters.heartbeat = 0
    for name, value in changes.items():
        setattr(parameters, name, value)
    try:
        connection = pika.BlockingConnection(parameters)
    except (exceptions.ProbableAuthenticationError, exceptions.ProbableAccessDeniedError) as error:
        # pika says the same of a connection that was merely lost.
        if "ConnectionClosedByBroker" in str(error):
            raise Refused(error) from error
        raise
    try:
        yield connection
    except exceptions.ChannelClosedByBroker as error:
        if error.reply_code == ACCESS_REFUSED:
            raise Refused(error) from error
        raise
    except exceptions.ConnectionClosedByBroker as error:
        raise Refused(error) from error
    finally:
        with suppress(exceptions.AMQPError):
            connection.close()


@contextmanager
def opened(secret, **changes):
    """A channel on which a publish waits for the server's answer."""
    with connected(secret, **changes) as connection:
        channel = connection.channel()
        channel.confirm_delivery()
        yield channel


def is_alive(connection):
    try:
        connection.channel().close()
    except exceptions.AMQPError:
        return False
    return True


class RabbitmqDriver(Driver):
    flavours = ("rabbitmq",)
    is_slow = True
    data_lines = ("vhosts ",)
    data_key = "vhost"
    existing_name = "trade/orders 1%ö"

    @staticmethod
    def new_server(flavour):
        return RabbitMQ(SETTINGS)

    def log_in(self, secret):
        with connected(secret):
            pass

    def write(self, secret, key, value):
        with opened(secret) as channel:
            channel.queue_declare(key, durable=True)
            channel.queue_purge(key)
            channel.basic_publish("", key, value, pika.BasicProperties(delivery_mode=2))

    def read(self, secret, key):
        try:
            with connected(secret) as connection:
                channel = connection.channel()
                # Another reader may be holding it.
                body = wait_for(lambda: channel.basic_get(key)[2], f"a message in {key}")
                channel.basic_nack(multiple=True)
                channel.queue_declare(key, passive=True)  # answered when the message is back
                return body.decode()
        except exceptions.ChannelClosedByBroker as error:
            if error.reply_code == NOT_FOUND:
                return None
            raise

    @contextmanager
    def session(self, secret):
        with connected(secret) as connection:
            yield lambda: is_alive(connection)

    def trespass(self, secret, neighbour, key):
        worked = []
        for vhost in (neighbour["vhost"], "/"):
            with suppress(Refused), connected(secret, virtual_host=vhost):
                worked.append(f"opened vhost {vhost}")
        queue = f"queues/{segment(neighbour['vhost'])}/{key}"
        with closing(Management(self.server, secret["username"], secret["password"])) as api:
            for method, path in (("GET", "global-parameters"), ("GET", queue), ("DELETE", queue)):
                if api.send(method, path)[0] != 401:
                    worked.append(f"{method} {path}")
        return worked

    def contents(self):
        listings = {
            "vhosts": ("name",),
            "users": ("name",),
            "permissions": ("user", "vhost"),
            "global-parameters": ("name",),
            "operator-policies": ("vhost", "name"),
            "queues": ("vhost", "name"),
        }
        return {
            " ".join([listing, *(row[field] for field in fields)])
            for listing, fields in listings.items()
            for row in self.server.call("GET", listing)
        }

    def plant_data(self, secret):
        vhost = secret["vhost"]
        self.server.call("PUT", f"vhosts/{vhost}", {"description": "theirs", "tags": ["prod"]})
        self.server.call("PUT", f"exchanges/{vhost}/theirs", {"type": "fanout"})
        parts = ("vhosts/{}", "vhosts/{}/permissions", "exchanges/{}", "vhost-limits/{}")
        return self._stays(*(part.format(vhost) for part in (*parts, "operator-policies/{}")))

    def plant_login(self, secret):
        user = secret["username"]
        self.server.call("PUT", f"users/{user}", {"password": "theirs", "tags": []})
        self.server.call("PUT", f"permissions/%2F/{user}", EVERYTHING)
        return self._stays(f"users/{user}", f"users/{user}/permissions")

    def plant_existing(self, name):
        server, vhost = self.server, segment(name)
        if not server.call("GET", f"vhosts/{vhost}"):
            server.call("PUT", f"vhosts/{vhost}", {"description": "theirs", "tags": ["prod"]})
        server.call("PUT", "users/trade", {"password": "theirs", "tags": []})
        server.call("PUT", f"permissions/{vhost}/trade", EVERYTHING)
        return {
            "vhost": name,
            "uri": f"amqp://trade:theirs@{server.host}:{server.amqp_port}/{vhost}",
        }

    def marks(self):
        return {
            f"{listing} {row['name']}"
            for listing in ("users", "vhosts", "global-parameters")
            for row in self.server.call("GET", listing)
            if "tranche" in str(row).lower()
            and not row["name"].endswith(("_claim", "cluster_name"))
        }

    def _stays(self, *paths):
        def look():
            return [self.server.call("GET", path) for path in paths]

        before = look()
        return lambda: look() == before

    def remove_data(self, secret):
        self.server.call("DELETE", f"vhosts/{segment(secret['vhost'])}")

    def is_write(self, call):
        return call.startswith((b"PUT ", b"DELETE ", b"POST "))

    def clear(self):
        for listing in ("users", "vhosts", "global-parameters"):
            for row in self.server.call("GET", listing):
                if row["name"].startswith(("t_", "tra")):
                    self.server.call("DELETE", f"{listing}/{segment(row['name'])}")
