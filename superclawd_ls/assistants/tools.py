"""The MCP tools: their arguments, and their replies, which are written for a model."""

import re
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NamedTuple, get_args

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import astuple

from superclawd_ls.assistants.guard_tool import (
    BRIEF_GUARD_SCHEMA,
    GUARD_DESCRIPTION,
    GUARD_SCHEMA,
    guard_reply,
    with_guard_nested,
)
from superclawd_ls.assistants.learn_tool import LEARN_DESCRIPTION, accepted_reply, leads_reply
from superclawd_ls.assistants.review_tool import REVIEW_DESCRIPTION, review_reply
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import InvalidInput, NotFound
from superclawd_ls.model.guard_json import read_guard
from superclawd_ls.model.memory import Kind, Memory
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import briefing, model_text, proposal_notice, wording
from superclawd_ls.presentation.guard_summary import summary
from superclawd_ls.presentation.model_text import ModelText
from superclawd_ls.service.assistants import context
from superclawd_ls.service.core import (
    BadAnchor,
    Runtime,
    Session,
    find,
    mark_used,
    open_session,
    symbol_remarks,
)
from superclawd_ls.service.guards import add_guard, remove_guards
from superclawd_ls.service.leads import accept_lead, dismiss_lead, list_leads, require_one_decision
from superclawd_ls.service.memories import (
    Captured,
    Lesson,
    capture,
    confirm_checked,
    get_memories,
    withdraw,
)
from superclawd_ls.service.retrieval import notes_for, recall, with_persons_word
from superclawd_ls.service.transfer import follow_edits

OVERVIEW = "*"

_LINES = re.compile(r"\s*(\d{1,9})(?:\s*[-–:,]\s*(\d{1,9}))?\s*")
_KINDS = f"The kinds are {', '.join(get_args(Kind))}"
_UNSAVED = "Nothing was saved."
_ADDED_BY_CLIENTS = {"wait_for_previous"}  # Gemini CLI gives every tool this argument
_LISTS = ("ids", "tags", "places")
_ENTRY_BYTES = 1500
_FILE_ENTRIES = 20
_FILE_TITLES = 200

Ids = Annotated[list[str], Meta(min_length=1, max_length=50)]
File = Annotated[str, Meta(min_length=1, description="Absolute, or relative to the project")]


class Caller(NamedTuple):
    runtime: Runtime
    project: Path
    client: str | None

    def session(self, agent: str, file: str = "") -> Session:
        actor = Actor("assistant", agent or None)
        session = open_session(self.runtime, self.project / file, actor, fallback=self.project)
        follow_edits(session)
        return session


class Arguments(Struct, frozen=True, kw_only=True):
    agent: str = ""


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
    tags: list[str] = []
    guard: Annotated[Any, Meta(extra_json_schema=BRIEF_GUARD_SCHEMA)] = None


class GuardArguments(Arguments, frozen=True, kw_only=True):
    id: Annotated[str, Meta(description="The memory's id; or a guard's, to remove it")]
    guard: Annotated[Any, Meta(extra_json_schema=GUARD_SCHEMA)] = None
    remove: bool = False


class WithdrawArguments(Arguments, frozen=True, kw_only=True):
    id: str


class RecallArguments(Arguments, frozen=True, kw_only=True):
    query: str
    limit: Annotated[int, Meta(ge=1, le=50)] = 8


class ReviewArguments(Arguments, frozen=True, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=50)] = 10


class LearnArguments(Arguments, frozen=True, kw_only=True):
    accept: str = ""
    text: str = ""
    dismiss: str = ""


class IdsArguments(Arguments, frozen=True, kw_only=True):
    ids: Ids

    @property
    def bare_ids(self) -> list[str]:
        """The ids without the brackets that our lists put around them."""
        return [each.strip("[] ") for each in self.ids]


class ConfirmArguments(IdsArguments, frozen=True, kw_only=True):
    places: Annotated[list[str], Meta(description="Those you checked, if it has several")] = []


