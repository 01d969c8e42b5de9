"""Who did what: the steps that an outgoing commit lists, and those of the commits that arrive."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from superclawd_ls.model.record import Action, HistoryEvent, PortableFields, Record, actions_between
from superclawd_ls.model.sharing import SharedStep
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import own_step
from superclawd_ls.service.sharing.guard_outbox import GuardChange
from superclawd_ls.service.sharing.outbox import OutgoingChange
from superclawd_ls.sharing import commit_messages
from superclawd_ls.sharing.mirror import RemoteCommit
from superclawd_ls.sharing.shared_memory import Tombstone, base_of

_RECEIVED = "received"  # the detail of a step that was taken elsewhere
_GUARD_ACTIONS: tuple[Action, ...] = ("guarded", "unguarded")
_STEPS_KEPT = 50  # of one memory, from one sync
M = TypeVar("M", bound=PortableFields)


def outgoing_steps(
    session: Session, changes: Sequence[OutgoingChange], guards: Sequence[GuardChange]
) -> list[SharedStep]:
    """Return a step for each difference from the remote, with who made it here, and when.

    Only the sender and the file's author are named. A step may date from when the memory was
    private, or in another project, under an address that this remote has never seen.
    """
    done = [(each.content.id, action) for each in changes for action in _actions_in(each)]
    done += [
        (each.memory_id, "guarded" if each.stored else "unguarded")
        for each in guards
        if not each.is_derived
    ]
    authors = {each.content.id: each.record.author for each in changes if each.record}
    steps = []
    for memory_id, action in dict.fromkeys(done):
        event = _last_own(session, memory_id, action)
        if event.author != authors.get(memory_id):
            event = replace(event, author=session.author)
        steps.append(SharedStep(memory_id, event))
    return steps


def _actions_in(change: OutgoingChange) -> Iterator[Action]:
    content, base = change.content, base_of(change.copy)
    if isinstance(content, Tombstone):
        yield "moved" if content.moved_to else "forgotten"
        return
    if base is None:
        yield "created"
        base = _as_created(content)
    yield from actions_between(base, content)
    if base.anchors != content.anchors:
        yield "anchored"


def _as_created(memory: M) -> M:
    return replace(memory, locked=False, state="active", approved_digest=None)


def _last_own(session: Session, memory_id: str, action: Action) -> HistoryEvent:
    """Return the latest unsent step of this kind, or else one that the caller takes now."""
    events = reversed(session.store.log.of(memory_id))
    last = next((event for event in events if _is_like(event, action)), None)
    return last if last and (action == "created" or not last.commit) else own_step(session, action)


def steps_between(
    old: Record, new: Record, step_for: Callable[[Action], HistoryEvent]
) -> list[HistoryEvent]:
    """Return the steps that made one record into the other."""
    steps = [step_for(action) for action in actions_between(old, new)]
    if old.text != new.text:
        steps[0] = replace(steps[0], origin=new.origin, text=new.text)
    return steps + [step_for("anchored")] * (old.pins != new.pins)


def _is_like(event: HistoryEvent, action: Action) -> bool:
    """Return whether a step is of this kind. Confirming is one way in which anchors change."""
    return event.action == action or (event.action, action) == ("confirmed", "anchored")


class Attribution:
    """Says who took each step in the commits that a sync receives. The names are not verified."""

    def __init__(self, commits: Sequence[RemoteCommit] = (), *, are_new: bool = True) -> None:
        """Unless the commits `are_new`, they supply names only, so that no step is logged twice."""
        self._are_new = are_new
        self._listed: dict[str, list[HistoryEvent]] = defaultdict(list)
        # By path, the commit that answers for a step which none lists. One that lists all of its
        # steps does so only as a last resort, as it may merely have restored dropped lines.
        by_priority = sorted(commits, key=lambda c: not commit_messages.lists_every_step(c.message))
        self._answerable = {path: commit for commit in by_priority for path in commit.blobs}
        now = time.time()
        for commit in commits:
            for step in commit_messages.read(commit.message):
                at = min(max(step.event.at, 0), now)  # a teammate's clock may be wrong
                event = replace(step.event, at=at, detail=_RECEIVED, commit=commit.id)
                self._listed[step.id].append(event)

    def guard_steps(self) -> Iterator[SharedStep]:
        for memory_id, events in self._listed.items() if self._are_new else ():
            steps = [SharedStep(memory_id, e) for e in events if e.action in _GUARD_ACTIONS]
            yield from steps[-_STEPS_KEPT:]

    def step(self, memory_id: str, path: str, action: Action) -> HistoryEvent:
        """Return the last listed step of this kind, or else one by the file's committer."""
        listed = (event for event in reversed(self._listed[memory_id]) if _is_like(event, action))
        return next(listed, None) or self._unlisted_step(path, action)

    def _unlisted_step(self, path: str, action: Action) -> HistoryEvent:
        event = HistoryEvent(at=time.time(), action=action, origin="human", detail=_RECEIVED)
        if commit := self._answerable.get(path):
            # A first commit may be a purge, which holds what everyone had done.
            author = None if commit.is_first else commit_messages.as_author(commit.author)
            at = min(commit.at + 1, event.at)  # git rounds down to the second
            event = replace(event, at=at, author=author, commit=commit.id)
        return event

    def steps_of_arrival(self, record: Record, path: str) -> list[HistoryEvent]:
        """Return the history of a memory that is new here. Only its present text is known."""
        created = next((e for e in self._listed[record.id] if e.action == "created"), None)
        if created is None or not self._are_new:
            first = self.step(record.id, path, "created")
            created = replace(
                first, at=record.created_at, origin=record.origin, author=record.author
            )
        fresh = _as_created(record)
        steps = [created, *steps_between(fresh, record, partial(self.step, record.id, path))]
        steps = self._with_overtaken(record.id, steps)
        worded = max(at for at, step in enumerate(steps) if step.action in ("created", "edited"))
        steps[worded] = replace(steps[worded], text=record.text)
        return steps

    def steps_of_change(self, old: Record, new: Record, path: str) -> list[HistoryEvent]:
        """Return the history that a received change adds to a memory."""
        steps = steps_between(old, new, partial(self.step, old.id, path))
        if old.text != new.text and new.origin == "human" and steps[0].author != new.author:
            unlisted = self._unlisted_step(path, "edited")
            if unlisted.author == new.author and unlisted.at >= steps[0].at:
                steps[0] = replace(unlisted, text=new.text)  # 0.1.0 rewrote a listed edit
        return self._with_overtaken(old.id, steps)

    def _with_overtaken(self, memory_id: str, steps: Sequence[HistoryEvent]) -> list[HistoryEvent]:
        """Return the steps in order, with the listed ones that a later step undid or replaced."""
        shown = {(step.commit, step.action) for step in steps}
        overtaken = [
            event
            for event in (self._listed[memory_id][-_STEPS_KEPT:] if self._are_new else ())
            if event.action not in (*_GUARD_ACTIONS, "created", "forgotten", "moved")
            if (event.commit, event.action) not in shown
        ]
        return sorted([*steps, *overtaken], key=lambda step: (step.action != "created", step.at))
