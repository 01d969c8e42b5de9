"""What makes a memory active in one checkout and not in another."""

from typing import Annotated, Literal, NamedTuple

from msgspec import Meta, Struct

MAX_SIGNS = 8
NOT_MERGED = "for a branch whose code is not in this checkout"
NOT_IN_FILE = "not in this checkout's "  # and the rule file's name

_Short = Annotated[str, Meta(min_length=1, max_length=1024, pattern=r"^[^\x00-\x1f]*\Z")]


class Sign(Struct, frozen=True):
    """A word of a lesson, or a line of its code, that a branch put into a file or took out."""

    path: _Short
    digest: _Short
    # "path removed" is for a lesson that names the file itself, so the word does not matter.
    change: Literal[
        "added", "removed", "file removed", "path removed", "line added", "line removed"
    ]


class Correction(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Says that a memory supersedes another, or is retired, only where the code of a branch is.

    That code is recognised by its content, which a squash or a rebase keeps.
    """

    of: tuple[_Short, ...]  # the ids of the memories that it corrects
    base: _Short  # the commit at which the branch left the main branch
    site: _Short | None = None  # a digest of the checkout and the branch that it was made on
    # The command that made it, unless that was a capture. A retirement is `of` the memory itself.
    by: Literal["edit", "retire"] | None = None
    # What the branch did. Its code is recognised by the first that is set.
    new_code: bool = False  # it wrote code that the correction is anchored to
    words: Annotated[tuple[Sign, ...], Meta(max_length=MAX_SIGNS)] = ()  # of the lessons
    lines: Annotated[tuple[Sign, ...], Meta(max_length=MAX_SIGNS)] = ()  # of the old memory's code
    old_code: Literal["changed", "lost"] | None = None  # what became of the old memory's code
    # It was merged, or a person restored one of the two. The field is never cleared, so that its
    # absence from a shared file can only mean that release 0.1.0 has dropped it.
    settled: bool = False

    @property
    def signs(self) -> tuple[Sign, ...]:
        return self.words or self.lines


class LocalState(NamedTuple):
    """The state, in one checkout, of a memory that is stored as active."""

    state: Literal["retired", "superseded"]
    retired_reason: str | None = None
    superseded_by: str | None = None


def is_elsewhere(retired_reason: str | None) -> bool:
    """Return whether a memory counts as retired only because this checkout lacks its branch."""
    return retired_reason is not None and retired_reason.startswith((NOT_MERGED, NOT_IN_FILE))


class LocalStates:
    def __init__(self, by_key: dict[int, LocalState]) -> None:
        self.by_key = by_key
        self.retired = frozenset(key for key, each in by_key.items() if each.state == "retired")
        self.superseded = frozenset(by_key) - self.retired
