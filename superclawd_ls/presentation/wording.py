"""The phrases that every front end uses for a memory."""

from collections.abc import Sequence
from datetime import datetime
from itertools import islice

from superclawd_ls.model.branches import is_elsewhere
from superclawd_ls.model.doubt import Doubt
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.memory import Anchor, Memory, Origin
from superclawd_ls.model.record import Deed, Record

_TITLE_CHARS = 72
_ONE_PIECE_CHARS = 200
_LABEL_WORDS = 3  # a title this short is a label, even if the text has its words
_SKIPPED_WORDS = 24  # outer headings, list numbers and link targets, which a title leaves out
HEADING_STEP = " > "  # between the headings that an imported lesson starts with
_STOPS = tuple(".!?。！？")
_VERBS: dict[Deed, str] = {
    "withdrawn": "withdrew",
    "forgotten": "forgot",
    "conflict": "had a conflict on",
    "guarded": "set a guard on",
    "unguarded": "removed a guard from",
}
_WORD = lazy_pattern(r"[^\W_]+")
_MARKDOWN_LEAD = lazy_pattern(r"^(?:#{1,6}|[-*>])\s+")
_MARKED = lazy_pattern(r"``?([^`]++)``?|(?<![\w/*])\*\*([^\s*/][^*]*+)(?<![\s/])\*\*(?!\w)")
_SENTENCE_END = lazy_pattern(r"(?<=\w\w[.!?])\s|(?<=[。！？])")
# Escapes, direction overrides and tag characters could repaint a terminal or disguise a text.
_UNPRINTABLE = lazy_pattern(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\U000e0000-\U000e007f]"
)


def title_of(record: Record) -> str:
    return record.title or _derive_title(record.text)


