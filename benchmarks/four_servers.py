"""The memory that an editor's server and three MCP servers take together, on one store."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from functools import partial

import psutil

from benchmarks import data, stores
from benchmarks.at_rest import SETTLE_SECONDS
from benchmarks.mcp_client import McpClient
from benchmarks.measuring import report
from benchmarks.server_speed import write_code
from superclawd_ls.lsp.client import LspClient

LESSON = "Automobiles must be washed every weekend"
QUERY = "clean cars each Saturday, Sunday"  # no word in common


def has_model(process: psutil.Process) -> bool:
    return any("onnxruntime" in each.path for each in process.memory_maps())


def unshared_mb(processes: Iterable[psutil.Process]) -> float:
    """Estimate their PSS if no other program, such as this one, had mapped the same libraries."""
    anonymous, files = 0, dict[str, int]()
    for process in processes:
        for each in process.memory_maps():
            anonymous += each.anonymous
            files[each.path] = max(files.get(each.path, 0), each.rss - each.anonymous)
    return (anonymous + sum(files.values())) / 1e6


def measure(when: str, recalls: Mapping[psutil.Process, Callable[[], object]]) -> None:
    """Have each server recall by meaning, and print their PSS."""
    for recall in recalls.values():
        assert LESSON in str(recall())
    time.sleep(SETTLE_SECONDS)
    sizes = {process: process.memory_full_info().pss / 1e6 for process in recalls}
    parts = (f"{size:.0f}{' (model)' * has_model(each)}" for each, size in sizes.items())
    report(f"PSS {when}", f"{sum(sizes.values()):.0f} MB: {', '.join(parts)}")
    report("  with their libraries counted whole", f"{unshared_mb(recalls):.0f} MB")


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--size", type=int, default=1000, help="memories in the store")
    options = parser.parse_args()
    with stores.scratch_repository() as root, ExitStack() as running:
        entries = [LESSON, *write_code(root)]
        others = stores.stretched(data.filler(options.data), options.size - len(entries))
        stores.fill(root, [*others, *entries])
        recalls: dict[psutil.Process, Callable[[], object]] = {}

        def start_assistant() -> None:
            client = running.enter_context(McpClient([*stores.CLI, "mcp"], root))
            recalls[psutil.Process(client.process.pid)] = partial(
                client.call, "recall", query=QUERY
            )

        editor = running.enter_context(LspClient(root))
        editor.initialize()
        editor.open(root / "code.py")
        recalls[psutil.Process(editor.process.pid)] = partial(
            editor.request, "superclawd/recall", {"query": QUERY}
        )
        for _ in range(3):
            start_assistant()
        measure("of the editor's and three MCP servers", recalls)
        lender = next(filter(has_model, recalls))
        lender.kill()
        del recalls[lender]
        measure("of the three left when the lender is killed", recalls)


if __name__ == "__main__":
    main()
