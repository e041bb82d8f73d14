"""One reading of the cluster, and the words for what is found wrong."""

import base64
import hashlib
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from harness.installation import NAMESPACE
from tenancy import name_of


class Promise(str, Enum):
    CONVERGENCE = "it converges with no person"
    NO_LEAK = "nothing leaks"
    NO_DUPLICATE = "nothing is made twice"
    BYSTANDERS = "what is not ours is never changed"
    SECRETS = "a published Secret works"
    ISOLATION = "a tenant reaches only its own data"
    CAPACITY = "no Slice is published beyond capacity"
    DATA = "data is kept"
    REST = "at rest, nothing is written"


@dataclass(frozen=True, order=True)
class Violation:
    promise: Promise
    detail: str

    def __str__(self):
        return f"  {self.promise.value}: {self.detail}"


def digest(length, *parts):
    """As under "Stored formats" in docs/architecture.md."""
    return hashlib.sha256("".join(f"{part}\0" for part in parts).encode()).hexdigest()[:length]


def title(obj):
    return f"{obj['kind']}/{name_of(obj)}"


def status(obj):
    return obj.get("status", {})


def is_going(obj):
    return "deletionTimestamp" in obj["metadata"]


class Sight:
    """Each kind is listed when it is first needed."""

    def __init__(self, world):
        self._api, self.namespace = world.api, world.namespace
        self.contents, self.inventories = {}, {}
        """The checker fills these in, by Host and by Estate."""

    def _by_name(self, kind, namespace=None):
        return {name_of(each): each for each in self._api.list(kind, namespace)}

    @cached_property
    def services(self):
        return self._by_name("SharedService")

    @cached_property
    def slices(self):
        return self._by_name("Slice", self.namespace)

    @cached_property
    def bindings(self):
        return self._by_name("SliceBinding", self.namespace)

    @cached_property
    def blueprints(self):
        return self._api.list("Blueprint")

    @cached_property
    def records(self):
        """By the name of the Slice whose data is retained."""
        found = self._api.list("ConfigMap", NAMESPACE, labelSelector="tranche.dev/record")
        return {each["data"]["slice"]: each["data"] for each in found}

    @cached_property
    def secrets(self):
        """The published ones, decoded, by the title of their owner."""
        found = self._api.list("Secret", self.namespace, labelSelector="tranche.dev/published")
        return {
            each["metadata"]["annotations"]["tranche.dev/owner"]: {
                key: base64.b64decode(value).decode() for key, value in each["data"].items()
            }
            for each in found
        }

    def holders(self):
        return [*self.slices.values(), *self.bindings.values()]

    def slice_of(self, holder):
        """None for a SliceBinding whose Slice is not there."""
        return holder if holder["kind"] == "Slice" else self.slices.get(holder["spec"]["slice"])

    def slices_of(self, service):
        return [s for s in self.slices.values() if s["spec"]["service"] == name_of(service)]

    def instance(self, holder):
        """The entry in `spec.instances` that its status names, or {}."""
        service = self.services.get((self.slice_of(holder) or {}).get("spec", {}).get("service"))
        listed = service["spec"].get("instances", []) if service else []
        return next((each for each in listed if each["name"] == status(holder).get("instance")), {})
