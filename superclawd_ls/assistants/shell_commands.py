"""Which files a shell command or a patch touches, as far as its text tells."""

import re

from superclawd_ls.assistants.events import Activity

_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", re.M)


def patching(patch: str) -> Activity:
    """Return the edit that a patch in Codex's `apply_patch` format makes."""
    return Activity("tool", paths=tuple(_PATCHED_FILE.findall(patch)), is_edit=True)


def running(line: str) -> Activity:
    """Return the files that a shell line reads and writes. Some of the paths may name no file."""
    from superclawd_ls.system.shell import commands_in  # most hook events hold no command
    from superclawd_ls.system.shell_files import files_read, files_written

    if _PATCHED_FILE.search(line):
        return patching(line)
    commands = commands_in(line)
    read = [path for command in commands for path in files_read(command)]
    written = [path for command in commands for path in files_written(command)]
    return Activity("tool", paths=tuple(dict.fromkeys(written + read)), is_edit=bool(written))
