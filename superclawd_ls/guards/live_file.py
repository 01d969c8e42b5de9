"""The matches in a file that is being typed in, without parsing all of it at each keystroke."""

from typing import NamedTuple

from superclawd_ls.guards.changes import changed_lines
from superclawd_ls.guards.guard_set import GuardCandidate, GuardSet, Spans, file_subject, matches_of
from superclawd_ls.guards.paths import is_selected
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.guards.waivers import waiver_lines
from superclawd_ls.model.guard import GuardMatch

_EXCERPT_CHARS = 12_000


class Search(NamedTuple):
    subject: Subject
    spans: Spans


class LiveFile:
    """Keeps one parsed version, and searches again only around what differs from it.

    While the edited lines hold a syntax error, the result can differ from `GuardSet.in_file`'s,
    as the parser recovers differently. Not thread-safe.
    """

    def __init__(self, guards: GuardSet, path: str) -> None:
        self._guards = guards
        self._path = path
        self._base = self.latest = Search(Subject(""), {})

    def matches(self, text: str) -> list[GuardMatch]:
        subject = file_subject(self._path, text)
        is_parsed = self._base.subject.is_parsed
        spans = self._updated(self._base, subject, is_parsed)
        if spans is None and self._is_far_edit(subject):  # costs a parse, but no full search
            self._base = self.latest
            spans = self._updated(self._base, subject, is_parsed)
        if spans is None:
            spans = self._guards.search(self._guards.for_file(subject), subject, self._path)
            self._base = Search(subject, spans)
        self.latest = Search(subject, spans)
        return matches_of(subject, spans, waiver_lines(subject))

    def _is_far_edit(self, subject: Subject) -> bool:
        """Return whether this is a small edit that is far from the earlier ones."""
        from_base = changed_lines(self._base.subject.text, subject.text)
        from_latest = changed_lines(self.latest.subject.text, subject.text)
        return from_latest.size < _EXCERPT_CHARS // 2 <= from_base.size

    def _updated(self, earlier: Search, subject: Subject, needs_syntax: bool) -> Spans | None:
        """Return the spans of the new text, or None if only a full search can tell."""
        base, text = earlier.subject, subject.text
        if base.language != subject.language or base.rule_lines or subject.rule_lines:
            return None
        candidates, growth = self._guards.for_file(subject), len(text) - len(base.text)
        start, end, _ = changed_lines(base.text, text)
        head, tail, had_error = "", "", False
        if needs_syntax and base.language:
            if not (excerpt := base.syntax.excerpt(start, end)):
                return None
            head, start, end, tail, had_error = excerpt
        lines = text[start : end + growth]
        if max(len(lines), end - start) > _EXCERPT_CHARS:
            return None
        part = Subject(head + lines + tail, subject.language if needs_syntax else None)
        part.window = (len(head), len(head) + len(lines))
        if had_error and not part.syntax.has_error:
            return None  # the error that was mended may have hidden matches elsewhere
        if not needs_syntax and any(self._completes_words(c, subject, lines) for c in candidates):
            return None  # the file has to be parsed for the first time
        fresh = self._guards.search(candidates, part, self._path)
        if _crosses(fresh, *part.window) or _crosses(earlier.spans, start, end):
            return None
        updated: Spans = {}
        for guard, _ in candidates:
            old = earlier.spans.get(guard, [])
            updated[guard] = [
                *(span for span in old if span.end <= start),
                *(_shifted(span, start - len(head)) for span in fresh.get(guard, [])),
                *(_shifted(span, growth) for span in old if span.start >= end),
            ]
        return updated

    def _completes_words(self, candidate: GuardCandidate, subject: Subject, lines: str) -> bool:
        """Return whether the edited lines complete the literal words of a code guard."""
        guard, literals = candidate
        words = literals.choices[0]
        return (
            guard.on == "code"
            and (not words or any(word in lines for word in words))
            and subject.holds(literals)
            and is_selected(self._path, guard.globs)
        )


def _crosses(spans: Spans, *edges: int) -> bool:
    return any(
        span.start < edge < span.end for found in spans.values() for span in found for edge in edges
    )


def _shifted(span: TextSpan, shift: int) -> TextSpan:
    return TextSpan(span.start + shift, span.end + shift, span.fix)
