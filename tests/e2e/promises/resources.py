"""The promises about a cloud's resources, judged from its stand-in's inventory."""

import json
import re
from collections import Counter

from promises.sight import Promise, Violation, digest, status, title
from tenancy import name_of


def _mark(resource, name):
    """Each cloud keeps marks in its own place: among tags, labels, or as JSON in a description."""
    text = json.dumps(resource, default=str)
    found = re.search(rf'tranche-{name}\\*": ?\\*"([^"\\]+)', text)
    return found[1].replace("_2e", ".") if found else ""  # as a GCP label spells it


def _owner(blueprint):
    return digest(20, "blueprint", blueprint["metadata"]["namespace"], name_of(blueprint))


def _listed(inventory):
    return [(kind, each) for kind, found in inventory.items() for each in found]


def _describe(kind, resource):
    return f"{kind} {_mark(resource, 'key') or json.dumps(resource, default=str)[:200]}"


class Estate:
    """An account that is watched."""

    def __init__(self, account):
        self.account = account
        self._foreign = _listed(account.inventory())
        self._kept = {}
        self._retained = set()

    def keep(self, blueprint):
        self._kept[_owner(blueprint)] = kept = [
            (kind, each)
            for kind, each in _listed(self.account.inventory())
            if _mark(each, "owner").endswith(_owner(blueprint))
            and _mark(each, "key").startswith("storage.")
        ]
        assert kept, f"{title(blueprint)} has no storage"

    def note_deletion(self, blueprint):
        if blueprint["spec"]["deletionPolicy"] == "Delete":
            self._kept.pop(_owner(blueprint), None)
            self._retained.discard(_owner(blueprint))
        else:
            self._retained.add(_owner(blueprint))

    def _ours(self, sight):
        return [each for each in _listed(sight.inventories[self]) if each not in self._foreign]

    def harm(self, sight):
        there = _listed(sight.inventories[self])
        for each in self._foreign:
            if each not in there:
                yield Violation(Promise.BYSTANDERS, f"{_describe(*each)} has changed or gone")
        for each in (each for kept in self._kept.values() for each in kept):
            if each not in there:
                yield Violation(Promise.DATA, f"{_describe(*each)} has changed or gone")

    def litter(self, sight):
        """What carries no mark, such as a VM's own disk, is judged once no Blueprint is left."""
        owners = self._retained | set(map(_owner, sight.blueprints))
        keys = Counter()
        for kind, each in self._ours(sight):
            owner, key = _mark(each, "owner")[-20:], _mark(each, "key")
            if not owners or (owner and owner not in owners):
                yield Violation(Promise.NO_LEAK, f"{_describe(kind, each)} belongs to nothing")
            elif key:
                keys[owner, kind, key] += 1
        for (_, kind, key), count in keys.items():
            if count > 1:
                yield Violation(Promise.NO_DUPLICATE, f"there are {count} of {kind} {key}")
        for blueprint in sight.blueprints:
            found = {key for owner, _, key in keys if owner == _owner(blueprint)}
            if len(found) > (said := status(blueprint).get("resources", 0)):
                yield Violation(
                    Promise.NO_LEAK, f"{title(blueprint)} counts {said}, and has {found}"
                )

    def stock(self, sight):
        """How many there are of each kind, and of each list of things that they hold."""
        counts = Counter()
        for kind, resource in self._ours(sight):
            counts[kind] += 1
            for key, held in (resource | resource.get("properties", {})).items():
                if isinstance(held, list | dict):
                    counts[f"{kind}.{key}"] += len(held)
        return counts
