"""Downloading from the Hugging Face hub, or from the mirror in HF_ENDPOINT."""

import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Advance, Progress
from superclawd_ls.system import folders

_TIMEOUT_SECONDS = 4
_RETRY_AFTER_SECONDS = 600


def keep_quiet() -> None:
    """Turn off huggingface_hub's telemetry and output. Call it before importing that library."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_IMPLICIT_TOKEN"] = "1"
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    os.environ.setdefault("HF_HUB_VERBOSITY", "error")


def require_reachable() -> None:
    """Fail within seconds when offline, where the library would retry for most of a minute."""
    keep_quiet()
    from huggingface_hub import constants, get_session

    if constants.HF_HUB_OFFLINE:
        raise ModelUnavailable("it is not downloaded yet, and HF_HUB_OFFLINE is set")
    unreachable = f"it is not downloaded yet, and {constants.ENDPOINT} cannot be reached"
    if _timed_out_recently(constants.ENDPOINT):
        raise ModelUnavailable(unreachable)
    started = time.monotonic()
    try:
        get_session().head(constants.ENDPOINT, timeout=_TIMEOUT_SECONDS, follow_redirects=False)
    except Exception as error:  # which HTTP client the library uses varies by release
        if time.monotonic() - started >= _TIMEOUT_SECONDS:
            folders.replace_file(_timeout_file(), constants.ENDPOINT.encode())
        raise ModelUnavailable(unreachable) from error


def forget_timeout() -> None:
    _timeout_file().unlink(missing_ok=True)


def download(repository: str, names: Sequence[str], folder: Path, progress: Progress) -> None:
    """Download a repository's files. Each appears in the folder only once it is complete."""
    require_reachable()
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    sizes = [get_hf_file_metadata(hf_hub_url(repository, name)).size or 0 for name in names]
    title = f"Downloading the search model ({sum(sizes) / 1e6:.0f} MB)"
    with progress(title, sum(sizes) or None) as advance:
        for name in names:
            hf_hub_download(repository, name, local_dir=folder, tqdm_class=_bar_calling(advance))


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
