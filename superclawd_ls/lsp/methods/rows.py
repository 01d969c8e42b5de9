"""The rows of a list or picker. The server words them, so that all editors agree."""

import math
import os
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Literal

from msgspec import Struct, field
from msgspec.structs import replace

from superclawd_ls.lsp.actions import guard_actions, overrule_actions
from superclawd_ls.lsp.actions.dialogue import Item
from superclawd_ls.lsp.actions.memory_actions import (
    ConflictText,
    Reviewed,
    conflict_texts,
    items_of,
)
from superclawd_ls.lsp.server import Server
from superclawd_ls.model import decay
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.model.proposal import ProposedAction
from superclawd_ls.presentation import guard_summary, markdown, wording
from superclawd_ls.service.check import Differences, differences, former_line
from superclawd_ls.service.core import Session
from superclawd_ls.service.review import GroupPage, Overruled, Proposed

Icon = Literal["memory", "locked", "stale", "retired", "guard", "pending"]

_EXCERPT_CHARS = 160
_DAYS_IN_A_BADGE = 9  # a badge holds two characters
_EFFECTS: dict[ProposedAction, str] = {
    "add": "Would be added beside",
    "supersede": "Would replace",
    "retire": "Would retire",
}


class Place(Struct, frozen=True):
    uri: str
    line: int  # zero-based


class Row(Struct, frozen=True, kw_only=True):
    """Anything in the review list. The plugins draw it without knowing its kind."""

    id: str
    stamp: str  # for `act`
    title: str
    icon: Icon = field(name="mark")  # installed plugins read it by this name
    detail: str
    preview: str  # Markdown with no live command link, image or HTML
    actions: list[str]
    pages: list[str]  # the memories that it opens, side by side
    is_proposal: bool = False  # its pages are a comparison, in which keys approve or decline
    place: Place | None = None
    badge: str | None = None  # the time until it decays, if that is soon
    excerpt: str = ""  # the text beyond the title, on one line
    children: list["Row"] = []
    revision: int = 0  # for `markSeen`
    tier: str | None = None
    versions: list[ConflictText] = []  # in a conflict: the current text, then the others


class Rows(Struct, frozen=True):
    rows: list[Row]
    more: int = 0
    note: str | None = None  # what to know about a search


def memory_rows(server: Server, session: Session, memories: Sequence[Memory]) -> list[Row]:
    changes = differences(session, memories)
    return [_row(server, session, each, changes[each.id]) for each in items_of(session, memories)]


def overruled_rows(server: Server, session: Session, page: GroupPage) -> list[Row]:
    """Return rows whose titles say who did what, as a narrow list shows little of the detail."""
    rows, changes = [], differences(session, page.memories)
    for item in items_of(session, page.memories):
        if overruled := item.value.overruled:
            row = _row(server, session, item, changes[item.id])
            rows.append(replace(row, title=f"{_deed(overruled)} “{item.title}”"))
    return [*rows, *map(_forgotten_row, page.forgotten)]


def _forgotten_row(forgotten: Overruled) -> Row:
    item, deed = overrule_actions.item_of(forgotten), _deed(forgotten)
    return Row(
        id=item.id,
        stamp=item.stamp,
        title=f"{deed} a {'locked lesson' if forgotten.was_locked else 'lesson of yours'}",
        icon="retired",
        detail=f"Its text is gone · {item.id}",
        preview=f"{_overrule_preview(forgotten)} Its text is gone, so this cannot be undone.",
        actions=[action.name for action in item.listed],
        pages=[],
    )


def _row(server: Server, session: Session, item: Item[Reviewed], changes: Differences) -> Row:
    memory, beside = item.value.memory, item.value.beside
    anchors = sorted(memory.anchors, key=lambda each: (not each.is_stale, each.state != "current"))
    detail = " · ".join(filter(None, _details(session, item.value, anchors[:1])))
    return Row(
        id=item.id,
        stamp=item.stamp,
        title=item.title,
        icon=_icon(memory),
        detail=wording.printable(detail.replace("\n", " ")),
        preview="\n\n---\n\n".join([_preview(memory, changes), *_background(item.value)]),
        actions=[action.name for action in item.listed],
        pages=[memory.id, *filter(None, [beside.id if beside else memory.superseded_by])],
        is_proposal=item.value.proposed is not None,
        place=next(filter(None, (place_of(server, session, a, memory) for a in anchors)), None),
        badge=_badge(memory),
        excerpt=wording.label(wording.shorten(wording.beyond_title(memory), _EXCERPT_CHARS)),
        children=[_guard_row(guard, memory) for guard in memory.guards],
        revision=memory.revision,
        tier=memory.tier,
        versions=conflict_texts(item.value) if item.value.rivals else [],
    )


