"""Where our own files and the assistants' files live."""

import os
import re
from contextlib import suppress
from pathlib import Path

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.locations import real_path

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
    """Create a folder, and its missing parents, for the owner alone."""
    if not folder.is_dir():
        make_private(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def remove_tree(folder: Path) -> None:
    """As much as can be. git makes its objects read-only, which on Windows prevents deleting."""
    import shutil

    if os.name == "nt":
        for file in folder.rglob("*"):
            with suppress(OSError):
                file.chmod(0o700)
    shutil.rmtree(folder, ignore_errors=True)


def replace_file(path: Path, content: bytes) -> None:
    """Write so that a reader, or a crash, sees the old content or the new. Keeps a symlink."""
    try:
        _write_and_swap(path.resolve(), content)
    except OSError as error:
        error.filename = str(path)  # it would name the scratch file, or none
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


def claude_folder() -> Path:
    return real_path(Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"))


def codex_folder() -> Path:
    return real_path(Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex"))


def gemini_folder() -> Path:
    return real_path(Path.home() / ".gemini")


def shown_name(name: str) -> str:
    """Without the user's name in it, as a source may be shared."""
    path, home = Path(name), Path.home().resolve()
    return f"~/{path.relative_to(home).as_posix()}" if path.is_relative_to(home) else name
