"""The result of asking which memories bear on something, and the pure steps that narrow it.

A question gathers candidates, scores them, drops those that fail a gate, and groups the rest by
lesson. None of that writes anything: recording what was sent is delivery's job.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from superclawd_ls.model.actor import is_protected
from superclawd_ls.model.memory import Hit, Memory
from superclawd_ls.model.record import Record
from superclawd_ls.search import paraphrases
from superclawd_ls.search.paraphrases import Gist

_COMPARED = 40  # comparing wordings is quadratic


class Evidence(NamedTuple):
    """One reason why a memory was chosen."""

    kind: str
    detail: str | None = None  # may quote the memory, so it is never stored or logged

    def __str__(self) -> str:
        return f"{self.kind}: {self.detail}" if self.detail else self.kind


class Scored(NamedTuple):
    record: Record
    memory: Memory
    score: float
    evidence: tuple[Evidence, ...]

    @property
    def hit(self) -> Hit:
        return Hit(self.memory, round(self.score, 4), tuple(map(str, self.evidence)))


class Rejected(NamedTuple):
    key: int
    score: float
    why_not: str  # never quotes the memory or the prompt


Wordings = Sequence[Scored]  # memories that give one lesson, the best first


class Selection(NamedTuple):
    lessons: Sequence[Wordings] = ()  # best first
    rejected: Sequence[Rejected] = ()

    def without(self, why_not: str, is_unwanted: Callable[[Wordings], bool]) -> "Selection":
        """Return the selection with the unwanted lessons moved to `rejected`."""
        kept, rejected = [], list(self.rejected)
        for lesson in self.lessons:
            if is_unwanted(lesson):
                rejected += (Rejected(each.record.key, each.score, why_not) for each in lesson)
            else:
                kept.append(lesson)
        return Selection(kept, rejected)

    def followed_by(self, other: "Selection") -> "Selection":
        """Return the lessons of both, each once. One that either has chosen is not rejected."""
        own = {each.record.key for lesson in self.lessons for each in lesson}
        lessons = [*self.lessons, *(it for it in other.lessons if it[0].record.key not in own)]
        chosen = {each.record.key for lesson in lessons for each in lesson}
        rejected = {it.key: it for it in (*other.rejected, *self.rejected) if it.key not in chosen}
        return Selection(lessons, list(rejected.values()))

    def best(self, count: int) -> "Selection":
        """Return the selection with only its first `count` lessons."""
        surplus = {lesson[0].record.key for lesson in self.lessons[count:]}
        return self.without(f"not among the best {count}", lambda it: it[0].record.key in surplus)


def ungrouped(scored: Sequence[Scored], rejected: Sequence[Rejected] = ()) -> Selection:
    """Return a selection in which each memory is a lesson of its own."""
    return Selection([[each] for each in scored], rejected)


def comparable(selection: Selection) -> list[Record]:
    """Return the records that `grouped` needs gists of. A stale memory always stands alone."""
    leading = (lesson[0] for lesson in selection.lessons[:_COMPARED])
    sound = [each.record for each in leading if not each.memory.is_doubted]
    return sound if len(sound) > 1 else []


def grouped(selection: Selection, gists: Mapping[int, Gist]) -> Selection:
    """Join the lessons whose gists say the same. Each group takes its best member's place.

    A person's wording leads its group.
    """
    lessons = selection.lessons
    compared = [at for at, lesson in enumerate(lessons) if lesson[0].record.key in gists]
    alike = paraphrases.by_lesson([gists[lessons[at][0].record.key] for at in compared])
    groups = [[compared[member] for member in group] for group in alike]
    groups += [[at] for at, lesson in enumerate(lessons) if lesson[0].record.key not in gists]
    joined = [[each for at in group for each in lessons[at]] for group in sorted(groups)]
    led = [sorted(group, key=lambda each: not is_protected(each.record)) for group in joined]
    return Selection(led, selection.rejected)
