"""Dating imported rules by their file's history, so that doubt reaches back before the import."""

import re
from collections import defaultdict
from itertools import pairwise

from superclawd_ls.model.doubt import Basis
from superclawd_ls.service.core.rule_sources import RuleLine, rule_lines, tracked_among
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

_BLAMED_LINE = re.compile(r"^([0-9a-f]{40,64}) \d++ .*\n(?:[^\t].*\n)*?committer-time (\d++)", re.M)


def backdate_rules(session: Session) -> None:
    """Make each rule's basis the commit that last changed its lines.

    An import takes every rule to be true at that moment. One that a person has since confirmed or
    edited keeps its basis.
    """
    by_file: dict[str, list[RuleLine]] = defaultdict(list)
    for rule in rule_lines(session):
        by_file[rule.path].append(rule)
    for path in tracked_among(session, by_file):
        with best_effort("ask git how old the rules are", git.GitError):
            _set_bases(session, _last_changes(session, path, by_file[path]))


def _last_changes(session: Session, path: str, rules: list[RuleLine]) -> dict[int, str]:
    """Return the newest commit among each rule's lines, unless one of them is not committed."""
    asked = ("blame", "--line-porcelain", "--first-parent", "-w", "--", path)
    blamed = _BLAMED_LINE.findall(git.read(session.location.root, *asked))
    ends = dict(pairwise([*sorted({rule.line for rule in rules}), len(blamed) + 1]))
    return {
        rule.memory: max(lines, key=lambda line: int(line[1]))[0]
        for rule in rules
        if (lines := blamed[rule.line - 1 : ends[rule.line] - 1])
        if all(commit.strip("0") for commit, _ in lines)
    }


def _set_bases(session: Session, commits: dict[int, str]) -> None:
    store = session.store
    with store.write():
        bases = store.doubts.bases(commits)
        for record in store.memories.by_keys(bases):
            basis = Basis(commits[record.key])
            if record.revision == 1 and basis != bases[record.key]:
                store.doubts.put_basis(record.key, basis)
