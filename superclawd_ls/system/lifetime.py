"""Ending a server together with whoever started it."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

_POLL_SECONDS = 1.0

_last_steps: list[Callable[[], None]] = []


def at_exit(step: Callable[[], None]) -> None:
    _last_steps.append(step)


def exit_now(code: int) -> NoReturn:
    """Without waiting for other threads."""
    for step in _last_steps:
        with suppress(OSError):
            step()
    os._exit(code)


def exit_with_parent(client_pid: int | None = None) -> None:
    """Exit at once, however busy, when the parent or the named client is gone.

    Every acknowledged write is already on disk, so there is nothing to wait for.
    """
    parent_pid = os.getppid()
    # Elsewhere an orphan gets a new parent, which is noticed without the cost of loading psutil.
    suspects = {client_pid, parent_pid} if sys.platform == "win32" else {client_pid} - {parent_pid}

    def watch() -> None:
        # A client in another container names a process that was never visible here.
        watched = [pid for pid in suspects if pid and _is_running(pid)]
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
