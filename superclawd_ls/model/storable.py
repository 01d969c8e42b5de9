"""The characters that no stored text may hold."""

import re

from superclawd_ls.model.errors import InvalidInput

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def require_storable(name: str, value: str) -> None:
    if _UNSTORABLE.search(value):
        raise InvalidInput(f"the {name} holds a NUL or bytes that are not valid UTF-8")
