"""The command with which a client starts us. It cannot rely on the shell's PATH or variables."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

_FOLDER_VARIABLES = ("SUPERCLAWD_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")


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
    if os.name == "nt":  # its shells all take "/", but differ in how to set a variable
        return shlex.join(word.replace("\\", "/") for word in command_line(*arguments))
    assignments = (f"{name}={value}" for name, value in variables().items())
    return shlex.join(
        [*(["/usr/bin/env", *assignments] if variables() else []), *command_line(*arguments)]
    )


def is_missing(command: str) -> bool:
    """Return whether a command from `shell_command` names a program that no longer exists."""
    words = (word for word in shlex.split(command) if not re.match(r"/usr/bin/env$|\w+=", word))
    program = Path(next(words, ""))
    return program.is_absolute() and not program.exists()
