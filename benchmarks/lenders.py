"""Starting a server that lends its model, and checking what its borrowers saved."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from benchmarks.mcp_client import McpClient
from superclawd_ls.store.profile import Store
from superclawd_ls.system import folders, sidecar

_LENDS_WITHIN_SECONDS = 120
_WITHOUT_VECTOR = "SELECT text FROM memories WHERE key NOT IN (SELECT memory FROM vectors)"


def has_model() -> bool:
    return os.environ.get("SUPERCLAWD_MODEL") != "none"


def lenders(home: Path) -> set[str]:
    """The sockets of the servers that are named as a model's lender."""
    return {note.read_text() for note in Path(sidecar.folder_in(str(home))).glob("*.lender")} - {""}


def start_lender(command: Sequence[str], root: Path, home: Path) -> McpClient:
    """No other server may be running."""
    earlier, deadline = lenders(home), time.monotonic() + _LENDS_WITHIN_SECONDS
    server = McpClient(command, root)
    while not lenders(home) - earlier:
        if time.monotonic() > deadline:
            sys.exit("the server did not lend its model")
        server.call("recall", query="anything")
        time.sleep(0.1)
    return server


def without_vectors(home: Path) -> list[str]:
    store = Store(folders.profile_folder(home, "default"))
    with closing(store.connection):
        return [f"no vector: {text}" for text in store.column(_WITHOUT_VECTOR)]
