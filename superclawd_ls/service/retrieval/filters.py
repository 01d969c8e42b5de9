"""What is not worth a place in an assistant's context, whatever the occasion."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.search.paraphrases import Gist, gist_of
from superclawd_ls.service.core.rule_sources import already_loaded
from superclawd_ls.service.core.session import Session


def read_by_the_client(
    session: Session, client: str | None, directory: Path | None, *, nested: bool = True
) -> set[int]:
    """The keys of imported rules whose files the client loads by itself."""
    if client is None:
        return set()
    return already_loaded(session, client, directory or session.location.root, nested=nested)


def is_about_another_branch(session: Session, record: Record, memory: Memory) -> bool:
    is_from_here = record.repo in (None, session.repository.id)
    return is_from_here and {anchor.state for anchor in memory.anchors} == {"elsewhere"}


def turns_of(records: Iterable[Record]) -> dict[int, int]:
    """By key, how many of the others stand above each in its rule file.

    It settles ties: authors put their main rules first, and each file gets a turn.
    """
    places = []
    turns: dict[int, int] = {}
    for record in records:
        turns[record.key] = 0
        file, _, line = (record.source or "").rpartition(":")
        if line.isdecimal():
            places.append((int(line), record.key, file))
    above = Counter[str]()
    for _, key, file in sorted(places):
        turns[key] = above[file]
        above[file] += 1
    return turns


def gists_of(session: Session, records: Sequence[Record]) -> list[Gist]:
    """With the stored vectors, which need no model to be loaded."""
    model, keys = session.model, [record.key for record in records]
    vectors = session.store.vectors.by_keys(model.identity, keys) if model else {}
    return [gist_of(record.text, vectors.get(record.key)) for record in records]
