"""Crossplane's provider-sql, from a folder that has its program and its CRDs."""

import threading
from contextlib import suppress
from functools import partial
from itertools import count

from bench.postgresql_floor import superuser
from bench.timing import Stopwatch
from harness.api import ApiError
from harness.process import Process, Server
from harness.waiting import wait_for

NAME = "provider-sql"
PROGRAM, CRDS = "provider", "package/crds"
GROUP = "postgresql.sql.crossplane.io/v1alpha1"
MADE = "crossplane.io/external-create-succeeded"


def install(cluster, folder):
    """It starts a controller for each of its kinds, and so needs them all."""
    cluster.kubectl("apply", "--server-side", "-f", folder / CRDS)
    cluster.kubectl("wait", "--for=condition=Established", "-f", folder / CRDS)


class Provider(Server):
    def __init__(self, cluster, folder):
        super().__init__(NAME)
        self._cluster, self._folder = cluster, folder

    def spawn(self):
        flags = ["--max-reconcile-rate=1000", f"--metrics-bind-address={self.host}:{self.port}"]
        env = {"KUBECONFIG": str(self._cluster.kubeconfig)}
        return Process([self._folder / PROGRAM, *flags], self.log_path, env=env)


class Tenants(Stopwatch):
    """A tenant is a Role with a Secret, and a Database or a Schema that it owns.

    The second is applied as soon as the Role has been made, since a failure would cost it a pause.
    The tenant counts once both are made and the Secret is there, which is before they are Ready.
    """

    def __init__(self, folder, world, server, parameters):
        super().__init__()
        self._world, self._kind = world, parameters["isolation"].title()
        self._numbers, self._lock = count(), threading.Lock()
        self._progress = {}

        login = superuser(server)
        secret = world.secret_ref({"endpoint": server.host, "port": str(server.port), **login})
        credentials = {"source": "PostgreSQLConnectionSecret", "connectionSecretRef": secret}
        self._create("ProviderConfig", world.namespace, sslMode="disable", credentials=credentials)
        world.at_end(self._clear)
        self.provider = world.start(Provider(world.cluster, folder))

        for kind in ("Role", self._kind):
            wait_for(partial(self._can_watch, kind), f"the API server's cache of {kind}s")
            self.follow(world.api.watch_path(self._path(kind)), self._take)
        self.follow(world.api.watch("Secret", world.namespace), self._take)
        self.singles(1)  # or the time that its caches take to fill would count

    def _path(self, kind):
        return f"/apis/{GROUP}/{kind.lower()}s"

    def _can_watch(self, kind):
        with suppress(ApiError):
            return self._world.api.request("GET", self._path(kind), resourceVersion="0")

    def _create(self, kind, name, **spec):
        manifest = {"apiVersion": GROUP, "kind": kind, "metadata": {"name": name}, "spec": spec}
        self._world.api.request("POST", self._path(kind), manifest)

    def _create_managed(self, kind, name, wanted, **spec):
        config = {"name": self._world.namespace}
        self._create(kind, name, forProvider=wanted, providerConfigRef=config, **spec)

    def apply(self, _=None):
        namespace = self._world.namespace
        name = f"{namespace}-{next(self._numbers)}"
        self._progress[name] = set()
        secret = {"name": name, "namespace": namespace}
        wanted = {"privileges": {"login": True}}
        self._create_managed("Role", name, wanted, writeConnectionSecretToRef=secret)

    def _take(self, event):
        kind, metadata = event["object"]["kind"], event["object"]["metadata"]
        name, done = metadata["name"], self._progress.get(metadata["name"])
        is_made = kind == "Secret" or MADE in metadata.get("annotations", {})
        with self._lock:
            if done is None or kind in done or not is_made:
                return
            done.add(kind)
            if done == {"Role", "Secret", self._kind}:
                self.note_done()
        if kind == "Role":
            in_schema = {"role": name, "database": "postgres"}
            wanted = in_schema if self._kind == "Schema" else {"owner": name}
            self._create_managed(self._kind, name, wanted)

    def _clear(self):
        """The provider has stopped, so its finalizers are removed here."""
        api = self._world.api
        for kind in ("Role", self._kind, "ProviderConfigUsage", "ProviderConfig"):
            api.request("DELETE", self._path(kind))
            for each in api.request("GET", self._path(kind))["items"]:
                path = f"{self._path(kind)}/{each['metadata']['name']}"
                with suppress(ApiError):
                    patch = {"metadata": {"finalizers": None}}
                    api.request("PATCH", path, patch, "application/merge-patch+json")
