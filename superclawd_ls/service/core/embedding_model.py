"""This process's embedding model. Without it, everything works but search by meaning."""

import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Progress
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.model_sources import ModelSource
from superclawd_ls.system.logs import best_effort

EMBED_REQUEST = b"embed"

_RETRY_SECONDS = 300
_SERVER_SECONDS = 2.0
_BORROWED_TEXTS = 100  # past this a command loads its own model, to spare the server


class EmbeddingModel:
    """Loads a model on demand. Given `servers_home`, it first tries a running server's copy."""

    def __init__(
        self,
        name: str,
        source: ModelSource,
        progress: Progress,
        warn: Callable[[str], None],
        servers_home: Path | None = None,
    ) -> None:
        self.name = name
        self.identity = source.identity
        self.problem: str | None = None
        self._source = source
        self._progress = progress
        self._warn = warn
        self._servers_home = servers_home
        self.loaded: Embedder | None = None
        self._failed_at: float | None = None
        self._loading = threading.Lock()

    def is_present(self) -> bool:
        return self.loaded is not None or self._source.is_present()

    def embedder(self, *, download: bool) -> Embedder | None:
        """Return the embedder, loading it if need be, or None if it is not available now."""
        if self.loaded is None and self._servers_home and self._borrow(self._servers_home, ""):
            self.loaded = _Borrowed(partial(self._borrow, self._servers_home), self._source.load)
        if self.loaded is None and not self._failed_recently():
            if download and not self._source.is_present():
                self._attempt(lambda: self._source.fetch(self._progress))
            with self._loading:
                if self.loaded is None and not self._failed_recently() and self.is_present():
                    self._attempt(self._load)
        return self.loaded

    def discard_if_damaged(self) -> bool:
        """Delete the model's files if their checksums are wrong, and return whether they were."""
        if is_damaged := self._source.discard_if_damaged():
            self.loaded = self._servers_home = None  # a server's copy may be damaged too
        return is_damaged

    def lent_vector(self, identity: str, text: str) -> bytes | None:
        """Embed a text for another process, if the same model is already loaded here."""
        embedder = self.loaded
        return embedder.embed(text) if embedder and identity == self.identity else None

    def _borrow(self, home: Path, text: str) -> bytes | None:
        from superclawd_ls.system import sidecar

        parts = (part.encode(errors="replace") for part in (self.name, self.identity, text))
        with best_effort("borrow a server's model", TimeoutError):
            return sidecar.ask(str(home), [EMBED_REQUEST, *parts], _SERVER_SECONDS)
        return None

    def _load(self) -> None:
        # A command cannot spare the time for this, but a server keeps and lends what it loads.
        if self._servers_home is None and self._source.discard_if_damaged():
            raise ModelUnavailable("its files were damaged, and will be fetched again")
        self.loaded = self._source.load()
        self.problem = None

    def _failed_recently(self) -> bool:
        return self._failed_at is not None and time.monotonic() - self._failed_at < _RETRY_SECONDS

    def _attempt(self, step: Callable[[], None]) -> None:
        try:
            step()
        except Exception as error:  # a download or a native library can fail in any way
            cause = str(error) if isinstance(error, ModelUnavailable) else _first_line(error)
            problem = f"the model {self.name} cannot be used: {cause}"
            if problem != self.problem:
                self._warn(f"Searching by keyword only, as {problem}.")
            self.problem, self._failed_at = problem, time.monotonic()


class _Borrowed:
    def __init__(self, borrow: Callable[[str], bytes | None], load: Callable[[], Embedder]) -> None:
        self._borrow = borrow
        self._load = load
        self._borrowed = 0
        self._own: Embedder | None = None
        self._loading = threading.Lock()  # an import embeds on several threads

    def embed(self, text: str) -> bytes:
        if self._own is None:
            self._borrowed += 1
            if self._borrowed <= _BORROWED_TEXTS and (vector := self._borrow(text)):
                return vector
            with self._loading:
                self._own = self._own or self._load()
        return self._own.embed(text)


def _first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
