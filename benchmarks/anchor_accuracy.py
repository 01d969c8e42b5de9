"""How well anchors follow real code from one release to another, and through a refactoring.

Releases are fetched with pip and npm. A package is written `pypi:NAME:OLD:NEW`, or
`npm:NAME:OLD:NEW:FOLDER` with the folder that holds its source.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.anchor_truth import python, rounds
from benchmarks.anchor_truth.rounds import Case
from benchmarks.anchor_truth.typescript import TypeScript
from benchmarks.measuring import report
from benchmarks.stores import CLI, fill, git, scratch_repository
from superclawd_ls.system import folders

PACKAGES = (
    "pypi:click:7.1.2:8.1.7",
    "pypi:requests:2.25.1:2.32.3",
    "pypi:flask:1.1.4:3.0.3",
    "npm:rxjs:7.0.0:7.8.1:src",
    "npm:immer:8.0.0:10.1.1:src",
    "npm:axios:0.27.2:1.7.7:lib",
)
COMPILER = "5.6.3"


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("packages", nargs="*", default=PACKAGES)
    options.add_argument("--cache", type=Path, default=folders.model_cache().with_name("releases"))
    options.add_argument("--without-history", action="store_true", help="drop the pinned commit")
    options.add_argument("--misses", action="store_true", help="print each miss")
    given = options.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for package in given.packages:
        for name, cases, before, after in _rounds(package, given.cache.absolute()):
            anchors = _check(cases, before, after, keep_history=not given.without_history)
            for case, anchor in zip(cases, anchors, strict=True):
                verdicts = judge(case, anchor)
                totals[f"{package.partition(':')[0]} {name}"].update(verdicts)
                if given.misses and verdicts & {"wrong", "false alarm", "unnoticed"}:
                    print(package, name, sorted(verdicts), case, anchor, sep="\n  ")
    for name, counts in totals.items():
        report(f"{name} ({counts['case']})", rates(counts))


def _rounds(package: str, cache: Path) -> Iterator[tuple[str, list[Case], Path, Path]]:
    registry, name, *versions = package.split(":")
    if registry == "pypi":
        truth, (old, new) = python, (_wheel(name, version, cache) for version in versions)
    else:
        truth = TypeScript(_tarball("typescript", COMPILER, cache))
        old, new = (_tarball(name, version, cache) / versions[2] for version in versions[:2])
    then, now = truth.functions(old), truth.functions(new)
    yield "releases", list(rounds.releases(then, now)), old, new
    yield "statements", list(rounds.statements(then, now)), old, new
    with tempfile.TemporaryDirectory() as scratch:
        changed = shutil.copytree(new, Path(scratch) / "refactored")
        fates = truth.refactor(changed)
        yield (
            "refactors",
            list(rounds.refactors(now, truth.functions(changed), fates)),
            new,
            changed,
        )


def _check(cases: list[Case], before: Path, after: Path, *, keep_history: bool) -> list[dict]:
    """Through the real programs: import the anchors, replace the tree, and run `check`."""
    if not cases:
        return []
    with scratch_repository() as root:
        _commit(root, before)
        targets = ({"path": c.path, "start_line": c.first, "end_line": c.last} for c in cases)
        fill(root, ({"text": f"Note {n}", "anchors": [each]} for n, each in enumerate(targets)))
        _commit(root, after, *([] if keep_history else ["--amend"]))
        if not keep_history:
            git(root, "reflog", "expire", "--expire=now", "--all")
            git(root, "gc", "-q", "--prune=now")
        printed = subprocess.run([*CLI, "check", "--json"], cwd=root, stdout=subprocess.PIPE).stdout
    anchors = {memory["text"]: memory["anchors"][0] for memory in json.loads(printed)["memories"]}
    return [anchors[f"Note {number}"] for number in range(len(cases))]


def judge(case: Case, anchor: dict) -> set[str]:
    line, is_current = anchor["start_line"], anchor["state"] == "current"
    if case.expected is None:
        is_right = anchor["state"] == "lost"
    else:
        path, first, last = case.expected
        is_right = anchor["path"] == path and line is not None and first <= line <= last
    verdicts = {
        "case": True,
        "wrong": not is_right,
        "misplaced": not is_right and line is not None,
        "same": case.is_same,
        "false alarm": case.is_same and not is_current,
        "different": case.is_different,
        "unnoticed": case.is_different and is_current,
    }
    return {verdict for verdict, holds in verdicts.items() if holds}


def rates(counts: Counter[str]) -> str:
    rates = [
        f"right {1 - counts['wrong'] / counts['case']:.3f}",
        f"misplaced {counts['misplaced'] / counts['case']:.3f}",
    ]
    if same := counts["same"]:
        rates.append(f"false alarms {counts['false alarm'] / same:.3f} of {same}")
    if different := counts["different"]:
        rates.append(f"noticed {1 - counts['unnoticed'] / different:.3f} of {different}")
    return ", ".join(rates)


def _commit(root: Path, tree: Path, *options: str) -> None:
    git(root, "rm", "-rq", "--ignore-unmatch", ".")
    shutil.copytree(tree, root, dirs_exist_ok=True)
    git(root, "add", "--all")
    git(root, "commit", "-qm", "Release", *options)


def _wheel(name: str, version: str, cache: Path) -> Path:
    folder = cache / f"{name}-{version}"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            download = ["download", "-q", "--no-deps", "--only-binary=:all:", "-d", scratch]
            subprocess.run(
                [sys.executable, "-m", "pip", *download, f"{name}=={version}"], check=True
            )
            with zipfile.ZipFile(next(Path(scratch).iterdir())) as wheel:
                wheel.extractall(
                    folder, [each for each in wheel.namelist() if each.endswith(".py")]
                )
    return folder


def _tarball(name: str, version: str, cache: Path) -> Path:
    folder = cache / f"{name.replace('/', '-')}-{version}"
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            pack = ["npm", "pack", "--silent", f"{name}@{version}"]
            subprocess.run(pack, cwd=scratch, check=True, stdout=subprocess.DEVNULL)
            with tarfile.open(next(Path(scratch).iterdir())) as tarball:
                tarball.extractall(folder, filter="data")
    return folder / "package"


if __name__ == "__main__":
    main()
