"""Listing the commits whose messages explain something, the most promising first."""

import time
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.leads.messages import FLOOR, CommitMessage, read_message
from superclawd_ls.model.lead import lead_id
from superclawd_ls.model.limits import COMMITS_READ
from superclawd_ls.model.redaction import redact
from superclawd_ls.system import git

_REDACTED_CHARS = 20_000


class Commit(NamedTuple):
    hash: str
    authored_at: int
    message: CommitMessage

    @property
    def id(self) -> str:
        """Its lead's id, from the message alone, so that a rebase or a cherry-pick keeps it."""
        return lead_id(self.message.whole)


def explaining_commits(root: Path, only: str | None = None) -> list[Commit]:
    """Return those in the history of HEAD, or `only` that one. A repeated message counts once."""
    # The first commit explains no change, and in a shallow clone it seems to add every file.
    options = ("-z", "--min-parents=1", "--no-merges", f"--max-count={COMMITS_READ}")
    revisions = f"{only}^!" if only else "HEAD"
    listed = git.run(root, "log", *options, "--format=%H %at %an%n%B", revisions, "--").stdout
    found: dict[str, Commit] = {}
    for entry in filter(None, listed.decode(errors="replace").split("\0")):
        header, _, written = entry.partition("\n")
        commit, seconds, author = header.split(" ", 2)
        if not author.endswith("[bot]") and read_message(written).score >= FLOOR:
            # A secret is recognised best as it was written, before lines are joined or cut.
            message = read_message(redact(written[:_REDACTED_CHARS]).text)
            authored_at = min(int(seconds or 0), int(time.time()))  # a clock may be far out
            found.setdefault(message.whole, Commit(commit, authored_at, message))
    return sorted(found.values(), key=lambda each: -each.message.score)
