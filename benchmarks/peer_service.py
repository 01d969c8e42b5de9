"""mcp-memory-service, in a venv and a home of its own. It runs offline."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from huggingface_hub import snapshot_download

from benchmarks.mcp_client import McpClient

NAME = "mcp-memory-service"
VERSION = "12.4.0"

_MODEL = "Xenova/all-MiniLM-L6-v2"
_MODEL_FOLDER = ".cache/mcp_memory/onnx_models/all-MiniLM-L6-v2/onnx"
_SETTINGS = {
    "MCP_MDNS_ENABLED": "false",  # or it advertises itself on the network
    "MCP_MEMORY_STORAGE_BACKEND": "sqlite_vec",
    "MCP_MEMORY_USE_ONNX": "1",
    "MCP_MEMORY_ONNX_ALLOW_DOWNLOAD": "0",
    "MCP_SEMANTIC_DEDUP_ENABLED": "false",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
}
# For the peer's own Python: its batch interface fills a store several times faster than its tool.
_FILL = """
import asyncio, json, sys
from mcp_memory_service.config import SQLITE_VEC_PATH
from mcp_memory_service.models.memory import Memory
from mcp_memory_service.storage.sqlite_vec import SqliteVecMemoryStorage
from mcp_memory_service.utils.hashing import generate_content_hash

async def fill(texts):
    storage = SqliteVecMemoryStorage(SQLITE_VEC_PATH)
    await storage.initialize()
    memories = [Memory(text, generate_content_hash(text), memory_type="note") for text in texts]
    for start in range(0, len(memories), 64):
        for stored, why in await storage.store_batch(memories[start : start + 64]):
            assert stored or "uplicate" in why, why
    await storage.close()

asyncio.run(fill(sorted(json.load(sys.stdin), key=len)))
"""


class Peer:
    """`folder` keeps its venv, its model and its filled stores from one run to the next."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._program = folder / "venv" / "bin" / "memory"

    def install(self, python: str) -> None:
        if not self._program.exists():
            print(f"Installing {NAME} {VERSION} in {self._folder}", file=sys.stderr)
            subprocess.run([python, "-m", "venv", self._folder / "venv"], check=True)
            wanted = [f"{NAME}[sqlite]=={VERSION}", "tokenizers<1"]
            subprocess.run([self._program.with_name("pip"), "install", "-q", *wanted], check=True)
        if not (self._folder / "model" / "model.onnx").exists():
            self._fetch_model(self._folder / "model")

    def fill(self, home: Path, texts: list[str]) -> None:
        """Make `home` a home with these memories. Only the first time takes minutes."""
        kept = self._folder / "stores" / hashlib.sha256(json.dumps(texts).encode()).hexdigest()[:16]
        if not kept.exists():
            print(f"Storing {len(texts):,} memories in {NAME}, once", file=sys.stderr)
            unfinished = kept.with_suffix(".part")
            shutil.rmtree(unfinished, ignore_errors=True)
            (unfinished / _MODEL_FOLDER).parent.mkdir(parents=True)
            (unfinished / _MODEL_FOLDER).symlink_to(self._folder / "model")
            filling = [str(self._program.with_name("python")), "-c", _FILL]
            given = json.dumps(texts).encode()
            subprocess.run(filling, input=given, env=_environment(unfinished), check=True)
            unfinished.rename(kept)
        shutil.copytree(kept, home, symlinks=True)

    def start(self, home: Path) -> McpClient:
        return McpClient([str(self._program), "server"], home, _environment(home))

    def _fetch_model(self, folder: Path) -> None:
        source = Path(snapshot_download(_MODEL, allow_patterns=["onnx/model.onnx", "*.json"]))
        folder.mkdir(parents=True, exist_ok=True)
        for file in source.glob("*.json"):
            shutil.copyfile(file, folder / file.name)
        # As published, it pads every text to 128 tokens, which would slow the peer unfairly.
        tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        tokenizer["padding"]["strategy"] = "BatchLongest"
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        shutil.copyfile(source / "onnx" / "model.onnx", folder / "model.onnx")


def _environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": os.defpath, **_SETTINGS}
