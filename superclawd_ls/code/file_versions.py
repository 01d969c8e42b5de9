"""The versions that a file went through between two commits, one after the other."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

NO_FILE = ""


class Edit(NamedTuple):
    """What one commit did to one file. Each version is the hash of a blob, or `NO_FILE`."""

    commit: str
    before: dict[str, str]  # the version in each parent commit
    after: str


class FileStep(NamedTuple):
    parent: str
    commit: str
    blob: str


def steps(edits: Sequence[Edit], first: str, last: str) -> list[FileStep]:
    """Return the longest chain of edits from one version to another, or none if there is none.

    `edits` come parents first. Of two branches that were merged, the chain follows one, so that
    it never goes back to code that it has left behind.
    """
    lengths, ends = {first: 0}, dict[str, int]()
    chain: list[tuple[FileStep, int | None]] = []  # each with the position of the step before it
    for edit in edits:
        reached = [(parent, old) for parent, old in edit.before.items() if old in lengths]
        if not reached:
            continue
        parent, old = max(reached, key=lambda pair: lengths[pair[1]])
        if lengths[old] >= lengths.get(edit.after, 0):
            chain.append((FileStep(parent, edit.commit, edit.after), ends.get(old)))
            lengths[edit.after], ends[edit.after] = lengths[old] + 1, len(chain) - 1
    found, at = [], ends.get(last)
    while at is not None:
        step, at = chain[at]
        found.append(step)
    return found[::-1]


def edits_in(listed: str) -> Iterator[tuple[str, Edit]]:
    """Parse `git log -z -c --raw`, whose format is 0x01 and `%H %P`. Yield paths with edits."""
    fields, commit, parents = iter(listed.split("\0")), "", list[str]()
    for field in fields:
        field = field.removeprefix("\n")
        if field.startswith("\x01"):
            commit, *parents = field[1:].split()
        elif field.startswith(":"):  # a mode for each side, a hash for each, and a status
            words = field.split(" ")[:-1]
            *old, new = (each if each.strip("0") else NO_FILE for each in words[len(words) // 2 :])
            yield next(fields), Edit(commit, dict(zip(parents, old, strict=False)), new)
