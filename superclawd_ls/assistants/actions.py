"""Working out what a finished tool call read, edited, ran and searched for."""

import re

from superclawd_ls.assistants.events import HookEvent, text_in
from superclawd_ls.model.tool_call import LAST_LINE, FinishedCall, Touch

_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: ", re.M)
_REGEX_ESCAPE = re.compile(r"\\(?:([A-Za-z])|(.))")


def read_action(event: HookEvent) -> FinishedCall:
    given, response = event.tool_input, event.tool_response
    shown = response.get("file") if isinstance(response, dict) else None  # if it cut a long file
    first = _number(shown, "startLine") or _number(given, "offset") or _number(given, "start_line")
    count = _number(shown, "numLines") or _number(given, "limit")
    last = (first or 1) + count - 1 if count else _number(given, "end_line")
    lines = (first or 1, last or LAST_LINE) if first or last else None
    return FinishedCall((Touch(event.path, lines),))


def edit_action(event: HookEvent, before: str) -> FinishedCall:
    """`before` is the file's earlier text, or empty if the client does not give it."""
    if content := event.argument("content"):
        return FinishedCall((Touch(event.path, old=before, new=content, is_edit=True),))
    touches = []
    for path, edits in event.edits().items():
        for each in edits:
            old, new = text_in(each, "old_string"), text_in(each, "new_string")
            touch = Touch(path, old=old, new=new or text_in(each, "new_source"), is_edit=True)
            if old and len(edits) == 1 and before.count(old) == 1:  # `new` may not be unique
                first = before.count("\n", 0, before.index(old)) + 1
                touch = touch._replace(lines=(first, first + new.rstrip("\n").count("\n")))
            touches.append(touch)
    return FinishedCall(tuple(touches))


def patch_action(patch: str) -> FinishedCall:
    from superclawd_ls.assistants.patches import patch_touches

    return FinishedCall(tuple(patch_touches(patch)) or (Touch("", is_edit=True),))


def search_action(event: HookEvent) -> FinishedCall:
    pattern = _unescaped(event.argument("pattern"))
    return FinishedCall((Touch(event.argument("path"), sought=pattern),), sought=pattern)


def shell_action(line: str, output: str = "") -> FinishedCall:
    """Return what a shell line did, as far as its text tells. Some paths may name no file."""
    if _PATCHED_FILE.search(line):
        return patch_action(line)
    from superclawd_ls.system import shell_touches
    from superclawd_ls.system.shell import commands_in
    from superclawd_ls.system.shell_files import may_write

    if not (shell_touches.may_read(line) or may_write(line)):
        return FinishedCall(command=line, output=output)
    commands = commands_in(line)
    edits = [edit for each in commands for edit in shell_touches.edits_by(each)]
    reads = shell_touches.reads_in(commands, output)
    unescaped = {sought: _unescaped(sought) for sought in {each.sought for each in reads}}
    read = [each._replace(sought=unescaped[each.sought]) for each in reads]
    return FinishedCall(
        touches=tuple(dict.fromkeys(edits + read)),
        command=line,
        output="" if shell_touches.only_shows_files(commands) else output,
        sought=_unescaped("\n".join(filter(None, map(shell_touches.sought_by, commands)))),
    )


def _unescaped(pattern: str) -> str:
    r"""Return a regular expression as the text that it finds: `\bos\.Exit` gives ` os.Exit`."""
    return _REGEX_ESCAPE.sub(lambda escape: escape[2] or " ", pattern)


def _number(fields: object, name: str) -> int | None:
    value = fields.get(name) if isinstance(fields, dict) else None
    return min(value, LAST_LINE) if isinstance(value, int) and value > 0 else None
