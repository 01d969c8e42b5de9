"""Many guards at once. One is compiled and run only on a text that holds its literal words."""

import time
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import NamedTuple

from superclawd_ls.guards.changes import added_spans, changed_lines
from superclawd_ls.guards.languages import DIALECTS, covers, language_named, language_of_file
from superclawd_ls.guards.matchers import matcher_for, parser_errors_explained
from superclawd_ls.guards.paths import is_selected
from superclawd_ls.guards.prefilter import Literals, literals_of, without_quoting
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.guards.validation import require_well_formed
from superclawd_ls.guards.waivers import added_waiver_lines, waiver_lines
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard, GuardKind, GuardMatch
from superclawd_ls.model.limits import FILE_GUARDS_SECONDS, PARSED_FILE_BYTES
from superclawd_ls.system import deadline

Spans = dict[Guard, list[TextSpan]]


class GuardCandidate(NamedTuple):
    guard: Guard
    literals: Literals


class GuardSet:
    """Guards need not be proved or trusted: a malformed one is skipped, and named in `problems`.

    Paths are relative to the checkout's top. No guard starts on a file after a few seconds, or
    after the caller's `deadline`; those that were left out are named in `untried`.
    """

    def __init__(self, guards: Iterable[Guard]) -> None:
        self.problems: dict[Guard, str] = {}  # a bad guard shows only once it has been tried
        self.untried: dict[str, set[Guard]] = {}  # by path
        self._guards = tuple(guards)
        self._by_kind: dict[GuardKind, list[GuardCandidate]] = {}

    def in_file(self, path: str, text: str) -> list[GuardMatch]:
        """Return the matches of code and text guards in order, with the waived ones marked."""
        subject = file_subject(path, text)
        spans = self.search(self.for_file(subject), subject, path)
        return matches_of(subject, spans, waiver_lines(subject))

    def added_to_file(
        self, path: str, old_text: str, new_text: str, *, read_as: str | None = None
    ) -> list[GuardMatch]:
        """Return the matches that an edit adds. One that it moves or re-indents is not new.

        `read_as` is a file name that gives the language, where the path does not.
        """
        old, new = (file_subject(read_as or path, text) for text in (old_text, new_text))
        old.language = old.language and new.language
        start, old_end, new_end = changed_lines(old.text, new.text)
        added: Spans = {}
        for candidate in self._in_time(self.for_file(new), path):
            # What excuses a match of code may be lines away from it.
            is_local = not (candidate.guard.on == "code" and candidate.guard.unless)
            old.window = (start, old_end) if is_local else (0, len(old.text))
            new.window = (start, new_end) if is_local else (0, len(new.text))
            if after := self._spans(candidate, new, path):
                before = self._spans(candidate, old, path)
                if candidate.guard not in self.problems:  # or all the old matches would seem new
                    added[candidate.guard] = added_spans(old, before, new, after)
        return matches_of(new, added, waiver_lines(new), added_waiver_lines(old, new))

    def in_command(self, line: str) -> list[GuardMatch]:
        """Return the matches of command guards among the commands that a shell line would run."""
        subject, unquoted = Subject(line), without_quoting(line)
        guards = (
            each.guard for each in self._of_kind("command") if each.literals.occur_in(unquoted)
        )
        return matches_of(subject, {guard: self._find(guard, subject) for guard in guards})

    def in_path(self, path: str) -> list[GuardMatch]:
        """Return the matches of path guards on a file that is about to be written."""
        subject = Subject(path)
        spans = {each.guard: self._spans(each, subject, path) for each in self._of_kind("path")}
        return matches_of(subject, spans)

    def in_output(self, output: str) -> list[GuardMatch]:
        """Return the first match of each output guard."""
        subject = Subject(output)
        guards = (each.guard for each in self._of_kind("output"))
        return matches_of(subject, {guard: self._find(guard, subject) for guard in guards})

    def for_file(self, subject: Subject) -> list[GuardCandidate]:
        """Return the text guards, and the code guards for the file's language."""
        code = [each for each in self._of_kind("code") if _is_for(each.guard, subject.language)]
        return code + self._of_kind("text")

    def search(self, candidates: Iterable[GuardCandidate], subject: Subject, path: str) -> Spans:
        """Return the spans that touch the subject's window, for each guard that has some."""
        return {
            candidate.guard: spans
            for candidate in self._in_time(candidates, path)
            if (spans := self._spans(candidate, subject, path))
        }

    def _of_kind(self, kind: GuardKind) -> list[GuardCandidate]:
        """Return the well-formed guards of a kind. A kind is checked only on first use."""
        if kind not in self._by_kind:
            candidates = []
            for guard in (each for each in self._guards if each.on == kind):
                try:
                    require_well_formed(guard)
                except InvalidInput as error:
                    self.problems[guard] = str(error)
                else:
                    candidates.append(GuardCandidate(guard, literals_of(kind, guard.pattern)))
            self._by_kind[kind] = candidates
        return self._by_kind[kind]

    def _in_time(self, candidates: Iterable[GuardCandidate], path: str) -> Iterator[GuardCandidate]:
        """Yield candidates until the file's time is up, and note the rest as untried."""
        ends_at = time.monotonic() + min(FILE_GUARDS_SECONDS, deadline.seconds_left())
        for candidate in candidates:
            if time.monotonic() < ends_at:
                yield candidate
            elif is_selected(path, candidate.guard.globs):
                self.untried.setdefault(path, set()).add(candidate.guard)

    def _spans(self, candidate: GuardCandidate, subject: Subject, path: str) -> list[TextSpan]:
        guard, literals = candidate
        can_parse = guard.on != "code" or subject.language
        if not (can_parse and subject.holds(literals) and is_selected(path, guard.globs)):
            return []
        start, end = subject.window
        return [
            span for span in self._find(guard, subject) if span.start < end and span.end > start
        ]

    def _find(self, guard: Guard, subject: Subject) -> list[TextSpan]:
        if guard not in self.problems:
            try:
                with parser_errors_explained():
                    return matcher_for(guard).find(subject)
            except InvalidInput as error:
                self.problems[guard] = str(error)
        return []


def file_subject(path: str, text: str) -> Subject:
    """Return a file to search. One too large to parse gets no language, so no code guard."""
    return Subject(text, language_of_file(path, text) if len(text) <= PARSED_FILE_BYTES else None)


def matches_of(
    subject: Subject,
    spans: Mapping[Guard, list[TextSpan]],
    waivers: Collection[int] = (),
    new_waivers: Collection[int] = (),
) -> list[GuardMatch]:
    """Return the spans as matches, in order. The waivers are numbers of lines that hold one."""
    waived = {line + below for line in waivers for below in (0, 1)}
    waived_before = {line + below for line in {*waivers} - {*new_waivers} for below in (0, 1)}
    matches = []
    for guard, found in spans.items():
        for start, end, fix in found:
            line, column = subject.position(start)
            end_line, end_column = subject.position(end)
            matches.append(
                GuardMatch(
                    guard=guard,
                    text=subject.text[start:end],
                    start_line=line,
                    start_column=column,
                    end_line=end_line,
                    end_column=end_column,
                    fix=fix,
                    waived=line in waived,
                    waiver_is_new=line in waived and line not in waived_before,
                )
            )
    return sorted(matches, key=lambda match: (match.start_line, match.start_column))


def _is_for(guard: Guard, language: str | None) -> bool:
    if language is None:
        return False
    if guard.language:
        return covers(language_named(guard.language), language)
    return not DIALECTS[language].is_data or any(
        glob.endswith(tuple(DIALECTS[language].suffixes.split())) for glob in guard.globs
    )
