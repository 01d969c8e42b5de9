"""Converts the URIs and native paths that editors send into paths."""

import re
from pathlib import Path
from urllib.parse import unquote, urlsplit

_DRIVE = re.compile(r"/?([A-Za-z]):[\\/]")


def file_key(name: str) -> str | None:
    """Return the normalised path for a file URI or native path, or None if it is neither."""
    if name[:5].lower() == "file:":
        try:
            parts = urlsplit(name)
        except ValueError:
            return None
        host = "" if parts.netloc in ("", "localhost") else f"//{parts.netloc}"
        name = host + unquote(parts.path, errors="surrogateescape")
    elif name.startswith("\\\\"):
        name = name.replace("\\", "/")
    if drive := _DRIVE.match(name):
        return f"{drive[1].lower()}:/" + name[drive.end() :].replace("\\", "/")
    return name if name.startswith("/") and "\0" not in name else None


def path_of(name: str) -> Path | None:
    key = file_key(name)
    return None if key is None else Path(key)
