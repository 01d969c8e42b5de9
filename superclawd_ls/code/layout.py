"""Where spaces, quotes and indentation are code, though the tokens of plain text leave them out."""

import re
from collections.abc import Iterator
from itertools import pairwise

from superclawd_ls.code.languages import family_of, suffix_of
from superclawd_ls.code.long_strings import Stretch
from superclawd_ls.code.shapes import occurrences
from superclawd_ls.code.source import SourceFile, indentation
from superclawd_ls.code.text_tokens import comment_start
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.pins import PINNED_CODE_CHARS, redacted_code

_MAKE = frozenset({"makefile", "gnumakefile", "mk", "mak", "am"})
_SHELL = _MAKE | {
    *("bats", "zsh", "ksh", "fish", "bashrc", "zshrc", "profile", "env", "envrc", "bat", "cmd"),
    *("dockerfile", "containerfile", "justfile", "procfile"),
}
_INDENTED = frozenset(
    {"bzl", "coffee", "elm", "fs", "gd", "haml", "hs", "nim", "pug", "pyx", "sass", "slim", "star"}
)
_WITH_STRINGS = frozenset({"css", "json", "svelte", "vue"})  # besides those with line comments
_EXPANDING = frozenset({"gradle", "groovy", "php", "pl", "ps1", "toml"})

