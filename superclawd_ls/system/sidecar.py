"""The client side of the private Unix socket on which our running servers answer hooks.

Every hook loads this, so it imports only what Python has already loaded, until there is a server.
"""
# ruff: noqa: PTH100, PTH108, PTH111, PTH118, PTH208

import os
import sys

from superclawd_ls import __version__

TYPE_CHECKING = False  # importing `typing` for this would double a hook's time
if TYPE_CHECKING:
    from socket import socket

GREETING = f"superclawd {__version__}\n".encode()
GREETING_SECONDS = 0.25
ANSWERED = b"+"

_SERVERS_TRIED = 3
_ADDRESS_BYTES = 100


def usual_home() -> str:
    """Return `folders.home()`, without the cost of importing pathlib and platformdirs."""
    if chosen := os.environ.get("SUPERCLAWD_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    data = os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.join(data, "superclawd")


def folder_in(home: str) -> str:
    return os.path.join(home, "sockets")


def ask(home: str, request: list[bytes], seconds: float) -> bytes | None:
    """Send a request to a running server. Return its reply, or None if no server accepts it.

    Only the request's last part may hold a NUL. Raises TimeoutError if a server accepts it but does
    not answer in time.
    """
    folder, silent = folder_in(home), 0
    for name in names_in(folder):
        with new_socket() as server:
            try:
                if not greets(server, folder, name):
                    continue
            except TimeoutError:  # it may be suspended, as by Ctrl-Z in its editor
                if (silent := silent + 1) == _SERVERS_TRIED:
                    return None
                continue
            if (reply := exchange(server, request, seconds)) is not None:
                return reply
    return None


def new_socket() -> "socket":
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows")
    import socket

    return socket.socket(socket.AF_UNIX)


def names_in(folder: str) -> list[str]:
    """Return the sockets' names, newest first, or none if other users can access the folder."""
    try:
        if is_private(folder):
            return sorted((n for n in os.listdir(folder) if n.endswith(".sock")), reverse=True)
    except OSError:
        pass
    return []


def is_private(folder: str) -> bool:
    if sys.platform == "win32":  # file modes say nothing about other users there
        return False
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def greets(server: "socket", folder: str, name: str, seconds: float = GREETING_SECONDS) -> bool:
    """Connect, and return whether a server of our version answers. Remove a dead socket."""
    server.settimeout(seconds)
    try:
        try:
            with Address(folder, name) as address:
                server.connect(address)
        except ConnectionRefusedError:
            os.unlink(os.path.join(folder, name))
            return False
        return server.recv(len(GREETING) + 1) == GREETING
    except TimeoutError:
        raise
    except OSError:
        return False


def read_all(peer: "socket") -> bytes:
    return b"".join(iter(lambda: peer.recv(1 << 16), b""))


def exchange(server: "socket", request: list[bytes], seconds: float) -> bytes | None:
    """Return the reply of a server that has greeted us, or None if it declines or has gone."""
    from socket import SHUT_WR

    server.settimeout(seconds)
    try:
        server.sendall(b"%d\0" % len(request) + b"\0".join(request))
        server.shutdown(SHUT_WR)
        reply = read_all(server)
    except ConnectionError:
        return None
    return reply[len(ANSWERED) :] if reply.startswith(ANSWERED) else None


class Address:
    """A context manager that gives a socket's address.

    Addresses have a length limit, so on Linux a long path goes through /proc/self/fd.
    """

    def __init__(self, folder: str, name: str) -> None:
        self._folder, self._name = folder, name
        self._descriptor: int | None = None

    def __enter__(self) -> str:
        path = os.path.join(self._folder, self._name)
        if len(os.fsencode(path)) <= _ADDRESS_BYTES or sys.platform != "linux":
            return path
        self._descriptor = os.open(self._folder, os.O_RDONLY)
        return f"/proc/self/fd/{self._descriptor}/{self._name}"

    def __exit__(self, *failure: object) -> None:
        if self._descriptor is not None:
            os.close(self._descriptor)
