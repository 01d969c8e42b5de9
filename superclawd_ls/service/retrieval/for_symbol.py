"""Where to show unanchored memories: on a symbol that they name or fit, or a similar file.

None of this is stored, and none of it can make a memory stale.
"""

import functools
import re
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from superclawd_ls.anchors.symbol_guess import Guesser, terms_of
from superclawd_ls.code import mentions
from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Definition, Placement
from superclawd_ls.model.record import Record
from superclawd_ls.model.words import STOP_WORDS, identifier_words
from superclawd_ls.service.core.ownership import is_specific
from superclawd_ls.service.core.presenter import present
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.retrieval.for_file import FileNote, Relation

# By a memory's text, the name of the symbol that was guessed for it, or None.
Guessed = Mapping[str, str | None]

_CANDIDATES = 200
_GUESSES = 30
_NAMES_LOOKED_UP = 500
_RELATED = 3
_RELATED_POOL = 30
_RELATED_COSINE = 0.42
_OUTLINE_SYMBOLS = 40
_OUTLINE_WORDS = 60
_FILLER = frozenset(terms_of(" ".join(STOP_WORDS) + " not no never always all any only file"))


class Cursor(NamedTuple):
    line: int  # 1-based
    line_text: str
    column: int  # in characters

    @property
    def name(self) -> str | None:
        """The identifier under the cursor, with its owner if it has one: `session.refresh`."""
        return mentions.name_at(self.line_text, self.column)


def guess_symbols(
    session: Session, path: str, text: str, notes: Sequence[FileNote], known: Guessed
) -> tuple[list[FileNote], Guessed]:
    """Return the whole-file notes that clearly fit one symbol, placed on it, and the guesses.

    Guesses in `known` are kept, so that they stay put while someone types.
    """
    general = [n for n in notes if n.relation in ("file", "mention") and not n.anchor.is_stale]
    symbols = session.checkout.symbols(path, {path: text}) if general else []
    if not symbols:
        return [], {}
    guessed = {note.memory.text: known.get(note.memory.text) for note in general[-_GUESSES:]}
    if new := guessed.keys() - known.keys():
        guesser = Guesser(re.split(r"\r\n?|\n", text), symbols)
        for lesson in new:
            without_file = re.sub(rf"(?<!\S)\S*{re.escape(path.rpartition('/')[2])}", "", lesson)
            best = guesser.best_for(without_file, _FILLER)
            guessed[lesson] = best and best.name
    by_name = {symbol.name: symbol for symbol in reversed(symbols)}
    placed = ((note, by_name.get(guessed.get(note.memory.text) or "")) for note in general)
    return [FileNote(n.key, n.memory, "guess", _on(path, s)) for n, s in placed if s], guessed


def for_symbol_at(session: Session, path: str, text: str, cursor: Cursor) -> list[FileNote]:
    """Return the unanchored memories that name the symbol under the cursor."""
    if (name := cursor.name) is None:
        return []

    def declared_as() -> list[str]:
        return _declared_as(session.checkout.symbols(path, {path: text}), cursor.line, name)

    # A common word names a symbol only together with its owner, as in `session.refresh`.
    if not (mentions.could_be_named(name) or any("." in each for each in declared_as())):
        return []
    records = _unanchored_with(session, [name.rpartition(".")[2]])
    if not records:
        return []
    names = {name, *declared_as()}
    found = [r for r in records if any(mentions.names_symbol(r.text, n) for n in names)]
    return _notes(session, found, "symbol", Placement(Anchor(path=path, symbol=name)))


def for_definitions(session: Session, path: str) -> list[FileNote]:
    """Return the unanchored memories that name a symbol which this file defines."""
    symbols = session.checkout.symbols(path, session.buffers)[:_NAMES_LOOKED_UP]
    symbols = [symbol for symbol in symbols if mentions.could_be_named(symbol.name)]
    notes = []
    for record in _unanchored_with(session, {s.name.rpartition(".")[2] for s in symbols}):
        named = (s for s in symbols if mentions.names_symbol(record.text, s.name))
        if symbol := next(named, None):
            notes += _notes(session, [record], "symbol", _on(path, symbol))
    return notes


