"""This process's embedding model. Without it, everything works but search by meaning."""

import threading
import time
from collections.abc import Callable
from functools import partial

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Progress
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.search.model_sources import ModelDamaged, ModelSource
from superclawd_ls.service.core.model_loan import ModelLoan
from superclawd_ls.system import second_thread
from superclawd_ls.system.process import release_freed_memory

_RETRY_SECONDS = 300
_BORROWED_TEXTS = 100  # past this a command loads its own model, to spare the server

PendingVector = Callable[[], bytes]  # waits for the vector


class EmbeddingModel:
    """Borrows a running server's copy of a model, or else loads one on demand."""

    def __init__(
        self,
        name: str,
        source: ModelSource,
        progress: Progress,
        warn: Callable[[str], None],
        loan: ModelLoan,
        *,
        in_server: bool,
    ) -> None:
        self.name = name
        self.identity = source.identity
        self.problem: str | None = None
        self.is_ready = False  # it is loaded, or was lent when last asked for
        self._source = source
        self._progress = progress
        self._warn = warn
        self._loan = loan
        self._in_server = in_server
        self._own: Embedder | None = None
        self._expected: dict[str, PendingVector] = {}  # at most one
        self._borrowed = 0
        self._was_damaged = False
        self._failed_at: float | None = None
        self._loading = threading.Lock()
        self._lending = threading.Lock()

    def is_present(self) -> bool:
        return self.is_ready or self._source.is_present()

    def embedder(self, *, download: bool) -> Embedder | None:
        """Return the embedder, loading it if need be, or None if it is not available now."""
        if not self.is_ready and not self._borrow(""):
            if download and not self._failed_recently() and not self._source.is_present():
                self._attempt(lambda: self._source.fetch(self._progress))
            self._load_unless_lent("")
        return self if self.is_ready else None

    def embed(self, text: str) -> bytes:
        """Return a text's vector, and load the model first if its lender has gone.

        Raises ModelUnavailable if it cannot be loaded then.
        """
        if (own := self._own) is None:
            if vector := self._borrow(text) or self._load_unless_lent(text):
                return vector
            if (own := self._own) is None:
                raise ModelUnavailable(self.problem or f"the model {self.name} is no longer here")
        return own.embed(text)

    def expect(self, text: str) -> None:
        """Begin on a text that `start_embedding` is about to be given, if the model is ready."""
        if self.is_ready:
            self._expected = {text: self.start_embedding(text)}

    def start_embedding(self, text: str) -> PendingVector:
        """Embed a text on the second thread."""
        return self._expected.pop(text, None) or second_thread.start(partial(self.embed, text))

    def keep_one_copy(self) -> None:
        """Take over from a lender that has gone, or unload the model if another has taken over."""
        if self._borrow(""):
            if self._own:
                self._own = None
                release_freed_memory()
        elif self._own:
            self._loan.offer()
        else:
            self._load_unless_lent("")

    def discard_if_damaged(self) -> bool:
        """Delete the model's files if their checksums are wrong, and return whether they were."""
        if is_damaged := self._source.discard_if_damaged():
            self._own, self.is_ready, self._was_damaged = None, False, True
        return is_damaged

    def lent_vector(self, identity: str, text: str) -> bytes | None:
        """Embed a text for another process, if the same model is already loaded here."""
        if (own := self._own) is None or identity != self.identity:
            return None
        with self._lending:  # all borrowers together get one core, and our own work never waits
            return own.embed(text)

    def _borrow(self, text: str) -> bytes | None:
        self._borrowed += 1
        allowed = self._loan.can_lend() if self._in_server else self._borrowed <= _BORROWED_TEXTS
        if not allowed or self._was_damaged:  # the lender's copy may be damaged too
            return None
        if vector := self._loan.borrow(text):
            self.is_ready, self.problem = True, None
        return vector

    def _load_unless_lent(self, text: str) -> bytes | None:
        """Load the model if it can be. If a server was quicker, return its vector instead."""
        with self._loading:
            if self._own is None and not self._failed_recently() and self._source.is_present():
                with self._loan.turn_to_load():
                    if vector := self._borrow(text):
                        return vector
                    self._attempt(self._load)
            self.is_ready = self._own is not None
        return None

    def _load(self) -> None:
        # A command cannot spare the time for this, but a server keeps and lends what it loads.
        if (self._in_server or self._was_damaged) and self._source.discard_if_damaged():
            raise ModelDamaged
        self._own = self._source.load()
        self.problem = None
        self._loan.offer()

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


def _first_line(error: Exception) -> str:
    return next(iter(str(error).strip().splitlines()), type(error).__name__).rstrip(".")
