"""An anchor in its three forms: asked for, stored, and found again."""

from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.model.memory import Anchor


class Target(Struct, frozen=True, kw_only=True):
    """What to anchor to: a glob, or a path with optional lines or a symbol."""

    path: str | None = None
    glob: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None


class Pin(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A stored anchor: where the code was, and enough of it to find it again."""

    path: str | None = None
    glob: str | None = None
    start_line: int | None = None
    end_line: int | None = None
    symbol: str | None = None
    code: str | None = None  # the anchored lines, redacted
    untracked: bool = False  # git did not track the file, so its code must not be shared

    @property
    def place(self) -> Target:
        return Target(
            path=self.path,
            glob=self.glob,
            start_line=self.start_line,
            end_line=self.end_line,
            symbol=self.symbol,
        )

    def shareable(self) -> "Pin":
        """The pin as teammates may see it: with nothing taken from a file that git left out."""
        if not self.untracked:
            return self
        return Pin(path=self.path, start_line=self.start_line, end_line=self.end_line)


class Pinned(NamedTuple):
    pin: Pin
    secrets: int = 0  # how many were redacted in the anchored code


class Placement(Struct, frozen=True):
    """A pin as found in one checkout."""

    anchor: Anchor
    then: str | None = None  # for a changed or lost range, the code as it was recorded
    now: str | None = None  # for a changed range, the code as it is, redacted
