"""One caller in one repository. Every use case takes a session, and it says what they may see."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.anchors.checkout import NO_BUFFERS, Checkout
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.errors import SwitchedOff
from superclawd_ls.model.memory import STATES, TIERS, Tier
from superclawd_ls.model.scope import Repository, Scope
from superclawd_ls.model.settings import Settings
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.service.core.embedding_model import EmbeddingModel
from superclawd_ls.service.core.handover import hand_over
from superclawd_ls.service.core.identity import identify
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.store.profile import Store
from superclawd_ls.system import git
from superclawd_ls.system.locations import Location, locate
from superclawd_ls.system.logs import best_effort


class Session(Struct, frozen=True, kw_only=True):
    runtime: Runtime
    location: Location
    repository: Repository
    clone: str  # the id of this clone or plain folder, which all its worktrees have
    settings: Settings
    profile: Profile
    actor: Actor
    buffers: Buffers
    whole_profile: bool

    @property
    def store(self) -> Store:
        return self.profile.store

    @property
    def checkout(self) -> Checkout:
        return self.runtime.checkout(self.location.root)

    @property
    def checkout_key(self) -> str:
        """What the store calls this checkout."""
        return ascii(str(self.location.root))

    @property
    def model(self) -> EmbeddingModel | None:
        return self.runtime.model(self.settings.model)

    @property
    def author(self) -> str | None:
        root, users = self.location.root, self.runtime.git_users
        if not self.settings.author and root not in users:
            with best_effort("ask git who the user is", git.GitError):
                users[root] = _git_user(root)
        return self.settings.author or users.get(root)

    def embedder(self) -> Embedder | None:
        """Return the embedder, or None. A command waits for its download; a server does not."""
        model = self.model
        return model.embedder(download=not self.runtime.role.has_chores) if model else None

    def scope(self, tier: Tier | None = None, **narrowing: Any) -> Scope:
        """Return the scope of active memories that apply here. `narrowing` sets its fields."""
        hides_private = not (self.actor.is_person or self.settings.private_memory)
        tiers = (tier,) if tier else TIERS
        workspace = self.repository.workspace
        asks_for_agents = self.whole_profile or tier == "agent"
        scope = Scope(
            repo=None if self.whole_profile else self.repository.id,
            workspace=workspace.id if workspace else None,
            tiers=tuple(each for each in tiers if not (hides_private and each == "private")),
            agent=self.actor.agent,
            every_agent=asks_for_agents and self.actor == PERSON,
        )
        return replace(scope, **narrowing)

    def review_scope(self, tier: Tier | None = None, **narrowing: Any) -> Scope:
        """Return `scope`, widened to every agent's memories for a person who names no agent."""
        return self.scope(tier, every_agent=self.actor == PERSON, **narrowing)

    def id_scope(self) -> Scope:
        """Return what an id can name: a memory in any state, and for a person any agent's."""
        return self.scope(states=STATES, every_agent=self.actor.is_person)


def open_session(
    runtime: Runtime,
    path: Path,
    actor: Actor = PERSON,
    *,
    fallback: Path | None = None,
    buffers: Buffers = NO_BUFFERS,
    whole_profile: bool = False,
    even_if_off: bool = False,
    environment: Mapping[str, str] = os.environ,
) -> Session:
    """Open the repository around `path`. Outside git, use `fallback`, or else `path` itself."""
    location = locate(path, fallback)
    repository, clone = identify(runtime, location)
    settings = runtime.settings_file.load(repository.id, environment)
    if not (settings.enabled or even_if_off):
        raise SwitchedOff(
            f"superclawd is switched off for {repository.name}; "
            "`superclawd config --repo enabled true` switches it on"
        )
    profile = runtime.profile(settings.profile)
    hand_over(runtime.registry, profile, repository.id)
    return Session(
        runtime=runtime,
        location=location,
        repository=repository,
        clone=clone,
        settings=settings,
        profile=profile,
        actor=actor,
        buffers=buffers,
        whole_profile=whole_profile and actor.is_person,
    )


def _git_user(root: Path) -> str | None:
    import getpass

    email = git.find(root, "config", "user.email") if git.is_installed() else None
    try:
        name = email or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
    return name.encode(errors="replace").decode()
