"""A small Kubernetes client: plain dictionaries, addressed by kind. Any thread may call it."""

from __future__ import annotations

import copy
import json
import ssl
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from http.client import HTTPResponse, HTTPSConnection
from typing import Any
from urllib.parse import quote, urlencode

from harness.sandbox import HOST
from harness.waiting import readable

Object = dict[str, Any]
Objects = list[Object]

LONGEST_IDLE = 60
"""Seconds. The server closes a connection after 90, and a request could cross that."""
WATCH_SILENCE = 600
"""Seconds for which a watch may have nothing to tell."""

JSON = "application/json"
DISCOVERY = f"{JSON};g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList"


class ApiError(Exception):
    def __init__(self, request: str, code: int, body: bytes) -> None:
        self.code = code
        self.reason = ""
        self.message = body.decode(errors="replace")
        with suppress(ValueError, KeyError):
            status = json.loads(body)
            self.message = status["message"]
            self.reason = status["reason"]
        super().__init__(f"{request}: {code} {self.message}")


@dataclass(frozen=True)
class Resource:
    api_version: str
    plural: str
    namespaced: bool


def address(obj: Object) -> tuple[str, str, str | None]:
    """An object's kind, name and namespace, as the client's methods take them."""
    return obj["kind"], obj["metadata"]["name"], obj["metadata"].get("namespace")


class Api:
    """Keyword arguments that a method does not name are query parameters, such as dryRun."""

    def __init__(self, port: int, tls: ssl.SSLContext, token: str = "") -> None:
        self._port = port
        self._tls = tls
        self._headers = [("Authorization", f"Bearer {token}")] if token else []
        self._idle: deque[tuple[HTTPSConnection, float]] = deque()
        self._resources: dict[str, Resource] = {}

    def impersonate(self, user: str, groups: Sequence[str] = ()) -> Api:
        other = copy.copy(self)
        other._headers = [("Impersonate-User", user), *(("Impersonate-Group", g) for g in groups)]
        return other

    def close(self) -> None:
        while self._idle:
            self._idle.pop()[0].close()

    def _connection(self) -> HTTPSConnection:
        with suppress(IndexError):
            while True:
                connection, since = self._idle.pop()
                is_fresh = time.monotonic() < since + LONGEST_IDLE
                # An idle connection has something to read only when the server has closed it.
                if is_fresh and connection.sock and not readable(connection.sock, timeout=0):
                    return connection
                connection.close()
        return HTTPSConnection(HOST, self._port, context=self._tls, timeout=60)

    def _send(
        self, connection: HTTPSConnection, method: str, path: str, body: object, media: str
    ) -> HTTPResponse:
        data = b"" if body is None else json.dumps(body).encode()
        connection.putrequest(method, path)
        connection.putheader("Accept" if body is None else "Content-Type", media)
        for name, value in [*self._headers, ("Content-Length", str(len(data)))]:
            connection.putheader(name, value)
        connection.endheaders(data)
        response = connection.getresponse()
        if response.status >= 400:
            raise ApiError(f"{method} {path}", response.status, response.read())
        return response

    def request(
        self, method: str, path: str, body: object = None, media: str = JSON, **query: str
    ) -> Object:
        """Any request. A reply that is not JSON comes back as {"text": ...}."""
        connection = self._connection()
        try:
            response = self._send(connection, method, f"{path}?{urlencode(query)}", body, media)
            data = response.read()
        except ApiError:
            self._idle.append((connection, time.monotonic()))
            raise
        except BaseException:
            connection.close()
            raise
        self._idle.append((connection, time.monotonic()))
        is_json = response.headers.get_content_type() == JSON
        reply: Object = json.loads(data) if is_json else {"text": data.decode()}
        return reply

    def _discover(self) -> None:
        # The core group comes first, and so wins "Event".
        for root in ("/api", "/apis"):
            for group in self.request("GET", root, media=DISCOVERY)["items"]:
                version = group["versions"][0]
                api_version = f"{group['metadata'].get('name', '')}/{version['version']}"
                for entry in version.get("resources", []):
                    resource = Resource(
                        api_version.lstrip("/"), entry["resource"], entry["scope"] == "Namespaced"
                    )
                    self._resources.setdefault(entry["responseKind"]["kind"], resource)

    def resource(self, kind: str) -> Resource:
        if kind not in self._resources:
            self._discover()
        return self._resources[kind]

    def path(self, kind: str, name: str | None = None, namespace: str | None = None) -> str:
        resource = self.resource(kind)
        parts = ["/apis" if "/" in resource.api_version else "/api", resource.api_version]
        if resource.namespaced and namespace:
            parts += ["namespaces", namespace]
        parts.append(resource.plural)
        if name:
            parts.append(quote(name))
        return "/".join(parts)

    def _typed(self, obj: Object) -> Object:
        return {"apiVersion": self.resource(obj["kind"]).api_version, **obj}

    def create(self, obj: Object, **query: str) -> Object:
        """`apiVersion` may be left out. Unknown fields are refused, as kubectl has it."""
        path = self.path(obj["kind"], None, obj["metadata"].get("namespace"))
        query.setdefault("fieldValidation", "Strict")
        return self.request("POST", path, self._typed(obj), **query)

    def replace(self, obj: Object, **query: str) -> Object:
        return self.request("PUT", self.path(*address(obj)), self._typed(obj), **query)

    def apply(self, obj: Object, **query: str) -> Object:
        """Server-side apply, taking over the fields that it sets."""
        query = {"fieldManager": "harness", "force": "true", **query}
        media = "application/apply-patch+yaml"
        return self.request("PATCH", self.path(*address(obj)), self._typed(obj), media, **query)

    def get(self, kind: str, name: str, namespace: str | None = None) -> Object:
        return self.request("GET", self.path(kind, name, namespace))

    def find(self, kind: str, name: str, namespace: str | None = None) -> Object | None:
        """Like get, but None when there is no such object."""
        try:
            return self.get(kind, name, namespace)
        except ApiError as error:
            if error.code != 404:
                raise
            return None

    def list(self, kind: str, namespace: str | None = None, **query: str) -> Objects:
        items = self.request("GET", self.path(kind, None, namespace), **query)["items"]
        return [self._typed({"kind": kind, **item}) for item in items]

    def patch(
        self,
        kind: str,
        name: str,
        namespace: str | None,
        patch: Object | Objects,
        subresource: str = "",
        **query: str,
    ) -> Object:
        """A merge patch if `patch` is a dictionary, a JSON patch if it is a list."""
        path = f"{self.path(kind, name, namespace)}/{subresource}".rstrip("/")
        media = f"application/{'merge' if isinstance(patch, dict) else 'json'}-patch+json"
        query.setdefault("fieldValidation", "Strict")
        return self.request("PATCH", path, patch, media, **query)

    def delete(self, kind: str, name: str, namespace: str | None = None, **query: str) -> Object:
        return self.request("DELETE", self.path(kind, name, namespace), **query)

    def watch(self, kind: str, namespace: str | None = None, **query: str) -> Iterator[Object]:
        """Yields events from the first `next` on, starting with the objects that exist."""
        return self.watch_path(self.path(kind, None, namespace), **query)

    def watch_path(self, collection: str, **query: str) -> Iterator[Object]:
        # With no version, the server waits for its cache to reach etcd's newest, and gives up.
        query = {"watch": "true", "resourceVersion": "0", **query}
        path = f"{collection}?{urlencode(query)}"
        with closing(self._connection()) as connection:
            response = self._send(connection, "GET", path, None, JSON)
            connection.sock.settimeout(WATCH_SILENCE)
            yield from map(json.loads, response)
