"""The hover: a memory in full, and for a stale one what has changed."""

from collections.abc import Collection, Mapping, Sequence
from datetime import UTC, datetime

from lsprotocol import types

from superclawd_ls.lsp.surfaces import markdown
from superclawd_ls.lsp.surfaces.view import MATCHED
from superclawd_ls.model import wording
from superclawd_ls.model.difference import difference_of
from superclawd_ls.service.anchors.file_notes import Note

SHOWN = 8


def hover_contents(
    notes: Sequence[Note],
    related: Mapping[int, Sequence[str]],
    *,
    as_markdown: bool,
    matched: Collection[int] = (),
) -> types.MarkupContent:
    """`related` gives the titles of each note's neighbours in the graph."""
    cards = [_card(note) if as_markdown else plain_card(note) for note in notes[:SHOWN]]
    for place, note in enumerate(notes[:SHOWN]):
        cards[place] += _related(related.get(note.key, ()), as_markdown)
        if note.key in matched:
            cards[place] = f"★ {MATCHED}\n\n{cards[place]}"
    if len(notes) > SHOWN:
        cards.append(f"and {len(notes) - SHOWN} more")
    if as_markdown:
        return types.MarkupContent(types.MarkupKind.Markdown, "\n\n---\n\n".join(cards))
    return types.MarkupContent(types.MarkupKind.PlainText, "\n\n".join(cards))


def plain_card(note: Note) -> str:
    memory = note.memory
    parts = [*wording.heading_and_body(memory), _warning(note), difference_of(note.placement)]
    parts.append(f"{_facts(note)} · {memory.id}")
    return wording.printable("\n".join(filter(None, parts)))


def _card(note: Note) -> str:
    memory = note.memory
    heading, body = wording.heading_and_body(memory)
    warning, difference = _warning(note), difference_of(note.placement)
    parts = [
        heading and f"**{markdown.inert_line(heading)}**",
        markdown.inert(body),
        warning and f"⚠ **{markdown.inert_line(warning)}**",
        difference and markdown.fenced(difference, "diff"),
        f"*{markdown.inert_line(_facts(note))}* · `{memory.id}`",
    ]
    return "\n\n".join(filter(None, parts))


def _related(titles: Sequence[str], as_markdown: bool) -> str:
    lines = map(markdown.inert_line if as_markdown else wording.printable, titles)
    return "\n\nRelated:" + "".join(f"\n- {line}" for line in lines) if titles else ""


def _facts(note: Note) -> str:
    facts = wording.facts(note.memory, datetime.now(UTC))
    return f"{facts} · about this file, placed by a guess" if note.reason == "guess" else facts


def _warning(note: Note) -> str | None:
    return wording.staleness(note.anchor)
