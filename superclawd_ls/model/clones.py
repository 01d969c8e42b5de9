"""Where something was written, which decides the remotes that it may reach."""

from typing import NamedTuple


class Clone(NamedTuple):
    """A clone, with the remotes that it had at one time.

    With an empty id and one address, it stands for that remote, as the source of what it held.
    """

    id: str
    remotes: tuple[str, ...]  # addresses, starting with the one that its work is pushed to


UNKNOWN_CLONE = Clone("", ())
