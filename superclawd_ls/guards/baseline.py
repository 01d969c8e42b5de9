"""An earlier version of a file, against which a match in the editor counts as old or new."""

from superclawd_ls.guards.changes import ChangedLines, added_spans, changed_lines
from superclawd_ls.guards.guard_set import GuardSet, file_subject
from superclawd_ls.guards.live_file import Search
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.model.guard import Guard


class Baseline:
    def __init__(self, guards: GuardSet, path: str, text: str, latest: Search) -> None:
        """Search the earlier text, or reuse `latest` if the two texts are equal."""
        subject = file_subject(path, text)
        is_same = subject.text == latest.subject.text
        self._spans = (
            latest.spans if is_same else guards.search(guards.for_file(subject), subject, path)
        )
        self._subject = Subject(subject.text)  # without the syntax tree, which is large

    def has_text_of(self, latest: Search) -> bool:
        return self._subject.text == latest.subject.text

    def added(self, latest: Search) -> set[tuple[Guard, int, int]]:
        """Return the guard, line and column of each match that this version lacks."""
        old, new = self._subject, latest.subject
        lines = changed_lines(old.text, new.text)
        added: set[tuple[Guard, int, int]] = set()
        for guard, spans in latest.spans.items():
            before = self._spans.get(guard, [])
            # Most matches are outside the changed lines, and are paired by their offsets alone.
            now_at = [_offsets_after(span, lines) for span in before]
            unmoved = {span[:2] for span in spans}.intersection(now_at)
            before = [span for span, at in zip(before, now_at, strict=True) if at not in unmoved]
            if after := [span for span in spans if span[:2] not in unmoved]:
                fresh = added_spans(old, before, new, after)
                added.update((guard, *new.position(span.start)) for span in fresh)
        return added


def _offsets_after(span: TextSpan, lines: ChangedLines) -> tuple[int, int] | None:
    """Return where a span is after the change, or None if it is in the changed lines."""
    if span.end <= lines.start:
        return span.start, span.end
    growth = lines.new_end - lines.old_end
    return (span.start + growth, span.end + growth) if span.start >= lines.old_end else None
