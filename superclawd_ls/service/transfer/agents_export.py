"""Choosing the lessons for the block in AGENTS.md, for assistants that cannot run us."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.importers import cues, rule_files
from superclawd_ls.importers.includes import OpenedFile, open_files, real_name
from superclawd_ls.importers.lessons import read_lessons
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.block_syntax import FILE_NAME
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Kind, Memory, Tier
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.presentation import agents_block
from superclawd_ls.presentation.briefing import size_of
from superclawd_ls.service.core.presenter import present_afresh
from superclawd_ls.service.core.rule_sources import rule_lines, tracked_among
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.gate import fit_to_publish
from superclawd_ls.service.transfer.agents_file import write_block, written_entries

BUDGET = 8000  # bytes, with the markers; Codex reads 32 KiB of rule files in all

_TIERS: tuple[Tier, ...] = ("team", "repo")
_KINDS: tuple[Kind, ...] = ("convention", "gotcha", "command", "decision")  # then the others


class AgentsBlock(Struct, frozen=True):
    block: str
    lessons: list[str]  # ids, in the block's order
    omitted: list[str]  # those that did not fit
    unapproved: int  # assistants' lessons that a person has yet to approve
    from_workspace: int  # of `lessons`; the repository may have readers who are not in it
    kept: list[str]  # ids that the file had and this store has never had; they end the block
    written: bool  # whether the file changed


def export_agents(
    session: Session, tier: Tier | None = None, *, write: bool = False
) -> AgentsBlock:
    """Return the block of approved, shared lessons. With `write`, also put it in AGENTS.md."""
    if session.whole_profile or tier not in (None, *_TIERS):
        raise InvalidInput(f"{FILE_NAME} takes only this repository's team and repo memories")
    if write:
        require_person(session.actor, "change a rule file")
    session = session.alone()
    scope = session.scope(tiers=(tier,) if tier else _TIERS, only_approved=False)
    records = sorted(session.store.memories.stream(scope), key=_precedence)
    entries = dict(_entries(session, _not_in_rule_files(session, fit_to_publish(session, records))))
    kept = _teammates_entries(session) if write else {}
    room = BUDGET - size_of(agents_block.block(["-", *kept.values()], len(entries)))
    fitting = {}
    for memory_id, entry in entries.items():
        if (size := size_of(entry) + 1) <= room:
            fitting[memory_id] = entry
            room -= size
    omitted = [each for each in entries if each not in fitting]
    block = agents_block.block([*fitting.values(), *kept.values()], len(omitted))
    written = write and write_block(session.location.root, block, is_empty=not entries)
    unapproved = sum(record.lacks_approval for record in records)
    from_workspace = sum(bool(each.workspace) for each in records if each.id in fitting)
    return AgentsBlock(
        f"{block}\n", list(fitting), omitted, unapproved, from_workspace, list(kept), written
    )


def _teammates_entries(session: Session) -> dict[str, str]:
    """Return the file's entries that this store cannot judge, as it has never had them."""
    memories = session.store.memories
    forgotten = set(memories.forgotten_since(0).values())
    return {
        memory_id: entry
        for memory_id, entry in written_entries(session.location.root).items()
        if memory_id not in forgotten and not memories.by_id(memory_id)
    }


def _precedence(record: Record) -> tuple[object, ...]:
    """Order by what every teammate's copy has in common, so not by use or recency."""
    kind = _KINDS.index(record.kind) if record.kind in _KINDS else len(_KINDS)
    return record.tier != "team", not record.locked, record.origin != "human", kind, record.id


def _not_in_rule_files(session: Session, records: list[Record]) -> list[Record]:
    """Drop the manual rules, repeats, and what AGENTS.md or a tracked rule file has."""
    root = session.location.root
    found = rule_files.find_in_repository(root, session.checkout.files())
    tracked = tracked_among(session, (file.name for file in found))
    files = [file for file in found if file.name in tracked or file.name == FILE_NAME]
    said = {
        _words(text)
        for opened in open_files(files, root)
        if isinstance(opened, OpenedFile)
        for lesson in read_lessons(opened, root)
        for text in (lesson.entry.text, lesson.rule, *cues.sentences(lesson.rule))
    }
    skipped = {each.memory for each in rule_lines(session, real_name(FILE_NAME, root))}
    skipped |= session.store.rules.delivered_only(["on request"])
    kept = []
    for record in records:
        if record.key not in skipped and (words := _words(record.text)) not in said:
            kept.append(record)
            said.add(words)
    return kept


def _words(text: str) -> str:
    """Return a text without its list marker, emphasis, case, spacing and full stop."""
    marker = cues.LIST_MARKER.match(text)
    plain = text[marker.end() if marker else 0 :].replace("`", "").replace("**", "")
    return " ".join(plain.casefold().split()).removesuffix(".")


def _entries(session: Session, records: list[Record]) -> Iterator[tuple[str, str]]:
    """Yield the id and entry of each lesson that holds for what this branch commits."""
    memories = present_afresh(session, records)
    paths = {each.path for memory in memories for each in memory.anchors if each.path}
    tracked = tracked_among(session, paths) if session.location.git_dir else paths
    for memory in memories:
        here = (each for each in memory.anchors if each.state != "elsewhere")
        places = [a.glob or a.path or "" for a in here if a.glob or a.path in tracked]
        if not memory.is_doubted and (places or not memory.anchors):
            yield memory.id, agents_block.entry(_redacted(memory), list(dict.fromkeys(places)))


def _redacted(memory: Memory) -> Memory:
    """Take out the secrets that an earlier release may have stored."""
    return replace(memory, title=redact(memory.title).text, text=redact(memory.text).text)
