"""Reading text files as people save them: UTF-8, UTF-16 or Windows-1252, with any line ending."""

import codecs
import io
import stat
from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.limits import IMPORTED_FILE_BYTES

_CHUNK_CHARS = 64 * 1024
_SAMPLE_BYTES = 4096
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # first, as it starts with UTF-16's mark
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_WINDOWS_FALLBACK = "superclawd-windows-1252"
_FOREIGN_RUN = 5


def read_text(path: Path, limit: int = IMPORTED_FILE_BYTES) -> str:
    """The whole file, with `\\n` line endings and no byte order mark."""
    return "".join(read_chunks(path, limit))


def read_chunks(path: Path, limit: int = IMPORTED_FILE_BYTES) -> Iterator[str]:
    """What `read_text` gives, in pieces of bounded size."""
    try:
        _check_file(path, limit)
        with path.open("rb") as raw:
            encoding = _guess_encoding(raw.read(_SAMPLE_BYTES))
            raw.seek(0)
            errors = _WINDOWS_FALLBACK if encoding == "utf-8" else "strict"
            text = io.TextIOWrapper(raw, encoding, errors)
            while chunk := text.read(_CHUNK_CHARS):
                if "\0" in chunk:
                    raise InvalidInput(f"{path} is a binary file, not text")
                # Files that were joined end to end have marks in the middle too.
                yield chunk.replace("\ufeff", "")
    except FileNotFoundError:
        raise InvalidInput(f"{path} does not exist") from None
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise InvalidInput(
            f"{path} is binary, or its encoding is not UTF-8, UTF-16 or Windows-1252. "
            "Save it as UTF-8."
        ) from None


def decode(data: bytes) -> str:
    """Bytes that are in no file, with their line endings as they are. Raises UnicodeError."""
    encoding = _guess_encoding(data[:_SAMPLE_BYTES])
    errors = _WINDOWS_FALLBACK if encoding == "utf-8" else "strict"
    return data.decode(encoding, errors).removeprefix("\ufeff")


def _check_file(path: Path, limit: int) -> None:
    status = path.stat()
    if stat.S_ISDIR(status.st_mode):
        raise InvalidInput(f"{path} is a folder, not a file")
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInput(f"{path} is a pipe or a device, not a file")
    if status.st_size > limit:
        raise InvalidInput(f"{path} is larger than the limit of {limit / 2**20:g} MB")


def _guess_encoding(sample: bytes) -> str:
    for mark, encoding in _MARKS:
        if sample.startswith(mark):
            return encoding
    # Unmarked UTF-16 shows by its ASCII characters, whose zero bytes all fall on one side.
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) > max(4 * min(even, odd), len(sample) // 40):
        return "utf-16-be" if even > odd else "utf-16-le"
    return "utf-8"


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    """Decode the bytes that are not UTF-8, so that a file saved by two editors reads too."""
    assert isinstance(error, UnicodeDecodeError)
    run = error.object[error.start : error.start + _FOREIGN_RUN]
    # Western text has an accent here and there; a run of them is another script's code page.
    if len(run) == _FOREIGN_RUN and min(run) > 0x7F and len(set(run)) > 3:
        raise error
    return run[:1].decode("cp1252"), error.start + 1


codecs.register_error(_WINDOWS_FALLBACK, _as_windows_1252)
