"""One Markdown file for each memory: YAML front matter, then the text. See docs/sharing.md."""

import hashlib
import re
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from superclawd_ls.model.cleaning import is_valid_id
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.memory import KINDS, Tier
from superclawd_ls.sharing.notes import Content, Note, Tombstone
from superclawd_ls.system.decoding import decode

FORMAT = 1
FOLDER = "memories"
FILE_BYTES = 1024 * 1024
TOO_LARGE = f"it is larger than {FILE_BYTES // 1024**2} MB"
LAST_VERSION = 2**53

_BOOLEANS = {"yes": "true", "on": "true", "no": "false", "off": "false"}
_BETWEEN_GLOBS = re.compile(r"\s*,\s*(?![^{]*\})")
_OPENING = re.compile(r"\s*---[ \t]*\n")
_CLOSING = re.compile(r"^---[ \t]*$", re.MULTILINE)


class File(NamedTuple):
    content: Content
    version: int  # goes up with every write; it only serves to recognise a ref that was wound back


class _Header(Struct):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    version: Annotated[int, Meta(ge=0, le=LAST_VERSION)] = 0


def path_for(memory_id: str) -> str:
    """Spread over folders, so that a commit rewrites two small trees and not one large one."""
    folder = re.sub(r"[^a-z0-9]", "_", memory_id[:2].lower())
    return f"{FOLDER}/{folder}/{memory_id}.md"


def is_memory_path(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return path.startswith(f"{FOLDER}/") and name.endswith(".md") and name != "readme.md"


def write(file: File) -> bytes:
    from superclawd_ls.sharing import plain_yaml  # slow to load, and most syncs need no file

    every_field = msgspec.json.decode(msgspec.json.encode(file.content))
    fields = {name: value for name, value in every_field.items() if value}
    text = fields.pop("text", None)
    front = plain_yaml.dump({"format": FORMAT, "version": file.version, **fields})
    body = f"\n{text}\n" if text else ""
    return f"---\n{front}---\n{body}".encode()


def read(data: bytes, tier: Tier, name: str) -> File:
    """A file from a ref that carries `tier`. Without an id, it gets one that is made of `name`."""
    fields, text = _split(data)
    try:
        if (found := msgspec.convert(fields.get("format", FORMAT), int, strict=False)) > FORMAT:
            raise InvalidInput(f"it has format {found}; upgrade superclawd-ls to read it")
        header = msgspec.convert(fields, _Header, strict=False)
        derived_id = hashlib.sha256(name.encode()).hexdigest()[:12]
        fields = {"id": derived_id, "tier": tier, "origin": "human", **_loosened(fields)}
        content: Content
        if fields.get("state") == "forgotten":
            content = msgspec.convert(fields, Tombstone)
        else:
            content = msgspec.convert({**fields, "text": text}, Note, strict=False)
    except msgspec.ValidationError as error:
        raise InvalidInput(f"its front matter has a bad value: {str(error)[:200]}") from None
    if content.tier != tier:
        raise InvalidInput(f"it claims the {content.tier} tier, on a ref for the {tier} tier")
    if not is_valid_id(content.id):
        raise InvalidInput("its id is not made of letters, digits, dots and dashes")
    return File(content, header.version)


def _split(data: bytes) -> tuple[dict[str, Any], str]:
    from superclawd_ls.sharing import plain_yaml

    text = _decoded(data).replace("\r\n", "\n")
    if not (opening := _OPENING.match(text)):
        return {}, text
    if not (closing := _CLOSING.search(text, opening.end())):
        raise InvalidInput("its front matter has no closing ---")
    fields = plain_yaml.load(text[opening.end() : closing.start()])
    return {name.lower(): value for name, value in fields.items()}, text[closing.end() :]


def _decoded(data: bytes) -> str:
    if data.startswith(b"---\nformat:"):  # ours, of which every character is meant
        with suppress(UnicodeError):
            return data.decode()
    try:
        return re.sub(r"\r\n?", "\n", decode(data))
    except UnicodeError:
        raise InvalidInput("it is not text in UTF-8") from None


def _loosened(fields: dict[str, Any]) -> dict[str, Any]:
    """Accept the shorter forms that people write by hand."""
    for name in fields.keys() & {"tier", "kind", "origin", "state", "locked"}:
        if isinstance(word := fields[name], str):
            fields[name] = _BOOLEANS.get(word.lower(), word.lower())
    if not isinstance(kind := fields.get("kind", "fact"), str) or kind not in KINDS:
        raise InvalidInput(f"its kind {kind!r:.40} is not one of {', '.join(KINDS)}")
    if "anchors" not in fields and (globs := fields.get("globs")):  # as in rule files
        listed = _BETWEEN_GLOBS.split(globs) if isinstance(globs, str) else globs
        fields["anchors"] = [{"glob": glob} for glob in listed]
    tags, created = fields.get("tags"), fields.get("created")
    if isinstance(tags, str):
        fields["tags"] = tags.split(",")
    if isinstance(created, str) and re.fullmatch(r"\d{4}-\d\d-\d\d( \d\d:\d\d)?", created):
        fields["created"] = f"{created[:10]}T{created[11:] or '00:00'}:00Z"
    return fields
