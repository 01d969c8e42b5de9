"""Which checkouts have each rule of a file. The store holds the rules of all of them."""

from collections.abc import Iterable

from superclawd_ls.model.rules import GONE, FollowedFile, Rule
from superclawd_ls.service.core.rule_sources import checkout_of
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.locations import root_of_checkout


class RuleCheckouts:
    """The checkouts' copies of one file, as they were before this checkout's is read again."""

    def __init__(self, session: Session, file: FollowedFile) -> None:
        self._branches = session.store.branches
        self._file = file
        self._here = checkout_of(session, file.name)
        self._absent = self._branches.absent_rules(file.key)
        self._others = {key: seen for key, seen in file.sightings.items() if key != self._here}
        self._holders = [
            key
            for key, seen in self._others.items()
            if seen.version != GONE and (root_of_checkout(key) / file.name).exists()
        ]

    def was_here(self, rule: Rule) -> bool:
        return rule.present and rule.memory not in self._absent[self._here]

    def is_elsewhere(self, rule: Rule) -> bool:
        """Return whether another checkout, which still exists, has the rule."""
        return any(rule.memory not in self._absent[key] for key in self._holders)

    def needs_own_copy(self) -> bool:
        """Return whether the file's rules stay out of a checkout that never had the file.

        A file that is not committed cannot be in the other checkouts, so it speaks for them too,
        unless it is a new one in a linked worktree.
        """
        file = self._file
        if file.tracked or file.ignored or (file.given and file.given.personal):
            return file.tracked
        roots = [
            root_of_checkout(key) for key, seen in file.sightings.items() if seen.version != GONE
        ]
        return bool(roots) and all((root / ".git").is_file() for root in roots)

    def keep_from_others(self, memory: int) -> None:
        """Record that a rule is new, so that the other checkouts lack it."""
        for key, seen in self._others.items():
            if seen.version != GONE or self._absent[key] or self.needs_own_copy():
                self._branches.add_absent(self._file.key, key, [memory])

    def set_absent_here(self, memories: Iterable[int]) -> None:
        if (absent := set(memories)) != self._absent[self._here]:
            self._branches.set_absent(self._file.key, self._here, absent)

    def note_moves(self, before: Iterable[Rule], after: Iterable[Rule]) -> None:
        """Keep for the other checkouts the lines that reading this one's file has overwritten."""
        now = {rule.memory: rule.line for rule in after}
        moved = {
            r.memory: r.line for r in before if r.memory and r.line and now.get(r.memory) != r.line
        }
        self._branches.clear_shifted(self._file.key, self._here)
        for key in self._holders if moved else ():
            self._branches.add_shifted(self._file.key, key, moved)

    def copy_from(self, other: str) -> None:
        """Give this checkout the rules of another, on the same lines."""
        self.set_absent_here(self._absent[other])
        lines = self._branches.shifted_rules(self._file.key, other)
        self._branches.add_shifted(self._file.key, self._here, lines)

    def with_version(self, version: str) -> str | None:
        """Return the key of another checkout whose rules are known to be this version's."""
        is_agreed = len({seen.version for seen in self._others.values()}) == 1
        for key, seen in self._others.items():
            # Release 0.1.0 read no guards, and kept only the rules of the last version it read.
            if seen.version == version and (is_agreed or seen.guard_problems is not None):
                return key
        return None
