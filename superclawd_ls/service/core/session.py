"""One caller in one repository. Every use case takes a session, and it says what they may see."""

import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.branches import LocalStates
from superclawd_ls.model.errors import InvalidInput, StoreError, SwitchedOff
from superclawd_ls.model.memory import STATES, TIERS, Tier
from superclawd_ls.model.policy import NO_POLICY, Policy
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Repository, Scope
from superclawd_ls.model.settings import Settings
from superclawd_ls.service.core.handover import hand_over
from superclawd_ls.service.core.identity import identify
from superclawd_ls.service.core.nesting import find_location, inner_locations
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.store.profile import Store
from superclawd_ls.system import git
from superclawd_ls.system.locations import Location, key_of_checkout
from superclawd_ls.system.logs import best_effort
from superclawd_ls.system.nested_checkouts import superprojects
from superclawd_ls.system.policy_file import read_policy

if TYPE_CHECKING:  # the hook before a tool call needs none of them
    from superclawd_ls.anchors.checkout import Checkout
    from superclawd_ls.code.worktree import Buffers
    from superclawd_ls.search.embedders import Embedder
    from superclawd_ls.service.core.embedding_model import EmbeddingModel


class Session(Struct, frozen=True, kw_only=True):
    runtime: Runtime
    location: Location
    repository: Repository
    clone: str  # the id of this clone or plain folder, which all its worktrees have
    settings: Settings
    profile: Profile
    actor: Actor
    buffers: "Buffers"
    whole_profile: bool
    policy: Policy = NO_POLICY
    inner: tuple["Session", ...] = ()  # the repositories inside this one, such as its submodules
    outer: tuple["Session", ...] = ()  # its superprojects

    @property
    def store(self) -> Store:
        return self.profile.store

    @property
    def checkout(self) -> "Checkout":
        return self.runtime.checkout(self.location.root)

    @property
    def checkout_key(self) -> str:
        """What the store calls this checkout."""
        return key_of_checkout(self.location.root)

    @property
    def model(self) -> "EmbeddingModel | None":
        return self.runtime.model(self.settings.model)

    @property
    def author(self) -> str | None:
        root, users = self.location.root, self.runtime.git_users
        if not self.settings.author and root not in users:
            with best_effort("ask git who the user is", git.GitError):
                users[root] = _git_user(root)
        return self.settings.author or users.get(root)

    @property
    def asks_for_review(self) -> bool:
        """Whether a team's policy holds back teammates' unapproved captures here."""
        return any(each.policy.share_review for each in (self, *self.inner, *self.outer))

    def has_written(self, record: Record) -> bool:
        """Return whether the memory is the user's own, as one imported from a tracked file is."""
        return record.author == self.author or record.is_by_its_file

    def embedder(self) -> "Embedder | None":
        """Return the embedder, or None. A command waits for its download; a server does not."""
        model = self.model
        return model.embedder(download=not self.runtime.role.has_chores) if model else None

    def holding(self, record: Record) -> "Session":
        """Return the session of the repository, inside or around this one, that a memory is in."""
        for other in (*self.inner, *self.outer):
            if other.repository.id == record.repo:
                start = f"{self.folder_of(other)}/"
                inside = (path for path in self.buffers if path.startswith(start))
                return replace(other, buffers={p[len(start) :]: self.buffers[p] for p in inside})
        return self

    def folder_of(self, other: "Session") -> str | None:
        """Return the path of an inner repository's checkout in this one, or None for any other."""
        root, theirs = self.location.root, other.location.root
        return theirs.relative_to(root).as_posix() if root in theirs.parents else None

    def as_assistant(self) -> "Session":
        """Return this session with an assistant's rights, for a result that is meant for one."""
        return replace(self, actor=Actor("assistant", self.actor.agent), whole_profile=False)

    def alone(self) -> "Session":
        """Return this session without the repositories inside and around it."""
        return replace(self, inner=(), outer=())

    def local_states(self) -> LocalStates:
        """Return the memories that are active on another branch, and not in this checkout.

        It only reads the store, where `follow_edits` records what each checkout has.
        """
        sessions = () if self.whole_profile else (self, *self.inner, *self.outer)
        keys = tuple(each.checkout_key for each in sessions)
        return self.profile.until_changed(
            ("local states", keys),
            lambda: LocalStates(self.store.branches.local_states(keys) if keys else {}),
        )

    def scope(self, tier: Tier | None = None, **narrowing: Any) -> Scope:
        """Return the scope of active memories that apply here. `narrowing` sets its fields."""
        allows_private = all(s.settings.private_memory for s in (self, *self.inner, *self.outer))
        hides_private = not (self.actor.is_person or allows_private)
        tiers = (tier,) if tier else TIERS
        workspace = self.repository.workspace
        asks_for_agents = self.whole_profile or tier == "agent"
        local = self.local_states()
        scope = Scope(
            repo=None if self.whole_profile else self.repository.id,
            workspace=workspace.id if workspace else None,
            inner=_owners(self.inner),
            outer=_owners(self.outer),
            tiers=tuple(each for each in tiers if not (hides_private and each == "private")),
            agent=self.actor.agent,
            every_agent=asks_for_agents and self.actor == PERSON,
            only_approved=self.asks_for_review,
            retired_here=local.retired,
            superseded_here=local.superseded,
        )
        return replace(scope, **narrowing)

    def review_scope(self, tier: Tier | None = None, **narrowing: Any) -> Scope:
        """Return `scope`, widened to every agent's memories for a person who names no agent."""
        return self._widened(self.scope(tier, every_agent=self.actor == PERSON, **narrowing))

    def id_scope(self, **narrowing: Any) -> Scope:
        """Return what an id can name: a memory in any state, and for a person any agent's."""
        scope = self.scope(states=STATES, every_agent=self.actor.is_person)
        return self._widened(replace(scope, **narrowing))

    def _widened(self, scope: Scope) -> Scope:
        """Let a person see what is held back for their approval."""
        return replace(scope, only_approved=False) if self.actor.is_person else scope


