"""Writing `@name` in a rule file so that it reads the same, and no client includes a file for it.

A backslash does not help, as Copilot CLI ignores it, so each mention is put in code. Every client
skips fenced blocks and code spans, except that in a list Claude Code still follows an `@` that
comes after a space in a span.
"""

import re
from itertools import pairwise

from superclawd_ls.presentation.markdown import CODE_SPAN

_WORD = re.compile(r"\S+")
_MENTION = re.compile(r"(?<![A-Za-z0-9])@\S|@[^@]*+@")  # not an email address
_OPENERS, _CLOSERS = "*([\"'", "*)]\"'.,;:!?"
_BACKTICK = re.compile(r"\\?`")
_BEFORE_MENTION = re.compile(r"(?<=\S)\s++(?=@\S)")
# Such a mention is safe: Claude Code takes the closing backtick for part of the file's name.
_ENDS_ITS_SPAN = re.compile(r"@[^\s#`]++`++[.,;:!?)]*+(?!\S)")


def without_includes(text: str) -> str:
    """Put each mention in code, where no client follows it. The text must be `inert` already."""
    lines, fence = [], ""
    for line in text.split("\n"):
        if fence:
            fence = "" if line == fence else fence
        elif line.startswith("```") and "`" not in (rest := line.lstrip("`")):
            fence = line.removesuffix(rest)
        else:
            line = _in_line(line)
        lines.append(line)
    return "\n".join(lines)


def _in_line(line: str) -> str:
    pieces, position = [], 0
    for span in CODE_SPAN.finditer(line):
        pieces += [_in_prose(line[position : span.start()]), _in_span(span)]
        position = span.end()
    pieces = list(filter(None, [*pieces, _in_prose(line[position:])]))
    # Two spans that touch would read as one.
    return "".join(" " * (a[-1:] == b[0] == "`") + b for a, b in pairwise(["", *pieces]))


def _in_prose(text: str) -> str:
    """Put backticks around each word that has a mention."""

    def as_code(found: re.Match[str]) -> str:
        if not _MENTION.search((word := found[0]).rstrip(_CLOSERS)):
            return word
        start, end = len(word) - len(word.lstrip(_OPENERS)), len(word.rstrip(_CLOSERS))
        return f"{word[:start]}`{word[start:end]}`{word[end:]}"

    # Gemini CLI pairs backticks through the whole file, so a stray one would turn code into prose.
    return _WORD.sub(as_code, _BACKTICK.sub("&#96;", text))


def _in_span(span: re.Match[str]) -> str:
    """Open a new span at each mention that follows a space, unless it is the last word."""
    ticks, code = span[1], span[2]
    if ticks in code:  # Gemini CLI would end the span there
        return _in_prose(span[0])

    def split(gap: re.Match[str]) -> str:
        if _ENDS_ITS_SPAN.match(span.string, span.start(2) + gap.end()):
            return gap[0]
        return f"{' ' * code.endswith('`', 0, gap.start())}{ticks} {ticks}"

    parted = _BEFORE_MENTION.sub(split, code)
    return f"{ticks}{parted.lstrip() if parted.lstrip().startswith('@') else parted}{ticks}"
