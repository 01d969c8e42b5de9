"""Code guards: an ast-grep pattern on a file's syntax tree."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ast_grep_py import SgNode

from superclawd_ls.guards.code_pattern import CodePattern, compile_pattern, imported_path
from superclawd_ls.guards.languages import language_named
from superclawd_ls.guards.prefilter import CODE_VARIABLE
from superclawd_ls.guards.subject import Subject, TextSpan
from superclawd_ls.guards.syntax_tree import SyntaxTree, placed
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.limits import MATCHES_PER_GUARD

_PIECES_WORTH_A_WALK = 30  # each search compiles the rule again, so one of the whole tree wins
_MACRO_NESTING = 4
_MACRO_HEAD = "fn f() { "
_PROSE_KIND = re.compile(r"string|comment|heredoc|regex|text|content|char|quoted")


class _Occurrence(NamedTuple):
    start: int
    end: int
    node_end: int  # past `end` when the pattern is only the node's start, as `except:` is
    variables: dict[str, str]


class CodeMatcher:
    def __init__(self, guard: Guard) -> None:
        self._guard = guard

    def find(self, subject: Subject) -> list[TextSpan]:
        """Return the matches. `unless` excuses one that it surrounds, or is a part of."""
        guard = self._guard
        found = self._occurrences("pattern", guard.pattern, subject, subject.window)
        if found and guard.unless:
            around = min(each.start for each in found), max(each.node_end for each in found)
            excuses = self._occurrences("unless", guard.unless, subject, around)
            found = _unexcused(found, excuses)
        fix = guard.fix
        if fix and imported_path(guard.pattern, subject.language):  # only the path is matched
            fix = fix.removeprefix("import ")
        return [TextSpan(each.start, each.end, _filled(fix, each.variables)) for each in found]

    def _occurrences(
        self, field: str, source: str, subject: Subject, window: tuple[int, int]
    ) -> list[_Occurrence]:
        guard, language = self._guard, subject.language
        assert language
        pattern = compile_pattern(source, language, f"{guard.bad}\n{guard.good or ''}")
        if pattern is None and guard.language and language == language_named(guard.language):
            raise InvalidInput(unparsed_advice(field, language))
        if pattern is None or (pattern.kinds is None and not (guard.language or guard.globs)):
            return []
        found = list(_search(pattern, subject.syntax, window))
        if language == "rust":
            found += _search_macros(pattern, subject.syntax, window, _MACRO_NESTING)
        return sorted({each[:2]: each for each in found}.values())[:MATCHES_PER_GUARD]


def unparsed_advice(field: str, language: str) -> str:
    return (
        f"`{field}` does not parse as one piece of {language}. Write one whole expression or "
        "statement with its brackets closed, with $A for any one part and $$$A for any number. "
        "For a comment, use a text guard"
    )


def _search(
    pattern: CodePattern, tree: SyntaxTree, window: tuple[int, int]
) -> Iterator[_Occurrence]:
    config: Any = {"rule": pattern.rule, "constraints": pattern.constraints}
    scopes = [piece.node for piece in tree.pieces_with(pattern.words, *window)]
    if len(scopes) > _PIECES_WORTH_A_WALK or _matches_a_large_node(pattern, tree, window):
        scopes = [tree.root]
    nodes = [node for scope in scopes for node in scope.find_all(config)]
    if pattern.is_name:
        nodes = [node for node in nodes if _is_name(node)]
    for node in nodes[:MATCHES_PER_GUARD]:
        yield _occurrence(pattern, node, tree.text)


def _matches_a_large_node(pattern: CodePattern, tree: SyntaxTree, window: tuple[int, int]) -> bool:
    return any(
        each.start <= window[1]
        and each.end >= window[0]
        and (pattern.kinds is None or each.node.kind() in pattern.kinds)
        and tree.holds(each, pattern.words)
        and each.node.matches(**pattern.rule)
        for each in tree.large
    )


def _search_macros(
    pattern: CodePattern, tree: SyntaxTree, window: tuple[int, int], nesting: int
) -> Iterator[_Occurrence]:
    """Search the arguments of Rust macros, which the grammar leaves as bare tokens."""
    pieces = tree.pieces_with(pattern.words, *window)
    calls = [call for piece in pieces for call in piece.node.find_all(kind="macro_invocation")]
    calls += [each.node for each in tree.large if each.node.kind() == "macro_invocation"]
    for call in calls:
        arguments = placed(call.children()[-1])
        if not tree.holds(arguments, pattern.words):
            continue
        code = SyntaxTree(f"{_MACRO_HEAD}{arguments.node.text()}; }}", "rust")
        found = list(_search(pattern, code, (0, len(code.text))))
        if nesting:
            found += _search_macros(pattern, code, (0, len(code.text)), nesting - 1)
        shift = arguments.start - len(_MACRO_HEAD)
        for start, end, node_end, variables in found:
            if start + shift > arguments.start:
                yield _Occurrence(start + shift, end + shift, node_end + shift, variables)


def _is_name(node: SgNode) -> bool:
    if not node.is_leaf():
        return False
    if "identifier" in node.kind():  # also in a string's interpolation
        return True
    parent = node.parent()
    holders = [node] if node.is_named() else []
    holders += [parent] if parent and parent.text() != node.text() else []
    return not any(_PROSE_KIND.search(each.kind()) for each in holders)


def _occurrence(pattern: CodePattern, node: SgNode, text: str) -> _Occurrence:
    start, node_end, _ = placed(node)
    variables, variables_end = {}, start
    for variable in CODE_VARIABLE.findall(pattern.source):
        name = variable.lstrip("$")
        single = node.get_match(name)
        parts = [single] if single else node.get_multiple_matches(name)
        variables[name] = ""
        if parts:
            if len(parts) > 1 and parts[-1].kind() == ",":
                parts.pop()
            part_start, part_end = placed(parts[0]).start, placed(parts[-1]).end
            variables[name] = text[part_start:part_end]
            variables_end = max(variables_end, part_end)
    end = _pattern_end(pattern, node, text, variables, variables_end)
    return _Occurrence(start, end, node_end, variables)


def _pattern_end(
    pattern: CodePattern, node: SgNode, text: str, variables: dict[str, str], variables_end: int
) -> int:
    """Return where the part that the pattern describes ends, so that a fix replaces no more."""
    start, end, _ = placed(node)
    if re.search(r"\$(?:\$\$|_[A-Z0-9_]*)$", pattern.source):  # it captures nothing to go by
        return end
    written = CODE_VARIABLE.sub(lambda each: variables[each[0].lstrip("$")], pattern.source)
    last = written.rstrip()[-1:]
    for child in map(placed, node.children()):
        if child.end >= variables_end and text.endswith(last, start, child.end):
            part = text[start : child.end]
            if part.count(last) >= written.count(last) and all(
                word in part for word in pattern.words
            ):
                return child.end
    return end


def _unexcused(found: list[_Occurrence], excuses: list[_Occurrence]) -> list[_Occurrence]:
    excused: set[int] = set()
    for excuse in excuses:
        holders = []
        for index, each in enumerate(found):
            if excuse.start <= each.start and each.node_end <= excuse.node_end:
                excused.add(index)
            if each.start <= excuse.start and excuse.node_end <= each.node_end:
                holders.append((each.node_end - each.start, index))
        if holders:
            excused.add(min(holders)[1])  # of nested matches, only the innermost
    return [each for index, each in enumerate(found) if index not in excused]


def _filled(fix: str | None, variables: dict[str, str]) -> str | None:
    """Return the fix with its variables filled in. An empty list takes its comma with it."""
    if not fix:
        return fix
    for name in (name for name, value in variables.items() if name and not value):
        fix = re.sub(rf"\$\$\${name},\s*|,\s*\$\$\${name}\b(?!,)", "", fix)
    return CODE_VARIABLE.sub(lambda each: variables.get(each[0].lstrip("$"), each[0]), fix)
