"""How well anchors follow functions that are renamed, moved and edited, one change at a time.

A script makes the changes to a folder of real Python code, and so knows where each function went.
Each function gets a rename, a move and two edits, in an order of its own. An edit replaces a third
of its statements with some from other functions.
"""

import argparse
import ast
import copy
import json
import os
import random
import subprocess
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import CLI, fill, git, scratch_repository

_CHANGES = ("rename", "move", "edit", "edit")
_FEWEST_STATEMENTS = 3

Modules = dict[str, ast.Module]  # by file name


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folders", nargs="+", type=Path)
    options.add_argument("--misses", action="store_true", help="print each miss")
    given = options.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    rounds = {"separate commits, checked at the end": True, "uncommitted, checked each time": False}
    for name, commits in rounds.items():
        results = [each for folder in given.folders for each in _round(folder, commits=commits)]
        missed = [(now, at) for now, at in results if (at["path"], at["symbol"]) != now]
        wrong = len(missed) + sum(at["state"] == "current" for _, at in results)
        misplaced = sum(at["start_line"] is not None for _, at in missed)
        rates = f"right {1 - wrong / len(results):.3f}, misplaced {misplaced / len(results):.3f}"
        report(f"{name} ({len(results)})", rates)
        for miss in missed if given.misses else ():
            print(*miss)


def _round(folder: Path, *, commits: bool) -> Iterator[tuple[tuple[str, str], dict]]:
    """Yield each function's last file and name, with its anchor."""
    chance = random.Random(0)
    files = enumerate(sorted(folder.rglob("*.py")))
    modules = {f"{file.stem}_{n}.py": ast.parse(file.read_bytes()) for n, file in files}
    homes = {node: path for path, module in modules.items() for node in _functions(module)}
    spare = [copy.deepcopy(each) for node in homes for each in _statements(node)]
    orders = {node: chance.sample(_CHANGES, len(_CHANGES)) for node in homes}
    with scratch_repository() as root:
        _write(root, modules, commits=True)
        targets = [{"path": path, "symbol": node.name} for node, path in homes.items()]
        fill(root, ({"text": f"Note {n}", "anchors": [each]} for n, each in enumerate(targets)))
        for turn in range(len(_CHANGES)):
            for number, node in enumerate(homes):
                if orders[node][turn] == "rename":
                    node.name = f"step_{number}"
                elif orders[node][turn] == "move":
                    modules[homes[node]].body.remove(node)
                    homes[node] = chance.choice([each for each in modules if each != homes[node]])
                    modules[homes[node]].body.append(node)
                else:
                    own = _statements(node)
                    for each in chance.sample(own, len(own) // 3):
                        node.body[node.body.index(each)] = copy.deepcopy(chance.choice(spare))
            _write(root, modules, commits=commits)
            if not commits or turn == len(_CHANGES) - 1:
                done = subprocess.run([*CLI, "check", "--json"], cwd=root, stdout=subprocess.PIPE)
    anchors = {each["text"]: each["anchors"][0] for each in json.loads(done.stdout)["memories"]}
    for number, (node, path) in enumerate(homes.items()):
        yield (path, node.name), anchors[f"Note {number}"]


def _functions(module: ast.Module) -> list[ast.FunctionDef]:
    functions = [node for node in module.body if isinstance(node, ast.FunctionDef)]
    names = [node.name for node in functions]
    return [
        node
        for node in functions
        if names.count(node.name) == 1 and len(_statements(node)) >= _FEWEST_STATEMENTS
    ]


def _statements(function: ast.FunctionDef) -> list[ast.stmt]:
    return function.body[ast.get_docstring(function) is not None :]


def _write(root: Path, modules: Modules, *, commits: bool) -> None:
    for path, module in modules.items():
        (root / path).write_text(ast.unparse(module) + "\n", "utf-8")
    if commits:
        git(root, "add", "--all")
        git(root, "commit", "-qm", "Change")


if __name__ == "__main__":
    main()
