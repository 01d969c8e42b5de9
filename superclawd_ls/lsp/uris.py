"""Converts the URIs and native paths that editors send into paths."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

_DRIVE = re.compile(r"/?([A-Za-z]):[\\/]")


def is_cell(name: str | None) -> bool:
    """Return whether it names a notebook cell, whose lines are not those of the notebook's file."""
    return name is not None and name.startswith("vscode-notebook-cell:")


def file_key(name: str) -> str | None:
    """Return the normalised path for a file URI or native path, or None if it is neither.

    For a notebook cell's URI it is the notebook's path.
    """
    if name[:5].lower() == "file:" or is_cell(name):
        try:
            parts = urlsplit(name)
        except ValueError:
            return None
        # In a remote window a cell's URI names the machine that we run on, as in "wsl+Ubuntu".
        is_local = parts.netloc in ("", "localhost") or "+" in unquote(parts.netloc)
        host = "" if is_local else f"//{parts.netloc}"
        name = host + unquote(parts.path, errors="surrogateescape")
    elif name.startswith("\\\\"):
        name = name.replace("\\", "/")
    if drive := _DRIVE.match(name):
        return f"{drive[1].lower()}:/" + name[drive.end() :].replace("\\", "/")
    return name if name.startswith("/") and "\0" not in name else None


def path_of(name: str) -> Path | None:
    key = file_key(name)
    return None if key is None else Path(key)
