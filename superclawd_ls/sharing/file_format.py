"""One Markdown file for each memory: YAML front matter, then the text. See docs/sharing.md."""

import hashlib
import re
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import BOOLEANS, split_front_matter
from superclawd_ls.model.memory import KINDS, ORIGINS, STATES, TIERS, Tier
from superclawd_ls.model.sanitizer import is_valid_id
from superclawd_ls.sharing.shared_memory import SharedContent, SharedMemory, Tombstone
from superclawd_ls.system.text_files import decode

FORMAT = 1
FOLDER = "memories"
FILE_BYTES = 1024 * 1024
TOO_LARGE = f"it is larger than {FILE_BYTES // 1024**2} MB"
LAST_VERSION = 2**53

_LEADING_KEYS = ("id", "tier", "agent", "title", "kind", "tags", "origin", "author", "created")
_BETWEEN_GLOBS = re.compile(r"\s*,\s*(?![^{]*\})")
_SHORT_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?")
_FAULTY_FIELD = re.compile(r"at `\$\.(\w+)")
# People write these files, so errors describe each field in plain words.
_EXPECTED = {
    **dict.fromkeys(("format", "version"), "a whole number such as 1"),
    **dict.fromkeys(("repository", "conflicts"), "as superclawd writes it"),
    "tier": f"one of {', '.join(TIERS)}",
    "kind": f"one of {', '.join(KINDS)}",
    "origin": f"one of {', '.join(ORIGINS)}",
    "state": f"one of {', '.join(STATES)}",
    "locked": "true or false",
    "created": "a date such as 2026-01-31",
    "tags": "a list of words",
    "globs": "a list of globs",
    "anchors": "a list of `- glob: GLOB` or `- path: FILE`, with numbers for any lines",
}


class SharedFile(NamedTuple):
    content: SharedContent
    version: int  # rises with every write; used only to detect a force-push to older content


class _Format(Struct):
    format: Annotated[int, Meta(ge=1)] = FORMAT


class _Version(Struct):
    version: Annotated[int, Meta(ge=0, le=LAST_VERSION)] = 0


def path_for(memory_id: str) -> str:
    """Return a memory's default path. Files are spread over folders to keep git's trees small."""
    folder = re.sub(r"[^a-z0-9]", "_", memory_id[:2].lower())
    return f"{FOLDER}/{folder}/{memory_id}.md"


def is_memory_path(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return path.startswith(f"{FOLDER}/") and name.endswith(".md") and name != "readme.md"


def write(file: SharedFile) -> bytes:
    from superclawd_ls.sharing import plain_yaml  # slow to load, and most syncs need no file

    every_field = msgspec.json.decode(msgspec.json.encode(file.content))
    in_order = dict.fromkeys(_LEADING_KEYS) | every_field
    fields = {name: value for name, value in in_order.items() if value}
    text = fields.pop("text", None)
    front = plain_yaml.dump({"format": FORMAT, "version": file.version, **fields})
    body = f"\n{text}\n" if text else ""
    return f"---\n{front}---\n{body}".encode()


def read(data: bytes, tier: Tier, name: str) -> SharedFile:
    """Parse a file from a ref that carries `tier`. A missing id is derived from `name`."""
    fields, text = _split(data)
    try:
        # The format comes first, as a newer one may mean anything by the other fields.
        if (found := msgspec.convert(fields, _Format, strict=False).format) > FORMAT:
            raise InvalidInput(f"it has format {found}; upgrade superclawd-ls to read it")
        version = msgspec.convert(fields, _Version, strict=False).version
        derived_id = hashlib.sha256(name.encode()).hexdigest()[:12]
        fields = {"id": derived_id, "tier": tier, **_expand_shorthand(fields)}
        content: SharedContent
        if fields.get("state") == "forgotten":
            content = msgspec.convert(fields, Tombstone)
        else:
            content = msgspec.convert({**fields, "text": text}, SharedMemory, strict=False)
    except msgspec.ValidationError as error:
        faulty = _FAULTY_FIELD.findall(str(error))  # the last, as a quoted value comes before it
        raise _bad_value(fields, faulty[-1] if faulty else "front matter") from None
    if content.tier != tier:
        raise InvalidInput(f"it says `tier: {content.tier}`, but only {tier} memories belong here")
    if not is_valid_id(content.id):
        raise InvalidInput("its id must be at most 64 letters, digits, dots and dashes")
    return SharedFile(content, version)


def _bad_value(fields: dict[str, Any], name: str) -> InvalidInput:
    given = f", not {value[:40]!r}" if isinstance(value := fields.get(name), str) else ""
    return InvalidInput(f"`{name}` must be {_EXPECTED.get(name, 'one line of text')}{given}")


def _split(data: bytes) -> tuple[dict[str, Any], str]:
    from superclawd_ls.sharing import plain_yaml

    text = _decoded(data).replace("\r\n", "\n")
    has_opening, header, body = split_front_matter(text)
    if not has_opening:
        return {}, text
    if header is None:
        raise InvalidInput("its front matter has no closing ---")
    return {name.lower(): value for name, value in plain_yaml.load(header).items()}, body


def _decoded(data: bytes) -> str:
    if data.startswith(b"---\nformat:"):  # written by us, so it is decoded exactly
        with suppress(UnicodeError):
            return data.decode()
    try:
        return re.sub(r"\r\n?", "\n", decode(data))
    except UnicodeError:
        raise InvalidInput("it is not text in UTF-8") from None


def _expand_shorthand(fields: dict[str, Any]) -> dict[str, Any]:
    """Expand the shorter forms that people write by hand."""
    for name in fields.keys() & {"tier", "kind", "origin", "state", "locked"}:
        if isinstance(word := fields[name], str):
            fields[name] = BOOLEANS.get(word.lower(), word.lower())
    if "anchors" not in fields and (globs := fields.get("globs")):  # as in rule files
        listed = _BETWEEN_GLOBS.split(globs) if isinstance(globs, str) else globs
        if not isinstance(listed, list) or not all(isinstance(glob, str) for glob in listed):
            raise _bad_value(fields, "globs")
        fields["anchors"] = [{"glob": glob} for glob in listed]
    tags, created = fields.get("tags"), fields.get("created")
    if isinstance(tags, str):
        fields["tags"] = tags.split(",")
    if isinstance(created, str) and (short := _SHORT_DATE.fullmatch(created)):
        fields["created"] = f"{short[1]}T{short[2] or '00:00'}:00Z"
    return fields
