"""Asking an MCP client for its project, as some start the user's servers in the home folder."""

from pathlib import Path
from urllib.parse import urlsplit

import msgspec

from superclawd_ls.assistants.mcp.connection import Connection
from superclawd_ls.system.logs import best_effort

_SECONDS = 5.0


class _Root(msgspec.Struct):
    uri: str


class _Roots(msgspec.Struct):
    roots: list[_Root]


def project_by_roots(client: Connection, started_in: Path) -> Path:
    """Return the client's first root, unless it has none or `started_in` is in one."""
    from urllib.request import url2pathname  # it loads the HTTP and TLS libraries

    folders: list[Path] = []
    with best_effort("ask the client for its roots", OSError, ValueError, msgspec.DecodeError):
        roots = msgspec.convert(client.request("roots/list", _SECONDS), _Roots).roots
        uris = (urlsplit(root.uri) for root in roots)
        paths = (Path(url2pathname(uri.path)) for uri in uris if uri.scheme == "file")
        folders = [path.resolve() for path in paths if path.is_dir()]
    is_inside = any(started_in.resolve().is_relative_to(each) for each in folders)
    return started_in if is_inside or not folders else folders[0]
