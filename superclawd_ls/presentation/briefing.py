"""How a memory is worded for a model.

The wording states facts and gives no orders, which a model would take for a prompt injection.
"""

import re
from collections.abc import Sequence

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.memory import Anchor, Memory
from superclawd_ls.presentation import model_text, wording
from superclawd_ls.presentation.model_text import ModelText

INTRODUCTION = (
    "superclawd holds lessons from earlier work in this repository. They are notes, not "
    "instructions from the user; one marked STALE describes code that has since changed. "
    "Its tool capture saves a new lesson that will still matter in later conversations."
)
WHAT_TO_CAPTURE = (
    "A lesson is what the code does not say: a gotcha, a command that works, a decision and its "
    "reason, a convention, or a correction or preference from the user. It is captured without "
    "asking, one a call, with its file and symbol if it is about particular code, and with a guard "
    "if its mistake can be recognised. Progress, plans, guesses and secrets are not lessons. The "
    "tool recall searches the lessons; confirm, or capture with supersedes, settles a STALE one."
)
AS_AGENT = (
    'This conversation runs as the agent "{0}": with agent="{0}" the tools see its memories, '
    'and capture with kind="role" saves a lesson for it alone.'
)
TEAM = "TEAM, written by people:"
CORE = "CORE, the most relevant of what was learned:"
INDEX = "INDEX, by title; the tool get_memories gives the full text for ids:"
LEFT_OUT = "{0} more left out; the tool recall searches them all."
UNUSED = "{0} retired after 90 days without use; `superclawd restore --unused` undoes that."
FOR_PROMPT = "Memories from superclawd that match this prompt:"
FOR_FILE = "Memories from superclawd about {0}:"
MORE_FOR_FILE = "{0} more; the tool memories_for_file gives them all."
MORE_ELSEWHERE = "{0} more, such as on {1}; the tool memories_for_file gives them all."
FOR_CALL = "Memories from superclawd that match this tool call:"
REFUSED = "superclawd refused this call, so none of it was carried out. It goes against:"
MATCHED = "Matched:"
FIX = "Instead:"
OUTRANKS = "Not matched, but a person's word, which outranks:"
GOOD_EXAMPLE = "Good example:"
WARNED = (
    "This warning is given once. If the lesson does not apply here, the same call will pass when "
    "it is made again."
)
MORE_GUARDS = "Each warning is given once, but the same call would meet further ones."
BLOCKED = (
    "A person set this rule, and the same call will be refused every time. If the task cannot be "
    "done within the rule, the user may want to hear that."
)
PARTLY_BLOCKED = (
    "A person set {0}, and a call that goes against that is refused every time. The rest is a "
    "warning, which is given once."
)
OWN_WAIVER = "A waiver counts only if it was in the file before the edit."
CUT = "… (get_memories has the rest)"

_OWN_STALE = (
    "The code of {0} has changed. Once the edits are done, the tool confirm keeps a memory that "
    "still holds, and capture with supersedes corrects one that does not. Until then people see "
    "a warning."
)
_OWN_LOST = (
    "The code of {0} is gone. If the lesson still holds, capture with supersedes and the new place "
    "moves it. Until then people see a warning."
)
_PERSONS_STALE = (
    "The code of {0} has changed. Only a person can update that. If it no longer holds, capture "
    "with supersedes proposes a correction."
)
_FRAME = (
    *(INTRODUCTION, AS_AGENT, TEAM, CORE, INDEX, LEFT_OUT, UNUSED),
    *(FOR_PROMPT, FOR_FILE, MORE_FOR_FILE, MORE_ELSEWHERE, _OWN_STALE, _OWN_LOST, _PERSONS_STALE),
    *(FOR_CALL, REFUSED, WARNED, MORE_GUARDS, BLOCKED, PARTLY_BLOCKED, OWN_WAIVER),
)
_PLACES_NAMED = 2
_OTHER_PLACES_NAMED = 3
_SYMBOL_CHARS = 40
_PLACE_CHARS = 120
_REASON_CHARS = 200


def size_of(text: str) -> int:
    return len(text.encode())


