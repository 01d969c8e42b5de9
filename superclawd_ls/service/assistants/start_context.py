"""What an assistant is given at the start of a conversation: TEAM, CORE and INDEX."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.actor import Actor
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.model.settings import NO_MODEL
from superclawd_ls.presentation import briefing, wording
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.search.paraphrases import Gist, say_the_same
from superclawd_ls.service.assistants.conversations import delivery, marks_of
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.retrieval import filters, for_start
from superclawd_ls.service.transfer.file_watch import follow_edits

BUDGET = 8000

# Each part is sure of its share, and the team has the rest. What one leaves, the others may use.
_CORE_SHARE = 2400
_INDEX_SHARE = 1600
_CORE_MEMORIES = 10
_SURELY_TOO_MANY = 150  # team memories, for their share, however short they are
_CORE_ENTRY = 1200  # a longer memory would crowd out the rest, so it goes in the INDEX
_FRAME = 220  # the headings and the last line
_TEAM_SHARE = BUDGET - _CORE_SHARE - _INDEX_SHARE - _FRAME - len(briefing.INTRODUCTION)


class Title(Struct, frozen=True):
    id: str
    title: str


class Context(Struct, frozen=True):
    text: str
    core: list[Memory]  # all that is given in full: the team's memories, then the learned ones
    index: list[Title]
    omitted: int


class _Choice(NamedTuple):
    record: Record
    memory: Memory
    why: str
    size: int  # in full, with its line break


class _Layout(Struct, frozen=True):
    team: list[_Choice]
    core: list[_Choice]
    index: list[_Choice]
    omitted: int


class _Wordings:
    """CORE is chosen twice, before and after the team has its room. Each pair is compared once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._gists: dict[int, Gist] = {}
        self._verdicts: dict[tuple[int, int], bool] = {}

    def say_the_same(self, one: Record, other: Record) -> bool:
        if (pair := (one.key, other.key)) not in self._verdicts:
            self._verdicts[pair] = say_the_same(self._gist(one), self._gist(other))
        return self._verdicts[pair]

    def _gist(self, record: Record) -> Gist:
        if record.key not in self._gists:
            (self._gists[record.key],) = filters.gists_of(self._session, [record])
        return self._gists[record.key]


def context(
    session: Session,
    conversation: Conversation,
    directory: Path | None = None,
    *,
    compaction: int = 0,
    is_preview: bool = False,
) -> Context:
    """It starts the conversation afresh. A preview is left out of the list of injections."""
    session = _as_assistant(session)
    follow_edits(replace(session, settings=replace(session.settings, model=NO_MODEL)))
    left_out = filters.read_by_the_client(session, conversation.client, directory)
    layout = _lay_out(session, for_start.changed_files(session), left_out)
    text, in_full = _text(session, layout), [*layout.team, *layout.core]
    mark_used(session, (c.record.key for c in in_full if c.record.kind == "preference"))
    if not is_preview:
        _record(session, conversation, compaction, text, layout)
    titles = [Title(choice.memory.id, choice.memory.title) for choice in layout.index]
    return Context(text, [choice.memory for choice in in_full], titles, layout.omitted)


def overflow_warnings(session: Session) -> list[str]:
    memories, scope = session.store.memories, session.scope("team")
    team, some = memories.count(scope), present(session, memories.newest(scope, _SURELY_TOO_MANY))
    if sum(size_of(briefing.entry(memory)) + 1 for memory in some) <= _TEAM_SHARE:
        return []
    over = team - len(_lay_out(_as_assistant(session), (), ()).team)
    if not over:
        return []
    return [
        f"Team memories overflow an assistant's starting context: {over:,} of {team:,} do not fit "
        "in full. Shorten or retire some; `superclawd context` shows what is sent."
    ]


def _as_assistant(session: Session) -> Session:
    return replace(session, actor=Actor("assistant", session.actor.agent), whole_profile=False)


