"""Finding, downloading and loading the embedding model that a setting names."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.model.progress import Progress
from superclawd_ls.model.settings import DEFAULT_MODEL, NO_MODEL
from superclawd_ls.search import hub
from superclawd_ls.search.embedders import (
    CatalogueEmbedder,
    Embedder,
    OnnxEmbedder,
    require_library,
)
from superclawd_ls.search.pooling import MEAN, pooling_of
from superclawd_ls.system import folders

_WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
DEFAULT_RELEASE = hub.Release(
    DEFAULT_MODEL,
    commit="751bff37182d3f1213fa05d7196b954e230abad9",
    checksums={
        "tokenizer.json": "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
        _WEIGHTS[0]: "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1",
    },
)


class ModelDamaged(ModelUnavailable):
    def __init__(self) -> None:
        super().__init__("its files were damaged, and will be fetched again")


class ModelSource(Protocol):
    identity: str  # recorded with every vector

    def is_present(self) -> bool: ...

    def fetch(self, progress: Progress) -> None: ...

    def load(self) -> Embedder: ...

    def discard_if_damaged(self) -> bool:
        """Delete the files that fail a known checksum, and return whether there were any."""
        return False


def source_for(setting: str) -> ModelSource | None:
    if setting.lower() in (NO_MODEL, ""):
        return None
    if setting == DEFAULT_MODEL:
        return _DefaultModel()
    if is_folder(setting):
        return _ChosenFolder(Path(setting).expanduser().absolute())
    return _CatalogueModel(setting)


def is_folder(setting: str) -> bool:
    return setting.startswith(("~", ".")) or Path(setting).is_absolute() or Path(setting).is_dir()


def _cache_folder(name: str) -> Path:
    return folders.model_cache() / re.sub(r"[^\w.-]", "--", name)


class _DefaultModel(ModelSource):
    identity = DEFAULT_MODEL

    def __init__(self) -> None:
        self._folder = _cache_folder(DEFAULT_MODEL)

    def is_present(self) -> bool:
        return all((self._folder / name).is_file() for name in DEFAULT_RELEASE.checksums)

    def fetch(self, progress: Progress) -> None:
        require_library("onnxruntime")
        hub.download(DEFAULT_RELEASE, self._folder, progress)

    def discard_if_damaged(self) -> bool:
        return hub.discard_damaged(DEFAULT_RELEASE, self._folder)

    def load(self) -> Embedder:
        require_library("onnxruntime")
        try:
            return OnnxEmbedder(self._folder, self._folder / _WEIGHTS[0])
        except (ImportError, MemoryError, OSError):
            raise
        except Exception as error:  # onnxruntime and tokenizers raise nothing narrower
            if "bad_alloc" in str(error):
                raise ModelUnavailable("there is too little memory to load it") from error
            if not self.discard_if_damaged():
                raise
            raise ModelDamaged from error


class _ChosenFolder(ModelSource):
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._weights = next((folder / n for n in _WEIGHTS if (folder / n).is_file()), None)
        status = self._weights and self._weights.stat()
        # Other weights in the same folder are another model.
        self.identity = f"{folder}:{status.st_size}:{status.st_mtime_ns}" if status else str(folder)
        with suppress(ModelUnavailable):  # `load` reports it
            if (pooling := pooling_of(folder)) != MEAN:
                self.identity += f":{pooling}"

    def is_present(self) -> bool:
        return self._weights is not None and (self._folder / "tokenizer.json").is_file()

    def fetch(self, progress: Progress) -> None:
        raise ModelUnavailable(f"{self._folder} does not hold model.onnx and tokenizer.json")

    def load(self) -> Embedder:
        require_library("onnxruntime")
        weights = self._weights or self._folder / _WEIGHTS[-1]
        return OnnxEmbedder(self._folder, weights, pooling_of(self._folder))


class _CatalogueModel(ModelSource):
    def __init__(self, name: str) -> None:
        self.identity = name
        self._folder = _cache_folder(name)
        self._complete = self._folder / "complete"

    def is_present(self) -> bool:
        return self._complete.exists()

    def fetch(self, progress: Progress) -> None:
        self._prepare()
        from fastembed import TextEmbedding

        known = {entry["model"].lower() for entry in TextEmbedding.list_supported_models()}
        if self.identity.lower() not in known:
            raise ModelUnavailable("it is neither a folder nor a model that fastembed knows")
        hub.require_reachable()
        with progress(f"Downloading {self.identity}", None):
            CatalogueEmbedder(self.identity, self._folder, download=True)
        self._complete.touch()

    def load(self) -> Embedder:
        self._prepare()
        return CatalogueEmbedder(self.identity, self._folder, download=False)

    def _prepare(self) -> None:
        require_library("onnxruntime")
        require_library("fastembed")
        hub.keep_quiet()
