"""Searching many files for many guards. One pass over a file picks the guards worth trying."""

from collections.abc import Iterable, Sequence

import re2

from superclawd_ls.guards.guard_set import GuardCandidate, GuardSet, file_subject, matches_of
from superclawd_ls.guards.languages import language_of_file
from superclawd_ls.guards.paths import is_selected
from superclawd_ls.guards.prefilter import literals_of
from superclawd_ls.guards.subject import Subject
from superclawd_ls.guards.waivers import waiver_lines
from superclawd_ls.model.guard import Guard, GuardMatch

_KEY_CHARS = 24  # of a word; enough to tell it, and keeps the automaton small


class FileSearch:
    """Finds what `GuardSet.in_file` does, less the waived matches."""

    def __init__(self, guards: Sequence[Guard]) -> None:
        self.guard_set = GuardSet(guards)
        self._by_language: dict[str | None, list[tuple[GuardCandidate, set[int] | None]]] = {}
        self._words = re2.Set.SearchSet()
        self._keys: dict[Guard, set[int]] = {}  # a match holds one of these words
        for guard in guards:
            choices, ignores_case = literals_of(guard.on, guard.pattern)
            if all(choices) and not ignores_case:
                keys = (words[0][:_KEY_CHARS].encode(errors="replace") for words in choices)
                self._keys[guard] = {self._words.Add(re2.escape(key)) for key in keys}
        self._words.Compile()

    def guards_for(self, path: str, text: str = "") -> Iterable[Guard]:
        """Return the code and text guards that apply to a file, whatever its size."""
        candidates = self._candidates(language_of_file(path, text))
        return (each.guard for each, _ in candidates if is_selected(path, each.guard.globs))

    def matches(self, path: str, text: str) -> list[GuardMatch]:
        subject = file_subject(path, text)
        present = set(self._words.Match(subject.text.encode()) or ())
        likely = (
            candidate
            for candidate, keys in self._candidates(subject.language)
            if keys is None or not present.isdisjoint(keys)
        )
        spans = self.guard_set.search(likely, subject, path)
        found = matches_of(subject, spans, waiver_lines(subject)) if spans else []
        return [match for match in found if not match.waived]

    def possible_in_unparsed(self, path: str, text: str) -> list[Guard]:
        """Return the code guards whose words are in a file that is too large to parse."""
        code = (guard for guard in self.guards_for(path, text) if guard.on == "code")
        return [guard for guard in code if literals_of("code", guard.pattern).occur_in(text)]

    def _candidates(self, language: str | None) -> list[tuple[GuardCandidate, set[int] | None]]:
        if language not in self._by_language:
            candidates = self.guard_set.for_file(Subject("", language))
            self._by_language[language] = [(c, self._keys.get(c.guard)) for c in candidates]
        return self._by_language[language]
