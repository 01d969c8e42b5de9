"""What the sharing gate needs to know about a guard, noted when the guard is written."""

from collections.abc import Sequence
from pathlib import Path

from superclawd_ls.model.guard import Guard, GuardClearance
from superclawd_ls.model.record import Record
from superclawd_ls.service.core.clones import clone_here
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort


def clearance_for(session: Session, record: Record, guard: Guard) -> GuardClearance:
    """Return the clearance of a guard that is being written here. It may search the checkout."""
    waits = guard.awaits_approval and session.settings.share_review
    return GuardClearance(clone_here(session), waits, _quoted(session, record, guard))


def lines_found(root: Path, lines: Sequence[str], *where: str) -> set[str]:
    """Return those of the lines that `git grep` finds; `where` is its options or commits."""
    options = ("-I", "-h", "-o", "-F", "--no-color", "--no-line-number", "--no-column", "-f", "-")
    asked = "".join(f"{line}\n" for line in lines).encode()
    done = git.run(
        root, "--no-replace-objects", "grep", *options, *where, stdin=asked, accept=(0, 1)
    )
    found = done.stdout.decode(errors="replace")
    return {line for line in lines if line in found}


def _quoted(session: Session, record: Record, guard: Guard) -> tuple[str, ...]:
    """Return the examples' lines that are in the checkout; all, if it cannot be searched."""
    from superclawd_ls.guards.examples import revealing_lines  # most captures have no guard

    found = set(lines := revealing_lines(guard))
    if not lines:
        return ()
    with best_effort("look for a guard's examples in the checkout", git.GitError):
        where = ("--untracked",) if session.location.git_dir else ("--no-index",)
        found = lines_found(session.location.root, lines, *where)
    # git does not search ignored files, or what an editor has not saved.
    paths = {*session.buffers, *(pin.path for pin in record.pins if pin.path)}
    texts = [session.checkout.text(path, session.buffers) or "" for path in paths]
    return tuple(line for line in lines if line in found or any(line in text for text in texts))
