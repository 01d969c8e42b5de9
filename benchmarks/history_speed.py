"""How the cost of `check` and `context` grows with the number of lost anchors in a long history."""

import argparse
import json
import os
import subprocess
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import CLI, commit_all, git, scratch_repository
from superclawd_ls.model.pins import Target
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.service.memories.captures import Lesson, capture

_FILES = 300
_FEW, _MANY = 5, 50
_RUNS = 3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=10_000)
    commits = parser.parse_args().commits
    os.environ["SUPERCLAWD_MODEL"] = "none"
    for is_committed, pinned in ((True, "committed"), (False, "uncommitted")):
        few, many = (_measure(count, commits, is_committed) for count in (_FEW, _MANY))
        for command in few:
            figures = f"{few[command]:.2f} and {many[command]:.2f} s CPU"
            ratio = many[command] / few[command]
            report(
                f"{command}, {_FEW} and {_MANY} on {pinned} code", f"{figures}: {ratio:.2f} times"
            )


def _measure(anchors: int, commits: int, is_committed: bool) -> dict[str, float]:
    """Each anchor is made at a commit of its own, and its file is deleted early in the history."""
    with scratch_repository() as root:
        runtime = Runtime()
        for number in range(_FILES):
            _write(root, _module(number), _function(number, 0))
        for number in range(anchors):
            path = f"gone/job{number}.py"
            _write(root, path, f"def job{number}(queue):\n    return queue.drain_{number}()\n")
            if is_committed:
                commit_all(root)
            target = Target(path=path, start_line=1, end_line=2)
            lesson = Lesson(text=f"Job {number} drains its queue", targets=(target,))
            capture(open_session(runtime, root), lesson)
            commit_all(root)
        for number in range(anchors):
            (root / f"gone/job{number}.py").unlink()
            commit_all(root)
        _add_commits(root, commits - int(git(root, "rev-list", "--count", "HEAD")))
        checked = json.loads(_run(root, "check")[1])["memories"]
        assert [memory["anchors"][0]["state"] for memory in checked] == ["lost"] * anchors
        return {
            command: min(_run(root, command)[0] for _ in range(_RUNS))
            for command in ("check", "context")
        }


def _add_commits(root: Path, count: int) -> None:
    """Add commits that each edit one file."""
    branch, stream = git(root, "symbolic-ref", "HEAD"), []
    started = int(git(root, "log", "-1", "--format=%ct"))
    for step in range(1, count + 1):
        code = _function(step % _FILES, step)
        stream += [f"commit {branch}", f"committer B <b@example.com> {started + step} +0000"]
        stream += ["data 0", *([f"from {branch}^0"] if step == 1 else [])]
        stream += [f"M 100644 inline {_module(step % _FILES)}", f"data {len(code)}", code]
    given = "\n".join(stream).encode()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input=given, check=True)
    git(root, "reset", "--hard")


def _run(root: Path, command: str) -> tuple[float, bytes]:
    """Return a command's CPU time, with that of its children, and its output."""
    before = os.times()
    printed = subprocess.run([*CLI, command, "--json"], cwd=root, stdout=subprocess.PIPE).stdout
    return sum(os.times()[2:4]) - sum(before[2:4]), printed


def _module(number: int) -> str:
    return f"pkg{number % 20}/module{number}.py"


def _function(number: int, version: int) -> str:
    return f"def price{number}(order):\n    return order.total * {version}\n"


def _write(root: Path, path: str, text: str) -> None:
    (root / path).parent.mkdir(exist_ok=True)
    (root / path).write_text(text)


if __name__ == "__main__":
    main()
