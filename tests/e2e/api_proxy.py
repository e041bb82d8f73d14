"""A proxy in front of the API server that records requests and injects faults.

    with ApiProxy(cluster) as proxy:
        lost = proxy.on("POST", "/secrets", drop_reply, times=1)
        world.operator(kubeconfig=proxy.kubeconfig())
        ...
        lost.wait()

It ends TLS, so tokens pass through it and client certificates do not. An action is any function of
an `Exchange`. One that returns without answering closes the connection.
"""

from __future__ import annotations

import json
import re
import socket
import ssl
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from harness.api import Object
from harness.cluster import Cluster
from harness.sandbox import HOST
from harness.waiting import TIMEOUT, wait_for


def status(code: int, reason: str = "", message: str = "injected by the proxy") -> Object:
    failure = {"status": "Failure", "code": code, "reason": reason, "message": message}
    return {"apiVersion": "v1", "kind": "Status", **failure}


def cut(connection: socket.socket | None) -> None:
    """Ends a connection on which another thread may be blocked."""
    if connection:
        with suppress(OSError):
            socket.socket.shutdown(connection, socket.SHUT_RDWR)


class Exchange:
    """One request. `verb` is its method, or WATCH. `code` is the status sent back, or 0."""

    def __init__(self, handler: _Handler) -> None:
        self._handler = handler
        self._reply: HTTPResponse | None = None
        self._content = b""
        self.at = time.monotonic()
        self.target = handler.path
        self.path = urlsplit(self.target).path
        self.query = dict(parse_qsl(urlsplit(self.target).query))
        self.verb = "WATCH" if "watch" in self.query else handler.command
        self.headers = handler.headers
        self.body = handler.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.client_port = handler.client_address[1]
        self.code = 0
        self.answered = False
        self.over = False

    def __repr__(self) -> str:
        return f"{self.verb} {self.target} {self.code}"

    def forward(self) -> int:
        """Lets the API server act, at most once, and returns its status."""
        if not self._reply:
            upstream = self._handler.upstream
            upstream.putrequest(
                self._handler.command, self.target, skip_host=True, skip_accept_encoding=True
            )
            for name, value in self.headers.items():
                upstream.putheader(name, value)
            upstream.endheaders(self.body)
            self._reply = upstream.getresponse()
            if self.verb != "WATCH" or self._reply.status != 200:
                self._content = self._reply.read()
        return self._reply.status

    def rewrite(self, old: str, new: str) -> None:
        """Forwards, and passes the reply on with some text replaced."""
        self.send(self.forward(), self._content.replace(old.encode(), new.encode()))

    def relay(self) -> None:
        """Forwards, and passes the reply on."""
        code = self.forward()
        if self.verb == "WATCH" and code == 200:
            self.stream(iter(self._reply.read1, b""))
        else:
            passed = ("Content-Type", "Retry-After")
            self.send(
                code, self._content, {k: v for k, v in self._reply.getheaders() if k in passed}
            )

    def send(self, code: int, body: Object | bytes, headers: dict[str, str] | None = None) -> None:
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self._begin(code, {**(headers or {}), "Content-Length": str(len(content))})
        self._handler.wfile.write(content)
        self.answered = True

    def stream(self, pieces: Iterable[bytes]) -> None:
        """Answers as a watch does, sending each piece as it comes."""
        self._begin(200, {"Transfer-Encoding": "chunked"})
        for piece in pieces:
            self._handler.wfile.write(b"%x\r\n%s\r\n" % (len(piece), piece))
        self._handler.wfile.write(b"0\r\n\r\n")
        self.answered = True

    def _begin(self, code: int, headers: dict[str, str]) -> None:
        self.code = code
        self._handler.send_response(code)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self._handler.send_header(name, value)
        self._handler.end_headers()

    def wait_hang_up(self) -> None:
        self._handler.rfile.read(1)

    def cut(self) -> None:
        self._handler.cut()


Action = Callable[[Exchange], object]
Callback = Callable[[], object]


def answer(code: int, reason: str = "", retry_after: int | None = None) -> Action:
    """Answers with a Status. The API server never hears of the request."""
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return lambda exchange: exchange.send(code, status(code, reason), headers)


def error_event(code: int, reason: str = "") -> Action:
    """Opens a watch, and ends it with an ERROR event."""
    event = {"type": "ERROR", "object": status(code, reason)}
    return lambda exchange: exchange.stream([json.dumps(event).encode() + b"\n"])


def before(callback: Callback) -> Action:
    """Runs `callback` before the API server hears of the request."""
    return lambda exchange: (callback(), exchange.relay())


def after(callback: Callback) -> Action:
    """Runs `callback` once the API server has acted, before the client hears of it."""
    return lambda exchange: (exchange.forward(), callback(), exchange.relay())


def delay(seconds: float) -> Action:
    return before(lambda: time.sleep(seconds))


def hold(release: threading.Event) -> Action:
    return before(release.wait)


def drop_request(exchange: Exchange) -> None:
    """Closes the connection. The API server never hears of the request."""


