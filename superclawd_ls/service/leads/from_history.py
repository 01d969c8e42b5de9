"""Leads from history: commits that explain a constraint or a revert, and whose lines stand."""

from collections.abc import Container, Sequence
from datetime import UTC, datetime
from typing import NamedTuple

from superclawd_ls.code.history import PARTIAL, SHALLOW
from superclawd_ls.leads.commits import Commit, explaining_commits
from superclawd_ls.leads.survivors import Survivor, SurvivorSearch
from superclawd_ls.model.lead import Lead
from superclawd_ls.model.memory import STATES, Anchor
from superclawd_ls.model.record import field_values
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git
from superclawd_ls.system.batches import batches
from superclawd_ls.system.logs import best_effort

_COMMITS_AT_ONCE = 25
_MOST_CANDIDATES = 400


class HistoryLeads(NamedTuple):
    leads: list[Lead]  # the best first
    notice: str | None = None  # why the history could not be read in full


def commit_leads(
    session: Session, closed: Container[str], limit: int, prefix: str = ""
) -> HistoryLeads:
    """Return the best leads that are still open, of those whose id starts with `prefix`."""
    if not git.is_installed():
        return HistoryLeads([], "git is not installed, so there is no history to learn from.")
    if session.location.git_dir is None:
        return HistoryLeads([], "This folder is not in a git repository, so it has no history.")
    try:
        if (head := session.checkout.history.head()).commit is None:
            return HistoryLeads([], "This repository has no commits yet.")
        with session.runtime.progress("Reading the history", None):
            commits = explaining_commits(session.location.root)
        commits = [each for each in _open(session, commits, closed) if each.id.startswith(prefix)]
        leads, lacks_files = _best(session, commits[:_MOST_CANDIDATES], limit)
    except git.GitError as error:
        return HistoryLeads([], f"The history cannot be read: {error}")
    gap = SHALLOW if head.is_shallow else PARTIAL if lacks_files else None
    return HistoryLeads(leads, gap and f"There may be more leads, but {gap}.")


def leads_of_commit(session: Session, closed: Container[str], commit: str) -> list[Lead]:
    """Return one commit's lead, if it is open and on this branch. No other commit is read."""
    history = session.checkout.history
    with best_effort("read a lead's commit", git.GitError):
        if history.fork(commit, history.head().commit) == commit:
            commits = explaining_commits(session.location.root, only=commit)
            return _best(session, _open(session, commits, closed), 1)[0]
    return []


def source_of(commit: str) -> str:
    return f"commit {commit[:12]}"


def _open(session: Session, commits: Sequence[Commit], closed: Container[str]) -> list[Commit]:
    """Leave out those that are decided, also by a teammate whose memory cites the commit."""
    cited = session.store.memories.sources(session.scope(states=STATES))
    return [each for each in commits if each.id not in closed and source_of(each.hash) not in cited]


def _best(session: Session, commits: Sequence[Commit], limit: int) -> tuple[list[Lead], bool]:
    """Return the leads, and whether a partial clone lacked some commit's files."""
    checkout = session.checkout
    search = SurvivorSearch(
        checkout.root, checkout.files(), lambda path: checkout.text(path, session.buffers)
    )
    best: list[Survivor] = []
    with session.runtime.progress("Finding what still stands", len(commits)) as advance:
        for batch in batches(commits, _COMMITS_AT_ONCE):
            if len(best) == limit and best[-1].score >= batch[0].message.score:
                break  # a commit never scores more than its message
            best = sorted([*best, *search.among(batch)], key=lambda each: -each.score)[:limit]
            advance(len(batch))
    return list(map(_lead_of, best)), search.lacks_files


def _lead_of(survivor: Survivor) -> Lead:
    commit, targets = survivor.commit, survivor.targets
    return Lead(
        id=commit.id,
        source="commit",
        text=commit.message.text,
        commit=commit.hash,
        authored_at=datetime.fromtimestamp(commit.authored_at, UTC),
        anchors=tuple(Anchor(**field_values(each, each.__struct_fields__)) for each in targets),
    )
