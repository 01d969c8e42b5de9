"""A quick, read-only look at a store's guards, for a hook that has no time to open it in full.

It must not import the rest of the store, or msgspec.
"""

import json
from contextlib import closing
from typing import Any, NamedTuple

import apsw

from superclawd_ls.model.errors import StoreError

_GUARDS = """SELECT DISTINCT guard ->> 'on', guard ->> 'pattern', guard ->> 'unless' FROM guards
    WHERE guard ->> 'on' IN ('command', 'path')"""
_RULE_FILES = """SELECT name, coalesce(followed ->> '$.given.name', name),
    (SELECT json_group_object(key, value ->> 'stamp') FROM json_each(followed, '$.sightings')
        WHERE value ->> 'guard_problems' IS NOT NULL)
    FROM rule_files"""


class StoredPattern(NamedTuple):
    on: str
    pattern: str
    unless: str | None


class StampedFile(NamedTuple):
    """An imported rule file."""

    names: tuple[str, str]  # its own, and that of the symlink by which it was imported, if any
    stamps: dict[str, str]  # by checkout, from when its guards were last read


def read_patterns(store_file: str) -> tuple[list[StoredPattern], list[StampedFile]]:
    """Return all command and path guards, whether or not in force, and all rule files."""
    try:
        with closing(apsw.Connection(store_file, flags=apsw.SQLITE_OPEN_READWRITE)) as store:
            # The last connection to close would otherwise write to the store.
            store.config(apsw.SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1)
            guards: list[Any] = store.execute(_GUARDS).fetchall()
            files: list[Any] = store.execute(_RULE_FILES).fetchall()
    except apsw.Error as error:
        raise StoreError(str(error)) from None
    return (
        [StoredPattern(*row) for row in guards],
        [StampedFile((name, given), json.loads(stamps)) for name, given, stamps in files],
    )
