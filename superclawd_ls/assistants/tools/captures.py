"""The tools `capture` and `withdraw`."""

import re
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import astuple

from superclawd_ls.assistants.tools.base import (
    ENTRY_BYTES,
    UNSAVED,
    Arguments,
    Caller,
    Tool,
    bare_id,
)
from superclawd_ls.assistants.tools.guards import BRIEF_GUARD_SCHEMA, guard_reply
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Kind, Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import briefing, model_text, proposal_notice, wording
from superclawd_ls.service.core import BadAnchor, Session, find, symbol_remarks
from superclawd_ls.service.memories import Captured, Lesson, capture, withdraw

_LINES = re.compile(r"\s*(\d{1,9})(?:\s*[-–:,]\s*(\d{1,9}))?\s*")


class CaptureArguments(Arguments, frozen=True, kw_only=True):
    agent: Annotated[str, Meta(description="Only if you were told one")] = ""
    text: Annotated[str, Meta(description="One lesson that stands alone, with its reason")]
    kind: Annotated[
        Kind | None,
        Meta(description="preference: the user's own taste. role: for this agent alone"),
    ] = None
    file: Annotated[str, Meta(description="The file that it is about")] = ""
    symbol: Annotated[str, Meta(description="Its function or class, as in Session.refresh")] = ""
    lines: Annotated[str, Meta(description="Or its lines, as in 10-24")] = ""
    supersedes: Annotated[str, Meta(description="The id of a memory that this corrects")] = ""
    until: Annotated[str, Meta(description="Its last day, as YYYY-MM-DD")] = ""
    title: str = ""
    tags: tuple[str, ...] = ()
    guard: Annotated[Any, Meta(extra_json_schema=BRIEF_GUARD_SCHEMA)] = None


class WithdrawArguments(Arguments, frozen=True, kw_only=True):
    id: str


def _capture(caller: Caller, given: CaptureArguments) -> list[str]:
    session = caller.session(given.agent, given.file)
    try:
        targets = _targets(caller, session, given)
    except InvalidInput as error:
        raise _retry_advice(error) from None
    lesson = Lesson(
        text=given.text,
        title=given.title or None,
        kind=given.kind,
        tags=given.tags,
        targets=targets,
        until=given.until or None,
        supersedes=given.supersedes or None,
        guard=given.guard,
    )
    try:
        remarks = symbol_remarks(session, targets)
        captured = capture(session, lesson)
    except BadAnchor as error:
        raise _retry_advice(error) from None
    reply = [*_capture_reply(captured), *remarks]
    if given.kind == "role" and not given.agent:
        reply.append("No agent was named, so it is not kept for one agent alone.")
    if session.location.git_dir is None and captured.memory.tier == "repo":
        reply.append(f"It applies in {session.location.root}, which is not a git repository.")
    if captured.guard:
        reply += guard_reply(captured.guard)
    if captured.guard_error:
        reply.append(
            f"The lesson is kept, but its guard was refused: {captured.guard_error}. "
            f"Mend the guard, and pass it to the tool guard with id {captured.memory.id}."
        )
    old = find(session, given.supersedes) if given.supersedes else None
    if captured.memory.proposal:
        return reply
    if old and old.superseded_by == captured.memory.id:
        reply.append(f"It supersedes {old.id}, which has left recall.")
    elif old and (notice := wording.branch_only(captured.memory)):
        reply.append(notice)
    return reply


def _retry_advice(error: InvalidInput) -> InvalidInput:
    """Add advice to retry. A model that only sees the error moves on, and the lesson is lost."""
    return InvalidInput(
        f"{error}. {UNSAVED} Capture it again with file, symbol or lines corrected or left out."
    )


def _targets(caller: Caller, session: Session, given: CaptureArguments) -> tuple[Target, ...]:
    first = last = None
    if given.lines:
        if not (given.file and (lines := _LINES.fullmatch(given.lines))):
            raise InvalidInput("lines must be like 10 or 10-24, and come with a file")
        first, last = int(lines[1]), int(lines[2] or lines[1])
    if not (given.file or given.symbol):
        return ()
    path = session.location.relative(caller.project / given.file) if given.file else None
    return (Target(path=path, start_line=first, end_line=last, symbol=given.symbol or None),)


def _capture_reply(captured: Captured) -> list[str]:
    memory = captured.memory
    if memory.proposal:
        return _proposal_reply(captured)
    if captured.outcome == "duplicate":
        unsaved = "no new lesson" if captured.guard or captured.notice else "nothing new"
        known = [f"Already known, so {unsaved} was saved:", briefing.entry(memory, ENTRY_BYTES)]
        return [*known, *filter(None, [captured.notice])]
    places = "".join(f", anchored to {wording.location(anchor)}" for anchor in memory.anchors)
    lines = [f"Saved as {memory.id} in the {memory.tier} tier{places}."]
    lines += filter(None, [captured.destination, _last_day(memory)])
    if captured.redactions:
        lines.append(f"{wording.count(captured.redactions, 'secret')} redacted.")
    if captured.similar:
        lines.append(
            "Similar memories follow. If the new one corrects or repeats one, capture the same "
            "text again with supersedes set to that id."
        )
        lines += [briefing.entry(each, ENTRY_BYTES) for each in captured.similar]
    return lines


def _last_day(memory: Memory) -> str | None:
    if memory.until and memory.state == "retired":
        return f"{memory.until} has passed, so it is not recalled. Capture it with a later until."
    return memory.until and f"It holds until {memory.until}."


def _proposal_reply(captured: Captured) -> list[str]:
    memory, beside = captured.memory, captured.beside
    lines: list[str] = list(map(model_text.line, proposal_notice.sentences(memory, beside)))
    if captured.redactions:
        lines.append(f"{wording.count(captured.redactions, 'secret')} redacted.")
    if memory.state != "proposed":  # it has been answered
        return lines
    is_addition = memory.proposal is not None and memory.proposal.action == "add"
    if is_addition and beside and beside.state == "active":
        lines.append(
            f"If yours corrects it, capture the same text again with supersedes {beside.id}. "
            "If yours only repeats it, the tool withdraw takes yours back."
        )
    return [*lines, f"The user can answer with `superclawd approve {memory.id}` or `decline`."]


def _withdraw(caller: Caller, given: WithdrawArguments) -> list[str]:
    memory, restored = astuple(withdraw(caller.session(given.agent), bare_id(given.id)))
    lines = [f"{memory.id} is out of recall: {wording.lifetime(memory)}."]
    return [*lines, *(f"{each.id}, which it had superseded, applies again." for each in restored)]


CAPTURE = Tool(
    "Save a lesson that will still matter in later conversations and that the code does not "
    "say. Name its file and symbol if it has any: it then comes back when that code is opened.",
    CaptureArguments,
    _capture,
    writes=True,
    replaces=True,
)
WITHDRAW = Tool(
    "Take back a wrong capture of yours.",
    WithdrawArguments,
    _withdraw,
    writes=True,
    replaces=True,
)
