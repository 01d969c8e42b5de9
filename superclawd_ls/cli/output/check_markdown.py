"""`check` as Markdown, for a job's summary or a comment on a pull request."""

import re
from collections.abc import Iterator, Sequence

from superclawd_ls.cli.output.check_notices import CheckNotice
from superclawd_ls.presentation.markdown import inert_line

_HEADINGS = {"guard": "Broken guards", "stale": "Stale memories", "unchecked": "Not checked"}
_LISTED = 100  # under each heading, as a comment's size is limited
# Outside code, GitHub makes links of addresses and issue numbers, and notifies whoever is named.
_CODE_OR_AUTOLINK = re.compile(r"\\[\\`]|(`+).+?\1|(?P<start>[@#](?=\w)|:(?=//)|\bwww(?=\.))")
_WORD_JOINER = "&#8288;"


def document(notices: Sequence[CheckNotice], summary: Sequence[str]) -> str:
    parts = ["## superclawd check", _plain(" ".join(summary))]
    for topic, heading in _HEADINGS.items():
        if listed := [notice for notice in notices if notice.topic == topic]:
            parts += [f"### {heading}", "\n".join(_items(listed))]
    return "\n\n".join(parts)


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
