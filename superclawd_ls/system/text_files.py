"""Reads text files in UTF-8, UTF-16 or Windows-1252, with any line ending."""

import codecs
import io
import re
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import IMPORTED_FILE_BYTES

_CHUNK_SIZE = 64 * 1024
_MAX_CHAOS = 10.0
# Windows-1252 decodes nearly any bytes. These show that they were UTF-8 or another script's code
# page: a UTF-8 sequence, or five non-ASCII characters in a row that are not a drawn line.
_MOJIBAKE = r"[ÂÃ][\xa0-\xbf]|â€|ï»¿|([^\0-\x7f])(?!.?\1)[^\0-\x7f]{4}"


def read_text(path: Path, limit: int = IMPORTED_FILE_BYTES) -> str:
    """Return the file's text, with `\\n` line endings and no byte order mark."""
    return "".join(read_chunks(path, limit))


def read_chunks(path: Path, limit: int = IMPORTED_FILE_BYTES) -> Iterator[str]:
    """Yield the same text as `read_text`, in pieces of bounded size."""
    try:
        _check_file(path, limit)
        with path.open("rb") as raw:
            for chunk in _decoded(raw, newline=None):
                if "\0" in chunk:
                    raise InvalidInput(f"{path} is a binary file, not text")
                # Concatenated files have byte order marks in the middle too.
                yield chunk.replace("\ufeff", "")
    except FileNotFoundError:
        raise InvalidInput(f"{path} does not exist") from None
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InvalidInput(
            f"{path} is binary, or its encoding is not UTF-8, UTF-16 or Windows-1252 throughout. "
            "Save it as UTF-8."
        ) from None


def decode(data: bytes) -> str:
    """Decode bytes as a file would be, but keep their line endings."""
    try:
        return "".join(_decoded(io.BytesIO(data), newline="")).removeprefix("\ufeff")
    except UnicodeError:
        raise InvalidInput("it is not text in UTF-8") from None


def split_bom(data: bytes) -> tuple[bytes, bytes]:
    """Return UTF-8's byte order mark, if the data starts with it, and the rest."""
    bom = codecs.BOM_UTF8 if data.startswith(codecs.BOM_UTF8) else b""
    return bom, data.removeprefix(bom)


def is_utf8(data: bytes) -> bool:
    return data.decode(errors="replace").encode() == data


def line_ending(line: bytes) -> bytes:
    return line[len(line.rstrip(b"\r\n")) :]


def _check_file(path: Path, limit: int) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise InvalidInput(f"{path} is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput(f"{path} is a pipe or a device, not a file")
    if status.st_size > limit:
        raise InvalidInput(f"{path} is larger than the limit of {limit / 2**20:g} MB")


def _decoded(raw: BinaryIO, newline: str | None) -> Iterator[str]:
    encoding = _encoding_of(raw)
    raw.seek(0)
    with io.TextIOWrapper(raw, encoding, newline=newline) as text:
        while chunk := text.read(_CHUNK_SIZE):
            if encoding == "cp1252" and re.search(_MOJIBAKE, chunk):
                raise UnicodeError("it is not Windows-1252 throughout")
            yield chunk


def _encoding_of(raw: BinaryIO) -> str:
    """Return UTF-8 if all of `raw` is, else the encoding of the first block that is not."""
    block = raw.read(_CHUNK_SIZE)
    if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # Nearly any bytes are valid UTF-16, so it needs evidence: the zero bytes of ASCII characters.
    is_wide = block.count(0) > 1 + len(block) // 40
    utf8 = codecs.getincrementaldecoder("utf-8")()
    with suppress(UnicodeDecodeError):
        while not is_wide:
            utf8.decode(block, final=len(block) < _CHUNK_SIZE)
            if not (block := raw.read(_CHUNK_SIZE)):
                return "utf-8"
    from charset_normalizer import from_bytes  # slow to import, and every hook reads settings

    allowed = ["utf_16_le", "utf_16_be"] if is_wide else ["cp1252"]
    # The default threshold refuses short Swedish or Spanish texts as too odd.
    if best := from_bytes(block, cp_isolation=allowed, threshold=_MAX_CHAOS).best():
        return best.encoding
    raise UnicodeError("its encoding is unknown")
