"""Text guards: a regular expression on each line, run in linear time by RE2."""

import re
import time
from collections.abc import Iterator
from itertools import islice
from typing import Any

import re2

from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.limits import GUARD_SECONDS, MATCHES_PER_GUARD, VARIABLES_PER_GUARD

_INSTRUCTIONS = 5000  # RE2's time is linear in the text, but also in the compiled pattern
_GROUP = re.compile(r"[\\$](\d)|\\g<(\w+)>|\$\{(\w+)\}|\$([A-Za-z_]\w*)")
_NEEDS_BACKTRACKING = re.compile(r"\(\?<?[=!]|\\[1-9]")


class TextMatcher:
    def __init__(self, guard: Guard) -> None:
        self._pattern = _compiled("pattern", guard.pattern)
        self._unless = _compiled("unless", guard.unless) if guard.unless else None
        self._fix = guard.fix

    def find(self, subject: Subject) -> list[TextSpan]:
        return list(islice(self._spans(subject), MATCHES_PER_GUARD))

    def _spans(self, subject: Subject) -> Iterator[TextSpan]:
        start, end = subject.window
        excused: dict[int, bool] = {}
        deadline = time.thread_time() + GUARD_SECONDS
        for found in self._pattern.finditer(subject.text[start:end]):
            if time.thread_time() > deadline:
                raise InvalidInput("the pattern takes too long to run; make it simpler")
            if found.start() == found.end():
                continue
            number, _ = subject.position(start + found.start())
            if number not in excused:
                excused[number] = self._is_excused(subject, number)
            if not excused[number]:
                yield TextSpan(start + found.start(), start + found.end(), self._filled(found))

    def _is_excused(self, subject: Subject, number: int) -> bool:
        if number in subject.rule_lines:
            return True
        return bool(self._unless and self._unless.search(subject.line(number)))

    def _filled(self, found: Any) -> str | None:
        r"""Return the fix with `\1`, `$1`, `\g<name>`, `${name}` and `$name` filled in."""

        def group(reference: re.Match[str]) -> str:
            name = reference[reference.lastindex or 0]
            number = int(name) if name.isdecimal() else self._pattern.groupindex.get(name)
            if number is None or number > self._pattern.groups:
                return reference[0]
            return found.group(number) or ""

        return self._fix and _GROUP.sub(group, self._fix)


def _compiled(field: str, expression: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_nl = True
    try:
        re2.compile(expression, options)  # alone first, so that an error quotes what was written
        compiled = re2.compile(f"(?m){expression}", options)
    except re2.error as error:
        reason = error.args[0]
        reason = reason.decode(errors="replace") if isinstance(reason, bytes) else reason
        advice = r"put \ before each of ( ) [ ] { } . * + ? | that stands for itself"
        if _NEEDS_BACKTRACKING.search(expression):
            advice = "RE2 has no lookaround or backreference; put the exception in `unless`"
        raise InvalidInput(f"`{field}` is not a regular expression ({reason}): {advice}") from None
    if compiled.programsize > _INSTRUCTIONS or compiled.groups > VARIABLES_PER_GUARD:
        raise InvalidInput(
            f"`{field}` is too complex: use smaller repeat counts, "
            f"and at most {VARIABLES_PER_GUARD} capturing groups"
        )
    return compiled