QUOTED = r"""(?<!\\)(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_STRING = lazy_pattern(rf"(?<!\w){QUOTED}")
_SHELL_WORD = lazy_pattern(rf"(?<!\S)#.*|(\d[<>]|(?:{QUOTED}|\\.|[^\s|&;<>])++|[|&;<>\n])")
_SHELL_LAYOUT = lazy_pattern(r"""\\\n|(?<=[|&{])\n|\n(?=[ \t]*+[{}])|(?<=",) (?=")| ?\(\) ?""")
_EXPANDS = lazy_pattern(r"""["'`\\]|\$.""")  # in double quotes only
_MAKE_OPERATOR = lazy_pattern(r"(?m)^([^\s=:?+]++) *+([:?+]*+=|:++) *+")
_YAML_WORD = lazy_pattern(r"[^\s,\[\]{}]+")
_YAML_MARGIN = lazy_pattern(r" *+(?:- ++)*+")


def is_significant(path: str) -> bool:
    """Return whether code in such a file can change by its spaces or indentation alone."""
    return suffix_of(path) in _SHELL | _INDENTED or family_of(path) in ("shell", "yaml")


def differs(
    then: str, source: SourceFile, first: int, last: int, *, is_parsed: bool = False
) -> bool:
    """Return whether some lines have the tokens of a pin's recorded code, but not its meaning.

    If the pin `is_parsed`, its tokens have told all but the spaces in long strings.
    """
    now = source.excerpt(first, last)
    if then == now or (is_parsed and not source.long_strings_on(first, last)):
        return False
    then, now = redacted_code(then), redacted_code(now)  # 0.1.0 recorded some secrets
    if len(then) >= PINNED_CODE_CHARS:  # only the start was recorded
        then = then.rpartition("\n")[0]
        now = "\n".join(now.split("\n")[: then.count("\n") + 1])
    old, new = (SourceFile(source.path, code).unparsed.tokens().shape for code in (then, now))
    if old != new:
        return False
    return _long_string_differs(then, now, source, first) or (
        not is_parsed and _meaning_differs(then, now, source)
    )


def _meaning_differs(then: str, now: str, source: SourceFile) -> bool:
    suffix, family = suffix_of(source.path), source.language and source.language.family
    if family == "shell" or suffix in _SHELL:
        return _shell_words(then, suffix in _MAKE) != _shell_words(now, suffix in _MAKE)
    comment = comment_start(source.path)
    old, new = _without_comments(then, comment), _without_comments(now, comment)
    if family == "yaml":
        return _yaml_words(old) != _yaml_words(new) or _nesting_differs(old, new)
    if suffix in _INDENTED and _nesting_differs(old, new):
        return True
    has_strings = bool(comment) or suffix in _WITH_STRINGS
    return has_strings and _strings(old, suffix) != _strings(new, suffix)


def _long_string_differs(then: str, now: str, source: SourceFile, first: int) -> bool:
    """Return whether the text of a long string among the new lines is not among the old ones."""
    old, new = ["", *then.split("\n"), ""], [*now.split("\n"), ""]
    below = first + len(new) - 1
    for stretch in source.long_strings_on(first, below - 1):
        (top, start), (bottom, end) = max(stretch.start, (first, 0)), min(stretch.end, (below, 0))
        lines = new[top - first : bottom - first + 1] or [""]
        lines[-1] = lines[-1][:end]
        lines[0] = lines[0][start:]
        if "".join(lines).strip() and not _is_among(lines if start else ["", *lines], old, stretch):
            return True
    return False


def _is_among(lines: list[str], old: list[str], stretch: Stretch) -> bool:
    """Return whether some text is in the old lines. Its first and last line are parts of lines."""
    if stretch.is_wrapped:
        return " ".join(" ".join(lines).split()) in " ".join(" ".join(old).split())
    wanted, text = ("\n".join(line.lstrip() for line in each) for each in (lines, old))
    for offset in occurrences(wanted, text):
        pairs = zip(lines[1:-1], old[text.count("\n", 0, offset) + 1 :], strict=False)
        shifts = {indentation(now) - indentation(then) for now, then in pairs if now.strip()}
        if shifts <= {0} or (len(shifts) == 1 and not stretch.keeps_margin):
            return True
    return False


def _shell_words(code: str, is_make: bool) -> list[str]:
    """Return the words and line ends. Quotes count only around something that could expand."""
    if is_make:  # a tab starts a recipe's line
        code = _MAKE_OPERATOR.sub(r"\1 \2 ", code.replace("\\\n", " "))
        code = re.sub(r"(?m)^\t(?=[ \t]*+[^\s#])", "TAB ", code)
    code = re.sub(QUOTED, _requoted, _SHELL_LAYOUT.sub(_spacing, code))
    words = ["\n", *filter(None, _SHELL_WORD.findall(code)), "\n"]
    return [word for before, word in pairwise(words) if not before == word == "\n"]


def _requoted(string: re.Match[str]) -> str:
    text = string[0][1:-1]
    return string[0] if _EXPANDS.search(text) else f"'{text}'"


def _spacing(found: re.Match[str]) -> str:
    return "() " if "(" in found[0] else "" if found[0] == " " else " "


def _without_comments(code: str, comment: str | None) -> str:
    if comment is None:
        return code
    return re.sub(rf"({QUOTED})|(?<!\S){comment}.*", lambda found: found[1] or "", code)


def _strings(code: str, suffix: str) -> list[str]:
    """Return the strings, with their quotes where the kind of quote matters."""
    strings = _STRING.findall(code)
    if suffix == "sql":  # double quotes make a name
        return strings
    if suffix in _EXPANDING:
        return [re.sub(QUOTED, _requoted, string) for string in strings]
    return [string.replace('"', "'") for string in strings]


def _yaml_words(code: str) -> list[str]:
    return _YAML_WORD.findall(code.replace('"', "'").replace(" : ", ": "))


def _nesting_differs(old: str, new: str) -> bool:
    """Return whether the same lines are nested in another way. Rewrapped lines cannot tell."""
    before, after = ([line for line in code.split("\n") if line.strip()] for code in (old, new))
    return len(before) == len(after) and list(_steps(before)) != list(_steps(after))


def _steps(lines: list[str]) -> Iterator[tuple[int, bool]]:
    """Yield for each line how many levels of indentation it leaves, and whether it starts one."""
    levels: list[int] = []
    for column in (content_column(line.expandtabs()) for line in lines):
        depth = len(levels)
        while levels and levels[-1] > column:
            levels.pop()
        is_new = not levels or levels[-1] < column
        yield depth - len(levels), is_new
        if is_new:
            levels.append(column)


def content_column(line: str) -> int:
    """Return where a line's content starts, after its indentation and any dashes of a list."""
    margin = _YAML_MARGIN.match(line)
    return margin.end() if margin else 0
