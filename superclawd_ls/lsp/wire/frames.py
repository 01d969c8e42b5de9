"""LSP message framing. A wrong Content-Length loses one message, never those after it."""

import re
from collections.abc import Callable, Iterator

_CHUNK = 1 << 16
_HEADER_BYTES = 1024
# A JSON string cannot hold a raw line break, so this never matches inside a valid body.
_HEADER = re.compile(
    rb"(?i)content-length:[ \t]*(\d{1,12})[ \t]*\r?\n(?:[^\r\n]+\r?\n){0,16}?\r?\n"
)


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def read_bodies(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """Yield each message's body. `read(n)` returns up to n bytes, and b'' at the end of input."""
    buffer = bytearray()
    while True:
        while not (header := _HEADER.search(buffer)):
            del buffer[:-_HEADER_BYTES]
            if not (chunk := read(_CHUNK)):
                return
            buffer += chunk
        length = int(header[1])
        del buffer[: header.end()]
        searched = 0
        while not (following := _HEADER.search(buffer, searched)) and len(buffer) < length:
            searched = max(0, len(buffer) - _HEADER_BYTES)
            if not (chunk := read(_CHUNK)):
                return
            buffer += chunk
        end = min(length, following.start()) if following else _end_of_body(buffer, length)
        yield bytes(buffer[:end])
        del buffer[:end]


def _end_of_body(buffer: bytearray, length: int) -> int:
    """Return where the JSON ends, as too large a length may reach into the next header."""
    return max(buffer.rfind(b"}", 0, length), buffer.rfind(b"]", 0, length)) + 1 or length