def _derive_title(text: str) -> str:
    lines = (line.strip() for line in text.splitlines())
    first = next((line for line in lines if line and not line.startswith("```")), text)
    title = " ".join(_MARKDOWN_LEAD.sub("", first).split())
    if len(title) > _TITLE_CHARS:
        title = _SENTENCE_END.split(title, maxsplit=1)[0]
    return shorten(title, _TITLE_CHARS)


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    if " " in cut[limit // 2 :]:
        cut = cut.rpartition(" ")[0]
    return cut.rstrip(" ,;:") + "…"


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", text)


def label(text: str) -> str:
    """Return a line for a place that shows no Markdown: without marks for code and bold."""
    return printable(_MARKED.sub(lambda found: found[1] or found[2].replace("`", ""), text))


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some_of(names: Sequence[str], limit: int) -> str:
    """Return the first names, with an ellipsis if there are more."""
    return ", ".join([*names[:limit], "…"] if len(names) > limit else names)


def count_memories(number: int) -> str:
    return count(number, "memory", "memories")


def age(then: datetime, now: datetime) -> str:
    days = (now - then).days
    if days < 1:
        return "today"
    if days < 60:
        return f"{count(days, 'day')} ago"
    if days < 730:
        return f"{count(days // 30, 'month')} ago"
    return f"{count(days // 365, 'year')} ago"


def branch_only(memory: Memory) -> str | None:
    """Say where a correction applies, if its branch is not merged yet."""
    if memory.correction is None or memory.correction.settled or memory.correction.by == "retire":
        return None
    return (
        f"It supersedes {', '.join(memory.correction.of)} where this branch's code is, "
        "and everywhere once that is merged."
    )


def lifetime(memory: Memory) -> str | None:
    """Describe a memory's state, lock or decay. Return None if there is nothing to say."""
    if memory.state == "superseded":
        return f"Superseded by {memory.superseded_by}" if memory.superseded_by else "Superseded"
    if (reason := memory.retired_reason) and is_elsewhere(reason):
        return reason[0].upper() + reason[1:]
    if memory.state == "retired":
        return f"Retired ({memory.retired_reason})" if memory.retired_reason else "Retired"
    parts = []
    if memory.state == "proposed":
        parts.append("Proposed")
    elif memory.declined:
        parts.append("Not shared")
    if memory.held_by_policy:
        parts.append("Held until approved")
    if memory.until:
        parts.append(f"Until {memory.until}")
    if memory.locked:
        parts.append("Locked")
    elif memory.decays_in_days is not None:
        parts.append(f"Decays in {count(memory.decays_in_days, 'day')}")
    return " · ".join(parts) or None


def tier_label(memory: Memory) -> str:
    return f"agent {memory.agent}" if memory.tier == "agent" else memory.tier


def byline(memory: Memory) -> str:
    return who(memory.origin, memory.author)


def who(origin: Origin, author: str | None) -> str:
    if origin == "human":
        return author or "a person"
    return f"assistant for {author}" if author else "assistant"


def deed(action: Deed, origin: Origin, author: str | None) -> str:
    """Return who did what, such as "ann retired", for a memory's id to follow."""
    return f"{who(origin, author)} {verb(action)}"


def verb(action: Deed) -> str:
    return _VERBS.get(action, action)


def location(anchor: Anchor) -> str:
    if anchor.start_line is None:
        return anchor.path or anchor.glob or ""
    if anchor.end_line in (None, anchor.start_line):
        return f"{anchor.path}:{anchor.start_line}"
    return f"{anchor.path}:{anchor.start_line}-{anchor.end_line}"


def anchor_name(anchor: Anchor) -> str:
    """Return an anchor's location and symbol, such as "src/auth.py:4-6 (is_valid)"."""
    return f"{location(anchor)} ({anchor.symbol})" if anchor.symbol else location(anchor)


def out_of_recall(memory: Memory | Record) -> str | None:
    """Say why a memory is not recalled, whatever its text. Return None for an active one."""
    if memory.state == "active":
        return None
    if memory.proposal:
        return "It is a proposal, so it is not recalled unless it is approved."
    if is_elsewhere(memory.retired_reason):
        return f"It is {memory.retired_reason}, so it is not recalled here."
    successor = f" by {memory.superseded_by}" if memory.superseded_by else ""
    return f"It is {memory.state}{successor}, so it is not recalled until it is restored."


def opens_with_title(memory: Memory) -> bool:
    """Return whether the text starts with the title's words, whatever markup lies between them."""
    wanted = _WORD.findall(memory.title.casefold())
    opening = islice(_WORD.finditer(memory.text.casefold()), len(wanted) + _SKIPPED_WORDS)
    words = (found[0] for found in opening)
    # `in` consumes the iterator, so the words must come in order.
    if not wanted or not all(word in words for word in wanted[:-1]):
        return False
    is_cut = memory.title.endswith("…")
    return any(word.startswith(wanted[-1]) if is_cut else word == wanted[-1] for word in words)


def heading_and_body(memory: Memory) -> tuple[str | None, str]:
    """Return the heading and body to show, leaving out whichever repeats the other."""
    if memory.title == memory.text:
        return memory.title, ""
    first_line, _, rest = memory.text.partition("\n")
    if _MARKDOWN_LEAD.sub("", first_line).strip() == memory.title:
        return memory.title, rest.strip("\n")
    is_label = len(memory.title.split()) <= _LABEL_WORDS and memory.title.isascii()
    if memory.title == _derive_title(memory.text) or (not is_label and opens_with_title(memory)):
        return None, memory.text
    return memory.title, memory.text


def beyond_title(memory: Memory) -> str:
    """Return, on one line, what the text says beyond its title."""
    heading, body = heading_and_body(memory)
    text = " ".join(body.split())
    start = memory.title.removesuffix("…")
    before, found, after = text.partition(start)
    is_opening = heading is None and before.endswith((HEADING_STEP, ": "))
    if not found or (_WORD.search(before) and not is_opening):
        return text
    if start != memory.title:
        return f"…{after.lstrip(' ,;:')}"
    if after.partition(" ")[0] in _STOPS:
        return after[1:].lstrip()
    return after.lstrip() if start.endswith(_STOPS) else text


def title_and_rest(memory: Memory) -> tuple[str, str]:
    """Return two lines to show together. A short text whose title was cut is left in one piece."""
    rest, text = beyond_title(memory), " ".join(memory.text.split())
    is_one_piece = rest.startswith("…") and len(text) <= _ONE_PIECE_CHARS
    return (text, "") if is_one_piece else (memory.title, rest)


def whereabouts(memory: Memory) -> str:
    """Return "in api/" for a memory of a repository inside this one, or else nothing."""
    return printable(f"in {' '.join(memory.folder.split())}/") if memory.folder else ""


def facts(memory: Memory, now: datetime) -> str:
    parts = [tier_label(memory), memory.kind, byline(memory), age(memory.created_at, now)]
    return " · ".join(filter(None, [whereabouts(memory), *parts, lifetime(memory)]))


def doubt_lines(doubt: Doubt | None) -> tuple[str | None, str | None]:
    """Return a doubt's reason as a warning if it is high, or else as a remark."""
    if doubt and doubt.level == "low":
        return None, f"Probably still true. {doubt.reason}"
    return (doubt.reason if doubt else None), None


def staleness(anchor: Anchor) -> str | None:
    if anchor.state == "changed":
        return "The code has changed since this was written"
    if anchor.state == "lost":
        return f"Its code{f' in {anchor.symbol}' if anchor.symbol else ''} can no longer be found"
    return None
