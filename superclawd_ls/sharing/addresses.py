"""The address of a remote: checking it, comparing it, and showing it without its password."""

import re
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.storable import require_storable
from superclawd_ls.system.remote_addresses import network_address

_CREDENTIALS = re.compile(r"(?<=://)[^/\s:]*+:[^/\s]*@|(?:(?<=http://)|(?<=https://))[^/\s]*@")
# A password, even with a slash or a space in it, or a user's name that is long enough for a token.
_SECRET = re.compile(r"[^/]*+(?<=:)//[^/:\[]*+:(?!\d*+/)[^@]*+@|[^/]*?(?i:https?)://[^/@]{20,}+@")
_HELPER = re.compile(r"[A-Za-z][\w+.-]*::")


def resolve(given: str, folder: Path) -> str:
    """Return the address in a form that works from any folder. A path is relative to `folder`."""
    require_storable("address", given)
    if not given.strip() or given.startswith(("-", "ext::", "fd::")) or not given.isprintable():
        raise InvalidInput(f"{shown(given)!r} is not the address of a git repository")
    if "://" in given or _HELPER.match(given) or network_address(given):
        return given
    return str((folder / Path(given).expanduser()).resolve())


def require_no_secret(url: str) -> None:
    """Refuse an address with a password or a token, which would be stored with it."""
    if _SECRET.match(url):
        raise InvalidInput(
            "the address holds a password or a token, which would be stored. Leave out the part "
            "before the @, and let a credential helper give it (see `git help credentials`)"
        )


def identity(url: str) -> str:
    """Return the normal form of an address from which a workspace's id and name are made."""
    if address := network_address(url):
        return address
    path = str(Path(url.removeprefix("file://")).resolve())
    return path.removesuffix(".git").rstrip("/")


def name_of(url: str) -> str:
    return identity(url).rpartition("/")[2] or "workspace"


def shown(text: str) -> str:
    """Return an address, or a message that holds one, without its password or token."""
    return _CREDENTIALS.sub("", text)
