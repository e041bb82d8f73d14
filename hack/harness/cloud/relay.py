"""An address of its own on loopback, whose connections are passed on to a real server."""

import random
import socket
import ssl
import threading
from collections.abc import Callable
from contextlib import suppress

from harness.waiting import readable

Dial = Callable[[socket.socket], tuple[socket.socket, socket.socket] | None]
"""Given a new connection, returns it and the one to join it to, or None to hang up."""


class Relay:
    """It holds its address from the start, and refuses connections until `serve`."""

    def __init__(self, port: int = 0, host: str = "") -> None:
        self._socket = socket.socket()
        self._open: set[socket.socket] = set()
        for tries_left in reversed(range(20)):
            self.host = host or ".".join(map(str, [127, *random.choices(range(2, 255), k=3)]))
            try:
                self._socket.bind((self.host, port))
                break
            except OSError:
                if not tries_left:
                    raise
        self.port: int = self._socket.getsockname()[1]

    def serve(self, dial: Dial) -> None:
        self._socket.listen(128)
        threading.Thread(target=self._accept, args=(dial,), daemon=True).start()

    def close(self) -> None:
        for each in [self._socket, *self._open]:
            with suppress(OSError):
                socket.socket.shutdown(each, socket.SHUT_RDWR)
        self._socket.close()

    def _accept(self, dial: Dial) -> None:
        with suppress(OSError):
            while True:
                client, _ = self._socket.accept()
                threading.Thread(target=self._join, args=(client, dial), daemon=True).start()

    def _join(self, client: socket.socket, dial: Dial) -> None:
        with client, suppress(OSError):
            if pair := dial(client):
                self._open.update(pair)
                with pair[0], pair[1], suppress(OSError):
                    _pump(*pair)
                self._open.difference_update(pair)


def _pump(near: socket.socket, far: socket.socket) -> None:
    """One thread serves both ways, since a TLS connection cannot be shared between two."""
    for each in (near, far):
        each.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        for source in readable(near, far):
            source.setblocking(False)
            try:
                data = source.recv(65536)
            except ssl.SSLWantReadError:
                continue
            finally:
                source.setblocking(True)
            if not data:
                return
            (far if source is near else near).sendall(data)
