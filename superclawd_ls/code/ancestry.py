"""What lies behind one commit. Each walk of the history answers for many anchors at once."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from pathlib import Path

from superclawd_ls.code.file_versions import Edit, edits_in
from superclawd_ls.code.history import (
    ONLY_KNOWN,
    ChangedPaths,
    differences,
    is_commit,
    is_path,
    read_with_renames,
)
from superclawd_ls.system import git
from superclawd_ls.system.batches import batches

_VERSIONS = 30
_EDITS = 5_000  # commits, of those that changed the files in question
_RENAME_HOPS = 10
_PATHS_AT_ONCE = 100  # a command line is short on Windows

# A path, and the commit after which its versions count; None for all of them.
FileSpan = tuple[str, str | None]


class Ancestry:
    """Caches its answers, which change only when a shallow clone is deepened. Not thread-safe."""

    def __init__(self, root: Path, head: str) -> None:
        self._root = root
        self._head = head
        self._forks: dict[str, str | None] = {}
        self._changes: dict[str, ChangedPaths] = {head: {}}
        self._next_names: dict[str, str | None] = {}
        self._versions: dict[FileSpan, list[str]] = {}
        self._edits: dict[FileSpan, list[Edit]] = {}

    def forks(self, commits: Collection[str]) -> dict[str, str | None]:
        """Return each commit's merge base with the head. Commits that git lacks are left out."""
        if new := [each for each in commits if each not in self._forks and is_commit(each)]:
            known = self._walk("rev-list", *ONLY_KNOWN, revisions=new).split()
            unmerged = self._parents([*known, f"^{self._head}"]) if known else {}
            self._forks |= {commit: self._fork(commit, unmerged) for commit in known}
        return {commit: self._forks[commit] for commit in commits if commit in self._forks}

    def has_fork_of(self, commit: str) -> bool:
        """Return whether `forks` can answer for a commit without running git."""
        return commit in self._forks

    def changes(self, commit: str, upcoming: Iterable[str]) -> ChangedPaths:
        """Compare the head with a commit, and in the same run with some that may be asked next."""
        if commit not in self._changes:
            # Each batch is as large as all before it, so at most half of the work is wasted.
            others = (each for each in upcoming if each not in self._changes)
            found: dict[str, ChangedPaths] = {
                c: {} for c in (commit, *islice(others, len(self._changes)))
            }
            pairs = git.as_lines(f"{each} {self._head}" for each in found)
            options = ("--stdin", "-r", "-z", "-R")
            for each in differences(
                read_with_renames(self._root, "diff-tree", *options, stdin=pairs)
            ):
                if each.status != "D":
                    found[each.commit][each.path] = None if each.status == "A" else each.old_path
            self._changes |= found
        return self._changes[commit]

    def later_names(self, paths: Collection[str]) -> dict[str, list[str]]:
        """Return the paths that each file was renamed to, oldest first."""
        names = {path: [path] for path in paths}
        for _ in range(_RENAME_HOPS):
            self._find_next_names({each[-1] for each in names.values()} - self._next_names.keys())
            for each in names.values():
                if (name := self._next_names[each[-1]]) and name not in each:
                    each.append(name)
        return {path: each[1:] for path, each in names.items()}

    def versions(self, spans: Collection[FileSpan]) -> dict[FileSpan, list[str]]:
        """Return the latest commits that wrote each file in its span, newest first."""
        if new := [span for span in spans if span not in self._versions]:
            revisions, is_after = self._range({since for _, since in new})
            touching = self._touching({path for path, _ in new}, revisions, "--diff-filter=d")
            for path, since in new:
                later = [commit for commit in touching[path] if is_after(commit, since)]
                self._versions[path, since] = later[:_VERSIONS]
        return {span: self._versions[span] for span in spans}

    def edits(self, spans: Collection[FileSpan]) -> dict[FileSpan, list[Edit]]:
        """Return what the commits of each span did to its file, parents first."""
        self._edits |= {span: [] for span in spans if not is_path(span[0])}
        if new := [span for span in spans if span not in self._edits]:
            revisions, is_after = self._range({since for _, since in new})
            shape = ("-z", "--format=%x01%H %P", "-c", "--raw", "--no-abbrev", "--no-renames")
            asked = ("log", *shape, "--no-relative", "--topo-order", "--reverse", f"-{_EDITS}")
            listed = self._walk(*asked, revisions=[*revisions, "--", *{path for path, _ in new}])
            found = defaultdict[str, list[Edit]](list)
            for path, edit in edits_in(listed):
                found[path].append(edit)
            for path, since in new:
                self._edits[path, since] = [e for e in found[path] if is_after(e.commit, since)]
        return {span: self._edits[span] for span in spans}

    def versions_on_other_branches(self, paths: Collection[str]) -> dict[str, list[str]]:
        """Return the latest commits that changed each file and that the head lacks. Not cached."""
        touching = self._touching(paths, [f"^{self._head}"], "--branches", "--remotes")
        return {path: touching[path][:_VERSIONS] for path in paths}

    def _range(
        self, starts: set[str | None]
    ) -> tuple[list[str], Callable[[str, str | None], bool]]:
        """Return a range that covers every start, and a test that a commit of it is after one."""
        forks = list(filter(None, starts))
        floor = None if None in starts else self._merge_base("--octopus", *forks)
        revisions = [self._head, f"^{floor}"] if floor else [self._head]
        reached = _reached_from(forks, self._parents(revisions)) if len(starts) > 1 else {}
        bits: dict[str | None, int] = {fork: 1 << at for at, fork in enumerate(forks)}
        return revisions, lambda commit, start: not reached.get(commit, 0) & bits.get(start, 0)

    def _fork(self, commit: str, unmerged: dict[str, list[str]]) -> str | None:
        """Follow a commit's parents until they join the head's history."""
        seen, waiting = {commit}, [commit]
        while waiting:
            parents = set(unmerged.get(waiting.pop(), ())) - seen
            seen |= parents
            waiting += parents
        joins = [each for each in seen if each not in unmerged]
        if len(joins) > 1:  # the head's branch was merged into it
            return self._merge_base(commit, self._head)
        return joins[0] if joins else None

    def _find_next_names(self, paths: set[str]) -> None:
        """Record what each path was renamed to by the commit that last removed it."""
        removals: dict[str, str] = {}
        sought = paths - self._present(paths)
        while sought:
            # The count ends the walk early. A path that was removed twice can use it up.
            options = ("--diff-filter=D", f"--max-count={len(sought)}")
            found = self._touching(sought, [self._head], *options, merges=False)
            latest = {path: found[path][0] for path in sought if found[path]}
            removals |= latest
            is_cut_short = len(set().union(*found.values())) == len(sought)
            sought = sought - latest.keys() if latest and is_cut_short else set()
        renamed = self._renames(set(removals.values())) if removals else {}
        self._next_names |= {path: renamed.get((removals.get(path, ""), path)) for path in paths}

    def _renames(self, commits: Iterable[str]) -> dict[tuple[str, str], str]:
        """Return the new paths of the files that the commits renamed, by commit and old path."""
        options = ("--stdin", "-r", "-z", "--diff-filter=R")
        listed = read_with_renames(self._root, "diff-tree", *options, stdin=git.as_lines(commits))
        return {(each.commit, each.old_path): each.path for each in differences(listed)}

    def _present(self, paths: Collection[str]) -> set[str]:
        listing = ("--literal-pathspecs", "ls-tree", "-r", "-z", "--name-only", self._head, "--")
        present = set[str]()
        for some in batches(sorted(filter(is_path, paths)), _PATHS_AT_ONCE):
            present.update(git.read(self._root, *listing, *some).split("\0"))
        return present

    def _touching(
        self, paths: Collection[str], revisions: Sequence[str], *options: str, merges: bool = True
    ) -> defaultdict[str, list[str]]:
        """Return the commits that changed each path, newest first."""
        commits, commit = defaultdict[str, list[str]](list), ""
        if plain := list(filter(is_path, paths)):
            shape = ("-z", "--format=%x01%H", "--name-only", "--no-renames", "--no-relative")
            asked = ("log", *shape, *options, "-c" if merges else "--no-merges")
            for field in self._walk(*asked, revisions=[*revisions, "--", *plain]).split("\0"):
                if field.startswith("\x01"):
                    commit = field[1:]
                elif path := field.removeprefix("\n"):
                    commits[path].append(commit)
        return commits

    def _parents(self, revisions: Sequence[str]) -> dict[str, list[str]]:
        """Return the parents of each commit in a range, children first."""
        listed = self._walk("rev-list", "--topo-order", "--parents", revisions=revisions)
        return {commit: parents for commit, *parents in map(str.split, listed.splitlines())}

    def _merge_base(self, *arguments: str) -> str | None:
        return git.find(self._root, "merge-base", *arguments)

    def _walk(self, *arguments: str, revisions: Sequence[str]) -> str:
        asked = ("--literal-pathspecs", *arguments, "--stdin")
        return git.read(self._root, *asked, stdin=git.as_lines(revisions))


def _reached_from(commits: Sequence[str], parents: dict[str, list[str]]) -> dict[str, int]:
    """Return for each commit of a graph a bit mask of those `commits` that descend from it."""
    masks = defaultdict(int, {commit: 1 << at for at, commit in enumerate(commits)})
    for commit, its_parents in parents.items():
        for parent in its_parents:
            masks[parent] |= masks[commit]
    return masks
