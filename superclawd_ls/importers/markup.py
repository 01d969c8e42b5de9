"""Blanks the lines of a Markdown file that hold no lesson: markup, navigation, generated logs."""

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

_TAG_LINE = re.compile(r"\s*<(?P<closing>/?)(?P<name>[A-Za-z][\w-]*)(?:\s[^<>]*|/)?>\s*")
_LAYOUT_TAG = re.compile(
    r"a|br|center|details|div|hr|img|ol|p|picture|source|summary|t[dhr]|table|ul"
)
_WRAPPER_TAG = re.compile(r"(?i)(?:^|[_-])(?:context|guidelines|instructions|prompt|rules?)$")
# What a memory tool or a client writes into a rule file about recent sessions.
_GENERATED_TAG = re.compile(
    r"(?i)mem(?:ory)?[_-]context$|(?:recent|session)[_-](?:activity|history)$|^system-reminder$"
)
_SUMMARY = re.compile(r"\s*(?:<details>\s*)?<summary>(.+)</summary>\s*")
_TYPED_BULLET = re.compile(r"^(\s*)[•●▪◦‣・][ \t]*")
_CONTENTS_HEADING = re.compile(r"(?i)[^\w<]*(?:table of contents|contents|toc|目录|目次)\W*")
_CONTENTS_ITEM = re.compile(
    r"\s*(?:[-*+]|\d[\d.]*)\s+"
    r"(?:(?:\d[\d.]* )?\[[^\]]+\]\([^)]*\)(?: [-–—] \S{1,20})?|(?P<name>[^\s\[].*))"
)
_CONTENTS_DIRECTIVE = re.compile(r"(`{3,}|:{3,})\{(?:toctree|contents)\}.*")
_SETTING = re.compile(r"(?:alwaysApply|applyTo|description|globs|paths):.*")
_NO_LESSON = re.compile(
    r"""(?:[-*]\s+)?@\S+\.(?:mdc?|markdown|txt)  # an include
    |(?:[-*+]|\d[\d.]*)\s+(?:\*\*)?\[[^\]]+\]\(\#[^)]*\)(?:\*\*)?  # a link to one of its headings
    |\[\[?_?(?i:toc)_?\]\]?|\{:\s?toc\}
    |\([\w.:-]+\)=  # a MyST label
    |={3,}\s[^=]{1,80}\s={3,}  # the banner between two files that a tool has joined
    |(?:\[!\[[^\]]*\]\([^)]*\)\]\([^)]*\)\s*)+  # badges
    |[*_]{0,2}(?i:last\ (?:updated|modified))[*_:\ ]{1,6}[\w,\ /-]{4,20}[*_]{0,2}""",
    re.VERBOSE,
)
_PREAMBLE = re.compile(
    r"(?i)(?:> ?)?This (?:file|document|guide) "
    r"(?:contains|defines|describes|gives|offers|outlines|provides) (?:[\w-]+ ){0,3}"
    r"(?:guidance|guidelines|instructions|context|conventions|[\w-]{0,10}rules) (?:to|for) "
    r"(?:\S+ ){0,3}(?:claude|gemini|codex|copilot|cursor|warp|ai|llms?|agents?|assistants?)\b"
    r"(?:[^.:;]|\.(?=\S)){0,160}(?:\.\s*|\Z)"
)


def without_markup(lines: Sequence[str], code: Collection[int]) -> list[str]:
    """Return the lines with markup blanked. Those whose numbers are in `code` are kept."""
    skipped = {*_generated(lines, code), *_contents(lines, code), *_settings(lines, code)}
    last_comment_end = max((n for n, line in enumerate(lines) if "-->" in line), default=-1)
    plain, in_comment = [], False
    for number, line in enumerate(lines):
        opens = number not in code and line.lstrip().startswith("<!--")
        if in_comment or (opens and number <= last_comment_end):
            _, closed, rest = line.partition("-->")
            in_comment = not closed
            plain.append(rest.strip())
        elif number in skipped:
            plain.append("")
        else:
            plain.append(line if number in code else _plain_line(line))
    _remove_preamble(plain, code)
    return plain


def _plain_line(line: str) -> str:
    indent = line[: len(line) - len(line.lstrip())]
    if _NO_LESSON.fullmatch(line.strip()):
        return ""
    if summary := _SUMMARY.fullmatch(line):
        return f"{indent}{summary[1].strip()}:"
    tag = _TAG_LINE.fullmatch(line)
    if not tag:
        return _TYPED_BULLET.sub(r"\1- ", line)
    # Keep other tags, such as <bad-example>: they change the meaning of what follows.
    name = tag["name"]
    return (
        "" if tag["closing"] or _LAYOUT_TAG.fullmatch(name) or _WRAPPER_TAG.search(name) else line
    )


def _generated(lines: Sequence[str], code: Collection[int]) -> Iterator[int]:
    """Yield the numbers of the lines in blocks of generated activity."""
    opened: dict[str, int] = {}
    for number, line in enumerate(lines):
        tag = _TAG_LINE.fullmatch(line)
        if tag and _GENERATED_TAG.search(tag["name"]):
            if tag["closing"] and tag["name"] in opened:
                yield from range(opened.pop(tag["name"]), number + 1)
            elif not (tag["closing"] or number in code):
                opened[tag["name"]] = number


def _settings(lines: Sequence[str], code: Collection[int]) -> Iterator[int]:
    """Yield the numbers of the lines in the front matter of a rule file that was pasted in."""
    rules = [n for n, line in enumerate(lines) if line.rstrip() == "---" and n not in code]
    for start, end in pairwise(rules):
        if all(map(_SETTING.fullmatch, lines[start + 1 : end])):
            yield from range(start + 1, end)


def _contents(lines: Sequence[str], code: Collection[int]) -> Iterator[int]:
    """Yield the numbers of the lines in tables of contents, with their headings."""
    heading: list[int] | None = None  # in a table of contents: its heading, until that is yielded
    names = {line.lstrip("#0123456789. ").rstrip() for line in lines if line.startswith("#")}
    fence = ""
    for number, line in enumerate(map(str.rstrip, lines)):
        if fence:
            fence = "" if line == fence else fence
            yield number
        elif directive := _CONTENTS_DIRECTIVE.fullmatch(line):
            fence = directive[1]
            yield number
        elif number not in code and _CONTENTS_HEADING.fullmatch(line):
            heading = [number]
        elif heading is not None and _is_contents_item(line, names):
            yield from (*heading, number)
            heading = []
        elif line:
            heading = None


def _is_contents_item(line: str, headings: Collection[str]) -> bool:
    """Whether a line is a list item with only a link, or the name of one of the headings."""
    item = _CONTENTS_ITEM.fullmatch(line)
    return item is not None and (item["name"] is None or item["name"] in headings)


def _remove_preamble(lines: list[str], code: Collection[int]) -> None:
    """Remove a sentence that only says that the file is for assistants. It may be wrapped."""
    for number, line in enumerate(lines):
        if number not in code and line.lstrip("> ").startswith("This "):
            ahead = "\n".join(lines[number : number + 3]).partition("\n\n")[0]
            found = _PREAMBLE.match(ahead.replace("\n", " "))
            if found and not re.search(r"\n[-*#\d]", ahead[: found.end() - 1]):
                wraps = ahead.count("\n", 0, found.end())
                rest = ahead[found.end() :].partition("\n")[0]
                lines[number : number + wraps + 1] = [*[""] * wraps, rest]
