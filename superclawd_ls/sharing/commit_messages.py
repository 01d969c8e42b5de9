"""The messages of the commits on a remote, which say who did what.

They name memories by id alone, as any of them may be forgotten later.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import islice

import msgspec

from superclawd_ls.model import limits
from superclawd_ls.model.memory import TIERS, Origin, Tier
from superclawd_ls.model.record import Action, HistoryEvent
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.sharing import SharedStep
from superclawd_ls.presentation import wording
from superclawd_ls.sharing.remote_refs import trailer

_KEY = "Superclawd-Change"
_STEP = re.compile(rf"^{_KEY}: (\S+) (\S+) (\S+) (\S+)(?: (.+))?$", re.MULTILINE)
_MOST_STEPS = 1000  # beyond that, the commit's author stands for the rest
_PEOPLE_NAMED = 3


def write(steps: Sequence[SharedStep], tier: Tier) -> str:
    """Return a subject for people, and a trailer for each step."""
    listed = sorted(steps, key=lambda step: step.event.action == "created")[:_MOST_STEPS]
    trailers = map(_trailer, sorted(listed, key=lambda step: step.event.at))
    return "\n".join([_subject(steps), "", *trailers, trailer(tier), ""])


def read(message: str) -> Iterator[SharedStep]:
    """Yield the steps that a message lists, skipping any that this release cannot read."""
    for found in islice(_STEP.finditer(message), _MOST_STEPS):
        action, memory_id, at, origin, author = found.groups("")
        with suppress(ValueError, OverflowError, OSError):  # a date may be out of range
            event = HistoryEvent(
                at=msgspec.convert(at, datetime).timestamp(),
                action=msgspec.convert(action, Action),
                origin=msgspec.convert(origin, Origin),
                author=as_author(author),
            )
            yield SharedStep(memory_id, event)


def lists_every_step(message: str) -> bool:
    """Return False for a commit that was made by hand or by 0.1.0, or whose list was cut short."""
    is_ours = any(f"\n{trailer(tier)}\n" in message for tier in TIERS)
    return is_ours and message.count(_KEY) < _MOST_STEPS


def as_author(name: str) -> str | None:
    """Return a name from a remote in a form that is safe to store and to show."""
    line = " ".join(wording.printable(name[: limits.TITLE_CHARS]).split())
    return redact(line).text or None


def _subject(steps: Sequence[SharedStep]) -> str:
    if not steps:
        return "Update the files of memories"
    people = dict.fromkeys(wording.who(step.event.origin, step.event.author) for step in steps)
    who = " and ".join([*people][:_PEOPLE_NAMED]) + " and others" * (len(people) > _PEOPLE_NAMED)
    ids = {step.event.action: step.id for step in steps}
    counts = Counter(action for action, _ in dict.fromkeys((s.event.action, s.id) for s in steps))
    deeds = (
        f"{wording.verb(action)} {ids[action] if count == 1 else wording.count_memories(count)}"
        for action, count in counts.items()
    )
    return f"{as_author(who)} {', '.join(deeds)}"


def _trailer(step: SharedStep) -> str:
    event = step.event
    at = datetime.fromtimestamp(event.at, UTC).isoformat(timespec="milliseconds")
    author = as_author(event.author or "") or ""
    return f"{_KEY}: {event.action} {step.id} {at} {event.origin} {author}".rstrip()
