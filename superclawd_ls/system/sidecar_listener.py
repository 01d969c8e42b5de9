"""The server side of the socket in `sidecar`."""

import os
import socket
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from superclawd_ls.system import folders, sidecar
from superclawd_ls.system.lifetime import at_exit
from superclawd_ls.system.logs import best_effort, log

# Takes the parts of a request, and returns the reply, or None to decline.
Answerer = Callable[[list[bytes]], bytes | None]

_WORKERS = 4
_PEER_SECONDS = 5.0


def listen(home: Path, answer: Answerer) -> Callable[[], str | None]:
    """Answer requests on background threads. If the socket fails, hooks run without a server.

    Return a function that waits for the socket's name, which is None if it could not be opened.
    """
    name: Future[str | None] = Future()
    threading.Thread(target=_serve, args=(home, answer, name), name="sidecar", daemon=True).start()
    return name.result


def _serve(home: Path, answer: Answerer, name: Future[str | None]) -> None:
    try:
        with sidecar.new_socket() as listener:
            name.set_result(_bind(listener, Path(sidecar.folder_in(str(home)))))
            workers = ThreadPoolExecutor(_WORKERS, "sidecar")
            while True:
                with best_effort("greet a hook", ConnectionError):
                    peer, _ = listener.accept()
                    peer.sendall(sidecar.GREETING)
                    workers.submit(_handle, peer, answer)
    except OSError as error:
        log.info("this server cannot answer hooks or share a model: %s", error)
    finally:
        if not name.done():
            name.set_result(None)


def _bind(listener: socket.socket, folder: Path) -> str:
    folders.make_private(folder)
    if not sidecar.is_private(str(folder)):
        raise PermissionError(f"others can open {folder}")
    for name in sidecar.names_in(str(folder)):  # remove the sockets of killed servers
        with sidecar.new_socket() as probe, suppress(TimeoutError):
            sidecar.greets(probe, str(folder), name)
    # Add ".sock" only once it listens, or another server could remove it as dead.
    draft = folder / f"{int(time.time()):x}-{os.urandom(3).hex()}"
    with sidecar.Address(str(folder), draft.name) as address:
        listener.bind(address)
    draft.chmod(0o600)
    listener.listen()
    path = draft.rename(draft.with_suffix(".sock"))
    at_exit(path.unlink)
    return path.name


def _handle(peer: socket.socket, answer: Answerer) -> None:
    try:
        with peer, best_effort("answer a hook", ConnectionError, TimeoutError):
            peer.settimeout(_PEER_SECONDS)
            count, _, parts = sidecar.read_all(peer).partition(b"\0")
            reply = answer(parts.split(b"\0", int(count) - 1)) if count.isdigit() else None
            if reply is not None:
                peer.sendall(sidecar.ANSWERED + reply)
    except Exception:
        log.exception("a request over the socket failed")
