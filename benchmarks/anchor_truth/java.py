"""Truth about Java methods, from CodeTracker's hand-checked histories and from ctags."""

import json
import re
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.stores import git

_DELETING_COMMITS = 40
_FILES_IN_A_COMMIT = 10
_METHODS_IN_A_COMMIT = 3


class Method(NamedTuple):
    commit: str
    path: str
    owner: str
    name: str
    types: tuple[str, ...]  # of its parameters
    first: int
    last: int


class History(NamedTuple):
    """One method, as it is in the end and after each commit that changed it, oldest first."""

    now: Method
    versions: list[Method]


def histories(clone: Path, oracle: Path) -> Iterator[History]:
    """Yield the oracle's histories whose commits the clone has."""
    commits = set(git(clone, "rev-list", "--all").split())
    for file in sorted(oracle.rglob("*.json")):
        told = json.loads(file.read_text("utf-8"))
        if told["startCommitId"] not in commits:
            continue
        now = _named(clone, told["startCommitId"], told["filePath"], told["functionKey"])
        changes = sorted(told["expectedChanges"], key=lambda change: change["commitTime"])
        places = {c["commitId"]: (c["elementFileAfter"], c["elementNameAfter"]) for c in changes}
        found = (_named(clone, at, *place) for at, place in places.items() if at in commits)
        if now and (versions := list(filter(None, found))):
            yield History(now, versions)


def deleted(clone: Path) -> Iterator[Method]:
    """Yield methods as they were before a commit removed them and added none, evenly over time.

    One whose class has a method of that name at HEAD is left out, as its fate is in doubt.
    """
    shrinking = list(_shrinking_commits(clone))
    for commit, paths in shrinking[:: max(1, len(shrinking) // _DELETING_COMMITS)]:
        parent = git(clone, "rev-parse", f"{commit}^")
        before, after = (
            {each[1:5]: each for path in paths for each in methods(clone, at, path)}
            for at in (parent, commit)
        )
        if after.keys() <= before.keys():
            gone = [each for key, each in before.items() if key not in after]
            gone = [each for each in gone if each.last > each.first and not _is_back(clone, each)]
            yield from gone[:_METHODS_IN_A_COMMIT]


def methods(clone: Path, commit: str, path: str) -> list[Method]:
    shown = subprocess.run(["git", "show", f"{commit}:{path}"], cwd=clone, capture_output=True)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch, "Source.java")
        file.write_bytes(shown.stdout.replace(b"\r\n", b"\n").replace(b"\r", b"\n"))
        options = ("--output-format=json", "--fields=+neS", "--kinds-java=cgim", "-o", "-")
        listed = subprocess.run(["ctags", *options, file], capture_output=True, check=True).stdout
    return [
        Method(commit, path, tag.get("scope", ""), tag["name"], types, tag["line"], tag["end"])
        for tag in map(json.loads, listed.decode(errors="replace").splitlines())
        if tag["kind"] == "method" and "end" in tag
        for types in [_types(tag.get("signature", "()"))]
    ]


def _named(clone: Path, commit: str, path: str, key: str) -> Method | None:
    """Return the method that the oracle writes as `folder/package.Class#name(Type, Type)`."""
    owner, _, call = key.partition("#")
    name, _, parameters = call.partition("(")
    types = tuple(re.findall(r"\w+", parameters))
    found = [m for m in methods(clone, commit, path) if (m.name, m.types) == (name, types)]
    if len(found) > 1:
        found = [each for each in found if owner.endswith(f".{each.owner}")]
    return found[0] if len(found) == 1 else None


def _types(signature: str) -> tuple[str, ...]:
    while (shorter := re.sub(r"<[^<>]*>", "", signature)) != signature:
        signature = shorter
    parameters = (re.findall(r"\w+", each) for each in signature.split(","))
    return tuple(words[-2] for words in parameters if len(words) > 1)


def _shrinking_commits(clone: Path) -> Iterator[tuple[str, list[str]]]:
    """Yield the commits that mostly removed Java code, with their files."""
    asked = ("log", "--no-merges", "--no-renames", "--numstat", "--format=%x01%H", "--", "*.java")
    for entry in git(clone, *asked).split("\x01")[1:]:
        commit, *lines = filter(None, entry.splitlines())
        rows = [line.split("\t") for line in lines if line[0] != "-"]
        added, removed = (sum(int(row[side]) for row in rows) for side in (0, 1))
        if removed > 2 * added + 3 and len(rows) <= _FILES_IN_A_COMMIT:
            yield commit, [row[2] for row in rows]


def _is_back(clone: Path, method: Method) -> bool:
    paths = git(clone, "ls-files", "--", f"*/{Path(method.path).name}").splitlines()
    return any(m.name == method.name for path in paths for m in methods(clone, "HEAD", path))
