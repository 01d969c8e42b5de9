"""Memories as rows of a list or picker. The server words them, so that all editors agree."""

import os
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import takewhile
from typing import Literal

from msgspec import Struct, field

from superclawd_ls.model import decay
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.presentation import guard_summary, markdown, wording
from superclawd_ls.service.check import Differences, differences
from superclawd_ls.service.core import Session
from superclawd_ls.service.review import Decisions, decisions

Icon = Literal["memory", "locked", "stale", "retired"]

_EXCERPT_CHARS = 160
_VERSION_CHARS = 400
_SHARED_WORDS = 3
_REPAIRS = {"changed": "confirm", "lost": "detach"}  # by an anchor's state


class Place(Struct, frozen=True):
    uri: str
    line: int  # zero-based


class ConflictText(Struct, frozen=True):
    text: str
    by: str


class StaleAnchor(Struct, frozen=True):
    label: str
    anchor: Anchor


class GuardLine(Struct, frozen=True):
    id: str  # for `approve` and `decline`, and for `guard` with `remove`
    summary: str
    pattern: str  # on one line, for a list too narrow for the summary
    standing: str | None
    preview: str  # Markdown, with its examples
    actions: list[str]


class Row(Struct, frozen=True, kw_only=True):
    id: str
    revision: int
    title: str
    icon: Icon = field(name="mark")  # installed plugins read it by this name
    tier: str
    detail: str
    badge: str | None  # the days until it decays, in two characters, if that is soon
    excerpt: str  # the text beyond the title, on one line
    preview: str  # Markdown with no live command link, image or HTML
    place: Place | None
    stale: list[StaleAnchor]
    actions: list[str]
    versions: list[ConflictText]  # in a conflict: the current text, then the others
    guards: list[GuardLine]


class Rows(Struct, frozen=True):
    rows: list[Row]
    more: int = 0


def rows_of(session: Session, memories: Sequence[Memory], more: int = 0) -> Rows:
    pending, changes = decisions(session), differences(session, memories)
    return Rows([_row(session, each, pending, changes[each.id]) for each in memories], more)


def _row(session: Session, memory: Memory, pending: Decisions, changes: Differences) -> Row:
    anchors = sorted(memory.anchors, key=lambda each: (not each.is_stale, each.state != "current"))
    where = [wording.location(anchor) for anchor in anchors[:1]]
    teammate = memory.author not in (None, session.author) and wording.byline(memory)
    state = [f"Code {anchor.state}" for anchor in anchors[:1] if anchor.state != "current"]
    state = state or ["In doubt"] * memory.is_doubted
    lifetime = wording.lifetime(memory)
    detail = [lifetime, *state, memory.kind, *where, memory.agent, teammate or None]
    rivals = pending.rivals.get(memory.id, ())
    return Row(
        id=memory.id,
        revision=memory.revision,
        title=wording.printable(memory.title),
        icon=_icon(memory),
        tier=memory.tier,
        detail=wording.printable(" · ".join(filter(None, detail)).replace("\n", " ")),
        badge=_badge(memory),
        excerpt=wording.printable(wording.shorten(wording.beyond_title(memory), _EXCERPT_CHARS)),
        preview=_preview(memory, changes),
        place=next(filter(None, (_place(session, anchor) for anchor in anchors)), None),
        stale=[
            StaleAnchor(wording.printable(f"{wording.anchor_name(each)}, {each.state}"), each)
            for each in anchors
            if each.is_stale
        ],
        actions=[
            *(["resolve"] if rivals else []),
            *(["approve", "decline"] if memory.id in pending.waiting else []),
            *_actions(memory),
        ],
        versions=_conflict_texts(memory, rivals) if rivals else [],
        guards=[_guard_line(guard) for guard in memory.guards],
    )


def _guard_line(guard: Guard) -> GuardLine:
    actions = ["approve", "decline"] if guard.awaits_approval else ["remove"]
    summary, standing = guard_summary.summary(guard), guard_summary.standing(guard)
    parts = [markdown.inert_line(f"Guard: {summary}")]
    for label, code in (("Matches", guard.bad), ("Spares", guard.good), ("Quick fix", guard.fix)):
        if code:
            parts.append(markdown.labelled_code(f"{label}:", code, guard.language))
    preview = "\n\n".join(parts)
    pattern = wording.printable(wording.shorten(" ".join(guard.pattern.split()), _EXCERPT_CHARS))
    return GuardLine(guard.id, summary, pattern, standing, preview, [] if guard.source else actions)


def _conflict_texts(memory: Memory, rivals: Sequence[LosingText]) -> list[ConflictText]:
    """Return the competing texts without most of their common prefix, to fit a picker's line."""
    texts = [memory.text.split(), *(rival.text.split() for rival in rivals)]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))
    skipped = max(0, len(list(shared)) - _SHARED_WORDS)
    authors = ["in force", *(f"by {rival.author or rival.origin}" for rival in rivals)]
    lines = ("…" * bool(skipped) + " ".join(words[skipped:]) for words in texts)
    return [
        ConflictText(
            wording.printable(wording.shorten(line, _VERSION_CHARS)), wording.printable(by)
        )
        for line, by in zip(lines, authors, strict=True)
    ]


def _icon(memory: Memory) -> Icon:
    if memory.state != "active":
        return "retired"
    if memory.is_doubted:
        return "stale"
    return "locked" if memory.locked else "memory"


def _badge(memory: Memory) -> str | None:
    days = memory.decays_in_days
    return f"{days}d"[:2] if days and days <= decay.REVIEW_DAYS else None


def _preview(memory: Memory, changes: Sequence[str | None]) -> str:
    warning, remark = wording.doubt_lines(memory.doubt)
    return markdown.card(
        memory,
        wording.facts(memory, datetime.now(UTC)),
        places=[wording.location(anchor) for anchor in memory.anchors],
        warning=warning,
        remark=remark,
        differences=changes,
    )


def _place(session: Session, anchor: Anchor) -> Place | None:
    if anchor.path is None or anchor.state == "elsewhere":
        return None
    file = session.location.root / anchor.path
    exists = os.path.isfile(file)  # noqa: PTH113  Path.is_file can raise
    return Place(file.as_uri(), (anchor.start_line or 1) - 1) if exists else None


def _actions(memory: Memory) -> list[str]:
    if memory.state == "proposed":
        return ["approve", "decline", "forget"]
    if memory.state != "active":
        return ["restore", "forget"]
    states = {anchor.state for anchor in memory.anchors}
    repairs = [action for state, action in _REPAIRS.items() if state in states]
    if memory.doubt and not repairs and (memory.is_doubted or not memory.disputed_by):
        repairs = ["confirm"]
    return [*repairs, "unlock" if memory.locked else "lock", "move", "retire", "forget"]
