"""Imported Markdown rule files, and what is stored to follow their later edits."""

from typing import Literal, NamedTuple

from msgspec import Struct, field

from superclawd_ls.model.memory import Kind, Tier
from superclawd_ls.model.pins import Target

Format = Literal["markdown", "instructions", "claude-rule", "rule", "serena", "claude-memory"]

# When assistants get a rule: also at the start, only with a prompt or file, or only by asking.
DeliveryMode = Literal["always", "when relevant", "on request"]

EDITION = 1  # of how files are split and lessons are worded; release 0.1.0 had 0
GONE = ""  # the version of a file that a checkout does not have
LEFT_FILE = "no longer in "  # with a file's name, why a lesson that left that file is retired


class RuleFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A Markdown file to import."""

    name: str  # relative to the repository, or absolute for a file outside it
    format: Format = "markdown"
    folder: str = ""  # the part of the repository that it is about
    globs: tuple[str, ...] = ()  # those of the file that includes it
    personal: bool = False
    everywhere: bool = False  # about its owner, not about one repository
    agent: str | None = None
    tier: Tier | None = None  # chosen by the person who imported it

    @property
    def is_inside(self) -> bool:
        return not (self.name.startswith("/") or self.name[1:3] == ":/")

    @property
    def applies_everywhere(self) -> bool:
        return self.everywhere and self.tier in (None, "private")


class Bounds(NamedTuple):
    """Where a stored lesson begins and ends in its file."""

    own_words: str  # their digest
    line: int  # where they last began


class FileVersion(Struct, frozen=True, array_like=True):
    """The version of a rule file that was last read in one checkout."""

    stamp: str  # changes whenever the file on disk does
    version: str  # a digest of its lessons, or GONE
    guard_problems: tuple[str, ...] | None = None  # None until its guards have been read


class FollowedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """An imported file that is read again when it changes."""

    key: int = 0
    repo: str  # empty for the user's own files
    name: str  # its path, with symbolic links resolved
    given: RuleFile | None = None  # None for a file that is only included by another
    tracked: bool = False
    ignored: bool = False  # git has ignored it at some time since it was last tracked
    restored: bool = False  # known from an export or an undone import; not followed yet
    # One for each checkout, so that worktrees on different branches do not undo each other.
    sightings: dict[str, FileVersion] = {}


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One lesson of a rule file, as last imported. Texts are stored as digests."""

    digest: str
    own_words: str  # a digest of the text without its headings and lead-in
    title: str
    kind: Kind
    tier: Tier = "repo"
    targets: tuple[Target, ...] = ()
    memory: int | None = None  # the memory's key; None once it is forgotten
    owned: bool = True  # false if the memory was also saved by hand, before or since
    present: bool = True  # in the file of at least one checkout
    line: int | None = None  # 0 for a whole file; None only in an export of 0.1.0
    is_source: bool = False  # the memory's `source` names this file
    # The memory was retired because this lesson left its file. The store clears this whenever
    # the memory's state or reason changes, so that a person's verdict stands.
    caused_retirement: bool = False
    named_globs: tuple[str, ...] = ()  # those of `targets` that its text names, not its file
    delivery: DeliveryMode = "always"
    edition: int = 0  # an earlier one for as long as the lesson keeps that edition's bounds

    @property
    def file_globs(self) -> list[Target]:
        """The globs that the rule's file limits it to."""
        return [each for each in self.targets if each.glob and each.glob not in self.named_globs]


class RuleOrigin(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The rule file that a memory came from, as an export records it."""

    fingerprints: tuple[str, ...] = field(name="marks")  # of the repository that has the file
    name: str
    given: RuleFile | None = None
    tracked: bool = False
    rule: Rule
