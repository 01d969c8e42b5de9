"""The language server's speed and size, measured from a client over stdio."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks import data, stores
from benchmarks.measuring import (
    milliseconds,
    percentile,
    ratio,
    report,
    resident_mb,
    spread,
)
from superclawd_ls.lsp.client import SERVER, LspClient

EMPTY_SERVER = (
    sys.executable,
    "-c",
    "from pygls.lsp.server import LanguageServer; LanguageServer('empty', '1').start_io()",
)
FUNCTIONS = 100  # in the open file; every fifth has a memory
STARTS = 9
HOVER_PAUSE_SECONDS = 0.005


def write_code(root: Path) -> list[dict[str, object]]:
    """Gives the memories about it."""
    functions = (
        f"def step_{n}(x):\n    y = x * {n}\n    return y + 1\n\n\n" for n in range(FUNCTIONS)
    )
    (root / "code.py").write_text("".join(functions))
    return [
        {
            "text": f"Step {n} must not round its input",
            "origin": "assistant",
            "anchors": [{"path": "code.py", "start_line": 5 * n + 1, "end_line": 5 * n + 3}],
        }
        for n in range(0, FUNCTIONS, 5)
    ]


def start_up(root: Path) -> None:
    def first_reply(command: tuple[str, ...]) -> float:
        started = time.perf_counter()
        with LspClient(root, command=command) as client:
            client.initialize()
            return (time.perf_counter() - started) * 1000

    pairs = [(first_reply(SERVER), first_reply(EMPTY_SERVER)) for _ in range(STARTS)]
    ours, empty = zip(*pairs, strict=True)
    times = f"{percentile(ours, 50):.0f} ms, {ratio(ours, empty):.2f} x an empty pygls server"
    report("initialize reply", times)


def hovers(client: LspClient, goes_on: Callable[[int], bool]) -> Iterator[float]:
    """Each is on a memory's range: by turns on a function's name and on a variable."""
    document = {"uri": (client.folder / "code.py").as_uri()}

    def hover(line: int) -> None:
        at = {"textDocument": document, "position": {"line": line, "character": 4}}
        assert client.request("textDocument/hover", at)

    done = 0
    while goes_on(done):
        yield milliseconds(hover, done * 25 % (5 * FUNCTIONS) + done % 2)
        done += 1
        time.sleep(HOVER_PAUSE_SECONDS)


def while_loading(client: LspClient) -> None:
    client.open(client.folder / "code.py")
    recall = client.ask("superclawd/recall", {"query": "anything"})  # answered once it has loaded
    first, *rest = hovers(client, lambda done: done < 2 or not client.has_answered(recall))
    report("first hover after opening the file", f"{first:.0f} ms")
    report(f"hover while the model loads ({len(rest)} times)", spread(rest))


def recall_all(client: LspClient, queries: list[str]) -> None:
    """So that the size is that of a server which has been searched."""
    for query in queries:
        assert client.request("superclawd/recall", {"query": query})["mode"] == "hybrid"


def while_importing(client: LspClient, texts: list[str]) -> None:
    file = stores.write_entries(client.folder.parent / "more.jsonl", texts)
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([*stores.CLI, "import", file], cwd=client.folder, **quiet) as importer:
        report(
            "hover during an import", spread([*hovers(client, lambda _: importer.poll() is None)])
        )
    assert importer.returncode == 0


def until_shown(client: LspClient) -> None:
    """From the end of another process's `remember` to the diagnostic."""
    waits = []
    keyword_only = os.environ | {"SUPERCLAWD_MODEL": "none"}  # so it ends once it has saved
    for number in range(1, 5):
        text = f"A fresh note, number {number}"
        command = [*stores.CLI, "remember", text, "--file", f"code.py:{5 * number + 1}"]
        subprocess.run(
            command, cwd=client.folder, env=keyword_only, check=True, capture_output=True
        )
        waits.append(milliseconds(client.wait_for, lambda message, text=text: text in str(message)))
    report("another process's memory shows within", f"{max(waits):.0f} ms")


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="memories in the store")
    options = parser.parse_args()
    filler = data.filler(options.data)
    sets = [data.retrieval_set(options.data, name) for name in data.RETRIEVAL_SETS]
    with stores.scratch_repository() as root:
        anchored = write_code(root)
        stores.fill(root, [*stores.stretched(filler, options.size - len(anchored)), *anchored])
        start_up(root)
        with LspClient(root) as client:
            client.initialize()
            while_loading(client)
            recall_all(client, [query for each in sets for query in each.queries.values()])
            report("hover", spread([*hovers(client, lambda done: done < 500)]))
            report("resident with the model loaded", f"{resident_mb(client.process.pid):.0f} MB")
            until_shown(client)
            while_importing(client, [f"Imported: {text}" for text in filler[:1000]])
            report("resident after the import", f"{resident_mb(client.process.pid):.0f} MB")


if __name__ == "__main__":
    main()
