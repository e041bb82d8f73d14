"""A cluster's objects, saved and put back with their UIDs, generations and status.

The API server gives each new object a UID of its own, so they go straight into its etcd.
"""

import base64
import json
import ssl
from contextlib import closing, contextmanager
from http.client import HTTPSConnection

from harness.api import address
from harness.installation import NAMESPACE
from harness.objects import secret_manifest
from harness.waiting import wait_for
from harness.world import KINDS

# Owners come before what they own, or the garbage collector would take that.
ORDER = ("Namespace", *reversed(KINDS), "ServiceAccount", "RoleBinding", "ConfigMap", "Secret")
# Claims name a cluster and a pool's members by the UIDs of these.
IDENTITY = ("kube-system", NAMESPACE)


def _everything(api):
    return [obj for kind in ORDER for obj in api.list(kind)]


def addresses(api):
    return {address(obj) for obj in _everything(api)}


def _lean(obj):
    """Only server-side apply reads who wrote which field."""
    metadata = obj["metadata"]
    del metadata["resourceVersion"]
    managers = metadata.pop("managedFields", [])
    if applied := [each for each in managers if each["operation"] == "Apply"]:
        metadata["managedFields"] = applied
    return obj


def _identity(api):
    return [_lean(api.get("Namespace", name)) for name in IDENTITY]


def save(api, since):
    """The cluster's identity, and what is new since `addresses`."""
    new = [o for o in _everything(api) if address(o) not in since and address(o)[1] != "default"]
    return [*_identity(api), *map(_lean, new)]


def of_kind(objects, *kinds):
    return [obj for obj in objects if obj["kind"] in kinds]


def renew_secret(objects, reference, data):
    """Gives a saved Secret the credentials of today's server."""
    wanted = ("Secret", reference["name"], reference["namespace"])
    (secret,) = (obj for obj in objects if address(obj) == wanted)
    secret["data"] = secret_manifest(data=data, **reference)["data"]


def _put(cluster, objects):
    api, etcd, admin = cluster.api, cluster.etcd, cluster.apiserver.admin
    tls = ssl.create_default_context(cafile=cluster.authority.certificate)
    tls.load_cert_chain(admin.certificate, admin.key)
    with closing(HTTPSConnection(etcd.host, etcd.port, context=tls, timeout=60)) as connection:
        for obj in objects:
            kind, name, namespace = address(obj)
            group = "tranche.dev" if kind in KINDS else None
            parts = ("/registry", group, api.resource(kind).plural, namespace, name)
            entry = {"key": "/".join(filter(None, parts)), "value": json.dumps(obj)}
            encoded = {key: base64.b64encode(text.encode()).decode() for key, text in entry.items()}
            connection.request("POST", "/v3/kv/put", json.dumps(encoded))
            reply = connection.getresponse()
            said = reply.read()
            assert reply.status == 200, said


def _is_cached(api, obj):
    kind, _, namespace = address(obj)
    listed = api.list(kind, namespace, resourceVersion="0")
    return obj["metadata"]["uid"] in (each["metadata"]["uid"] for each in listed)


@contextmanager
def restored(world, objects):
    """The cluster is the one that they were saved from. Leaving it ends the world."""
    own_identity = _identity(world.api)
    names = {each["metadata"]["name"] for each in of_kind(objects, "Namespace")} - set(IDENTITY)
    # The deletion of an earlier test's would take these objects along.
    wait_for(lambda: not any(world.api.find("Namespace", n) for n in names), "them to go", 120)
    _put(world.cluster, objects)
    try:
        wait_for(lambda: all(_is_cached(world.api, obj) for obj in objects), "the objects to show")
        yield
    finally:
        try:
            world.close()
        finally:
            _put(world.cluster, own_identity)
            for name in names:
                world.api.delete("Namespace", name)
