"""How a client starts us. It may have another PATH than the shell, and none of its variables."""

import os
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
    """Those without which it would find another store than the shell does."""
    chosen = {name: os.environ.get(name) for name in _FOLDER_VARIABLES}
    return {name: str(Path(path).expanduser().absolute()) for name, path in chosen.items() if path}


def shell_command(*arguments: str) -> str:
    if os.name == "nt":  # its shells agree on forward slashes, and on no way to set a variable
        return shlex.join(word.replace("\\", "/") for word in command_line(*arguments))
    assignments = (f"{name}={value}" for name, value in variables().items())
    return shlex.join(
        [*(["/usr/bin/env", *assignments] if variables() else []), *command_line(*arguments)]
    )
