"""Which files a shell command or a patch touches, as far as its text tells."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.assistants.events import Activity
from superclawd_ls.model.tool_call import FileWrite
from superclawd_ls.system.shell import ShellCommand, commands_in
from superclawd_ls.system.shell_files import files_read, files_written, files_written_by

_PATCHED_FILE = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.*\S)", re.M)
_PATCH_START = "*** Begin Patch"


def patching(patch: str) -> Activity:
    """Return the edit that a patch in Codex's `apply_patch` format makes."""
    return Activity("tool", paths=tuple(_PATCHED_FILE.findall(patch)), is_edit=True)


def running(line: str) -> Activity:
    """Return the files that a shell line reads and writes. Some of the paths may name no file."""
    if _PATCHED_FILE.search(line):
        return patching(line)
    commands = commands_in(line)
    read = [path for command in commands for path in files_read(command)]
    written = [path for command in commands for path in files_written(command)]
    return Activity("tool", paths=tuple(dict.fromkeys(written + read)), is_edit=bool(written))


def shell_changes(line: str, folder: Path) -> Iterator[FileWrite]:
    """Yield the files that a line would write, with the text of a patch or a here-document."""
    for path in files_written_by(line):
        if not path.startswith("$"):  # a variable could lead anywhere
            yield FileWrite(_absolute(path, folder))
    if "<<" in line or _PATCH_START in line:
        commands = commands_in(line)
        for command in commands:
            if command.program in ("apply_patch", "applypatch"):
                yield from _patched(command, commands, folder)
            elif command.words in (("cat",), ("cat", "-")) or command.program == "tee":
                yield from _filled(command, folder)


def _patched(
    command: ShellCommand, commands: list[ShellCommand], folder: Path
) -> Iterator[FileWrite]:
    from superclawd_ls.assistants.patches import patch_changes

    for source in (command, *commands):  # another command may pipe the patch to it
        for text in (*source.words, *(target for _, target in source.redirects)):
            if text.lstrip().startswith(_PATCH_START):
                return patch_changes(text, _absolute(command.folder, folder))
    return iter(())


def _filled(command: ShellCommand, folder: Path) -> Iterator[FileWrite]:
    """Yield the files that `cat` or `tee` fills from a here-document."""
    from superclawd_ls.assistants.edits import current_text

    given = dict(command.redirects)
    appends = ">>" in given or not {"-a", "--append"}.isdisjoint(command.words)
    if text := given.get("<<") or given.get("<<<"):
        for name in files_written(command):
            if not name.startswith("$"):
                before = current_text(path := _absolute(name, folder))
                yield FileWrite(path, before, before + text if appends else text)


def _absolute(path: str, folder: Path) -> Path:
    return folder / os.path.expanduser(path)  # noqa: PTH111
