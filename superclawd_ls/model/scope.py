"""Where memories apply: repositories, workspaces, and the scope of a query."""

from collections.abc import Iterable

from msgspec import Struct, field

from superclawd_ls.model.memory import STATES, TIERS, Kind, Origin, State, Tier


class Scope(Struct, frozen=True, kw_only=True):
    """A filter that selects memories."""

    repo: str | None = None  # None selects the whole profile
    workspace: str | None = None
    # Ids of repositories and their workspaces: those inside this one, and its superprojects, of
    # which only unanchored memories apply.
    inner: tuple[str, ...] = ()
    outer: tuple[str, ...] = ()
    tiers: tuple[Tier, ...] = TIERS
    agent: str | None = None  # the agent whose agent-tier memories are included
    every_agent: bool = False
    states: tuple[State, ...] = ("active",)
    # The keys of active memories that have another state in the caller's checkout.
    retired_here: frozenset[int] = frozenset()
    superseded_here: frozenset[int] = frozenset()
    tags: tuple[str, ...] = ()  # a memory must have all of these
    only_approved: bool = False  # leaves out what teammates' assistants wrote, until approved
    kind: Kind | None = None
    origin: Origin | None = None
    protected: bool = False  # only those that `is_protected` holds for
    among: tuple[int, ...] | None = None  # only these keys, such as one topic's members


# For maintenance only. What a caller may see comes from `Session.scope`.
EVERY_MEMORY = Scope(states=STATES, every_agent=True)


# The prefixes of a repository's fingerprints.
COMMIT = "commit:"  # its first commit, which projects begun from one history have in common
REMOTE = "remote:"  # a digest of its origin's address
SECONDARY = "secondary:"  # the same, of its upstream or of a former origin


class Remotes(Struct, frozen=True, omit_defaults=True):
    """The fingerprints of one clone's remotes."""

    origin: str | None = None
    upstream: str | None = None
    others: tuple[str, ...] = ()  # all but the origin


class Workspace(Struct, frozen=True):
    id: str
    name: str


class Repository(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A repository's identity, which is the same in all its clones and worktrees."""

    id: str
    name: str
    workspace: Workspace | None = None
    # What identifies it on any machine: its first commit and the address of its remote.
    fingerprints: tuple[str, ...] = field(default=(), name="marks")


def of_kind(prefix: str, fingerprints: Iterable[str]) -> set[str]:
    """Return the fingerprints that have this prefix."""
    return {each for each in fingerprints if each.startswith(prefix)}
