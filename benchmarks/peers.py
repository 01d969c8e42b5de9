"""superclawd beside mcp-memory-service: both over MCP, on the same texts and queries, in turns."""

import json
import random
import re
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks import data, stores
from benchmarks.mcp_client import McpClient
from benchmarks.measuring import milliseconds, percentile, report, resident_mb
from benchmarks.peer_service import NAME, VERSION, Peer
from benchmarks.recall_quality import DEPTH, ndcg
from superclawd_ls.system import folders

OURS = "superclawd"
SIZES = (1000, 10_000, 100_000)
PEER_UP_TO = 10_000
SAVED = 200  # the last memories of each store, which are saved one call at a time
IMPORTED = 1000
STARTS = 3
# A model's idle threads spin for a while, at the cost of whoever is next. So turns are of many
# calls, with a pause between them.
TURN = 25
PAUSE_SECONDS = 0.1

Figures = dict[str, float]
SHOWN = {
    "search_p50_ms": "search p50, ms",
    "search_p95_ms": "search p95, ms",
    "ndcg": f"nDCG@{DEPTH}",
    "saved_per_second": "saved over MCP, a second",
    "imported_per_second": "imported from a file, a second",
    "resident_mb": "resident, MB",
    "first_answer_ms": "start to first answer, ms",
}


class Rival(NamedTuple):
    start: Callable[[], McpClient]
    save: Callable[[McpClient, str], str]
    search: Callable[[McpClient, str], str]
    hit: re.Pattern[str]  # finds each memory's text in a reply


def ours(root: Path) -> Rival:
    return Rival(
        partial(McpClient, [*stores.CLI, "mcp"], root),
        lambda client, text: client.call("capture", text=text),
        lambda client, query: client.call("recall", query=query, limit=DEPTH),
        re.compile(r"^- \[[^\]]+\] \(.*?\) (.*(?:\n  .*)*)", re.MULTILINE),
    )


def theirs(peer: Peer, home: Path, mode: str) -> Rival:
    return Rival(
        partial(peer.start, home),
        lambda client, text: client.call("memory_store", content=text),
        lambda client, query: client.call("memory_search", query=query, limit=DEPTH, mode=mode),
        re.compile(r"^\d+\. (.*?)\n   Hash: ", re.MULTILINE | re.DOTALL),
    )


def texts_for(size: int, judged: data.RetrievalSet, filler: list[str]) -> list[str]:
    """Every document that answers a query, then the set's others, then filler."""
    answers = set().union(*judged.relevant.values())
    keys = sorted(judged.documents, key=lambda key: key not in answers)
    texts = [judged.documents[key] for key in keys[:size]]
    texts += stores.stretched(filler, size - len(texts))
    random.Random(size).shuffle(texts)
    return texts


def in_turns(
    calls: dict[str, Callable[[str], str]], inputs: list[str]
) -> dict[str, list[tuple[float, str]]]:
    """For each rival and input, the milliseconds and the reply."""
    results: dict[str, list[tuple[float, str]]] = {name: [] for name in calls}
    for start in range(0, len(inputs), TURN):
        for name, call in calls.items():
            time.sleep(PAUSE_SECONDS)
            for given in inputs[start : start + TURN]:
                started = time.perf_counter()
                reply = call(given)
                results[name].append(((time.perf_counter() - started) * 1000, reply))
    return results


def first_answer(rival: Rival) -> float:
    started = time.perf_counter()
    with rival.start() as client:
        assert rival.hit.search(rival.search(client, "read a file"))
        return (time.perf_counter() - started) * 1000


def quality(rival: Rival, replies: list[str], judged: data.RetrievalSet) -> float:
    keys = {" ".join(text.split()): key for key, text in judged.documents.items()}
    return fmean(
        ndcg([keys.get(" ".join(text.split())) for text in rival.hit.findall(reply)], relevant)
        for reply, relevant in zip(
            replies, map(judged.relevant.__getitem__, judged.queries), strict=True
        )
    )