class FileArguments(Arguments, frozen=True, kw_only=True):
    file: File


class Tool(NamedTuple):
    description: str
    shape: type[Arguments]
    run: Callable[[Caller, Any], list[str]]  # returns the lines of its reply
    writes: bool = False
    replaces: bool = False  # it can take an existing memory out of recall

    def call(self, caller: Caller, given: dict[str, Any]) -> ModelText:
        given = {name: value for name, value in given.items() if value is not None}
        if isinstance(given.get("lines"), int):
            given["lines"] = str(given["lines"])
        given |= {name: _as_list(given[name]) for name in _LISTS if name in given}
        if "guard" in self.shape.__struct_fields__:
            given = with_guard_nested(given)
        try:
            arguments = msgspec.convert(given, self.shape, strict=False)
        except (msgspec.ValidationError, UnicodeError) as error:
            takes = ", ".join(self.shape.__struct_fields__)
            hint = _KINDS if "$.kind" in str(error) else f"This tool takes {takes}"
            unsaved = f". {_UNSAVED}" if self.writes else ""
            raise InvalidInput(f"bad arguments: {error}. {hint}{unsaved}") from None
        reply = self.run(caller, arguments)
        if unknown := sorted(given.keys() - {*self.shape.__struct_fields__, *_ADDED_BY_CLIENTS}):
            reply.append(f"Ignored, as this tool has no such argument: {', '.join(unknown)[:200]}.")
        return model_text.join(*reply)

    def schema(self) -> dict[str, Any]:
        """Return the JSON Schema, without references or unions, which some models' APIs refuse."""
        whole = msgspec.json.schema(self.shape)["$defs"][self.shape.__name__]
        properties = {}
        for name, field in whole["properties"].items():
            field |= next((each for each in field.pop("anyOf", ()) if "enum" in each), {})
            if not field.get("default"):
                field.pop("default", None)
            properties[name] = {"type": "string"} | field
        required = {"required": whole["required"]} if whole["required"] else {}
        return {"type": "object", "properties": properties, **required}


def _as_list(value: object) -> object:
    """Read a list that a model sent as a string: in JSON, or with commas."""
    if not isinstance(value, str):
        return value
    with suppress(msgspec.DecodeError, UnicodeError):
        return msgspec.json.decode(value, type=list[str])
    return [item for each in value.split(",") if (item := each.strip("[]'\" "))]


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
        tags=tuple(given.tags),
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
        f"{error}. {_UNSAVED} Capture it again with file, symbol or lines corrected or left out."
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
    if path == "." and given.symbol and not given.lines:  # it only says in which checkout to look
        path = None
    return (Target(path=path, start_line=first, end_line=last, symbol=given.symbol or None),)


def _capture_reply(captured: Captured) -> list[str]:
    memory = captured.memory
    if memory.proposal:
        return _proposal_reply(captured)
    if captured.outcome == "duplicate":
        unsaved = "no new lesson" if captured.guard or captured.notice else "nothing new"
        known = [f"Already known, so {unsaved} was saved:", briefing.entry(memory, _ENTRY_BYTES)]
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
        lines += [briefing.entry(each, _ENTRY_BYTES) for each in captured.similar]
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
    memory, restored = astuple(withdraw(caller.session(given.agent), given.id.strip("[] ")))
    lines = [f"{memory.id} is out of recall: {wording.lifetime(memory)}."]
    return [*lines, *(f"{each.id}, which it had superseded, applies again." for each in restored)]


def _recall(caller: Caller, given: RecallArguments) -> list[str]:
    session = caller.session(given.agent)
    if given.query.strip() == OVERVIEW:
        return [
            ModelText(context(session, Conversation(client=caller.client), caller.project).text)
        ]
    recalled = recall(session, given.query, limit=given.limit)
    listed = _listed([hit.memory for hit in recalled.results], _ENTRY_BYTES)
    return [*(listed or ["No memory matches."]), *briefing.unused_notice(recalled.unused)]


