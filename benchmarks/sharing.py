"""Sharing at scale: many members pushing at once, and the cost of a sync beside bare git's.

Every remote is a bare repository on this machine, so no network time hides our own.
"""

import argparse
import json
import os
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

from benchmarks.measuring import alternate, milliseconds, ratio, report, spread
from benchmarks.stores import CLI, fill, git, scratch_repository
from superclawd_ls.service.core.runtime import SERVER, Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.memories.reads import list_memories
from superclawd_ls.service.sharing import offers
from superclawd_ls.service.sharing.exchange import sync
from superclawd_ls.service.sharing.routes import REFS
from superclawd_ls.sharing.mirror import Mirror

_REF = REFS["repo"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--members", type=int, default=20)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=20)
    options = parser.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    with scratch_repository() as root:
        _crowd(root, options.members)
    with scratch_repository() as root:
        _cost(root, options.memories, options.rounds)


def _crowd(root: Path, size: int) -> None:
    remote = _bare(root, "origin.git")
    members = [_member(root, root.parent / f"member{number}", remote) for number in range(size)]
    for number, member in enumerate(members):
        capture(member, Lesson(text=_text(number)))
    started = time.perf_counter()
    with ThreadPoolExecutor(size) as pool:
        sent = sum(pool.map(_sync_command, members))
    seconds = time.perf_counter() - started
    for member in members:
        sync(member)
    views = {frozenset(m.id for m in list_memories(member).memories) for member in members}
    converged = [len(view) for view in views] == [size]
    report(f"{size} members, each running `sync` at once", f"{sent} pushed in {seconds:.1f} s")
    report("  converged after one more sync", "yes" if converged else "NO")


def _cost(root: Path, size: int, rounds: int) -> None:
    remote = _bare(root, "origin.git")
    fill(root, map(_text, range(size)))
    ours = _member(root, Path(os.environ["SUPERCLAWD_HOME"]), remote)
    report(f"First sync of {size:,} memories, sending", f"{milliseconds(sync, ours) / 1000:.1f} s")
    theirs = _member(root, root.parent / "teammate", remote)
    report("  receiving", f"{milliseconds(sync, theirs) / 1000:.1f} s")

    bare_git = _bare_git(root, remote, rounds)
    times: dict[str, list[float]] = {}
    for number in range(size, size + rounds):
        capture(ours, Lesson(text=_text(number)))
        steps = {
            "bare": bare_git,
            "sending": lambda _: _expect(sync(ours).sent, 1),
            "receiving": lambda _: _expect(sync(theirs).received, 1),
            "nothing": lambda _: _expect(sync(ours).sent, 0),
        }
        measured = alternate(steps, [number])
        capture(ours, Lesson(text=_text(-number)))
        measured["command"] = [milliseconds(lambda: _expect(_sync_command(ours), 1))]
        sync(theirs)
        for name, values in measured.items():
            times.setdefault(name, []).extend(values)
    report("Bare git fetch and push of one commit", spread(times["bare"]))
    for name, label in [
        ("sending", "Sync that sends one change"),
        ("receiving", "Sync that receives one change"),
        ("nothing", "Sync of nothing"),
        ("command", "`superclawd sync` of one, with Python's start"),
    ]:
        report(label, f"{spread(times[name])}, {ratio(times[name], times['bare']):.2f} times bare")
    with mock.patch.object(Mirror, "read", autospec=True, side_effect=Mirror.read) as read:
        sync(ours)
    report("Files read by a sync of nothing", str(sum(len(c.args[1]) for c in read.call_args_list)))


def _bare_git(root: Path, remote: Path, commits: int) -> Callable[[int], None]:
    """On a copy of the remote. The commits are made beforehand, so that only transfer is timed."""
    copy, clone = _bare(root, "copy.git"), root.parent / "by-hand"
    git(remote, "push", str(copy), f"{_REF}:refs/heads/main")
    git(root, "clone", "--no-local", "--branch=main", str(copy), str(clone))
    prepared = []
    for number in range(commits):
        file = min((clone / "memories").iterdir()) / f"{number}.md"
        file.write_text(_text(number))
        git(clone, "add", str(file))
        git(clone, "commit", "--message=One more")
        prepared.append(git(clone, "rev-parse", "HEAD"))

    def fetch_and_push(_: int) -> None:
        git(clone, "fetch", "origin", "main")
        git(clone, "push", "origin", f"{prepared.pop(0)}:refs/heads/main")

    return fetch_and_push


def _member(root: Path, home: Path, remote: Path) -> Session:
    session = open_session(Runtime(home=home, role=SERVER), root)
    return offers.accept(session, offers.offer_repository(session, str(remote), root))


def _sync_command(member: Session) -> int:
    env = os.environ | {"SUPERCLAWD_HOME": str(member.runtime.home)}
    command, root = [*CLI, "sync", "--json"], member.location.root
    done = subprocess.run(command, cwd=root, env=env, input=b"", stdout=subprocess.PIPE)
    return json.loads(done.stdout)["sent"]


def _bare(root: Path, name: str) -> Path:
    git(root.parent, "init", "--bare", name)
    return root.parent / name


def _text(number: int) -> str:
    return f"Job {number} reads its queue in batches, so a retry has to be safe to repeat."


def _expect(found: int, wanted: int) -> None:
    if found != wanted:
        raise SystemExit(f"a sync moved {found} changes where {wanted} were due")


if __name__ == "__main__":
    main()
