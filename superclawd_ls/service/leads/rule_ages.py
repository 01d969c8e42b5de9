"""Dating imported rules by their file's history, so that doubt reaches back before the import."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from superclawd_ls.code.history import is_partial
from superclawd_ls.model.doubt import Basis
from superclawd_ls.service.core.inquiries import inquire
from superclawd_ls.service.core.rule_sources import RuleLine, rule_lines, tracked_among
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import deadline, git

_SECONDS = 20.0
# Of the lines that blame prints for each line of a file: its commit, that one's time, and its text.
_BLAME_FIELD = re.compile(r"^(?:([0-9a-f]{40,64}) \d|committer-time (\d++)|\t(.*))", re.M)
_BETWEEN_RULES = re.compile(r"\s*+$|#{1,6} ")  # a blank line or a heading


class _LastChange(NamedTuple):
    time: int
    commit: str
    memory: int  # its key


def backdate_rules(session: Session) -> None:
    """Make each rule's basis the commit that last changed its lines, and read the history since.

    An import takes every rule to be true at that moment. One that a person has since confirmed or
    edited keeps its basis, and so do all if that history cannot be read in time. A rule that is
    in several files dates from its oldest copy.
    """
    by_file: dict[str, list[RuleLine]] = defaultdict(list)
    for rule in rule_lines(session):
        by_file[rule.path].append(rule)
    try:
        paths = tracked_among(session, by_file)
        if paths and session.checkout.head() and not is_partial(session.location.root):
            with deadline.within(_SECONDS):
                changes = (c for path in paths for c in _last_changes(session, path, by_file[path]))
                oldest_last = sorted(changes, reverse=True)
                _move_bases(session, {each.memory: each.commit for each in oldest_last})
    except (git.GitError, deadline.OutOfTime) as error:
        session.runtime.warn(f"The rules were not checked against older commits: {error}")


def _last_changes(session: Session, path: str, rules: list[RuleLine]) -> list[_LastChange]:
    """Return the newest commit among each rule's lines, unless one of them is not committed."""
    asked = ("blame", "--line-porcelain", "--first-parent", "-w", "--", path)
    fields = list(map("".join, _BLAME_FIELD.findall(git.read(session.location.root, *asked))))
    blamed = list(zip(fields[::3], fields[1::3], fields[2::3], strict=True))
    ends = dict(pairwise([*sorted({rule.line for rule in rules}), len(blamed) + 1]))
    changes = []
    for rule in rules:
        own = [
            _LastChange(int(time), commit, rule.memory)
            for commit, time, text in blamed[rule.line - 1 : ends[rule.line] - 1]
            if not _BETWEEN_RULES.match(text)
        ]
        if own and all(each.commit.strip("0") for each in own):
            changes.append(max(own))
    return changes


def _move_bases(session: Session, commits: dict[int, str]) -> None:
    bases = session.store.doubts.bases(commits)
    records = [
        record
        for record in session.store.memories.by_keys(bases)
        if record.revision == 1 and bases[record.key].commit != commits[record.key]
    ]
    _put_bases(session, {record.key: Basis(commits[record.key]) for record in records})
    try:
        inquire(session, records, {}, waits=True)
    except BaseException:  # or every later command would try to read that history
        _put_bases(session, {record.key: bases[record.key] for record in records})
        raise


def _put_bases(session: Session, bases: dict[int, Basis]) -> None:
    with session.store.write():
        for key, basis in bases.items():
            session.store.doubts.put_basis(key, basis)
