"""How often doubt is high for lessons that became false, and for those that are still true.

Each line of the cases has repo, before, after, text, kind, path, start_line, end_line and label.
"""

import argparse
import json
import os
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from benchmarks.measuring import report
from benchmarks.stores import git, scratch_repository
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core import Runtime, open_session
from superclawd_ls.service.memories import Lesson, capture, get_memories

Case = dict[str, Any]


def _levels(root: Path, before: str, after: str, cases: list[Case]) -> list[str]:
    """Save the lessons at one commit, and return their doubt at the other."""
    git(root, "checkout", "--quiet", before)
    session, ids = open_session(Runtime(), root), []
    for case in cases:
        target = Target(path=case["path"], start_line=case["start_line"], end_line=case["end_line"])
        ids.append(capture(session, Lesson(text=case["text"], targets=(target,))).memory.id)
    git(root, "checkout", "--quiet", after)
    session = open_session(Runtime(), root)
    doubts = {memory.id: memory.doubt for memory in get_memories(session, ids).memories}
    return [doubt.level if (doubt := doubts[each]) else "none" for each in ids]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=PATH")
    arguments = parser.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    given = (each.split("=", 1) for each in arguments.clones)
    clones = {repo: str(Path(path).resolve()) for repo, path in given}
    rounds: dict[tuple[str, str, str], list[Case]] = defaultdict(list)
    for case in map(json.loads, arguments.cases.read_text("utf-8").splitlines()):
        rounds[case["repo"], case["before"], case["after"]].append(case)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for (repo, before, after), cases in rounds.items():
        with scratch_repository() as scratch:
            git(scratch.parent, "clone", "--shared", "-n", clones[repo], "clone")
            levels = _levels(scratch.parent / "clone", before, after, cases)
        for case, level in zip(cases, levels, strict=True):
            counts[case["label"]][level] += 1
    for label, levels_of in sorted(counts.items()):
        high, total = levels_of["high"], levels_of.total()
        report(
            label, f"high for {high} of {total} ({high / total:.2f}), low for {levels_of['low']}"
        )


if __name__ == "__main__":
    main()
