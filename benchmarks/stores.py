"""Scratch repositories and stores, filled through the real import."""

import json
import math
import os
import sqlite3
import subprocess
import sys
import tempfile
import uuid
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from itertools import count, islice
from pathlib import Path
from unittest import mock

import numpy as np

from superclawd_ls.search.embedders import Embedder
from superclawd_ls.service.core.runtime import SERVER, Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.core.vectors import fill_some_vectors
from superclawd_ls.system import folders

CLI = (sys.executable, "-P", "-m", "superclawd_ls")

_JOINT = " ¦ "  # in no data set


@contextmanager
def scratch_repository() -> Iterator[Path]:
    """A git repository with one commit. Meanwhile SUPERCLAWD_HOME is a scratch folder too."""
    with tempfile.TemporaryDirectory(prefix="superclawd-benchmark-") as name:
        root = Path(name).resolve() / "project"
        root.mkdir()
        git(root, "init")
        git(root, "commit", "--allow-empty", "-m", str(uuid.uuid4()))
        with mock.patch.dict(os.environ, SUPERCLAWD_HOME=str(root.parent / "home")):
            yield root


def git(folder: Path, *arguments: str) -> str:
    identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    done = subprocess.run(["git", *identity, *arguments], cwd=folder, capture_output=True)
    if done.returncode:
        sys.exit(done.stderr.decode())
    return done.stdout.decode().strip()


def commit_all(root: Path) -> None:
    git(root, "add", "--all")
    git(root, "-c", "gc.auto=0", "commit", "--allow-empty", "-m", "Work")


def warm_session(root: Path) -> Session:
    """As a server would have it."""
    return open_session(Runtime(role=SERVER), root)


def in_both_modes(root: Path) -> Iterator[tuple[str, Session]]:
    """A warm session with the model, and then one without."""
    yield "hybrid", warm_session(root)
    with mock.patch.dict(os.environ, SUPERCLAWD_MODEL="none"):  # a graph build inherits it
        yield "keyword", warm_session(root)


def fill(root: Path, entries: Iterable[str | Mapping[str, object]]) -> None:
    """Import texts or Memory fields. Each text is embedded once and kept for later runs."""
    file = write_entries(root.parent / "entries.jsonl", entries)
    keyword_only = os.environ | {"SUPERCLAWD_MODEL": "none"}
    importing = [*CLI, "import", "--json", str(file)]
    subprocess.run(importing, cwd=root, env=keyword_only, check=True, stdout=subprocess.DEVNULL)
    session = open_session(Runtime(), root)
    if session.model is None:
        return
    if (embedder := session.embedder()) is None:
        sys.exit(session.model.problem)
    with closing(_CachingEmbedder(embedder, session.model.identity)) as caching:
        fill_some_vectors(session, caching, math.inf)


def fill_with_documents(root: Path, documents: Mapping[str, str]) -> None:
    """Each memory's `source` is its document's id."""
    fill(root, ({"text": text, "source": key} for key, text in documents.items()))


def write_entries(file: Path, entries: Iterable[str | Mapping[str, object]]) -> Path:
    with file.open("w", encoding="utf-8") as lines:
        for entry in entries:
            print(json.dumps({"text": entry} if isinstance(entry, str) else entry), file=lines)
    return file


def stretched(texts: list[str], size: int) -> list[str]:
    """`size` different texts: these, and then pairs of them.

    A pair's vector is the mean of its halves', which serves for speed and size but not quality.
    """
    pairs = (
        text + _JOINT + texts[(place + step) % len(texts)]
        for step in count(1)
        for place, text in enumerate(texts)
    )
    return texts[:size] + list(islice(pairs, max(0, size - len(texts))))


class _CachingEmbedder:
    def __init__(self, embedder: Embedder, model: str) -> None:
        self._embedder = embedder
        self._model = model
        file = folders.model_cache().with_name("benchmark-vectors.db")
        file.parent.mkdir(parents=True, exist_ok=True)
        self._cache = sqlite3.connect(file, timeout=60, isolation_level=None)
        self._cache.executescript(
            """PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
            CREATE TABLE IF NOT EXISTS vectors (model, text, vector, PRIMARY KEY (model, text))"""
        )

    def embed(self, text: str) -> bytes:
        if _JOINT not in text:
            return self._known(text) or self._learn(text)
        total = sum(np.frombuffer(self.embed(half), np.float32) for half in text.split(_JOINT))
        return (total / np.linalg.norm(total)).tobytes()

    def close(self) -> None:
        self._cache.close()

    def _known(self, text: str) -> bytes | None:
        query = "SELECT vector FROM vectors WHERE model = ? AND text = ?"
        rows = self._cache.execute(query, [self._model, text]).fetchall()
        return rows[0][0] if rows else None

    def _learn(self, text: str) -> bytes:
        vector = self._embedder.embed(text)
        insert = "INSERT OR IGNORE INTO vectors VALUES (?, ?, ?)"
        self._cache.execute(insert, [self._model, text, vector])
        return vector
