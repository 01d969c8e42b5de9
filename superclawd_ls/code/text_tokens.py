"""Tokenizing plain text, for files and lines that cannot be parsed."""

import re

from superclawd_ls.code.languages import suffix_of
from superclawd_ls.code.literals import Redactor
from superclawd_ls.code.shapes import Tokens, letter

_TOKEN = re.compile(r"\w+|\S")
_LINE_COMMENTS = {
    "#": "sh bash zsh fish yml yaml toml ini cfg conf env tf pl r ex exs nix ps1 cmake mk "
    "makefile dockerfile graphql",
    "//": "kt kts swift scala dart php groovy gradle proto zig scss less jsonc json5 sol",
    "--": "sql lua hs elm",
}
_COMMENT_STARTS = {
    suffix: start for start, suffixes in _LINE_COMMENTS.items() for suffix in suffixes.split()
}
_QUOTED = r"\"[^\"]*\"|'[^']*'"


def comment_start(path: str) -> str | None:
    return _COMMENT_STARTS.get(suffix_of(path))


def tokenize_text(
    lines: list[str], comment: str | None, memo: dict[str, str], redacted: Redactor
) -> Tokens:
    """Tokenize lines. `memo` caches each line's shape, and is pruned to these lines."""
    before = memo.copy()
    memo.clear()
    shapes: list[str] = []
    numbers: list[int] = []
    for number, line in enumerate(lines, 1):
        shape = memo.get(line) or before.get(line) or _shape_of(line, comment, redacted)
        memo[line] = shape
        shapes.append(shape)
        numbers += [number] * len(shape)
    return Tokens("".join(shapes), numbers)


def _shape_of(line: str, comment: str | None, redacted: Redactor) -> str:
    if comment and comment in line:
        line = re.sub(rf"({_QUOTED})|(?<!\S){comment}.*", lambda found: found[1] or "", line)
    tokens = _TOKEN.findall(redacted(line).replace('"', "'")) if line.strip() else ()
    return "".join(map(letter, tokens))
