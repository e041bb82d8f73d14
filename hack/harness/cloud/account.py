"""One test's account at a venue: what was asked of it, and what goes wrong with it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Generic, TypeVar

from harness.cloud.faults import Bucket, Fault, Hangup, Hold
from harness.cloud.gate import AnyCall, Gate
from harness.cloud.limits import Capacity, QuotaRequest, Quotas
from harness.cloud.listener import Listener
from harness.cloud.managed import Clusters, Databases
from harness.cloud.tokens import Issuer
from harness.cloud.wire import Match, Parameters, Refusal, matches
from harness.process import Server

AnyCloud = TypeVar("AnyCloud", bound="Cloud[Any]")


class Cloud(Server, ABC, Generic[AnyCall]):
    """Closing raises if a request was a violation. `stop` refuses connections until `start`."""

    id: str
    """The account, subscription or project."""
    keys: dict[str, str]
    """The operator's, as the keys of a Venue's Secret."""
    audience: str
    """What a workload identity token must be meant for."""
    _gate: Gate[AnyCall]

    def __init__(self, provider: str) -> None:
        super().__init__(provider)
        self.endpoint = f"http://{self.host}:{self.port}"
        self.databases = Databases()
        self.clusters = Clusters(self.folder)
        self.quotas = Quotas()
        self.capacity = Capacity()
        self._issuer = Issuer()
        self._listener: Listener | None = None
        self._holds: list[Hold] = []
        self._closing = threading.Event()

    @property
    def running(self) -> bool:
        return self._listener is not None

    def start(self: AnyCloud, wait: bool = True) -> AnyCloud:
        self._listener = Listener(self.host, self.port, self._gate.serve)
        return self

    def stop(self) -> None:
        if self._listener:
            self._listener.close()
        self._listener = None

    def close(self) -> None:
        __tracebackhide__ = True
        with self._gate.lock:
            self._gate.closed = True
        self._closing.set()
        for hold in self._holds:
            hold.drop()
        self.stop()
        self.databases.close()
        self.clusters.close()
        self.judge()

    @property
    def violations(self) -> list[str]:
        return self._gate.violations

    def judge(self) -> None:
        """Raises, once, for the violations so far."""
        __tracebackhide__ = True
        found = sorted(set(self.violations))
        self.violations.clear()
        if found:
            heading = f"{self.name.upper()} would not take these requests:"
            raise AssertionError("\n".join([heading, *found]))

    @abstractmethod
    def venue_spec(self) -> Parameters:
        """But for the credentials."""

    # Identities

    def token_file(self, subject: str, audience: str = "", seconds: float = 3600) -> Path:
        """Writes a service account's token, always to the same file."""
        path = self.folder / "token"
        self._issuer.write(path, audience or self.audience, subject, seconds)
        return path

    @abstractmethod
    def secrets(self) -> list[str]:
        """Every secret key and token that has been issued."""

    @abstractmethod
    def shorten_sessions(self, seconds: float) -> None:
        """Of those that are issued from now on."""

    @abstractmethod
    def expire_sessions(self) -> None:
        """Ends those issued so far, ahead of the time that they were given."""

    # Looking

    @abstractmethod
    def inventory(self) -> dict[str, list[Parameters]]:
        """Each kind of which there is anything. A new account gives {}."""

    def mark(self) -> int:
        return len(self._gate.calls)

    def calls(self, match: Match = "*", since: int = 0) -> list[AnyCall]:
        """All but the admins', in the order of their arrival."""
        return [call for call in self._gate.calls[since:] if matches(match, call)]

    def writes(self, since: int = 0) -> list[AnyCall]:
        return self.calls(lambda call: call.writes, since)

    # Limits

    def set_quota(self, name: str, limit: int) -> None:
        self.quotas.limits[name] = limit

    @property
    def quota_requests(self) -> list[QuotaRequest]:
        return self.quotas.requests

    def answer_quota_request(self, granted: bool) -> None:
        """Each that is pending."""
        with self._gate.lock:
            self.quotas.answer(granted)

    def fill_zone(self, zone: str | None, size: str | None = None, room: int = 0) -> None:
        """It takes only `room` more machines, of that size or of any. None is every zone."""
        self.capacity.room[zone, size] = room

    def free_zones(self) -> None:
        with self._gate.lock:
            self.capacity.room.clear()

    # Faults. The keywords are those of Fault: times (None for ever), skip and committed.

    @abstractmethod
    def _failure(self, call: AnyCall, code: str, status: int) -> Refusal:
        """With no code, an error of the venue's own. With no status, the code's usual one."""

    @abstractmethod
    def _throttled(self, call: AnyCall) -> Refusal: ...

    def inject(self, fault: Fault) -> Fault:
        self._gate.faults.append(fault)
        return fault

    def surround(self, around: Callable[[AnyCall], AbstractContextManager[object]]) -> None:
        """Each call is carried out, or refused, in this context. It may raise as a Fault does."""
        self._gate.around = around

    def internal_error(self, call: AnyCall) -> Refusal:
        return self._failure(call, "", 0)

    def fail(self, match: Match, code: str = "", status: int = 0, **when: Any) -> Fault:
        """Answers with an error, by default an internal one that reads differently each time."""

        def refuse(call: AnyCall) -> None:
            raise self._failure(call, code, status)

        return self.inject(Fault(match, refuse, **when))

    def drop(self, match: Match, committed: bool = True, **when: Any) -> Fault:
        """Carries the call out, and hangs up without a reply."""
        return self.inject(Fault(match, lambda _: _hang_up(), committed, **when))

    def cut(self, match: Match, **when: Any) -> Fault:
        """Carries the call out, and hangs up halfway through the reply's body."""
        return self.inject(Fault(match, lambda _: _hang_up(cut=True), True, **when))

    def stall(self, match: Match, seconds: float, **when: Any) -> Fault:
        return self.inject(Fault(match, lambda _: self._closing.wait(seconds), **when))

    def hold(self, match: Match, committed: bool = False, skip: int = 0) -> Hold:
        self._holds.append(hold := Hold())
        self.inject(Fault(match, hold, committed, skip=skip))
        return hold

    def throttle(
        self, match: Match, burst: int, per_second: float, retry_after: int | None = None
    ) -> Fault:
        bucket = Bucket(burst, per_second)

        def limit(call: AnyCall) -> None:
            if not bucket.take(call):
                refusal = self._throttled(call)
                if retry_after is not None:
                    refusal.headers["Retry-After"] = str(retry_after)
                raise refusal

        return self.inject(Fault(match, limit, times=None))

    def paginate(self, size: int, empty: bool = False) -> None:
        """Caps pages. With `empty`, a page with nothing but a token comes before each."""
        self._gate.pager.size, self._gate.pager.empty = size, empty

    def slow(self, seconds: float) -> None:
        """Resources take this long to come, change or go, and refuse early use."""
        self._gate.timeline.slowness = seconds

    def settle(self) -> None:
        """Finishes every slow operation now, and makes no more of them slow."""
        with self._gate.lock:
            self._gate.timeline.settle()

    def detain(self, match: Match) -> None:
        """Such calls are accepted, and what they begin stays busy until `release`."""
        self._gate.timeline.detaining.append(match)

    def release(self) -> None:
        """Finishes every operation that is under way, and detains no more."""
        with self._gate.lock:
            self._gate.timeline.release()

    def spoil(self, match: Match, times: int = 1) -> None:
        """The next such call is accepted, and then fails."""
        self._gate.timeline.spoiling += [match] * times


def _hang_up(cut: bool = False) -> None:
    raise Hangup(cut)
