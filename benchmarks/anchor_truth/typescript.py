"""Truth from the TypeScript compiler, for JavaScript too."""

import json
import subprocess
from pathlib import Path

from benchmarks.anchor_truth import Function, Statement


class TypeScript:
    def __init__(self, compiler: Path) -> None:
        self._compiler = compiler

    def functions(self, root: Path) -> list[Function]:
        return [
            Function(**each | {"statements": [Statement(*s) for s in each["statements"]]})
            for each in self._run("functions", root)
        ]

    def refactor(self, root: Path) -> dict[tuple[str, str], tuple[str, str]]:
        return {tuple(old): tuple(new) for old, new in self._run("refactor", root)}

    def _run(self, action: str, root: Path) -> list:
        command = ["node", Path(__file__).with_name("typescript.cjs"), self._compiler, action, root]
        return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
