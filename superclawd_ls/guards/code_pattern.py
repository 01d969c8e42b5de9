"""Turning a code pattern, as a person writes it, into an ast-grep rule.

ast-grep reads a pattern as a whole file, so `fmt.Println($A)` is a type conversion in Go and
`free($A)` a declaration in C. Here it is parsed in each of its language's contexts, and the rule
matches any of those readings.
"""

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ast_grep_py import SgNode, SgRoot

from superclawd_ls.guards.languages import DIALECTS
from superclawd_ls.guards.prefilter import CODE_VARIABLE, literals_of
from superclawd_ls.guards.syntax_tree import placed

_NAME = re.compile(r"[^\W\d]\w*")
_LIST_VARIABLE = r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?"
# ast-grep wants the comma, or in Bash a word, even where a list variable could be empty.
_OPTIONAL_LIST = re.compile(rf",\s*{_LIST_VARIABLE}|(?<=[\w'\"]) +{_LIST_VARIABLE}$")
_OPTIONAL_LISTS = 3
_RUBY_CALL = re.compile(r"([\w$.:?!]++)\(([^()]++)\)")  # its brackets are optional
# In a call without brackets, a lone variable stands for the whole list of arguments.
_ONE_RUBY_ARGUMENT = {
    "not": {"kind": "argument_list", "any": [{"regex": r"^\("}, {"has": {"nthChild": 2}}]}
}
_GO_IMPORT = re.compile(r'import\s+("[\w./-]+")')
_OTHER_QUOTES = str.maketrans("'\"", "\"'")
_ONLY_VARIABLES = re.compile(r"(?:\s|_+[A-Z0-9_]*+)*+")


class CodePattern(NamedTuple):
    source: str
    rule: Any
    constraints: dict[str, Any]
    kinds: frozenset[str] | None  # of the nodes that it can match; None if it does not parse
    words: tuple[str, ...]

    @property
    def is_name(self) -> bool:
        return "regex" in self.rule


@functools.lru_cache(maxsize=4096)
def compile_pattern(pattern: str, language: str, example: str = "") -> CodePattern | None:
    """Return None if ast-grep cannot use the pattern at all.

    Where `$HOME` is code too, it stands for itself if the example holds it, and not for anything.
    """
    source = pattern.strip().rstrip(";").rstrip()
    if not source or _is_comment(source, language):
        return None
    if path := imported_path(source, language):  # alone, in a group or under another name
        is_path = {"regex": f"^{path.replace('.', '[.]')}$", "inside": {"kind": "import_spec"}}
        return CodePattern(path, {"all": [is_path]}, {}, frozenset(), (path,))
    (words,) = literals_of("code", source).choices
    if _NAME.fullmatch(source):  # as a variable, a field, a type or a keyword
        return CodePattern(source, {"regex": f"^{source}$"}, {}, frozenset(), words)
    constraints: dict[str, Any] = {}
    if DIALECTS[language].has_dollar_names:
        for name in re.findall(r"(?<!\$)\$([A-Z_][A-Z0-9_]+)", source):
            if re.search(rf"\$\{{?{name}\b", example):
                source = re.sub(rf"\${name}\b", f"$LITERAL_{name}", source)
                constraints[f"LITERAL_{name}"] = {"regex": rf'^"?\$\{{?{name}\}}?"?$'}
    if language == "ruby" and (only := re.search(r"\(\$([A-Z][A-Z0-9_]*)\)$", source)):
        constraints.setdefault(only[1], _ONE_RUBY_ARGUMENT)
    readings = [each for text in _spellings(source, language) for each in _readings(text, language)]
    if readings:
        rule = {"any": [{"pattern": reading} for reading in readings]}
        kinds = frozenset(reading["selector"] for reading in readings)
        return CodePattern(source, rule, constraints, kinds, words)
    if _is_accepted(source, language):  # ast-grep can match some unfinished code
        return CodePattern(source, {"pattern": source}, constraints, None, words)
    return None


def imported_path(source: str, language: str | None) -> str | None:
    """Return the quoted path of a Go import such as `import "log"`, or None for other code."""
    found = _GO_IMPORT.fullmatch(source.strip()) if language == "go" else None
    return found[1] if found else None


def in_contexts(fragment: str, language: str) -> Iterator[tuple[str, int]]:
    """Yield the fragment alone and then in each context, with its offset there."""
    for context in ("…", *DIALECTS[language].contexts):
        yield context.replace("…", fragment), context.index("…")


def _is_comment(source: str, language: str) -> bool:
    return all("comment" in node.kind() for node in SgRoot(source, language).root().children())


def _spellings(source: str, language: str) -> list[str]:
    is_header = language == "python" and source.endswith(":")  # such as `except:`
    spellings = [f"{source} $$$" if is_header else source]
    if language == "ruby" and (call := _RUBY_CALL.fullmatch(source)):
        spellings.append(f"{call[1]} {call[2]}")
    for optional in reversed(list(_OPTIONAL_LIST.finditer(source))[:_OPTIONAL_LISTS]):
        if optional[0].startswith(",") or language == "bash":
            spellings += [text[: optional.start()] + text[optional.end() :] for text in spellings]
    if DIALECTS[language].has_two_quotes and ("'" in source) != ('"' in source):
        spellings += [text.translate(_OTHER_QUOTES) for text in spellings]
    return spellings


def _readings(source: str, language: str) -> list[dict[str, str]]:
    """Return a context and a selector for each different way in which the pattern parses."""
    readings: dict[tuple[str, ...], dict[str, str]] = {}
    for context, start in in_contexts(source, language):
        as_code = CODE_VARIABLE.sub(lambda variable: variable[0].replace("$", "_"), context)
        root = SgRoot(as_code, language).root()
        if not all(_ONLY_VARIABLES.fullmatch(each.text()) for each in root.find_all(kind="ERROR")):
            continue
        end = start + len(source)
        node = _node_at(root, start, end) or (
            _node_at(root, start, end + 1) if context[end : end + 1] == ";" else None
        )
        if node is None or node.kind() == "ERROR":
            continue
        # A selector takes the first node of its kind, which must not be part of the context.
        if (first := root.find(kind=node.kind())) and placed(first).start >= start:
            reading = {"context": context, "selector": node.kind()}
            shape = tuple(each.kind() for each in node.find_all(regex=""))
            if shape not in readings and _is_accepted(reading, language):
                readings[shape] = reading
    return list(readings.values())


def _node_at(root: SgNode, start: int, end: int) -> SgNode | None:
    """Return the innermost named node with exactly this range."""
    found, children = None, root.children()
    while around := [each for each in map(placed, children) if each.start <= start < each.end]:
        if around[0][:2] == (start, end) and around[0].node.is_named():
            found = around[0].node
        children = around[0].node.children()
    return found


def _is_accepted(pattern: Any, language: str) -> bool:
    try:
        SgRoot("", language).root().find(pattern=pattern)
    except RuntimeError:
        return False
    return True