def drop_reply(exchange: Exchange) -> None:
    """Lets the API server act, then closes the connection."""
    exchange.forward()


def swallow(exchange: Exchange) -> None:
    """Opens a watch that stays silent for as long as the client waits."""

    def silence() -> Iterator[bytes]:
        exchange.wait_hang_up()
        yield from ()

    exchange.stream(silence())


@dataclass(eq=False)
class Rule:
    verb: str
    pattern: str
    action: Action
    times: int | None
    when: Callable[[Exchange], object]
    matched: list[Exchange] = field(default_factory=list)

    def wait(self, count: int = 1, timeout: float = TIMEOUT) -> list[Exchange]:
        """Waits until it has caught this many requests. Their actions may still be running."""
        what = f"{count} of {self.verb} {self.pattern}"
        return wait_for(lambda: len(self.matched) >= count and self.matched, what, timeout)

    def remove(self) -> None:
        self.times = 0


def _matches(exchange: Exchange, verb: str, pattern: str) -> bool:
    return bool(re.fullmatch(verb, exchange.verb) and re.search(pattern, exchange.target))


class ApiProxy(ThreadingHTTPServer):
    """`with` starts it and stops it. Stopping raises what an action raised."""

    request_queue_size = 128

    def __init__(self, cluster: Cluster) -> None:
        super().__init__((HOST, 0), _Handler)
        self.cluster = cluster
        self.url = f"https://{HOST}:{self.server_port}"
        identity = cluster.authority.issue(f"proxy-{self.server_port}")
        self.server_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.server_tls.load_cert_chain(identity.certificate, identity.key)
        self.client_tls = ssl.create_default_context(cafile=cluster.authority.certificate)
        self._lock = threading.Lock()
        self._rules: list[Rule] = []
        self._exchanges: list[Exchange] = []
        self._failures: list[Exception] = []

    def __enter__(self) -> ApiProxy:
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()
        self.cut(".*")
        if self._failures:
            raise self._failures[0]

    def kubeconfig(self) -> Path:
        """For the operator's service account, by way of this proxy."""
        return self.cluster.account_kubeconfig(cluster={"server": self.url})

    def on(
        self,
        verb: str,
        pattern: str,
        action: Action = Exchange.relay,
        times: int | None = None,
        when: Callable[[Exchange], object] = lambda _: True,
    ) -> Rule:
        """Adds a rule; the oldest that fits wins.

        `verb` is a regular expression for all of GET, WATCH, PUT and so on. `pattern` is one for
        any part of the path and query.
        """
        rule = Rule(verb, pattern, action, times, when)
        self._rules.append(rule)
        return rule

    def requests(self, verb: str = ".*", pattern: str = "") -> list[Exchange]:
        """Oldest first."""
        return [each for each in self._exchanges if _matches(each, verb, pattern)]

    def cut(self, verb: str = "WATCH", pattern: str = "") -> None:
        """Breaks the connections of requests under way."""
        for exchange in self.requests(verb, pattern):
            if not exchange.over:
                exchange.cut()

    def hang_up(self) -> None:
        """Forgets the requests so far, and ends the watches of a client that has died.

        Each would otherwise keep two descriptors and a thread until its next event.
        """
        self.cut()
        with self._lock:
            self._exchanges.clear()
            for rule in self._rules:
                if rule.times is None:
                    rule.matched.clear()

    def _choose(self, exchange: Exchange) -> Action:
        with self._lock:
            self._exchanges.append(exchange)
            for rule in self._rules:
                spent = rule.times is not None and len(rule.matched) >= rule.times
                if (
                    not spent
                    and _matches(exchange, rule.verb, rule.pattern)
                    and rule.when(exchange)
                ):
                    rule.matched.append(exchange)
                    return rule.action
        return Exchange.relay

    def serve(self, exchange: Exchange) -> None:
        try:
            self._choose(exchange)(exchange)
        except (ConnectionError, ssl.SSLError, HTTPException):
            pass  # One side has gone, which is what most tests are about.
        except Exception as failure:
            self._failures.append(failure)
        finally:
            exchange.over = True


class _Handler(BaseHTTPRequestHandler):
    """One connection from a client, and the one to the API server that goes with it."""

    protocol_version = "HTTP/1.1"
    server: ApiProxy
    disable_nagle_algorithm = True

    def __init__(self, connection: socket.socket, address: object, proxy: ApiProxy) -> None:
        self.upstream = HTTPSConnection(
            HOST, proxy.cluster.apiserver.port, context=proxy.client_tls
        )
        with (
            suppress(OSError),
            closing(self.upstream),
            proxy.server_tls.wrap_socket(connection, server_side=True) as secured,
        ):
            super().__init__(secured, address, proxy)

    def cut(self) -> None:
        cut(self.connection)
        cut(self.upstream.sock)

    def do_GET(self) -> None:
        exchange = Exchange(self)
        self.server.serve(exchange)
        self.close_connection = not exchange.answered

    do_POST = do_PUT = do_PATCH = do_DELETE = do_GET

    def log_message(self, *_: object) -> None:
        pass
