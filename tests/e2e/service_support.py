"""What the suites that run on every type share."""

import base64
import json
from collections import Counter

from drivers import Refused
from harness.objects import is_ready
from harness.world import unique
from tenancy import lead

ROTATE, END_OVERLAP = "tranche.dev/rotate", "tranche.dev/end-overlap"
ECHOES = {ROTATE: "lastHandledRotate", END_OVERLAP: "lastHandledEndOverlap"}
KEY, VALUE = "colour", "red"


def succeeds(action, *arguments):
    try:
        action(*arguments)
    except Refused:
        return False
    return True


def ask(world, obj, *annotations):
    """Makes requests in one change, and returns a check of the object: have they been met?"""
    token = unique("request")
    world.patch(obj, metadata={"annotations": dict.fromkeys(annotations, token)})
    return lambda o: is_ready(o) and all(o["status"].get(ECHOES[a]) == token for a in annotations)


def ask_errand(world, service, errand, slice_=None):
    """As the command of that name does. Returns a check of the service: has it answered?"""
    subject = [slice_["metadata"][key] for key in ("namespace", "name")] if slice_ else []
    request = "/".join([service["metadata"]["uid"], unique("n"), *subject])
    world.annotate(service, f"tranche.dev/{errand}", request)
    return lambda o: o["status"].get(f"lastHandled{errand.title()}") == request


class Stage:
    """An operator and a SharedService on a driver's server. It notes each password that it sees."""

    def __init__(self, world, driver, instance=None, terms=None, **options):
        self.world, self.driver = world, driver
        self._at_first = driver.contents()
        self._passwords = {driver.server.admin_secret()[driver.server.password_key]}
        self._statuses = []
        self.operator = lead(world, **options)
        self.service = driver.offer(world, instance, **(terms or {}))

    def slice(self, name="", value=VALUE, **spec):
        """A Ready Slice that holds `value` under KEY."""
        made = self.world.wait_ready(self.world.slice(self.service, name, **spec))
        self.driver.write(self.secret(made), KEY, value)
        return made

    def binding(self, slice_, **spec):
        return self.world.wait_ready(self.world.binding(slice_, **spec))

    def secret(self, obj):
        secret = self.world.secret(obj)
        self.conceal(secret["password"])
        self.note(self.world.get(obj))
        return secret

    def conceal(self, password):
        self._passwords.add(password)

    def note(self, obj):
        """Keeps its status for `assert_no_password_was_shown`."""
        self._statuses.append(obj["status"])
        return obj

    def change_plan(self, **terms):
        (plan,) = self.world.get(self.service)["spec"]["plans"]
        self.world.wait_ready(self.world.patch(self.service, spec={"plans": [plan | terms]}))

    def request(self, obj, *annotations):
        """Waits until they are met, and returns the Secret."""
        __tracebackhide__ = True
        self.world.wait_until(obj, ask(self.world, obj, *annotations), f"to meet {annotations}")
        return self.secret(obj)

    def admits(self, secret):
        return succeeds(self.driver.log_in, secret)

    def reaches_data(self, obj):
        return obj["kind"] == "Slice" or self.driver.bindings_reach_data

    def assert_serves(self, obj, secret=None):
        """Its Secret, or an earlier one, logs in and finds the Slice's data if it is meant to."""
        secret = secret or self.secret(obj)
        self.driver.log_in(secret)
        assert not self.reaches_data(obj) or self.driver.read(secret, KEY) == VALUE

    def sessions(self, exits, *secrets):
        """Opens one for each Secret, if the type has any. Returns a function: which are alive?"""
        if not self.driver.has_sessions:
            return lambda: [self.admits(secret) for secret in secrets]
        checks = [exits.enter_context(self.driver.session(secret)) for secret in secrets]
        assert all(alive() for alive in checks)
        return lambda: [alive() for alive in checks]

    def secret_writes(self, since):
        """How often each Secret was written since a mark in the audit log."""
        writes = self.world.requests(["create", "update", "patch"], "secrets", since)
        return Counter(each.name for each in writes if each.code < 300)

    def assert_no_password_was_shown(self):
        world = self.world
        events = world.api.list("Event", world.namespace) + world.events(self.service)
        shown = self.operator.log() + json.dumps([events, self._statuses])
        forms = self._passwords | {base64.b64encode(p.encode()).decode() for p in self._passwords}
        assert [form for form in forms if form in shown] == []

    def finish(self, *objects):
        """Deletes these and the SharedService, which must leave the server as it was found."""
        for obj in (*objects, self.service):
            self.world.delete(obj)
        assert self.driver.contents() == self._at_first
        self.assert_no_password_was_shown()
