"""One test's GCP project: its keys, Google's client for it, and what it holds."""

import base64
import json
import math
from typing import Any

from harness.cloud import Cloud
from harness.cloud.wire import Parameters, Refusal
from harness.gcp import client, identity
from harness.gcp.compute.collection import COLLECTIONS
from harness.gcp.compute.networks import DEFAULT, add_default_network
from harness.gcp.gate import GoogleGate
from harness.gcp.identity import Principal
from harness.gcp.store import name_of, path_of
from harness.gcp.wire import PROJECT, Call

REGION = "us-west1"
ZONE = f"{REGION}-a"
CLAIM = "tranche-claim-"
GLOBAL = ("firewalls", "instanceTemplates", "networks", "routes")
KINDS = (
    *COLLECTIONS,
    "buckets",
    "secrets",
    "serviceAccounts",
    "databases",
    "clusters",
    "functions",
    "projectRoles",
)


class Gcp(Cloud[Call]):
    """Empty but for the default network."""

    id = PROJECT
    audience = identity.AUDIENCE

    def __init__(self) -> None:
        super().__init__("gcp")
        self._gate = gate = GoogleGate(
            self.log_path, self._issuer, self.databases, self.clusters, self.quotas, self.capacity
        )
        self._identities, self._project = gate.identities, gate.project
        add_default_network(self._project.compute)
        self.keys = self.new_keys()
        self.admin_token = self._admin_token(PROJECT)
        self.stranger = self._admin_token("elsewhere")
        """The token of an admin of the project "elsewhere", which can have only buckets."""

    def close(self) -> None:
        __tracebackhide__ = True
        self._project.managed.close()
        super().close()

    def venue_spec(self) -> Parameters:
        return {"provider": "gcp", "project": PROJECT, "endpoint": self.endpoint}

    # Identities. Permissions are patterns, and default to the operator's role.

    def _admin_token(self, project: str) -> str:
        admin = Principal("user:admin@example.com", frozenset("*"), project, is_admin=True)
        return self._identities.open_session(admin, math.inf)

    def new_keys(self, *permissions: str, forged: bool = False, **fields: str) -> dict[str, str]:
        """A Secret's data, with the key of a new service account."""
        account = self._identities.new_account(frozenset(permissions) or None)
        key = self._identities.new_key(account, signer=int(forged))
        return {
            "credentials.json": json.dumps(key | {"token_uri": f"{self.endpoint}/token"} | fields)
        }

    def revoke(self, keys: dict[str, str]) -> None:
        del self._identities.keys[json.loads(keys["credentials.json"])["private_key_id"]]

    def token(self, *permissions: str) -> str:
        """For `ask`. Its calls are recorded, and meet faults."""
        account = self._identities.new_account(frozenset(permissions) or None)
        return self._identities.open_session(account, identity.HOUR)

    def trust(self, subject: str) -> None:
        """Gives the operator's role to the subject of workload identity tokens itself."""
        self._identities.workloads[subject] = Principal(identity.workload_member(subject))

    def service_account(self, subject: str) -> str:
        """The address of a new one that has the operator's role, and that `subject` may act as."""
        account = self._identities.new_account(None)
        email = identity.address(account)
        self._identities.impersonated[email] = (identity.workload_member(subject), account)
        return email

    def secrets(self) -> list[str]:
        return list(self._identities.issued)

    def shorten_sessions(self, seconds: float) -> None:
        self._identities.session_seconds = seconds

    def expire_sessions(self) -> None:
        with self._gate.lock:
            self._identities.expire_sessions()

    # Looking, and acting as someone else

    def ask(self, method: str, token: str | None = None, **parameters: Any) -> Parameters:
        """Calls through Google's client, or raises a Failure. An admin's operation is awaited."""
        if method.startswith("compute."):
            parameters.setdefault("project", PROJECT)
        result = client.send(
            self.endpoint, self.admin_token if token is None else token, method, parameters
        )
        if (
            token is None
            and result.get("kind") == "compute#operation"
            and "operation" not in parameters
        ):
            result = self.poll(result)
            for error in result.get("error", {}).get("errors", []):
                raise client.Failure(result["httpErrorStatusCode"], error["code"], error["message"])
        return result

    def poll(self, operation: Parameters) -> Parameters:
        method, parameters = client.look_at(operation)
        return self.ask(method, **parameters)

    def act(self, resource: Parameters, verb: str, **parameters: Any) -> Parameters:
        """Calls a method of one of Compute Engine's resources."""
        kind, collection = resource["kind"].partition("#")[2], resource["selfLink"].split("/")[-2]
        methods = COLLECTIONS[collection].resources or (collection,)
        by_resource = verb == "setDeletionProtection" or (
            verb == "setLabels" and kind != "instance"
        )
        named = {"resource" if by_resource else kind: resource["name"], **client.place_of(resource)}
        return self.ask(f"compute.{methods[-('region' in named)]}.{verb}", **named, **parameters)

    def insert(self, collection: str, body: Parameters, **place: str) -> Parameters:
        """Makes one of Compute Engine's resources, and reads it."""
        methods = COLLECTIONS[collection].resources or (collection,)
        made = self.ask(f"compute.{methods[-('region' in place)]}.insert", body=body, **place)
        kind = f"compute#{COLLECTIONS[collection].kind}"
        return self.act(
            made | {"kind": kind, "selfLink": made["targetLink"], "name": body["name"]}, "get"
        )

    def all(self, kind: str) -> list[Parameters]:
        """Those of one of KINDS, but for claims, the default network and Google's own routes.

        A bucket or a secret has its `bindings` too, a secret its `value`, and a group `endpoints`.
        A function has its `bindings` and `files`.
        """
        if kind not in COLLECTIONS:
            return self._outside_compute(kind)
        if kind in GLOBAL:
            found = self._pages(f"compute.{kind}.list", "items")
        else:
            scopes = self._pages(f"compute.{kind}.aggregatedList", "items")
            found = [resource for scope in scopes for resource in scope.get(kind, [])]
        if kind == "networkEndpointGroups":
            found = [group | {"endpoints": self._endpoints(group)} for group in found]
        return [resource for resource in found if not _comes_by_itself(resource)]

    def one(self, kind: str, name: str = "") -> Parameters:
        """The only resource of a kind, or the only one with this in its name."""
        __tracebackhide__ = True
        every = self.all(kind)
        found = [each for each in every if name in name_of(each["name"])]
        assert len(found) == 1, f"{len(found)} {kind} match among {[e['name'] for e in every]}"
        return found[0]

    def inventory(self) -> dict[str, list[Parameters]]:
        return {kind: found for kind in KINDS if (found := self.all(kind))}

    def claims(self) -> list[Parameters]:
        return [secret for secret in self._secrets() if name_of(secret["name"]).startswith(CLAIM)]

    def _pages(self, method: str, field: str, **parameters: Any) -> list[Parameters]:
        found: list[Parameters] = []
        while True:
            page = self.ask(method, **parameters)
            items = page.get(field, [])
            found += items.values() if isinstance(items, dict) else items
            if "nextPageToken" not in page:
                return found
            parameters["pageToken"] = page["nextPageToken"]

    def _endpoints(self, group: Parameters) -> list[Parameters]:
        method = "compute.networkEndpointGroups.listNetworkEndpoints"
        found = self._pages(
            method, "items", networkEndpointGroup=group["name"], body={}, **client.place_of(group)
        )
        return [each["networkEndpoint"] for each in found]

    def _secrets(self) -> list[Parameters]:
        return self._pages(
            "secretmanager.projects.secrets.list", "secrets", parent=f"projects/{PROJECT}"
        )

    def _outside_compute(self, kind: str) -> list[Parameters]:
        if kind == "databases":
            return self._pages("sql.instances.list", "items", project=PROJECT)
        if kind == "clusters":
            method = "container.projects.locations.clusters.list"
            return self._pages(method, "clusters", parent=f"projects/{PROJECT}/locations/-")
        if kind == "functions":
            method = "cloudfunctions.projects.locations.functions.list"
            found = self._pages(method, "functions", parent=f"projects/{PROJECT}/locations/-")
            return list(map(self._whole_function, found))
        if kind == "projectRoles":
            method = "cloudresourcemanager.projects.getIamPolicy"
            body = {"options": {"requestedPolicyVersion": 3}}
            return self._pages(method, "bindings", resource=PROJECT, body=body)
        if kind == "serviceAccounts":
            return self._pages(
                "iam.projects.serviceAccounts.list", "accounts", name=f"projects/{PROJECT}"
            )
        if kind == "buckets":
            return list(
                map(
                    self._whole_bucket,
                    self._pages("storage.buckets.list", "items", project=PROJECT),
                )
            )
        secrets = [each for each in self._secrets() if not name_of(each["name"]).startswith(CLAIM)]
        return list(map(self._whole_secret, secrets))

    def _whole_bucket(self, bucket: Parameters) -> Parameters:
        method = "storage.buckets.getIamPolicy"
        policy = self.ask(method, bucket=bucket["name"], optionsRequestedPolicyVersion=3)
        return bucket | {"bindings": policy.get("bindings", [])}

    def _whole_function(self, function: Parameters) -> Parameters:
        service = function["serviceConfig"].get("service")
        method = "run.projects.locations.services.getIamPolicy"
        policy = self.ask(method, resource=service) if service else {}
        files = self._project.uploads[function["buildConfig"]["source"]["storageSource"]["object"]]
        return function | {"bindings": policy.get("bindings", []), "files": files}

    def _whole_secret(self, secret: Parameters) -> Parameters:
        methods, name = "secretmanager.projects.secrets", secret["name"]
        policy = self.ask(
            f"{methods}.getIamPolicy", resource=name, options_requestedPolicyVersion=3
        )
        try:
            latest = self.ask(f"{methods}.versions.access", name=f"{name}/versions/latest")
            value = base64.b64decode(latest["payload"]["data"]).decode()
        except client.Failure:
            value = None
        return secret | {"bindings": policy.get("bindings", []), "value": value}

    # Things that are there beforehand

    def image(self, family: str = "ubuntu-2404-lts-amd64", project: str = "ubuntu-os-cloud") -> str:
        """The path of a family's newest image."""
        newest = self.ask("compute.images.getFromFamily", project=project, family=family)
        return path_of(newest["selfLink"])

    def publish_images(self) -> None:
        """Gives every family a newer one."""
        self._project.releases += 1

    def certificate(self, region: str = REGION) -> str:
        return path_of(
            self.insert("sslCertificates", {"name": "example"}, region=region)["selfLink"]
        )

    # Faults

    def _failure(self, call: Call, code: str, status: int) -> Refusal:
        if code:
            return Refusal(code, "Refused.", status or 400)
        code = "backendError" if call.has_reasons else "UNAVAILABLE"
        return Refusal(
            code, f"Internal error. Please try again. (Code: '{call.time}')", status or 503
        )

    def _throttled(self, call: Call) -> Refusal:
        code = "rateLimitExceeded" if call.has_reasons else "RESOURCE_EXHAUSTED"
        return Refusal(code, "Rate Limit Exceeded", 403 if call.service == "compute" else 429)

    def quota(self, collection: str, limit: int) -> None:
        """An insert's operation fails while there are that many, with the default ones."""
        self._project.limits[collection] = limit

    def cut_off(self, *scopes: str) -> None:
        """Aggregated lists report just these, such as "zones/us-west1-a", as unreachable."""
        self._project.unreachable = set(scopes)


def _comes_by_itself(resource: Parameters) -> bool:
    in_default = DEFAULT in (resource["selfLink"], resource.get("network"))
    return resource["name"].startswith("default-route-") or (
        in_default and "default" in resource["name"]
    )
