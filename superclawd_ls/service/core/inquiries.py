"""Asking git which of the lessons' names are gone, and which commit caused each doubt."""

from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from superclawd_ls.code import patches
from superclawd_ls.code.ancestry import Ancestry
from superclawd_ls.code.history import is_commit
from superclawd_ls.code.names import names_in
from superclawd_ls.code.patches import Patch
from superclawd_ls.doubt import absences, causes, presence
from superclawd_ls.doubt.gone_names import NameIndex
from superclawd_ls.model.doubt import Basis, Cause, GoneName, Inquiry, Name
from superclawd_ls.model.errors import StoreError
from superclawd_ls.model.pins import Placement
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.service.core.bases import name_search
from superclawd_ls.service.core.doubts import NO_INQUIRY, change_key, grade_of, lesson_key
from superclawd_ls.service.core.rule_sources import rule_lines
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

Placed = Mapping[int, Sequence[Placement]]  # by memory key

_COMMITS_READ = 1000
_NO_BASIS = Basis(None)


def inquire(
    session: Session,
    records: Sequence[Record],
    placed: Placed,
    base: str | None = None,
    *,
    waits: bool = False,
) -> dict[int, Inquiry]:
    """Return what git says about one checkout's memories, and keep it for hooks and editors.

    With `base`, the names are those that the checkout had at that commit, and nothing is kept.
    Nor is it while the store is busy, unless the caller `waits`.
    """
    records = [record for record in records if record.state == "active"]
    is_open = any(at.needs_a_look for record in records for at in placed.get(record.key, ()))
    is_open = is_open or any(names_in(record.text) for record in records)
    head = session.checkout.head() if is_open and session.location.git_dir else None
    if head is None:
        return {}
    inquirer = _Inquirer(session, records, head)
    found = inquirer.run(placed, base)
    if base is None:
        inquirer.keep(found, waits=waits)
    return found


