"""Ending a server together with whoever started it."""

import os
import threading
import time

_POLL_SECONDS = 1.0


def exit_with_parent(client_pid: int | None = None) -> None:
    """Exit at once, however busy, when the parent or the named client is gone.

    Every acknowledged write is already on disk, so there is nothing to wait for.
    """
    parent_pid = os.getppid()

    def watch() -> None:
        import psutil

        def is_running(pid: int) -> bool:
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except (psutil.NoSuchProcess, ValueError, OverflowError):
                return False
            except psutil.AccessDenied:
                return True

        # A client in another container names a process that was never visible here.
        watched = {pid for pid in (parent_pid, client_pid) if pid and is_running(pid)}
        while os.getppid() == parent_pid and all(map(is_running, watched)):
            time.sleep(_POLL_SECONDS)
        os._exit(0)

    threading.Thread(target=watch, name="parent-watch", daemon=True).start()
