"""Recognising a capture that only hands back what an assistant was shown."""

import re

from superclawd_ls.model.memory import STATES
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import WORD
from superclawd_ls.presentation import briefing
from superclawd_ls.service.core.presenter import present_one
from superclawd_ls.service.core.session import Session

_ENTRY = re.compile(r"^[^\w\n]*\[([A-Za-z0-9][\w.-]{0,63})\]", re.MULTILINE)
_BULLET = re.compile(r"^(?:[-*+>]|\d+[.)])\s+")


def echoed(session: Session, text: str) -> Record | None:
    """Return the memory that the text merely repeats, in our own format or as a list item."""
    scope = session.scope(states=STATES)
    listed = session.store.memories.with_text(scope, _BULLET.sub("", text))
    if listed:
        return listed[0]
    named = [
        record
        for memory_id in dict.fromkeys(_ENTRY.findall(text))
        for record in session.store.memories.by_id_prefix(scope, memory_id, 1)
        if record.id == memory_id
    ]
    if not named:
        return None
    memories = [present_one(session, record) for record in named]
    shown = [_words(form(m)) for m in memories for form in (briefing.entry, briefing.index_entry)]
    shown += [_words(f"{memory.id} {memory.text}") for memory in memories]
    lines = (line for line in text.splitlines() if not briefing.is_frame(line))
    said = (_words(line.removesuffix(briefing.CUT)) for line in lines)
    return named[0] if all(any(line in whole for whole in shown) for line in said) else None


def _words(text: str) -> str:
    return " ".join(WORD.findall(text))
