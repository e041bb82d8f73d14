"""One test's view of a shared cluster: it makes objects and servers, and clears them away."""

import secrets
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

from harness import installation, objects
from harness.api import ApiError, Object, address
from harness.audit import WRITES, Mark, Request
from harness.azure import Azure
from harness.cloud.account import AnyCloud, Cloud
from harness.cluster import Cluster
from harness.operator import SANITIZER_ENV, SANITIZER_REPORT, Operator
from harness.paths import BINARY
from harness.pgbouncer import PgBouncer
from harness.postgres import VERSIONS, Connection, Postgres, Statement, rows
from harness.process import AnyServer, Result, Server, run
from harness.services import ServiceServer
from harness.waiting import TIMEOUT, wait_for

if TYPE_CHECKING:
    from harness.aws import Aws
    from harness.gcp import Gcp

KINDS = ("SliceBinding", "Slice", "SharedService", "Blueprint", "Venue", "Vault")


def unique(prefix: str) -> str:
    return f"{prefix}-{secrets.token_hex(5)}"


class World:
    """Builders create their object and return it at once. Their extra keywords go into `spec`."""

    def __init__(self, cluster: Cluster) -> None:
        self.cluster = cluster
        self.api = cluster.api
        self.servers: list[Server] = []
        self._exits = ExitStack()
        self._exits.callback(self._clear_cluster)
        self._created: list[Object] = []
        self._scratch: list[str] = []  # namespaces whose names are never used again
        self._installed = {address(obj) for obj in self._operator_objects()}
        self._start = cluster.audit.mark()
        self.namespace = self.new_namespace()
        """Where Slices, SliceBindings and Secrets go unless told otherwise."""
        self._admin_namespace = ""
        self._types: dict[str, str] = {}  # of the server behind each admin Secret
        self._accounts: list[Cloud[Any]] = []

    def start(self, server: AnyServer, wait: bool = True) -> AnyServer:
        """Starts a server that ends with the test, and whose log is shown on failure."""
        self.servers.append(server)
        self._exits.callback(server.close)
        return server.start(wait)

    def at_end(self, callback: Callable[[], object]) -> None:
        """It is called once the servers that are started after this have stopped."""
        self._exits.callback(callback)

    def postgres(self, version: int = 18, **options: Any) -> Postgres:
        return self.start(Postgres(version, **options))

    def database_backend(self, engine: str, version: str, username: str, password: str) -> Postgres:
        """For a cloud's `databases.backend`. A version that is not installed gets the newest."""
        assert engine == "postgresql", f"no server stands behind {engine}"
        installed = int(version) if int(version) in VERSIONS else max(VERSIONS)
        return self.postgres(installed, tls=True, admin=username, admin_password=password)

    def pgbouncer(self, server: Postgres, **options: Any) -> PgBouncer:
        return self.start(PgBouncer(server, **options))

    def aws(self) -> "Aws":
        # moto takes seconds to import, which only those who use it should pay.
        from harness.aws import Aws

        return self.account(Aws())

    def gcp(self) -> "Gcp":
        from harness.gcp import Gcp

        return self.account(Gcp())

    def azure(self) -> Azure:
        return self.account(Azure())

    def account(self, cloud: AnyCloud) -> AnyCloud:
        """Starts a venue's stand-in, whose violations fail the test."""
        self._accounts.append(self.start(cloud))
        return cloud

    def operator(self, wait: bool = True, **options: Any) -> Operator:
        """Starts one more operator. It is ready on return, but may not lead."""
        return self.start(Operator(self.cluster, **options), wait)

    def create(self, obj: Object) -> Object:
        """Creates any object, to be deleted after the test."""
        created = self.api.create(obj)
        self._created.append(created)
        return created

    def new_namespace(self, name: str = "", labels: dict[str, str] | None = None) -> str:
        if not name:
            return self._new_scratch("test", labels)
        self.create({"kind": "Namespace", "metadata": {"name": name, "labels": labels or {}}})
        return name

    def _new_scratch(self, prefix: str, labels: dict[str, str] | None = None) -> str:
        self._scratch.append(self.new_namespace(unique(prefix), labels))
        return self._scratch[-1]

    def secret_ref(self, data: dict[str, str], prefix: str = "keys") -> dict[str, str]:
        """Puts credentials in a Secret outside the test's namespace, and returns where."""
        self._admin_namespace = self._admin_namespace or self._new_scratch("admin")
        reference = {"namespace": self._admin_namespace, "name": unique(prefix)}
        self.api.create(objects.secret_manifest(data=data, **reference))
        return reference

    def instance(
        self,
        server: ServiceServer,
        name: str = "pg-1",
        secret: Object | None = None,
        **fields: object,
    ) -> Object:
        """An entry for `instances`, and its admin Secret. A None in `secret` drops that key."""
        data = {**server.admin_secret(), **(secret or {})}
        kept = {key: value for key, value in data.items() if value is not None}
        reference = self.secret_ref(kept, f"{name}-admin")
        self._types[reference["name"]] = server.type
        tls = {} if server.tls else {"tls": {"mode": "Disable"}}
        fields = {**server.instance_fields(), **fields}
        return {"name": name, "secretRef": reference, "maxSlices": 20, **tls, **fields}

    def admin_secret(self, service: Object, index: int = 0) -> Object:
        """The admin Secret of one of a SharedService's instances."""
        reference = service["spec"]["instances"][index]["secretRef"]
        return self.api.get("Secret", reference["name"], reference["namespace"])

    def service(self, *instances: ServiceServer | Object, name: str = "", **spec: object) -> Object:
        """A SharedService open to all, of its instances' type.

        Bare servers become instances pg-1, pg-2 and so on.
        """
        entries = [
            self.instance(entry, f"pg-{number}") if isinstance(entry, ServiceServer) else entry
            for number, entry in enumerate(instances, 1)
        ]
        types = (self._types.get(entry.get("secretRef", {}).get("name")) for entry in entries)
        type_ = next(filter(None, types), Postgres.type)
        spec = {"type": type_, "allowedNamespaces": {}, "instances": entries, **spec}
        metadata = {"name": name or unique(type_)}
        return self.api.create({"kind": "SharedService", "metadata": metadata, "spec": spec})

    def slice(
        self,
        service: Object | str,
        name: str = "",
        namespace: str = "",
        metadata: Object | None = None,
        **spec: object,
    ) -> Object:
        spec["service"] = service if isinstance(service, str) else service["metadata"]["name"]
        return self._namespaced("Slice", name, namespace, metadata, spec)

    def binding(
        self,
        slice_: Object | str,
        name: str = "",
        namespace: str = "",
        metadata: Object | None = None,
        **spec: object,
    ) -> Object:
        """A SliceBinding, by default in its Slice's namespace."""
        if not isinstance(slice_, str):
            namespace = namespace or slice_["metadata"]["namespace"]
            slice_ = slice_["metadata"]["name"]
        return self._namespaced(
            "SliceBinding", name, namespace, metadata, {"slice": slice_, **spec}
        )

    def venue(self, account: Cloud[Any], name: str = "", **spec: object) -> Object:
        """A Venue open to all, by default with the account's keys for the operator."""
        if "credentials" not in spec:
            spec["credentials"] = {"secretRef": self.secret_ref(account.keys)}
        spec = {**account.venue_spec(), "allowedNamespaces": {}, **spec}
        metadata = {"name": name or unique("venue")}
        return self.api.create({"kind": "Venue", "metadata": metadata, "spec": spec})

    def blueprint(
        self,
        venue: Object | str,
        text: str = "",
        name: str = "",
        namespace: str = "",
        metadata: Object | None = None,
        **spec: object,
    ) -> Object:
        """Its sections come from YAML `text`, from keywords, or both."""
        named = venue if isinstance(venue, str) else venue["metadata"]["name"]
        spec = {"venue": named, **(yaml.safe_load(text) or {}), **spec}
        return self._namespaced("Blueprint", name, namespace, metadata, spec)

    def _namespaced(
        self, kind: str, name: str, namespace: str, metadata: Object | None, spec: Object
    ) -> Object:
        names = {"name": name or unique(kind.lower()), "namespace": namespace or self.namespace}
        return self.api.create({"kind": kind, "metadata": names | (metadata or {}), "spec": spec})

    def get(self, obj: Object) -> Object:
        return self.api.get(*address(obj))

    def patch(self, obj: Object, **patch: object) -> Object:
        """A merge patch: patch(obj, spec={"suspend": True})."""
        return self.api.patch(*address(obj), patch)

    def annotate(self, obj: Object, key: str, value: str | None) -> Object:
        return self.patch(obj, metadata={"annotations": {key: value}})

    def reconcile(self, obj: Object, timeout: float = TIMEOUT) -> Object:
        """Asks for a fresh look, and returns the object once that was taken."""
        __tracebackhide__ = True
        request = unique("look")
        self.annotate(obj, "tranche.dev/reconcile", request)
        return self.wait_until(
            obj,
            lambda o: o["status"].get("lastHandledReconcile") == request,
            "to be reconciled",
            timeout,
        )

    def tranche(self, *arguments: str | Path) -> Result:
        """Runs a command as the cluster's administrator. Judging its exit is left to the caller."""
        __tracebackhide__ = True
        env = {**SANITIZER_ENV, "KUBECONFIG": str(self.cluster.kubeconfig)}
        result = run([BINARY, *arguments], env=env, check=False)
        assert not SANITIZER_REPORT.search(result.stderr), result.stderr
        return result

    def delete(self, obj: Object, wait: bool = True, **query: str) -> None:
        __tracebackhide__ = True
        self.api.delete(*address(obj), **query)
        if wait:
            self.wait_gone(obj)

    def wait_ready(self, obj: Object, timeout: float = TIMEOUT) -> Object:
        __tracebackhide__ = True
        return self.wait_until(obj, objects.is_ready, "to be Ready", timeout)

    def wait_reason(self, obj: Object, reason: str, timeout: float = TIMEOUT) -> Object:
        __tracebackhide__ = True
        return self.wait_until(
            obj, lambda o: objects.reason(o) == reason, f"to say {reason}", timeout
        )

    def wait_until(
        self, obj: Object, check: Callable[[Object], object], what: str, timeout: float = TIMEOUT
    ) -> Object:
        __tracebackhide__ = True
        return objects.wait_until(
            self.api, obj, lambda o: check(o) or self._fail_if_crashed(), what, timeout
        )

    def _fail_if_crashed(self) -> bool:
        """Cuts a wait short that no operator is left to end, or that a bad request has doomed."""
        __tracebackhide__ = True
        for account in self._accounts:
            account.judge()
        operators = [server for server in self.servers if isinstance(server, Operator)]
        if not any(operator.running for operator in operators):
            for operator in operators:
                operator.judge_exit()
        return False

    def wait_gone(self, obj: Object, timeout: float = TIMEOUT) -> None:
        __tracebackhide__ = True
        objects.wait_gone(self.api, obj, timeout)

    def secret(self, obj: Object) -> dict[str, str]:
        """The decoded Secret of a Slice or SliceBinding, or a Secret itself."""
        return objects.read_secret(self.api, obj)

    def connect(self, login: Object, **parameters: object) -> Connection:
        """Logs in as a Slice or SliceBinding, or with a Secret's decoded keys."""
        return objects.log_in(login if "uri" in login else self.secret(login), **parameters)

    def sql(
        self, login: Object, sql: Statement, arguments: Sequence[object] | None = None
    ) -> list[Any]:
        """Runs one statement on a new connection."""
        with self.connect(login) as connection:
            return rows(connection, sql, arguments)

    def events(self, obj: Object) -> list[Object]:
        return self.api.list("Event", fieldSelector=f"involvedObject.uid={obj['metadata']['uid']}")

    def requests(
        self, verbs: Sequence[str] = (), resource: str | None = None, since: Mark | None = None
    ) -> list[Request]:
        """The operator's requests in this test, or since a `cluster.audit.mark()`."""
        return self.cluster.audit.requests(installation.USER, verbs, resource, since or self._start)

    def writes(self, since: Mark | None = None) -> list[Request]:
        """The operator's writes, Lease renewals aside."""
        return [r for r in self.requests(WRITES, since=since) if r.resource != "leases"]

    def close(self) -> None:
        self._exits.close()

    def _operator_objects(self) -> list[Object]:
        kinds = ("Lease", "ConfigMap", "Secret")
        return [obj for kind in kinds for obj in self.api.list(kind, installation.NAMESPACE)]

    def _remove(self, obj: Object) -> None:
        try:
            self.api.delete(*address(obj))
            if obj["metadata"].get("finalizers"):
                self.patch(obj, metadata={"finalizers": None})
        except ApiError as error:
            if error.code not in (404, 409):
                raise

    def _clear_cluster(self) -> None:
        """Runs once the operators have stopped, so nothing that it removes comes back."""

        def cleared() -> bool:
            remaining = [obj for kind in KINDS for obj in self.api.list(kind)]
            for obj in remaining:
                self._remove(obj)
            return not remaining

        if not cleared():  # thousands take longer than a wait's deadline
            wait_for(cleared, "the test's objects to go")
        leftovers = [o for o in self._operator_objects() if address(o) not in self._installed]
        for obj in [*leftovers, *reversed(self._created)]:
            self._remove(obj)
        for namespace in self._scratch:
            self._finalize(namespace)

    def _finalize(self, name: str) -> None:
        """Spares the namespace controller its call for every kind, which costs more than most tests
        do. What the operator does not watch stays behind in etcd."""
        for kind in ("Secret", "ConfigMap"):
            self.api.request("DELETE", self.api.path(kind, None, name))
        path = f"{self.api.path('Namespace', name)}/finalize"
        with suppress(ApiError):  # then the controller has it in hand
            self.api.request("PUT", path, self.api.get("Namespace", name) | {"spec": {}})
