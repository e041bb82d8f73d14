"""The limits of docs/limits.md on users' files. Each command runs under a cap on processor time and
memory, which work that grew with the square of its input would break many times over.

tests/unit/test_limits.c has those on replies.
"""

import json
import re
from functools import cache
from itertools import product

import pytest

from harness.operator import SANITIZER_ENV, SANITIZER_REPORT
from harness.paths import BINARY
from harness.process import run
from test_validate import BARE

MEBIBYTE = 1 << 20
PROVIDERS = ["aws", "azure", "gcp"]
TCP_PORTS = [{"port": 2 * n + 1, "proto": "tcp"} for n in range(1000)]


@cache
def is_sanitized():
    return re.search(rb"__[at]san_init", BINARY.read_bytes()) is not None


def capped(*arguments, seconds, mebibytes):
    """A sanitizer gets four times as much of each."""
    if is_sanitized():
        # It reserves terabytes of addresses, so only it can cap its memory.
        caps = [f"--cpu={4 * seconds}"]
    else:
        caps = [f"--cpu={seconds}", f"--data={mebibytes * MEBIBYTE}"]
    env = {"ASAN_OPTIONS": f"hard_rss_limit_mb={4 * mebibytes}:quarantine_size_mb=1"}
    command = ["prlimit", "--core=0", *caps, BINARY, *arguments]
    result = run(command, env=SANITIZER_ENV | env, check=False, timeout=280)
    assert result.returncode >= 0, f"it broke a cap: {result.stderr[-1000:]}"
    assert not SANITIZER_REPORT.search(result.stderr), result.stderr[-10_000:]
    assert "rss limit" not in result.stderr
    return result


@pytest.fixture
def validate(tmp_path):
    def call(content, provider="aws", **caps):
        path = tmp_path / "edge.yaml"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return capped("validate", *(["--simulate", provider] if provider else []), path, **caps)

    return call


def assert_refused(result, pattern):
    assert result.returncode == 1
    assert re.search(pattern, result.stderr), result.stderr[:1000]


def long(*values, name):
    return pytest.param(*values, id=name, marks=pytest.mark.long)


def numbered(amount, body, prefix="a"):
    return {f"{prefix}{n}x": body for n in range(amount)}


def blueprint(tags=None, networking=None, **sections):
    """A folder, a network, a subnet and an image, with these beside them."""
    return {
        "location": {
            "region": {"home": {"country": "USA", "area": "northwest"}},
            "folder": {"main": {"region": "home", "tags": tags or {}}},
        },
        "networking": {
            "network": {"core": {"range": "10.8.0.0/16"}},
            "subnet": {"apps": {"range": "10.8.0.0/17"}},
            **(networking or {}),
        },
        "compute": {"image": {"linux": {"os": "debian-12"}}, **sections.pop("compute", {})},
        **sections,
    }


def disks(objects, count, **properties):
    return {"disk": numbered(objects, {"size": "10 GB", "count": count, **properties})}


def machines(objects, count, **nic):
    vm = {"count": count, "cores": 2, "image": "linux", "nics": {"main": {"subnet": "apps", **nic}}}
    return {"vm": numbered(objects, vm, "vm")}


def firewall(peers, ports, **networking):
    """One named `wall`, which admits each port from each peer."""
    rules = [
        {"protocols": "odd", "from": f"192.168.{n // 256}.{n % 256}", "to": "self"}
        for n in range(peers)
    ]
    return {
        "protocol": {"odd": {"ports": TCP_PORTS[:ports]}},
        "firewall": {"wall": {"rules": rules}},
        **networking,
    }


def walled_subnets(count):
    return {"apps": {"count": count, "range": "10.8.((count)).0/24", "firewall": "wall"}}


def repeated(variable, times, objects=1):
    secret = {"value": "((text))" * times}
    return blueprint(
        variables={"text": {"default": variable}}, security={"secret": numbered(objects, secret)}
    )


def directives(amount, prefix):
    return "".join(f"%TAG !a{n}! {prefix}\n" for n in range(amount)) + "---\n"


def merges(depth, keys):
    return "{<<: " * depth + json.dumps(numbered(keys, None)) + "}" * depth


def laughs(levels):
    return "a0: &a0 ha\n" + "".join(
        f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}*a{n}]\n" for n in range(levels)
    )


