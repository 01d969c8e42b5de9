"""Finding every regular expression in the package, and how each is applied."""

import ast
import importlib
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import superclawd_ls

_PACKAGE = Path(superclawd_ls.__file__).parent
_ANCHORED = {"match", "fullmatch"}
_SCANS = {"search", "finditer", "findall", "sub", "subn", "split"}
_FLAGS_AT = {"compile": 1, "split": 3, "sub": 4, "subn": 4}  # otherwise the third argument


class FoundPattern(NamedTuple):
    place: str
    pattern: re.Pattern[Any]
    methods: frozenset[str]  # `finditer` stands for every method that scans


class _Names(dict[str, Any]):
    """The names that a pattern is built from. One known only at run time is a sample word."""

    def __init__(self, module: dict[str, Any], assigned: dict[str, ast.expr]) -> None:
        super().__init__(module)
        self._assigned = assigned

    def __missing__(self, name: str) -> Any:
        source = self._assigned.pop(name, None)
        self[name] = self.value(source) if isinstance(source, ast.JoinedStr) else "name"
        return self[name]

    def value(self, node: ast.expr) -> Any:
        if isinstance(node, ast.JoinedStr):
            return "".join(map(self._piece, node.values))
        return eval(compile(ast.Expression(node), "<pattern>", "eval"), dict(self), self)

    def _piece(self, node: ast.expr) -> str:
        try:
            return str(self.value(node.value if isinstance(node, ast.FormattedValue) else node))
        except (AttributeError, TypeError):  # a field of an object known only at run time
            return "name"


def every_pattern() -> list[FoundPattern]:
    """Return the patterns of all calls to `re`, and those that modules keep in tables."""
    files = sorted(each for each in _PACKAGE.rglob("*.py") if each.stem != "lazy_pattern")
    trees = {file: ast.parse(file.read_bytes()) for file in files}
    everywhere = _methods_by_name(*trees.values())
    found: dict[tuple[object, ...], FoundPattern] = {}
    for file, tree in trees.items():
        calls = [node for node in ast.walk(tree) if _re_function(node)]
        if not calls and "pattern" not in file.read_text("utf-8").lower():
            continue
        parts = file.relative_to(_PACKAGE.parent).with_suffix("").parts
        module = vars(importlib.import_module(".".join(parts).removesuffix(".__init__")))
        place = file.relative_to(_PACKAGE).as_posix()
        for each in (*_in_calls(place, tree, module, everywhere), *_in_tables(place, module)):
            found.setdefault((each.pattern, each.methods), each)
    return list(found.values())


def _re_function(node: ast.AST) -> str | None:
    """Return the name of the function of `re` that a call hands a pattern to."""
    match node:
        case ast.Call(func=ast.Name(id="lazy_pattern")):
            return "compile"
        case ast.Call(func=ast.Attribute(value=ast.Name(id="re"), attr=name)) if name != "escape":
            return name
    return None


def _methods_by_name(*trees: ast.Module) -> dict[str, set[str]]:
    used = defaultdict(set)
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Attribute) and node.attr in _ANCHORED | _SCANS:
            used[ast.unparse(node.value).rpartition(".")[2]].add(node.attr)
    return used


def _in_calls(
    place: str, tree: ast.Module, module: dict[str, Any], everywhere: dict[str, set[str]]
) -> Iterator[FoundPattern]:
    assigned = {
        ast.unparse(node.targets[0]): node.value
        for node in ast.walk(tree)
        if isinstance(node, ast.Assign)
    }
    name_of = {value: name for name, value in assigned.items()}
    here = _methods_by_name(tree)
    for call in ast.walk(tree):
        if not (isinstance(call, ast.Call) and (function := _re_function(call))):
            continue
        names = _Names(module, dict(assigned))
        flags = call.args[_FLAGS_AT.get(function, 2) :]
        flags += [keyword.value for keyword in call.keywords if keyword.arg == "flags"]
        pattern = re.compile(names.value(call.args[0]), *map(names.value, flags))
        methods = {function}
        if function == "compile":
            name = name_of.get(call, "")
            methods = (here if name.startswith("_") else everywhere)[name]
        applied = {method if method in _ANCHORED else "finditer" for method in methods}
        yield FoundPattern(f"{place}:{call.lineno}", pattern, frozenset(applied or {"finditer"}))


def _in_tables(place: str, module: dict[str, Any]) -> Iterator[FoundPattern]:
    """Yield the patterns of rules in tables, whether compiled or not."""
    for name, table in module.items():
        for index, row in enumerate(table if isinstance(table, tuple | list) else ()):
            for cell in (row, *row) if isinstance(row, tuple) else (row,):
                if isinstance(source := getattr(cell, "pattern", None), str):
                    pattern = re.compile(source, getattr(cell, "flags", 0))
                    yield FoundPattern(f"{place}:{name}[{index}]", pattern, frozenset({"finditer"}))
