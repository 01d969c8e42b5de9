"""The rules of a rule file that are in doubt, each on its own line."""

from collections.abc import Sequence

from msgspec.structs import replace

from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Placement
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.rule_sources import rule_lines
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.for_file import FileNote


def doubted_rules(session: Session, path: str, text: str) -> list[FileNote]:
    """Return a note for each, given the file's saved text. Any other file has none."""
    lines, written = {e.memory: e.line for e in rule_lines(session, path)}, text.split("\n")
    records = session.store.memories.by_keys(lines) if lines else []
    return [
        FileNote(record.key, memory, "rule", _on_line(path, line, written[line - 1]), memory.doubt)
        for record, memory in zip(records, present(session, records), strict=True)
        if memory.doubt and memory.state == "active" and (line := lines[record.key]) <= len(written)
    ]


def rules_after_edit(notes: Sequence[FileNote], text: str) -> list[FileNote]:
    """Move the notes on rules to where their lines are now, and drop those that were edited."""
    rules = [note for note in notes if note.relation == "rule"]
    numbers = {line: at for at, line in enumerate(text.split("\n"), 1)} if rules else {}
    return [
        replace(note, placement=_on_line(note.anchor.path, numbers[written], written))
        for note in rules
        if (written := note.placement.now) is not None and written in numbers
    ]


def _on_line(path: str | None, line: int, written: str) -> Placement:
    return Placement(Anchor(path=path, start_line=line, end_line=line), now=written)
