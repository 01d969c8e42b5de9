"""Detects edits to imported files and changes of branch, at the cost of one `stat` per file."""

import time
from contextlib import ExitStack, suppress

from msgspec.structs import replace

from superclawd_ls.model.errors import StoreBusy, StoreError
from superclawd_ls.model.rules import FollowedFile
from superclawd_ls.service.core.rule_sources import (
    EVERYWHERE,
    checkout_of,
    followed_files,
    stamp_of,
)
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.transfer.rule_lock import WAIT_SECONDS, RulesBusy, rule_lock
from superclawd_ls.store.profile import Store
from superclawd_ls.system.deadline import OutOfTime, seconds_left
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort

_RETRIES = 10
_RETRY_SECONDS = 0.02
_LOCK_WAIT_SECONDS = 3.0


def follow_edits(session: Session) -> None:
    """Record which rules and which corrections' code this checkout has now.

    If the store or git fails, or another process is slow with the rule files, it is left for later.
    """
    seconds = min(_LOCK_WAIT_SECONDS, seconds_left() / 2)  # a hook keeps half for its answer
    with best_effort("wait for the rule files", RulesBusy):
        _follow_rule_files(session, seconds, waits_for_store=False)
    _follow_corrections(session)


def follow_edits_for_check(session: Session) -> None:
    """Like `follow_edits`, in inner repositories too. It waits longer, and raises RulesBusy."""
    for each in (session, *session.inner):
        _follow_rule_files(each, WAIT_SECONDS, waits_for_store=True)
        _follow_corrections(each)


def _follow_corrections(session: Session) -> None:
    for each in (session, *session.inner, *session.outer):
        _follow_corrections_in(each)


def _follow_corrections_in(session: Session) -> None:
    with best_effort("follow corrections made on branches", StoreError, GitError, OutOfTime):
        root, store = session.location.root, session.store
        findings = store.branches.findings(session.repository.id, session.checkout_key)
        outdated = [
            key
            for key, found in findings.items()
            if found is None or found.stamp != stamp_of_files(root, found.watched)
        ]
        if outdated and session.location.git_dir:
            _require_free(store)
            from superclawd_ls.service.memories.branch_corrections import look_for_code

            look_for_code(replace(session, buffers={}), outdated)


def _follow_rule_files(session: Session, lock_seconds: float, *, waits_for_store: bool) -> None:
    with best_effort("follow edits to imported files", StoreError, GitError), ExitStack() as held:
        if not _any_may_differ(session):
            return
        held.enter_context(rule_lock(session, session.repository.id, lock_seconds))
        if not _any_may_differ(session):  # the lock's last holder has recorded the edit
            return
        if not waits_for_store:
            _require_free(session.store)
        try:
            held.enter_context(rule_lock(session, EVERYWHERE, 0))
            busy_owner = None
        except RulesBusy:  # as by an import in another repository
            busy_owner = EVERYWHERE
        from superclawd_ls.service.transfer.report import Tally
        from superclawd_ls.service.transfer.rule_import import RuleImport

        RuleImport(session, [], Tally(time.time())).run(except_owner=busy_owner)


def _require_free(store: Store) -> None:
    """Raise if the store stays busy, before any file is read or git is run.

    A server is often recording the same change. Giving up at once would answer for the last branch.
    """
    for _ in range(_RETRIES):
        with suppress(StoreBusy), store.write_if_free():
            return
        time.sleep(_RETRY_SECONDS)
    with store.write_if_free():
        pass


def _any_may_differ(session: Session) -> bool:
    return any(_may_differ(session, file) for file in followed_files(session))


def _may_differ(session: Session, file: FollowedFile) -> bool:
    if file.restored:
        return False
    seen = file.sightings.get(checkout_of(session, file.name))
    return seen is None or seen.guard_problems is None or seen.stamp != stamp_of(session, file)
