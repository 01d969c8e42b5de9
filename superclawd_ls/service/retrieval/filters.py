"""Steps that prompts, files and the starting context share, and that have to read the store."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

from superclawd_ls.model.record import Record
from superclawd_ls.search.paraphrases import Gist, gist_of
from superclawd_ls.service.core.rule_sources import already_loaded
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.selection import Selection, Wordings, comparable, grouped

CLIENT_HAS_IT = "the client loads its rule file"
ON_REQUEST = "its rule file asks that it be sent only on request"


def read_by_the_client(
    session: Session, client: str | None, directory: Path | None, *, nested: bool = True
) -> set[int]:
    """Return the keys of the imported rules whose files the client loads by itself."""
    if client is None:
        return set()
    return already_loaded(session, client, directory or session.location.root, nested=nested)


def turns_of(session: Session, records: Iterable[Record]) -> dict[int, int]:
    """Return, by key, how many of these records stand above each in its rule file.

    It settles ties: authors put their main rules first, and each file gets a turn.
    """
    turns = {record.key: 0 for record in records}
    places = session.store.rules.source_lines(turns)
    above = Counter[int]()
    for key, (_, file) in sorted(places.items(), key=lambda place: place[1]):
        turns[key] = above[file]
        above[file] += 1
    return turns


def unknown_to_client(
    session: Session,
    selection: Selection,
    client: str | None,
    directory: Path | None,
    *,
    nested: bool,
) -> Selection:
    """Drop the rules that the client loads by itself, unless they are stale: its copy won't say."""
    if not any(each.record.source for lesson in selection.lessons for each in lesson):
        return selection
    loaded = read_by_the_client(session, client, directory, nested=nested)

    def is_loaded(lesson: Wordings) -> bool:
        return not lesson[0].memory.is_doubted and any(each.record.key in loaded for each in lesson)

    return selection.without(CLIENT_HAS_IT, is_loaded)


def on_this_branch(session: Session, selection: Selection) -> Selection:
    """Drop the memories whose anchors are all on code that this checkout does not have."""

    def is_elsewhere(lesson: Wordings) -> bool:
        record = lesson[0].record
        is_from_here = record.repo in (None, session.holding(record).repository.id)
        states = {anchor.state for anchor in lesson[0].memory.anchors}
        return is_from_here and states == {"elsewhere"}

    return selection.without("its code is on another branch", is_elsewhere)


def without_manual_rules(session: Session, selection: Selection) -> Selection:
    """Drop the rules that their files mark as manual, or keep from some assistants."""
    keys = [
        each.record.key for lesson in selection.lessons for each in lesson if each.record.source
    ]
    manual = session.store.rules.delivered_only(["on request"], keys) if keys else set()
    return selection.without(ON_REQUEST, lambda lesson: lesson[0].record.key in manual)


def by_lesson(session: Session, selection: Selection) -> Selection:
    """Group the memories that are wordings of one lesson."""
    return grouped(selection, gists_of(session, comparable(selection)))


def gists_of(session: Session, records: Sequence[Record]) -> dict[int, Gist]:
    """Return each record's gist by key. It uses the stored vectors, so no model is loaded."""
    model, keys = session.model, [record.key for record in records]
    vectors = session.store.vectors.by_keys(model.identity, keys) if model and keys else {}
    return {record.key: gist_of(record.text, vectors.get(record.key)) for record in records}
