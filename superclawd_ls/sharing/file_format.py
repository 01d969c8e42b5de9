"""One Markdown file for each memory: YAML front matter, then the text. See docs/sharing.md."""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct

from superclawd_ls.code.globs import WINDOWS_SEPARATOR
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import BOOLEANS, split_front_matter, unix_newlines
from superclawd_ls.model.memory import KINDS, ORIGINS, STORED_STATES, TIERS, Tier
from superclawd_ls.model.pins import FIRST_READING, LATEST_READING, Pin
from superclawd_ls.model.record import derived_id
from superclawd_ls.model.sanitizer import is_valid_id
from superclawd_ls.model.sharing import LosingText
from superclawd_ls.sharing.shared_memory import (
    SharedContent,
    SharedMemory,
    SharedRepository,
    Tombstone,
    with_later_fields,
)
from superclawd_ls.system.text_files import decode

FORMAT = 1
FOLDER = "memories"
FILE_BYTES = 1024 * 1024
TOO_LARGE = f"it is larger than {FILE_BYTES // 1024**2} MB"
LAST_VERSION = 2**53

_LEADING_KEYS = ("id", "tier", "agent", "title", "kind", "tags", "origin", "author", "created")
# What rule files call their globs, each with the kind of anchor that it stands for.
_ANCHOR_SHORTHANDS = {
    **dict.fromkeys(("globs", "glob", "paths", "applyto"), "glob"),
    "path": "path",
}
# The fields that hold mappings: their type, and the keys that tell one from another.
_NESTED: dict[str, tuple[type[Struct], tuple[str, ...]]] = {
    "anchors": (Pin, ("path", "glob")),
    "conflicts": (LosingText, ("text",)),
    "repository": (SharedRepository, ("name",)),
}
_LISTED_GLOB = re.compile(r"(?:\{[^{}]*+\}|[^,])++")
_SHORT_DATE = re.compile(r"(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d))?")
_FAULTY_FIELD = re.compile(r"at `\$\.(\w+)")
# People write these files, so errors describe each field in plain words.
_EXPECTED = {
    **dict.fromkeys(("format", "version", "unseen_from"), "a whole number such as 1"),
    **dict.fromkeys(("repository", "conflicts", "correction", "absent"), "as superclawd writes it"),
    "tier": f"one of {', '.join(TIERS)}",
    "kind": f"one of {', '.join(KINDS)}",
    "origin": f"one of {', '.join(ORIGINS)}",
    "state": f"one of {', '.join(STORED_STATES)}",
    "locked": "true or false",
    "created": "a date such as 2026-01-31",
    "tags": "a list of words",
    **dict.fromkeys(_ANCHOR_SHORTHANDS, "a list of globs or paths"),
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
    """Return a memory's default path."""
    return f"{FOLDER}/{subfolder_for(memory_id)}/{memory_id}.md"


def subfolder_for(some_id: str) -> str:
    """Files are spread over folders to keep git's trees small."""
    return re.sub(r"[^a-z0-9]", "_", some_id[:2].lower())


def is_memory_path(path: str) -> bool:
    name = path.rpartition("/")[2].lower()
    return path.startswith(f"{FOLDER}/") and name.endswith(".md") and name != "readme.md"


def write(file: SharedFile, former: bytes | None = None) -> bytes:
    """Serialize a file, keeping the comments and unknown fields of the `former` that it replaces.

    A tombstone keeps nothing of a memory, as any of it may give the text away.
    """
    from superclawd_ls.sharing import plain_yaml  # slow to load, and most syncs need no file

    fields = _fields_of(file)
    text = fields.pop("text", None)
    front = (former and _patched_header(former, file)) or plain_yaml.dump(fields)
    body = f"\n{text}\n" if text else ""
    return f"---\n{front}---\n{body}".encode()


def mended(data: bytes, former: bytes, tier: Tier) -> bytes:
    """Return a file that 0.1.0 wrote, with what it dropped from the `former` one put back.

    That is comments, fields that it lacks, and the anchors of short forms other than `globs`.
    """
    try:
        file, old = read(data, tier, ""), read(former, tier, "")
        fields = _parsed(_split(former)[0])
    except InvalidInput:
        return data
    if not (isinstance(file.content, SharedMemory) and isinstance(old.content, SharedMemory)):
        return data
    unknown = {name: fields[name] for name in fields.keys() & _ANCHOR_SHORTHANDS if name != "globs"}
    dropped = msgspec.convert(_expand_shorthand(unknown)["anchors"], tuple[Pin, ...])
    anchors = tuple(dict.fromkeys((*file.content.anchors, *dropped)))
    content = with_later_fields(file.content, old.content)
    whole = file._replace(content=msgspec.structs.replace(content, anchors=anchors))
    written = write(whole, former)
    is_plain = sorted(written.splitlines()) == sorted(write(file).splitlines())
    return data if is_plain else written


def _in_reading(reading: int, content: SharedContent) -> SharedContent:
    """Return the content with its pins in a reading. Files have the first, which all can read."""
    if isinstance(content, Tombstone):
        return content
    anchors = tuple(pin.for_reading(reading) for pin in content.anchors)
    return msgspec.structs.replace(content, anchors=anchors)


def _fields_of(file: SharedFile) -> dict[str, Any]:
    every_field = msgspec.json.decode(msgspec.json.encode(_in_reading(FIRST_READING, file.content)))
    in_order = dict.fromkeys(_LEADING_KEYS) | every_field
    fields = {name: value for name, value in in_order.items() if value or type(value) is int}
    return {"format": FORMAT, "version": file.version, **fields}


def _patched_header(former: bytes, file: SharedFile) -> str | None:
    """Return the former front matter with the file's changes, or None if it has nothing to keep."""
    from superclawd_ls.sharing import yaml_patch

    try:
        old = read(former, file.content.tier, "")
    except InvalidInput:
        return None
    header, _ = _split(former)
    if not header or type(old.content) is not type(file.content) or write(old) == former:
        return None
    written, before, after = _parsed(header), _fields_of(old), _fields_of(file)
    changes: dict[str, Any] = dict.fromkeys(written.keys() & _ANCHOR_SHORTHANDS)
    if changes:  # they are spelled out, which every release understands
        before["anchors"] = before.get("anchors", [])[: len(written.get("anchors", []))]
    for name in after | before:
        value = after.get(name)
        if name != "text" and (value != before.get(name) or name not in written):
            changes[name] = _with_unknown_keys(name, value, written.get(name), before.get(name))
    return yaml_patch.patch(header, changes)


def _with_unknown_keys(name: str, new: Any, written: Any, old: Any) -> Any:
    """Return a field's new value with the unknown keys of the mappings that were `written`."""
    if not (name in _NESTED and new and written and old):
        return new
    if isinstance(new, dict):
        return _with_unknown_keys(name, [new], [written], [old])[0]
    shape, keys = _NESTED[name]
    known = {field.encode_name for field in msgspec.structs.fields(shape)}
    extras: dict[tuple[Any, ...], dict[str, Any]] = {}
    for item, as_written in zip(old, written, strict=False):
        extra = {key: value for key, value in as_written.items() if key not in known}
        for identity in _identities(item, keys):
            extras.setdefault(identity, extra)
    return [
        item | next((extras[each] for each in _identities(item, keys) if each in extras), {})
        for item in new
    ]


def _identities(item: dict[str, Any], keys: tuple[str, ...]) -> list[tuple[Any, ...]]:
    """Return the ways to recognise an item: by its first line too, or else wherever it now is."""
    identity = tuple(map(item.get, keys))
    return [(*identity, item.get("start_line")), identity]


def read(data: bytes, tier: Tier, name: str) -> SharedFile:
    """Parse a file from a ref that carries `tier`. A missing id is derived from `name`."""
    header, text = _split(data)
    fields = _parsed(header)
    try:
        # The format comes first, as a newer one may mean anything by the other fields.
        if (found := msgspec.convert(fields, _Format, strict=False).format) > FORMAT:
            raise InvalidInput(f"it has format {found}; upgrade superclawd-ls to read it")
        version = msgspec.convert(fields, _Version, strict=False).version
        fields = {"id": derived_id(name), "tier": tier, **_expand_shorthand(fields)}
        content: SharedContent
        if fields.get("state") == "forgotten":
            content = msgspec.convert(fields, Tombstone, strict=False)
        else:
            content = msgspec.convert({**fields, "text": text}, SharedMemory, strict=False)
    except msgspec.ValidationError as error:
        faulty = _FAULTY_FIELD.findall(str(error))  # the last, as a quoted value comes before it
        raise _bad_value(fields, faulty[-1] if faulty else "front matter") from None
    if content.tier != tier:
        raise InvalidInput(f"it says `tier: {content.tier}`, but only {tier} memories belong here")
    if not is_valid_id(content.id):
        raise InvalidInput("its id must be at most 64 letters, digits, dots and dashes")
    return SharedFile(_in_reading(LATEST_READING, content), version)


def _bad_value(fields: dict[str, Any], name: str) -> InvalidInput:
    given = f", not {value[:40]!r}" if isinstance(value := fields.get(name), str) else ""
    return InvalidInput(f"`{name}` must be {_EXPECTED.get(name, 'one line of text')}{given}")


def _split(data: bytes) -> tuple[str, str]:
    """Return the front matter, which may be empty, and the text."""
    text = _decoded(data).replace("\r\n", "\n")
    has_opening, header, body = split_front_matter(text)
    if not has_opening:
        return "", text
    if header is None:
        raise InvalidInput("its front matter has no closing ---")
    return header, body


def _parsed(header: str) -> dict[str, Any]:
    from superclawd_ls.sharing import plain_yaml

    return {name.lower(): value for name, value in plain_yaml.load(header).items()}


def _decoded(data: bytes) -> str:
    if data.startswith(b"---\nformat:"):  # written by us, so it is decoded exactly
        with suppress(UnicodeError):
            return data.decode()
    return unix_newlines(decode(data))


def _expand_shorthand(fields: dict[str, Any]) -> dict[str, Any]:
    """Expand the shorter forms that people write by hand."""
    for name in fields.keys() & {"tier", "kind", "origin", "state", "locked"}:
        if isinstance(word := fields[name], str):
            fields[name] = BOOLEANS.get(word.lower(), word.lower())
    if isinstance(anchors := fields.get("anchors", []), list):
        anchors = [*anchors, *_shorthand_anchors(fields)]
        fields["anchors"] = [_with_slashes(anchor) for anchor in anchors]
    tags, created = fields.get("tags"), fields.get("created")
    if isinstance(tags, str):
        fields["tags"] = [tag.strip() for tag in tags.split(",")]
    if isinstance(created, str) and (short := _SHORT_DATE.fullmatch(created)):
        fields["created"] = f"{short[1]}T{short[2] or '00:00'}:00Z"
    return fields


def _shorthand_anchors(fields: dict[str, Any]) -> Iterator[dict[str, str]]:
    for name, kind in _ANCHOR_SHORTHANDS.items():
        given = fields.get(name, [])
        listed = given
        if isinstance(given, str):
            listed = [each.strip() for each in _LISTED_GLOB.findall(given.strip())]
        if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
            raise _bad_value(fields, name)
        yield from ({kind: each} for each in listed if each)


def _with_slashes(anchor: Any) -> Any:
    """Respell a typed anchor such as `.\\src\\auth.py` as git does. One that we made is exact."""
    if not isinstance(anchor, dict) or anchor.keys() & {"trace", "untracked"}:
        return anchor
    if isinstance(path := anchor.get("path"), str):
        path = re.sub(r"[\\/]+", "/", path).removeprefix("./")
        if path.endswith("/") or "*" in path:
            return {key: value for key, value in anchor.items() if key != "path"} | {"glob": path}
        return anchor | {"path": path}
    if isinstance(glob := anchor.get("glob"), str) and "/" not in glob:
        return anchor | {"glob": WINDOWS_SEPARATOR.sub("/", glob)}
    return anchor
