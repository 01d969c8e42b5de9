"""The tools for lessons in doubt: `review` lists them with their changes, `confirm` keeps them."""

from typing import Annotated

from msgspec import Meta

from superclawd_ls.assistants.tools.base import ENTRY_BYTES, Arguments, Caller, IdsArguments, Tool
from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import briefing, model_text, wording
from superclawd_ls.service.check import Differences, differences, in_doubt
from superclawd_ls.service.memories import confirm_checked

_DIFFERENCE_BYTES = 1500
_DIFFERENCES_SHOWN = 3
_OWN = (
    "For {0}: the tool confirm keeps a memory that still holds, and capture with supersedes "
    "corrects one that does not."
)
_PERSONS = (
    "Only a person can update {0}. If it no longer holds, capture with supersedes proposes a "
    "correction."
)
_DISPUTED = "A correction of {0} waits for the user, who can see it with `superclawd review`."


class ReviewArguments(Arguments, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=50)] = 10


class ConfirmArguments(IdsArguments, frozen=True, kw_only=True):
    places: Annotated[
        tuple[str, ...], Meta(description="Those you checked, if it has several")
    ] = ()


def _review(caller: Caller, given: ReviewArguments) -> list[str]:
    session = caller.session(given.agent)
    doubted = list(in_doubt(session).values())
    if not doubted:
        return ["No memory is in doubt."]
    shown = doubted[: given.limit]
    changes = differences(session, shown)
    lines = [line for memory in shown for line in _entry(memory, changes[memory.id])]
    for advice, is_persons in ((_OWN, False), (_PERSONS, True)):
        if ids := [it.id for it in shown if is_protected(it) == is_persons and not it.disputed_by]:
            lines.append(advice.format(", ".join(ids)))
    if ids := [memory.id for memory in shown if memory.disputed_by]:
        lines.append(_DISPUTED.format(", ".join(ids)))
    if rest := len(doubted) - len(shown):
        lines.append(f"{wording.count(rest, 'more is', 'more are')} in doubt.")
    return lines


def _entry(memory: Memory, changes: Differences) -> list[str]:
    lines: list[str] = [briefing.entry(memory, ENTRY_BYTES)]
    if memory.doubt and not memory.is_doubted:  # the entry gives the reason for high doubt
        lines.append(model_text.item("Low doubt:", memory.doubt.reason))
    if memory.source:
        lines.append(model_text.item("From:", memory.source))
    changed = [(anchor, c) for anchor, c in zip(memory.anchors, changes, strict=False) if c]
    for anchor, change in changed[:_DIFFERENCES_SHOWN]:
        marked = "".join(f"\n| {line}" for line in change.split("\n"))
        text = model_text.item("Difference in", f"{wording.location(anchor)}:{marked}")
        is_long = briefing.size_of(text) > _DIFFERENCE_BYTES
        lines.append(model_text.cut(text, _DIFFERENCE_BYTES, "…") if is_long else text)
    return lines


def _confirm(caller: Caller, given: ConfirmArguments) -> list[str]:
    session = caller.session(given.agent)
    memories = confirm_checked(session, given.bare_ids, given.places).memories
    left = [
        f"Still STALE: {memory.id} at {wording.location(anchor)}."
        for memory in memories
        for anchor in memory.anchors
        if anchor.is_stale
    ]
    return [f"Confirmed for the code as it is now: {', '.join(m.id for m in memories)}.", *left]


REVIEW = Tool(
    "List the memories that code changes have put in doubt, with each difference and commit.",
    ReviewArguments,
    _review,
)
CONFIRM = Tool(
    "Say that an assistant's STALE memories still hold, after checking their code.",
    ConfirmArguments,
    _confirm,
    writes=True,
)
