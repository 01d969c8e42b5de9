"""Whether a text names one particular symbol, and does not merely use the same word."""

import re

_HUMPS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")
_IDENTIFIER = re.compile(r"[\w$]+")
_OWNER = re.compile(r"([\w$]+)(?:\??\.|::|->|#)$")
_SHORTEST = 5
# Names that nearly any program has, or that are written in prose as they are in code.
_COMMON = frozenset(
    """action active append apply args array assert async await base begin body boolean break buffer
    build bytes cache callback cancel catch check child class clean clear click client clone close
    column command commit config connect const constructor content context continue count create
    current debug decode default define delete dispatch double element else empty enable encode
    entry equals error errors event except exception execute exists export exports extend false
    fetch field fields file files filter finally first float flush format function group handle
    handler hash header headers helper import index info init initialize input insert instance
    integer interface item items keys kwargs label lambda length level limit line lines list load
    logger login main manager match merge message method model module name names next none null
    number object offset open option options order output package param params parent parse parser
    path payload print private process props public query queue raise range read reader record
    reduce refresh register release remove render replace request require reset resolve response
    result results retry return route save schema search select self send server service session
    settings setup size sleep slice sort source split stack start state static status stop store
    stream string struct style super switch table target task test tests text this throw time
    timeout title token total true tuple type undefined update user users util utils validate value
    values version view wait while worker write writer yield
    filename filepath foreach getattr github gitlab graphql hashcode isempty javascript macos
    mongodb mysql postgresql setattr teardown tostring typescript userid valueof
    """.split()  # noqa: SIM905
)


def words_of(name: str) -> list[str]:
    """`parseHTTPHeader` and `parse_http_header` give the same three."""
    return [word.lower() for word in _HUMPS.findall(name)]


def name_at(line: str, column: int) -> str | None:
    """The identifier at a column, after the one that it is a member of: `session.refresh`."""
    start = max(0, column - 200)
    for found in _IDENTIFIER.finditer(line, start, column + 200):
        if found.start() <= column < found.end():
            owner = _OWNER.search(line[start : found.start()])
            return f"{owner[1]}.{found[0]}" if owner else found[0]
    return None


def could_be_named(name: str) -> bool:
    """Whether any text could name this symbol."""
    return "." in name or _is_uncommon(name)


def names_symbol(text: str, name: str) -> bool:
    """`name` is qualified with dots, as far as its owner is known."""
    *owners, own = name.split(".")
    word = rf"(?<![\w$]){re.escape(own)}(?![\w$])"
    if own not in text:
        return False
    if owners:
        # The variable `session` usually holds a `Session`.
        owner = re.escape(owners[-1].strip("_"))
        qualified = rf"(?<![\w$/.])(?i:{owner})(?:\.|::|#|->){re.escape(own)}(?![\w$])"
        if (
            len(owners[-1]) > 2
            and owners[-1] not in ("self", "this")
            and re.search(qualified, text)
        ):
            return True
    if not _is_uncommon(own):
        return False
    if len(words_of(own)) > 1:
        return re.search(rf"(?<![/-]){word}(?!/|\.[a-z]{{1,3}}\b(?!\())", text) is not None
    return re.search(rf"`[\w.:#]*{word}(?:\([^`]*\))?`|{word}\(\)", text) is not None


def _is_uncommon(name: str) -> bool:
    letters = "".join(words_of(name))
    return len(letters) >= _SHORTEST and letters not in _COMMON
