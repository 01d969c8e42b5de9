"""The files, symbols and distinctive literals that a lesson names.

This is generous, as a name that the code never had does no harm. A trigger interrupts whenever it
matches, so guards/quotes.py chooses those by stricter rules.
"""

import functools
import re

from superclawd_ls.code.mentions import could_be_named
from superclawd_ls.model.doubt import Name

_EXAMPLE = re.compile(r"(```|~~~).*?(?:\1|\Z)|\b[a-z]{2,16}://\S+", re.DOTALL)
CODE_SPAN = re.compile(r"`([^`\n]+)`")
_QUOTED = re.compile(r"(?<!\w)[\"'“]([^\"'“”`\n]{8,120})[\"'”](?!\w)")
_FOR_EXAMPLE = re.compile(r"\((?:e\.g\.|for example|such as)[^()]{1,200}\)")
_PATH_LIKE = re.compile(r"[\w.@/-]+")
_IS_PATH = re.compile(r"/|\.[a-z]\w{0,7}$")
_IDENTIFIER = re.compile(r"(?<![\w/-])([A-Za-z_]\w*+)(?![/-])(\()?", re.ASCII)
_SEVERAL_PARTS = re.compile(r"[A-Za-z0-9]_+[A-Za-z0-9]|[a-z][A-Z]|[A-Z]{2}[a-z]{2}")
_QUALIFIED = re.compile(r"@?\w+(?:(?:\.|::|#|->)\w+)*(?:\(.*\))?")
_JOINED_WORDS = re.compile(r"(?<![\w/.-])(?:--\w{3,}|-{0,2}\w++(?:[:-]\w++)+)(?![\w/-]|\.\w)")
_SHORTEST_LITERAL = 6
_MOST = 60

# Most words recur from lesson to lesson.
_could_be_named = functools.lru_cache(maxsize=4096)(could_be_named)
_has_several_parts = functools.lru_cache(maxsize=4096)(_SEVERAL_PARTS.search)


@functools.lru_cache(maxsize=16_384)
def names_in(text: str) -> tuple[Name, ...]:
    """Return what the text may name, apart from the examples in code blocks and addresses."""
    if "://" in text or "```" in text or "~~~" in text:
        text = _EXAMPLE.sub(" ", text)
    spans = CODE_SPAN.findall(text)
    words = (w.removeprefix("@").rstrip(".") for w in _PATH_LIKE.findall(text) if not w.isalpha())
    paths = [word for word in words if _IS_PATH.search(word)]
    paths += (span for span in spans if span.isalpha() and not span.islower())  # Makefile
    paths = [path.removeprefix("./").lstrip("/") for path in paths]
    as_code = {word for s in spans if _QUALIFIED.fullmatch(s) for word in re.findall(r"\w+", s)}
    symbols = [
        word
        for word, call in _IDENTIFIER.findall(text)
        if call or word in as_code or _has_several_parts(word)
        if _could_be_named(word)
    ]
    literals = [word for span in spans for word in _JOINED_WORDS.findall(span)]
    literals += (span for span in spans if " " in span and not _QUALIFIED.fullmatch(span))
    literals += (span for span in spans if span.startswith("/"))  # a route
    literals += _QUOTED.findall(_FOR_EXAMPLE.sub(" ", text))
    literals = [each for each in literals if len(each) >= _SHORTEST_LITERAL]
    names = [*(Name(path, True) for path in paths if path), *map(Name, (*symbols, *literals))]
    return tuple(dict.fromkeys(names))[:_MOST]


def is_path_of(name: str, path: str) -> bool:
    """Return whether a name is the end of a path, or of one of its folders."""
    return f"/{name.rstrip('/')}/" in f"/{path}/"
