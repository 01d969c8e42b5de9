"""An anchor in its three forms: requested (Target), stored (Pin) and located (Placement)."""

import functools
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.memory import Anchor, AnchorFields

PINNED_CODE_CHARS = 16_000  # kept to show what changed; recognising the code does not depend on it

# A *reading* is one release's choice of which files are parsed. Adding a language starts a new one.
FIRST_READING = 1  # that of release 0.1.0
LATEST_READING = 2

_EARLIER_VERSIONS = 6


# Neovim 0.11 would send an object of only nulls back as an empty list.
class Target(AnchorFields, frozen=True, kw_only=True, omit_defaults=True):
    """What a caller asks to anchor to."""


class Definition(NamedTuple):
    """A symbol of a file. Its name is qualified with dots, in every language."""

    name: str
    first: int
    head: int  # the line with its name, below any decorators
    last: int


class Trace(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The data for finding anchored code again. Its *scope* is the enclosing symbol or file."""

    reading: int = FIRST_READING  # the earliest that reads the file as it was read for `shape`
    shape: str = ""  # the scope's tokens as packed hashes; for a file anchor, a sample of its words
    span: tuple[int, int] | None = None  # the anchored part of `shape`; None for a whole symbol
    as_text: bool = False  # read as plain words, as for a comment, or lines that start in a string
    lead: int = 0  # lines from the first token to the anchor's start; negative above it
    offset: int = 0  # lines from the scope's start to the anchor's
    height: int = 0  # lines of the scope; outside any symbol, of the anchor itself
    clues: tuple[str, ...] = ()  # the words of `shape` that were rarest elsewhere in the file
    clues_repeat: bool = False  # the rest of the file had some of them too
    # If one of these digests still matches, the code is unchanged and no search is needed.
    file_digest: str | None = None
    scope_digest: str | None = None
    # Similar code that existed when the pin was made, which must not be mistaken for it.
    rivals: str = ""  # packed hashes of the names of similar symbols
    crowded: bool = False  # too many rivals to list, so a rename needs identical code
    neighbours: str | None = None  # packed hashes of the names of the symbols on either side
    namesakes: tuple[str, ...] = ()  # a digest for each symbol of this name, if there were several
    rank: int = 0  # the anchored symbol's index in `namesakes`
    copies: int = 1  # how often the anchored tokens occur in the scope
    copy: int = 0  # the index of the anchored occurrence
    copy_fit: float | None = None  # the best context score of any other occurrence
    repeated: bool = False  # the file had these tokens more than once
    unique_in: str | None = None  # the outermost symbol that had them once, if not the scope
    blocks: str | None = None  # those around some lines, as anchors/blocks.py gives them
    parents: str | None = None  # a digest of the keys that some lines of YAML are under


class Alternate(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A pin's symbol and trace in another reading."""

    symbol: str | None = None
    trace: Trace


class Provenance(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The commit at which a pin was made. Tracking still works if that commit is gone."""

    commit: str | None = None
    base: str | None = None  # its merge base with the main branch; survives a squash or a rebase
    committed: bool = False  # the commit has the code as it was pinned
    site: str | None = None  # a digest of the checkout and its branch


class Pin(AnchorFields, frozen=True, kw_only=True, omit_defaults=True, cache_hash=True):
    """A stored anchor: where the code was, and enough of it to find it again."""

    code: str | None = None  # the anchored lines, redacted
    untracked: bool = False  # git did not track the file, or whoever shared it left out the code
    trace: Trace | None = None
    alternate: Alternate | None = None  # as plain text, for releases that lack the grammar
    provenance: Provenance | None = None
    earlier: tuple["Pin", ...] = ()  # what was accepted before each `confirm`, newest first

    @property
    def place(self) -> Target:
        return Target(**{name: getattr(self, name) for name in Target.__struct_fields__})

    @property
    def target(self) -> Target:
        """What it is anchored to, without the lines, which move."""
        return Target(path=self.path, glob=self.glob, symbol=self.symbol)

    def succeeding(self, *pins: "Pin") -> "Pin":
        """Return this pin with `pins` as earlier versions, which other branches may still have."""
        earlier = [each for pin in pins for each in (replace(pin, earlier=()), *pin.earlier)]
        del earlier[_EARLIER_VERSIONS - 1 : -1]  # the oldest is likeliest to be on the main branch
        return replace(self, earlier=tuple(earlier))

    @property
    def versions(self) -> tuple["Pin", ...]:
        """The pin and its earlier versions, newest first, each without earlier ones of its own."""
        return tuple(replace(each, earlier=()) for each in (self, *self.earlier))

    @property
    def is_reference(self) -> bool:
        """Whether the pin lacks its code, but names a commit that has it on these lines."""
        return self.untracked and self.trace is None and self.provenance is not None

    def for_reading(self, reading: int) -> "Pin":
        """Return the pin with the latest trace that a reading understands as its main one."""
        own, other = self.trace, self.alternate
        earlier = tuple(each.for_reading(reading) for each in self.earlier)
        pin = replace(self, earlier=earlier) if earlier else self
        if not (own and other) or reading < other.trace.reading:
            return pin
        if other.trace.reading <= own.reading <= reading:
            return pin
        swapped = Alternate(symbol=self.symbol, trace=own)
        return replace(pin, symbol=other.symbol, trace=other.trace, alternate=swapped)

    def as_first_released(self) -> "Pin":
        """Return what is left of the pin once release 0.1.0 has rewritten its shared file."""
        pin = self.for_reading(FIRST_READING)
        later = dict.fromkeys(("blocks", "parents", "neighbours"))
        trace = pin.trace and replace(pin.trace, reading=FIRST_READING, **later)
        earlier = tuple(each.as_first_released() for each in pin.earlier)
        return replace(pin, trace=trace, alternate=None, earlier=earlier)

    def outline(self) -> "Pin":
        """Return only the pin's path and lines."""
        if self.path is None:
            return Pin(glob=self.glob)
        first, last = self.start_line, self.end_line
        return Pin(path=self.path, start_line=first, end_line=last, untracked=True)

    def shareable(self) -> "Pin":
        """Return the pin without any code or hashes taken from a file that git does not track."""
        kept = (pin for pin in self.earlier if pin.is_reference or not pin.untracked)
        earlier = tuple(pin.shareable() for pin in kept)
        if not self.untracked:
            return replace(self, earlier=earlier)
        provenance = self.provenance if self.is_reference else None
        return replace(self.outline(), provenance=provenance, earlier=earlier)


def redact_pin(pin: Pin) -> Pin:
    """Return the pin with secrets redacted from its code and that of its earlier versions."""
    code, trace, other = pin.code and redacted_code(pin.code), pin.trace, pin.alternate
    if pin.code and code and code != pin.code:
        trace = trace and _without_secrets(trace, pin.code, code)
        other = other and replace(other, trace=_without_secrets(other.trace, pin.code, code))
    earlier = tuple(map(redact_pin, pin.earlier))
    return replace(pin, code=code, trace=trace, alternate=other, earlier=earlier)


def _without_secrets(trace: Trace, code: str, redacted: str) -> Trace:
    """Remove the digests, and the rare words that were redacted: a secret makes a rare word."""
    clues = tuple(word for word in trace.clues if word in redacted or word not in code)
    return replace(trace, clues=clues, file_digest=None, scope_digest=None)


@functools.lru_cache(maxsize=256)
def redacted_code(code: str) -> str:
    from superclawd_ls.model.redaction import redact  # most processes store nothing

    return redact(code, keep_lines=True).text


class Pinned(NamedTuple):
    pin: Pin
    secrets: int = 0  # how many were redacted in the anchored code
    remark: str | None = None  # for the caller, if the name that they gave left a choice


class Placement(Struct, frozen=True):
    """Where a pin's code is in one checkout, and whether it has changed."""

    anchor: Anchor
    then: str | None = None  # for a changed or lost range, the code as it was recorded
    now: str | None = None  # for a changed range, the code as it is, redacted
    unverified: str | None = None  # why git could not tell what became of the code
    blocks: tuple[str, str] | None = None  # those around the lines then and now, if they differ

    @property
    def needs_a_look(self) -> bool:
        """Whether the code has changed, is gone, or runs in other blocks than it did."""
        return self.anchor.is_stale or self.blocks is not None