def cross_references(count):
    return {
        "disk": {
            "first": {"size": "10 GB", "count": 1000},
            "second": {"size": "10 GB", "count": count, "depends_on": "first"},
        }
    }


# Past a limit

EXCESSES = {
    "size": (lambda: BARE + "#" * (4 * MEBIBYTE), "larger than 4 MiB"),
    "depth": (lambda: "a: " + "[" * MEBIBYTE, "nested too deeply; the limit is 100"),
    "aliases": (lambda: laughs(30), "aliases expand to too much: over 16 MiB"),
    "directives": (lambda: directives(200_000, "a") + "a", "%TAG .* 1000 bytes"),
    "tag-prefix": (
        lambda: directives(1, "a" * MEBIBYTE) + "- !a0!b c\n" * 200_000,
        "%TAG .* 1000 bytes",
    ),
    "key": (lambda: blueprint(storage={"disk": {"a" * 101: {}}}), "1 to 100 characters"),
    "count": (lambda: blueprint(storage=disks(1, 10**9)), "count: .* 1000"),
    "objects": (lambda: blueprint(storage=disks(2000, 1000)), "the limit is 10000"),
    "text": (lambda: repeated("a" * MEBIBYTE, 10_000), "longer than 1 MiB"),
    "expansion": (
        lambda: blueprint(storage=disks(9, 1000, tags={"a": "b" * 100_000})),
        "larger than 64 MiB",
    ),
    "ports-and-peers": (
        lambda: blueprint(networking=firewall(1000, 1000, subnet=walled_subnets(1))),
        "wall: rules: .* more than 5000 pairs",
    ),
    "two-firewalls": (
        lambda: blueprint(
            networking=firewall(
                1, 1000, subnet={"apps": {"range": "10.8.0.0/17", "firewall": "any"}}
            )
            | {
                "firewall": {
                    "wall": {"rules": [{"protocols": "odd", "to": "self"}] * 5},
                    "any": {"rules": [{"to": "self"}] * 1000},
                }
            },
            compute=machines(1, 1, firewall="wall"),
        ),
        "wall: rules: .* more than 5000 pairs",
    ),
}
# Each has to do much work before it can know.
SLOW_EXCESSES = {
    "values": (lambda: "[" + "{}," * 1_300_000 + "]", "more than 500000 values"),
    "merges": (lambda: merges(90, 50_000), "more than 500000 values"),
    "variables": (lambda: repeated("a" * MEBIBYTE, 1, 9000), "larger than 64 MiB"),
    "references": (lambda: blueprint(storage=cross_references(999)), "more than 300000 references"),
    "firewalls": (
        lambda: blueprint(networking=firewall(5, 1000, subnet=walled_subnets(250))),
        "more than 200000 rules and ports",
    ),
    "tags": (
        lambda: blueprint(numbered(20_000, "a"), storage=disks(9, 1000)),
        "main: tags: .* more than 1000000 tags",
    ),
}


@pytest.mark.parametrize(("make", "message"), EXCESSES.values(), ids=EXCESSES)
def test_a_file_past_a_limit_is_refused_at_once(validate, make, message):
    result = validate(make(), seconds=1, mebibytes=64)
    assert_refused(result, rf"edge.yaml:\d+:\d+: .*{message}")


@pytest.mark.long
@pytest.mark.parametrize(("make", "message"), SLOW_EXCESSES.values(), ids=SLOW_EXCESSES)
def test_a_file_is_refused_once_it_reaches_a_limit(validate, make, message):
    result = validate(make(), seconds=15, mebibytes=400)
    assert_refused(result, rf"edge.yaml:\d+:\d+: .*{message}")


def test_a_file_with_no_end_is_refused():
    result = capped("validate", "/dev/zero", seconds=1, mebibytes=64)
    assert_refused(result, "/dev/zero:1:1: it is larger than 4 MiB")


