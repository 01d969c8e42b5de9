"""Starts child processes that cannot outlive this one, even if it is killed."""

import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

# Kills the child when its own input closes, as it does when we die. It kills the process group, or
# walks the process tree for a child on our terminal, which has no group of its own.
_WATCHDOG = """
end() { set -- "$1" $(pgrep -P "$1"); kill -9 "$1"; shift; for child; do end "$child"; done; }
read -r _; kill -9 "-$1" || end "$1"
"""


@contextmanager
def supervised(
    command: Sequence[str], env: Mapping[str, str], *, on_terminal: bool = False
) -> Iterator[subprocess.Popen[bytes]]:
    """Start a command on pipes. Unless the block waits for it, it is killed with its descendants.

    Only a command that is `on_terminal` can ask the user for a password.
    """
    pipe, alone = subprocess.PIPE, not on_terminal
    with subprocess.Popen(
        command, stdin=pipe, stdout=pipe, stderr=pipe, env=env, start_new_session=alone
    ) as process:
        try:
            with _tied_to_us(process):
                yield process
        finally:
            process.kill()


if sys.platform == "win32":

    @contextmanager
    def _tied_to_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
        """Put the process in a job object, whose members Windows kills when its handle closes."""
        import ctypes
        from ctypes import wintypes

        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = wintypes.HANDLE
        job = wintypes.HANDLE(kernel.CreateJobObjectW(None, None))
        limits = (wintypes.DWORD * 36)()  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION, class 9
        limits[4] = 0x2000  # LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
        kernel.SetInformationJobObject(job, 9, limits, ctypes.sizeof(limits))
        kernel.AssignProcessToJobObject(job, wintypes.HANDLE(vars(process)["_handle"]))
        try:
            yield
        finally:
            kernel.CloseHandle(job)

else:

    @contextmanager
    def _tied_to_us(process: subprocess.Popen[bytes]) -> Iterator[None]:
        with subprocess.Popen(
            ["/bin/sh", "-c", _WATCHDOG, "superclawd-watchdog", str(process.pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": "/usr/bin:/bin"},
            start_new_session=True,
        ) as watchdog:
            try:
                yield
            finally:
                if process.returncode is not None:
                    watchdog.kill()
