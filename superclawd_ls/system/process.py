"""Setting up a process of ours, before any library is loaded."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO


def keep_libraries_small() -> None:
    """Our vectors are too few to gain from more threads, and idle ones cost memory and battery."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"


@contextmanager
def loading_code() -> Iterator[None]:
    """Modules are never garbage, and searching them for some slows both the start and the exit."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def take_stdio() -> tuple[BinaryIO, BinaryIO]:
    """Keep stdin and stdout for a protocol, out of reach of a stray print or a child process."""
    stdin, stdout = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    os.dup2(2, 1)
    return stdin, stdout
