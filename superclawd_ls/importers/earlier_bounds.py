"""Splits a file while keeping some lessons as an earlier release split them.

What a person did to such a lesson, such as retiring it, is about exactly those words. So they stay
one lesson, even where the splitter would now join them to their neighbours or cut them up.
"""

from collections.abc import Iterator, Sequence

from superclawd_ls.importers.cues import without_marker
from superclawd_ls.importers.passages import Passage
from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.model.record import digest
from superclawd_ls.model.rules import Bounds

_LESSON_LINES = 120  # at most
_TRIED_LINES = 3000  # for one lesson, so that the search for one that has left the file ends


def split_around(text: str, subject: str, kept: Sequence[Bounds]) -> Iterator[Passage]:
    """Yield the lessons in `text`, among them those of `kept` that it still has."""
    if not kept:
        yield from split_lessons(text, subject)
        return
    lessons, lines = list(split_lessons(text, subject)), text.split("\n")
    places = {(digest(lesson.rule), lesson.line) for lesson in lessons}
    apart: list[Passage] = []
    for bounds in kept:
        if bounds not in places and (found := _find(lines, bounds)):
            start, end, words = found
            if (bounds.own_words, start + 1) not in places:
                above = next((each for each in reversed(lessons) if each.line <= end), None)
                apart.append(_in_place_of(above, start + 1, words))
                lines[start:end] = [""] * (end - start)
    if apart:
        lessons = [*split_lessons("\n".join(lines), subject), *apart]
    yield from sorted(lessons, key=lambda lesson: lesson.line)


def _in_place_of(now: Passage | None, line: int, words: str) -> Passage:
    """Return the words as a lesson, with the headings and lead-in of the one that now has them."""
    if now is None:
        return Passage(line, (), "", words)
    opening = now.rule.partition("\n")[0]
    is_led = now.line < line and opening.rstrip("*_").endswith(":")
    lead = (opening if is_led else now.lead) if now.line <= line else ""
    return Passage(line, now.headings, lead, words)


def _find(lines: Sequence[str], bounds: Bounds) -> tuple[int, int, str] | None:
    """Return the slice of the lines that have these words, and the words. The nearest wins."""
    filled = [at for at, line in enumerate(lines) if line.strip()]
    order = sorted(range(len(filled)), key=lambda each: abs(filled[each] + 1 - bounds.line))
    for first in order[:_TRIED_LINES]:
        start = filled[first]
        for last in filled[first : first + _LESSON_LINES]:
            if last > start and lines[last].startswith("##"):
                break
            written = "\n".join(lines[start : last + 1]).strip()
            for words in {written, without_marker(written)}:
                if digest(words) == bounds.own_words:
                    return start, last + 1, words
    return None
