"""How well anchors follow the real commits of a repository, in any language.

A source is written `CLONE:SUFFIX[,SUFFIX]`, such as `../cobra:go`. The clone is only read.
"""

import argparse
import io
import random
import re
import subprocess
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

import msgspec

from benchmarks.anchor_accuracy import judge, rates
from benchmarks.anchor_truth import commits
from benchmarks.anchor_truth.rounds import Case
from benchmarks.measuring import report
from benchmarks.stores import git
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target

_FILES = 4  # sampled from those that a pair of commits changed
_LARGEST_FILE = 60_000  # characters
_MOST_CHANGED_FILES = 60
# How many of each are taken from a pair of commits, by whether they are lines and were edited.
_QUOTAS = {(False, True): 14, (False, False): 4, (True, True): 6, (True, False): 10}
_BLAMED = re.compile(r"(?m)^([0-9a-f]{40}) (\d+) (\d+)")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("sources", nargs="+")
    options.add_argument("--ctags", default="ctags", help="Universal Ctags 6 or later")
    options.add_argument("--pins", type=int, default=300, help="for each source")
    options.add_argument("--span", type=int, default=10, help="commits that change such files")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("--misses", action="store_true", help="print each miss")
    given = options.parse_args()
    for source in given.sources:
        clone, _, suffixes = source.rpartition(":")
        counts: Counter[str] = Counter()
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            git(
                root,
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                str(Path(clone).resolve()),
                ".",
            )
            (root / ".git/info").mkdir(exist_ok=True)  # for `git archive` to give files as they are
            (root / ".git/info/attributes").write_text("* -export-ignore -export-subst\n")
            sampler = Sampler(root, suffixes.split(","), given.ctags, random.Random(given.seed))
            for old, new in sampler.pairs(given.span):
                for case, anchor in _followed(root, sampler.cases(old, new), old, new):
                    verdicts = judge(case, _at_expected_line(case, anchor))
                    counts.update(verdicts)
                    if given.misses and verdicts & {"wrong", "false alarm", "unnoticed"}:
                        print(old[:9], new[:9], sorted(verdicts), *case[:5], *anchor.values())
                if counts["case"] >= given.pins:
                    break
        report(f"{suffixes} ({counts['case']})", rates(counts) if counts else "no cases")


class Sampler:
    """Chooses pairs of commits, and code that was in or near what changed between them."""

    def __init__(self, root: Path, suffixes: list[str], ctags: str, chance: random.Random) -> None:
        self._root, self._ctags, self._chance = root, ctags, chance
        self._patterns = ["--", *(f"*.{suffix}" for suffix in suffixes)]

    def pairs(self, span: int) -> list[tuple[str, str]]:
        listed = git(self._root, "rev-list", "--first-parent", "--reverse", "HEAD", *self._patterns)
        pairs = list(pairwise(listed.split()[::span]))
        return self._chance.sample(pairs, len(pairs))

    def cases(self, old: str, new: str) -> list[Case]:
        listed = git(self._root, "diff", "--name-status", "-M", old, new, *self._patterns)
        changes = [line.split("\t") for line in listed.splitlines()]
        if len(changes) > _MOST_CHANGED_FILES:
            return []
        renames = {change[1]: change[-1] for change in changes if change[0][0] in "MR"}
        paths = [change[1] for change in changes if change[0] != "A"]
        before = self._files(old, self._chance.sample(paths, min(len(paths), _FILES)))
        before = {
            path: text for path, text in before.items() if sum(map(len, text)) < _LARGEST_FILE
        }
        after = self._files(new, [change[-1] for change in changes if change[0] != "D"])
        tags = (commits.tags(files, self._ctags) for files in (before, after))
        cases = list(commits.definitions(*tags, renames, after))
        for path in (path for path in before if renames.get(path) in after):
            now = renames[path]
            cases += commits.lines((path, now), before[path], after[now], self._kept(old, new, now))
        chosen = []
        for kind, quota in _QUOTAS.items():
            fitting = [case for case in cases if (case.name == "line", not case.is_same) == kind]
            chosen += self._chance.sample(fitting, min(quota, len(fitting)))
        return chosen

    def _files(self, commit: str, paths: list[str]) -> dict[str, list[str]]:
        if not paths:
            return {}
        asked = ["git", "--literal-pathspecs", "archive", commit, "--", *paths]
        packed = subprocess.run(asked, cwd=self._root, capture_output=True, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            files = {each.name: archive.extractfile(each) for each in archive if each.isfile()}
            texts = {path: file.read().decode(errors="replace") for path, file in files.items()}
        return {path: re.split(r"\r?\n", text) for path, text in texts.items()}

    def _kept(self, old: str, new: str, path: str) -> dict[int, int]:
        """Return the new number of each line that is older than the commits in between."""
        asked = ["git", "blame", "--porcelain", "--first-parent", f"{old}..{new}", "--", path]
        blamed = subprocess.run(asked, cwd=self._root, capture_output=True).stdout
        found = _BLAMED.findall(blamed.decode(errors="replace"))
        return {int(then): int(now) for commit, then, now in found if commit == old}


def _followed(root: Path, cases: list[Case], old: str, new: str) -> Iterator[tuple[Case, dict]]:
    if not (cases and _check_out(root, old)):
        return
    checkout = Checkout(root)
    targets = (Target(path=c.path, start_line=c.first, end_line=c.last) for c in cases)
    pins = [checkout.pin(target).pin for target in targets]
    if not _check_out(root, new):
        return
    for case, placement in zip(cases, Checkout(root).locate(pins), strict=True):
        yield case, msgspec.structs.asdict(placement.anchor)


def _check_out(root: Path, commit: str) -> bool:
    """Return whether it worked. A partial clone may lack some of a commit's files."""
    asked = ["git", "checkout", "--quiet", "--force", commit]
    done = subprocess.run(asked, cwd=root, capture_output=True)
    return not (done.returncode or done.stderr)


def _at_expected_line(case: Case, anchor: dict) -> dict:
    """Count an anchor as starting on the expected line if it only adds a few lines above it.

    Those are decorators, or the start of a statement that was wrapped.
    """
    if case.expected and anchor["start_line"]:
        line = case.expected[1]
        if line - 5 <= anchor["start_line"] <= line <= anchor["end_line"]:
            return anchor | {"start_line": line}
    return anchor


if __name__ == "__main__":
    main()
