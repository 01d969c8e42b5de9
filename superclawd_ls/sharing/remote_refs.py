"""Asking a remote what it holds. Commits are fetched to a scratch folder, never into the clone."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from superclawd_ls.model.memory import Tier
from superclawd_ls.sharing.transport import Transport
from superclawd_ls.system import git
from superclawd_ls.system.lineage import head_commit
from superclawd_ls.system.locations import Location

BRANCHES = "refs/heads/"

_FETCHED = "refs/fetched/"
_MOST_BRANCHES = 50
_AS_PUSHED = "--no-replace-objects"


def trailer(tier: Tier) -> str:
    """Return the line of a commit message by which teammates find a branch of memories."""
    return f"Superclawd-Tier: {tier}"


class RemoteRefs:
    def __init__(self, transport: Transport, clone: Location) -> None:
        self._transport = transport
        self._clone = clone

    @cached_property
    def tips(self) -> dict[str, str]:
        """The commit of each branch, tag and ref of memories."""
        wanted = (f"{BRANCHES}*", "refs/tags/*", "refs/superclawd/*")
        with tempfile.TemporaryDirectory() as scratch:
            listed = self._transport.read(
                Path(scratch), "ls-remote", "--", self._transport.url, *wanted
            )
        pairs = re.findall(r"(?m)^([0-9a-f]{40,64})\t(refs/\S+)$", listed)
        return {ref.removesuffix("^{}"): commit for commit, ref in pairs}

    def commits_in_common(self, *, only_followed: bool) -> set[str]:
        """Return commits of the clone that the remote has too, as it has all their ancestors.

        Remote-tracking branches are no proof: they may be from before `git remote set-url`. With
        `only_followed`, a branch that the clone has no namesake of is not looked into.
        """
        common = set(self._known_tips)
        ahead = [ref for ref in self._branches if self.tips[ref] not in common]
        followed = [ref for ref in ahead if ref.rpartition("/")[2] in self._local_names]
        wanted = followed if only_followed else list(dict.fromkeys((*followed, *ahead)))
        if wanted and self._local:
            with self._fetched(wanted[:_MOST_BRANCHES]) as scratch:
                walk = ("--boundary", f"--glob={_FETCHED}*", "--not", "--glob=refs/local/*")
                listed = self._read(scratch, "rev-list", *walk).split()
            common |= {line[1:] for line in listed if line.startswith("-")}
        return common

    def memory_branch(self, tier: Tier) -> str | None:
        """Return the branch whose latest commit is one of this tier's memories, if any."""
        commits = {self.tips[ref] for ref in self._branches}
        of_tier = self._with_trailer(self._clone.root, commits & self._known_tips, tier)
        if not of_tier and commits - self._known_tips:
            with self._fetched([f"{BRANCHES}*"], "--depth=1") as scratch:
                fetched = self._read(scratch, "rev-parse", f"--glob={_FETCHED}*").split()
                of_tier = self._with_trailer(scratch, set(fetched), tier)
        return next((ref for ref in self._branches if self.tips[ref] in of_tier), None)

    def began_with_memories(self, ref: str, tier: Tier) -> bool:
        """Return whether a ref's history starts with this tier's memories, and nothing else."""
        with self._fetched([ref]) as scratch:
            roots = self._read(scratch, "rev-list", "--max-parents=0", f"--glob={_FETCHED}*")
            return self._with_trailer(scratch, set(roots.split()), tier) == set(roots.split())

    @cached_property
    def _branches(self) -> list[str]:
        return sorted(ref for ref in self.tips if ref.startswith(BRANCHES))

    @cached_property
    def _local(self) -> dict[str, str]:
        """The commit of each local and remote-tracking branch."""
        if self._clone.git_dir is None:
            return {}
        listing = ("--format=%(refname) %(objectname)", "refs/heads", "refs/remotes")
        lines = git.read(self._clone.root, "for-each-ref", *listing).split("\n")
        tips = dict(line.split(" ") for line in lines if line)
        head = head_commit(self._clone.root)
        return tips | ({"HEAD": head} if head else {})

    @cached_property
    def _local_names(self) -> set[str]:
        return {"main", "master", *(ref.rpartition("/")[2] for ref in self._local)}

    @cached_property
    def _known_tips(self) -> set[str]:
        """The remote's branches and tags whose commits the clone has."""
        tips = {c for ref, c in self.tips.items() if not ref.startswith("refs/superclawd/")}
        unsure = tips - set(self._local.values())
        if not (unsure and self._local):
            return tips - unsure
        # Unlike cat-file, this does not fail on an object that a partial clone lacks.
        asked = ("rev-list", "--no-walk", "--ignore-missing", "--missing=allow-any", "--stdin")
        found = git.read(self._clone.root, _AS_PUSHED, *asked, stdin=git.as_lines(unsure)).split()
        return (tips - unsure) | set(found)

    def _with_trailer(self, folder: Path, commits: set[str], tier: Tier) -> set[str]:
        if not commits:
            return set()
        asked = ("rev-list", "--no-walk", f"--grep=^{trailer(tier)}$", "--stdin")
        where = () if folder == self._clone.root else (f"--git-dir={folder}",)
        return set(git.read(folder, *where, *asked, stdin=git.as_lines(commits)).split())

    @contextmanager
    def _fetched(self, refs: list[str], *options: str) -> Iterator[Path]:
        """Yield a scratch repository with the commits of these refs. It borrows the clone's."""
        length = len(next(iter(self.tips.values())))
        with tempfile.TemporaryDirectory() as name:
            scratch, object_format = Path(name), "sha256" if length == 64 else "sha1"
            git.run(scratch, "init", "--bare", "--template=", f"--object-format={object_format}")
            own = {commit for commit in self._local.values() if len(commit) == length}
            if own and (git_dir := self._clone.git_dir):
                (scratch / "objects/info/alternates").write_bytes(os.fsencode(git_dir / "objects"))
                if (git_dir / "shallow").exists():
                    shutil.copy(git_dir / "shallow", scratch)
                updates = git.as_lines(f"create refs/local/{commit} {commit}" for commit in own)
                self._read(scratch, "update-ref", "--stdin", stdin=updates)
            refspecs = (f"+{ref}:{_FETCHED}{ref}" for ref in refs)
            only_commits = ("--quiet", "--no-tags", "--no-auto-gc", "--filter=tree:0", *options)
            self._transport.read(
                scratch, "fetch", *only_commits, "--", self._transport.url, *refspecs
            )
            yield scratch

    def _read(self, scratch: Path, *arguments: str, stdin: bytes = b"") -> str:
        return git.read(scratch, f"--git-dir={scratch}", *arguments, stdin=stdin)
