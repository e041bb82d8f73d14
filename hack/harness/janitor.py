"""A process that outlives the harness to clean up after it, even when that is killed.

It reads a line "PID SIGNAL" for each process started. Its input ends when the harness does.
"""

import shutil
import sys
import time
from contextlib import suppress

import psutil


def family(leader: psutil.Process) -> list[psutil.Process]:
    """The process and its descendants. Process groups will not do: PostgreSQL's leave theirs."""
    with suppress(psutil.NoSuchProcess):
        return [leader, *leader.children(recursive=True)]
    return []


def alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def _is_paused(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_STOPPED
    return False


def _await_exit(processes: list[psutil.Process], seconds: float) -> None:
    deadline = time.monotonic() + seconds
    while any(map(alive, processes)) and time.monotonic() < deadline:
        time.sleep(0.005)


def end(leader: psutil.Process, stop_signal: int, grace: float) -> None:
    """Signals a process, paused or not, and kills what is left of its family after `grace`."""
    members = family(leader)
    # Only these get SIGCONT. It would cancel the stop by which LeakSanitizer ends a process, and
    # leave that waiting for ever.
    paused = [member for member in members if _is_paused(member)]
    with suppress(psutil.NoSuchProcess):
        leader.send_signal(stop_signal)
    for member in paused:
        with suppress(psutil.NoSuchProcess):
            member.resume()
    _await_exit([leader], grace)
    members += family(leader)
    for member in members:
        # psutil refuses to signal an id that another process has taken since.
        with suppress(psutil.NoSuchProcess):
            member.kill()
    _await_exit(members, 10)


def main(folders: list[str]) -> None:
    started = []
    for line in sys.stdin:
        pid, stop_signal = map(int, line.split())
        with suppress(psutil.NoSuchProcess):
            started.append((psutil.Process(pid), stop_signal))
    for process, stop_signal in reversed(started):
        end(process, stop_signal, grace=2)
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1:])
