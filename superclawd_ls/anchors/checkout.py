"""Pinning code in one checkout, and finding it again."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import MappingProxyType

from msgspec.structs import asdict

from superclawd_ls.anchors.worktree import Worktree
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Pin, Pinned, Placement, Target
from superclawd_ls.model.redaction import redact

Buffers = Mapping[str, str]  # unsaved editor text by path
NO_BUFFERS: Buffers = MappingProxyType({})


class Checkout:
    """A git working tree or a plain folder. Paths are relative to it, with `/`. Thread-safe."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._worktree = Worktree(root)

    def files(self) -> Sequence[str]:
        """The files that git does not ignore, as they were at most a moment ago."""
        return self._worktree.files()

    def pin(self, target: Target, buffers: Buffers = NO_BUFFERS) -> Pinned:
        """Record a glob, a file, some lines or a named symbol as it is now."""
        path = target.path
        if path is None:
            if not target.glob:
                raise InvalidInput("an anchor needs a path or a glob")
            return Pinned(Pin(glob=target.glob))
        if not self._exists(path, buffers):
            raise InvalidInput(f"there is no file {path} in this repository")
        if target.start_line is None:
            return Pinned(Pin(path=path, symbol=target.symbol))
        lines = re.split(r"\r\n?|\n", buffers.get(path) or self._worktree.read(path) or "")
        first, last = target.start_line, target.end_line or target.start_line
        if not 1 <= first <= last <= len(lines):
            raise InvalidInput(f"{path} has no lines {first}-{last}")
        code, secrets = redact("\n".join(lines[first - 1 : last]), keep_lines=True)
        return Pinned(Pin(path=path, start_line=first, end_line=last, code=code), secrets)

    def locate(self, pins: Sequence[Pin], buffers: Buffers = NO_BUFFERS) -> list[Placement]:
        """Where each pin's code is now. A lost anchor keeps its old path and has no lines."""
        return [
            Placement(Anchor(**asdict(pin.place)))
            if pin.path is None or self._exists(pin.path, buffers)
            else Placement(Anchor(path=pin.path, symbol=pin.symbol, state="lost"))
            for pin in pins
        ]

    def locate_in(
        self, path: str, text: str, pins: Sequence[Pin], buffers: Buffers = NO_BUFFERS
    ) -> list[Placement | None]:
        """The pins that belong in one file now, lost ones that were there included."""
        placements = self.locate(pins, {**buffers, path: text})
        return [placed if placed.anchor.path == path else None for placed in placements]

    def confirm(self, pin: Pin, buffers: Buffers = NO_BUFFERS) -> Pin:
        """Accept the code as it is now. What was accepted before stays current where it exists."""
        return self.pin(pin.place, buffers).pin

    def _exists(self, path: str, buffers: Buffers) -> bool:
        return path in buffers or self._worktree.stamp(path) is not None
