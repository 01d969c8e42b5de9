"""The embedding model of this process. Its absence costs search by meaning and nothing else."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Progress
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.model_sources import ModelSource

EMBED_REQUEST = b"embed"

_RETRY_SECONDS = 300
_LENDER_SECONDS = 2.0
_BORROWED_TEXTS = 100  # bulk work is the command's own, and not for an editor's server


class EmbeddingModel:
    """With `lenders`, the home of running servers, it first tries a model that they have loaded."""

    def __init__(
        self,
        name: str,
        source: ModelSource,
        progress: Progress,
        warn: Callable[[str], None],
        lenders: Path | None = None,
    ) -> None:
        self.name = name
        self.identity = source.identity
        self.problem: str | None = None
        self._source = source
        self._progress = progress
        self._warn = warn
        self._lenders = lenders
        self._embedder: Embedder | None = None
        self._failed_at: float | None = None
        self._loading = threading.Lock()

    @property
    def loaded(self) -> Embedder | None:
        return self._embedder

    def is_present(self) -> bool:
        return self._embedder is not None or self._source.is_present()

    def embedder(self, *, download: bool) -> Embedder | None:
        """Loads the model if need be. None when it cannot be had just now."""
        if self._embedder is None and self._lenders and self._borrow(self._lenders, ""):
            self._embedder = _Borrowed(partial(self._borrow, self._lenders), self._source.load)
        if self._embedder is None and not self._is_resting():
            if download and not self._source.is_present():
                self._attempt(lambda: self._source.fetch(self._progress))
            with self._loading:
                if self._embedder is None and not self._is_resting() and self.is_present():
                    self._attempt(self._load)
        return self._embedder

    def lent_vector(self, identity: str, text: str) -> bytes | None:
        """For another process. Nothing is loaded on its behalf."""
        embedder = self._embedder
        return embedder.embed(text) if embedder and identity == self.identity else None

    def _borrow(self, home: Path, text: str) -> bytes | None:
        from superclawd_ls.system import sidecar

        parts = (part.encode(errors="replace") for part in (self.name, self.identity, text))
        with suppress(TimeoutError):
            return sidecar.ask(str(home), [EMBED_REQUEST, *parts], _LENDER_SECONDS)
        return None

    def _load(self) -> None:
        self._embedder = self._source.load()
        self.problem = None

    def _is_resting(self) -> bool:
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
