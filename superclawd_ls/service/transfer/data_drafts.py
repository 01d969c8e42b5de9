"""Turns JSON Lines files and other tools' stores into drafts."""

from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.importers import jsonl, mcp_memory, superlocalmemory
from superclawd_ls.importers.json_stream import problem_at
from superclawd_ls.importers.sources import DataFile
from superclawd_ls.model.errors import InvalidInput, Refused, SwitchedOff
from superclawd_ls.model.memory import Tier
from superclawd_ls.model.record import derived_id, digest
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.transfer.drafts import Draft, draft
from superclawd_ls.store.superlocalmemory import read_rows
from superclawd_ls.system.locations import locate, real_path

RoutedDraft = tuple[str, Draft | str]  # a profile's name, and a draft or the reason it was skipped


def read_drafts(
    session: Session, file: DataFile, tier: Tier | None, now: float
) -> Iterator[RoutedDraft]:
    """Yield a file's drafts. A bad line raises InvalidInput, but a bad database row is skipped."""
    if file.format == "superlocalmemory":
        yield from _superlocalmemory(session, file, tier, now)
        return
    reader = jsonl if file.format == "jsonl" else mcp_memory
    for line, entry in reader.read_entries(file.path):
        is_private = file.is_private and not tier and (reader is mcp_memory or not entry.tier)
        chosen: Tier | None = "private" if is_private else tier
        try:
            made = draft(session, entry, chosen, now, repo_bound=is_private or None)
        except (InvalidInput, Refused) as error:
            raise problem_at(file.path, line, error) from None
        if reader is mcp_memory:
            made = _with_stable_id(session, made, tier, now)
        yield session.profile.name, made


def _superlocalmemory(
    session: Session, file: DataFile, tier: Tier | None, now: float
) -> Iterator[RoutedDraft]:
    """Yield each row for its project's repository if that is known here, else for all of them."""
    profile = file.profile or superlocalmemory.DEFAULT_PROFILE
    reader = superlocalmemory.RowReader(file.path, profile)
    projects: dict[str | None, Session | None] = {None: None}
    for row in read_rows(file.path):
        try:
            entry, named, project_path, project_name = reader.read(row)
            if project_path not in projects:
                projects[project_path] = _project(session, Path(project_path or ""))
            is_gone = not (project_path and Path(project_path).exists())
            has_moved_here = is_gone and project_name == session.repository.name
            project = projects[project_path] or (session if has_moved_here else None)
            # Another project's row is not shared through this one, whatever tier was named.
            chosen = tier if tier and (project or not project_name) else "private"
            made = draft(project or session, entry, chosen, now, repo_bound=bool(project))
            yield named, _with_stable_id(session, made, tier, now)
        except (InvalidInput, Refused) as error:
            yield profile, str(error)


def _project(session: Session, path: Path) -> Session | None:
    if not path.is_absolute():
        return None
    if real_path(path) == session.location.root:
        return session
    if not path.exists() or locate(path).git_dir is None:
        return None
    try:
        return open_session(session.runtime, path, session.actor)
    except SwitchedOff:
        raise Refused("superclawd is switched off for its project") from None


def _with_stable_id(session: Session, made: Draft, tier: Tier | None, now: float) -> Draft:
    """Give another tool's memory a stable id, so that it is not imported again after an edit."""
    record = made.record
    seed = ascii((session.runtime.home, record.author, record.repo, digest(record.text)))
    same_id = replace(record, id=derived_id(seed))
    return made._replace(record=same_id, is_known_in_any_tier=tier is None).with_clock_at(now)
