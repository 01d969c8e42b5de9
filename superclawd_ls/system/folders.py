"""Where our own files live."""

import os
import re
from contextlib import suppress
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput

_APP = "superclawd"
_PROFILE_NAME = re.compile(r"\w[\w.-]{0,63}")


def home() -> Path:
    if chosen := os.environ.get("SUPERCLAWD_HOME"):
        return Path(chosen).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path(_APP, appauthor=False)


def model_cache() -> Path:
    import platformdirs

    return platformdirs.user_cache_path(_APP, appauthor=False) / "models"


def profile_folder(home: Path, name: str) -> Path:
    require_profile_name(name)
    return home / "profiles" / name


def profile_names(home: Path) -> list[str]:
    return sorted(folder.name for folder in (home / "profiles").glob("*") if folder.is_dir())


def require_profile_name(name: str) -> None:
    if not _PROFILE_NAME.fullmatch(name):
        raise InvalidInput(
            f"{name!r} cannot name a profile: use letters, digits, dots, dashes and underscores"
        )


def make_private(folder: Path) -> None:
    """Create a folder and its missing parents, accessible only to the owner."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def remove_tree(folder: Path) -> None:
    """Delete as much of a folder as possible, including git's read-only files on Windows."""
    import shutil

    if os.name == "nt":
        for file in folder.rglob("*"):
            with suppress(OSError):  # rmtree leaves what it cannot delete
                file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def replace_file(path: Path, content: bytes) -> None:
    """Write a file atomically. If it is a symlink, replace its target."""
    try:
        _write_and_swap(path.resolve(), content)
    except OSError as error:
        error.filename = str(path)  # not the temporary file
        raise


def _write_and_swap(path: Path, content: bytes) -> None:
    import tempfile

    make_private(path.parent)
    descriptor, name = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    scratch = Path(name)
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            scratch.chmod(path.stat().st_mode)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def shown_name(name: str) -> str:
    """Abbreviate the home folder to `~`, so that a shared source omits the user's name."""
    path, home = Path(name), Path.home().resolve()
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else name