def _details(session: Session, reviewed: Reviewed, anchors: list[Anchor]) -> Iterator[str | None]:
    """Yield why the memory needs attention, then what it is. A distant decay comes last."""
    memory, lifetime = reviewed.memory, wording.lifetime(reviewed.memory)
    is_routine = (memory.decays_in_days or 0) > decay.REVIEW_DAYS and not memory.declined
    yield _effect(reviewed.proposed) if reviewed.proposed else None
    yield "In conflict" if reviewed.rivals else None
    yield f"Would become “{wording.label(memory.held_edit)}”" if memory.held_edit else None
    yield "Waiting for approval" if reviewed.is_waiting else None
    states = [f"Code {anchor.state}" for anchor in anchors if anchor.state != "current"]
    is_quiet = memory.doubt and not memory.is_doubted and states == ["Code changed"]
    yield from ["Code edited"] if is_quiet else states
    yield "In doubt" if memory.is_doubted and not states else None
    yield None if is_routine else lifetime
    yield memory.kind
    yield from map(wording.location, anchors)
    yield memory.agent
    yield None if memory.author in (None, session.author) else wording.byline(memory)
    yield lifetime if is_routine else None


def _effect(proposed: Proposed) -> str:
    """Say what approving a proposal would do."""
    proposal, beside = proposed.memory.proposal, proposed.beside
    if proposal is None or beside is None:
        return "About a lesson that was forgotten"
    state = "" if beside.state == "active" else f", which is {beside.state}"
    since = ", which has changed since" if proposed.outdated else ""
    return f"{_EFFECTS[proposal.action]} “{wording.label(beside.title)}”{state}{since}"


def _deed(overruled: Overruled) -> str:
    """Return who did what. Of an email address, only the part before the @ is kept."""
    change = overruled.change
    name = (change.author or "").partition("@")[0]
    return wording.label(wording.deed(change.action, change.origin, name))


def _background(reviewed: Reviewed) -> Iterator[str]:
    """Yield the Markdown that a person needs beside the memory's own, to decide on it."""
    if reviewed.proposed and reviewed.beside:
        effect = markdown.inert_line(_effect(reviewed.proposed))
        yield f"{effect}:\n\n{_preview(reviewed.beside, ())}"
    if edit := reviewed.memory.held_edit:
        yield f"If you approve, it will say:\n\n{markdown.inert(edit)}"
    if reviewed.overruled:
        yield _overrule_preview(reviewed.overruled)


def _overrule_preview(overruled: Overruled) -> str:
    change, former = overruled.change, overruled.former_text
    deed = wording.deed(change.action, change.origin, change.author)
    said = markdown.inert_line(f"{deed} it {wording.age(change.at, datetime.now(UTC))}.")
    return f"{said} Before, it said:\n\n{markdown.inert(former)}" if former else said


def _guard_row(guard: Guard, memory: Memory) -> Row:
    item, summary = guard_actions.item_of(guard), guard_summary.summary(guard)
    parts = [markdown.inert_line(f"Guard: {summary}")]
    for label, code in (("Matches", guard.bad), ("Spares", guard.good), ("Quick fix", guard.fix)):
        if code:
            parts.append(markdown.labelled_code(f"{label}:", code, guard.language))
    reach = wording.label(summary.replace(f" `{item.title}`", "", 1))
    return Row(
        id=item.id,
        stamp=item.stamp,
        title=item.title,
        icon="pending" if guard.awaits_approval else "guard",
        detail=" · ".join(filter(None, [reach, guard_summary.standing(guard)])),
        preview="\n\n".join(parts),
        actions=[action.name for action in item.listed],
        pages=[memory.id],
    )


def _icon(memory: Memory) -> Icon:
    if memory.state != "active":
        return "pending" if memory.state == "proposed" else "retired"
    if memory.is_doubted:
        return "stale"
    return "locked" if memory.locked else "memory"


def _badge(memory: Memory) -> str | None:
    days = memory.decays_in_days
    if not days or days > decay.REVIEW_DAYS:
        return None
    return f"{days}d" if days <= _DAYS_IN_A_BADGE else f"{math.ceil(days / 7)}w"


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


def place_of(
    server: Server, session: Session, anchor: Anchor, memory: Memory | None
) -> Place | None:
    """Return where an anchor leads. A memory's lost one leads to where its code was."""
    if anchor.path is None or anchor.state == "elsewhere":
        return None
    file = session.location.root / anchor.path
    if not os.path.isfile(file):  # noqa: PTH113  Path.is_file can raise
        return None
    line = anchor.start_line or (former_line(session, memory, anchor) if memory else None)
    return Place(server.uri_of(file), (line or 1) - 1)
