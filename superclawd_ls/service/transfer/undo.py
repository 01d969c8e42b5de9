"""Undoes the import of Markdown files. The files themselves are never touched."""

import time
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.importers.includes import OpenedFile, open_files
from superclawd_ls.model.actor import require_person
from superclawd_ls.model.errors import NotFound, Refused
from superclawd_ls.model.record import Record
from superclawd_ls.model.rules import FollowedFile, Rule
from superclawd_ls.service.core.rule_sources import EVERYWHERE, belongs_to_person, followed_files
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.forget import erase_traces
from superclawd_ls.service.graph.builds import keep_graph_current
from superclawd_ls.service.guards.records import guards_of, update_guards
from superclawd_ls.service.transfer.draft_batches import BATCH
from superclawd_ls.service.transfer.reconciler import AS_IN
from superclawd_ls.service.transfer.rule_lock import all_rules_locked
from superclawd_ls.system.batches import batches
from superclawd_ls.system.folders import shown_name
from superclawd_ls.system.locations import real_path


class Undone(Struct, frozen=True):
    files: list[str]
    forgotten: int
    kept: int  # changed by a person, or also in a file that stays


def undo_import(session: Session, paths: Sequence[Path], *, dry_run: bool = False) -> Undone:
    """Undo the import of the given files and folders, or with none of all the repository's."""
    require_person(session.actor, "undo an import")
    with nullcontext() if dry_run else all_rules_locked(session):
        files = _chosen(session, paths)
        owned = [rule for file in files for rule in _own_rules(session, file)]
        forgotten = _forget(session, owned, {file.key for file in files}, dry_run=dry_run)
        if files and not dry_run:
            with session.store.write():
                for file in files:
                    _stop_following(session, file)
    if files and not dry_run:
        erase_traces(session, forgotten.values())
        keep_graph_current(session)
    names = [shown_name(file.name) for file in files]
    return Undone(names, len(forgotten), len({rule.memory for rule in owned} - forgotten.keys()))


def _forget(
    session: Session, owned: Sequence[Rule], leaving: set[int], *, dry_run: bool
) -> dict[int, str]:
    """Delete the rules' memories that only the `leaving` files have. Return their ids by key."""
    store, rules = session.store, session.store.rules
    forgotten: dict[int, str] = {}
    for batch in batches(owned, BATCH):
        with nullcontext() if dry_run else store.write():
            for rule in batch:
                record = store.memories.by_key(rule.memory)
                if record is None or _is_kept(session, record, rule):
                    continue
                if {file for file, each in rules.of_memory(record.key) if each.present} <= leaving:
                    forgotten[record.key] = record.id
                    if not dry_run:
                        store.memories.delete(record)
    return forgotten


def _own_rules(session: Session, file: FollowedFile) -> list[Rule]:
    """Return the file's rules whose memories an import created."""
    rules = session.store.rules.of_file(file)
    return [rule for rule in rules if rule.memory and (rule.owned or rule.is_source)]


def _is_kept(session: Session, record: Record, rule: Rule) -> bool:
    """Whether the memory holds something that importing its file again would not bring back."""
    if belongs_to_person(record, rule) or any(not g.file for g in guards_of(session, record.key)):
        return True
    return any(
        step.action in ("edited", "anchored", "moved") and not (step.detail or "").startswith(AS_IN)
        for step in session.store.history.of(record.key)
    )


def _stop_following(session: Session, file: FollowedFile) -> None:
    """Stop following a file, but keep its link to memories that a person changed.

    That link decides whether they are synced.
    """
    rules = session.store.rules
    kept = [
        replace(rule, present=False)
        for rule in _own_rules(session, file)
        if (record := session.store.memories.by_key(rule.memory))
        and _is_kept(session, record, rule)
    ]
    update_guards(session, remove=session.store.guards.of_file(file.key))
    memories = [rule.memory for rule in rules.of_file(file)]
    rules.delete_file(file)
    for key in memories:
        session.store.memories.renew_expiry(key, time.time())
    if kept:
        origin = FollowedFile(repo=file.repo, name=file.name, tracked=file.tracked, restored=True)
        origin = rules.put_file(origin)
        for rule in kept:
            rules.put(origin, rule)


def _is_undone(session: Session, file: FollowedFile) -> bool:
    return file.restored and not any(rule.present for rule in session.store.rules.of_file(file))


def _chosen(session: Session, paths: Sequence[Path]) -> list[FollowedFile]:
    known = [file for file in followed_files(session) if not _is_undone(session, file)]
    root = session.location.root
    if not paths:
        return [file for file in known if file.repo != EVERYWHERE]
    chosen: dict[int, FollowedFile] = {}
    for path in paths:
        within = [file for file in known if (root / file.name).is_relative_to(real_path(path))]
        if not within:
            raise NotFound(f"no Markdown was imported from {path}")
        chosen |= {file.key: file for file in within}
    # Also undo the files that only these include, or the next import would retire their lessons.
    staying = [file.given for file in known if file.given and file.key not in chosen]
    opened = list(open_files(staying, root))
    reached = {each.file.name for each in opened if isinstance(each, OpenedFile)}
    for file in chosen.values():
        if file.name in reached and not file.given:
            raise Refused(f"{file.name} is included by another imported file; name that one")
    if any(not isinstance(each, OpenedFile) and (root / each.name).exists() for each in opened):
        return list(chosen.values())  # what an unreadable file includes is not known
    orphans = [file for file in known if not file.given and file.name not in reached]
    return list((chosen | {file.key: file for file in orphans}).values())
