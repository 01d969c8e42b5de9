"""What one process keeps open between requests. Safe to share between threads."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from superclawd_ls.model.progress import Progress, no_progress
from superclawd_ls.service.core.profile import Profile
from superclawd_ls.store.backups import BackedUpDatabase
from superclawd_ls.store.database import wait_at_most
from superclawd_ls.store.registry import Registry
from superclawd_ls.system import folders
from superclawd_ls.system.settings_file import SettingsFile

if TYPE_CHECKING:  # the hook before a tool call needs neither
    from superclawd_ls.anchors.checkout import Checkout
    from superclawd_ls.service.core.embedding_model import EmbeddingModel


class Role(NamedTuple):
    """How a process trades its start-up time against the speed of later requests."""

    has_chores: bool  # background threads download, embed, back up and update the graph
    keeps_model_loaded: bool  # its own or another server's; a command borrows only a few vectors
    caches_vectors: bool
    builds_graph_in_worker: bool  # so that the memory which a build takes is given back


SERVER = Role(
    has_chores=True, keeps_model_loaded=True, caches_vectors=True, builds_graph_in_worker=True
)
COMMAND = Role(
    has_chores=False, keeps_model_loaded=False, caches_vectors=False, builds_graph_in_worker=False
)


class Runtime:
    def __init__(
        self,
        *,
        role: Role = COMMAND,
        progress: Progress = no_progress,
        warn: Callable[[str], None] = lambda message: None,
        home: Path | None = None,
    ) -> None:
        self.role = role
        self.progress = progress
        self.warn = warn
        self.home = home or folders.home()
        self.settings_file = SettingsFile(self.home)
        self._registry: Registry | None = None
        self._profiles: dict[str, Profile] = {}
        self._checkouts: dict[Path, Checkout] = {}
        self._models: dict[str, EmbeddingModel | None] = {}
        self.git_users: dict[Path, str | None] = {}  # by checkout
        # Gives the name of the socket on which this process lends its model, if there is one.
        self.own_socket: Callable[[], str | None] = lambda: None
        self._warnings: set[str] = set()
        self._opening = threading.Lock()

    def warn_once(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings.add(message)
            self.warn(message)

    @property
    def registry(self) -> Registry:
        with self._opening:
            if self._registry is None or self._registry.was_replaced():
                if former := self._registry:
                    self._registry = None
                    former.rescue()
                self._registry = Registry(self.home)
            return self._registry

    def profile(self, name: str) -> Profile:
        with self._opening:
            profile = self._profiles.get(name)
            if profile is None or profile.store.was_replaced():
                if former := self._profiles.pop(name, None):
                    former.store.rescue()
                profile = Profile(name, folders.profile_folder(self.home, name))
                self._profiles[name] = profile
                if profile.store.high_water_mark.lost_changes():
                    self.warn("The store has gone back in time; run `superclawd doctor`.")
            return profile

    def limit_lock_wait(self, seconds: float) -> None:
        """Make the calling thread give up on a locked database after this long."""
        wait_at_most(seconds)

    def open_profiles(self) -> list[Profile]:
        with self._opening:
            return list(self._profiles.values())

    def open_databases(self) -> list[BackedUpDatabase]:
        with self._opening:
            stores = [profile.store for profile in self._profiles.values()]
            return [*([self._registry] if self._registry else []), *stores]

    def checkout(self, root: Path) -> "Checkout":
        from superclawd_ls.anchors.checkout import Checkout

        with self._opening:
            if root not in self._checkouts:
                self._checkouts[root] = Checkout(root)
            return self._checkouts[root]

    def only_model(self) -> "EmbeddingModel | None":
        """Return the model that every session so far has used, if there is just one."""
        with self._opening:
            return next(iter(self._models.values())) if len(self._models) == 1 else None

    def model(self, setting: str) -> "EmbeddingModel | None":
        """Return the model that a setting names, still unloaded, or None for keywords only."""
        from superclawd_ls.search.model_sources import source_for
        from superclawd_ls.service.core.embedding_model import EmbeddingModel
        from superclawd_ls.service.core.model_loan import ModelLoan

        with self._opening:
            if setting not in self._models:
                model = None
                if source := source_for(setting):
                    loan = ModelLoan(self.home, setting, source.identity, lambda: self.own_socket())
                    in_server = self.role.keeps_model_loaded
                    model = EmbeddingModel(
                        setting, source, self.progress, self.warn, loan, in_server=in_server
                    )
                self._models[setting] = model
            return self._models[setting]
