"""One JSON file for each guard, outside the folder that 0.1.0 reads. See docs/sharing.md."""

import hashlib
from typing import Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.sanitizer import is_valid_id
from superclawd_ls.sharing.file_format import LAST_VERSION, TOO_LARGE, subfolder_for
from superclawd_ls.system.text_files import decode

FORMAT = 1
FOLDER = "guards"
REMOVED = ""  # the digest of a guard that was removed


class GuardFile(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    version: Annotated[int, Meta(ge=0, le=LAST_VERSION)] = 0
    memory: str  # its id
    guard: Guard | None  # None in a tombstone
    quoted: tuple[str, ...] = ()  # the lines of its examples that are the repository's code


class _GuardFormat(Struct):
    format: int = FORMAT


def path_for(guard_id: str) -> str:
    return f"{FOLDER}/{subfolder_for(guard_id)}/{guard_id}.json"


def id_in(path: str) -> str:
    return path.rpartition("/")[2].removesuffix(".json")


def is_guard_path(path: str) -> bool:
    return path.startswith(f"{FOLDER}/") and path.endswith(".json")


def digest_of(guard: Guard | None) -> str:
    if guard is None:
        return REMOVED
    return hashlib.sha256(msgspec.json.encode(replace(guard, source=None))).hexdigest()[:32]


def write(file: GuardFile) -> bytes:
    file = replace(file, guard=file.guard and replace(file.guard, source=None))
    return msgspec.json.format(msgspec.json.encode(file)) + b"\n"


def read(path: str, data: bytes | None) -> GuardFile:
    """Parse a file, whose guard is still to be proved. `data` is None if it is too large."""
    guard_id = id_in(path)
    if not is_valid_id(guard_id):
        raise InvalidInput("its name is not an id")
    if path != path_for(guard_id):
        raise InvalidInput(f"it must be at {path_for(guard_id)}")
    if data is None:
        raise InvalidInput(TOO_LARGE)
    text = decode(data)
    try:
        if msgspec.json.decode(text, type=_GuardFormat).format > FORMAT:
            raise InvalidInput("it is in a newer format; upgrade superclawd")
        file = msgspec.json.decode(text, type=GuardFile)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise InvalidInput(f"it is not a guard's JSON: {error}") from None
    if not is_valid_id(file.memory):
        raise InvalidInput("its `memory` is not an id")
    return replace(file, guard=file.guard and replace(file.guard, id=guard_id, source=None))