class _Inquirer:
    def __init__(self, session: Session, records: Sequence[Record], head: str) -> None:
        self._session, self._head = session, head
        self._root, self._worktree = session.location.root, session.checkout.worktree
        self._records = {record.key: record for record in records}
        self._store = session.store.doubts
        self._bases = self._store.bases(self._records)
        self._last = self._store.inquiries(session.checkout_key, self._records)
        self._carried = {gone.name for inquiry in self._last.values() for gone in inquiry.gone}
        self._added_again: set[Name] = set()
        self._search = name_search(session)
        self._suspects: dict[int, dict[Name, GoneName]] = {key: {} for key in self._records}
        self._about = {
            key: lesson_key(record, self._bases.get(key, _NO_BASIS).commit)
            for key, record in self._records.items()
        }

    def run(self, placed: Placed, base: str | None) -> dict[int, Inquiry]:
        if base:
            self._suspect(patches.of_working_tree(self._root, base), self._records)
        else:
            self._read_history()
            self._suspect(self._uncommitted, self._records)
        return self._with_causes(self._confirmed(), placed)

    def keep(self, found: Mapping[int, Inquiry], *, waits: bool) -> None:
        store = self._session.store
        if changed := {key: each for key, each in found.items() if each != self._last.get(key)}:
            writing = store.write() if waits else store.write_if_free()
            with best_effort("keep doubts", StoreError), writing:
                self._store.put_inquiries(self._session.checkout_key, changed)

    def _names(self, key: int) -> list[Name]:
        return absences.needed_names(self._records[key])

    def _read_history(self) -> None:
        """Read the commits since each lesson was last looked into, or else written."""
        starts: dict[int, int] = {}
        for key, inquiry in self._last.items():
            is_same = inquiry.about == self._about[key]
            if is_same and (start := self._position(inquiry.through)) is not None:
                starts[key] = start
                self._suspects[key] = {gone.name: gone for gone in inquiry.gone}
        starts |= self._first_starts(
            [k for k in self._records if k not in starts and self._names(k)]
        )
        if count := max(starts.values(), default=0):
            # A commit without a parent takes nothing away, and its patch is the largest.
            steps = [" ".join(ids[:2]) for _, *ids in self._first_parents[:count] if ids[1:]]
            # A new file, often large, matters only if it brings a name back or holds a rule.
            new_files = bool(self._carried) or any(starts.get(key) for key in self._rule_files)
            for patch in patches.of_commits(self._root, steps[::-1], new_files=new_files):
                age = self._positions[patch.commit or ""]
                self._suspect(patch, {key for key, start in starts.items() if start > age})

    def _first_starts(self, keys: Sequence[int]) -> dict[int, int]:
        """Return how many commits came after each lesson: by its commit, or else by its date."""
        written = {key: self._written_at(key) for key in keys}
        aside = {c for c in written.values() if c and self._position(c) is None}
        forks = Ancestry(self._root, self._head).forks(aside) if aside else {}
        starts = {}
        for key, commit in written.items():
            start = self._position(forks.get(commit or "", commit))
            starts[key] = self._commits_since(self._records[key]) if start is None else start
        return starts

    def _written_at(self, key: int) -> str | None:
        made = (pin.provenance.commit for pin in self._records[key].pins if pin.provenance)
        return next(filter(is_commit, (self._bases.get(key, _NO_BASIS).commit, *made)), None)

    def _commits_since(self, record: Record) -> int:
        times = (int(at) for at, *_ in self._first_parents)
        older = (count for count, at in enumerate(times) if at < int(record.created_at))
        return next(older, len(self._first_parents))

    def _position(self, commit: str | None) -> int | None:
        return 0 if commit == self._head else self._positions.get(commit) if commit else None

    def _suspect(self, patch: Patch, keys: Container[int]) -> None:
        """Note the names that a patch took out of a file, unless their lesson knows of that."""
        if not patch.files:
            return
        self._added_again.update(n for n in self._carried for f in patch.files if n.text in f.added)
        for name, gone in self._index.taken_out(patch).items():
            for key in self._named_by[name]:
                if key in keys and not self._knows_of(key, gone, patch):
                    earlier = self._suspects[key].get(name)
                    if not (earlier and earlier.was_defined > gone.was_defined):
                        self._suspects[key][name] = gone

    def _knows_of(self, key: int, gone: GoneName, patch: Patch) -> bool:
        """Return whether the patch rewrote the rule, or makes a rename that a correction gives.

        A correction is written on its branch, so the merge seems to come after it.
        """
        record, rule_file = self._records[key], self._rule_files.get(key)
        if record.correction and any(n.text == gone.new_name for n in names_in(record.text)):
            return True
        return any(f.path == rule_file and gone.name.text in f.added for f in patch.files)

    def _confirmed(self) -> dict[int, list[GoneName]]:
        """Return the suspects that no file has now."""
        suspects = {gone for each in self._suspects.values() for gone in each.values()}
        back = {gone for gone in suspects if presence.is_back(gone, self._worktree)}
        # What an earlier inquiry traced to a commit needs no new search, unless a patch added it.
        settled = {
            gone
            for gone in suspects - back
            if gone.cause and not gone.name.is_path and gone.name not in self._added_again
        }
        missing = set(self._search.missing(suspects - back - settled))
        if missing and self._worktree.outside_sparse_checkout():
            missing.clear()  # they may have moved to a file that was left out
        missing |= settled
        # One that is back only in the working tree is not shown, but may yet be gone again.
        missing |= {gone for gone in back if gone.cause and gone.path in self._edited_paths}
        found: dict[int, list[GoneName]] = {}
        for key, of in self._suspects.items():
            own = (
                self._finished(of[n])
                for n in (self._names(key) if of else ())
                if of.get(n) in missing
            )
            found[key] = [g for g in own if not absences.is_accepted(self._records[key], g)]
        return found

    def _finished(self, gone: GoneName) -> GoneName:
        new_name = gone.new_name
        if not new_name and gone.name.is_path and gone.path.endswith(gone.name.text):
            new_name = self._search.namesake(gone.path)  # git sees no move that is not staged
        return replace(gone, new_name=new_name and redact(new_name).text)

    def _with_causes(
        self, gone: Mapping[int, Sequence[GoneName]], placed: Placed
    ) -> dict[int, Inquiry]:
        changes: dict[tuple[int, str | Name], causes.Change] = {}
        known: dict[int, dict[str, Cause | None]] = {}
        for key, record in self._records.items():
            last = self._last.get(key, NO_INQUIRY)
            kept = known[key] = {c: by for c, by in last.causes.items() if by and key not in placed}
            for each in gone[key]:
                if not each.cause and (last.through != self._head or each not in last.gone):
                    changes[key, each.name] = causes.of_name(each)
            for pin, placement in zip(record.pins, placed.get(key, ()), strict=False):
                if not placement.needs_a_look:
                    continue
                change = change_key(pin, placement)
                if last.through == self._head and change in last.causes:
                    kept[change] = last.causes[change]
                else:
                    word = grade_of(self._session, record, pin, placement).word
                    changes[key, change] = causes.of_anchor(pin, placement, word)
        found = causes.find(self._root, changes, self._uncommitted) if changes else {}
        for (key, subject), cause in found.items():
            if isinstance(subject, str):
                known[key][subject] = cause
        return {
            key: Inquiry(
                self._about[key],
                self._head,
                tuple(replace(g, cause=found.get((key, g.name), g.cause)) for g in gone[key]),
                known[key],
            )
            for key in self._records
        }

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
    def _uncommitted(self) -> Patch:
        return patches.of_working_tree(self._root, self._head)

    @cached_property
    def _edited_paths(self) -> set[str]:
        return {file.path for file in self._uncommitted.files}

    @cached_property
    def _first_parents(self) -> list[list[str]]:
        """The time, hash and parents of the latest commits on this branch, newest first."""
        options = ("--first-parent", "--parents", "--timestamp", f"-n{_COMMITS_READ}")
        listed = git.read(self._root, "rev-list", *options, self._head, "--")
        return [line.split() for line in listed.split("\n")]

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {commit: at for at, (_, commit, *_) in enumerate(self._first_parents)}
