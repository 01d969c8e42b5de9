"""The records of SQL and YAML."""

import re
from collections.abc import Iterator

from superclawd_ls.code.languages.masks import blanked
from superclawd_ls.code.languages.record import Language, names

_SQL_COMMENT = r"--[^\n]*+|/\*(?![!+]).*?(?:\*/|\Z)"  # `/*!` and `/*+` are read by the database
_SQL_STRING = r"'(?:[^']++|'')*+'"
# An apostrophe that touches a word, as in a dialect's comment, starts or ends no long string.
_SQL_LONG_STRING = "|".join(
    rf"(?:(?<![\w\\])|(?<=\b[en])){q}(?:[^{q}\\]++|{q}{q}|\\{q}(?![,;)\n])|\\\\?)*+{q}(?!\w)"
    for q in "'\""
)
# Dollar quotes in the place of a value hold a string. Elsewhere they hold a routine's code.
_SQL_DOLLARS = r"([(,=|]|is|default|execute)\s*+((?P<tag>\$\w*+\$).*?(?:(?P=tag)|\Z))"
_SQL_TOKEN = (
    rf"(?is){_SQL_COMMENT}|{_SQL_DOLLARS}|(\"{{3}}.*?(?:\"{{3}}|\Z)"
    rf"|'(?:[^'\n]++|'')*+'|\"[^\"\n]*+\"|{_SQL_LONG_STRING}|\w+|\S)"
)
_SQL_PIECE = (rf"(?s){_SQL_COMMENT}|{_SQL_STRING}|(?P<quote>\$\w*+\$).*?(?:(?P=quote)|\Z)").encode()
_SQL_STEP = (
    b"(?ims)" + _SQL_PIECE[4:] + rb"|(?P<next>^create\b|;)|(?P<gap>\n[ \t]*+\n|^go$)|\w++|\S"
)


def _sql_tokens(text: str) -> Iterator[tuple[int, str]]:
    """Yield the tokens, with those in capitals lowered. The grammar fails on most dialects."""
    for found in re.finditer(_SQL_TOKEN, text):
        for group in (1, 2, 4):
            if token := found[group]:
                is_capitals = token.isupper() and token.isidentifier()
                yield found.start(group), token.lower() if is_capitals else token


def _statement_end(script: bytes, start: int, parsed_end: int) -> int:
    """Return where a statement ends, which in a dialect is often past where the grammar gave up."""
    end, depth = parsed_end, 0
    for step in re.compile(_SQL_STEP).finditer(script, start):
        if step.start() >= parsed_end and (step["next"] or (step["gap"] and depth <= 0)):
            break
        depth += (step[0] == b"(") - (step[0] == b")")
        if not (step["gap"] or step[0].startswith((b"--", b"/*"))):
            end = max(end, step.end())
    return end


def _without_routine_bodies(script: bytes) -> bytes:
    """Blank the bodies between dollar quotes, which are in other languages, such as PL/pgSQL."""

    def emptied(piece: re.Match[bytes]) -> bytes:
        return b"'" + blanked(piece[0][1:-1]) + b"'" if piece["quote"] else piece[0]

    return re.sub(_SQL_PIECE, emptied, script)


SQL = Language(
    suffixes=names("sql"),
    family="sql",
    module="sql",
    reading=2,
    mask=_without_routine_bodies,
    lexer=_sql_tokens,
    statement_end=_statement_end,
    symbols="""
        (create_table (object_reference) @name)
        (create_view (object_reference) @name)
        (create_materialized_view (object_reference) @name)
        (create_function (object_reference) @name)
        (create_procedure (object_reference) @name)
        (create_trigger (object_reference) @name)
        (create_type (object_reference) @name)
        (create_sequence (object_reference) @name)
        (create_index column: (_) @name)
    """,
    comments=names("comment marginalia"),
    backticks_quote=True,
)

YAML = Language(
    suffixes=names("yaml yml"),
    family="yaml",
    module="yaml",
    reading=2,
    is_data=True,
    symbols="""
        (block_mapping_pair)
        (block_sequence)
    """,
    comments=names("comment"),
    blocks=names("block_mapping block_sequence"),
    scalars=names("double_quote_scalar plain_scalar single_quote_scalar"),
    text_blocks=names("block_scalar"),
    opaque=names("block_sequence"),
    open_ended=names("block_mapping_pair"),
)
