"""What a person has said on the point of an assistant's lesson."""

import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

from msgspec.structs import replace

from superclawd_ls.model.actor import is_protected, is_retired_by_a_person
from superclawd_ls.model.decay import day_at
from superclawd_ls.model.memory import Memory
from superclawd_ls.model.record import Record
from superclawd_ls.model.scope import Scope
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.model.words import content_words
from superclawd_ls.search.paraphrases import Gist, gist_of, on_the_same_point
from superclawd_ls.search.prompts import is_in_another_script
from superclawd_ls.search.terms import longest_terms
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.vectors import embed_one
from superclawd_ls.service.retrieval.filters import gists_of, on_this_branch
from superclawd_ls.service.retrieval.selection import Evidence, Scored, Selection, ungrouped

PERSONS_WORD = Evidence("a person's lesson on the same point")

_POOL = 8
_TERMS = 24


def ruling_on(session: Session, record: Record) -> Record | None:
    """Return the memory on this one's point that a person wrote or locked, or else retired.

    It waits for the model. A record with no key is compared without storing its vector.
    """
    gists: dict[int, Gist] = {}
    for others in filter(None, _spoken_near(session, record)):
        for each in (record, *others):
            if each.key not in gists:
                gists[each.key] = gist_of(each.text, embed_one(session, each, may_wait=False))
        if found := _on_its_point(session, record, [each.key for each in others], gists):
            return next(each for each in others if each.key == found[0])
    return None


def _spoken_near(session: Session, record: Record) -> Iterator[list[Record]]:
    """Yield people's lessons that share words with the record, then those that they retired.

    Each kind has an index, so the assistants' own memories are never read.
    """
    memories, scope = session.store.memories, session.scope()
    standing = memories.keys(replace(scope, protected=True))
    yield memories.by_keys(_sharing_words(session, standing, record))
    retired = memories.by_keys(_sharing_words(session, memories.retired_keys(scope), record))
    yield list(filter(is_retired_by_a_person, retired))


class _Pairs:
    """Which of people's lessons are on the point of each assistant's, as far as it was asked."""

    def __init__(self, session: Session, scope: Scope) -> None:
        """Keep the profile's earlier answers, unless a person's lesson has changed since."""
        memories, earlier = session.store.memories, session.profile.persons_pairs
        self._change: int = memories.latest_change()
        self._persons: list[int] = memories.keys(scope)
        self._model: str = session.settings.model
        self._gists: dict[int, Gist] = {}
        self._found: dict[int, list[int]] = {}
        if earlier and (earlier._persons, earlier._model) == (self._persons, self._model):
            changed = set(memories.changed_since(earlier._change))
            if changed.isdisjoint(self._persons):
                self._gists = earlier._gists
                self._found = {k: it for k, it in earlier._found.copy().items() if k not in changed}
        session.profile.persons_pairs = self

    def of(self, session: Session, record: Record) -> list[int]:
        """Return the keys of the people's lessons on the record's point, the closest first."""
        if record.key in self._found:
            return self._found[record.key]
        found, is_final = [], True
        if others := _sharing_words(session, self._persons, record):
            unread = session.store.memories.by_keys(k for k in others if k not in self._gists)
            gists = gists_of(session, [record, *unread])
            # Storing a vector is no change, so an answer for which one is missing is not kept.
            final = {key: it for key, it in gists.items() if it.vector or session.model is None}
            is_final = len(final) == len(gists)
            self._gists |= {key: gist for key, gist in final.items() if key != record.key}
            gists |= {key: self._gists[key] for key in others if key in self._gists}
            found = _on_its_point(session, record, [k for k in others if k in gists], gists)
        if is_final:
            self._found[record.key] = found
        return found


class PersonsWord:
    """Finds the person's lesson that must go before an assistant's. It never loads a model."""

    def __init__(self, session: Session, scope: Scope | None = None) -> None:
        self._session = session
        self._scope = scope
        self._presented: dict[int, Scored] = {}

    @cached_property
    def _pairs(self) -> _Pairs:
        session, model = self._session, self._session.settings.model
        scope = replace(self._scope or session.scope(), protected=True)
        return session.profile.until_changed(
            ("persons' word", scope, model, day_at(time.time())),  # a lesson may have ended
            lambda: _Pairs(session, scope),
        )

    def before(self, record: Record) -> Scored | None:
        """Return that lesson, if there is one."""
        session, presented = self._session, self._presented
        if is_protected(record) or not (keys := self._pairs.of(session, record)):
            return None
        if new := session.store.memories.by_keys(key for key in keys if key not in presented):
            for each, memory in zip(new, present(session, new), strict=True):
                presented[each.key] = Scored(each, memory, 0, (PERSONS_WORD,))
        persons = ungrouped([presented[key] for key in keys if key in presented])
        return next((lesson[0] for lesson in on_this_branch(session, persons).lessons), None)

    def first_in(
        self, selection: Selection, count: int, is_known: Callable[[Memory], bool] = lambda _: False
    ) -> Selection:
        """Put a person's lesson ahead of each assistant's on its point, among the first `count`.

        It is added if the selection lacks it, unless it `is_known` to the reader already.
        """
        lessons, at = list(selection.lessons), 0
        while at < min(count, len(lessons)):
            persons = self.before(lessons[at][0].record)
            ahead = {lesson[0].record.key for lesson in lessons[:at]}
            if persons and not (persons.record.key in ahead or is_known(persons.memory)):
                found = (it for it in lessons if it[0].record.key == persons.record.key)
                if own := next(found, None):
                    lessons.remove(own)
                leader, *rewordings = own or [persons]
                lessons.insert(at, [leader._replace(score=lessons[at][0].score), *rewordings])
                at += 1
            at += 1
        return Selection(lessons).followed_by(Selection([], selection.rejected))


def with_persons_word(session: Session, memories: Mapping[int, Memory], count: int) -> list[Memory]:
    """Return the memories, given by key, as `PersonsWord.first_in` orders them."""
    records = session.store.memories.by_keys(memories)
    selection = ungrouped([Scored(each, memories[each.key], 0, ()) for each in records])
    return [lesson[0].memory for lesson in PersonsWord(session).first_in(selection, count).lessons]


def _sharing_words(session: Session, among: Sequence[int], record: Record) -> list[int]:
    """Return those of the keys whose memories share most words with the record."""
    if not among:
        return []
    terms = longest_terms(content_words(record.text), _TERMS)
    keys = session.store.keywords.search_among(among, terms, _POOL)
    return [key for key in keys if key != record.key]


def _on_its_point(
    session: Session, record: Record, others: Sequence[int], gists: Mapping[int, Gist]
) -> list[int]:
    """Return those of the other keys whose memories are on the record's point."""
    gist = gists[record.key]
    if session.settings.model == DEFAULT_MODEL and is_in_another_script(record.text):
        gist = gist._replace(vector=None)  # an English model finds all such texts alike
    return [others[at] for at in on_the_same_point(gist, [gists[key] for key in others])]
