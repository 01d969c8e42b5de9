"""Reading a memory as a page, and saving the page without undoing anyone else's edit."""

from datetime import UTC, datetime
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.errors import Conflict, InvalidInput
from superclawd_ls.model.pins import Placement
from superclawd_ls.presentation import page, wording
from superclawd_ls.presentation.difference import difference_of
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.core.presenter import place, present_one
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.store.reviews import Conflicts

_DIFF_LINES = 200  # a page scrolls, so this is where the whole of a long change can be read
_ADVICE = {
    "changed": "If it is still true, confirm it. Saving a new text does that too.",
    "lost": "Attach it to other code, keep it without the code, or retire it.",
}


class MemoryPage(Struct, frozen=True):
    id: str
    title: str
    text: str
    redactions: int = 0


def read_page(session: Session, memory_id: str) -> MemoryPage:
    """Return the memory as an editable page. This does not reset its decay clock."""
    record = find(session, memory_id)
    memory = present_one(session, record)
    comments = [wording.facts(memory, datetime.now(UTC))]
    for placement in place(session, [record])[0]:
        comments += _describe(placement)
    for rival in Conflicts(session.store).of(record.key):
        comments.append(f"In conflict with this text by {rival.author or rival.origin}:")
        comments += [f"  {line}" for line in rival.text.splitlines()]
    if memory.source:
        comments.append(f"From {memory.source}")
    text = page.render(page.fields_of(record), [wording.printable(line) for line in comments])
    return MemoryPage(memory.id, wording.printable(memory.title), text)


def write_page(session: Session, memory_id: str, text: str, base: str) -> MemoryPage:
    """Save the fields in which `text` differs from `base`, the page that was opened.

    Raises Conflict if someone else changed one of those fields since. Reading the page again
    gives a new `base`, with which the save overwrites their change.
    """
    record = find(session, memory_id)
    stored = page.fields_of(record)
    opened = page.parse(base)
    edited = {
        name: value
        for name, value in page.parse(text).items()
        if value not in (opened.get(name), stored[name])
    }
    if clashes := [name for name in edited if opened.get(name, "") != stored[name]]:
        raise Conflict(f"this memory's {' and '.join(clashes)} changed since you opened it")
    agent = edited.pop("agent", None)
    if agent and edited.get("tier", record.tier) != "agent":
        raise InvalidInput("`agent` is only for the agent tier")
    changes: dict[str, Any] = dict(edited)
    if "tags" in edited:
        changes["tags"] = tuple(edited["tags"].split(","))
    editor = replace(session, actor=Actor(session.actor.origin, agent or session.actor.agent))
    saved = edit(editor, record.id, Changes(**changes, revision=record.revision))
    return replace(read_page(session, record.id), redactions=saved.redactions)


def _describe(placement: Placement) -> list[str]:
    anchor, difference = placement.anchor, difference_of(placement, _DIFF_LINES)
    where = " · ".join(filter(None, [wording.location(anchor), wording.staleness(anchor)]))
    lines = [where, *(difference.split("\n") if difference else ()), _ADVICE.get(anchor.state, "")]
    return [line for line in lines if line.strip()]
