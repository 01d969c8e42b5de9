"""How memories look on the command line."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from itertools import zip_longest

from superclawd_ls.cli.output.terminal import (
    Highlighted,
    echo,
    paragraphs,
    say,
    screen_width,
    styled,
    table,
)
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Anchor, Hit, Memory
from superclawd_ls.presentation import guard_summary, wording

_HIT_CHARS = 300


def memory_table(memories: Sequence[Memory], *, with_repo: bool = False) -> None:
    with_repo = with_repo or any(memory.folder for memory in memories)
    with_author = any(memory.from_others for memory in memories)
    rows = [
        (
            memory.id,
            *([memory.folder or memory.repo or ""] if with_repo else []),
            wording.tier_label(memory),
            memory.title,
            _places(memory),
            _status(memory),
            *([wording.byline(memory) if memory.from_others else ""] if with_author else []),
        )
        for memory in memories
    ]
    headings = ("ID", *(["Repository"] if with_repo else []), "Tier", "Title", "Where", "Status")
    if _fits_the_screen(rows):
        table((*headings, *(["By"] if with_author else [])), rows, wrapped=("Title", "Where", "By"))
        return
    for memory, row in zip(memories, rows, strict=True):
        echo(styled(memory.id, fg="cyan"), "  ", styled(memory.title))
        details = list(row[1:])
        details.remove(memory.title)
        style = (
            {"fg": "yellow"} if memory.is_doubted and memory.state == "active" else {"dim": True}
        )
        paragraphs(" · ".join(filter(None, details)), len(memory.id) + 2, **style)


def _status(memory: Memory) -> str:
    doubt = "in doubt" if memory.is_doubted and not memory.is_stale else None
    guards = wording.count(len(memory.guards), "guard") if memory.guards else None
    return " · ".join(filter(None, [wording.lifetime(memory), doubt, guards]))


def _places(memory: Memory) -> str:
    if memory.state != "active":
        return ", ".join(map(wording.location, memory.anchors))
    places = ", ".join(map(place, memory.anchors))
    return Highlighted(places) if memory.is_doubted else places


def _fits_the_screen(rows: Sequence[Sequence[str]]) -> bool:
    """Return whether the table fits unwrapped. If not, two lines per memory read better."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    screen = screen_width()
    return screen is None or sum(width + 2 for width in widths if width) <= screen


def card(
    memory: Memory,
    *,
    why: Sequence[str] = (),
    brief: bool = False,
    differences: Sequence[str | None] = (),
) -> None:
    heading, body = wording.heading_and_body(memory)
    echo(styled(memory.id, fg="cyan"), styled(f"  {heading}", bold=True) if heading else "")
    if brief:
        body = wording.shorten(" ".join(body.split()), _HIT_CHARS)
    paragraphs(body, 2)
    for anchor, changes in zip_longest(memory.anchors, differences):
        say(f"  {place(anchor)}", fg="yellow" if anchor.is_stale else "blue")
        difference(changes)
    warning, remark = wording.doubt_lines(memory.doubt if memory.state == "active" else None)
    paragraphs(warning or "", 2, fg="yellow")
    paragraphs(remark or "", 2, dim=True)
    if memory.held_edit:
        paragraphs(f"An edit waits for approval: {memory.held_edit}", 2, fg="yellow")
    for guard in memory.guards:
        paragraphs(guard_summary.described(guard), 2, fg="magenta")
    tags = "".join(f" #{tag}" for tag in memory.tags)
    say(f"  {wording.facts(memory, datetime.now(UTC))}{tags and ' ·'}{tags}", dim=True)
    if memory.source and not brief:
        say(f"  from {memory.source}", dim=True)
    if why:
        say(f"  why: {', '.join(why)}", dim=True)


def difference(changes: str | None) -> None:
    for line in (changes or "").splitlines():
        say(f"    {line}".rstrip(), fg={"-": "red", "+": "green"}.get(line[:1]))


def cards(
    memories: Sequence[Memory], differences: Mapping[str, Sequence[str | None]] | None = None
) -> None:
    for position, memory in enumerate(memories):
        if position:
            say()
        card(memory, differences=differences[memory.id] if differences else ())


def hit_list(hits: Sequence[Hit], when_empty: str) -> None:
    for position, hit in enumerate(hits):
        if position:
            say()
        card(hit.memory, why=hit.why, brief=True)
    if not hits:
        say(when_empty)


def outcome(verb: str, memory: Memory) -> None:
    echo(styled(f"{verb} "), styled(memory.id, fg="cyan"), styled(f": {memory.title}"))


def guarded(memory: Memory, guard: Guard) -> None:
    outcome("Guarded", memory)
    paragraphs(guard_summary.described(guard), 2, fg="magenta")


def anchor_list(memory: Memory, **style: object) -> None:
    for anchor in memory.anchors:
        say(f"  {place(anchor)}", **style)


def place(anchor: Anchor) -> str:
    state = {"current": "", "elsewhere": " · elsewhere"}.get(anchor.state, f" ⚠ {anchor.state}")
    return f"{wording.anchor_name(anchor)}{state}"


def redactions(number: int) -> None:
    if number:
        say(f"Redacted {wording.count(number, 'secret')}.", fg="yellow")
