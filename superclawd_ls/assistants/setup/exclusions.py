"""Keeping a project's set-up out of commits, as it names paths on this machine."""

import re
from pathlib import Path

from superclawd_ls.assistants.setup.installation import Installation
from superclawd_ls.assistants.setup.plans import FileEdit, Receipt, read_settings
from superclawd_ls.system import git
from superclawd_ls.system.locations import Location


def exclusion(client: str, location: Location, *, remove: bool) -> list[FileEdit]:
    """Return the edit to `.git/info/exclude` that a set-up or its removal needs, if any."""
    if location.git_dir is None:
        return []
    path, comment = location.git_dir / "info/exclude", f"# superclawd setup {client}"
    before = read_settings(path)
    ours = "".join(f"{comment}\n/{name}\n" for name in _names(client, location.root))
    rest = re.sub(rf"(?m)^{re.escape(comment)}\r?\n/.*\n?", "", before or "")
    after = rest if remove else rest + "\n" * (rest[-1:] not in ("", "\n")) + ours
    is_done = after == (before or "") or (not remove and ours in (before or ""))
    return [] if is_done else [FileEdit(path, before, after, Receipt())]


def tracked_files(client: str, location: Location) -> list[str]:
    """Return the set-up's files that git tracks, which no exclusion covers."""
    if location.git_dir is None or not git.is_installed():
        return []
    listed = git.read(location.root, "ls-files", "-z", "--", *_names(client, location.root))
    return list(filter(None, listed.split("\0")))


def _names(client: str, root: Path) -> list[str]:
    return [file.path.relative_to(root).as_posix() for file in Installation(client, root).files()]
