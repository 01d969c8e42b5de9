"""What an assistant is given at the start of a conversation: TEAM, CORE and INDEX."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model import limits
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.model.settings import NO_MODEL
from superclawd_ls.presentation import briefing, model_text
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.service.assistants.conversations import delivery, receipts_of, start_afresh
from superclawd_ls.service.assistants.decision_log import log_rejected, log_sent
from superclawd_ls.service.core.doubts import with_gone_names
from superclawd_ls.service.core.name_watches import rechecked
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import mark_used
from superclawd_ls.service.retrieval.absence import retired_in_absence
from superclawd_ls.service.retrieval.exported_lessons import in_loaded_block
from superclawd_ls.service.retrieval.filters import CLIENT_HAS_IT, read_by_the_client
from superclawd_ls.service.retrieval.for_start import (
    Need,
    Repeats,
    StartCandidates,
    changed_files,
    for_start,
)
from superclawd_ls.service.retrieval.persons_word import PersonsWord
from superclawd_ls.service.retrieval.selection import Rejected, Scored
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.system.clients import CLIENTS

BUDGET = 8000

# CORE and INDEX are guaranteed these bytes, and TEAM the rest. TEAM and CORE use spare room.
_CORE_SHARE = 2400
_INDEX_SHARE = 1600
_STANDING_MEMORIES = 15
_CORE_MEMORIES = 10  # occasional memories fill CORE up to this many
_OCCASIONAL_MEMORIES = 3  # and have these places, however many standing ones there are
_SURELY_TOO_MANY = 150  # this many team memories overflow their share, however short they are
_CORE_ENTRY = 1200  # a longer memory would crowd out the rest, so it goes in the INDEX
_FRAME = 220  # bytes, for the headings and the last line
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
    score: float
    why: str
    need: Need
    size: int  # in bytes, in full and with its line break


class _Layout(Struct, frozen=True):
    team: list[_Choice]
    core: list[_Choice]
    index: list[_Choice]
    omitted: int


class _PersonsFirst:
    """Puts a person's lesson ahead of an assistant's on its point, which never goes without it."""

    def __init__(self, session: Session, candidates: StartCandidates) -> None:
        self._before = cache(PersonsWord(session).before)
        self._loaded = {each.key for each in candidates.rejected if each.why_not == CLIENT_HAS_IT}

    def __call__(
        self,
        choices: list[_Choice],
        said_before: list[_Choice],
        room: int,
        size: Callable[[list[_Choice]], int],
    ) -> list[_Choice]:
        """Return the choices in their new order, as far as they fit."""
        said = self._loaded | {each.record.key for each in said_before}
        own, placed = {each.record.key: each for each in choices}, []
        for choice in choices:
            persons = self._before(choice.record)
            ahead = _choices([persons], {persons.record.key: choice.need}) if persons else []
            for each in (own.get(it.record.key, it) for it in (*ahead, choice)):
                if each.record.key not in said:
                    if size([each]) > room:
                        break
                    placed.append(each)
                    said.add(each.record.key)
                    room -= size([each])
        return placed


def context(
    session: Session,
    conversation: Conversation,
    directory: Path | None = None,
    *,
    compaction: int = 0,
    is_preview: bool = False,
) -> Context:
    """Return the starting context, and reset what the conversation is known to have had.

    A preview is left out of the list of injections.
    """
    session = session.as_assistant()
    follow_edits(replace(session, settings=replace(session.settings, model=NO_MODEL)))
    loaded = read_by_the_client(session, conversation.client, directory)
    loaded |= in_loaded_block(session, conversation.client, directory)
    left_out = loaded - with_gone_names(session, loaded)  # the client's copy does not say so
    changed, introduction = changed_files(session), _introduction(session, conversation.client)
    candidates = for_start(session, changed, left_out)
    layout = _lay_out(session, candidates, introduction)
    chosen = (*layout.team, *layout.core, *layout.index)
    if rechecked(session, [(each.record, each.memory) for each in chosen]):
        candidates = for_start(session, changed, left_out)  # a mark takes room
        layout = _lay_out(session, candidates, introduction)
    text, in_full = _text(introduction, layout), [*layout.team, *layout.core]
    mark_used(session, (c.record.key for c in in_full if c.record.kind == "preference"))
    _log(session, candidates, layout)
    if not is_preview:
        _record(session, conversation, compaction, text, layout)
    titles = [Title(choice.memory.id, choice.memory.title) for choice in layout.index]
    return Context(text, [choice.memory for choice in in_full], titles, layout.omitted)


def overflow_warnings(session: Session) -> list[str]:
    """Return a warning if the team's memories do not all fit in the starting context."""
    memories, scope = session.store.memories, session.scope("team")
    team, some = memories.count(scope), present(session, memories.newest(scope, _SURELY_TOO_MANY))
    if sum(size_of(briefing.entry(memory)) + 1 for memory in some) <= _TEAM_SHARE:
        return []
    assistant = session.as_assistant()
    layout = _lay_out(assistant, for_start(assistant, (), ()), _introduction(assistant))
    over = team - len(layout.team)
    if not over:
        return []
    return [
        f"Team memories overflow an assistant's starting context: {over:,} of {team:,} do not fit "
        "in full. Shorten or retire some; `superclawd context` shows what is sent."
    ]


