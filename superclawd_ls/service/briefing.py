"""How a memory is worded for a model. The wording states facts: orders trip injection defences."""

from collections.abc import Sequence

from superclawd_ls.model import wording
from superclawd_ls.model.memory import Memory

_PLACES_NAMED = 2
_PLACE_CHARS = 120
_CUT = "… (get_memories has the rest)"


def size_of(text: str) -> int:
    return len(text.encode())


def entry(memory: Memory, limit: int | None = None) -> str:
    """The memory in full, or cut to `limit` bytes. Indented, no text can pose as a heading."""
    is_titled = memory.title.removesuffix("…") not in " ".join(memory.text.split())
    text = f"{memory.title}: {memory.text}" if is_titled else memory.text
    body = "\n  ".join(wording.printable(text).splitlines())
    line = f"- [{memory.id}] ({wording.printable(_labels(memory))}) {body}"
    if limit is None or size_of(line) <= limit:
        return line
    return line.encode()[: limit - size_of(_CUT)].decode(errors="ignore").rstrip() + _CUT


def index_entry(memory: Memory) -> str:
    title = " ".join(wording.printable(memory.title).split())
    return f"- [{memory.id}] {'(STALE) ' if memory.is_stale else ''}{title}"


def entries_within(memories: Sequence[Memory], budget: int) -> list[str]:
    """All of them, a line each. What the short ones leave over goes to the long ones."""
    lines: dict[str, str] = {}
    for memory in sorted(memories, key=lambda memory: size_of(entry(memory))):
        lines[memory.id] = entry(memory, budget // (len(memories) - len(lines)) - 1)
        budget -= size_of(lines[memory.id]) + 1
    return [lines[memory.id] for memory in memories]


def stale_advice(memories: Sequence[Memory]) -> list[str]:
    """What can be done about those that are stale."""
    stale = [memory for memory in memories if memory.is_stale]
    own = [m.id for m in stale if m.origin == "assistant" and not m.locked and m.tier != "team"]
    theirs = [memory.id for memory in stale if memory.id not in own]
    advice = []
    if own:
        advice.append(
            f"The code of {', '.join(own)} has changed. Once the edits are done, the tool confirm "
            "keeps a memory that still holds, and capture with supersedes corrects one that does "
            "not. Until then people see a warning."
        )
    if theirs:
        advice.append(
            f"The code of {', '.join(theirs)} has changed. Only a person can update that, so the "
            "user may want to hear if it no longer holds."
        )
    return advice


def _labels(memory: Memory) -> str:
    labels = [memory.kind if memory.tier == "repo" else f"{memory.tier} {memory.kind}"]
    here = [anchor for anchor in memory.anchors if anchor.state != "elsewhere"]
    labels += [wording.location(anchor)[-_PLACE_CHARS:] for anchor in here[:_PLACES_NAMED]]
    if memory.state != "active":
        labels.append(wording.lifetime(memory) or memory.state)
    if memory.is_stale:
        has_changed = any(anchor.state == "changed" for anchor in here)
        labels.append(f"STALE: its code {'has changed' if has_changed else 'is gone'}")
    return ", ".join(labels)
