"""Names whose absence does not put a lesson in doubt: gone when it was written, or confirmed.

An absence is a name's digest. One that was confirmed on a branch also has a digest of what the
branch did to the name, so that it does not cover another change to it.
"""

import zlib
from collections.abc import Iterable

from msgspec.structs import replace

from superclawd_ls.code.names import names_in
from superclawd_ls.model.doubt import MAX_ABSENCES, GoneName, Name
from superclawd_ls.model.record import Record


def of_name(name: Name) -> str:
    return _digest(f"{name.is_path} {name.text}")


def of_change(gone: GoneName) -> str:
    return f"{of_name(gone.name)}-{_digest(gone.new_name or 'removed')}"


def is_accepted(record: Record, gone: GoneName) -> bool:
    return of_name(gone.name) in record.absent or of_change(gone) in record.absent


def needed_names(record: Record) -> list[Name]:
    """Return the lesson's names whose removal could put it in doubt."""
    absent = record.absent
    return [name for name in names_in(record.text) if not absent or of_name(name) not in absent]


def with_absences(record: Record, added: Iterable[str]) -> Record:
    """Return the record with more absences, and without those of names that its text has lost."""
    named = set(map(of_name, names_in(record.text)))
    kept = (a for a in dict.fromkeys((*record.absent, *added)) if a.partition("-")[0] in named)
    return replace(record, absent=tuple(kept)[-MAX_ABSENCES:])


def _digest(text: str) -> str:
    return f"{zlib.crc32(text.encode(errors='replace')):08x}"
