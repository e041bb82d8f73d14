"""The operator, run as a process with the chart's service account."""

import os
import re
import signal
from collections.abc import Mapping, Sequence
from contextlib import closing
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from harness.cluster import Cluster
from harness.installation import NAMESPACE
from harness.paths import BINARY, KUBERNETES_BIN, postgres_prefix
from harness.process import Command, Process, Server, tail
from harness.sandbox import free_port
from harness.waiting import TIMEOUT

SANITIZER_ENV = {
    "UBSAN_OPTIONS": "print_stacktrace=1",
    # GLib's own allocator would hide leaks, and its assertions only print unless told otherwise.
    "G_SLICE": "always-malloc",
    "G_DEBUG": "fatal-criticals",
}
SANITIZER_REPORT = re.compile(r"(ERROR|WARNING): \w+Sanitizer|\.[ch]:\d+:\d+: runtime error:")


class Operator(Server):
    """A setting of None leaves its flag out, so that the program's default holds.

    `kubeconfig` replaces the service account's, and `program` the binary. Closing raises if a
    sanitizer reported anything or the operator exited in a way that nobody asked for.
    """

    def __init__(
        self,
        cluster: Cluster,
        *,
        drift_interval: str | None = "1s",
        lease_duration: str | None = "3s",
        log_level: str | None = "debug",
        log_format: str | None = "text",
        namespace: str | None = NAMESPACE,
        webhook: bool = False,
        kubeconfig: Path | None = None,
        program: Command = (BINARY,),
        arguments: Sequence[str] = (),
        env: Mapping[str, str] | None = None,
    ) -> None:
        super().__init__("tranche")
        self.kubeconfig = kubeconfig or cluster.account_kubeconfig()
        self.webhook_port = free_port() if webhook else None
        flags = {
            "--kubeconfig": str(self.kubeconfig),
            "--namespace": namespace,
            "--listen": f"{self.host}:{self.port}",
            "--webhook-listen": f"{self.host}:{self.webhook_port}" if webhook else None,
            "--webhook-host": self.host if webhook else None,
            "--drift-interval": drift_interval,
            "--lease-duration": lease_duration,
            "--log-level": log_level,
            "--log-format": log_format,
        }
        self.command = [*program, "run"]
        for flag, value in flags.items():
            if value is not None:
                self.command += [flag, value]
        self.command += arguments
        # For helm and pg_dump.
        path = f"{KUBERNETES_BIN}:{postgres_prefix(18) / 'bin'}:{os.environ['PATH']}"
        self._env = {**SANITIZER_ENV, "PATH": path, **(env or {})}
        self._exit_is_unjudged = False

    def spawn(self) -> Process:
        self.judge_exit()
        process = Process(self.command, self.log_path, env=self._env)
        self._exit_is_unjudged = True
        return process

    def http_get(self, path: str) -> tuple[int, str]:
        """The status and body from the --listen address."""
        with closing(HTTPConnection(self.host, self.port, timeout=10)) as connection:
            connection.request("GET", path)
            response = connection.getresponse()
            return response.status, response.read().decode()

    def ready(self) -> bool:
        try:
            return self.http_get("/readyz")[0] == 200
        except (OSError, HTTPException):
            return False

    def metrics(self) -> dict[str, float]:
        """Each sample, under its name and labels as /metrics prints them."""
        lines = self.http_get("/metrics")[1].splitlines()
        samples = (line.rsplit(" ", 1) for line in lines if line and not line.startswith("#"))
        return {name: float(value) for name, value in samples}

    def identity(self) -> str:
        """What its latest process is called in the Leases that it holds."""
        return str(re.findall(r'identity"?[=:]"?([\w.-]+)', self.log())[-1])

    def is_leader(self) -> bool:
        return self.metrics().get("tranche_leader") == 1

    def wait_leader(self, timeout: float = TIMEOUT) -> None:
        self.process.wait_until(self.is_leader, "to lead", timeout)

    def rss(self) -> int:
        """Resident memory, in bytes."""
        return self.process.rss()

    def stop(self) -> None:
        """Sends SIGTERM, and requires a clean exit."""
        self._end(signal.SIGTERM, expected=0)

    def kill(self) -> None:
        self._end(signal.SIGKILL, expected=-signal.SIGKILL)

    def wait_exit(self, timeout: float = TIMEOUT) -> int:
        """Waits for an exit that the caller expects, and returns its code."""
        code = self.process.wait(timeout)
        self._exit_is_unjudged = False
        return code

    def judge_exit(self) -> None:
        """Raises, once, if it has exited by itself."""
        __tracebackhide__ = True
        if self._exit_is_unjudged and not self.running:
            self._exit_is_unjudged = False
            raise self._bad_exit("by itself")

    def _end(self, stop_signal: signal.Signals, expected: int) -> None:
        __tracebackhide__ = True
        self.judge_exit()
        if self.running:
            self._exit_is_unjudged = False
            if self.process.stop(stop_signal) != expected:
                raise self._bad_exit(f"on {stop_signal.name}")

    def _bad_exit(self, how: str) -> AssertionError:
        code = self.process.exit_code
        return AssertionError(f"the operator exited {code} {how}:\n{tail(self.log_path, 100)}")

    def close(self) -> None:
        __tracebackhide__ = True
        self.stop()
        log = self.log()
        if report := SANITIZER_REPORT.search(log):
            start = log.rfind("\n", 0, report.start()) + 1
            raise AssertionError(f"a sanitizer reported:\n{log[start : start + 10_000]}")
