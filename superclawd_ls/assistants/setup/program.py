"""The command with which a client starts us. It cannot rely on the shell's PATH or variables."""

import os
import re
import shlex
import sys
import sysconfig
from itertools import dropwhile
from pathlib import Path

from superclawd_ls.assistants.setup.entries import NEVER_FAILS

IS_WINDOWS = os.name == "nt"
_AS_MODULE = ("-P", "-m", "superclawd_ls")
_FOLDER_VARIABLES = ("SUPERCLAWD_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")
_QUOTE = re.compile("['\u2018-\u201b]")  # PowerShell takes each of these for a single quote
_CALL = re.compile(r"(?:\$env:\w+ = '(?:[^']|'')*+'; )*+& '((?:[^']|'')*+)'")


def command_line(*arguments: str) -> list[str]:
    script = Path(
        sysconfig.get_path("scripts"), "superclawd.exe" if os.name == "nt" else "superclawd"
    )
    start = [str(script)] if script.is_file() else [sys.executable, *_AS_MODULE]
    return [*start, *arguments]


def variables() -> dict[str, str]:
    """Return the environment variables that are needed to find the same store as the shell."""
    chosen = {name: os.environ.get(name) for name in _FOLDER_VARIABLES}
    return {name: str(Path(path).expanduser().absolute()) for name, path in chosen.items() if path}


def as_line(words: list[str], environment: dict[str, str]) -> str:
    """Return a command as a line for a POSIX shell, or on Windows for PowerShell."""
    if IS_WINDOWS:
        settings = (f"$env:{name} = {_literal(value)}; " for name, value in environment.items())
        return f"{''.join(settings)}& {_literal(words[0])} {' '.join(words[1:])}"
    assignments = [f"{name}={value}" for name, value in environment.items()]
    return shlex.join([*(["/usr/bin/env", *assignments] if assignments else []), *words])


def _literal(text: str) -> str:
    return "'" + _QUOTE.sub(r"\g<0>\g<0>", text) + "'"


def is_missing(command: str) -> bool:
    """Return whether a line for either shell names a program that no longer exists."""
    program = Path(_program_and_arguments(command)[0])
    return program.is_absolute() and not program.exists()


def is_plain(command: str, client: str) -> bool:
    """Return whether a line does nothing but run the user's hook of some install of ours."""
    line = command.removesuffix(NEVER_FAILS)
    name, arguments = _program_and_arguments(line)
    if not (_CALL.match(line) or shlex.join(shlex.split(line)) == line):
        return False
    if Path(name).stem == "superclawd":
        return (name == "superclawd" or Path(name).is_absolute()) and arguments == ["hook", client]
    return Path(name).is_absolute() and arguments == [*_AS_MODULE, "hook", client]


def _program_and_arguments(command: str) -> tuple[str, list[str]]:
    if called := _CALL.match(command):
        return re.sub(f"({_QUOTE.pattern})\\1", r"\1", called[1]), command[called.end() :].split()
    words = dropwhile(re.compile(r"\A(?:/usr/bin/env$|\w++=)").match, shlex.split(command))
    return next(words, ""), list(words)
