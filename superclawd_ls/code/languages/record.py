"""What is recorded about a language."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from superclawd_ls.model.pins import FIRST_READING

Lexer = Callable[[str], Iterator[tuple[int, str]]]  # yields each token with its offset
Names = frozenset[str]

_NONE: Names = frozenset()


class Language(NamedTuple):
    """A tree-sitter grammar, and what its node types mean."""

    suffixes: Names
    family: str  # code can move between the files of one family
    module: str  # the grammar's package, after `tree_sitter_`
    # One query pattern on each line; `@symbol` is appended where it is missing.
    # `@name` marks the name, where no field of the definition holds it.
    symbols: str
    entry: str = "language"  # the package's function that returns the grammar
    reading: int = FIRST_READING  # the one that first parsed it; see `Trace.reading`
    is_data: bool = False  # its symbols are keys, so their names and parents are part of the code
    mask: Callable[[bytes], bytes] | None = None  # blanks what the grammar must not see
    is_embedded: bool = False  # what `mask` blanks is markup, which is followed as text
    lexer: Lexer | None = None  # gives the tokens, where the tree is reliable only for symbols
    statement_end: Callable[[bytes, int, int], int] | None = None  # extends a node's byte range
    has_directives: bool = False  # an `#if` around some lines can change how they parse

    # Node types for code_tokens.py. Pins store the tokens, so an edit here can make anchors stale.
    comments: Names = _NONE
    empty_statements: Names = _NONE
    blocks: Names = _NONE  # each child is a statement
    groups: Names = _NONE  # an operator with its operands, or a tuple
    optional_parentheses: Names = _NONE  # their own parentheses are dropped
    optional_arguments: Names = _NONE  # `class A()` equals `class A`
    bare_arguments: Names = _NONE  # `f"a"` equals `f("a")`
    tuple_patterns: Names = _NONE  # with one member, they are no group
    member_lists: Names = _NONE  # `,` and `;` mean the same in them
    loop_headers: Names = _NONE  # `;` matters in them
    strings: Names = _NONE
    raw_strings: Names = _NONE  # strings without escapes
    quoting_strings: Names = _NONE  # a backslash escapes only what would end or expand them
    joined_strings: Names = _NONE  # adjacent literals that make one string
    interpolations: Names = _NONE
    numbers: Names = _NONE  # compared by value
    free_text: Names = _NONE  # split into words
    bare_words: Names = _NONE  # strings without quotes
    scalars: Names = _NONE  # text that may be quoted, and wrapped at any space
    text_blocks: Names = _NONE  # lines of text in which spaces count, but for a common margin
    loose_strings: Names = _NONE  # strings that release 0.1.0 tokenized like other code
    joined_words: Names = _NONE  # it matters which of their children touch
    markup: Names = _NONE  # a formatter may add `{" "}` to them
    quotable_keys: Names = _NONE  # `"a": 1` equals `a: 1`
    keeps_semicolons: bool = False  # a final `;` changes the meaning

    # Node types for doubt/behaviour.py.
    annotations: Names = _NONE  # types and the like, which do not change what the code does

    # Node types for symbols.py.
    wrappers: Names = _NONE  # parents that belong to a definition
    declarations: Names = _NONE  # parents that do, if they declare nothing else
    prefixes: Names = _NONE  # decorators and attributes that are a sibling
    prefixed: Names = _NONE  # the definitions that take such prefixes
    opaque: Names = _NONE  # nothing inside them is a symbol
    named_by_type: Names = _NONE  # the `type` field is their name
    named_by_variable: Names = _NONE  # a nested variable declaration names them
    with_receiver: Names = _NONE  # the receiver's type qualifies their name
    bare_declarators: Names = _NONE  # their inner declarator has no field name
    open_ended: Names = _NONE  # the parser adds trailing `#` lines to them
    colon_qualifies: bool = False  # `Cart:total` is named `Cart.total`
    backticks_quote: bool = False  # they are no part of a name


def names(listed: str) -> Names:
    return frozenset(listed.split())
