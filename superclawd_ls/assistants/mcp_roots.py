"""Asking an MCP client for its project, as some start the user's servers in the home folder."""

import asyncio
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from mcp import types
from mcp.shared.exceptions import MCPError

from superclawd_ls.system.logs import best_effort

_SECONDS = 5.0


async def project_by_roots(session: Any, started_in: Path) -> Path:
    """Return the client's first root, unless it has none or `started_in` is in one."""
    folders: list[Path] = []
    capabilities = session.client_capabilities
    if capabilities and capabilities.roots is not None and session.can_send_request:
        with best_effort("ask the client for its roots", MCPError, TimeoutError, ValueError):
            asked = session.send_request(types.ListRootsRequest(), types.ListRootsResult)
            roots = (await asyncio.wait_for(asked, _SECONDS)).roots
            uris = (urlsplit(str(root.uri)) for root in roots)
            paths = (Path(url2pathname(uri.path)) for uri in uris if uri.scheme == "file")
            folders = [path.resolve() for path in paths if path.is_dir()]
    is_inside = any(started_in.resolve().is_relative_to(each) for each in folders)
    return started_in if is_inside or not folders else folders[0]
