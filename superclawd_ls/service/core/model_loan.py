"""Which server lends a model, and asking it for vectors.

A note beside the sockets names the lender's. It is only a hint: whoever gets no answer there loads
the model, and a server then writes its own name.
"""

import time
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from superclawd_ls.system import sidecar
from superclawd_ls.system.logs import best_effort

EMBED_REQUEST = b"embed"

_ANSWER_SECONDS = 2.0
_SILENCE_SECONDS = 30.0  # for which a lender that did not answer is not asked again
_TURN_SECONDS = 6.0  # whoever is loading the model may be suspended, and a hook waits only 8


class ModelLoan:
    """One model of one release, as the processes of one home share it.

    `own_socket` gives the name of this process's socket, or None if it cannot lend.
    """

    def __init__(
        self, home: Path, name: str, identity: str, own_socket: Callable[[], str | None]
    ) -> None:
        self._model = [part.encode(errors="replace") for part in (name, identity)]
        self._folder = sidecar.folder_in(str(home))
        # The lender checks all three again, so a collision cannot mix vectors.
        key = zlib.crc32(b"\0".join([sidecar.GREETING, *self._model]))
        self._note = Path(self._folder, f"{key:08x}.lender")
        self._own_socket = own_socket
        self._silent_until: dict[str, float] = {}

    def can_lend(self) -> bool:
        return self._own_socket() is not None

    def borrow(self, text: str) -> bytes | None:
        """Return a text's vector from another process, or None if none answers in time."""
        lender = self._lender()
        if lender is None or lender == self._own_socket():
            return None
        if time.monotonic() < self._silent_until.get(lender, 0):
            return None
        request = [EMBED_REQUEST, *self._model, text.encode(errors="replace")]
        # A server keeps what it loads, so it must not take a busy lender for a suspended one.
        patience = _ANSWER_SECONDS if self.can_lend() else sidecar.GREETING_SECONDS
        with best_effort("borrow a server's model", OSError), sidecar.new_socket() as server:
            try:
                if sidecar.greets(server, self._folder, lender, patience):
                    return sidecar.exchange(server, request, _ANSWER_SECONDS)
            except TimeoutError:
                self._silent_until = {lender: time.monotonic() + _SILENCE_SECONDS}
                raise
        return None

    def offer(self) -> None:
        """Name this process as the lender, if it can lend."""
        if (own := self._own_socket()) and own != self._lender():
            with best_effort("offer the model to other processes", OSError):
                self._note.touch(0o600)
                self._note.write_bytes(own.encode())

    @contextmanager
    def turn_to_load(self) -> Iterator[None]:
        """Wait, for a limited time, while another server loads the model. A command does not."""
        with ExitStack() as held:
            if self.can_lend():
                import filelock

                lock = filelock.FileLock(self._note.with_suffix(".lock"), mode=0o600)
                with best_effort("wait for another server to load the model", OSError):
                    held.enter_context(lock.acquire(_TURN_SECONDS))
            yield

    def _lender(self) -> str | None:
        with suppress(OSError):  # nobody has lent it yet
            name = self._note.read_bytes().decode(errors="replace")
            if name in sidecar.names_in(self._folder):
                return name
        return None
