"""Mending the first page of a database, without which SQLite reads nothing of it.

That page holds the header and the root of the schema. The schema's rows are on other pages, unless
they are few. The layout is that of SQLite's documented file format.
"""

import struct
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO, NamedTuple

_HEADER_BYTES = 100
_PAGE_SIZE = slice(16, 18)
_COUNTS = slice(24, 40)  # of changes, pages and free pages. At zero, the file's length is used
_LEAF, _INTERIOR = 0x0D, 0x05
_SCHEMA_TYPES = (b"table", b"index", b"trigger", b"view")
_SCHEMA_COLUMNS = 5
_ROWIDS = 2**14  # what two bytes of a cell can hold, and far more than a schema has


class _Leaf(NamedTuple):
    first_rowid: int
    number: int


def mend(path: Path, sound: Path) -> None:
    """Change `path` in place. The header is taken from `sound`, which has the same format."""
    with sound.open("rb") as file:
        header = bytearray(file.read(_HEADER_BYTES))
    header[_COUNTS] = bytes(len(header[_COUNTS]))
    size = int.from_bytes(header[_PAGE_SIZE])
    with path.open("rb+") as file:
        leaves = sorted(_schema_leaves(file, size))
        file.seek(0)
        file.write(header + (_root(leaves, size) if leaves else b""))


def _schema_leaves(file: BinaryIO, size: int) -> Iterator[_Leaf]:
    file.seek(size)
    for number, page in enumerate(iter(lambda: file.read(size), b""), start=2):
        with suppress(IndexError):
            if page[0] == _LEAF and (rowid := _first_schema_rowid(page)) is not None:
                yield _Leaf(rowid, number)


def _first_schema_rowid(page: bytes) -> int | None:
    _, at = _read_number(page, int.from_bytes(page[8:10]))  # the first row's length
    rowid, record = _read_number(page, at)
    header_length, at = _read_number(page, record)
    values, column_types = record + header_length, []
    while at < values:
        column_type, at = _read_number(page, at)
        column_types.append(column_type)
    if len(column_types) != _SCHEMA_COLUMNS:
        return None
    first_text = page[values : values + (column_types[0] - 13) // 2]
    return rowid if first_text in _SCHEMA_TYPES and rowid < _ROWIDS else None


def _root(leaves: list[_Leaf], size: int) -> bytes:
    """All but the last leaf get a cell, which holds the highest rowid that the leaf may have."""
    cells, pointers = b"", b""
    for leaf, following in pairwise(leaves):
        high, low = divmod(max(0, following.first_rowid - 1), 0x80)
        cells = struct.pack(">IBB", leaf.number, 0x80 | high, low) + cells
        pointers += struct.pack(">H", size - len(cells))
    start = size - len(cells)
    head = struct.pack(">BHHHBI", _INTERIOR, 0, len(leaves) - 1, start, 0, leaves[-1].number)
    return (head + pointers).ljust(start - _HEADER_BYTES, b"\0") + cells


def _read_number(page: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte. Gives the number and where it ends."""
    number = 0
    while page[at] & 0x80:
        number, at = (number | page[at] & 0x7F) << 7, at + 1
    return number | page[at], at + 1
