"""Running an embedding model."""

import importlib.util
from pathlib import Path
from typing import Any, Protocol

from superclawd_ls.model.errors import ModelUnavailable
from superclawd_ls.search.pooling import MEAN, POOLINGS
from superclawd_ls.system.process import keep_libraries_small, release_freed_memory

# The default model's training length. Longer input only costs memory.
_TOKENS = 256
# Text is cut here before tokenizing, which is well past _TOKENS.
_CHARS = 4000
_WHERE_MISSING = {
    "onnxruntime": "On an Intel Mac or macOS 13, it needs Python 3.13 or older",
    "fastembed": "It has no build for Windows on Arm; use the default model or a folder",
}


class Embedder(Protocol):
    """Embeds one text at a time, as batching changes a quantised model's vectors."""

    def embed(self, text: str) -> bytes:
        """Return a unit-length float32 vector."""


def require_library(name: str) -> None:
    """Raise ModelUnavailable for a library that is left out of the install on some platforms."""
    if importlib.util.find_spec(name) is None:
        raise ModelUnavailable(f"{name} is not installed. {_WHERE_MISSING[name]}")


class OnnxEmbedder:
    """A sentence-transformers model, run directly.

    fastembed gives the same vectors, but importing it costs a second and 20 MB at every start.
    """

    def __init__(self, folder: Path, weights: Path, pooling: str = MEAN) -> None:
        keep_libraries_small()  # tests and benchmarks get here without a program's start-up
        import onnxruntime
        import tokenizers

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_cpu_mem_arena = False  # an arena never gives back what a long text took
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            str(weights), options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_TOKENS)
        release_freed_memory()  # loading holds the weights twice for a moment
        self._pool = POOLINGS[pooling]

    def embed(self, text: str) -> bytes:
        import numpy as np

        ids = np.array([self._tokenizer.encode(text[:_CHARS]).ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = self._pool(output)
        return _unit_bytes(output)


class CatalogueEmbedder:
    """Runs any model that fastembed knows by name."""

    def __init__(self, name: str, cache: Path, *, download: bool) -> None:
        keep_libraries_small()
        import fastembed
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        self._model = fastembed.TextEmbedding(
            name, cache_dir=str(cache), threads=1, local_files_only=not download
        )

    def embed(self, text: str) -> bytes:
        return _unit_bytes(next(iter(self._model.embed([text[:_CHARS]]))))


def _unit_bytes(vector: Any) -> bytes:
    import numpy as np

    floats = np.asarray(vector, np.float32)  # first, as half precision would miss unit length
    return bytes((floats / (np.linalg.norm(floats) or 1)).tobytes())
