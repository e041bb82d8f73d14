"""What the cluster's objects alone show: whether the operator is done, and has counted right."""

import re
from collections import Counter

from harness.objects import condition, is_ready, reason
from promises.sight import Promise, Violation, is_going, status, title
from service_support import ECHOES
from tenancy import name_of


def _has_cause_to_wait(sight, obj):
    match obj["kind"], reason(obj):
        case "Slice", "NoCapacity":
            return not status(sight.services[obj["spec"]["service"]])["capacity"]["free"]
        case "SliceBinding", "SliceNotFound":
            return not sight.slice_of(obj)
        case "SliceBinding", "SliceNotReady":
            return reason(sight.slice_of(obj) or obj) == "NoCapacity"
    return reason(obj) == "Released"


def _what_is_open(sight, obj):
    asked = obj["metadata"].get("annotations", {})
    if is_going(obj):
        return "is still being deleted"
    if not is_ready(obj):
        return None if _has_cause_to_wait(sight, obj) else "is not Ready"
    if any(key in asked and asked[key] != status(obj).get(echo) for key, echo in ECHOES.items()):
        return "has a request that is not met"
    if obj["kind"] in ("Slice", "SliceBinding"):
        if title(obj) not in sight.secrets:
            return "is Ready with no Secret"
        slice_ = sight.slice_of(obj)
        if not slice_ or status(slice_).get("instance") != status(obj)["instance"]:
            return "has not followed its Slice"
    return "is still moving" if "move" in status(obj) else None


def unsettled(sight):
    for obj in [*sight.services.values(), *sight.holders(), *sight.blueprints]:
        if what := _what_is_open(sight, obj):
            said = f"{reason(obj)}: {condition(obj).get('message')}"
            yield Violation(Promise.CONVERGENCE, f"{title(obj)} {what} ({said})")


def _counts_in_status(service):
    listed = status(service).get("retained", [])
    return {
        "used": status(service).get("capacity", {}).get("used", 0),
        "retained": sum("movedTo" not in each for each in listed),
    }


def _counts_in_metrics(service, samples):
    """They do not tell retained data from a move's old copy."""
    series = re.compile(f'tranche_places{{service="{name_of(service)}",.*state="used"}}')
    return {"used": sum(n for name, n in samples.items() if series.match(name))}


def miscounted(sight, operator=None):
    for name, service in sight.services.items():
        counted = (
            _counts_in_metrics(service, operator.metrics())
            if operator
            else _counts_in_status(service)
        )
        there = {
            "used": sum("instance" in status(each) for each in sight.slices_of(service)),
            "retained": sum(each["service"] == name for each in sight.records.values()),
        }
        if not counted.items() <= there.items():
            yield Violation(Promise.CONVERGENCE, f"{title(service)} counts {counted}, not {there}")


def overbooked(sight):
    for service in sight.services.values():
        # A Slice that is being deleted gives up its place before its status goes.
        staying = (each for each in sight.slices_of(service) if not is_going(each))
        taken = Counter(status(each).get("instance") for each in staying)
        for instance in service["spec"].get("instances", []):
            if (count := taken[instance["name"]]) > instance["maxSlices"]:
                yield Violation(Promise.CAPACITY, f"{count} Slices say {instance['name']}")
