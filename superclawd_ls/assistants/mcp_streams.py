"""Serving an MCP client that changes its mind about the protocol's version.

A client that gets no answer to `server/discover` in time falls back on `initialize`. The SDK lets
the first request fix the version, so after a slow start it would refuse that client for good.
"""

import asyncio
from typing import Any

from anyio import create_memory_object_stream
from mcp.server.lowlevel import Server


async def run_with_discovery_apart(server: Server[Any], reader: Any, writer: Any) -> None:
    """Serve a client until it leaves, with `server/discover` on a connection of its own."""
    to_discovery, discovery = create_memory_object_stream[Any]()
    to_work, work = create_memory_object_stream[Any]()

    async def route() -> None:
        async with to_discovery, to_work:
            async for item in reader:  # a message, or the error of a line that held none
                method = getattr(getattr(item, "message", None), "method", None)
                await (to_discovery if method == "server/discover" else to_work).send(item)

    options = server.create_initialization_options()
    await asyncio.gather(
        server.run(discovery, writer.clone(), options), server.run(work, writer, options), route()
    )
