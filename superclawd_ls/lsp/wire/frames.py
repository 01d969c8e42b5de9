"""The protocol's framing. A wrong header costs one message, never the ones after it."""

import re
from collections.abc import Callable, Iterator

_CHUNK = 1 << 16
_HEADER_BYTES = 1024
# JSON holds no raw line break after such a header, so this never matches inside a sound body.
_HEADER = re.compile(rb"(?i)content-length:[ \t]*(\d{1,12})[ \t]*\r?\n(?:[^\r\n]+\r?\n)*?\r?\n")


def frame(body: bytes) -> bytes:
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def read_bodies(read: Callable[[int], bytes]) -> Iterator[bytes]:
    """`read` returns what is there, up to so many bytes, and nothing at the end of input."""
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
    """A length that is too great may end inside the next header, of which only a part is here."""
    return max(buffer.rfind(b"}", 0, length), buffer.rfind(b"]", 0, length)) + 1 or length
