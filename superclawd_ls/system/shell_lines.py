"""Which lines of its files a `git diff` shows, and which a `sed -i` changes."""

import posixpath
import re

from superclawd_ls.model.tool_call import Touch
from superclawd_ls.system.shell import ShellCommand

_DIFF_HEADER = re.compile(
    r"^\+\+\+ (?P<path>[^\t\r\n]+)|^@@ -[\d,]+ \+(?P<first>\d{1,9})(?:,(?P<count>\d{1,9}))? @@",
    re.M,
)
_SUBSTITUTION = re.compile(
    r"(?:(?P<first>\d{1,9})(?:,(?P<last>\d{1,9}))?)?s(?P<mark>[/|#,@])(?P<rest>[^\n]*)(?P=mark)g?"
)


def within_hunks(reads: list[Touch], diff: str) -> list[Touch]:
    """Return the reads, narrowed to the hunks that a diff shows of their files, if it has any."""
    hunks: dict[str, list[tuple[int, int]]] = {}
    path = ""
    for header in _DIFF_HEADER.finditer(diff):
        if header["path"]:
            path = header["path"]
        else:
            first, count = int(header["first"]), int(header["count"] or 1)
            hunks.setdefault(path, []).append((first, first + max(count, 1) - 1))
    narrowed = []
    for read in reads:
        ending = "/" + posixpath.normpath(read.path).replace("../", "")
        spans = [span for name, own in hunks.items() if f"/{name}".endswith(ending) for span in own]
        narrowed += [read._replace(lines=span) for span in spans] or [read]
    return narrowed


def edit_by(command: ShellCommand, path: str) -> Touch:
    """Return a command's edit of a file. Only a here-document or one plain `s///` tells where."""
    edit = Touch(path, new=dict(command.redirects).get("<<", ""), is_edit=True)
    words = command.words[1:] if command.program in ("sed", "gsed") else ()
    scripts = list(filter(None, map(_SUBSTITUTION.fullmatch, words)))
    if len(scripts) != 1 or words.count("-e") > 1 or command.redirects:
        return edit
    script = scripts[0]
    parts = script["rest"].split(script["mark"])
    if len(parts) != 2 or re.search(r"[&\\$]", parts[1]):  # the new text is not literal
        return edit
    first = script["first"]
    lines = (int(first), int(script["last"] or first)) if first else None
    return edit._replace(lines=lines, old=parts[0], new=parts[1])
