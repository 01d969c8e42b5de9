"""Replay a repository's commits as CI would see them, and list those that fail `check`.

Its rule files are imported at the first commit and followed from there. Each commit is checked
against its parent. Whether a failure was deserved is for a reader to judge.
"""

import argparse
import os
import subprocess
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import CLI, git, scratch_repository
from superclawd_ls.service.check import check
from superclawd_ls.service.core import Runtime, open_session
from superclawd_ls.service.transfer import follow_edits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--commits", type=int, default=150)
    parser.add_argument("--until", default="HEAD")
    arguments = parser.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    listing = ("rev-list", "--first-parent", "--reverse", f"-n{arguments.commits + 1}")
    first, *commits = git(arguments.clone, *listing, arguments.until).split()
    failures = dict.fromkeys(("doubt", "stale"), 0)
    with scratch_repository() as scratch:
        root = scratch.parent / "clone"
        git(scratch.parent, "clone", "--shared", "-n", str(arguments.clone.resolve()), "clone")
        git(root, "checkout", "--quiet", first)
        subprocess.run([*CLI, "import"], cwd=root, check=True)
        runtime = Runtime()
        for commit in commits:
            git(root, "checkout", "--quiet", commit)
            session = open_session(runtime, root)
            follow_edits(session)
            checked = check(session, "HEAD~1")
            failures["doubt"] += checked.fails("doubt")
            failures["stale"] += checked.fails("stale")
            for memory in checked.memories:
                if memory.doubt and memory.is_doubted:
                    print(commit[:8], memory.source, memory.doubt.reason, flush=True)
    for fail_on, count in failures.items():
        report(f"--fail-on {fail_on}", f"{count} of {len(commits)} commits fail")


if __name__ == "__main__":
    main()
