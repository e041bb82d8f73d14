"""Stands between the operator and all that it calls. It counts the calls, and traps one."""

import re
import threading
from collections import Counter
from contextlib import contextmanager

from api_proxy import answer
from harness.cloud.faults import Hangup
from sweep.points import STREAM, Call
from tcp_proxy import Trap

API = "api"
_PREFIX = re.compile(r"^/apis?/([^/]+/)?v\w+/(namespaces/[^/]+/(?=.))?")


class Saboteur:
    """Any thread may meet a call. A trapped one waits until its Trap is released."""

    def __init__(self, api):
        self._lock = threading.Lock()
        self._calls = self._point = None
        self._under_way = 0
        self.trap = None
        api.on("GET|POST|PUT|PATCH|DELETE", "", self._serve_api, when=_is_work)

    def watch(self, point=None):
        """Counts calls from now on. `trap` is set when that of `point` comes."""
        with self._lock:
            self._calls, self._point, self.trap = Counter(), point, None

    def stop(self):
        """Lets a trapped call go, and returns the count."""
        with self._lock:
            calls, self._calls = self._calls, None
        if self.trap:
            self.trap.released.set()
        return calls

    @property
    def is_serving_a_cloud(self):
        return self._under_way > 0

    def _meet(self, call):
        """The Mishap that is to befall it, and its Trap; or None twice."""
        with self._lock:
            if self._calls is None:
                return None, None
            self._calls[call] += 1
            point = self._point
            if not point or (point.call, point.nth) != (call, self._calls[call]):
                return None, None
            self.trap = Trap(point.mishap.delivers)
            return point.mishap, self.trap

    def _serve_api(self, exchange):
        text = f"{exchange.verb} {_PREFIX.sub('', exchange.path)}"
        mishap, trap = self._meet(Call.of(API, text, exchange.verb != "GET"))
        if not trap:
            exchange.relay()
            return
        if mishap.delivers:
            exchange.forward()
        trap.hold()
        if mishap.is_answered:
            answer(500, "InternalError")(exchange)

    def tap_server(self, place, proxy, driver):
        def meet(data, greeting):
            if data is not greeting and driver.logs_a_tenant_in(greeting):
                call = Call(place, STREAM, writes=False)
            elif text := driver.name_call(data):
                call = Call.of(place, text, driver.is_write(data))
            else:
                return None
            mishap, trap = self._meet(call)
            if trap and mishap.is_answered:
                trap.substitute, trap.last_words = driver.fail_call(data)
                trap.resumes = bool(trap.substitute)
            return trap

        proxy.tap = meet

    def tap_cloud(self, account):
        @contextmanager
        def around(call):
            mishap, trap = self._meet(Call.of(account.name, call.action, call.writes))
            if trap and not mishap.delivers:
                trap.hold()
                raise account.internal_error(call) if mishap.is_answered else Hangup
            with self._lock:
                self._under_way += 1
            try:
                yield
            finally:
                with self._lock:
                    self._under_way -= 1
                if trap:
                    trap.hold()
                    raise Hangup

        account.surround(around)


def _is_work(exchange):
    return "/leases" not in exchange.path
