"""From a keystroke to its diagnostics, through the server, with 200 guards on a long file.

The file and the guards are those of `guard_matching`. Every match in the file is committed, so
each keystroke also tells the old matches from the new.
"""

import os
import random
import re
import time
from pathlib import Path

import psutil
from msgspec import to_builtins

from benchmarks import stores
from benchmarks.guard_matching import GUARDS, TYPED, guard_on, long_file, names_in
from benchmarks.measuring import report, spread
from superclawd_ls.lsp.client import LspClient

PLACES = 3


def diagnostics_of(client: LspClient, version: int) -> list[object]:
    def is_current(message: dict[str, object]) -> bool:
        params = message.get("params")
        return isinstance(params, dict) and params.get("version") == version

    found: list[object] = client.wait_for(is_current)["params"]["diagnostics"]
    return found


def type_lines(client: LspClient, file: Path, text: str) -> tuple[list[float], list[float]]:
    """Type a line in several places. Return each keystroke's wait and server CPU time, in ms."""
    lines = [text.count("\n", 0, each.start()) for each in re.finditer(r"(?m)^ {8}return ", text)]
    server, waits, costs = psutil.Process(client.process.pid), list[float](), list[float]()
    for line in sorted(random.Random(0).sample(lines, PLACES), reverse=True):
        for column, key in [(0, "\n"), *enumerate(TYPED)]:
            at, version = {"line": line, "character": column}, len(waits) + 2
            change = {
                "textDocument": {"uri": file.as_uri(), "version": version},
                "contentChanges": [{"range": {"start": at, "end": at}, "text": key}],
            }
            spent, started = sum(server.cpu_times()[:4]), time.perf_counter()
            client.notify("textDocument/didChange", change)
            diagnostics_of(client, version)
            waits.append((time.perf_counter() - started) * 1000)
            costs.append((sum(server.cpu_times()[:4]) - spent) * 1000)
    return waits, costs


def measure(present: int) -> None:
    text = long_file()
    with stores.scratch_repository() as root:
        file = root / "code.py"
        file.write_text(text, encoding="utf-8")
        stores.git(root, "add", ".")
        stores.git(root, "commit", "-m", "Add the code")
        entries = [
            {"text": f"Never call {name}", "guards": [to_builtins(guard_on(index, name))]}
            for index, name in enumerate(names_in(text, present))
        ]
        stores.fill(root, entries)
        with LspClient(root) as client:
            client.initialize()
            assert len(client.request("superclawd/guards", {})["guards"]) == GUARDS
            client.open(file)
            shown = len(diagnostics_of(client, 1))
            waits, costs = type_lines(client, file, text)
    report(f"up to {present} present, {shown} diagnostics", f"{spread(waits)}; CPU {spread(costs)}")


def main() -> None:
    os.environ["SUPERCLAWD_MODEL"] = "none"  # typing never uses the model
    for present in (0, 20, GUARDS):
        measure(present)


if __name__ == "__main__":
    main()
