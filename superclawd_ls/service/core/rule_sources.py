"""What follows from a memory's having come from a rule file."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from superclawd_ls.model.rules import FollowedFile
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.rules import Rules
from superclawd_ls.system import git

EVERYWHERE = ""


def followed_files(session: Session) -> list[FollowedFile]:
    """The imported files of this repository, and the user's own."""
    return Rules(session.store).files(_owners(session))


def notice_tracking(session: Session) -> bool:
    """Whether git has begun to track an imported file, whose lessons are then no longer synced."""
    rules = Rules(session.store)
    untracked = [file for file in followed_files(session) if not file.tracked]
    added_since = tracked_among(session, (file.name for file in untracked))
    for file in untracked:
        if file.name in added_since:
            with session.store.write():
                rules.put_file(replace(file, tracked=True))
    return bool(added_since)


def already_loaded(
    session: Session, client: str, directory: Path | None = None, *, nested: bool = True
) -> set[int]:
    """The keys of the memories that a client running in `directory` reads from its own files."""
    said = Rules(session.store).word_for_word(_owners(session))
    if not said:
        return set()
    from superclawd_ls.importers.client_rules import loaded_by

    names = {name for name, _ in said}
    here = directory or session.location.root
    loaded = loaded_by(client, session.location, here, names, nested=nested)
    return {key for name, key in said if name in loaded}


def tracked_among(session: Session, names: Iterable[str]) -> set[str]:
    inside = {name for name in names if not Path(name).is_absolute()}
    if not inside or session.location.git_dir is None:
        return set()
    return inside.intersection((git.ask(session.location.root, "ls-files", "-z") or "").split("\0"))


def ignored_among(session: Session, names: Iterable[str]) -> set[str]:
    """People have git ignore a rule file to keep it to themselves.

    The names must be real paths: git gives up on all of them at one that passes through a link.
    """
    inside = sorted(name for name in names if not Path(name).is_absolute())
    if not inside or session.location.git_dir is None:
        return set()
    listed = b"\0".join(os.fsencode(f"./{name}") for name in inside)
    try:
        # With the index, it would give up at a file in a submodule too.
        asked = ("check-ignore", "--no-index", "-z", "--stdin")
        answer = git.run(session.location.root, *asked, stdin=listed, check=False).stdout
    except git.GitError:
        return set()
    matched = {os.fsdecode(name).removeprefix("./") for name in answer.split(b"\0") if name}
    return matched - tracked_among(session, matched)


def _owners(session: Session) -> list[str]:
    repository = session.repository.id
    return [EVERYWHERE, *session.runtime.registry.merged_into(repository), repository]


def checkout_of(session: Session, name: str) -> str:
    """A file outside the repository is the same from every checkout."""
    root = session.location.root
    return ascii(str(root)) if (root / name).is_relative_to(root) else ""


def stamp_of(session: Session, file: FollowedFile) -> str:
    """Differs when the file may differ. The name it was given by may be a link that has moved."""
    stamps = []
    for name in dict.fromkeys([file.name, file.given.name if file.given else file.name]):
        with suppress(OSError):
            status = (session.location.root / name).stat()
            stamps.append(f"{status.st_ino}:{status.st_size}:{status.st_ctime_ns}")
    return " ".join(stamps)