def _get_memories(caller: Caller, given: IdsArguments) -> list[str]:
    """Return the memories that exist, followed by an error for each id that does not."""
    session = caller.session(given.agent)
    known, problems = [], []
    for memory_id in given.bare_ids:
        try:
            known.append(find(session, memory_id).id)
        except (NotFound, InvalidInput) as error:
            problems.append(str(error))
    if not known:
        raise NotFound("; ".join(problems))
    return [*_listed(get_memories(session, known).memories), *problems]


def _memories_for_file(caller: Caller, given: FileArguments) -> list[str]:
    session, file = caller.session(given.agent, given.file), caller.project / given.file
    path = session.location.relative(file)
    notes = {note.key: note.memory for note in notes_for(session, path)}
    if not notes and file.is_dir():
        raise InvalidInput(f"{path} is a folder; name a file in it, or search with recall")
    if not (notes or file.is_file()):
        raise InvalidInput(f"there is no file {path} in this repository")
    mark_used(session, notes)
    doubted_first = dict(sorted(notes.items(), key=lambda note: not note[1].is_doubted))
    memories = with_persons_word(session, doubted_first, _FILE_ENTRIES + _FILE_TITLES)
    lines = _listed(memories[:_FILE_ENTRIES], _ENTRY_BYTES) or [f"No memories about {path}."]
    if rest := memories[_FILE_ENTRIES:]:
        lines += [briefing.INDEX, *map(briefing.index_entry, rest[:_FILE_TITLES])]
    if len(rest) > _FILE_TITLES:
        lines.append(briefing.LEFT_OUT.format(len(rest) - _FILE_TITLES))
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


def _review(caller: Caller, given: ReviewArguments) -> list[str]:
    return review_reply(caller.session(given.agent), given.limit)


def _guard(caller: Caller, given: GuardArguments) -> list[str]:
    session, some_id = caller.session(given.agent), given.id.strip("[] ")
    if given.remove:
        removed = remove_guards(session, some_id).removed
        return [f"Removed guard {each.id}: {summary(each)}." for each in removed]
    return guard_reply(add_guard(session, some_id, read_guard(given.guard)))


def _learn(caller: Caller, given: LearnArguments) -> list[str]:
    session, text = caller.session(given.agent), given.text or None
    require_one_decision(given.accept or None, text, given.dismiss or None)
    if given.accept:
        return accepted_reply(accept_lead(session, given.accept, text))
    if given.dismiss:
        return [f"Dismissed {dismiss_lead(session, given.dismiss).dismissed}."]
    return leads_reply(list_leads(session, rules=False))


def _listed(memories: list[Memory], limit: int | None = None) -> list[str]:
    entries = [briefing.entry(memory, limit) for memory in memories]
    return [*entries, *briefing.stale_advice(memories)]


TOOLS = {
    "capture": Tool(
        "Save a lesson that will still matter in later conversations and that the code does not "
        "say. Name its file and symbol if it has any: it then comes back when that code is opened.",
        CaptureArguments,
        _capture,
        writes=True,
        replaces=True,
    ),
    "recall": Tool(
        f'Search the memories by meaning and keyword. The query "{OVERVIEW}" gives an overview.',
        RecallArguments,
        _recall,
    ),
    "get_memories": Tool("Get the full text of memories by id.", IdsArguments, _get_memories),
    "memories_for_file": Tool(
        "List the memories about one file, with their lines.", FileArguments, _memories_for_file
    ),
    "confirm": Tool(
        "Say that an assistant's STALE memories still hold, after checking their code.",
        ConfirmArguments,
        _confirm,
        writes=True,
    ),
    "withdraw": Tool(
        "Take back a wrong capture of yours.",
        WithdrawArguments,
        _withdraw,
        writes=True,
        replaces=True,
    ),
    "review": Tool(REVIEW_DESCRIPTION, ReviewArguments, _review),
    "guard": Tool(GUARD_DESCRIPTION, GuardArguments, _guard, writes=True),
    "learn": Tool(LEARN_DESCRIPTION, LearnArguments, _learn, writes=True),
}
