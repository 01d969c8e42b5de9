"""Downloading from the Hugging Face hub, or from the mirror in HF_ENDPOINT."""

import os
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Advance, Progress
from superclawd_ls.system import folders

_TIMEOUT_SECONDS = 4
_RETRY_AFTER_SECONDS = 600


class Release(NamedTuple):
    """Files of a repository at one commit."""

    repository: str
    commit: str
    checksums: Mapping[str, str]  # SHA-256, by file name


def keep_quiet() -> None:
    """Turn off huggingface_hub's telemetry and output. Call it before importing that library."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def require_reachable() -> None:
    """Fail within seconds when offline, where the library would retry for most of a minute."""
    keep_quiet()
    from huggingface_hub import constants, get_session

    if constants.HF_HUB_OFFLINE:
        raise ModelUnavailable("it is not downloaded yet, and HF_HUB_OFFLINE is set")
    unreachable = f"it is not downloaded yet, and {_no_login(constants.ENDPOINT)} cannot be reached"
    if _timed_out_recently(constants.ENDPOINT):
        raise ModelUnavailable(f"{unreachable} (it timed out a short while ago)")
    started = time.monotonic()
    try:
        get_session().head(constants.ENDPOINT, timeout=_TIMEOUT_SECONDS, follow_redirects=False)
    except Exception as error:  # which HTTP client the library uses varies by release
        if time.monotonic() - started >= _TIMEOUT_SECONDS:
            folders.replace_file(_timeout_file(), constants.ENDPOINT.encode())
        cause = _no_login(str(error)).partition("\n")[0] or type(error).__name__
        raise ModelUnavailable(f"{unreachable} ({cause})") from error


def forget_timeout() -> None:
    _timeout_file().unlink(missing_ok=True)


def download(release: Release, folder: Path, progress: Progress) -> None:
    """Put a release's files in the folder, from the library's own cache if they are there.

    Each appears only once it is complete and has the right checksum.
    """
    keep_quiet()
    from huggingface_hub.errors import HfHubHTTPError

    absent = [name for name in release.checksums if not (folder / name).is_file()]
    if not (names := [name for name in absent if not _copy_from_cache(release, name, folder)]):
        return
    require_reachable()
    try:
        _download(release, names, folder, progress)
    except HfHubHTTPError as error:
        from huggingface_hub.constants import ENDPOINT

        status = error.response.status_code
        advice = "; check HF_TOKEN" if status in (401, 403) else ""
        raise ModelUnavailable(f"{_no_login(ENDPOINT)} answered {status}{advice}") from error


def discard_damaged(release: Release, folder: Path) -> bool:
    """Delete the files whose checksum is wrong, and return whether there were any."""
    present = (name for name in release.checksums if (folder / name).is_file())
    damaged = [name for name in present if _sha256(folder / name) != release.checksums[name]]
    for name in damaged:
        (folder / name).unlink(missing_ok=True)
    return bool(damaged)


def _copy_from_cache(release: Release, name: str, folder: Path) -> bool:
    from huggingface_hub import try_to_load_from_cache

    for revision in (release.commit, "main"):
        cached = try_to_load_from_cache(release.repository, name, revision=revision)
        if isinstance(cached, str) and _sha256(Path(cached)) == release.checksums[name]:
            folders.replace_file(folder / name, Path(cached).read_bytes())
            return True
    return False


def _download(release: Release, names: list[str], folder: Path, progress: Progress) -> None:
    import filelock
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    addresses = (hf_hub_url(release.repository, name, revision=release.commit) for name in names)
    size = sum(get_hf_file_metadata(address).size or 0 for address in addresses)
    unchecked = folder / "unchecked"
    folders.make_private(unchecked)
    with (
        progress(f"Downloading the search model ({size / 1e6:.0f} MB)", size or None) as advance,
        filelock.FileLock(folder / "download.lock"),
    ):
        for name in names:
            if (folder / name).is_file():  # another process was first
                continue
            hf_hub_download(
                release.repository,
                name,
                revision=release.commit,
                local_dir=unchecked,
                force_download=True,  # or the library would copy a damaged file from its cache
                tqdm_class=_bar_calling(advance),
            )
            if discard_damaged(release, unchecked):
                raise ModelUnavailable(f"the {name} that was downloaded has the wrong SHA-256")
            (folder / name).parent.mkdir(exist_ok=True)
            (unchecked / name).replace(folder / name)


def _sha256(file: Path) -> str:
    import hashlib

    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def _no_login(text: str) -> str:
    """Remove the user and password from each URL in a text."""
    return re.sub(r"://[^/\s]*@", "://", text)


def _bar_calling(advance: Advance) -> Any:
    from huggingface_hub.utils.tqdm import tqdm

    class Bar(tqdm):
        def update(self, n: float | None = 1) -> None:
            advance(int(n or 0))

    return Bar


def _timeout_file() -> Path:
    return folders.model_cache() / "hub-was-silent"


def _timed_out_recently(endpoint: str) -> bool:
    """Return whether the endpoint timed out recently, so that commands need not each wait."""
    note = _timeout_file()
    try:
        is_recent = time.time() - note.stat().st_mtime < _RETRY_AFTER_SECONDS
        return is_recent and note.read_bytes() == endpoint.encode()
    except OSError:
        return False
