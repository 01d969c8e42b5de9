"""`superclawd: allow` comments, which waive the matches on their line and on the next."""

from superclawd_ls.guards.changes import added_spans
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.model.lazy_pattern import lazy_pattern

WAIVER = "superclawd: allow"

_WAIVER_AS_TYPED = lazy_pattern(WAIVER.replace(" ", " ?") + r"\b")
_STRING_OR_COMMENT = lazy_pattern(
    r"""(?P<comment>\#|//|/\*|<!--|--\s|\{-|\(\*|^\s*[;%*]|[;%]\s*superclawd:)"""
    r"""|(?<!\\)"(?:\\.|[^"\\])*+"|(?<!\\)'(?:\\.|[^'\\])*+'|`[^`]*+`"""
)


def waiver_lines(subject: Subject) -> set[int]:
    """Return the numbers of the lines that hold a waiver, in any language's comment."""
    return set(_waivers(subject))


def added_waiver_lines(old: Subject, new: Subject) -> set[int]:
    """Return the lines of the new text whose waiver the old text lacks."""
    added = added_spans(old, [*_waivers(old).values()], new, [*_waivers(new).values()])
    return {new.position(span.start)[0] for span in added}


def _waivers(subject: Subject) -> dict[int, TextSpan]:
    marks = (TextSpan(*found.span()) for found in _WAIVER_AS_TYPED.finditer(subject.text))
    by_line = {subject.position(mark.start)[0]: mark for mark in marks}
    return {number: mark for number, mark in by_line.items() if _has_waiver(subject.line(number))}


def _has_waiver(line: str) -> bool:
    for token in _STRING_OR_COMMENT.finditer(line):
        if token["comment"]:
            return bool(_WAIVER_AS_TYPED.search(line, token.start()))
    return False
