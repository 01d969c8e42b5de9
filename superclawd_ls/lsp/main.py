"""The program `superclawd-ls`: the language server, on stdio."""

import argparse
import asyncio
import gc
import logging
import os
import signal
import threading
from functools import partial
from typing import BinaryIO, NoReturn

from superclawd_ls import __version__
from superclawd_ls.lsp.wire.frames import read_bodies
from superclawd_ls.system.lifetime import exit_now, exit_with_parent
from superclawd_ls.system.logs import start_logging
from superclawd_ls.system.process import (
    keep_heap_small,
    keep_libraries_small,
    open_closed_streams,
    take_stdio,
)

_GRACE_SECONDS = 2.0

_ALLOCATIONS_PER_COLLECTION = 20_000  # by default, one keystroke would start dozens


def main() -> None:
    open_closed_streams()
    parser = argparse.ArgumentParser(
        prog="superclawd-ls", description="Memory for a codebase, as a language server on stdio."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--stdio", action="store_true", help="the only transport, and the default")
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)
    parser.parse_args()
    keep_heap_small()
    exit_with_parent()
    keep_libraries_small()
    start_logging("info")
    logging.getLogger("pygls").setLevel(logging.CRITICAL)  # it logs whole messages, secrets and all
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    asyncio.run(_serve(*take_stdio()))


async def _serve(stdin: BinaryIO, stdout: BinaryIO) -> NoReturn:
    gc.disable()  # lsprotocol builds thousands of classes, and none of them is garbage
    from pygls.io_ import StdoutWriter

    from superclawd_ls.lsp.assembly import assemble

    loop = asyncio.get_running_loop()
    protocol = assemble(loop).protocol
    protocol.set_writer(StdoutWriter(stdout))
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    gc.enable()

    bodies: asyncio.Queue[bytes | None] = asyncio.Queue()

    def listen() -> None:
        try:
            for body in read_bodies(partial(os.read, stdin.fileno())):
                loop.call_soon_threadsafe(bodies.put_nowait, body)
        finally:
            loop.call_soon_threadsafe(bodies.put_nowait, None)

    threading.Thread(target=listen, name="stdin", daemon=True).start()
    while protocol.exit_code is None and (body := await bodies.get()) is not None:
        protocol.receive(body)
    await protocol.finish_requests(_GRACE_SECONDS)
    # Exit without waiting for busy threads or their tasks: every acknowledged write is on disk.
    exit_now(protocol.exit_code or 0)


if __name__ == "__main__":
    main()
