"""Truth from `ast`."""

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.anchor_truth import Function, Statement

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_SIMPLE = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Return, ast.Raise, ast.Assert)


def functions(root: Path) -> list[Function]:
    return [
        _function(file.relative_to(root).as_posix(), name, node)
        for file in sorted(root.rglob("*.py"))
        for name, node in _definitions(ast.parse(file.read_bytes()), "")
    ]


def refactor(root: Path) -> dict[tuple[str, str], tuple[str, str]]:
    """Rename a third of the top-level functions, move a third, and reprint every file.

    Gives the new path and name of each top-level function by its old ones.
    """
    fates = {}
    for number, file in enumerate(sorted(root.rglob("*.py"))):
        module, moved = ast.parse(file.read_bytes()), []
        target = file.with_name(f"part_{number}.py")
        for node in [node for node in module.body if isinstance(node, _FUNCTIONS)]:
            old, turn = (file.relative_to(root).as_posix(), node.name), len(fates) % 3
            if turn == 0:
                node.name = f"step_{len(fates)}"
            elif turn == 1:
                module.body.remove(node)
                moved.append(node)
            fates[old] = (target if turn == 1 else file).relative_to(root).as_posix(), node.name
        file.write_text(ast.unparse(module) + "\n", "utf-8")
        if moved:
            target.write_text(ast.unparse(ast.Module(moved, [])) + "\n", "utf-8")
    return fates


def _definitions(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.AST]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, _FUNCTIONS):
            yield prefix + child.name, child
        is_scope = isinstance(child, (*_FUNCTIONS, ast.ClassDef))
        yield from _definitions(child, f"{prefix}{child.name}." if is_scope else prefix)


def _function(path: str, name: str, node: ast.AST) -> Function:
    nameless = copy.copy(node)
    nameless.name = ""
    bare = _Bare().visit(copy.deepcopy(nameless))
    statements = [
        Statement(each.lineno, each.end_lineno, ast.dump(each))
        for each in ast.walk(node)
        if isinstance(each, _SIMPLE) and not _is_docstring(each)
    ]
    first = min(each.lineno for each in (node, *node.decorator_list))
    body = re.findall(r"\w+", "\n".join(map(ast.unparse, bare.body)))
    tree, logic = ast.dump(nameless), ast.dump(bare)
    return Function(path, name, first, node.end_lineno, tree, logic, body, sorted(statements))


def _is_docstring(node: ast.AST) -> bool:
    value = node.value if isinstance(node, ast.Expr) else None
    return isinstance(value, ast.Constant) and isinstance(value.value, str)


class _Bare(ast.NodeTransformer):
    def generic_visit(self, node: ast.AST) -> ast.AST | None:
        if _is_docstring(node):
            return None
        if isinstance(node, ast.AnnAssign):
            node = node.value and ast.copy_location(ast.Assign([node.target], node.value), node)
        for field in ("annotation", "returns", "kind"):
            if hasattr(node, field):
                setattr(node, field, None)
        return node and super().generic_visit(node)
