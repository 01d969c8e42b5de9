"""Runs the user's git."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from superclawd_ls.model.errors import SuperclawdError

# Set when we are started from a git hook; they would point every call at that one repository.
_INHERITED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
)
_QUIET = {"GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}


class GitError(SuperclawdError):
    """git is missing, took too long or failed."""


def run(
    directory: Path,
    *arguments: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 60,
    check: bool = True,
    detached: bool = False,  # no terminal, so that ssh cannot ask for a password
) -> subprocess.CompletedProcess[bytes]:
    inherited = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    try:
        process = subprocess.Popen(
            ["git", "-C", str(directory), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={**inherited, **_QUIET, **(env or {})},
            start_new_session=detached,
        )
    except OSError as error:
        raise GitError(f"cannot run git: {error.strerror}. Is it installed?") from None
    with process:
        try:
            output = process.communicate(stdin, timeout)
        except subprocess.TimeoutExpired:
            raise GitError(f"git {arguments[0]} gave no answer in {timeout:g} seconds") from None
        finally:
            _stop(process, with_children=detached)
    done = subprocess.CompletedProcess(process.args, process.returncode, *output)
    if check and done.returncode != 0:
        raise GitError(f"git {arguments[0]} failed: {done.stderr.decode(errors='replace').strip()}")
    return done


def is_installed() -> bool:
    import shutil

    return shutil.which("git") is not None


def ask(directory: Path, *arguments: str) -> str | None:
    """Return a git command's output, or None if it fails or git is not installed."""
    try:
        return os.fsdecode(run(directory, *arguments).stdout).rstrip("\n")
    except GitError:
        return None


def _stop(process: subprocess.Popen[bytes], *, with_children: bool) -> None:
    """Kill git if it is still running, and optionally its children, such as ssh."""
    if process.returncode is None:
        if with_children and sys.platform != "win32":
            with suppress(OSError):  # they have ended already
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
