"""Reads what identifies a repository: its first commit, its remotes and its folder's inode."""

import os
import struct
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.scope import COMMIT, REMOTE, SECONDARY, Remotes
from superclawd_ls.system import git
from superclawd_ls.system.locations import Location, checkout_at
from superclawd_ls.system.process import linux_function
from superclawd_ls.system.remote_addresses import (
    address_fingerprint,
    canonical_address,
    local_path,
    network_address,
)


class Lineage(NamedTuple):
    name: str
    first_commit: str | None = None
    remotes: Remotes = Remotes()
    origin_as_written: str | None = None  # before aliases are expanded, as 0.1.0 stored it
    source: Location | None = None  # the checkout on this machine that is its origin
    is_hosted: bool = False  # its origin is on a server

    @property
    def fingerprints(self) -> list[str]:
        upstream = self.remotes.upstream and as_secondary(self.remotes.upstream)
        return list(filter(None, (self.first_commit, self.remotes.origin, upstream)))


def as_secondary(fingerprint: str) -> str:
    """Return a remote's fingerprint as it is recorded for a remote other than the origin."""
    return SECONDARY + fingerprint.removeprefix(REMOTE)


def read_lineage(location: Location, earlier_fingerprints: Collection[str]) -> Lineage:
    """Return the checkout's lineage. Raise `GitError` if git is there and cannot read it."""
    name = location.main_folder.name.removesuffix(".git") or "root"
    name = os.fsencode(name).decode(errors="replace")
    if location.git_dir is None or not git.is_installed():
        return Lineage(name)
    root = location.root
    commit = _first_commit(root)
    if commit not in earlier_fingerprints:
        # The checked-out branch may come from an unrelated repository.
        commit = next((old for old in earlier_fingerprints if _is_on_a_branch(root, old)), commit)
    urls = _urls(root)
    found = {remote: url_fingerprint(root, url) for remote, url in urls.items()}
    own = _own_remote(root, urls, commit)
    others = sorted({found[remote] for remote in urls if remote != own})
    upstream = None if own == "upstream" else found.get("upstream")
    remotes = Remotes(found.get(own or ""), upstream, tuple(others))
    if own is None:
        return Lineage(name, commit, remotes)
    path = local_path(urls[own], root)
    if path and commit is None and _is_shallow(location.git_dir):
        with suppress(git.GitError):  # the source may be gone
            commit = _first_commit(path)
    as_written = address_fingerprint(network_address(urls[own]) or str(path))
    source = checkout_at(path) if path else None
    return Lineage(name, commit, remotes, as_written, source, is_hosted=path is None)


def lineage_stamp(location: Location) -> str:
    """Return a value that changes with a new remote or a deepened clone."""
    if location.git_dir is None:
        return "plain"
    config = location.git_dir / "config"
    configured_at = config.stat().st_mtime_ns if config.exists() else 0
    return f"{configured_at}:{_is_shallow(location.git_dir)}"


def head_commit(folder: Path) -> str | None:
    return git.find(folder, "rev-parse", "-q", "--verify", "HEAD")


def _is_shallow(git_dir: Path) -> bool:
    return (git_dir / "shallow").exists()


def _first_commit(folder: Path) -> str | None:
    if git.read(folder, "rev-parse", "--is-shallow-repository") != "false":
        return None
    if head_commit(folder) is None:
        return None
    # First parents only: a history that was merged in does not make two repositories one.
    return COMMIT + git.read(folder, "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--")


def _is_on_a_branch(root: Path, fingerprint: str) -> bool:
    commit = fingerprint.removeprefix(COMMIT)
    if not (fingerprint.startswith(COMMIT) and commit.isalnum()):
        return False
    if git.find(root, "rev-parse", "-q", "--verify", f"{commit}^{{commit}}") is None:
        return False
    return bool(git.read(root, "for-each-ref", "--count=1", f"--contains={commit}", "refs/heads"))


def _urls(root: Path) -> dict[str, str]:
    """Return the first URL of each remote, by name."""
    listed = git.find(root, "config", "--local", "-z", "--get-regexp", r"^remote\..*\.url$") or ""
    pairs = (entry.partition("\n") for entry in reversed(listed.split("\0")))
    return {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in pairs if url}


def url_fingerprint(root: Path, url: str) -> str:
    """Return the fingerprint of the repository that this URL names in the checkout at `root`."""
    expanded = git.read(root, "ls-remote", "--get-url", "--", url)  # only applies `insteadOf`
    # A server's address that is redirected to a local mirror still names that server.
    is_alias = network_address(expanded) or not network_address(url)
    return address_fingerprint(canonical_address(expanded if is_alias else url, root))


def _own_remote(root: Path, urls: Collection[str], first_commit: str | None) -> str | None:
    """Return `origin`, or else the name of a remote that one of our own branches tracks."""
    if "origin" in urls:
        return "origin"
    if first_commit is None or not urls:
        return min(urls, default=None)
    contains = f"--contains={first_commit.removeprefix(COMMIT)}"
    names = git.read(
        root, "for-each-ref", "--format=%(upstream:remotename)", contains, "refs/heads"
    )
    return next((name for name in names.split() if name in urls), None)


def folder_keys(folder: Path) -> list[str]:
    """Return keys that identify a folder on this machine, the most reliable first.

    Inode and birth time survive a move, and differ for a new folder at the same path. The path is
    the fallback for file systems that record no birth time.
    """
    by_path = f"path:{os.fsencode(folder).hex()}"
    try:
        status = folder.stat()
    except OSError:
        return [by_path]
    born = getattr(status, "st_birthtime", None) or _linux_birth_time(folder)
    return [f"inode:{status.st_ino}:{born}", by_path] if born else [by_path]


def _linux_birth_time(folder: Path) -> int | None:
    statx = linux_function("statx")  # os.stat does not expose it
    if statx is None:
        return None
    import ctypes

    at_cwd, want_birth, birth_offset = -100, 0x800, 80
    result = ctypes.create_string_buffer(256)
    if statx(at_cwd, os.fsencode(folder), 0, want_birth, result) != 0:
        return None
    if not struct.unpack_from("I", result)[0] & want_birth:
        return None
    seconds, nanoseconds = struct.unpack_from("qI", result, birth_offset)
    return int(seconds * 10**9 + nanoseconds)