def race(rivals: dict[str, Rival], new: list[str], judged: data.RetrievalSet) -> dict[str, Figures]:
    starts = [{name: first_answer(each) for name, each in rivals.items()} for _ in range(STARTS)]
    with ExitStack() as running:
        clients = {name: running.enter_context(each.start()) for name, each in rivals.items()}
        for name, rival in rivals.items():
            rival.search(clients[name], "read a file")
        saves = in_turns({n: partial(each.save, clients[n]) for n, each in rivals.items()}, new)
        searching = {n: partial(each.search, clients[n]) for n, each in rivals.items()}
        searches = in_turns(searching, list(judged.queries.values()))
        return {
            name: {
                "search_p50_ms": percentile((ms for ms, _ in searches[name]), 50),
                "search_p95_ms": percentile((ms for ms, _ in searches[name]), 95),
                "ndcg": quality(rival, [reply for _, reply in searches[name]], judged),
                "saved_per_second": 1000 / fmean(ms for ms, _ in saves[name]),
                "resident_mb": resident_mb(clients[name].process.pid),
                "first_answer_ms": median(each[name] for each in starts),
            }
            for name, rival in rivals.items()
        }


def import_rate(root: Path, texts: list[str]) -> float:
    """A whole process, which embeds every text."""
    file = stores.write_entries(root.parent / "more.jsonl", texts)
    run = partial(subprocess.run, cwd=root, check=True, capture_output=True)
    return len(texts) * 1000 / milliseconds(run, [*stores.CLI, "import", str(file)])


def measure(size: int, folder: Path, peer: Peer) -> dict[str, Figures]:
    judged, filler = data.retrieval_set(folder, "conala"), data.filler(folder)
    filler, imported, new = (
        filler[: -IMPORTED - SAVED],
        filler[-IMPORTED - SAVED : -SAVED],
        filler[-SAVED:],
    )
    texts = texts_for(size - SAVED, judged, filler)
    with stores.scratch_repository() as root:
        stores.fill(root, texts)
        rivals = {OURS: ours(root)}
        # Each mode has its own process, or the second would find every query's vector cached.
        for mode in ("semantic", "hybrid") if size <= PEER_UP_TO else ():
            peer.fill(root.parent / mode, texts)
            rivals[f"{NAME}, {mode}"] = theirs(peer, root.parent / mode, mode)
        figures = race(rivals, new, judged)
        figures[OURS]["imported_per_second"] = import_rate(root, imported)
        return figures


def show(size: int, figures: dict[str, Figures]) -> None:
    report(f"{size:,} memories", "".join(f"{name.split()[-1]:>12}" for name in figures))
    for key, label in SHOWN.items():
        digits = 3 if key == "ndcg" else 1
        cells = (f"{each[key]:12.{digits}f}" for each in figures.values() if key in each)
        report(f"  {label}", "".join(cells))


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES, help="memories in the store")
    kept = folders.model_cache().with_name("benchmark-peer")
    parser.add_argument("--peer", type=Path, default=kept, help="where the peer is installed")
    parser.add_argument(
        "--python", default=sys.executable, help="for the peer; its sqlite3 must load extensions"
    )
    parser.add_argument("--results", type=Path, help="a JSON file to write, for benchmarks.chart")
    options = parser.parse_args()
    if min(options.sizes) < SIZES[0]:
        parser.error(f"a store needs {SIZES[0]} memories or more, to hold every answer")
    peer = Peer(options.peer.absolute())
    peer.install(options.python)
    print(f"{OURS}, and {NAME} {VERSION} in its semantic and hybrid modes")
    results = {}
    for size in options.sizes:
        results[size] = measure(size, options.data, peer)
        show(size, results[size])
        if options.results:
            options.results.write_text(json.dumps(results, indent=2) + "\n")


if __name__ == "__main__":
    main()
