"""A clone's remotes, as git would use them now. No remote is contacted."""

import functools
import os
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.sharing import addresses
from superclawd_ls.system import git
from superclawd_ls.system.locations import Location
from superclawd_ls.system.remote_addresses import canonical_address


class Endpoint(NamedTuple):
    """Where to fetch and where to push. A URL may hold a token."""

    url: str
    push_url: str | None  # None if pushing is switched off, as by `pushurl = DISABLED`


class CloneRemotes:
    def __init__(self, root: Path, config: str) -> None:
        self._root = root
        self._values: dict[str, list[str]] = defaultdict(list)
        for key, _, value in (entry.partition("\n") for entry in config.split("\0")):
            if value:
                self._values[key].append(value)
        self.names = sorted(self._sections("remote", "url"))
        self.address = functools.cache(self._address)

    @property
    def usual(self) -> str | None:
        """The name of the remote that this clone's work is pushed to, if that is clear."""
        likely = (*self._values.get("remote.pushdefault", ())[-1:], "origin")
        only = self.names[0] if len(self.names) == 1 else None
        return next((name for name in likely if name in self.names), only)

    @functools.cached_property
    def all_addresses(self) -> tuple[str, ...]:
        """The address of every remote, starting with the one that work is pushed to."""
        names = sorted(self.names, key=lambda name: name != self.usual)
        urls = (url for name in names for url in (self.destination(name), self.fetch_url(name)))
        return tuple(dict.fromkeys(map(self.address, urls)))

    def fetch_url(self, name: str) -> str:
        return self._values[f"remote.{name}.url"][0]

    def destination(self, name: str) -> str:
        """Return the URL of the repository that a push to this remote reaches, if one does."""
        url, push_url = self.fetch_url(name), self._push_url(name)
        return push_url if push_url and self.address(push_url) != self.address(url) else url

    def endpoint(self, url: str) -> Endpoint:
        """Return today's URLs of the remote that `url` names, or else `url` itself.

        A URL with a user or a token of its own was typed that way, and is used as it is.
        """
        address = self.address(url)
        names = self.names if addresses.shown(url) == url else []
        for name in sorted(names, key=lambda name: name != self.usual):
            fetch_url, push_url = self.fetch_url(name), self._push_url(name)
            pushes_there = push_url is not None and self.address(push_url) == address
            if self.address(fetch_url) == address:
                there = self.resolved(push_url) if push_url and pushes_there else None
                return Endpoint(self.resolved(fetch_url), there)
            if push_url and pushes_there:
                return Endpoint(self.resolved(push_url), self.resolved(push_url))
        diverted = self._rewritten(url, "pushinsteadof")
        is_diverted = diverted is not None and self.address(diverted) != address
        return Endpoint(url, None if is_diverted else url)

    def _address(self, url: str) -> str:
        """Return a form that is equal for all spellings of a URL, and holds no token."""
        own = (each for key, urls in self._values.items() if key.endswith("url") for each in urls)
        url = next((each for each in own if addresses.shown(each) == url), url)
        address = canonical_address(self._rewritten(url, "insteadof") or url, self._root)
        return os.fsencode(address).decode(errors="replace")

    def _push_url(self, name: str) -> str | None:
        url = self.fetch_url(name)
        given = self._values.get(f"remote.{name}.pushurl") or [
            self._rewritten(url, "pushinsteadof") or url
        ]
        usable = (each for each in given if self.address(each) == self.address(url))
        return next(usable, None) or next(filter(self._can_exist, given), None)

    def _can_exist(self, url: str) -> bool:
        address = Path(self.address(url))
        return not address.is_absolute() or address.is_dir()

    def resolved(self, url: str) -> str:
        """Return a remote's URL in a form that works from any folder."""
        return url if self._rewritten(url, "insteadof") else addresses.resolve(url, self._root)

    def _rewritten(self, url: str, setting: str) -> str | None:
        """Return the URL as git's longest matching `insteadOf` or `pushInsteadOf` rewrites it."""
        matches = [
            (len(prefix), base + url.removeprefix(prefix))
            for base in self._sections("url", setting)
            for prefix in self._values[f"url.{base}.{setting}"]
            if url.startswith(prefix)
        ]
        return max(matches)[1] if matches else None

    def _sections(self, section: str, setting: str) -> list[str]:
        start, end = f"{section}.", f".{setting}"
        keys = (key for key in self._values if key.startswith(start) and key.endswith(end))
        return [key[len(start) : -len(end)] for key in keys]


def remotes_of(location: Location) -> CloneRemotes:
    """Return the clone's remotes. They are cached until its own configuration file changes."""
    if location.git_dir is None or not git.is_installed():
        return CloneRemotes(location.root, "")
    status = (location.git_dir / "config").stat()
    return _read(location.root, (status.st_ino, status.st_mtime_ns, status.st_size))


def forget_cached() -> None:
    """Read remotes again from now on, as a global or an included file may have changed."""
    _read.cache_clear()


@functools.lru_cache(maxsize=64)
def _read(root: Path, stamp: object) -> CloneRemotes:
    config = git.find(root, "config", "-z", "--get-regexp", r"^(remote|url)\.")
    return CloneRemotes(root, config or "")
