"""Reads the reference MCP memory server's graph. Each observation or relation becomes a fact."""

from collections.abc import Iterator
from pathlib import Path

from superclawd_ls.importers.json_stream import problem_at, read_values
from superclawd_ls.importers.values import shown
from superclawd_ls.model import limits
from superclawd_ls.model.entry import ImportEntry
from superclawd_ls.model.errors import InvalidInput


def is_graph(path: Path) -> bool:
    """Whether the first record is an entity or a relation. False if the file cannot be read."""
    try:
        _, first = next(read_values(path), (0, None))
    except InvalidInput:
        return False
    return (
        isinstance(first, dict)
        and "text" not in first
        and first.get("type") in ("entity", "relation")
    )


def read_entries(path: Path) -> Iterator[tuple[int, ImportEntry]]:
    """Yield each entry with its line number. Like the server, skip other types of record."""
    for line, record in read_values(path):
        try:
            if not isinstance(record, dict):
                raise InvalidInput(f"expected an entity or a relation, not {shown(record)}")
            kind = record.get("entityType")
            tags = (kind[: limits.LABEL_CHARS],) if isinstance(kind, str) and kind.strip() else ()
            source = f"{path.name}:{line}"
            for text in _facts(record):
                yield line, ImportEntry(text=text, tags=tags, origin="assistant", source=source)
        except InvalidInput as error:
            raise problem_at(path, line, error) from None


def _facts(record: dict[str, object]) -> list[str]:
    if record.get("type") == "relation":
        relation = _required_text(record, "relationType").replace("_", " ")
        return [f"{_required_text(record, 'from')} {relation} {_required_text(record, 'to')}"]
    if record.get("type") != "entity":
        return []
    name, observations = _required_text(record, "name"), record.get("observations") or []
    if isinstance(observations, str):
        observations = [observations]
    if not isinstance(observations, list) or not all(isinstance(o, str) for o in observations):
        raise InvalidInput(f'"observations": expected a list of texts, not {shown(observations)}')
    facts = [f"{name}: {fact.strip()}" for fact in observations if fact.strip()]
    return facts or ([f"{name}: {record['entityType']}"] if record.get("entityType") else [])


def _required_text(record: dict[str, object], key: str) -> str:
    value = record.get(key)
    if not isinstance(value, str) or not value.strip():
        raise InvalidInput(f'"{key}" is missing or empty')
    return value.strip()
