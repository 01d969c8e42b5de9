"""Why a lesson may no longer be true, and what is stored to work that out."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

MAX_ABSENCES = 200

DoubtLevel = Literal["high", "low"]
# Digests of the names that a lesson holds without. See doubt/absences.py.
Absences = Annotated[
    tuple[Annotated[str, Meta(pattern=r"^[0-9a-f-]{1,40}\Z")], ...], Meta(max_length=MAX_ABSENCES)
]


class Doubt(Struct, frozen=True):
    """High doubt is a warning. Low doubt is only shown to someone who looks."""

    level: DoubtLevel
    reason: str
    commit: str | None = None  # the one that caused it; None if that is not committed or not known


class Cause(Struct, frozen=True, array_like=True):
    commit: str
    subject: str


class Name(Struct, frozen=True, array_like=True):
    """A file or folder, or else a symbol or literal, as a lesson writes it."""

    text: str
    is_path: bool = False


class GoneName(Struct, frozen=True, omit_defaults=True):
    """A name that a change took out of the checkout."""

    name: Name
    path: str  # the file that last had it
    was_defined: bool = False  # there; it is then gone even if some code still uses it
    new_name: str | None = None
    cause: Cause | None = None


class Witness(Struct, frozen=True, array_like=True):
    """A file that has a name. While it does, the name is not gone."""

    name: Name
    path: str
    defines: bool = False


class NameWatch(Struct, frozen=True, omit_defaults=True):
    """Where one checkout had a lesson's names, so that a hook can tell without git that it does."""

    about: str = ""  # a digest of the lesson
    head: str = ""  # a stamp that changes with the commit
    witnesses: tuple[Witness, ...] = ()
    unfound: tuple[Name, ...] = ()  # not sought again before the next commit
    has_gone: bool = False


class Basis(Struct, frozen=True):
    """The checkout as it was when a lesson was written on this machine."""

    commit: str | None
    site: str | None = None  # a digest of the checkout and branch


class Inquiry(Struct, frozen=True, omit_defaults=True):
    """What git last said about one memory in one checkout, kept for those who cannot wait."""

    about: str = ""  # a digest of the lesson and its basis
    through: str | None = None  # the newest commit that was read
    gone: tuple[GoneName, ...] = ()
    uncommitted: tuple[GoneName, ...] = ()  # not gone, but found in a file that is not committed
    causes: dict[str, Cause | None] = {}  # by a digest of each doubted anchor's change
