"""The rows of a SuperLocalMemory 2 database. Its files are never written to."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import apsw

from superclawd_ls.model.errors import InvalidInput

# The archive's id and text columns, in the two layouts that exist.
_ARCHIVES = (("memory_id", "full_content"), ("original_memory_id", "compressed_content"))


def read_rows(path: Path) -> Iterator[dict[str, Any]]:
    """Yield each memory's columns by name, with its uncompressed text under `original`."""
    try:
        with _private_copy(path) as copy, closing(apsw.Connection(str(copy))) as connection:
            connection.execute("PRAGMA trusted_schema = OFF")
            if not {"id", "content"} <= set(columns := _columns(connection, "memories")):
                raise InvalidInput(f"{path} is not a SuperLocalMemory 2 store")
            # As bytes, since one row of broken UTF-8 would end the whole query.
            listed = ", ".join(_raw_if_text(name) for name in columns)
            query = f"SELECT {listed}, {_original(connection)} FROM memories ORDER BY id"
            for row in connection.execute(query):
                yield dict(zip([*columns, "original"], map(_decoded, row), strict=True))
    except apsw.Error as error:
        raise InvalidInput(f"{path} is not a readable SuperLocalMemory 2 store: {error}") from None
    except OSError as error:
        raise InvalidInput(f"cannot read {path}: {error.strerror}") from None


@contextmanager
def _private_copy(path: Path) -> Iterator[Path]:
    """Yield a temporary copy, as even reading a database in WAL mode creates files beside it."""
    with tempfile.TemporaryDirectory() as folder:
        for suffix in ("", "-wal", "-journal"):
            if not suffix or Path(f"{path}{suffix}").exists():
                shutil.copyfile(f"{path}{suffix}", Path(folder, f"copy{suffix}"))
        yield Path(folder, "copy")


def _columns(connection: apsw.Connection, table: str) -> list[str]:
    names = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
    return [name for (name,) in names if name.isidentifier()]


def _original(connection: apsw.Connection) -> str:
    columns = set(_columns(connection, "memory_archive"))
    for key, text in _ARCHIVES:
        if {key, text} <= columns:
            return f"(SELECT {_raw_if_text(text)} FROM memory_archive WHERE {key} = memories.id)"
    return "NULL"


def _raw_if_text(column: str) -> str:
    return f"""iif(typeof("{column}") = 'text', CAST("{column}" AS BLOB), "{column}")"""


def _decoded(value: object) -> object:
    return value.decode(errors="replace") if isinstance(value, bytes) else value
