"""CPU time of `check` on 1,000 memories in 5,000 files, beside that of another release."""

import argparse
import os
import resource
import statistics
import subprocess
from collections.abc import Sequence
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import CLI, git, scratch_repository, write_entries

FILES = 5000
MEMORIES = 1000
COMMITS = 20
_EDITS_IN_A_COMMIT = 5  # one of them renames a function
_RUNS = 2

_FUNCTION = '''def load_{name}(account, retries=3):
    """Return the rows of an account."""
    rows = database.query("{name}", account.id, limit=PAGE_SIZE)
    if not rows and retries > 0:
        return refresh_{name}(account, retries - 1)
    return [Row(each.key, each.value * {number}) for each in rows if each.is_visible]


'''


def _path(number: int) -> str:
    return f"pkg{number % 50}/module{number}.py"


def _memory(number: int) -> dict[str, object]:
    """Every lesson names a function, and four in five are anchored to it."""
    text = f"Call `load_part{number}_0` only after `os.getcwd`, as it reads {_path(number)}"
    anchors = [{"path": _path(number), "start_line": 1, "end_line": 6}] if number % 5 else []
    return {"text": text, "anchors": anchors}


def _seconds(program: Sequence[str], root: Path, home: Path, *arguments: str) -> float:
    before, env = resource.getrusage(resource.RUSAGE_CHILDREN), {"SUPERCLAWD_HOME": str(home)}
    done = subprocess.run(
        [*program, *arguments], cwd=root, env=os.environ | env, capture_output=True
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert done.returncode == 0 or b"Checked" in done.stdout, done.stderr
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def _make_history(root: Path) -> None:
    for commit in range(COMMITS):
        for edit in range(_EDITS_IN_A_COMMIT):
            number = (commit * _EDITS_IN_A_COMMIT + edit) * 7
            old, new = (
                ("retries > 0", "retries") if edit else (f"load_part{number}_0", "fetch_rows")
            )
            file = root / _path(number)
            file.write_text(file.read_text("utf-8").replace(old, new, 1), "utf-8")
        git(root, "commit", "--quiet", "--all", "--message", f"Change {commit}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", help="the other release's `superclawd`")
    other = parser.parse_args().other
    os.environ["SUPERCLAWD_MODEL"] = "none"
    with scratch_repository() as root:
        sides = [(CLI, root, root.parent / "ours"), ([other], root, root.parent / "theirs")]

        def compare(what: str, runs: int, *arguments: str) -> None:
            times = [[_seconds(*side, "check", *arguments) for side in sides] for _ in range(runs)]
            ours, theirs = map(statistics.median, zip(*times, strict=True))
            report(what, f"{ours:.2f} s against {theirs:.2f} s: {ours / theirs:.2f} times")

        for number in range(FILES):
            (file := root / _path(number)).parent.mkdir(exist_ok=True)
            count = 2 if number < MEMORIES else 12
            parts = (_FUNCTION.format(name=f"part{number}_{n}", number=n) for n in range(count))
            file.write_text("".join(parts), "utf-8")
        git(root, "add", ".")
        git(root, "commit", "--quiet", "--message", "Start")
        entries = write_entries(root.parent / "entries.jsonl", map(_memory, range(MEMORIES)))
        _seconds(*sides[0], "import", str(entries))
        with entries.open("wb") as exported:  # with pins, which are slow to make
            home = {"SUPERCLAWD_HOME": str(sides[0][2])}
            subprocess.run([*CLI, "export"], cwd=root, env=os.environ | home, stdout=exported)
        _seconds(*sides[1], "import", str(entries))
        compare("nothing changed", _RUNS)
        _make_history(root)
        compare(f"first run after {COMMITS} commits", 1)
        compare("later runs", _RUNS)
        compare("--since", _RUNS, "--since", f"HEAD~{COMMITS}")


if __name__ == "__main__":
    main()