def _lay_out(session: Session, candidates: StartCandidates, introduction: str) -> _Layout:
    """Share the budget out. CORE is chosen twice: before and after the team has taken its room."""
    all_team, learned = (
        _choices(each, candidates.needs) for each in (candidates.team, candidates.learned)
    )
    room = BUDGET - _FRAME - size_of(introduction)
    persons_first = _PersonsFirst(session, candidates)
    everything = [*all_team, *learned]
    if len(everything) >= candidates.total and _full_size(everything) <= room:
        repeats = Repeats(session, by_meaning=False)  # there is room for a paraphrase
        core = list(_said_once(repeats, sorted(learned, key=_precedence), all_team))
        core = persons_first(core, all_team, room - _full_size(all_team), _full_size)
        return _Layout(all_team, core, _without(learned, core), 0)
    repeats = Repeats(session, by_meaning=True)
    core = _core(repeats, learned, _CORE_SHARE, all_team)
    rest = _without(everything, core)
    kept_for_index = min(_INDEX_SHARE, _title_size(rest))
    team = _that_fit(all_team, room - _full_size(core) - kept_for_index)
    core_room = room - _full_size(team) - kept_for_index
    core = persons_first(_core(repeats, learned, core_room, team), team, core_room, _full_size)
    room -= _full_size([*team, *core])
    unplaced_team = _without(all_team, team)
    room = min(room, _INDEX_SHARE + _title_size(unplaced_team))
    index = _index(unplaced_team, _without(learned, core), room)
    index = persons_first(index, [*team, *core], room, _title_size)
    return _Layout(team, core, index, max(0, candidates.total - len(team) - len(core) - len(index)))


def _choices(scored: Sequence[Scored], needs: Mapping[int, Need]) -> list[_Choice]:
    return [
        _Choice(
            record,
            memory,
            score,
            ", ".join(map(str, evidence)),
            needs[record.key],
            size_of(briefing.entry(memory)) + 1,
        )
        for record, memory, score, evidence in scored
    ]


def _core(
    repeats: Repeats, learned: list[_Choice], room: int, team: list[_Choice]
) -> list[_Choice]:
    """Choose the memories for CORE from those that no trigger will bring, and no lesson twice."""

    def leading(need: Need, count: int, said: list[_Choice]) -> list[_Choice]:
        short = [each for each in learned if each.need == need and each.size <= _CORE_ENTRY]
        short[: 2 * count] = sorted(short[: 2 * count], key=lambda each: each.memory.is_doubted)
        return list(islice(_said_once(repeats, short, said), count))

    standing = leading(Need.STANDING, _STANDING_MEMORIES, team)
    places = max(_OCCASIONAL_MEMORIES, _CORE_MEMORIES - len(standing))
    occasional = leading(Need.OCCASIONAL, places, [*team, *standing])
    return _that_fit(sorted([*standing, *occasional], key=_precedence), room)


def _precedence(choice: _Choice) -> tuple[bool, bool, float]:
    return choice.need == Need.PASSING, choice.memory.is_doubted, -choice.score


def _said_once(
    repeats: Repeats, choices: Iterable[_Choice], said_before: list[_Choice]
) -> Iterator[_Choice]:
    """Yield the choices that repeat neither an earlier one nor what was said before."""
    said = [choice.record for choice in said_before]
    for choice in choices:
        if not any(repeats.say_the_same(choice.record, other) for other in said):
            yield choice
        said.append(choice.record)  # a repeat too, as it may be nearer to the next wording


def _that_fit(choices: list[_Choice], room: int) -> list[_Choice]:
    fitting = []
    for choice in choices:
        if choice.size <= room:
            fitting.append(choice)
            room -= choice.size
    return fitting


def _index(team: list[_Choice], learned: list[_Choice], room: int) -> list[_Choice]:
    """Choose the titles for INDEX. The team's come first, in at most half of a contested room."""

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


def _introduction(session: Session, client: str | None = None) -> str:
    lines = [briefing.INTRODUCTION]
    if client in CLIENTS and not CLIENTS[client].shows_instructions:
        lines.append(briefing.WHAT_TO_CAPTURE)
    if session.actor.agent is not None:
        lines.append(briefing.AS_AGENT.format(session.actor.agent[: limits.LABEL_CHARS]))
    return model_text.join(*lines, *briefing.unused_notice(retired_in_absence(session)))


def _text(introduction: str, layout: _Layout) -> str:
    parts = {
        briefing.TEAM: [briefing.entry(choice.memory) for choice in layout.team],
        briefing.CORE: [briefing.entry(choice.memory) for choice in layout.core],
        briefing.INDEX: [briefing.index_entry(choice.memory) for choice in layout.index],
    }
    lines = [introduction]
    for heading, entries in parts.items():
        lines += ["", heading, *entries] if entries else []
    if layout.omitted:
        lines += ["", briefing.LEFT_OUT.format(layout.omitted)]
    return str(model_text.join(*lines))


def _record(
    session: Session, conversation: Conversation, compaction: int, text: str, layout: _Layout
) -> None:
    start_afresh(session, conversation, compaction)
    with delivery(session, conversation) as pending:
        pending.added = receipts_of(choice.memory for choice in (*layout.team, *layout.core))
        pending.send("start", text, _reasons(layout))


def _reasons(layout: _Layout) -> dict[str, str]:
    reasons = {choice.memory.id: "team" for choice in layout.team}
    return reasons | {choice.memory.id: f"CORE: {choice.why}" for choice in layout.core}


def _log(session: Session, candidates: StartCandidates, layout: _Layout) -> None:
    sent = _reasons(layout) | {choice.memory.id: "INDEX, by title only" for choice in layout.index}
    unplaced = [
        Rejected(each.record.key, each.score, "no room")
        for each in (*candidates.team, *candidates.learned)
        if each.memory.id not in sent
    ]
    log_rejected(session, "start", [*candidates.rejected, *unplaced])
    log_sent("start", sent)