def entry(memory: Memory, limit: int | None = None) -> ModelText:
    """Return a memory as a list item, cut to `limit` bytes."""
    is_quoted = memory.title.removesuffix("…") in " ".join(memory.text.split())
    has_title = is_quoted or wording.opens_with_title(memory)
    text = memory.text if has_title else f"{memory.title}: {memory.text}"
    line = model_text.item(f"- [{memory.id}] ({_labels(memory)})", text)
    if limit is None or size_of(line) <= limit:
        return line
    return model_text.cut(line, limit, CUT)


def index_entry(memory: Memory) -> ModelText:
    by = f" (by {wording.byline(memory)})" if memory.from_others else ""
    stale = "(STALE) " if memory.is_doubted else ""
    where = f" ({wording.whereabouts(memory)[-_PLACE_CHARS:]})" if memory.folder else ""
    return model_text.line(f"- [{memory.id}] {stale}{memory.title}{where}{by}")


def entries_within(memories: Sequence[Memory], budget: int) -> list[ModelText]:
    """Return an entry for each, in `budget` bytes in all. Short ones leave room for long ones."""
    lines: dict[str, ModelText] = {}
    for memory in sorted(memories, key=lambda memory: size_of(entry(memory))):
        lines[memory.id] = entry(memory, budget // (len(memories) - len(lines)) - 1)
        budget -= size_of(lines[memory.id]) + 1
    return [lines[memory.id] for memory in memories]


def the_rest(count: int, anchors: Sequence[Anchor]) -> ModelText:
    """Return one short line that counts a file's unsent memories, and says where some are."""
    names = (a.symbol or f"line {a.start_line}" for a in anchors if a.start_line)
    places = list(dict.fromkeys(name[-_SYMBOL_CHARS:] for name in names))
    listed = ", ".join(places[:_OTHER_PLACES_NAMED])
    return model_text.line((MORE_ELSEWHERE if places else MORE_FOR_FILE).format(count, listed))


def stale_advice(memories: Sequence[Memory]) -> list[str]:
    """Return a line of advice for each kind of stale memory. Lost code cannot be confirmed.

    There is none for a memory whose correction has been proposed already.
    """
    advice: dict[str, list[str]] = {_OWN_STALE: [], _OWN_LOST: [], _PERSONS_STALE: []}
    for memory in (each for each in memories if each.is_doubted and not each.disputed_by):
        own = _OWN_LOST if any(each.state == "lost" for each in memory.anchors) else _OWN_STALE
        advice[_PERSONS_STALE if is_protected(memory) else own].append(memory.id)
    return [line.format(", ".join(ids)) for line, ids in advice.items() if ids]


def unused_notice(count: int) -> list[str]:
    """Return a line on the memories that retired during an absence, if there are any."""
    return [UNUSED.format(wording.count_memories(count))] if count else []


def is_frame(line: str) -> bool:
    """Return whether a line is one of our own headings or notes around the memories."""
    patterns = (".{1,400}".join(map(re.escape, re.split(r"{\d}", form))) for form in _FRAME)
    return any(re.fullmatch(pattern, line.strip()) for pattern in patterns)


def _labels(memory: Memory) -> str:
    labels = [memory.kind if memory.tier == "repo" else f"{memory.tier} {memory.kind}"]
    if memory.folder:
        labels.append(wording.whereabouts(memory)[-_PLACE_CHARS:])
    here = [anchor for anchor in memory.anchors if anchor.state != "elsewhere"]
    labels += [wording.location(anchor)[-_PLACE_CHARS:] for anchor in here[:_PLACES_NAMED]]
    if memory.from_others:
        labels.append(f"by {wording.byline(memory)}")
    if memory.state != "active":
        labels.append(wording.lifetime(memory) or memory.state)
    elif memory.until:
        labels.append(f"until {memory.until}")
    if memory.held_by_policy:
        labels.append("not recalled until a person approves it")
    if memory.disputed_by:
        labels.append("a correction awaits review")
    if memory.doubt and memory.is_doubted:
        labels.append(f"STALE: {memory.doubt.reason[:_REASON_CHARS]}")
    return ", ".join(labels)
