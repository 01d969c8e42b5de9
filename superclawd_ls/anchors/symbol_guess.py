"""Guessing which symbol a memory is about, when it is anchored only to the file."""

from collections.abc import Collection, Sequence

from superclawd_ls.code.mentions import names_symbol
from superclawd_ls.model.pins import Definition
from superclawd_ls.model.words import identifier_words, stem

_NAME_WEIGHT = 3
_LEAD = 1.5  # times the runner-up's score
_SHARED_TERMS = 2


class Guesser:
    """Ranks the symbols of one version of a file by BM25."""

    def __init__(self, lines: Sequence[str], symbols: Sequence[Definition]) -> None:
        from rank_bm25 import BM25Plus  # numpy comes with it

        self._symbols = symbols
        owners: list[int | None] = [None] * len(lines)
        for position, symbol in enumerate(symbols):  # a line counts for the innermost
            owners[symbol.first - 1 : symbol.last] = [position] * (symbol.last - symbol.first + 1)
        texts = [[symbol.name.rpartition(".")[2]] * _NAME_WEIGHT for symbol in symbols]
        for line, owner in zip(lines, owners, strict=False):
            if owner is not None:
                texts[owner].append(line)
        # Plain BM25 gives no weight to a word that one of two symbols has.
        self._index = BM25Plus([terms_of(" ".join(text)) or [""] for text in texts], delta=0)

    def best_for(self, text: str, ignored: Collection[str]) -> Definition | None:
        """Return the symbol that the text is about, or None unless one clearly wins."""
        named = [symbol for symbol in self._symbols if names_symbol(text, symbol.name)]
        if len(named) == 1:
            return named[0]
        query = sorted(set(terms_of(text)).difference(ignored))
        scores = self._index.get_scores(query).tolist()
        best = max(range(len(scores)), key=scores.__getitem__)
        runner_up = max(scores[:best] + scores[best + 1 :], default=0.0)
        shared = [term for term in query if term in self._index.doc_freqs[best]]
        is_clear = len(shared) >= _SHARED_TERMS and scores[best] >= _LEAD * runner_up
        return self._symbols[best] if is_clear else None


def terms_of(text: str) -> list[str]:
    return [stem(word) for word in identifier_words(text) if len(word) > 1]
