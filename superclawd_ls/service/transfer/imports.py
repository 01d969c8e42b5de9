"""Runs an import. Named files are validated before any write, and a second run adds nothing."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, nullcontext
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.importers import rule_files, sources, superlocalmemory
from superclawd_ls.importers.includes import UnreadableFile, open_files, real_name
from superclawd_ls.importers.sources import DataFile, Readable
from superclawd_ls.model.actor import Actor, choose_tier, require_person
from superclawd_ls.model.errors import InvalidInput, StoreError
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.progress import Advance
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.presentation.wording import count, printable
from superclawd_ls.service.core.rule_sources import followed_files, ignored_among
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import fill_vectors
from superclawd_ls.service.graph.builds import keep_graph_current
from superclawd_ls.service.transfer.data_drafts import RoutedDraft, read_drafts
from superclawd_ls.service.transfer.documents import documents_on_offer
from superclawd_ls.service.transfer.draft_batches import preview_drafts, write_drafts
from superclawd_ls.service.transfer.drafts import Draft
from superclawd_ls.service.transfer.report import Imported, SourceReport, Tally
from superclawd_ls.service.transfer.rule_import import RuleImport
from superclawd_ls.service.transfer.rule_lock import all_rules_locked
from superclawd_ls.system import folders
from superclawd_ls.system.folders import shown_name
from superclawd_ls.system.spool import Spool


def found_in_repository(session: Session) -> list[RuleFile]:
    return rule_files.find_in_repository(session.location.root, session.checkout.files_now())


def found_in_home(session: Session) -> list[Readable]:
    """Return the user's rule files, Claude Code's notes and any SuperLocalMemory stores."""
    stores = superlocalmemory.find_stores(superlocalmemory.default_folder())
    return [
        *rule_files.find_in_home(session.location.main_folder),
        *(DataFile("superlocalmemory", path, profile) for path, profile in stores),
    ]


def name_of(file: Readable) -> str:
    return shown_name(file.name if isinstance(file, RuleFile) else str(file.path))


def import_files(
    session: Session, paths: Sequence[Path], *, tier: Tier | None = None, dry_run: bool = False
) -> Imported:
    """Import the given files and folders, or with none the repository's rule files."""
    root = session.location.root
    named = [sources.of_file(path, root) for path in paths if not path.is_dir()]
    found = [file for path in paths if path.is_dir() for file in _in_folder(session, path)]
    if not paths:
        found += found_in_repository(session)
    report = import_sources(session, found, named=named, tier=tier, dry_run=dry_run)
    return report if paths else replace(report, offered=documents_on_offer(session).paths)


def _in_folder(session: Session, folder: Path) -> list[Readable]:
    files, others, clutter = sources.in_folder(folder, session.location)
    if clutter:
        session.runtime.warn(
            f"Only rules and memories are taken from a tool's folder. Left out: "
            f"{count(len(clutter), 'file')}, such as {printable(shown_name(str(clutter[0])))}."
        )
    if others:
        session.runtime.warn(
            f"Claude Code's notes on {count(len(others), 'other project')} were left out. Run this "
            "import in each, or name one project's folder to have its notes here."
        )
    return files


def import_sources(
    session: Session,
    found: Sequence[Readable],
    *,
    named: Sequence[Readable] = (),
    tier: Tier | None = None,
    dry_run: bool = False,
) -> Imported:
    """Import files. An error in a `named` one stops everything; a `found` one is skipped."""
    require_person(session.actor, "import memories")
    tally = Tally(time.time(), dry_run=dry_run)
    # A personal file leaves the private tier only if it is named.
    unnamed = [file for file in found if isinstance(file, RuleFile) and file not in named]
    personal = _personal_among(session, unnamed) if tier else set()
    rules = [
        _with_destination(session, file, None if file in personal else tier)
        for file in (*found, *named)
        if isinstance(file, RuleFile)
    ]
    _require_readable(session, [file for file in named if isinstance(file, RuleFile)])
    with ExitStack() as stack:
        checked = {
            name: stack.enter_context(closing(drafts))
            for name, drafts in _read_data_files(session, found, named, tier, tally)
        }
        if rules:
            with nullcontext() if dry_run else all_rules_locked(session):
                RuleImport(session, rules, tally).run()
        with session.runtime.progress("Importing", sum(map(len, checked.values()))) as advance:
            for name, drafts in checked.items():
                _import_data(session, name, drafts, tally, advance)
    report = tally.report()
    if not dry_run:
        for profile in dict.fromkeys(source.profile for source in report.sources):
            _make_searchable(_in_profile(session, profile))
    return report


def _personal_among(session: Session, files: Sequence[RuleFile]) -> set[RuleFile]:
    names = {file: real_name(file.name, session.location.root) for file in files}
    ignored = ignored_among(session, names.values())
    ignored |= {file.name for file in followed_files(session) if file.ignored}
    return {file for file, name in names.items() if file.personal or name in ignored}


def _with_destination(session: Session, file: RuleFile, tier: Tier | None) -> RuleFile:
    agent = session.actor.agent or file.agent
    if tier:
        choose_tier(
            "fact", tier, Actor("human", agent), private_memory=session.settings.private_memory
        )
    return replace(file, tier=tier, agent=agent)


def _require_readable(session: Session, files: Sequence[RuleFile]) -> None:
    for each in open_files(files, session.location.root):
        if isinstance(each, UnreadableFile) and each.given:
            raise InvalidInput(f"cannot import {each.name}: {each.reason}")


def _read_data_files(
    session: Session,
    found: Sequence[Readable],
    named: Sequence[Readable],
    tier: Tier | None,
    tally: Tally,
) -> Iterator[tuple[str, Spool[RoutedDraft]]]:
    """Yield the name and the drafts of each data file that reads without an error."""
    for file in (*found, *named):
        if isinstance(file, DataFile):
            try:
                yield name_of(file), Spool(read_drafts(session, file, tier, tally.now))
            except InvalidInput as error:
                if file in named:
                    raise
                problem = str(error).removeprefix(f"{file.path}, ")
                tally.source(name_of(file), session.profile.name).problem = printable(problem)


def _import_data(
    session: Session, name: str, read: Iterable[RoutedDraft], tally: Tally, advance: Advance
) -> None:
    for profile, items in groupby(read, key=lambda item: item[0]):
        source = tally.source(name, profile)
        drafts = _without_skipped(items, source)
        # A dry run must not leave a new, empty profile behind.
        if tally.dry_run and not folders.profile_folder(session.runtime.home, profile).is_dir():
            preview_drafts(drafts, source, tally)
        else:
            write_drafts(_in_profile(session, profile), drafts, source, tally, advance)


def _without_skipped(items: Iterable[RoutedDraft], source: SourceReport) -> Iterator[Draft]:
    for _, item in items:
        if isinstance(item, str):
            source.skip(item)
        else:
            yield item


def _in_profile(session: Session, name: str) -> Session:
    return replace(session, profile=session.runtime.profile(name))


def _make_searchable(session: Session) -> None:
    if session.runtime.role.has_chores:  # a server does this in the background
        return
    fill_vectors(session)
    try:
        keep_graph_current(session)
    except StoreError as error:
        session.runtime.warn(f"The graph was not updated, as {error}")
