"""The hover: a memory in full, and for one in doubt what has changed."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

from lsprotocol import types

from superclawd_ls.lsp.surfaces.file_view import MATCHED
from superclawd_ls.presentation import markdown, wording
from superclawd_ls.presentation.difference import difference_of
from superclawd_ls.service.retrieval import FileNote

SHOWN = 8


def hover_contents(
    notes: Sequence[FileNote],
    related: Mapping[int, Sequence[str]],
    *,
    as_markdown: bool,
    matched: Collection[int] = (),
    first: Sequence[str] = (),
) -> types.MarkupContent:
    """Return the hover's text. `related` maps a note's key to its graph neighbours' titles.

    `first` are cards that come before those of the notes.
    """
    cards = [*first]
    cards += [
        (f"★ {MATCHED}\n\n" if note.key in matched else "")
        + _card(note, as_markdown)
        + _related(related.get(note.key, ()), as_markdown)
        for note in notes[:SHOWN]
    ]
    if len(notes) > SHOWN:
        cards.append(f"and {len(notes) - SHOWN} more")
    if as_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(cards))
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(cards))


def _card(note: FileNote, as_markdown: bool) -> str:
    memory, facts = note.memory, wording.facts(note.memory, datetime.now(UTC))
    if note.relation == "guess":
        facts += " · about this file, placed by a guess"
    warning, remark = wording.doubt_lines(note.doubt or memory.doubt)
    difference = difference_of(note.placement)
    if as_markdown:
        return markdown.card(
            memory, facts, warning=warning, remark=remark, differences=[difference]
        )
    parts = [
        *wording.heading_and_body(memory),
        warning,
        remark,
        difference,
        f"{facts} · {memory.id}",
    ]
    return wording.printable("\n".join(filter(None, parts)))


def _related(titles: Sequence[str], as_markdown: bool) -> str:
    lines = map(markdown.inert_line if as_markdown else wording.printable, titles)
    return "\n\nRelated:" + "".join(f"\n- {line}" for line in lines) if titles else ""
