"""Whether a text names one particular file."""

import re
from collections.abc import Callable, Iterator, Sequence

_INSIDE_A_NAME = re.compile(r"[A-Za-z0-9_./@-]")
_NAME_GOES_ON = re.compile(r"[A-Za-z0-9_/-]|\.[A-Za-z0-9]")


def names_file(text: str, path: str, all_files: Callable[[], Sequence[str]]) -> bool:
    """True for the file's whole path, or for an ending of it that no other file has."""
    text = text.replace("\\", "/")
    if _is_written(text, f"./{path}") or ("/" in path and _is_written(text, path)):
        return True
    return any(
        _is_written(text, ending)
        and not any(f"/{other}".endswith(f"/{ending}") for other in all_files() if other != path)
        for ending in _endings(path)
    )


def _endings(path: str) -> Iterator[str]:
    parts = path.split("/")
    for start in range(len(parts)):
        ending = "/".join(parts[start:])
        if not (ending.isalpha() and ending.islower()):  # `build` is a word before it is a file
            yield ending


def _is_written(text: str, name: str) -> bool:
    return any(
        not _INSIDE_A_NAME.match(text[max(0, found.start() - 1) : found.start()])
        and not _NAME_GOES_ON.match(text, found.end())
        for found in re.finditer(re.escape(name), text)
    )
