"""Reduces the many spellings of a git remote's URL to one address."""

import os
import re
from pathlib import Path
from urllib.parse import unquote

from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.scope import REMOTE
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

_NETWORK_REMOTE = lazy_pattern(
    r"(?:\w[\w+]*://(?:[^/]*@)?+(?P<host>[^/:]+)(?::\d*)?/"
    r"|(?:[^@/]+@)?(?P<scp>[^/:\\]{2,}):(?!//))"
    r"(?P<path>.+)"
)
# Hosts that give one repository different addresses for SSH and HTTPS.
_SAME_REPOSITORY = (
    (r"(?:ssh\.dev\.azure|vs-ssh\.visualstudio)\.com/v3/(.+)", r"dev.azure.com/\1"),
    (r"([^./]+)\.visualstudio\.com/(?:defaultcollection/)?(.+)", r"dev.azure.com/\1/\2"),
    (r"(dev\.azure\.com/[^/]+)/_git/([^/]+)", r"\1/\2/\2"),
    (r"(dev\.azure\.com/[^/]+/[^/]+)/_git/([^/]+)", r"\1/\2"),
    (r"(?:ssh|altssh|www)\.((?:github\.com|gitlab\.com|bitbucket\.org)/.+)", r"\1"),
    (r"([^/]+)/scm/([^/]+/[^/]+)", r"\1/\2"),  # Bitbucket Data Center
)
_SSH_SECONDS = 2


def network_address(url: str) -> str | None:
    """Return a remote's host and path, whatever its protocol, or None if it is local."""
    if (network := _NETWORK_REMOTE.fullmatch(url)) is None:
        return None
    path = network["path"].strip("/").removesuffix(".git")
    return f"{network['host'] or network['scp']}/{path}".lower()


def local_path(url: str, folder: Path) -> Path | None:
    """Return the folder that a URL names, relative to `folder`, or None if it names a server."""
    if network_address(url):
        return None
    return Path(os.path.realpath(folder / url.removeprefix("file://")))


def canonical_address(url: str, folder: Path) -> str:
    """Return an address that is equal for all known spellings of one repository's URL."""
    if (address := network_address(url)) is None:
        path = str(local_path(unquote(url) if url.startswith("file://") else url, folder))
        lacks_suffix = not os.path.exists(path) and os.path.exists(f"{path}.git")  # noqa: PTH110
        return f"{path}.git" if lacks_suffix else path.removesuffix(f"{os.sep}.git")
    if "://" not in url or "ssh" in url.partition("://")[0]:
        host, _, path = address.partition("/")
        address = f"{_ssh_host(host)}/{path}"
    for pattern, replacement in _SAME_REPOSITORY:
        if match := re.fullmatch(pattern, address):
            address = match.expand(replacement)
    return address


def address_fingerprint(address: str) -> str:
    """Return a digest of the address, as a private repository's name is not for everyone."""
    import hashlib  # it loads OpenSSL, which a hook can do without

    return REMOTE + hashlib.sha256(os.fsencode(address)).hexdigest()[:32]


def _ssh_host(host: str) -> str:
    """Return the host that an alias in the user's SSH configuration stands for, or else `host`."""
    config = Path.home() / ".ssh" / "config"
    if not (re.fullmatch(r"\w[\w.-]*", host) and os.path.isfile(config)):  # noqa: PTH113
        return host
    import subprocess  # most hooks start no program

    with best_effort("read an SSH host's alias", OSError, subprocess.TimeoutExpired):
        if ssh := git.find_program("ssh"):  # -G prints the configuration, and connects to nothing
            command = [ssh, "-G", "-F", str(config), "-o", "CanonicalizeHostname=no", host]
            done = subprocess.run(
                command, input=b"", capture_output=True, cwd=config.parent, timeout=_SSH_SECONDS
            )
            if named := re.search(r"(?m)^hostname (\S+)", done.stdout.decode(errors="replace")):
                return named[1].lower()
    return host
