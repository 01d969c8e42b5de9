"""A quick test that clears most shell lines without opening a session, which is slow to load.

It tries the guards of every profile and repository, in force or not. So it may suspect a line that
then passes, but it never clears one that a guard would match.
"""

import re
from collections.abc import Iterable
from pathlib import Path

from superclawd_ls.guards.prefilter import literals_of, without_quoting
from superclawd_ls.model.errors import InvalidInput, StoreError
from superclawd_ls.store.guard_patterns import StampedFile, StoredPattern, read_patterns
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.locations import key_of_checkout
from superclawd_ls.system.shell import folders_entered
from superclawd_ls.system.shell_files import files_written_by

_GUARD_COMMENT = re.compile(rb"(?i)<!--\s*guard")


def is_clear(home: str, folder: str, line: str) -> bool:
    """Return True if no command or path guard can match a line that starts in `folder`."""
    try:
        start = Path(folder)
        written = [_real(start, name) for name in files_written_by(line)]
        folders = [_real(start, name) for name in ("", *folders_entered(line))]
        roots = {root for place in (*folders, *written) for root in (place, *place.parents)}
        stores = [read_patterns(str(each)) for each in Path(home).glob("profiles/*/memories.db")]
        return bool(stores) and not any(
            _may_match(patterns, line, written) or any(_is_unread(each, roots) for each in files)
            for patterns, files in stores
        )
    except (StoreError, InvalidInput, OSError, RuntimeError, ValueError):
        return False  # a session will say what is wrong


def _real(folder: Path, name: str) -> Path:
    return (folder / Path(name).expanduser()).resolve()


def _may_match(patterns: list[StoredPattern], line: str, written: list[Path]) -> bool:
    paths = "\n".join(map(str, written))
    globs = (each.pattern for each in patterns if written and each.on == "path")
    if any(literals_of("path", glob).occur_in(paths) for glob in globs):
        return True
    unquoted = without_quoting(line)
    commands = [
        (each.pattern, each.unless)
        for each in patterns
        if each.on == "command" and literals_of("command", each.pattern).occur_in(unquoted)
    ]
    if not commands:
        return False
    from superclawd_ls.guards.command_matcher import CommandMatcher
    from superclawd_ls.guards.subject import Subject

    subject = Subject(line)
    return any(CommandMatcher(pattern, unless).find(subject) for pattern, unless in commands)


def _is_unread(file: StampedFile, roots: Iterable[Path]) -> bool:
    """Return whether, in one of these folders, the file may hold guards that the store lacks."""
    for root in roots:
        stamp = stamp_of_files(root, file.names)
        seen = file.stamps.get(key_of_checkout(root), file.stamps.get(""))
        if stamp and stamp != seen and (seen is not None or _has_guards(root / file.names[0])):
            return True
    return False


def _has_guards(file: Path) -> bool:
    """NULs are dropped for the sake of UTF-16."""
    return file.is_file() and bool(_GUARD_COMMENT.search(file.read_bytes().replace(b"\0", b"")))