def related_to_file(session: Session, path: str, text: str, shown: Iterable[int]) -> list[FileNote]:
    """Return the few unanchored memories that are close to the file in meaning. May be slow."""
    scope = session.review_scope()
    has_memories = session.profile.until_changed(
        ("has memories", scope), lambda: bool(session.store.memories.newest(scope, 1))
    )
    if not has_memories or (embedder := session.embedder()) is None:
        return []
    from superclawd_ls.service.retrieval.nearest import closest

    outline = _outline(path, text, session.checkout.symbols(path, {path: text}))
    try:
        vector = _embedded(embedder.embed, outline)
    except ModelUnavailable:
        return []
    nearest = closest(session, scope, vector, _RELATED_POOL)
    keys = {key for key, close in nearest.items() if close.cosine >= _RELATED_COSINE} - {*shown}
    records = session.store.memories.by_keys(sorted(keys, key=lambda key: -nearest[key].cosine))
    records = [record for record in records if _is_unanchored(record)][:_RELATED]
    return _notes(session, records, "related", Placement(Anchor(path=path)))


def related_stamp(session: Session) -> object:
    """Return a value that changes when `related_to_file` may answer differently for one text."""
    profile, memories = session.profile, session.store.memories
    changes = memories.latest_change(), memories.next_expiry(time.time())
    return profile, session.repository, session.settings, changes, {**profile.vectors_complete_at}


def _declared_as(symbols: Sequence[Definition], line: int, name: str) -> list[str]:
    """Return the qualified names of a definition on this line, or of a member of `self`."""
    owner, _, own = name.rpartition(".")
    called = [symbol for symbol in symbols if symbol.name.rpartition(".")[2] == own]
    if owner not in ("self", "this", "cls", "Self"):
        return [symbol.name for symbol in called if symbol.head == line]
    around = {symbol.name for symbol in symbols if symbol.first <= line <= symbol.last}
    return [symbol.name for symbol in called if symbol.name.rpartition(".")[0] in around]


def _outline(path: str, text: str, symbols: Sequence[Definition]) -> str:
    """Return a file's names and words as prose, for the model to embed."""
    names = [path.rpartition(".")[0] or path]
    names += [symbol.name.rpartition(".")[2] for symbol in symbols[:_OUTLINE_SYMBOLS]]
    phrases = dict.fromkeys(" ".join(identifier_words(name)) for name in names)
    body = "\n".join(text.split("\n")[symbols[0].first - 1 :] if symbols else [text])[:20_000]
    words = dict.fromkeys(word for word in identifier_words(body) if len(word) > 3)
    return f"{', '.join(phrases)}. {' '.join(list(words)[:_OUTLINE_WORDS])}"


@functools.lru_cache(maxsize=1024)  # one for each open file
def _embedded(embed: Callable[[str], bytes], text: str) -> bytes:
    return embed(text)


def _unanchored_with(session: Session, words: Iterable[str]) -> list[Record]:
    keys = session.store.keywords.search(session.review_scope(), words, _CANDIDATES)
    return list(filter(_is_unanchored, session.store.memories.by_keys(keys)))


def _is_unanchored(record: Record) -> bool:
    return not any(map(is_specific, record.pins))


def _notes(
    session: Session, records: list[Record], why: Relation, where: Placement
) -> list[FileNote]:
    memories = zip(records, present(session, records), strict=True)
    return [FileNote(record.key, memory, why, where) for record, memory in memories]


def _on(path: str, symbol: Definition) -> Placement:
    anchor = Anchor(path=path, start_line=symbol.head, end_line=symbol.last, symbol=symbol.name)
    return Placement(anchor)
