"""Who a repository is, whichever clone or worktree it is seen through."""

from msgspec import Struct


class Workspace(Struct, frozen=True):
    id: str
    name: str


class Repository(Struct, frozen=True, kw_only=True, omit_defaults=True):
    id: str
    name: str
    workspace: Workspace | None = None
    marks: tuple[str, ...] = ()  # what it is recognised by, such as its first commit
