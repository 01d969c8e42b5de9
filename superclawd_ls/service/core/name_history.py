"""Reading a checkout's changes for the names that they took away from its lessons."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.code import patches
from superclawd_ls.code.ancestry import Ancestry
from superclawd_ls.code.history import is_commit
from superclawd_ls.code.names import names_in
from superclawd_ls.code.patches import Patch
from superclawd_ls.doubt import absences, presence
from superclawd_ls.doubt.gone_names import NameIndex
from superclawd_ls.model.doubt import GoneName, Inquiry, Name
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.core.bases import name_search
from superclawd_ls.service.core.rule_sources import rule_lines
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git

_COMMITS_READ = 1000


class Fates(NamedTuple):
    """What became of one lesson's names. See `Inquiry`."""

    gone: tuple[GoneName, ...] = ()
    uncommitted: tuple[GoneName, ...] = ()


class NameHistory:
    """Collects the *suspects*, names that a patch took out of a file, and then searches for them.

    Call `read_commits` or `read_since`, and then `fates`.
    """

    def __init__(self, session: Session, records: Mapping[int, Record], head: str) -> None:
        self._session, self._records, self._head = session, records, head
        self._root, self._worktree = session.location.root, session.checkout.worktree
        self._search = name_search(session)
        self._suspects: dict[int, dict[Name, GoneName]] = defaultdict(dict)
        # What an earlier inquiry traced to a commit needs no new search, unless it is added again.
        self._traced: set[GoneName] = set()

    def read_since(self, base: str) -> None:
        self._read(patches.of_working_tree(self._root, base), self._records)

    def read_commits(
        self, last: Mapping[int, Inquiry], bases: Mapping[int, str | None], paths: Container[str]
    ) -> list[Patch]:
        """Read all that came after each lesson's last inquiry, or else after it was written.

        Return the patches since the latest merge, newest first, so that they need not be read
        again. They are cut down to `paths` and the files that lost a name.
        """
        starts = self._resume(last)
        unread = [key for key in self._records if key not in starts and self._names(key)]
        starts |= self._starts_of_unread(
            {key: self._written_at(key, bases.get(key)) for key in unread}
        )
        latest: list[Patch] = []
        if count := max(starts.values(), default=0):
            # A commit without a parent takes nothing away, and its patch is the largest.
            steps = [" ".join(ids[:2]) for _, *ids in self._first_parents[:count] if ids[1:]]
            merges = (age for age, (_, *ids) in enumerate(self._first_parents) if ids[2:])
            latest_merge = next(merges, count)
            if latest_merge < count:
                self._read_merged(
                    {k: start for k, start in starts.items() if start > latest_merge}, bases
                )
            # A new file, often large, matters only if it brings a name back or holds a rule.
            new_files = bool(self._traced) or any(starts.get(key) for key in self._rule_files)
            for patch in patches.of_commits(self._root, steps[::-1], new_files=new_files):
                age = self._positions[patch.commit or ""]
                lost = self._read(patch, {key for key, start in starts.items() if start > age})
                if age < latest_merge:
                    kept = [
                        f for f in patch.files if f.path in paths or {f.path, f.old_path} & lost
                    ]
                    latest.append(Patch(patch.commit, kept))
        self._read(self.uncommitted, self._records)
        return latest[::-1]

    def fates(self) -> dict[int, Fates]:
        """Return, by key, what became of the names of each lesson that has suspects."""
        suspects = {gone for each in self._suspects.values() for gone in each.values()}
        places = {gone: gone.path for gone in suspects if presence.is_back(gone, self._worktree)}
        if traced := (suspects & self._traced).difference(places):
            places |= self._search.places(traced, among=self._untracked)
        sought = suspects.difference(places, traced)
        places |= self._search.places(sought)
        missing = suspects.difference(places)
        if not missing.isdisjoint(sought) and self._worktree.outside_sparse_checkout():
            missing -= sought  # they may have moved to a file that was left out
        uncommitted = {gone for gone, path in places.items() if path in self._uncommitted_paths}
        return {key: self._fates_of(key, missing, uncommitted) for key in self._suspects}

    @cached_property
    def uncommitted(self) -> Patch:
        return patches.of_working_tree(self._root, self._head)

    def _fates_of(self, key: int, missing: set[GoneName], uncommitted: set[GoneName]) -> Fates:
        record, suspects = self._records[key], self._suspects[key]
        own = [suspects[name] for name in self._names(key) if name in suspects]
        gone = (self._with_new_name(each) for each in own if each in missing)
        return Fates(
            tuple(each for each in gone if not absences.is_accepted(record, each)),
            tuple(self._with_new_name(each) for each in own if each in uncommitted),
        )

    def _names(self, key: int) -> list[Name]:
        return absences.needed_names(self._records[key])

    def _resume(self, last: Mapping[int, Inquiry]) -> dict[int, int]:
        """Take over the inquiries made on this branch. Return how many commits came after each."""
        starts = {}
        for key, inquiry in last.items():
            if (start := self._position(inquiry.through)) is not None:
                starts[key] = start
                for gone in (*inquiry.gone, *inquiry.uncommitted):
                    self._suspects[key][gone.name] = gone
                self._traced.update(g for g in inquiry.gone if g.cause and not g.name.is_path)
        return starts

    def _starts_of_unread(self, written_at: Mapping[int, str | None]) -> dict[int, int]:
        """Return how many commits came after each lesson: by its commit, or else by its date."""
        aside = {c for c in written_at.values() if c and self._position(c) is None}
        forks = Ancestry(self._root, self._head).forks(aside) if aside else {}
        starts = {}
        for key, commit in written_at.items():
            start = self._position(forks.get(commit or "", commit))
            starts[key] = self._commits_since(self._records[key]) if start is None else start
        return starts

    def _read_merged(self, starts: Mapping[int, int], bases: Mapping[int, str | None]) -> None:
        """Read the commits that merges brought, for the lessons that were written elsewhere.

        If this branch never had a name, a merge's own patch does not show that it came and went.
        """
        written = {
            key: int(self._records[key].created_at)
            for key in starts
            if self._position(self._written_at(key, bases.get(key))) is None
            and key not in self._rule_files
            and self._names(key)
        }
        if not written:
            return
        oldest = self._first_parents[max(starts[key] for key in written) - 1]
        options = ("--parents", "--timestamp", f"--max-age={min(written.values())}")
        asked = (*options, f"-n{_COMMITS_READ}", self._head, "--not", *oldest[2:3], "--")
        listed = map(str.split, git.read(self._root, "rev-list", *asked).splitlines())
        merged = {
            ids[0]: (int(at), " ".join(ids[:2]))
            for at, *ids in listed
            if ids[1:] and ids[0] not in self._positions
        }
        steps = [step for _, step in reversed(merged.values())]
        for patch in patches.of_commits(self._root, steps, new_files=False) if steps else ():
            at, _ = merged[patch.commit or ""]
            self._read(patch, {key for key, since in written.items() if since <= at})

    def _written_at(self, key: int, basis: str | None) -> str | None:
        made = (pin.provenance.commit for pin in self._records[key].pins if pin.provenance)
        return next(filter(is_commit, (basis, *made)), None)

    def _commits_since(self, record: Record) -> int:
        times = (int(at) for at, *_ in self._first_parents)
        older = (count for count, at in enumerate(times) if at < int(record.created_at))
        return next(older, len(self._first_parents))

    def _position(self, commit: str | None) -> int | None:
        """Return how many commits came after this one, or None if it is not on this branch."""
        if commit == self._head:
            return 0
        return self._positions.get(commit) if commit else None

    def _read(self, patch: Patch, keys: Container[int]) -> set[str]:
        """Add the suspects of a patch to these lessons. Return the files that lost a name."""
        if not patch.files:
            return set()
        self._traced -= {g for g in self._traced for f in patch.files if g.name.text in f.added}
        taken_out = self._index.taken_out(patch)
        for name, gone in taken_out.items():
            for key in self._named_by[name]:
                if key in keys and not self._is_written_for(key, gone, patch):
                    earlier = self._suspects[key].get(name)
                    if not (earlier and earlier.was_defined > gone.was_defined):
                        self._suspects[key][name] = gone
        return {gone.path for gone in taken_out.values()}

    def _is_written_for(self, key: int, gone: GoneName, patch: Patch) -> bool:
        """Return whether the patch rewrote the rule, or makes a rename that a correction gives.

        A correction is written on its branch, so the merge seems to come after it.
        """
        record, rule_file = self._records[key], self._rule_files.get(key)
        if record.correction and any(n.text == gone.new_name for n in names_in(record.text)):
            return True
        return any(f.path == rule_file and gone.name.text in f.added for f in patch.files)

    def _with_new_name(self, gone: GoneName) -> GoneName:
        new_name = gone.new_name
        if not new_name and gone.name.is_path and gone.path.endswith(gone.name.text):
            new_name = self._search.namesake(gone.path)  # git sees no move that is not staged
        return replace(gone, new_name=new_name and redact(new_name).text)

    @cached_property
    def _named_by(self) -> dict[Name, list[int]]:
        """The memories' keys by name. Finding names is slow, so it waits for a change to read."""
        keys = defaultdict(list)
        for key in self._records:
            for name in self._names(key):
                keys[name].append(key)
        return keys

    @cached_property
    def _index(self) -> NameIndex:
        return NameIndex(self._named_by, self._search.is_code)

    @cached_property
    def _rule_files(self) -> dict[int, str]:
        return {each.memory: each.path for each in rule_lines(self._session)}

    @cached_property
    def _untracked(self) -> Sequence[str]:
        listed = git.read(self._root, "ls-files", "-z", "--others", "--exclude-standard")
        return listed.split("\0")[:-1]

    @cached_property
    def _uncommitted_paths(self) -> set[str]:
        return {*(file.path for file in self.uncommitted.files), *self._untracked}

    @cached_property
    def _first_parents(self) -> list[list[str]]:
        """The time, hash and parents of the latest commits on this branch, newest first."""
        options = ("--first-parent", "--parents", "--timestamp", f"-n{_COMMITS_READ}")
        listed = git.read(self._root, "rev-list", *options, self._head, "--")
        return [line.split() for line in listed.split("\n")]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {commit: at for at, (_, commit, *_) in enumerate(self._first_parents)}
