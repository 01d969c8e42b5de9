"""Asking a running server of ours, over a socket in a folder that only the user can open.

Every hook loads this, so it uses only what Python has loaded already, and `socket`.
"""
# ruff: noqa: PTH100, PTH108, PTH111, PTH118, PTH208

import os
import socket
import sys

from superclawd_ls import __version__

GREETING = f"superclawd {__version__}\n".encode()
ANSWERED = b"+"

_GREETING_SECONDS = 0.25
_SERVERS_TRIED = 3
_ADDRESS_BYTES = 100


def usual_home() -> str:
    """The same as `folders.home`, without the cost of importing pathlib and platformdirs."""
    if chosen := os.environ.get("SUPERCLAWD_HOME"):
        return os.path.abspath(os.path.expanduser(chosen))
    usual = "~/Library/Application Support" if sys.platform == "darwin" else "~/.local/share"
    data = os.environ.get("XDG_DATA_HOME", "").strip() or os.path.expanduser(usual)
    return os.path.join(data, "superclawd")


def folder_in(home: str) -> str:
    return os.path.join(home, "sockets")


def ask(home: str, request: list[bytes], seconds: float) -> bytes | None:
    """None if no server takes it on. Only the request's last part may hold a NUL.

    Raises TimeoutError if one took it on and gave no answer in time.
    """
    folder, silent = folder_in(home), 0
    for name in names_in(folder):
        with new_socket() as server:
            try:
                if not greets(server, folder, name):
                    continue
            except TimeoutError:  # stopped, say with its editor by Ctrl-Z
                if (silent := silent + 1) == _SERVERS_TRIED:
                    return None
                continue
            if (reply := _exchange(server, request, seconds)).startswith(ANSWERED):
                return reply[len(ANSWERED) :]
    return None


def new_socket() -> socket.socket:
    if sys.platform == "win32":
        raise OSError("Python has no Unix sockets on Windows")
    return socket.socket(socket.AF_UNIX)


def names_in(folder: str) -> list[str]:
    """Newest first. Empty, if anyone else could have put a socket there."""
    try:
        if is_private(folder):
            return sorted((n for n in os.listdir(folder) if n.endswith(".sock")), reverse=True)
    except OSError:
        pass
    return []


def is_private(folder: str) -> bool:
    if sys.platform == "win32":  # where a mode says nothing about other users
        return False
    status = os.lstat(folder)
    return status.st_uid == os.getuid() and not status.st_mode & 0o077


def greets(server: socket.socket, folder: str, name: str) -> bool:
    """Connect. A socket whose server is gone is removed."""
    server.settimeout(_GREETING_SECONDS)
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


def read_all(peer: socket.socket) -> bytes:
    return b"".join(iter(lambda: peer.recv(1 << 16), b""))


def _exchange(server: socket.socket, request: list[bytes], seconds: float) -> bytes:
    server.settimeout(seconds)
    try:
        server.sendall(b"%d\0" % len(request) + b"\0".join(request))
        server.shutdown(socket.SHUT_WR)
        return read_all(server)
    except ConnectionError:
        return b""


class Address:
    """A socket's address is short. On Linux, a long folder is named by a descriptor instead."""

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