def open_session(
    runtime: Runtime,
    path: Path,
    actor: Actor = PERSON,
    *,
    fallback: Path | None = None,
    buffers: "Buffers" = MappingProxyType({}),
    whole_profile: bool = False,
    even_if_off: bool = False,
    environment: Mapping[str, str] = os.environ,
) -> Session:
    """Open the repository around `path`. Outside any, use `fallback`, or else `path` itself."""
    location = find_location(runtime, path, fallback)
    repository, clone = identify(runtime, location)
    settings = runtime.settings_file.load(repository.id, environment)
    if not (settings.enabled or even_if_off):
        raise SwitchedOff(
            f"superclawd is switched off for {repository.name}; "
            "`superclawd config --repo enabled true` switches it on"
        )
    profile = runtime.profile(settings.profile)
    hand_over(runtime.registry, profile, repository.id)
    session = Session(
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
    inner = _open_others(session, inner_locations(runtime, location), environment)
    outer = _open_others(session, superprojects(location), environment)
    return under_policy(replace(session, inner=inner, outer=outer))


def under_policy(session: Session) -> Session:
    """Return the session bound by its checkout's policy, and by the one last seen in commits."""
    policy = read_policy(session.location.root)
    if session.store.policy.asks_for_review(session.clone):
        policy = replace(policy, share_review=True)
    if policy.problem:
        session.runtime.warn_once(policy.problem)
    if policy.share_review:
        session = replace(session, settings=replace(session.settings, share_review=True))
    return replace(session, policy=policy)


def _open_others(
    session: Session, locations: Iterable[Location], environment: Mapping[str, str]
) -> tuple[Session, ...]:
    """Open one session for each other repository that is switched on and uses the same profile."""
    runtime, opened = session.runtime, {session.repository.id: session}
    for location in locations:
        with best_effort("open a nested repository", git.GitError, StoreError, InvalidInput):
            repository, clone = identify(runtime, location)
            settings = runtime.settings_file.load(repository.id, environment)
            applies = settings.enabled and settings.profile == session.settings.profile
            if applies and repository.id not in opened:
                hand_over(runtime.registry, session.profile, repository.id)
                opened[repository.id] = replace(
                    session,
                    location=location,
                    repository=repository,
                    clone=clone,
                    settings=settings,
                )
    return tuple(map(under_policy, list(opened.values())[1:]))


def _owners(sessions: Iterable[Session]) -> tuple[str, ...]:
    repositories = [each.repository for each in sessions]
    workspaces = {each.workspace.id for each in repositories if each.workspace}
    return (*(each.id for each in repositories), *sorted(workspaces))


def _git_user(root: Path) -> str | None:
    import getpass

    email = git.find(root, "config", "user.email") if git.is_installed() else None
    try:
        name = email or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return None
    return name.encode(errors="replace").decode()
