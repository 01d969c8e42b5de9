"""Where memories apply: repositories, workspaces, and the scope of a query."""

from msgspec import Struct, field

from superclawd_ls.model.memory import STATES, TIERS, State, Tier


class Scope(Struct, frozen=True, kw_only=True):
    """A filter that selects memories."""

    repo: str | None = None  # None selects the whole profile
    workspace: str | None = None
    tiers: tuple[Tier, ...] = TIERS
    agent: str | None = None  # the agent whose agent-tier memories are included
    every_agent: bool = False
    states: tuple[State, ...] = ("active",)
    tags: tuple[str, ...] = ()  # a memory must have all of these
    among: tuple[int, ...] | None = None  # only these keys, such as one topic's members


# For maintenance only. What a caller may see comes from `Session.scope`.
EVERY_MEMORY = Scope(states=STATES, every_agent=True)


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
