"""The matches in a file that is being typed in, without parsing all of it at each keystroke."""

from superclawd_ls.guards.changes import changed_lines
from superclawd_ls.guards.guard_set import GuardSet, Spans, file_subject, matches_of
from superclawd_ls.guards.paths import is_selected
from superclawd_ls.guards.subject import Span, Subject
from superclawd_ls.guards.waivers import waiver_lines
from superclawd_ls.model.guard import GuardMatch

_EXCERPT_CHARS = 12_000


class LiveFile:
    """Keeps the last full search, and searches again only around what differs from its text.

    While the edited lines hold a syntax error, the result can differ from `GuardSet.in_file`'s,
    as the parser recovers differently. Not thread-safe.
    """

    def __init__(self, guards: GuardSet, path: str) -> None:
        self._guards = guards
        self._path = path
        self._base = Subject("")
        self._base_spans: Spans = {}

    def matches(self, text: str) -> list[GuardMatch]:
        subject = file_subject(self._path, text)
        spans = self._updated(subject) if subject.language == self._base.language else None
        if spans is None:
            spans = self._guards.search(self._guards.for_file(subject), subject, self._path)
            self._base, self._base_spans = subject, spans
        return matches_of(subject, spans, waiver_lines(subject))

    def _updated(self, subject: Subject) -> Spans | None:
        """Return the spans of the new text, or None if only a full search can tell."""
        base, text = self._base, subject.text
        candidates, growth = self._guards.for_file(subject), len(text) - len(base.text)
        start, end, _ = changed_lines(base.text, text)
        head, tail, had_error = "", "", False
        if base.is_parsed:
            if not (excerpt := base.syntax.excerpt(start, end)):
                return None
            head, start, end, tail, had_error = excerpt
        lines = text[start : end + growth]
        if max(len(lines), end - start) > _EXCERPT_CHARS:
            return None
        part = Subject(head + lines + tail, subject.language if base.is_parsed else None)
        part.window = (len(head), len(head) + len(lines))
        if had_error and not part.syntax.has_error:
            return None  # the error that was mended may have hidden matches elsewhere
        if not base.is_parsed and any(
            guard.on == "code"
            and (not literals.choices[0] or any(word in lines for word in literals.choices[0]))
            and subject.holds(literals)
            and is_selected(self._path, guard.globs)
            for guard, literals in candidates
        ):
            return None
        fresh = self._guards.search(candidates, part, self._path)
        if _crosses(fresh, *part.window) or _crosses(self._base_spans, start, end):
            return None
        updated: Spans = {}
        for guard, _ in candidates:
            old = self._base_spans.get(guard, [])
            updated[guard] = [
                *(span for span in old if span.end <= start),
                *(_shifted(span, start - len(head)) for span in fresh.get(guard, [])),
                *(_shifted(span, growth) for span in old if span.start >= end),
            ]
        return updated


def _crosses(spans: Spans, *edges: int) -> bool:
    return any(
        span.start < edge < span.end for found in spans.values() for span in found for edge in edges
    )


def _shifted(span: Span, shift: int) -> Span:
    return Span(span.start + shift, span.end + shift, span.fix)
