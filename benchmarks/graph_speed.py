"""How long `build-graph --force --clustering` takes with vectors stored, and one more memory."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks import data, stores
from benchmarks.measuring import milliseconds, report, spread
from superclawd_ls.service.graph.builds import keep_graph_current
from superclawd_ls.service.graph.storage import require_graph
from superclawd_ls.service.memories.captures import Lesson, capture

SIZES = (1000, 10_000, 100_000)
ADDED = 100
_RSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float  # on Linux never below this process's own, which a child inherits
    graph: dict


def build(root: Path, *options: str) -> Run:
    command = [*stores.CLI, "build-graph", "--json", *options]
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=root, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"the build failed: {output.decode()}")
    cpu, peak = usage.ru_utime + usage.ru_stime, usage.ru_maxrss * _RSS_BYTES / 1e6
    return Run(seconds, cpu, peak, json.loads(output))


def summary(runs: list[Run]) -> str:
    seconds, cpu = median(run.seconds for run in runs), median(run.cpu_seconds for run in runs)
    return f"{seconds:.2f} s ({cpu:.2f} s of CPU), {max(run.peak_mb for run in runs):.0f} MB"


def intake_times(root: Path, texts: list[str]) -> list[float]:
    """Of the chore that a server runs after each save."""
    session = stores.warm_session(root)
    graph = require_graph(session).graph
    size, times = graph.size(), []
    for text in texts:
        if capture(session, Lesson(text=text)).outcome == "created":
            times.append(milliseconds(keep_graph_current, session))
    if graph.size() != size + len(times):
        sys.exit("a memory was not taken in")
    return times


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES)
    parser.add_argument("--runs", type=int, default=3, help="the median is reported")
    options = parser.parse_args()
    texts = data.filler(options.data)
    for size in options.sizes:
        with stores.scratch_repository() as root:
            stores.fill(root, stores.stretched(texts[:-ADDED], size))
            runs = [build(root, "--force", "--clustering") for _ in range(options.runs)]
            graph = runs[0].graph
            figures = f"{graph['nodes']:,}, {graph['edges']:,}, {len(graph['clusters'])}"
            report(f"{size:,}: whole build", summary(runs))
            report(f"{size:,}: nodes, edges, topics", figures)
            report(f"{size:,}: a run with nothing to do", summary([build(root)]))
            report(f"{size:,}: one new memory, warm", spread(intake_times(root, texts[-ADDED:])))


if __name__ == "__main__":
    main()
