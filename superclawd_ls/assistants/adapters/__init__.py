"""One adapter for each client: how to read its events, how to reply, and what `setup` writes.

Each is the `ADAPTER` of the module with the client's name, which is imported only when needed.
"""

from collections.abc import Mapping
from importlib import import_module

from superclawd_ls.assistants.adapters.base import Adapter
from superclawd_ls.assistants.events import Fields
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.clients import CLIENTS


def adapter_for(client: str) -> Adapter:
    if client not in CLIENTS:
        raise InvalidInput(f"there is no client {client!r}; the clients are {', '.join(CLIENTS)}")
    adapter: Adapter = import_module(f"{__name__}.{client.replace('-', '_')}").ADAPTER
    return adapter


def sender_of(fields: Fields, client: str, variables: Mapping[str, str]) -> str:
    """Return the client that sent an event to the hook of `client`, as some load others' hooks."""
    others = adapter_for(client).also_run_by
    return next((name for name in others if adapter_for(name).has_sent(fields, variables)), client)
