"""A proxy before a server of any type, which records calls and can fail at one.

    service = driver.offer(world, proxy.instance(world))
    trap = proxy.arm(3, delivers=True)      # the third call takes effect, and gets no reply
    world.slice(service)
    trap.sprung.wait()                      # now kill the operator, or look at the server
    proxy.disarm()                          # cuts that connection

It knows no protocol: a call is all that a client sends before the server next speaks. So a
pipeline is one call, and each step of a login is one.
"""

import os
import socket
import socketserver
import threading
from contextlib import suppress
from dataclasses import dataclass, field

from harness.waiting import readable


@dataclass
class Trap:
    """Holds a call, or its reply, until `released`. Then it cuts that connection, or `resumes`."""

    delivers: bool
    resumes: bool = False
    countdown: int = 1
    when: object = None
    call: bytes = b""
    substitute: bytes = b""
    """What the server gets in the place of a call that resumes."""
    last_words: bytes = b""
    """What the client gets before a call that was not delivered is cut."""
    sprung: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def hold(self):
        """Returns whether the connection goes on."""
        self.sprung.set()
        self.released.wait()
        return self.resumes


def _is_from_this_process(accepted):
    ends = accepted.getpeername(), accepted.getsockname()
    for descriptor in os.listdir("/proc/self/fd"):  # noqa: PTH208
        with suppress(OSError):
            borrowed = socket.socket(fileno=int(descriptor))
            try:
                if (borrowed.getsockname(), borrowed.getpeername()) == ends:
                    return True
            finally:
                borrowed.detach()
    return False


class _Relay(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            for end in (self.request, upstream):
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._relay(self.request, upstream)

    def _relay(self, client, upstream):
        is_the_tests = self.server.carries_tenants and _is_from_this_process(client)
        greeting = call = trap = None
        while True:
            source = readable(client, upstream)[0]
            data = source.recv(1 << 16)
            # A call that closes the connection gets no reply.
            is_over = source is upstream or not data
            if is_over and trap and trap.delivers and not trap.hold():
                return
            if not data:
                return
            if source is upstream:
                call = trap = None
                client.sendall(data)
                continue
            if call:
                call += data
            elif not is_the_tests:
                call = bytearray(data)
                greeting = greeting or call
                if (trap := self.server.record(call, greeting)) and not trap.delivers:
                    if not trap.hold():
                        client.sendall(trap.last_words)
                        return
                    data = trap.substitute or data
            upstream.sendall(data)


class TcpProxy(socketserver.ThreadingTCPServer):
    """For connections without TLS. `with` starts it and stops it. `calls` are bytes, in order."""

    daemon_threads = True
    request_queue_size = 64
    relay = _Relay
    carries_tenants = False
    """If set, tenants come this way too, and the test's own connections are not recorded."""
    tap = None
    """If set, it gets each call's first bytes and its connection's first call, and gives a Trap."""

    def __init__(self, server):
        super().__init__((server.host, 0), self.relay)
        self.target = (server.host, server.port)
        self.port = self.server_address[1]
        self.calls = []
        self._server = server
        self._lock = threading.Lock()
        self._trap = None

    def instance(self, world, **fields):
        """An instance whose admin goes through the proxy."""
        via = self._server.instance_via(self.port)
        if self.carries_tenants:
            via.pop("endpoint", None)
        return world.instance(self._server, **via, **fields)

    @property
    def tenant_port(self):
        return self.port if self.carries_tenants else self._server.port

    def arm(self, nth, delivers, resumes=False, when=None):
        """Sets a Trap for the nth call from now, of those whose first bytes satisfy `when`."""
        with self._lock:
            self._trap = Trap(delivers, resumes, nth, when)
            return self._trap

    def disarm(self):
        """Releases the trap, and returns whether a call had reached it."""
        with self._lock:
            trap, self._trap = self._trap, None
        if trap:
            trap.released.set()
        return bool(trap and trap.call)

    def record(self, call, greeting=None):
        """Returns the trap, if this call springs it."""
        with self._lock:
            self.calls.append(call)
            if self.tap:
                return self.tap(call, greeting)
            trap = self._trap
            if not trap or (trap.when and not trap.when(call)):
                return None
            trap.countdown -= 1
            if trap.countdown:
                return None
            trap.call = call
            return trap

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.disarm()
        self.shutdown()
        self.server_close()
