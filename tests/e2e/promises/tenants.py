"""The promises about tenants, judged from each server's contents and by logging in."""

import re
import secrets
from collections import Counter, defaultdict
from dataclasses import dataclass
from string import ascii_lowercase

from harness.objects import is_ready
from promises.sight import Promise, Violation, digest, is_going, status, title
from service_support import KEY, succeeds
from tenancy import name_of

NAMES_A_TENANT = re.compile("[0-9a-f]{16}")
VARIES = re.compile(r"[0-9a-f]{8,}|\d{4,}|(?<=_)[a-d]\b")


class Host:
    """A server that is watched. `foreign` are the lines of its contents that are not Tranche's."""

    def __init__(self, driver, places, proxy):
        self.driver, self.places, self.proxy = driver, places, proxy
        self.foreign = driver.contents()


@dataclass
class _Written:
    slice_: dict
    values: set
    """The last that was acknowledged, or None, and each that was sent after it."""


def _scope(service):
    return service["spec"].get("scope", ""), name_of(service)


class Tenants:
    def __init__(self, world):
        self._world = world
        self.hosts = []
        self._written = {}
        self._doomed = set()
        self._released = set()

    def _driver(self, service):
        type_ = service["spec"]["type"]
        return next(host.driver for host in self.hosts if host.driver.server.type == type_)

    def write(self, slice_):
        secret = self._world.secret(slice_)
        driver = self._driver(self._world.api.get("SharedService", slice_["spec"]["service"]))
        value = "".join(secrets.choice(ascii_lowercase) for _ in range(12))
        written = self._written.setdefault(name_of(slice_), _Written(slice_, {None}))
        written.values.add(value)
        driver.write(secret, KEY, value)
        written.values = {value}

    def note_deletion(self, slice_):
        policy = slice_["spec"].get("deletionPolicy", status(slice_).get("deletionPolicy"))
        if status(slice_).get("released"):
            service = self._world.api.get("SharedService", slice_["spec"]["service"])
            self._released.add(self._digest(service, name_of(slice_)))
            self._written.pop(name_of(slice_), None)
        elif policy == "Delete":
            self.doom(slice_)
        else:
            self._doomed.discard(name_of(slice_))

    def doom(self, slice_):
        self._written.pop(name_of(slice_), None)
        self._doomed.add(name_of(slice_))

    def _digest(self, service, name):
        return digest(16, *_scope(service), self._world.namespace, name)

    def _lines(self, sight, service, name):
        """Of one tenant, by each Host that has any."""
        mark = self._digest(service, name)
        ours = ((host, lines - host.foreign) for host, lines in sight.contents.items())
        found = {host: [x for x in lines if mark in x] for host, lines in ours}
        return {host: lines for host, lines in found.items() if lines}

    def _entitled(self, sight):
        """The SharedService and the name of each Slice that may have a tenant."""
        wanted = {name: each["service"] for name, each in sight.records.items()}
        wanted |= {name: each["spec"]["service"] for name, each in sight.slices.items()}
        return [(sight.services[s], name) for name, s in wanted.items() if s in sight.services]

    # At every moment

    def harm(self, sight, is_settled):
        for host, lines in sight.contents.items():
            for line in host.foreign - lines:
                yield Violation(Promise.BYSTANDERS, f"{line} has gone")
        yield from self._beyond_capacity(sight)
        yield from self._lost_data(sight)
        for holder in sight.holders():
            if title(holder) in sight.secrets and (is_settled or not _may_be_shut(sight, holder)):
                yield from self._try_secret(sight, holder, is_settled)

    def _beyond_capacity(self, sight):
        taken = Counter(
            host
            for service, name in self._entitled(sight)
            if name in sight.records or f"Slice/{name}" in sight.secrets
            for host in self._lines(sight, service, name)
        )
        for host, count in taken.items():
            if count > host.places:
                yield Violation(Promise.CAPACITY, f"{count} tenants have {host.places} places")

    def _lost_data(self, sight):
        """Retained data cannot be read, but the database or the like must be there."""
        for name, written in self._written.items():
            adopts = "tranche.dev/adopts" in written.slice_["metadata"].get("annotations", {})
            if None in written.values or adopts:
                continue
            service = sight.services[written.slice_["spec"]["service"]]
            found = self._lines(sight, service, name).items()
            if not any(x.startswith(h.driver.data_lines) for h, lines in found for x in lines):
                yield Violation(Promise.DATA, f"no server has the data of {name}")

    def _try_secret(self, sight, holder, is_settled):
        if not (slice_ := sight.slice_of(holder)):
            return
        secret, who = sight.secrets[title(holder)], title(holder)
        driver = self._driver(sight.services[slice_["spec"]["service"]])
        reaches_data = holder is slice_ or driver.bindings_reach_data
        try:
            value = driver.read(secret, KEY) if reaches_data else driver.log_in(secret)
        except Exception as failure:
            yield Violation(Promise.SECRETS, f"that of {who} does not: {failure}")
            return

        written = self._written.get(name_of(slice_))
        others = {v for w in self._written.values() if w is not written for v in w.values}
        if value and value in others:
            yield Violation(Promise.ISOLATION, f"{who} reads another tenant's value")
        elif reaches_data and written and value not in written.values:
            yield Violation(Promise.DATA, f"{who} reads {value}, not one of {written.values}")

        only_reads = is_settled and holder["spec"].get("access") == "ReadOnly"
        if only_reads and succeeds(driver.write, secret, "scribble", "blue"):
            yield Violation(Promise.ISOLATION, f"{who} may only read, and writes")
        for neighbour in _neighbours(sight, slice_):
            if worked := driver.trespass(secret, sight.secrets[title(neighbour)], KEY):
                yield Violation(Promise.ISOLATION, f"{who} gets at {title(neighbour)}: {worked}")

    # Once the operator is done

    def litter(self, sight):
        yield from self._strays(sight)
        for service, name in self._entitled(sight):
            yield from self._surplus(sight, service, name)
        for name in sight.records:
            if name in sight.slices or name in self._doomed:
                yield Violation(Promise.NO_LEAK, f"{name} is recorded as retained")
        for name, written in self._written.items():
            if None not in written.values and name not in sight.slices.keys() | sight.records:
                yield Violation(Promise.DATA, f"nothing records the retained data of {name}")
        served = (
            each for each in sight.holders() if is_ready(each) or status(each).get("released")
        )
        for owner in sight.secrets.keys() - set(map(title, served)):
            yield Violation(Promise.NO_LEAK, f"{owner} has left a Secret")

    def _strays(self, sight):
        known = self._released | {self._digest(*each) for each in self._entitled(sight)}
        realms = {digest(12, *_scope(each)) for each in sight.services.values()}
        for host, lines in sight.contents.items():
            for line in lines - host.foreign:
                if not any(x in line for x in (known if NAMES_A_TENANT.search(line) else realms)):
                    yield Violation(Promise.NO_LEAK, f"{line} belongs to nothing")
            for line in host.driver.loose_ends():
                yield Violation(Promise.NO_LEAK, line)

    def _surplus(self, sight, service, name):
        found, slice_ = self._lines(sight, service, name), sight.slices.get(name)
        if slice_ and status(slice_).get("released"):
            return
        old_copies = sum(
            "movedTo" in each and each["slice"] == f"{sight.namespace}/{name}"
            for each in status(service).get("retained", [])
        )
        has_place = not slice_ or "instance" in status(slice_)
        if len(found) > has_place + old_copies:
            yield Violation(Promise.NO_DUPLICATE, f"{name} is on {len(found)} servers")
        elif has_place and not found:
            yield Violation(Promise.DATA, f"no server has a tenant of {name}")
        elif len(found) == 1:
            ((host, lines),) = found.items()
            kept = host.driver.kept_logins()
            lines = [line for line in lines if kept.isdisjoint(line.split())]
            yield from _surplus_logins(sight, name, self._digest(service, name), lines)

    def stock(self, sight):
        ours = (line for host, lines in sight.contents.items() for line in lines - host.foreign)
        return Counter(VARIES.sub("#", line) for line in ours)


