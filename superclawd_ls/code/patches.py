"""The lines that commits, or the working tree, removed and added."""

import codecs
import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.system import deadline, git
from superclawd_ls.system.batches import batches

_PATCH = ("-p", "-U0", "-M", "--no-prefix", "--no-color")
_COMMITS_AT_ONCE = 50
_FILE_START = re.compile(r"^diff --git ", re.MULTILINE)
_COMMIT_START = re.compile(r"^([0-9a-f]{40,64})$", re.MULTILINE)
_RENAME = re.compile(r"^rename from (.*)\nrename to (.*)$", re.MULTILINE)
_REMOVED = re.compile(r"\n-(.*)")
_ADDED = re.compile(r"\n\+(.*)")


class FilePatch:
    def __init__(self, text: str) -> None:
        header, _, self._hunks = text.partition("\n@@")
        paths = header.partition("\n")[0]
        renamed = _RENAME.search(header)
        old, new = renamed.groups() if renamed else (paths[: len(paths) // 2],) * 2
        self.old_path, self.path = _unquoted(old), _unquoted(new)
        self.is_deleted = "\ndeleted file mode " in header

    @property
    def takes_path_away(self) -> bool:
        return self.is_deleted or self.path != self.old_path

    @cached_property
    def removed(self) -> str:
        return "\n".join(_REMOVED.findall(self._hunks))

    @cached_property
    def added(self) -> str:
        return "\n".join(_ADDED.findall(self._hunks))

    def replaced_lines(self) -> Iterator[tuple[str, str]]:
        """Yield each old line with its new one, where a hunk has as many of both."""
        for hunk in self._hunks.split("\n@@"):
            removed, added = _REMOVED.findall(hunk), _ADDED.findall(hunk)
            if len(removed) == len(added):
                yield from zip(removed, added, strict=True)


class Patch(NamedTuple):
    commit: str | None  # None for the working tree
    files: list[FilePatch]


def of_working_tree(root: Path, commit: str) -> Patch:
    """Return how the tracked files differ from a commit."""
    return Patch(None, _files(git.read(root, "diff-index", *_PATCH, commit, "--")))


def of_commits(
    root: Path, commits: Sequence[str], paths: Sequence[str] = (), *, new_files: bool = True
) -> Iterator[Patch]:
    """Yield each commit's changes. A line of `commits` may name the parent to compare with."""
    options = _PATCH if new_files else (*_PATCH, "--diff-filter=a")
    for batch in batches(commits, _COMMITS_AT_ONCE):
        deadline.check()
        asked = ("--literal-pathspecs", "diff-tree", "--stdin", "-r", *options, "--", *paths)
        listed = git.read(root, *asked, stdin=git.as_lines(batch))
        parts = _COMMIT_START.split(listed)
        yield from map(Patch, parts[1::2], map(_files, parts[2::2]))


def _files(patch: str) -> list[FilePatch]:
    return [FilePatch(text) for text in _FILE_START.split(patch)[1:]]


def _unquoted(path: str) -> str:
    """Undo the C-style quoting that git gives to unusual names."""
    if not path.startswith('"'):
        return path
    return os.fsdecode(codecs.decode(os.fsencode(path[1:-1]), "unicode_escape").encode("latin-1"))
