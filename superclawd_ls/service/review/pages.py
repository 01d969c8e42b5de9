"""Reading a memory as a page, and saving the page without undoing anyone else's edit."""

from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import Conflict, InvalidInput, NotFound
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.pins import Placement
from superclawd_ls.presentation import guard_summary, page, proposal_notice, wording
from superclawd_ls.presentation.difference import difference_of
from superclawd_ls.service.core.disputes import counterpart
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.presenter import place, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.branch_edits import reworded_here
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.review.overruled import list_overruled

_DIFF_LINES = 200  # a page scrolls, so this is where the whole of a long change can be read
_ADVICE = {
    "changed": "It is stale until you confirm it, even if you save a new text.",
    "lost": "Attach it to other code, keep it without the code, or retire it.",
}


class MemoryPage(Struct, frozen=True):
    id: str
    title: str
    text: str
    needs_confirming: bool  # some of its code has changed
    is_restorable: bool
    redactions: int = 0
    notice: str | None = None


def read_page(session: Session, memory_id: str) -> MemoryPage:
    """Return the memory as an editable page. This does not reset its decay clock."""
    record = find(session, memory_id)
    memory = present_one(session, record)
    comments = [wording.facts(memory, datetime.now(UTC))]
    for each in list_overruled(session, [memory.id]):
        change, former = each.change, (each.former_text or "").splitlines()
        deed = wording.deed(change.action, change.origin, change.author)
        comments.append(f"{deed} it.{' Before, it said:' * bool(former)}")
        comments += [f"  {line}" for line in former]
    if memory.held_edit:
        comments.append("A teammate's assistant has edited it. If you approve, it will say:")
        comments += [f"  {line}" for line in memory.held_edit.splitlines()]
    comments += _absence(session, memory)
    comments += filter(None, wording.doubt_lines(memory.doubt))
    for placement in place(session, [record])[0]:
        comments += _describe(placement)
    for rival in session.store.conflicts.of(record.key):
        comments.append(f"In conflict with this text by {rival.author or rival.origin}:")
        comments += [f"  {line}" for line in rival.text.splitlines()]
    comments += map(guard_summary.described, memory.guards)
    if memory.source:
        comments.append(f"From {memory.source}")
    text = page.render(page.fields_of(record), [wording.printable(line) for line in comments])
    is_changed = any(anchor.state == "changed" for anchor in memory.anchors)
    return MemoryPage(
        memory.id,
        wording.label(memory.title),
        text,
        is_changed,
        memory.state in ("retired", "superseded"),
    )


def write_page(
    session: Session, memory_id: str, text: str, base: str, sitting: str = ""
) -> MemoryPage:
    """Save the fields in which `text` differs from `base`, the page that was opened.

    Raises Conflict if someone else has since changed one of those fields, or taken the memory out
    of recall. Reading the page again gives a new `base`, with which the save goes through.
    `sitting` tells one open page from another. The result is a copy's page, if the edit made one.
    """
    record = reworded_here(session, find(session, memory_id))
    stored = page.fields_of(record)
    opened = page.parse(base)
    page.require_header_in_place(text, base, page.render(stored, ()))
    edited = {
        name: value
        for name, value in page.parse(text).items()
        if value not in (opened.get(name), stored[name])
    }
    if clashes := [name for name in edited if opened.get(name, "") != stored[name]]:
        raise Conflict(f"this memory's {' and '.join(clashes)} changed since you opened it")
    absence = record.state != "active" and wording.out_of_recall(present_one(session, record))
    if edited and absence and f"# {absence}" not in page.header_lines(base):
        raise Conflict(f"this memory was {record.state} since you opened it")
    agent = edited.pop("agent", None)
    if agent and edited.get("tier", record.tier) != "agent":
        raise InvalidInput("`agent` is only for the agent tier")
    changes: dict[str, Any] = dict(edited)
    if "tags" in edited:
        changes["tags"] = tuple(edited["tags"].split(","))
    editor = replace(session, actor=Actor(session.actor.origin, agent or session.actor.agent))
    saved = edit(editor, record.id, Changes(**changes, revision=record.revision), sitting=sitting)
    latest = read_page(session, saved.memory.id)
    return replace(latest, redactions=saved.redactions, notice=saved.notice)


def _absence(session: Session, memory: Memory) -> list[str]:
    """Return the comments that say why a memory is out of recall, with its successor's text."""
    lines = list(filter(None, [wording.out_of_recall(memory)]))
    if memory.proposal and (other := counterpart(session, memory.proposal)):
        lines.append(f"It asks {proposal_notice.request(memory)}, which now reads:")
        lines += [f"  {line}" for line in other.text.splitlines()]
    with suppress(NotFound):  # it was forgotten, or is not this caller's to see
        if memory.superseded_by:
            successor = find(session, memory.superseded_by)
            lines += ["In its place:", *(f"  {line}" for line in successor.text.splitlines())]
    return lines


def _describe(placement: Placement) -> list[str]:
    anchor, difference = placement.anchor, difference_of(placement, _DIFF_LINES)
    where = " · ".join(filter(None, [wording.location(anchor), wording.staleness(anchor)]))
    lines = [where, *(difference.split("\n") if difference else ()), _ADVICE.get(anchor.state, "")]
    return [line for line in lines if line.strip()]
