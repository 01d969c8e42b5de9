"""What a person can do to memories, and which of that applies to each."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.lsp.actions import overrule_actions
from superclawd_ls.lsp.actions.dialogue import (
    SAVED,
    UNDO,
    Button,
    Dialogue,
    EditorAction,
    Item,
    Option,
    Outcome,
    Question,
    do_each,
    ids_of,
    named,
    report,
    sentences,
    stamp_for,
    titles_of,
)
from superclawd_ls.lsp.methods.params import places_of
from superclawd_ls.model import decay
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.branches import is_elsewhere
from superclawd_ls.model.errors import Conflict, InvalidInput, NotFound
from superclawd_ls.model.memory import Memory, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.presentation import wording
from superclawd_ls.service import memories, review
from superclawd_ls.service.core import Session, find, present
from superclawd_ls.service.forget import forget
from superclawd_ls.service.review import Overruled, Proposed
from superclawd_ls.service.sharing import forget_warning

_VERSION_CHARS = 400
_SHARED_WORDS = 3
_TIERS: dict[Tier, str] = {
    "team": "every repository of the workspace",
    "repo": "this repository",
    "agent": "whoever runs a named agent",
    "private": "only you",
}


class Reviewed(Struct, frozen=True):
    """A memory, with the decisions about it that await a person."""

    memory: Memory
    is_waiting: bool
    rivals: tuple[LosingText, ...]
    proposed: Proposed | None
    overruled: Overruled | None

    @property
    def beside(self) -> Memory | None:
        """Return the lesson that an open proposal is about."""
        return self.proposed.beside if self.proposed else None


class ConflictText(Struct, frozen=True):
    text: str
    by: str


_Items = Sequence[Item[Reviewed]]


def find_items(session: Session, ids: Sequence[str]) -> dict[str, Item[Reviewed]]:
    records = {each: record for each in ids if (record := _found(session, each))}
    items = items_of(session, present(session, list(records.values())))
    return dict(zip(records, items, strict=True))


def items_of(session: Session, shown: Sequence[Memory]) -> list[Item[Reviewed]]:
    pending = review.decisions(session)
    open_ids = [memory.id for memory in shown if memory.state == "proposed"]
    proposals = review.list_proposals(session, open_ids).proposals if open_ids else []
    proposed = {each.memory.id: each for each in proposals}
    changes = review.list_overruled(session, [memory.id for memory in shown])
    overruled = {each.memory.id: each for each in changes if each.memory}
    items = []
    for m in shown:
        rivals = pending.rivals.get(m.id, ())
        each = Reviewed(m, m.id in pending.waiting, rivals, proposed.get(m.id), overruled.get(m.id))
        stamp = stamp_for(stamp_of(m), each.beside.revision) if each.beside else stamp_of(m)
        items.append(Item(m.id, wording.label(m.title), stamp, [*_applicable(each)], each))
    return items


def stamp_of(memory: Memory) -> str:
    return stamp_for(memory.revision, memory.guards)


def conflict_texts(reviewed: Reviewed) -> list[ConflictText]:
    """Return the competing texts without most of their common prefix, to fit a picker's line."""
    texts = [reviewed.memory.text.split(), *(rival.text.split() for rival in reviewed.rivals)]
    shared = takewhile(lambda words: len(set(words)) == 1, zip(*texts, strict=False))
    skipped = max(0, len(list(shared)) - _SHARED_WORDS)
    authors = ["in force", *(f"by {rival.author or rival.origin}" for rival in reviewed.rivals)]
    lines = ("…" * bool(skipped) + " ".join(words[skipped:]) for words in texts)
    return [
        ConflictText(
            wording.printable(wording.shorten(line, _VERSION_CHARS)), wording.printable(by)
        )
        for line, by in zip(lines, authors, strict=True)
    ]


def _found(session: Session, memory_id: str | None) -> Record | None:
    try:
        return find(session, memory_id) if memory_id else None
    except NotFound:
        return None


def _applicable(reviewed: Reviewed) -> Iterator[EditorAction]:
    memory = reviewed.memory
    states = {anchor.state for anchor in memory.anchors}
    if reviewed.overruled:
        yield from overrule_actions.applicable(reviewed.overruled)
    if reviewed.rivals:
        yield RESOLVE
    if memory.state == "proposed":
        yield from (APPROVE_PROPOSAL, DECLINE_PROPOSAL)
    elif reviewed.is_waiting:
        yield from (APPROVE, DECLINE)
    elif memory.declined:
        yield from (APPROVE, REOPEN)
    if memory.state == "active":
        is_in_doubt = memory.doubt and (memory.is_doubted or not memory.disputed_by)
        if "changed" in states or (is_in_doubt and "lost" not in states):
            yield CONFIRM
        if "lost" in states:
            yield from (DETACH, KEEP)
        yield from (UNLOCK if memory.locked else LOCK, MOVE, RETIRE)
    elif memory.state != "proposed":
        yield RESTORE
    yield from (FORGET, TAKE_BACK, OPEN)


