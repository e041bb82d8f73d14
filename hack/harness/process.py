"""Child processes: commands that finish, and servers that stay."""

import os
import shlex
import signal
import socket
import subprocess
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

import psutil

from harness import janitor, sandbox
from harness.waiting import wait_for

Command = Sequence[str | Path]
Result = subprocess.CompletedProcess[str]
AnyServer = TypeVar("AnyServer", bound="Server")

# The caller's own proxies and database settings must not redirect what runs here.
for _name in list(os.environ):
    if _name.startswith("PG"):
        del os.environ[_name]
os.environ["no_proxy"] = os.environ["NO_PROXY"] = ",".join(
    filter(None, [sandbox.HOST, "localhost", os.environ.get("no_proxy", os.getenv("NO_PROXY"))])
)


def _options(env: Mapping[str, str] | None, unprivileged: bool) -> dict[str, Any]:
    options: dict[str, Any] = {"env": {**os.environ, **(env or {})}}
    if unprivileged and (account := sandbox.UNPRIVILEGED):
        options.update(user=account.pw_uid, group=account.pw_gid, extra_groups=[], cwd="/")
    return options


def run(
    command: Command,
    *,
    stdin: str = "",
    env: Mapping[str, str] | None = None,
    check: bool = True,
    unprivileged: bool = False,
    timeout: float = 120,
) -> Result:
    """Runs a command to its end. With `check`, a failure raises an error with its output."""
    pipe = subprocess.PIPE
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, **_options(env, unprivileged)
    ) as child:
        handle = sandbox.end_at_exit(child.pid, signal.SIGTERM)
        try:
            output = child.communicate(stdin, timeout)
        finally:
            janitor.end(handle, signal.SIGTERM, grace=2)
    result = Result(command, child.returncode, *output)
    if check and result.returncode != 0:
        line = shlex.join(map(str, command))
        raise RuntimeError(f"{line} exited {result.returncode}:\n{result.stdout}{result.stderr}")
    return result


class Process:
    """A program in the background, with its output appended to a log."""

    def __init__(
        self,
        command: Command,
        log_path: Path,
        *,
        env: Mapping[str, str] | None = None,
        stop_signal: int = signal.SIGTERM,
        unprivileged: bool = False,
    ) -> None:
        self.name = Path(command[0]).name
        self.log_path = log_path
        self._stop_signal = stop_signal
        with log_path.open("ab") as log:
            # Its own session keeps Ctrl-C from it, so that servers stop in order.
            self._child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **_options(env, unprivileged),
            )
        self.pid = self._child.pid
        self._handle = sandbox.end_at_exit(self.pid, stop_signal)

    @property
    def exit_code(self) -> int | None:
        """None while it runs; minus the signal's number if one ended it."""
        return self._child.poll()

    def wait_until(self, ready: Callable[[], object], what: str, timeout: float = 90) -> None:
        """Waits for `ready`, and fails with the end of the log as soon as the program exits."""

        def check() -> object:
            if self.exit_code is not None:
                raise RuntimeError(f"{self.name} exited {self.exit_code}:\n{tail(self.log_path)}")
            return ready()

        wait_for(check, lambda: f"{self.name} {what}:\n{tail(self.log_path)}", timeout)

    def wait(self, timeout: float | None) -> int:
        return self._child.wait(timeout)

    def stop(self, stop_signal: int | None = None) -> int:
        """Ends it and its descendants, by force after 20 seconds. Returns the exit code."""
        if self.exit_code is None:
            janitor.end(self._handle, stop_signal or self._stop_signal, grace=20)
        return self._child.wait()

    def signal_family(self, number: int) -> None:
        # The leader goes first: once paused, it starts nothing that the listing would miss.
        self._handle.send_signal(number)
        for member in janitor.family(self._handle)[1:]:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)

    def rss(self) -> int:
        """Resident memory, in bytes."""
        return self._handle.memory_info().rss

    def cpu_seconds(self) -> float:
        """With that of its descendants, living or not."""
        total = 0.0
        for member in janitor.family(self._handle):
            with suppress(psutil.NoSuchProcess):
                total += sum(member.cpu_times()[:4])
        return total

    def peak_rss(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return 1024 * int(status.split("VmHWM:")[1].split()[0])


def tail(log_path: Path, lines: int = 40) -> str:
    return "\n".join(log_path.read_text(errors="replace").splitlines()[-lines:])


class Server:
    """One program on one port, which can be stopped and started again with its files intact.

    `with` starts it and stops it.
    """

    host = sandbox.HOST
    process: Process

    def __init__(self, name: str) -> None:
        self.name = name
        self.folder = sandbox.new_folder(name)
        self.port = sandbox.free_port()
        self.log_path = self.folder / "log"
        self.log_path.touch()

    def spawn(self) -> Process:
        raise NotImplementedError

    def ready(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((self.host, self.port)) == 0

    @property
    def running(self) -> bool:
        return hasattr(self, "process") and self.process.exit_code is None

    def start(self: AnyServer, wait: bool = True) -> AnyServer:
        if self.running:
            raise RuntimeError(f"{self.name} is already running")
        self.process = self.spawn()
        if wait:
            self.process.wait_until(self.ready, "to be ready")
        return self

    def stop(self) -> None:
        if self.running:
            self.process.stop()

    def restart(self) -> None:
        self.stop()
        self.start()

    def pause(self) -> None:
        """Freezes it, so that connections stay open and get no answer."""
        self.process.signal_family(signal.SIGSTOP)

    def resume(self) -> None:
        self.process.signal_family(signal.SIGCONT)

    def log(self) -> str:
        """Everything that it has printed, across restarts."""
        return self.log_path.read_text(errors="replace")

    def close(self) -> None:
        """Stops it for good."""
        self.stop()

    def __enter__(self: AnyServer) -> AnyServer:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.close()
