"""The server's end of the socket in `sidecar`."""

import logging
import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from superclawd_ls.system import folders, sidecar
from superclawd_ls.system.lifetime import at_exit

# Takes the parts of a request. None declines it.
Answerer = Callable[[list[bytes]], bytes | None]

_WORKERS = 4
_PEER_SECONDS = 5.0

log = logging.getLogger(__name__)


def listen(home: Path, answer: Answerer) -> None:
    """Serve from other threads until the process ends. Without a socket, hooks work alone."""
    threading.Thread(target=_serve, args=(home, answer), name="sidecar", daemon=True).start()


def _serve(home: Path, answer: Answerer) -> None:
    try:
        with sidecar.new_socket() as listener:
            _bind(listener, Path(sidecar.folder_in(str(home))))
            workers = ThreadPoolExecutor(_WORKERS, "sidecar")
            while True:
                with suppress(ConnectionError):
                    peer, _ = listener.accept()
                    peer.sendall(sidecar.GREETING)
                    workers.submit(_attend, peer, answer)
    except OSError as error:
        log.info("hooks cannot borrow this server's model: %s", error)


def _bind(listener: socket.socket, folder: Path) -> None:
    folders.make_private(folder)
    if not sidecar.is_private(str(folder)):
        raise PermissionError(f"others can open {folder}")
    for name in sidecar.names_in(str(folder)):  # sweeps up after servers that were killed
        with sidecar.new_socket() as probe, suppress(TimeoutError):
            sidecar.greets(probe, str(folder), name)
    # It gets its name once it listens, or another server could take it for a dead one's.
    draft = folder / f"{int(time.time()):x}-{os.urandom(3).hex()}"
    with sidecar.Address(str(folder), draft.name) as address:
        listener.bind(address)
    draft.chmod(0o600)
    listener.listen()
    path = draft.rename(draft.with_suffix(".sock"))
    at_exit(path.unlink)


def _attend(peer: socket.socket, answer: Answerer) -> None:
    try:
        with peer, suppress(ConnectionError, TimeoutError):
            peer.settimeout(_PEER_SECONDS)
            count, _, parts = sidecar.read_all(peer).partition(b"\0")
            reply = answer(parts.split(b"\0", int(count) - 1)) if count.isdigit() else None
            if reply is not None:
                peer.sendall(sidecar.ANSWERED + reply)
    except Exception:
        log.exception("a request over the socket failed")
