"""A memory as a page of Markdown that a person edits: a few `name: value` lines, then the text.

The header looks like YAML but each value is the rest of its line, so a title needs no quoting.
"""

from collections.abc import Mapping, Sequence

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import SplitText, split_front_matter, unix_newlines
from superclawd_ls.model.memory import KINDS, TIERS
from superclawd_ls.model.record import Record

Fields = dict[str, str]

_RULE = "---"
_HEADER = ("title", "kind", "tier", "agent", "tags", "until")
_OPTIONAL = ("title", "tags", "until")
_ONLY_IF_SET = ("agent", "until")
_CHOICES: Mapping[str, Sequence[str]] = {"kind": KINDS, "tier": TIERS}


def fields_of(record: Record) -> Fields:
    return {
        "title": record.title or "",
        "kind": record.kind,
        "tier": record.tier,
        "agent": record.agent or "",
        "tags": ", ".join(record.tags),
        "until": record.until or "",
        "text": unix_newlines(record.text),
    }


def render(fields: Fields, comments: Sequence[str]) -> str:
    names = [name for name in _HEADER if fields[name] or name not in _ONLY_IF_SET]
    header = [f"{name}: {fields[name]}".rstrip() for name in names]
    notes = [f"# {' '.join(comment.splitlines())}".rstrip() for comment in comments]
    return "\n".join([_RULE, *header, *notes, _RULE, "", fields["text"], ""])


def parse(page: str) -> Fields:
    """Return the fields that the page gives. Without a header, the whole page is the text.

    A header without its `title:`, `tags:` or `until:` line gives that as empty.
    """
    has_opening, header, body = _split(page)
    if not has_opening:
        return {"text": _tidy(page)}
    if header is None:
        raise InvalidInput(f"the header needs a closing {_RULE} line")
    fields = {"text": body.strip()}
    for line in map(str.strip, header.split("\n")):
        if line and not line.startswith("#"):
            name, value = _field(line)
            if name in fields:
                raise InvalidInput(f"the header gives the {name} twice")
            fields[name] = value
    return dict.fromkeys(_OPTIONAL, "") | fields


def header_lines(page: str) -> set[str]:
    has_opening, header, _ = _split(page)
    return _lines(header) if has_opening and header else set()


def require_header_in_place(page: str, *originals: str) -> None:
    """Raise if an edit has pushed lines of an original page's header into the text by mistake."""
    displaced = _lines(parse(page)["text"]) - header_lines(page)
    for original in originals:
        if (displaced & header_lines(original)) - _lines(parse(original)["text"]):
            raise InvalidInput(
                f"the header would become part of the text. It must start on the first line and "
                f"end before the text, each time with a line that is only {_RULE}"
            )


def _split(page: str) -> SplitText:
    return split_front_matter(_tidy(page), closing=r"[ \t]*---")


def _tidy(page: str) -> str:
    return unix_newlines(page).removeprefix("\ufeff").strip()


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.split("\n")} - {"", "#"}


def _field(line: str) -> tuple[str, str]:
    name, colon, value = (part.strip() for part in line.partition(":"))
    if not colon or name not in _HEADER:
        raise InvalidInput(f"the header takes {', '.join(_HEADER)}; it cannot hold {line[:60]!r}")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise InvalidInput(f"the {name} is one of {', '.join(_CHOICES[name])}, not {value[:60]!r}")
    return name, value
