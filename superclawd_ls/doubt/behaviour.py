"""The tokens that decide what a piece of code does: no comments, docstrings or annotations."""

import functools
import re
import textwrap
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node, Parser

from superclawd_ls.code.languages import Language, first_reading_parses, grammar, language_of
from superclawd_ls.code.text_tokens import comment_start

_TOKEN = re.compile(r"\w+|[-+*/%<>=!&|^~?]+|[.\[]")  # formatters add and drop the other marks


@functools.lru_cache(maxsize=256)
def tokens_of(code: str, path: str) -> tuple[str, ...]:
    """Return the words and operators of some lines, which need not parse by themselves."""
    # The later grammars need a whole file: to PHP's, lines without `<?php` are markup.
    language = language_of(path)
    if language and first_reading_parses(path):
        tree = Parser(grammar(language)).parse(textwrap.dedent(code).encode(errors="replace"))
        code = b" ".join(_leaves(tree.root_node, language)).decode(errors="replace")
    elif language and language.lexer:  # it tells a comment from a string that looks like one
        spans = [(0, 0), *((at, at + len(token)) for at, token in language.lexer(code))]
        code = "".join(" " * (was < at) + code[at:end] for (_, was), (at, end) in pairwise(spans))
    elif comment := comment_start(path):
        code = re.sub(rf"(?<!\S){comment}.*", "", code)
    return tuple(_TOKEN.findall(code))


def _leaves(root: Node, language: Language) -> Iterator[bytes]:
    skipped = language.comments | language.annotations
    pending, strings = [root], language.strings
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in skipped:
            continue
        if kind in strings or not (children := node.children):
            yield node.text or b""
        elif kind == "non_null_expression":  # TypeScript's `value!` is an annotation too
            pending.append(children[0])
        elif kind != "expression_statement" or not _is_docstring(children, language):
            pending += reversed(children)


def _is_docstring(statement: list[Node], language: Language) -> bool:
    return language.family == "python" and len(statement) == 1 and statement[0].type == "string"
