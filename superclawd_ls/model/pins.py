"""An anchor in its three forms: asked for, stored, and found again."""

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


class Placement(Struct, frozen=True):
    """A pin as found in one checkout."""

    anchor: Anchor
