"""Finding the guards that a tool call breaks. Nothing is written, and nothing is worded."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.guard import GuardMatch
from superclawd_ls.model.tool_call import FileWrite, ToolCall
from superclawd_ls.service.core.nesting import find_location
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.in_force import guards_in_force
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.system import deadline
from superclawd_ls.system.locations import Location, real_path
from superclawd_ls.system.logs import best_effort, log
from superclawd_ls.system.shell import commands_in, folders_entered

if TYPE_CHECKING:
    from superclawd_ls.guards.guard_set import GuardSet


class Breach(NamedTuple):
    memory_key: int
    match: GuardMatch
    path: str | None = None  # in its checkout; None for a command or its output
    line: int | None = None


class _Part(NamedTuple):
    """What a call does in one checkout."""

    commands: set[str]  # those of its shell line that run there
    changes: list[FileWrite]


def breaches_by_checkout(
    session: Session, call: ToolCall, open_at: Callable[[Path], Session]
) -> Iterator[tuple[Session, list[Breach]]]:
    """Yield each checkout whose guards the call breaks. `open_at` opens one that is not our own."""
    for location, part in _parts(session, call).items():
        breaches: list[Breach] = []
        with best_effort("judge a call in a checkout", SuperclawdError):
            is_own = location == session.location
            if not is_own:
                deadline.check()
            there = session if is_own else open_at(location.root)
            breaches = _breaches(there, call, part)
        if breaches:
            yield there, breaches


def _parts(session: Session, call: ToolCall) -> dict[Location, _Part]:
    parts: dict[Location, _Part] = {}
    locations = {session.location.root: session.location}

    def location_of(folder: Path) -> Location:
        if folder not in locations:
            deadline.check()
            locations[folder] = find_location(session.runtime, folder, session.location.root)
        return locations[folder]

    for folder, command in _commands(call):
        with best_effort("find a command's checkout", SuperclawdError, OSError, ValueError):
            parts.setdefault(location_of(real_path(folder)), _Part(set(), [])).commands.add(command)
    for change in call.changes:
        with best_effort("find a file's checkout", SuperclawdError, OSError, ValueError):
            file = real_path(change.path)
            location = location_of(file.parent)
            if location.root in file.parents:
                parts.setdefault(location, _Part(set(), [])).changes.append(
                    change._replace(path=file)
                )
    return parts


def _commands(call: ToolCall) -> Iterator[tuple[Path, str]]:
    """Yield the folder and the text of each command. A line that stays in one folder is one."""
    if folders_entered(call.command):
        for each in commands_in(call.command):
            folder = call.folder / os.path.expanduser(each.folder)  # noqa: PTH111
            yield folder, call.command[each.start : each.end]
    elif call.command:
        yield call.folder, call.command
    if call.output:
        yield call.folder, call.command


def _breaches(session: Session, call: ToolCall, part: _Part) -> list[Breach]:
    if not session.settings.enabled or session.settings.guards == "off":
        return []
    follow_edits(session)
    if not (in_force := guards_in_force(session)):
        return []
    breaches = [
        Breach(in_force.memory_keys[match.guard.id], match, path, line)
        for match, path, line in _matches(session, in_force.guard_set, call, part)
    ]
    for guard in list(in_force.guard_set.problems):  # a server's other threads may add to it
        log.info("guard %s is skipped, as it is malformed or too slow", guard.id)
    return breaches


def _matches(
    session: Session, guards: "GuardSet", call: ToolCall, part: _Part
) -> Iterator[tuple[GuardMatch, str | None, int | None]]:
    """Yield each match with its path and line. The quick kinds come first, as time may run out."""
    if part.commands:
        in_line = guards.in_command(call.command) if call.command else []
        is_whole = call.command in part.commands
        here = {tuple(command.split()) for command in part.commands}
        yield from ((m, None, None) for m in in_line if is_whole or tuple(m.text.split()) in here)
        if call.output:
            yield from ((match, None, None) for match in guards.in_output(call.output))
    changes = [(session.location.relative(change.path), change) for change in part.changes]
    for path, change in changes:
        if deadline.seconds_left():
            # To remove a folder, or to copy into it, changes what it holds.
            inside = guards.in_path(f"{path}/*") if os.path.isdir(change.path) else []  # noqa: PTH112
            yield from ((match, path, None) for match in guards.in_path(path) or inside)
    for path, change in changes:
        for match in _added(guards, path, change):
            if not match.waived or (match.waiver_is_new and match.guard.level == "block"):
                yield match, path, None if change.cell_suffix else match.start_line


def _added(guards: "GuardSet", path: str, change: FileWrite) -> list[GuardMatch]:
    """Return the matches that a write adds. One pattern on odd code can take very long."""
    if change.after and change.after != change.before and deadline.seconds_left():
        name = path + (change.cell_suffix or "")
        with best_effort("judge a file", deadline.OutOfTime):
            return deadline.wait_for(
                lambda: guards.added_to_file(path, change.before, change.after, read_as=name)
            )
    return []