def _confirm(dialogue: Dialogue, items: _Items) -> Outcome:
    # Unsaved words on a memory's page are what is being confirmed.
    was_saved = dialogue.ask(Question("save", "Save the pages", is_optional=True))
    session, call = dialogue.session, dialogue.call
    memories.confirm(session, ids_of(items), places_of(session, call.uri, call.anchors))
    return report("Saved and confirmed" if was_saved else "Confirmed", items)


def _detach(dialogue: Dialogue, items: _Items) -> Outcome:
    session, call = dialogue.session, dialogue.call
    places = places_of(session, call.uri, call.anchors)
    done = do_each(items, lambda item: memories.detach_lost(session, item.id, places).notice)
    return report("Detached", *done)


def _keep(dialogue: Dialogue, items: _Items) -> Outcome:
    for item in items:
        memories.keep(dialogue.session, item.id)
    return report("Kept", items)


def _approve(dialogue: Dialogue, items: _Items) -> Outcome:
    shown = [item.value.memory for item in items]
    guards = [guard for memory in shown for guard in memory.guards]
    shown += filter(None, (item.value.beside for item in items))
    revisions = {memory.id: memory.revision for memory in shown}
    approved = review.approve(dialogue.session, ids_of(items), revisions, guards).memories
    return report("Approved", items, sentences(*map(wording.branch_only, approved)))


def _decline(dialogue: Dialogue, items: _Items) -> Outcome:
    decided = review.decline(dialogue.session, ids_of(items)).memories
    kept_here = [memory.id for memory in decided if memory.declined]
    is_reverted = any(memory.state == "active" and not memory.declined for memory in decided)
    notice = "The text that teammates have is back; `history` has the other." * is_reverted
    undo = [dialogue.button(UNDO, REOPEN.name, kept_here)] if kept_here else []
    return report("Declined to share", items, notice, *undo)


def _approve_proposal(dialogue: Dialogue, items: _Items) -> Outcome:
    # Unsaved words on the proposal's page are what is being approved, so that change is expected.
    if dialogue.has_changed and dialogue.call.answers != (SAVED,):
        raise Conflict(f"{named(items, 'rows')} changed just now; look again first")
    dialogue.ask(Question("save", "Save the pages", is_optional=True))
    for item in items:
        if (proposed := item.value.proposed) and proposed.outdated and proposed.beside:
            now = wording.shorten(" ".join(proposed.beside.text.split()), _VERSION_CHARS)
            detail = sentences("The lesson has changed since this was proposed. It now reads:", now)
            dialogue.confirm(f"Approve {named([item])}?", detail, "Approve")
    return replace(_approve(dialogue, items), settled=_compared(items))


def _decline_proposal(dialogue: Dialogue, items: _Items) -> Outcome:
    review.decline(dialogue.session, ids_of(items))
    undo = dialogue.button(UNDO, RESTORE.name, ids_of(items))
    return replace(report("Declined", items, "", undo, noun="proposals"), settled=_compared(items))


def _compared(items: _Items) -> list[str]:
    return [*ids_of(items), *(item.value.beside.id for item in items if item.value.beside)]


def _reopen(dialogue: Dialogue, items: _Items) -> Outcome:
    review.reopen(dialogue.session, ids_of(items))
    return report("Waiting for approval again:", items)


def _resolve(dialogue: Dialogue, items: _Items) -> Outcome:
    def choice(item: Item[Reviewed]) -> int:
        texts = conflict_texts(item.value)
        options = [Option(str(at), each.text, each.by) for at, each in enumerate(texts)]
        return int(
            dialogue.ask(Question("choice", f"Keep which text of {named([item])}?", "", options))
        )

    takes = {item.id: choice(item) for item in items}

    def resolve(item: Item[Reviewed]) -> None:
        review.resolve(dialogue.session, item.id, takes[item.id] or None)

    return report("Resolved", *do_each(items, resolve))


def _toggle_lock(dialogue: Dialogue, items: _Items) -> Outcome:
    locks = not items[0].value.memory.locked

    def set_locked(item: Item[Reviewed]) -> None:
        memories.set_locked(dialogue.session, item.id, locks)

    done, notice = do_each(items, set_locked)
    undo = dialogue.button(UNDO, (UNLOCK if locks else LOCK).name, ids_of(done))
    return report("Locked" if locks else "Unlocked", done, notice, undo)


def _move(dialogue: Dialogue, items: _Items) -> Outcome:
    homes = {(item.value.memory.tier, item.value.memory.agent) for item in items}
    tiers = [tier for tier in _TIERS if any(tier != now for now, _ in homes)]
    options = [Option(tier, tier, _TIERS[tier]) for tier in tiers]
    answer = dialogue.ask(Question("choice", f"Move {named(items)} to which tier?", "", options))
    tier, session = next(each for each in tiers if each == answer), dialogue.session
    if tier == "agent":
        agent = dialogue.ask(Question("text", "The agent's name", "Such as reviewer")).strip()
        if not agent:
            raise InvalidInput("the agent's name is empty")
        session = replace(session, actor=Actor(session.actor.origin, agent))
    copied = []

    def move(item: Item[Reviewed]) -> str | None:
        edited = memories.edit(session, item.id, memories.Changes(tier=tier))
        copied.append(edited.memory.id != item.id)
        return edited.notice

    done, notice = do_each(items, move)
    back = tuple(filter(None, homes.pop()))
    undo = (
        [] if homes or any(copied) else [dialogue.button(UNDO, "move", ids_of(done), answers=back)]
    )
    return report(f"{'Copied' if all(copied) else 'Moved'} to {tier}:", done, notice, *undo)


