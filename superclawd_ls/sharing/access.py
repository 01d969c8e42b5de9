"""The git settings with which a clone reaches remotes: credentials, SSH, proxies and rewrites.

A clone's own settings can name programs and redirect pushes, and an unpacked archive brings its
own. So a background sync uses them only once they have been used in a sync that was asked for.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.sharing import addresses
from superclawd_ls.system import folders, git

_ACCESS = re.compile(
    r"(credential|http|url|ssh)\..+|core\.(sshcommand|askpass)|remote\..+\.proxy(authmethod)?"
)
_ROUTE = re.compile(r".+\.(proxy|insteadof|pushinsteadof)")
_ACCUMULATING = (".helper", ".extraheader")
_USERS_SCOPES = ("system", "global", "command", "unknown")  # the last is Apple's git's own file


class GitSetting(NamedTuple):
    scope: str
    key: str
    value: str


class Access:
    """A clone's git configuration. `trust_folder` records the settings that were used before."""

    def __init__(self, clone: Path, trust_folder: Path) -> None:
        git.checked_version()
        fields = git.read(clone, "config", "-z", "--list", "--show-scope").split("\0")[:-1]
        pairs = (entry.partition("\n") for entry in fields[1::2])
        self._all = [
            GitSetting(scope, key, value if has_value else "true")
            for scope, (key, has_value, value) in zip(fields[::2], pairs, strict=True)
        ]
        self._access = [each for each in self._all if _ACCESS.fullmatch(each.key)]
        self._local = [each for each in self._access if each.scope not in _USERS_SCOPES]
        digest = hashlib.sha256(ascii(list(map(tuple, self._local))).encode()).hexdigest()
        self._trust_file = trust_folder / digest

    @property
    def committer(self) -> str:
        """Return `Name <address>`, from the same places as git, but never guessed from the host."""
        config = {each.key: each.value for each in self._all}

        def configured(field: str) -> str | None:
            variable = os.environ.get(f"GIT_COMMITTER_{field.upper()}")
            return variable or config.get(f"committer.{field}") or config.get(f"user.{field}")

        name = configured("name") or "superclawd"
        email = configured("email") or os.environ.get("EMAIL", "")
        return "{} <{}>".format(*(re.sub(r"[<>\n]", "", part) for part in (name, email)))

    @property
    def is_trusted(self) -> bool:
        return not self._local or self._trust_file.exists()

    @property
    def sets_a_route(self) -> bool:
        """Return whether the clone's own settings hold a proxy or a URL rewrite."""
        return any(_ROUTE.fullmatch(each.key) for each in self._local)

    def trust(self) -> None:
        if not self.is_trusted:
            folders.make_private(self._trust_file.parent)
            self._trust_file.touch(0o600)

    def settings(self, url: str, *, own: bool) -> Iterator[tuple[str, str]]:
        """Yield the trusted settings for a remote. Only the clone's `own` gets its headers."""
        left_out = [] if self.is_trusted else self._local
        usable = [
            (each.key, each.value)
            for each in self._access
            if each not in left_out and (own or each.key != "http.extraheader")
        ]
        # The user's global values are among them, and would count twice without a reset.
        yield from {key: "" for key, _ in usable if key.endswith(_ACCUMULATING)}.items()
        for key, value in usable:
            remote, _, name = key.rpartition(".")
            if not key.startswith("remote."):
                yield key, value
            elif self._points_to(remote, url):
                yield f"remote.{url}.{name}", value  # to git, an address is a remote's name

    def _points_to(self, remote: str, url: str) -> bool:
        return not url.startswith("/") and any(
            addresses.identity(each.value) == addresses.identity(url)
            for each in self._all
            if each.key in (f"{remote}.url", f"{remote}.pushurl")
        )
