"""`check` as Markdown, for a job's summary or a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from superclawd_ls.cli.output.check_notices import CheckNotice
from superclawd_ls.presentation.markdown import inert_line
from superclawd_ls.presentation.wording import shorten

if TYPE_CHECKING:  # it loads the Markdown parser, which the other formats do without
    from superclawd_ls.service.transfer import BranchLesson

_HEADINGS = {"guard": "Broken guards", "stale": "Memories in doubt", "unchecked": "Not checked"}
_LISTED = 100  # under each heading, as a comment's size is limited
_LESSON_CHARS = 200
# Outside code, GitHub makes links of addresses and issue numbers, and notifies whoever is named.
_CODE_OR_AUTOLINK = re.compile(
    r"\\[\\`]|(?<!`)(`++).{1,400}?\1|(?P<start>[@#](?=\w)|:(?=//)|\bwww(?=\.))"
)
_WORD_JOINER = "&#8288;"


def document(
    notices: Sequence[CheckNotice], summary: Sequence[str], lessons: Sequence["BranchLesson"] = ()
) -> str:
    parts = ["## superclawd check", _plain(" ".join(summary))]
    for topic, heading in _HEADINGS.items():
        if listed := [notice for notice in notices if notice.topic == topic]:
            parts += [f"### {heading}", "\n".join(_items(listed))]
    for effect in ("corrects", "adds", "removes", "touches"):
        if lines := [_lesson(each) for each in lessons if each.effect == effect]:
            more = [f"- and {len(lines) - _LISTED:,} more"] if len(lines) > _LISTED else []
            parts += [f"### Lessons that this branch {effect}", "\n".join(lines[:_LISTED] + more)]
    return "\n\n".join(parts)


def _lesson(lesson: "BranchLesson") -> str:
    place = f"{lesson.path}:{lesson.line}" if lesson.line else lesson.path
    start = _plain(f"`{place}`") + ": " if place else ""
    was = f"\n  - Was: {_plain(shorten(lesson.was, _LESSON_CHARS))}" if lesson.was else ""
    memory = f" · `{lesson.id}`" if lesson.id else ""
    return f"- {start}{_plain(shorten(lesson.text, _LESSON_CHARS))}{memory}{was}"


def _items(notices: Sequence[CheckNotice]) -> Iterator[str]:
    for notice in sorted(notices, key=lambda each: each.severity != "error")[:_LISTED]:
        place = " " + _plain(f"`{notice.path}:{notice.start_line}`") if notice.path else ""
        memory = f" · `{notice.memory.id}`" if notice.memory else ""
        yield f"- **{notice.label}**{place}: {_plain(notice.message)}{memory}"
    if len(notices) > _LISTED:
        yield f"- and {len(notices) - _LISTED:,} more"


def _plain(text: str) -> str:
    line = inert_line(" ".join(text.split()))
    return _CODE_OR_AUTOLINK.sub(lambda m: m[0] + _WORD_JOINER if m["start"] else m[0], line)
