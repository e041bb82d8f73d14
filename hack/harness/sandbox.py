"""What servers borrow from the machine: folders, ports and an account."""

import atexit
import os
import pwd
import shutil
import socket
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

import psutil

from harness import janitor

HOST = "127.0.0.1"
MEMORY = Path("/dev/shm")
SPARE_MEMORY = 8 << 30

# PostgreSQL and PgBouncer refuse to run as root.
UNPRIVILEGED = pwd.getpwnam("nobody") if os.geteuid() == 0 else None


@cache
def _scratch() -> tuple[Path, int]:
    """This process's folder, and the pipe to the janitor that will remove it."""
    # Not $TMPDIR, which the unprivileged account may be unable to enter.
    root = Path(tempfile.mkdtemp(prefix="tranche-", dir="/tmp"))
    root.chmod(0o711)
    read_end, write_end = os.pipe()
    process = subprocess.Popen(
        [sys.executable, "-I", janitor.__file__, root, MEMORY / root.name],
        stdin=read_end,
        stdout=subprocess.DEVNULL,
        start_new_session=True,
    )
    os.close(read_end)
    atexit.register(process.wait)
    atexit.register(os.close, write_end)
    return root, write_end


@cache
def _quick_scratch() -> Path:
    (root := MEMORY / _scratch()[0].name).mkdir()
    root.chmod(0o711)
    return root


def end_at_exit(pid: int, stop_signal: int) -> psutil.Process:
    """Has the janitor end a child that is still there when this process is gone."""
    os.write(_scratch()[1], f"{pid} {stop_signal:d}\n".encode())
    return psutil.Process(pid)


def new_folder(name: str) -> Path:
    """A private folder that lasts as long as this process."""
    return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=_scratch()[0]))


def new_quick_folder(name: str) -> Path:
    """Likewise, but in memory while there is plenty, where small files cost far less."""
    free = shutil.disk_usage(MEMORY).free if MEMORY.is_dir() else 0
    if min(free, psutil.virtual_memory().available) < SPARE_MEMORY:
        return new_folder(name)
    return Path(tempfile.mkdtemp(prefix=f"{name}-", dir=_quick_scratch()))


def hand_over(folder: Path) -> None:
    """Gives a folder to the account that unprivileged servers run as."""
    if UNPRIVILEGED:
        owner = f"{UNPRIVILEGED.pw_uid}:{UNPRIVILEGED.pw_gid}"
        subprocess.run(["chown", "-R", "--no-dereference", owner, folder], check=True)


def free_port() -> int:
    """A port that the kernel gives to nobody else for the next minute.

    It is left in TIME_WAIT, where only a server that asks for it by number can bind it.
    """
    with socket.create_server((HOST, 0)) as listener:
        port: int = listener.getsockname()[1]
        with socket.create_connection((HOST, port)):
            listener.accept()[0].close()
    return port