def _lay_out(session: Session, changed: Sequence[str], left_out: Collection[int]) -> _Layout:
    scope = session.scope()
    learned_tiers = tuple(tier for tier in scope.tiers if tier != "team")
    silent: set[int] = set()  # those about another branch's code

    def choices(**narrowing: object) -> list[_Choice]:
        ranked = for_start.most_relevant(session, replace(scope, **narrowing), changed, left_out)
        shown = present(session, [record for record, _ in ranked])
        made = [
            _Choice(record, memory, why, size_of(briefing.entry(memory)) + 1)
            for (record, why), memory in zip(ranked, shown, strict=True)
        ]
        silent.update(
            c.record.key
            for c in made
            if filters.is_about_another_branch(session, c.record, c.memory)
        )
        return [choice for choice in made if choice.record.key not in silent]

    all_team, learned = choices(tiers=("team",)), choices(tiers=learned_tiers)
    room = BUDGET - _FRAME - size_of(_introduction(session))
    wordings = _Wordings(session)
    core = _core(wordings, learned, _CORE_SHARE, all_team)
    rest = _without([*all_team, *learned], core)
    kept_for_index = min(_INDEX_SHARE, _title_size(rest))
    team = _that_fit(all_team, room - _full_size(core) - kept_for_index)
    core = _core(wordings, learned, room - _full_size(team) - kept_for_index, team)
    index = _index(
        _without(all_team, team), _without(learned, core), room - _full_size([*team, *core])
    )
    memories = session.store.memories
    known = memories.count(replace(scope, among=tuple(left_out))) if left_out else 0
    total = memories.count(scope) - known - len(silent)
    return _Layout(team, core, index, max(0, total - len(team) - len(core) - len(index)))


def _core(
    wordings: _Wordings, learned: list[_Choice], room: int, team: list[_Choice]
) -> list[_Choice]:
    """What is stale gives way to what is sound, and nothing is said twice."""
    short = [choice for choice in learned if choice.size <= _CORE_ENTRY]
    short[: 2 * _CORE_MEMORIES] = sorted(
        short[: 2 * _CORE_MEMORIES], key=lambda choice: choice.memory.is_stale
    )
    said = [choice.record for choice in team]
    core: list[_Choice] = []
    for choice in short:
        if choice.size > room:
            continue
        if not any(wordings.say_the_same(choice.record, other) for other in said):
            core.append(choice)
            room -= choice.size
        said.append(choice.record)  # a repeat too, as it may be nearer to the next wording
        if len(core) == _CORE_MEMORIES:
            break
    return core


def _that_fit(choices: list[_Choice], room: int) -> list[_Choice]:
    fitting = []
    for choice in choices:
        if choice.size <= room:
            fitting.append(choice)
            room -= choice.size
    return fitting


def _index(team: list[_Choice], learned: list[_Choice], room: int) -> list[_Choice]:
    """The team's overflow comes first, but takes no more than half from the learned ones."""

    def leading(choices: list[_Choice], room: int) -> list[_Choice]:
        for count, choice in enumerate(choices):
            if (room := room - _title_size([choice])) < 0:
                return choices[:count]
        return choices

    first = leading(team, room - min(room // 2, _title_size(learned)))
    return first + leading(learned, room - _title_size(first))


def _without(choices: list[_Choice], taken: list[_Choice]) -> list[_Choice]:
    keys = {choice.record.key for choice in taken}
    return [choice for choice in choices if choice.record.key not in keys]


def _full_size(choices: list[_Choice]) -> int:
    return sum(choice.size for choice in choices)


def _title_size(choices: list[_Choice]) -> int:
    return sum(size_of(briefing.index_entry(choice.memory)) + 1 for choice in choices)


def _introduction(session: Session) -> str:
    if session.actor.agent is None:
        return briefing.INTRODUCTION
    name = " ".join(wording.printable(session.actor.agent).split())[: limits.LABEL_CHARS]
    return f"{briefing.INTRODUCTION}\n{briefing.AS_AGENT.format(name)}"


def _text(session: Session, layout: _Layout) -> str:
    parts = {
        briefing.TEAM: [briefing.entry(choice.memory) for choice in layout.team],
        briefing.CORE: [briefing.entry(choice.memory) for choice in layout.core],
        briefing.INDEX: [briefing.index_entry(choice.memory) for choice in layout.index],
    }
    blocks = ["\n".join([heading, *lines]) for heading, lines in parts.items() if lines]
    if layout.omitted:
        blocks.append(briefing.LEFT_OUT.format(layout.omitted))
    return "\n\n".join([_introduction(session), *blocks])


def _record(
    session: Session, conversation: Conversation, compaction: int, text: str, layout: _Layout
) -> None:
    if conversation.id:
        with suppress(StoreError), session.profile.conversations.write():
            session.profile.conversations.start_afresh(conversation.id, compaction)
    with delivery(session, conversation) as look:
        look.added = marks_of(choice.memory for choice in (*layout.team, *layout.core))
        reasons = {choice.memory.id: "team" for choice in layout.team}
        look.send("start", text, reasons | {c.memory.id: f"CORE: {c.why}" for c in layout.core})
