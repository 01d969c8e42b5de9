"""Importing only the part of the MCP SDK that a server on stdio uses. Each assistant runs one."""

import importlib
import importlib.util
import sys

from superclawd_ls.system.logs import best_effort

# Their `__init__` only re-exports, which would bring in the clients, HTTP and cryptography.
_PACKAGES = ("mcp", "mcp.server")
_USED = ("mcp.types", "mcp.server.stdio", "mcp.server.lowlevel")


def import_sdk_lightly() -> None:
    """Import the SDK's modules without its packages' re-exports, or nothing if that fails.

    Call this before any other import of the SDK, and import names from their own modules after it.
    """
    if "mcp" in sys.modules:
        return
    from pydantic import BaseModel

    # It has a model for each message of each version of the protocol, and we use a few.
    BaseModel.model_config["defer_build"] = True
    with best_effort("import only part of the MCP SDK", ImportError, AttributeError):
        for name in _PACKAGES:
            if spec := importlib.util.find_spec(name):
                sys.modules[name] = importlib.util.module_from_spec(spec)
        for name in _USED:
            importlib.import_module(name)
        return
    for name in [name for name in sys.modules if name.partition(".")[0] == "mcp"]:
        del sys.modules[name]
