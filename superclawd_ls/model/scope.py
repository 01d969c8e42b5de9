"""Which memories a question is about."""

from msgspec import Struct, field

from superclawd_ls.model.memory import STATES, TIERS, State, Tier


class Scope(Struct, frozen=True, kw_only=True):
    repo: str | None = None  # None takes in the whole profile
    workspace: str | None = None
    tiers: tuple[Tier, ...] = TIERS
    agent: str | None = None  # whose memories of the agent tier
    every_agent: bool = False
    states: tuple[State, ...] = ("active",)
    tags: tuple[str, ...] = ()  # all of them
    among: tuple[int, ...] | None = None  # only these keys, such as one topic's members


# For upkeep of the store itself. What a caller may see comes from `Session.scope`.
EVERY_MEMORY = Scope(states=STATES, every_agent=True)


class Workspace(Struct, frozen=True):
    id: str
    name: str


class Repository(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    name: str
    workspace: Workspace | None = None
    # What identifies it on any machine: its first commit and the address of its remote.
    fingerprints: tuple[str, ...] = field(default=(), name="marks")