def _retire(dialogue: Dialogue, items: _Items) -> Outcome:
    detail = sentences(titles_of(items), "The reason is optional.")
    reason = dialogue.ask(Question("text", f"Why retire {named(items)}?", detail, is_optional=True))
    done, notice = do_each(
        items, lambda it: memories.retire(dialogue.session, it.id, reason).notice
    )
    return report("Retired", done, notice, dialogue.button(UNDO, RESTORE.name, ids_of(done)))


def _restore(dialogue: Dialogue, items: _Items) -> Outcome:
    session, successors = dialogue.session, []

    def restore(item: Item[Reviewed]) -> str | None:
        memories.restore(session, item.id)
        successor = _found(session, item.value.memory.superseded_by)
        if successor is None or successor.state != "active":
            return None
        successors.append(successor.id)
        title = wording.label(wording.title_of(successor))
        return f"“{title}”, which had superseded it, is active too."

    done, notice = do_each(items, restore)
    buttons: list[Button] = []
    before = {(item.value.memory.state, item.value.memory.retired_reason) for item in done}
    state, reason = before.pop()
    if not before and state == "retired" and reason != decay.UNUSED and not is_elsewhere(reason):
        buttons.append(dialogue.button(UNDO, RETIRE.name, ids_of(done), answers=(reason or "",)))
    if successors:
        buttons.append(dialogue.button("Retire That One", RETIRE.name, successors))
    return report("Restored", done, notice, *buttons)


def _forget(dialogue: Dialogue, items: _Items) -> Outcome:
    session = dialogue.session
    warnings = [forget_warning(session, find(session, item.id)) for item in items]
    warning = sentences(*warnings) or "The text and its history are erased for good."
    dialogue.confirm(f"Forget {named(items)}?", sentences(titles_of(items), warning), "Forget")
    return _erase(session, items, "Forgot")


def _take_back(dialogue: Dialogue, items: _Items) -> Outcome:
    """Forget what was just remembered, without a question unless it has changed since."""
    if dialogue.has_changed:
        dialogue.call = replace(dialogue.call, action=FORGET.name, answers=())
        detail = "It has changed since you remembered it. The changes are erased with it."
        dialogue.confirm(f"Forget {named(items)}?", detail, "Forget")
    return _erase(dialogue.session, items, "Took back")


def _erase(session: Session, items: _Items, verb: str) -> Outcome:
    def erase(item: Item[Reviewed]) -> None:
        forget(session, item.id, item.value.memory.revision)

    done, notice = do_each(items, erase)
    # No title, as the message may stay in a log of notifications.
    message = sentences(f"{verb} {wording.count_memories(len(done))}.", notice)
    return Outcome(message, is_notable=bool(notice), forgotten=ids_of(done))


def _open(dialogue: Dialogue, items: _Items) -> Outcome:
    return Outcome(pages=ids_of(items))


APPROVE = EditorAction("approve", "Approve for sharing", _approve, "y", needs_same_stamp=True)
DECLINE = EditorAction("decline", "Do not share", _decline, "d", needs_same_stamp=True)
APPROVE_PROPOSAL = EditorAction("approve", "Approve the proposal", _approve_proposal, "y")
DECLINE_PROPOSAL = EditorAction(
    "decline", "Decline the proposal", _decline_proposal, "d", needs_same_stamp=True
)
REOPEN = EditorAction("reopen", "Wait for approval again", _reopen, is_listed=False)
RESOLVE = EditorAction("resolve", "Resolve the conflict", _resolve, needs_same_stamp=True)
CONFIRM = EditorAction("confirm", "Confirm: it is still true", _confirm, "c")
DETACH = EditorAction("detach", "Keep without the lost code", _detach)
KEEP = EditorAction("keep", "Still true without the lost code", _keep, is_listed=False)
LOCK = EditorAction("lock", "Lock", _toggle_lock, "L")
UNLOCK = EditorAction("unlock", "Unlock", _toggle_lock, "L")
MOVE = EditorAction("move", "Move to another tier", _move, "m")
RETIRE = EditorAction("retire", "Retire", _retire, "x")
RESTORE = EditorAction("restore", "Restore", _restore, "r")
FORGET = EditorAction("forget", "Forget", _forget, "D", needs_same_stamp=True)
TAKE_BACK = EditorAction("takeBack", "Take back", _take_back, is_listed=False)
OPEN = EditorAction("openPage", "Open", _open, is_listed=False)

LISTED = (
    APPROVE_PROPOSAL,
    DECLINE_PROPOSAL,
    APPROVE,
    DECLINE,
    RESOLVE,
    CONFIRM,
    DETACH,
    LOCK,
    UNLOCK,
    MOVE,
    RETIRE,
    RESTORE,
    FORGET,
)
