"""What a model is told when its tool call matches guards."""

from collections.abc import Sequence
from typing import NamedTuple

from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import briefing, model_text
from superclawd_ls.presentation.model_text import ModelText

_LESSONS_BYTES = 3000
_DETAIL_BYTES = 300


class Notice(NamedTuple):
    """One guard that matched, with its lesson."""

    memory: Memory
    guard: Guard
    places: Sequence[str]  # each from `place`
    fix: str | None = None
    has_new_waiver: bool = False
    persons_word: Memory | None = None  # a person's lesson that outranks this one, shown first


def place(guard: Guard, text: str, path: str | None, line: int | None) -> str:
    """Say what matched, as in "`print(x)` in src/app.py:3"."""
    if guard.on == "path":
        return f"changing {path}"
    quoted = f"`{_short(model_text.line(text[:_DETAIL_BYTES]), _DETAIL_BYTES // 2)}`"
    if path is None:
        return f"the {guard.on} {quoted}"
    return f"{quoted} in {path}:{line}" if line else f"{quoted} in {path}"


def refusal(notices: Sequence[Notice], *, is_complete: bool) -> ModelText:
    """Return the reason for refusing a call. `is_complete` is false if more guards match it."""
    if blocking := dict.fromkeys(e.memory.id for e in notices if e.guard.level == "block"):
        is_whole = all(each.memory.id in blocking for each in notices)
        partly = briefing.PARTLY_BLOCKED.format(" and ".join(blocking))
        closing = [briefing.BLOCKED if is_whole else partly]
        if any(each.has_new_waiver for each in notices):
            closing.append(briefing.OWN_WAIVER)
    else:
        closing = [briefing.WARNED if is_complete else briefing.MORE_GUARDS]
    return model_text.join(briefing.REFUSED, *_entries(notices), *closing)


def note(notices: Sequence[Notice]) -> ModelText:
    return model_text.join(briefing.FOR_CALL, *_entries(notices))


def _entries(notices: Sequence[Notice]) -> list[ModelText]:
    lessons = (it for each in notices for it in (each.persons_word, each.memory) if it)
    memories = list({each.id: each for each in lessons}.values())
    entries = briefing.entries_within(memories, _LESSONS_BYTES)
    lines = []
    for memory, entry in zip(memories, entries, strict=True):
        lines.append(entry)
        if ids := [each.memory.id for each in notices if each.persons_word == memory]:
            lines.append(model_text.item(briefing.OUTRANKS, ", ".join(dict.fromkeys(ids))))
        for each in (each for each in notices if each.memory.id == memory.id):
            details = {
                briefing.MATCHED: "; ".join(each.places),
                briefing.FIX: each.fix,
                briefing.GOOD_EXAMPLE: each.guard.good if each.guard.good != each.fix else None,
            }
            lines += (
                _short(model_text.item(label, text[: 2 * _DETAIL_BYTES]))
                for label, text in details.items()
                if text
            )
    return lines


def _short(text: ModelText, limit: int = _DETAIL_BYTES) -> ModelText:
    return text if briefing.size_of(text) <= limit else model_text.cut(text, limit, "…")
