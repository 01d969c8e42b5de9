"""Which files a shell line would write, and with what, as far as its text tells."""

import os
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.model.tool_call import FileWrite
from superclawd_ls.system.shell import ShellCommand, commands_in
from superclawd_ls.system.shell_files import files_written, files_written_by

_PATCH_START = "*** Begin Patch"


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
