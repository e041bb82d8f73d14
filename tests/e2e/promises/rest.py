"""Whether an operator that is done writes nothing, even when it looks at everything afresh."""

import time
from collections import Counter
from operator import gt

from harness.world import unique
from promises.sight import Promise, Violation
from tenancy import name_of

LOOKS = 3
"""An Event follows its status, and a Venue counts its Blueprints late, so the first look may meet
the last writes to Kubernetes. Those to a server or a cloud have no such excuse."""
LOOKS_WHILE_MENDING = 6
"""Drift may yet be unseen, and a replica that takes work over has to claim its servers."""


class _Recorder:
    def __init__(self, world, hosts, accounts):
        self._world, self._since = world, world.cluster.audit.mark()
        self._hosts = {host: len(host.proxy.calls) for host in hosts if host.proxy}
        self._accounts = {account: account.mark() for account in accounts}

    def outside(self):
        for host, since in self._hosts.items():
            for call in filter(host.driver.is_write, host.proxy.calls[since:]):
                if not host.driver.is_chore(call):
                    yield f"{host.driver.server.name} got {bytes(call[:200])}"
        for account, since in self._accounts.items():
            yield from (f"{account.name} got {call.action}" for call in account.writes(since))

    def inside(self, asked=()):
        """But for one status of each object that was asked to look, with the echo."""
        written = (each for each in self._world.writes(self._since) if each.code != 409)
        counts = Counter((each.resource, each.name) for each in written)
        counts -= Counter((f"{each['kind'].lower()}s/status", name_of(each)) for each in asked)
        return [f"{count} writes of {' '.join(what)}" for what, count in counts.items()]


def _passes(operator):
    """Over SharedServices: those that waited for a survey, and those that reported one."""
    samples, name = operator.metrics(), "tranche_reconciles_total"
    series = (f'{name}{{kind="SharedService",reason="{x}"}}' for x in ("Pending", "Available"))
    return [samples.get(each, 0) for each in series]


def _look_afresh(world, objects, operator):
    token, before = unique("look"), operator and _passes(operator)

    def has_looked(obj):
        if obj["status"].get("lastHandledReconcile") == token:
            return True
        return (
            operator and obj["kind"] == "SharedService" and all(map(gt, _passes(operator), before))
        )

    for obj in objects:
        world.annotate(obj, "tranche.dev/reconcile", token)
    for obj in objects:
        world.wait_until(obj, has_looked, "to look")


def writes(world, sight, hosts, accounts, idle, operator, is_mending):
    asked = [*sight.services.values(), *sight.blueprints]
    whole = _Recorder(world, hosts, accounts)
    for _ in range(LOOKS_WHILE_MENDING if is_mending else LOOKS):
        looking = _Recorder(world, hosts, accounts)
        _look_afresh(world, asked, operator)
        time.sleep(idle)
        found = [*looking.inside(asked), *(looking if is_mending else whole).outside()]
        if not found:
            break
    return [Violation(Promise.REST, each) for each in found]
