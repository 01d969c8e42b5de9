"""The command with which a client starts us. It cannot rely on the shell's PATH or variables."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

_FOLDER_VARIABLES = ("SUPERCLAWD_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_QUOTE = re.compile("['\u2018-\u201b]")  # PowerShell takes each of these for a single quote
_CALL = re.compile(r"(?:\$env:\w+ = '(?:[^']|'')*+'; )*+& '((?:[^']|'')*+)'")


def command_line(*arguments: str) -> list[str]:
    script = Path(
        sysconfig.get_path("scripts"), "superclawd.exe" if os.name == "nt" else "superclawd"
    )
    start = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "superclawd_ls"]
    return [*start, *arguments]


def variables() -> dict[str, str]:
    """Return the environment variables that are needed to find the same store as the shell."""
    chosen = {name: os.environ.get(name) for name in _FOLDER_VARIABLES}
    return {name: str(Path(path).expanduser().absolute()) for name, path in chosen.items() if path}


def shell_command(*arguments: str) -> str:
    """Return the command as a line for a POSIX shell."""
    assignments = (f"{name}={value}" for name, value in variables().items())
    return shlex.join(
        [*(["/usr/bin/env", *assignments] if variables() else []), *command_line(*arguments)]
    )


def powershell_command(*arguments: str) -> str:
    """Return the command as a line for PowerShell, in which clients run hooks on Windows."""
    program, *rest = command_line(*arguments)
    assignments = (f"$env:{name} = {_literal(value)}; " for name, value in variables().items())
    return f"{''.join(assignments)}& {_literal(program)} {' '.join(rest)}"


def _literal(text: str) -> str:
    return "'" + _QUOTE.sub(r"\g<0>\g<0>", text) + "'"


def is_missing(command: str) -> bool:
    """Return whether a line for either shell names a program that no longer exists."""
    if called := _CALL.match(command):
        name = re.sub(f"({_QUOTE.pattern})\\1", r"\1", called[1])
    else:
        words = (w for w in shlex.split(command) if not re.match(r"/usr/bin/env$|\w+=", w))
        name = next(words, "")
    return Path(name).is_absolute() and not Path(name).exists()
