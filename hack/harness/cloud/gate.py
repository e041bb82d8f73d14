"""The way of one request: decoded, admitted, struck by faults, carried out and recorded."""

import threading
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Generic, TypeVar

from harness.cloud.faults import Fault, Hangup
from harness.cloud.pages import Pager
from harness.cloud.timeline import Timeline
from harness.cloud.wire import Call, Refusal, Reply, Request, Violation

AnyCall = TypeVar("AnyCall", bound=Call)


class Gate(ABC, Generic[AnyCall]):
    """A venue supplies the steps. `decode`, `admit` and `carry_out` run under `lock`.

    Each may raise a Refusal, which is the answer, or a Violation, which also fails the test.
    """

    def __init__(self, log_path: Path, lock: AbstractContextManager[object] | None = None) -> None:
        self.lock = lock or threading.RLock()
        self.faults: list[Fault] = []
        self.calls: list[AnyCall] = []
        self.violations: list[str] = []
        self.pager = Pager()
        self.timeline = Timeline()
        self.closed = False
        self.around: Callable[[AnyCall], AbstractContextManager[object]] = nullcontext
        self._log_path = log_path

    @abstractmethod
    def new_call(self, request: Request) -> AnyCall: ...

    @abstractmethod
    def is_admins(self, request: Request) -> bool:
        """Whether it is the test's own, which meets no fault and is not recorded."""

    @abstractmethod
    def decode(self, request: Request, call: AnyCall) -> None:
        """Fills in the call, holding the request to the vendor's model."""

    @abstractmethod
    def admit(self, request: Request, call: AnyCall) -> None:
        """Checks who is calling, and that they may."""

    @abstractmethod
    def carry_out(self, request: Request, call: AnyCall) -> Reply: ...

    @abstractmethod
    def word(self, call: AnyCall, refusal: Refusal) -> Reply:
        """The error as the venue sends it."""

    @abstractmethod
    def complaint(self, reply: Reply) -> tuple[str, str]:
        """The code and the message of an error."""

    def serve(self, request: Request) -> tuple[Reply | None, bool]:
        """The reply if there is to be one, and whether to cut it short."""
        call = self.new_call(request)
        if self.is_admins(request):
            with self.lock:
                return self._guarded(call, lambda: self.serve_admin(request, call)), False
        reply = None
        try:
            reply = self._guarded(call, lambda: self._attempt(request, call))
            if call.committed:
                reply = self._guarded(call, lambda: self._strike(call)) or reply
            call.outcome = "ok" if not reply or reply.ok else self.complaint(reply)[0]
            return reply, False
        except Hangup as hangup:
            call.outcome = "cut" if hangup.cut else "dropped"
            return (reply if hangup.cut else None), hangup.cut
        finally:
            self._log(call, reply)

    def serve_admin(self, request: Request, call: AnyCall) -> Reply:
        self.decode(request, call)
        self.admit(request, call)
        self.catch_up()
        return self.carry_out(request, call)

    def catch_up(self) -> None:
        """Lets happen what is due. The lock must be held."""
        if self.closed:
            # An emulator may hold the next test's account by now.
            raise Hangup
        self.timeline.catch_up()

    def _guarded(self, call: AnyCall, work: Callable[[], Reply | None]) -> Reply | None:
        try:
            return work()
        except Refusal as refusal:
            return self.word(call, refusal)
        except Hangup:
            raise
        except Exception as error:
            # Anything but a Violation is a flaw of the harness, which must not pass unseen either.
            text = str(error) if isinstance(error, Violation) else traceback.format_exc()
            self.violations.append(f"{call.service} {call.action}: {text}")
            return self.word(call, Refusal("ValidationError", text))

    def _attempt(self, request: Request, call: AnyCall) -> Reply:
        with self.lock:
            try:
                self.decode(request, call)
            finally:
                self.calls.append(call)
            self.admit(request, call)
        self._strike(call)
        with self.around(call), self.lock:
            self.catch_up()
            with self.timeline.pacing(call):
                reply = self.carry_out(request, call)
            call.committed = reply.ok
            return reply

    def _strike(self, call: AnyCall) -> None:
        for fault in list(self.faults):
            with self.lock:
                claimed = fault.claims(call)
            if claimed:
                fault.effect(call)

    def _log(self, call: AnyCall, reply: Reply | None) -> None:
        line = f"{call.time:.3f} {call.region} {call.service} {call.action}: {call.outcome}"
        if call.writes:
            line += f" {call.parameters!s:.300}"
        if reply and not reply.ok:
            line += f"\n    {self.complaint(reply)[1]}"
        with self._log_path.open("a") as log:
            print(line, file=log)
