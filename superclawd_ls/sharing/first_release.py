"""Recognising the files that a teammate on release 0.1.0 wrote, which may have lost fields."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.sharing.mirror import RemoteCommit

_MESSAGE = re.compile(r"Update [\d,]+ memor(?:y|ies)\n")


class FirstReleaseWrite(NamedTuple):
    """One or more commits in a row in which release 0.1.0 wrote a file."""

    author: str  # of the last one
    before: str  # the blob that the first one replaced; all zeros if there was none
    after: str
    follows_other_write: bool  # whether `before` was written within the commits examined


def first_release_writes(commits: Iterable[RemoteCommit]) -> dict[str, FirstReleaseWrite]:
    """Return, by path, the files that 0.1.0 was the last to write in these commits."""
    writes: dict[str, FirstReleaseWrite] = {}
    by_others: set[str] = set()
    for commit in commits:
        for path, (before, after) in commit.blobs.items():
            earlier = writes.pop(path, None)
            if after.strip("0") and _MESSAGE.fullmatch(commit.message):
                first = earlier.before if earlier else before
                writes[path] = FirstReleaseWrite(commit.author, first, after, path in by_others)
            else:
                by_others.add(path)
    return writes
