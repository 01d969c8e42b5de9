"""Checking the set-up and the store, restoring what is damaged and rebuilding the indexes."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from msgspec import Struct

from superclawd_ls.model.errors import StoreError, SuperclawdError
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.model.scope import EVERY_MEMORY
from superclawd_ls.presentation import wording
from superclawd_ls.search import hub
from superclawd_ls.service.core.identity_advice import identity_warnings
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.core.vectors import fill_vectors, missing_vectors
from superclawd_ls.service.forget import finish_forgetting
from superclawd_ls.service.graph import update
from superclawd_ls.service.graph.storage import has_graph_file, require_graph, usable_graph
from superclawd_ls.service.memories.leaked_secrets import redact_stored, with_missed_secrets
from superclawd_ls.service.repair import recovery
from superclawd_ls.service.repair.backups import back_up
from superclawd_ls.system import git
from superclawd_ls.system.lineage import head_commit


class Finding(Struct, frozen=True):
    name: str
    status: Literal["ok", "repaired", "warning", "failed"]
    detail: str


class Report(Struct, frozen=True):
    ok: bool
    checks: list[Finding]


def examine(
    runtime: Runtime, directory: Path, *, rebuild: bool = False, redact: bool = False
) -> Report:
    """Run every check and repair what can be repaired.

    `rebuild` also rebuilds sound indexes, and `redact` takes out the secrets that it finds.
    """
    checks = [_git(), _server_program()]
    try:
        checks.extend(_restorations(runtime.home, directory))
        session = open_session(runtime, directory, even_if_off=True)
        checks.append(_settings(session))
        checks.extend(_repository(session))
        checks.extend(_store(session, rebuild, redact))
    except (SuperclawdError, OSError) as error:
        name = "store" if isinstance(error, StoreError | OSError) else "settings"
        name = "repository" if isinstance(error, git.GitError) else name
        checks.append(Finding(name, "failed", str(error)))
    return Report(all(check.status != "failed" for check in checks), checks)


def _restorations(home: Path, directory: Path) -> Iterator[Finding]:
    """Restore each damaged database that cannot be rebuilt, and yield a finding for it."""
    restored: set[Path] = set()
    while path := recovery.first_damaged(home, directory):
        if path in restored:
            raise StoreError(f"{path} is damaged again; check the disk")
        restored.add(path)
        yield Finding("restore", "repaired", recovery.restore(path))


def _git() -> Finding:
    try:
        return Finding("git", "ok", git.checked_version())
    except git.GitMissing:
        problem = "not found; clones are not recognised and nothing is shared"
    except git.GitError as error:
        problem = str(error)
    return Finding("git", "warning", problem)


def _server_program() -> Finding:
    if path := shutil.which("superclawd-ls"):
        return Finding("server", "ok", path)
    return Finding("server", "warning", "superclawd-ls is not on PATH, so editors cannot start it")


def _settings(session: Session) -> Finding:
    file = session.runtime.settings_file
    if unknown := file.unknown_keys():
        return Finding("settings", "warning", f"{file.path}: unknown {', '.join(unknown)}")
    if not session.settings.enabled:
        return Finding("settings", "warning", f"switched off for {session.repository.name}")
    return Finding("settings", "ok", str(file.path) if file.path.exists() else "all defaults")


def _repository(session: Session) -> Iterator[Finding]:
    """Yield what is wrong with the checkout, such as git's reason for refusing to read it."""
    if session.location.git_dir and git.is_installed():
        try:
            head_commit(session.location.root)
        except git.GitError as error:
            yield Finding("repository", "failed", str(error))
    for warning in identity_warnings(session):
        yield Finding("repository", "warning", warning)


def _secrets(session: Session, redact: bool) -> Iterator[Finding]:
    """Name or redact stored secrets. A rule can be wrong, so no text changes unasked."""
    if not (found := with_missed_secrets(session)):
        return
    which = f"{wording.count_memories(len(found))} ({', '.join(each.id for each in found)})"
    if not redact:
        advice = "`superclawd doctor --redact` takes them out"
        yield Finding("secrets", "warning", f"an earlier release left some in {which}; {advice}")
        return
    for record in found:
        redact_stored(session, record)
    yield Finding("secrets", "repaired", f"redacted in {which}")


def _store(session: Session, rebuild: bool, redact: bool) -> Iterator[Finding]:
    store = session.store
    with store.write():
        pass  # raises, with the cause, if the store cannot be written
    if rebuild or not store.keywords.is_sound():
        recovery.rebuild_keywords(store)
        yield Finding("keywords", "repaired", "the index was rebuilt")
    else:
        yield Finding("keywords", "ok", "the index is complete")
    total = wording.count_memories(store.memories.count(EVERY_MEMORY))
    if loss := recovery.report_loss(store):
        yield Finding("store", "warning", loss)
    else:
        yield Finding("store", "ok", f"{total} in {store.path}")
    if not finish_forgetting(session):
        detail = "forgotten text may linger, as the store is in use or the disk is full"
        yield Finding("forget", "warning", detail)
    if recovery.drop_damaged_conversations(session.profile.folder):
        yield Finding("files", "repaired", "the damaged record of conversations was deleted")
    if opened := recovery.restrict_permissions(session.runtime.home, session.profile.folder):
        detail = f"{wording.count(opened, 'file')} could be read by other users"
        yield Finding("files", "repaired", detail)
    yield from _secrets(session, redact)
    yield _model(session, rebuild)
    yield _graph(session, rebuild)
    yield _backups(session)


def _backups(session: Session) -> Finding:
    try:
        back_up(session.runtime, session.profile)
    except StoreError as error:
        return Finding("backups", "warning", f"none could be made: {error}")
    backups = session.store.backups
    return Finding("backups", "ok", f"{len(backups.newest_first())} in {backups.folder}")


def _model(session: Session, rebuild: bool) -> Finding:
    model = session.model
    if model is None:
        return Finding("model", "ok", "switched off; search is by keyword")
    hub.forget_timeout()
    store, repairs = session.store, []
    if had_bad_files := model.discard_if_damaged():
        with store.write():  # any of them may have come from the damaged weights
            store.vectors.clear()
        repairs.append("its files were damaged and were fetched again")
    if (embedder := session.embedder()) is None:
        cause = f"its files were damaged, and {model.problem}" if had_bad_files else model.problem
        return Finding("model", "warning", f"search is by keyword, as {cause}")
    if rebuild:
        with store.write():
            store.vectors.clear()
    store.vectors.expect_size(model.identity, len(embedder.embed("")))
    if damaged := store.vectors.count_damaged(model.identity):
        repairs.append(f"found {wording.count(damaged, 'damaged vector')}")
    if missing := len(missing_vectors(session)):
        fill_vectors(session)
        repairs.append(f"indexed {wording.count_memories(missing)}")
    return Finding("model", "repaired" if repairs else "ok", "; ".join(repairs) or model.name)


def _graph(session: Session, rebuild: bool) -> Finding:
    if not has_graph_file(session.profile):
        return Finding("graph", "ok", "not built")
    stored = usable_graph(session, thorough=True)
    if stored and not rebuild:
        update.erase_from_graph(session)  # finishes a forget that another process held up
        return Finding("graph", "ok", str(stored.graph.path))
    options = BuildOptions(
        force=True,
        clustering=not stored or stored.state.has_topics,
        min_similarity=stored.state.min_similarity if stored else None,
    )
    update.update_graph(session, options, session.runtime.progress)
    return Finding("graph", "repaired", f"built again in {require_graph(session).graph.path}")
