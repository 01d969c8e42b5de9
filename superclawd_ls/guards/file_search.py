"""Searching many files for many guards. One pass over a file picks the guards worth trying."""

import functools
from collections.abc import Iterable, Sequence

import re2

from superclawd_ls.guards.guard_set import GuardCandidate, GuardSet, file_subject, matches_of
from superclawd_ls.guards.languages import language_of_file
from superclawd_ls.guards.paths import is_selected
from superclawd_ls.guards.prefilter import literals_of
from superclawd_ls.guards.subject import Subject
from superclawd_ls.guards.waivers import waiver_lines
from superclawd_ls.model.guard import Guard, GuardMatch

# Enough to rule a file out, and few enough to keep the automaton small.
_CHOICES = 16
_WORDS = 3
_WORD_CHARS = 32

Needs = list[set[int]]  # a match holds all the words of one of these sets


class FileSearch:
    """Finds what `GuardSet.in_file` does, less the waived matches."""

    def __init__(self, guards: Sequence[Guard]) -> None:
        self.guard_set = GuardSet(guards)
        self._by_language: dict[str | None, list[tuple[GuardCandidate, Needs]]] = {}
        self._words = re2.Set.SearchSet()
        number_of = functools.cache(self._words.Add)
        self._needs = {
            guard: [set(map(number_of, words)) for words in _word_expressions(guard)]
            for guard in guards
        }
        self._words.Compile()

    def guards_for(self, path: str, text: str = "") -> Iterable[Guard]:
        """Return the code and text guards that apply to a file, whatever its size."""
        candidates = self._candidates(language_of_file(path, text))
        return (each.guard for each, _ in candidates if is_selected(path, each.guard.globs))

    def matches(self, path: str, text: str) -> list[GuardMatch]:
        subject = file_subject(path, text)
        present = set(self._words.Match(subject.text.encode()) or ())
        candidates = self._candidates(subject.language)
        likely = {each: None for each, needs in candidates for words in needs if words <= present}
        spans = self.guard_set.search(likely, subject, path)
        found = matches_of(subject, spans, waiver_lines(subject)) if spans else []
        return [match for match in found if not match.waived]

    def possible_in_unparsed(self, path: str, text: str) -> list[Guard]:
        """Return the code guards whose words are in a file that is too large to parse."""
        code = (guard for guard in self.guards_for(path, text) if guard.on == "code")
        return [guard for guard in code if literals_of("code", guard.pattern).occur_in(text)]

    def _candidates(self, language: str | None) -> list[tuple[GuardCandidate, Needs]]:
        if language not in self._by_language:
            candidates = self.guard_set.for_file(Subject("", language))
            self._by_language[language] = [(c, self._needs[c.guard]) for c in candidates]
        return self._by_language[language]


def _word_expressions(guard: Guard) -> list[list[str]]:
    """Return a guard's literal words as regular expressions. In code they are whole words."""
    choices, ignores_case = literals_of(guard.on, guard.pattern)
    if ignores_case or len(choices) > _CHOICES:
        return [[]]
    edge = r"\b" if guard.on == "code" else ""
    return [
        [
            edge + re2.escape(word[:_WORD_CHARS]) + (edge if len(word) <= _WORD_CHARS else "")
            for word in words[:_WORDS]
            if word.isascii()  # RE2's \b knows no other letters
        ]
        for words in choices
    ]
