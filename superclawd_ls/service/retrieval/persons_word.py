"""What a person has said on the point of an assistant's lesson."""

import time
from collections.abc import Callable, Sequence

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
    standing = _sharing_words(session, session.scope(protected=True), record)
    retired = _sharing_words(session, session.scope(states=("retired",)), record)
    for others in filter(None, (standing, list(filter(is_retired_by_a_person, retired)))):
        gists = {it.key: gist_of(it.text, embed_one(session, it)) for it in (record, *others)}
        if found := _on_its_point(session, record, others, gists):
            return found[0]
    return None


class PersonsWord:
    """Finds the person's lesson that must go before an assistant's. It never loads a model."""

    def __init__(self, session: Session, scope: Scope | None = None) -> None:
        self._session = session
        self._scope = replace(scope or session.scope(), protected=True)
        self._gists: dict[int, Gist] = {}

    def before(self, record: Record) -> Scored | None:
        """Return that lesson, if there is one."""
        session = self._session
        if is_protected(record):
            return None
        others = _sharing_words(session, self._scope, record)
        found = _on_its_point(session, record, others, self._gists)
        persons = [
            Scored(each, memory, 0, (PERSONS_WORD,))
            for each, memory in zip(found, present(session, found) if found else (), strict=True)
        ]
        return next((it[0] for it in on_this_branch(session, ungrouped(persons)).lessons), None)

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


def _sharing_words(session: Session, scope: Scope, record: Record) -> list[Record]:
    """Return the other memories in the scope that share most words with the record."""
    store, today = session.store, day_at(time.time())  # a memory's last day may have passed
    among = session.profile.until_changed(
        ("keys", scope, today), lambda: store.memories.keys(scope)
    )
    terms = longest_terms(content_words(record.text), _TERMS)
    keys = store.keywords.search_among(among, terms, _POOL)
    return store.memories.by_keys(key for key in keys if key != record.key)


def _on_its_point(
    session: Session, record: Record, others: Sequence[Record], gists: dict[int, Gist]
) -> list[Record]:
    """Return those of the others that are on the record's point. `gists` is a cache, by key."""
    if not others:
        return []
    gists |= gists_of(session, [each for each in (record, *others) if each.key not in gists])
    gist = gists[record.key]
    if session.settings.model == DEFAULT_MODEL and is_in_another_script(record.text):
        gist = gist._replace(vector=None)  # an English model finds all such texts alike
    return [others[at] for at in on_the_same_point(gist, [gists[each.key] for each in others])]
