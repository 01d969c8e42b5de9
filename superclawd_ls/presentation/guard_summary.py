"""A guard in one line, as every front end words it."""

from superclawd_ls.model.guard import Guard
from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation.wording import count, heading_and_body, printable, shorten

_PATTERN_CHARS = 100
_LESSON_CHARS = 240
_STOPS = tuple(".!?:…。！？")


def summary(guard: Guard) -> str:
    """Return, for example, "warn on python code `print($A)` in src/**"."""
    words = [guard.level, "on", guard.language, guard.on, _quoted(guard.pattern)]
    if guard.unless:
        words += ["unless", _quoted(guard.unless)]
    if guard.globs:
        words += ["in", shorten(", ".join(guard.globs), _PATTERN_CHARS)]
    return printable(" ".join(" ".join(filter(None, words)).split()))


def pattern_line(guard: Guard) -> str:
    return printable(_quoted(guard.pattern)[1:-1])


def standing(guard: Guard) -> str | None:
    """Say where a guard lives, or that it is an assistant's. Return None for a person's own."""
    if guard.origin == "assistant":
        return "an assistant's, approved" if guard.approved else "an assistant's, not approved yet"
    return guard.source and printable(f"from {guard.source}")


def described(guard: Guard) -> str:
    return " · ".join(filter(None, [f"Guard {guard.id}: {summary(guard)}", standing(guard)]))


def matches_now(guard: Guard, matches: int, *, complete: bool) -> str | None:
    """Say how much of the checkout a guard matches. Return None if it is not about files."""
    if guard.on in ("command", "output"):
        return None
    noun = "file" if guard.on == "path" else "place"
    if not complete:
        return f"It matches at least {count(matches, noun)}; the search ran out of time."
    return f"It matches {count(matches, noun) if matches else f'no {noun}'} in this checkout now."


def lesson_line(memory: Memory, fix: str | None) -> str:
    """Return a broken guard's lesson on one line, with what to write instead."""
    heading, body = heading_and_body(memory)
    if heading and body.casefold().startswith(heading.casefold()):
        heading = None
    if heading and body and not heading.endswith(_STOPS):
        heading += "."
    lesson = shorten(" ".join(f"{heading or ''} {body}".split()), _LESSON_CHARS)
    if fix:
        lesson += f"{'' if lesson.endswith(_STOPS) else '.'} Instead: {_quoted(fix)}"
    return printable(lesson)


def _quoted(pattern: str) -> str:
    return f"`{shorten(' '.join(pattern.split()), _PATTERN_CHARS)}`"
