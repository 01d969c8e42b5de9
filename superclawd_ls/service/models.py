"""The embedding model of this process. Its absence costs search by meaning and nothing else."""

import threading
import time
from collections.abc import Callable

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Progress
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.model_sources import ModelSource

_RETRY_SECONDS = 300


class Model:
    def __init__(
        self, name: str, source: ModelSource, progress: Progress, warn: Callable[[str], None]
    ) -> None:
        self.name = name
        self.identity = source.identity
        self.problem: str | None = None
        self._source = source
        self._progress = progress
        self._warn = warn
        self._embedder: Embedder | None = None
        self._failed_at: float | None = None
        self._loading = threading.Lock()

    def is_present(self) -> bool:
        return self._embedder is not None or self._source.is_present()

    def is_loaded(self) -> bool:
        return self._embedder is not None

    def embedder(self, *, download: bool) -> Embedder | None:
        """Loads the model if need be. None when it cannot be had just now."""
        if self._embedder is None and not self._is_resting():
            if download and not self._source.is_present():
                self._attempt(lambda: self._source.fetch(self._progress))
            with self._loading:
                if self._embedder is None and not self._is_resting() and self.is_present():
                    self._attempt(self._load)
        return self._embedder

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


def _first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
