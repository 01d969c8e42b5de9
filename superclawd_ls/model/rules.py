"""What is kept about an imported Markdown file, to tell its later edits from a person's."""

from typing import Literal

from msgspec import Struct, field

from superclawd_ls.model.memory import Kind, Tier
from superclawd_ls.model.pins import Target

Format = Literal["markdown", "instructions", "claude-rule", "rule", "serena", "claude-memory"]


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


class FileVersion(Struct, frozen=True, array_like=True):
    """A file as one checkout last had it."""

    stamp: str  # of the file on disk
    version: str  # of what it teaches; empty when it is gone


class FollowedFile(Struct, frozen=True, kw_only=True, omit_defaults=True):
    key: int = 0
    repo: str  # empty for the user's own files
    name: str  # where the text really is
    given: RuleFile | None = None  # None for a file that is only included by another
    tracked: bool = False
    ignored: bool = False  # by git, at some time since it was last tracked
    read_at: float = 0
    restored: bool = False  # known from an export or an undone import; unread until imported
    # By checkout, as worktrees on different branches must not undo each other in turn.
    sightings: dict[str, FileVersion] = {}


class Rule(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One lesson as its file gave it. Texts are kept as digests."""

    digest: str
    own_words: str  # without its headings and lead-in
    title: str
    kind: Kind
    tier: Tier = "repo"
    targets: tuple[Target, ...] = ()
    memory: int | None = None  # None once it is forgotten
    owned: bool = True  # false if a memory said the same before the file did
    present: bool = True
    line: int | None = None  # 0 for a whole file; None only in an export of 0.1.0
    is_source: bool = False  # the memory's `source` names this file
    # The memory was retired because this lesson left its file. The store clears this whenever
    # the memory's state or reason changes, so that a person's verdict stands.
    caused_retirement: bool = False


class RuleOrigin(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What an export says about a file that a memory came from."""

    fingerprints: tuple[str, ...] = field(name="marks")  # of the file's repository
    name: str
    given: RuleFile | None = None
    tracked: bool = False
    rule: Rule