@pytest.mark.parametrize(
    ("start", "size", "message"),
    [(b"[" + b"{}," * 4_000_000, 0, "more than 8000000 values"), (b"", 257 * MEBIBYTE, "256 MiB")],
    ids=["values", "size"],
)
def test_a_snapshot_past_a_limit_is_refused_at_once(tmp_path, start, size, message):
    (tmp_path / "edge.yaml").write_text(BARE)
    with (tmp_path / "venue.json").open("wb") as snapshot:
        snapshot.write(start)
        snapshot.truncate(size or None)
    arguments = [tmp_path / "edge.yaml", "--simulate=aws", "--snapshot", snapshot.name]
    assert_refused(capped("plan", *arguments, seconds=1, mebibytes=64), f"venue.json: .*{message}")


# Within the limits


def foreign_documents(amount):
    return "--- {apiVersion: v1, kind: A}\n" * amount


def anchors_then_documents(amount):
    anchors = ",".join(f"&a{n} 1" for n in range(amount))
    return f"{{apiVersion: v1, kind: A, a: [{anchors}]}}\n" + "---\n" * 2 * amount


def presets(amount):
    spec = {
        "venue": "a",
        "valuesFrom": [{"secretRef": {"name": "a"}}],
        "variables": numbered(amount, {}),
        "presets": {"venue": numbered(amount, {})},
    }
    head = {"apiVersion": "tranche.dev/v1alpha1", "kind": "Blueprint", "metadata": {"name": "a"}}
    return {**head, "spec": spec}


def colliding_names(length):
    """They all have the same hash in GLib's tables."""
    return {"variables": {"".join(parts): {} for parts in product(["ab", "bA"], repeat=length)}}


def chain(length):
    links = {f"a{n}": {"size": "10 GB", "depends_on": f"a{n + 1}"} for n in range(length)}
    return blueprint(storage={"disk": {**links, f"a{length}": {"size": "10 GB"}}})


@pytest.mark.parametrize(
    ("make", "verdict"),
    [
        pytest.param(lambda: foreign_documents(10_000), "10000 skipped", id="documents"),
        pytest.param(lambda: presets(3000), r"\d+ faults", id="presets"),
        long(lambda: foreign_documents(130_000), "130000 skipped", name="most-documents"),
        long(lambda: presets(100_000), r"\d+ faults", name="most-presets"),
        long(lambda: anchors_then_documents(150_000), "1 skipped", name="anchors"),
        long(lambda: "[" + "{}," * 499_000 + "]", "1 fault", name="values"),
        long(lambda: colliding_names(16), " 0 faults", name="colliding-names"),
        long(lambda: chain(9990), " 0 faults", name="chain"),
    ],
)
def test_a_large_file_is_read_within_the_caps(validate, request, make, verdict):
    caps = (8, 400) if request.node.get_closest_marker("long") else (1, 64)
    result = validate(make(), provider=None, seconds=caps[0], mebibytes=caps[1])
    assert re.search(verdict, result.stdout), result.stderr[:1000]


def test_a_check_takes_no_time_to_seal_passwords(validate):
    database = {"count": 200, "engine": "postgres", "version": 16, "subnets": "apps"}
    subnets = {"subnet": {"apps": {"count": 2, "range": "10.8.((count)).0/24"}}}
    content = blueprint(networking=subnets, managed={"database": {"orders": database}})
    result = validate(content, seconds=1, mebibytes=64)
    assert " 0 faults" in result.stdout, result.stderr[:1000]


MEMBERS = {"firewall": {"wall": {"rules": [{"from": "self", "to": "self"}]}}}
LARGEST = {
    "disks": lambda: blueprint(storage=disks(10, 999)),
    "chain": lambda: chain(9990),
    "references": lambda: blueprint(storage=cross_references(299)),
    "machines": lambda: blueprint(compute=machines(10, 999)),
    "members": lambda: blueprint(networking=MEMBERS, compute=machines(10, 999, firewall="wall")),
    "guarded-machines": lambda: blueprint(
        networking=firewall(1, 50), compute=machines(10, 999, firewall="wall")
    ),
    "firewalls": lambda: blueprint(networking=firewall(1, 50, subnet=walled_subnets(250))),
}


@pytest.mark.long
@pytest.mark.parametrize("provider", PROVIDERS)
@pytest.mark.parametrize("make", LARGEST.values(), ids=LARGEST)
def test_the_largest_blueprints_are_planned_within_the_caps(validate, make, provider):
    result = validate(make(), provider, seconds=15, mebibytes=700)
    assert " 0 faults" in result.stdout, result.stderr[:1000]