def _may_be_shut(sight, holder):
    """A deletion and a move lock logins while their Secrets are still there."""
    slice_ = sight.slice_of(holder)
    if not slice_ or is_going(slice_) or is_going(holder):
        return True
    return "move" in status(slice_) or sight.instance(holder).get("state") == "Draining"


def _neighbours(sight, slice_):
    def home(each):
        return each["spec"]["service"], status(each).get("instance")

    return [
        each
        for each in sight.slices.values()
        if each is not slice_
        and home(each) == home(slice_)
        and title(each) in sight.secrets
        and not _may_be_shut(sight, each)
    ]


def _surplus_logins(sight, name, mark, lines):
    """A holder has one login, and more only in the overlap of a rotation."""
    holders = {"": sight.slices.get(name, {})} | {
        digest(8, f"{sight.namespace}/{name_of(each)}"): each
        for each in sight.bindings.values()
        if each["spec"]["slice"] == name and is_ready(each)
    }
    letters = defaultdict(set)
    for line in lines:
        for binding, letter in re.findall(mark + r"(?:_([0-9a-f]{8}))?(?:_([a-d])\b)?", line):
            letters[binding].update(letter)
    for binding, found in letters.items():
        if binding not in holders:
            yield Violation(Promise.NO_LEAK, f"{name} has a login {binding} of no SliceBinding")
        elif len(found) > 1 and "overlapEnds" not in status(holders[binding]).get("rotation", {}):
            yield Violation(Promise.NO_DUPLICATE, f"{name} {binding} has logins {sorted(found)}")
