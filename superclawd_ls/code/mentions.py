"""Deciding whether a text refers to a particular symbol or file, or only uses the same word."""

import re
from collections.abc import Callable, Iterator, Sequence

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.words import identifier_words

_INSIDE_A_NAME = lazy_pattern(r"[A-Za-z0-9_./@-]")
_NAME_GOES_ON = lazy_pattern(r"[A-Za-z0-9_/-]|\.[A-Za-z0-9]")
_IDENTIFIER = lazy_pattern(r"[\w$]+")
_OWNER = lazy_pattern(r"(?<![\w$])([\w$]++)(?:\??\.|::|->|#)$")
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


def names_file(text: str, path: str, all_files: Callable[[], Sequence[str]]) -> bool:
    """Return whether the text has the file's path, or an ending of it that no other file has."""
    text = text.replace("\\", "/")
    if _is_written(text, f"./{path}") or ("/" in path and _is_written(text, path)):
        return True
    return any(
        _is_written(text, ending)
        and not any(f"/{other}".endswith(f"/{ending}") for other in all_files() if other != path)
        for ending in _endings(path)
    )


def name_at(line: str, column: int) -> str | None:
    """Return the identifier at a column, with its owner if it has one: `session.refresh`."""
    start = max(0, column - 200)
    for found in _IDENTIFIER.finditer(line, start, column + 200):
        if found.start() <= column < found.end():
            owner = _OWNER.search(line[start : found.start()])
            return f"{owner[1]}.{found[0]}" if owner else found[0]
    return None


def could_be_named(name: str) -> bool:
    """Return whether a name is distinctive enough for `names_symbol` ever to match it."""
    return "." in name or _is_uncommon(name)


def names_symbol(text: str, name: str) -> bool:
    """Return whether the text refers to a symbol, whose `name` is qualified with dots."""
    *owners, own = name.split(".")
    word = rf"(?<![\w$]){re.escape(own)}(?![\w$])"
    if own not in text:
        return False
    if owners:
        # The variable `session` usually holds a `Session`.
        owner = re.escape(owners[-1].strip("_"))
        qualified = rf"(?<![\w$/.])(?i:{owner})(?:\.|::|#|->){re.escape(own)}(?![\w$])"
        is_distinctive = len(owners[-1]) > 2 and owners[-1] not in ("self", "this")
        if is_distinctive and re.search(qualified, text):
            return True
    if not _is_uncommon(own):
        return False
    if len(identifier_words(own)) > 1:
        return re.search(rf"(?<![/-]){word}(?!/|\.[a-z]{{1,3}}\b(?!\())", text) is not None
    return re.search(rf"`[\w.:#]*{word}(?:\([^`]*\))?`|{word}\(\)", text) is not None


def _is_uncommon(name: str) -> bool:
    is_simple = name.isascii()  # the same letters, found far more quickly
    letters = "".join(filter(str.isalpha, name.lower()) if is_simple else identifier_words(name))
    return len(letters) >= _SHORTEST and letters not in _COMMON


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        if not (ending.isalpha() and ending.islower()):  # `build` is more likely a word
            yield ending


def _is_written(text: str, name: str) -> bool:
    return any(
        not _INSIDE_A_NAME.match(text[max(0, found.start() - 1) : found.start()])
        and not _NAME_GOES_ON.match(text, found.end())
        for found in re.finditer(re.escape(name), text)
    )
