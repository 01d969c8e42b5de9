"""Importing one-line memories, against embedding the same texts and doing nothing else."""

import os
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks import data
from benchmarks.measuring import report, resident_mb
from benchmarks.stores import CLI, scratch_repository, stretched, warm_session, write_entries
from superclawd_ls.search.embedders import Embedder
from superclawd_ls.service.core.vectors import missing_vectors


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float = 0


def embed(embedder: Embedder, texts: Sequence[str]) -> Cost:
    started, cpu = time.perf_counter(), time.process_time()
    for text in texts:
        embedder.embed(text)
    return Cost(time.perf_counter() - started, time.process_time() - cpu)


def run_import(root: Path, texts: Sequence[str], **env: str) -> Cost:
    """The whole command, with its start-up and the loading of the model."""
    command = [*CLI, "import", "--json", str(write_entries(root.parent / "entries.jsonl", texts))]
    started, before, peak = time.perf_counter(), os.times(), 0.0
    with subprocess.Popen(
        command, cwd=root, env=os.environ | env, stdout=subprocess.DEVNULL
    ) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, resident_mb(run.pid))
            time.sleep(0.05)
    if run.returncode:
        sys.exit("the import failed")
    return Cost(time.perf_counter() - started, sum(os.times()[2:4]) - sum(before[2:4]), peak)


def against_embedding(texts: Sequence[str]) -> None:
    with scratch_repository() as root:
        session = warm_session(root)
        if not (embedder := session.model and session.model.embedder(download=True)):
            sys.exit("this benchmark needs the model")
        # Half before and half after, so that a change in the machine's load falls on both.
        first = embed(embedder, texts[::2])
        whole = run_import(root, texts)
        second = embed(embedder, texts[1::2])
        assert not missing_vectors(session)
    bare = Cost(first.seconds + second.seconds, first.cpu_seconds + second.cpu_seconds)
    report("bare embedding", f"{len(texts) / bare.seconds:.0f} a second")
    report(f"import of {len(texts):,}", f"{len(texts) / whole.seconds:.0f} a second")
    report("import rate / bare rate", f"{bare.seconds / whole.seconds:.2f}")
    report("the same by CPU time", f"{bare.cpu_seconds / whole.cpu_seconds:.2f}")
    report("peak memory", f"{whole.peak_mb:.0f} MB")


def without_a_model(texts: Sequence[str]) -> None:
    with scratch_repository() as root:
        cost = run_import(root, texts, SUPERCLAWD_MODEL="none")
    result = f"{cost.seconds:.1f} s, {cost.cpu_seconds:.1f} s of CPU, {cost.peak_mb:.0f} MB"
    report(f"import of {len(texts):,} without a model", result)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--size", type=int, default=10_000)
    options = parser.parse_args()
    texts = stretched(data.filler(options.data), options.size)
    against_embedding(texts)
    without_a_model(texts[: options.size // 10])
    without_a_model(texts)


if __name__ == "__main__":
    main()
