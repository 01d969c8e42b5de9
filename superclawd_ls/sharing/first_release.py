"""Recognising the files that a teammate on 0.1.0 rewrote, and restoring the lines they lost."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.model.sharing import Channel
from superclawd_ls.sharing import file_format
from superclawd_ls.sharing.mirror import Mirror, RemoteCommit
from superclawd_ls.sharing.remote_refs import trailer
from superclawd_ls.system.logs import log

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


def restore_dropped_lines(channel: Channel, pusher: Mirror, since: str | None) -> bool:
    """Mend the files that were rewritten after `since`, and return whether that was pushed.

    It sends only what the ref's own history holds. A refusal is no error: every member tries once,
    and the change is not this person's.
    """
    tip = channel.tip
    if since is None or tip is None or tip == since or not pusher.contains(tip, since):
        return False
    writes = first_release_writes(pusher.commits(since, tip))
    rewrites = {path: each for path, each in writes.items() if each.before.strip("0")}
    contents = pusher.read([blob for e in rewrites.values() for blob in (e.before, e.after)])
    files = {}
    for path, former, data in zip(rewrites, contents, contents, strict=False):
        if former and data and (whole := file_format.mended(data, former, channel.tier)) != data:
            files[path] = whole
    if not files:
        return False
    message = f"Restore the lines that release 0.1.0 dropped\n\n{trailer(channel.tier)}\n"
    if refusal := pusher.push(pusher.commit(tip, files, message), channel.ref, tip):
        log.info("could not restore what 0.1.0 dropped (%s)", refusal)
    return not refusal
