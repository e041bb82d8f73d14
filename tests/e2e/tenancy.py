"""Steps that the tests of SharedServices, Slices and SliceBindings have in common."""

import json
from concurrent.futures import ThreadPoolExecutor

import psycopg
import pytest

from harness.api import address
from harness.installation import NAMESPACE
from harness.objects import condition, reason
from harness.waiting import wait_for
from harness.world import unique

LEASE = ("Lease", "tranche", NAMESPACE)


def plan(name="default", parameters=None, **fields):
    """A plan with schema isolation, the quicker kind, unless `parameters` says otherwise."""
    return {"name": name, "parameters": {"isolation": "schema", **(parameters or {})}, **fields}


def offer(world, *instances, plans=None, **spec):
    """A Ready SharedService."""
    return world.wait_ready(world.service(*instances, plans=plans or [plan()], **spec))


def offer_places(world, server, count, **spec):
    return offer(world, world.instance(server, maxSlices=count), **spec)


def offer_zones(world, *servers, **spec):
    """Instances pg-1, pg-2 and so on, for `on` to choose from."""
    names = (f"pg-{number}" for number in range(1, len(servers) + 1))
    instances = [
        world.instance(server, name, labels={"zone": name})
        for server, name in zip(servers, names, strict=True)
    ]
    return offer(world, *instances, **spec)


def on(instance):
    return {"matchLabels": {"zone": instance}}


def edit_instance(world, service, index=0, **fields):
    instances = world.get(service)["spec"]["instances"]
    instances[index].update(fields)
    return world.patch(service, spec={"instances": instances})


def name_of(obj):
    return obj["metadata"]["name"]


def message(obj):
    return condition(obj)["message"]


def at_once(make, items):
    with ThreadPoolExecutor(20) as pool:
        return list(pool.map(make, items))


def filled(world, service, name="", **spec):
    """A Ready Slice with data in it, for `has_data` to find."""
    made = world.wait_ready(world.slice(service, name, **spec))
    world.sql(made, "CREATE TABLE items AS SELECT 7 AS n")
    return made


def has_data(world, login):
    """Logs in, which must work, and looks for what `filled` left."""
    try:
        return world.sql(login, "SELECT n FROM items") == [7]
    except psycopg.errors.UndefinedTable:
        return False


def assert_locked_out(world, login):
    with pytest.raises(psycopg.OperationalError, match="FATAL"):
        world.connect(login)


def secret_of(world, obj):
    """The Secret object that has the name of a Slice or SliceBinding, or None."""
    return world.api.find("Secret", name_of(obj), obj["metadata"]["namespace"])


def tenants(server):
    """The Slice name and state in each tenant's mark, sorted."""
    comments = server.sql(
        "SELECT shobj_description(oid, 'pg_authid') FROM pg_roles WHERE rolname ~ '^t_'"
    )
    marks = (json.loads(text[text.index("{") :]) for text in comments if "{" in (text or ""))
    return sorted((mark["name"], mark["state"]) for mark in marks if "state" in mark)


def records(world):
    """The names of the Slices whose retained data the cluster has a record of."""
    found = world.api.list("ConfigMap", NAMESPACE)
    return [each["data"]["slice"] for each in found if "slice" in each.get("data", {})]


def traces(server):
    """The roles and databases of tenants, marked or not, whole or half dropped."""
    return server.sql(
        "SELECT name FROM (SELECT rolname FROM pg_roles UNION ALL SELECT datname FROM pg_database)"
        " AS things (name) WHERE name ~ '^(t_|tranche_gone)' ORDER BY 1"
    )


def _wait_not_ready(world, obj, wanted, beside):
    __tracebackhide__ = True
    found = world.wait_reason(obj, wanted)
    seen = {each["type"]: each["status"] for each in found["status"]["conditions"]}
    assert seen == {"Ready": "False", beside: "True"}
    return found


def wait_stalled(world, obj, wanted):
    return _wait_not_ready(world, obj, wanted, "Stalled")


def wait_reconciling(world, obj, wanted):
    return _wait_not_ready(world, obj, wanted, "Reconciling")


def wait_message(world, obj, text):
    __tracebackhide__ = True
    return world.wait_until(
        obj, lambda o: text in condition(o).get("message", ""), f"to mention {text}"
    )


def wait_capacity(world, service, **figures):
    __tracebackhide__ = True
    return world.wait_until(
        service,
        lambda o: condition(o) and figures.items() <= o["status"].get("capacity", {}).items(),
        f"to count {figures}",
    )


def wait_reasons(world, kind, timeout=120, **counts):
    """Waits until the namespace's objects have exactly these reasons, and groups them by reason.

    One whose status does not describe its present spec counts as Unseen.
    """
    __tracebackhide__ = True
    seen = {}

    def check():
        groups = {}
        for obj in world.api.list(kind, world.namespace):
            groups.setdefault(reason(obj) or "Unseen", []).append(obj)
        seen.clear()
        seen.update({word: len(group) for word, group in groups.items()})
        return seen == counts and groups

    return wait_for(check, lambda: f"{counts}, but there are {seen}", timeout)


def recheck(world, obj):
    """Asks for a pass and waits for its end. For a SharedService, that reads each instance."""
    __tracebackhide__ = True
    token = unique("check")
    world.annotate(obj, "tranche.dev/reconcile", token)
    return world.wait_until(
        obj, lambda o: o["status"].get("lastHandledReconcile") == token, "to be checked"
    )


def lead(world, **options):
    """An operator with the default Lease, which outlasts the stalls of a heavy test."""
    operator = world.operator(**{"lease_duration": None, **options})
    operator.wait_leader()
    return operator


def expire(world, operator):
    """Spares the other replicas the wait for the Leases of one that is dead or paused."""
    identity = operator.identity()
    # The leader's goes last, as in a clean stop.
    for lease in reversed(world.api.list("Lease", NAMESPACE)):
        if lease["spec"].get("holderIdentity") == identity and "renewTime" in lease["spec"]:
            world.api.delete(*address(lease))


def crash(world, operator):
    operator.kill()
    expire(world, operator)


def forbid_secrets(world):
    """A ResourceQuota, in effect on return, that leaves the test's namespace no Secret."""
    metadata = {"name": "no-secrets", "namespace": world.namespace}
    quota = {"kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": {"secrets": "0"}}}
    return world.wait_until(world.create(quota), lambda o: o["status"].get("used"), "to count", 90)


def export(obj):
    """As a backup has it."""
    kept = ("name", "namespace", "labels", "annotations")
    metadata = {key: value for key, value in obj["metadata"].items() if key in kept}
    return {key: value for key, value in obj.items() if key != "status"} | {"metadata": metadata}
