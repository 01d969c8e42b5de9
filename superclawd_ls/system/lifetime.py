"""Ends a server when the process that started it ends."""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import NoReturn

from superclawd_ls.system.logs import best_effort

_POLL_SECONDS = 1.0

_exit_steps: list[Callable[[], None]] = []


def at_exit(step: Callable[[], None]) -> None:
    _exit_steps.append(step)


def exit_now(code: int) -> NoReturn:
    """Run the `at_exit` steps and exit, without waiting for other threads."""
    for step in _exit_steps:
        with best_effort("clean up before exiting", OSError):
            step()
    os._exit(code)


def exit_with_parent(client_pid: int | None = None) -> None:
    """Exit at once, however busy, when the parent or the named client is gone.

    Every acknowledged write is already on disk, so there is nothing to wait for.
    """
    parent_pid = os.getppid()
    # On POSIX an orphan gets a new parent, so watching the parent does not need psutil.
    pids = {client_pid, parent_pid} if sys.platform == "win32" else {client_pid} - {parent_pid}

    def watch() -> None:
        # Ignore a pid that is not visible from the start: the client may be in another container.
        watched = [pid for pid in pids if pid and _is_running(pid)]
        while os.getppid() == parent_pid and all(map(_is_running, watched)):
            time.sleep(_POLL_SECONDS)
        exit_now(0)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()


def _is_running(pid: int) -> bool:
    import psutil

    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except (psutil.NoSuchProcess, ValueError, OverflowError):
        return False
    except psutil.AccessDenied:
        return True
