"""Replicas of the operator, and what a kubelet does for them."""

import signal
import threading

from harness.operator import Operator

MOST = 3
LEASE_SECONDS = 3


class Replica(Operator):
    """The one cause for which it may exit by itself is the loss of a Lease."""

    def spawn(self):
        size = self.log_path.stat().st_size
        process = super().spawn()
        self._log_start = size
        return process

    def _has_lost_its_lease(self):
        if not hasattr(self, "process") or self.process.exit_code != 1:
            return False
        with self.log_path.open("rb") as log:
            log.seek(self._log_start)
            return b"lost the Lease" in log.read()

    def judge_exit(self):
        if not self._has_lost_its_lease():
            super().judge_exit()

    def end(self, number):
        """One that has just begun has no handler for SIGTERM yet."""
        if self.running and self.process.stop(number) in (0, -number):
            self.wait_exit()
        self.judge_exit()

    def stop(self):
        self.end(signal.SIGTERM)


class Replicas:
    """Any thread may call. One that is wanted is started again soon after it has exited."""

    def __init__(self, world, **options):
        options["lease_duration"] = f"{LEASE_SECONDS}s"
        self._all = [world.start(Replica(world.cluster, **options), False) for _ in range(MOST)]
        self._lock, self._closed = threading.Lock(), threading.Event()
        self.count, self._failure = MOST, None
        self._kubelet = threading.Thread(target=self._tend)
        self._kubelet.start()

    def __getitem__(self, index):
        return self._all[index]

    def _tend(self):
        while not self._closed.wait(0.1):
            with self._lock:
                for replica in self._all[: self.count]:
                    if not replica.running:
                        self._start(replica)

    def _start(self, replica):
        try:
            replica.start(wait=False)
        except AssertionError as failure:
            self._failure = failure

    def judge(self):
        """Raises if one has crashed."""
        if self._failure:
            raise self._failure

    def scale(self, count):
        with self._lock:
            self.count = count
            for replica in self._all[count:]:
                replica.stop()

    def end(self, replica, number):
        """After SIGKILL, its Leases are left to run out."""
        with self._lock:
            replica.end(number)

    def signal(self, replica, number):
        with self._lock:
            if replica.running:
                replica.process.signal_family(number)

    def close(self):
        self._closed.set()
        self._kubelet.join()
        self.scale(0)
        self.judge()
