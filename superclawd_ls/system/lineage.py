"""Identifies a repository by what its clones have in common: the first commit and the remote."""

import hashlib
import os
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.system import git
from superclawd_ls.system.locations import Location

COMMIT_PREFIX = "commit:"

_NETWORK_REMOTE = re.compile(
    r"(?:\w[\w+]*://(?:[^/]*@)?(?P<host>[^/:]+)(?::\d*)?/|(?:[^@/]+@)?(?P<scp>[^/:\\]{2,}):(?!//))"
    r"(?P<path>.+)"
)


class Lineage(NamedTuple):
    name: str
    first_commit: str | None = None
    remote: str | None = None  # a digest, as a remote's URL can hold a password

    @property
    def fingerprints(self) -> list[str]:
        return [fingerprint for fingerprint in (self.first_commit, self.remote) if fingerprint]


def read_lineage(location: Location, earlier_marks: Collection[str]) -> Lineage:
    name = location.main_folder.name.removesuffix(".git") or "root"
    name = os.fsencode(name).decode(errors="replace")
    if location.git_dir is None or not git.is_installed():
        return Lineage(name)
    commit = _first_commit(location.root)
    if commit not in earlier_marks:
        # The checked-out branch may come from an unrelated repository.
        commit = next((m for m in earlier_marks if _is_on_a_branch(location.root, m)), commit)
    url = _remote_url(location.root, commit)
    if url is None:
        return Lineage(name, commit)
    if (address := network_address(url)) is None:
        source = (location.root / url.removeprefix("file://")).resolve()
        address = str(source)
        if commit is None and _is_shallow(location.git_dir):
            with suppress(git.GitError):  # the source may be gone
                commit = _first_commit(source)
    return Lineage(name, commit, f"remote:{hashlib.sha256(os.fsencode(address)).hexdigest()[:32]}")


def network_address(url: str) -> str | None:
    """Return a remote's host and path, whatever its protocol, or None if it is local."""
    if (network := _NETWORK_REMOTE.fullmatch(url)) is None:
        return None
    path = network["path"].strip("/").removesuffix(".git")
    return f"{network['host'] or network['scp']}/{path}".lower()


def lineage_stamp(location: Location) -> str:
    """Return a value that changes with a new remote, a deepened clone or a first commit."""
    if location.git_dir is None:
        return "plain"
    config = location.git_dir / "config"
    configured_at = config.stat().st_mtime_ns if config.exists() else 0
    return f"{configured_at}:{_is_shallow(location.git_dir)}:{_has_branches(location.git_dir)}"


def _has_branches(git_dir: Path) -> bool:
    if (git_dir / "packed-refs").exists():
        return True
    if (git_dir / "reftable").exists():
        return (git_dir / "index").exists()
    return any(files for _, _, files in os.walk(git_dir / "refs" / "heads"))


def _is_shallow(git_dir: Path) -> bool:
    return (git_dir / "shallow").exists()


def _first_commit(folder: Path) -> str | None:
    if git.read(folder, "rev-parse", "--is-shallow-repository") != "false":
        return None
    if git.find(folder, "rev-parse", "-q", "--verify", "HEAD") is None:
        return None
    # First parents only: a history that was merged in does not make two repositories one.
    commit = git.read(folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")
    return COMMIT_PREFIX + commit if commit else None


def _is_on_a_branch(root: Path, fingerprint: str) -> bool:
    if not fingerprint.startswith(COMMIT_PREFIX):
        return False
    commit = fingerprint.removeprefix(COMMIT_PREFIX)
    if git.find(root, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}") is None:
        return False
    return bool(git.read(root, "for-each-ref", "--count=1", f"--contains={commit}", "refs/heads"))


def _remote_url(root: Path, commit_fingerprint: str | None) -> str | None:
    """Return the URL of `origin`, or else of a remote that one of our own branches tracks."""
    lines = git.find(root, "config", "--local", "--get-regexp", r"^remote\..*\.url$") or ""
    urls = {key: url for key, _, url in (line.partition(" ") for line in lines.splitlines())}
    if "remote.origin.url" in urls or not urls:
        return urls.get("remote.origin.url") or None
    if commit_fingerprint is None:
        return next(iter(urls.values())) or None
    contains = f"--contains={commit_fingerprint.removeprefix(COMMIT_PREFIX)}"
    names = ""
    with suppress(git.GitError):  # a shallow clone lacks its source's first commit
        names = git.read(
            root, "for-each-ref", "--format=%(upstream:remotename)", contains, "refs/heads"
        )
    return next(filter(None, (urls.get(f"remote.{n}.url") for n in names.split())), None)
