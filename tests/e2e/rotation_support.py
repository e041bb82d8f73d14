"""An app that must see no failed login while its credentials are rotated."""

import threading
from contextlib import contextmanager

from postgresql_support import repeating


class Client:
    """Logs in all the time: with the Secret that it holds, and with the published one."""

    def __init__(self, stage, holder, pause=0.02):
        self._stage, self._holder, self._pause = stage, holder, pause
        self._lock = threading.Lock()
        self.held = stage.secret(holder)

    def reread(self):
        with self._lock:
            self.held = self._stage.secret(self._holder)

    def _log_in(self):
        """Returns what went wrong, if anything."""
        with self._lock:
            try:
                self._stage.driver.log_in(self.held)
                if (published := self._stage.world.secret(self._holder)) != self.held:
                    self._stage.driver.log_in(published)
            except Exception as failure:
                return failure
        return None

    @contextmanager
    def running(self):
        with repeating(self._log_in, self._pause) as failures:
            yield self
        assert list(filter(None, failures)) == []
