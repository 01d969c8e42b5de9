"""Patches in the format of Codex's `apply_patch`."""

import re
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.assistants.edits import current_text, find_lines
from superclawd_ls.model.tool_call import FileWrite, Touch

_FILE = re.compile(r"^[ \t]*\*\*\* (Add|Update|Delete) File: (.*\S).*\n?", re.M)
_MOVE = re.compile(r"\*\*\* Move to: (.*\S).*\n?")
_HUNK = re.compile(r"^@@(.*)\n?", re.M)
_END = re.compile(r"^\*\*\* End Patch", re.M)
_AT_END = "*** End of File"


def patch_changes(patch: str, folder: Path) -> Iterator[FileWrite]:
    """Yield each file's change. A moved file gives two: its old path, and then its new one."""
    patched: dict[Path, str] = {}  # a patch may name a file twice
    for action, name, body in _files(patch):
        path = folder / name.strip()
        if action == "Delete":
            yield FileWrite(path)
            continue
        before = patched[path] if path in patched else current_text(path)
        if move := _MOVE.match(body):
            yield FileWrite(path)
            path, body = folder / move[1].strip(), body[move.end() :]
        after = _added(body) if action == "Add" else _updated(before, body)
        patched[path] = before if after is None else after
        yield FileWrite(path, before, patched[path])


def patch_touches(patch: str) -> Iterator[Touch]:
    """Yield an edit for each hunk of a patch that has been applied."""
    for _, name, body in _files(patch):
        if move := _MOVE.match(body):
            yield Touch(name.strip(), is_edit=True)
            name, body = move[1], body[move.end() :]
        hunks = [hunk for hunk in _HUNK.split(body)[::2] if hunk.strip()]
        for hunk in hunks or [""]:
            old, new = ("\n".join(_side(hunk, sign)) for sign in "-+")
            yield Touch(name.strip(), old=old, new=new, is_edit=True)


def _files(patch: str) -> Iterator[tuple[str, str, str]]:
    """Return the action, the name and the body of each file's section."""
    _, *parts = _FILE.split(_END.split(patch.replace("\r\n", "\n"))[0])
    return zip(parts[::3], parts[1::3], parts[2::3], strict=True)


def _added(body: str) -> str:
    return "".join(f"{line[1:]}\n" for line in body.split("\n") if line.startswith("+"))


def _updated(text: str, body: str) -> str | None:
    """Return the text with the hunks applied, or None if one of them does not fit."""
    lines = text.removesuffix("\n").split("\n") if text else []
    parts = ["", *_HUNK.split(body)]
    result: list[str] = []
    appended: list[str] = []
    done = start = 0
    for heading, hunk in zip(parts[::2], parts[1::2], strict=True):
        if heading.strip() and (at := find_lines(lines, [heading.strip()], start)) is not None:
            start = at + 1
        old, new = _side(hunk, "-"), _side(hunk, "+")
        if not old:  # with no context, lines go to the end of the file
            appended += new
            continue
        last = max(start, len(lines) - len(old))
        at = find_lines(lines, old, last if _AT_END in hunk.split("\n") else start)
        if at is None:
            return None
        result += lines[done:at] + new
        done = start = at + len(old)
    return "\n".join([*result, *lines[done:], *appended, ""])


def _side(hunk: str, sign: str) -> list[str]:
    """Return a hunk's context with its removed or its added lines. A bare line is context."""
    lines = hunk.rstrip("\n").split("\n") if hunk.strip("\n") else []
    return [line[1:] for line in lines if line[:1] in ("", " ", sign)]
