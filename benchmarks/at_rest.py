"""What a language server costs over a day: its CPU when idle, and its size over many edits."""

import time

import psutil

from benchmarks import data, stores
from benchmarks.measuring import report, resident_mb
from benchmarks.server_speed import FUNCTIONS, write_code
from superclawd_ls.lsp.client import LspClient

SETTLE_SECONDS = 3
READINGS = 5


def idle_share(pid: int, seconds: float) -> float:
    """In percent of one core, with any git that it runs."""
    time.sleep(SETTLE_SECONDS)
    process = psutil.Process(pid)
    before = sum(process.cpu_times()[:4])
    time.sleep(seconds)
    return (sum(process.cpu_times()[:4]) - before) / seconds * 100


def edit_and_hover(client: LspClient, step: int) -> None:
    """Retype a line of a function that has a memory. No text of the file ever comes back."""
    uri = (client.folder / "code.py").as_uri()
    first = step * 25 % (5 * FUNCTIONS)
    line = {
        "start": {"line": first + 1, "character": 0},
        "end": {"line": first + 2, "character": 0},
    }
    change = {
        "textDocument": {"uri": uri, "version": step + 2},
        "contentChanges": [{"range": line, "text": f"    y = x * {FUNCTIONS + step}\n"}],
    }
    client.notify("textDocument/didChange", change)
    at = {"textDocument": {"uri": uri}, "position": {"line": first, "character": 4}}
    assert client.request("textDocument/hover", at)
    client.unread.clear()


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("--size", type=int, default=10_000, help="memories in the store")
    parser.add_argument("--idle", type=float, default=30, help="seconds to watch it do nothing")
    parser.add_argument("--edits", type=int, default=10_000, help="each is followed by a hover")
    options = parser.parse_args()
    with stores.scratch_repository() as root:
        anchored = write_code(root)
        others = stores.stretched(data.filler(options.data), options.size - len(anchored))
        stores.fill(root, [*others, *anchored])
        with LspClient(root) as client:
            pid = client.process.pid
            client.initialize()
            client.open(root / "code.py")
            client.request("superclawd/recall", {"query": "anything"})  # loads all there is to load
            report("idle, with a file open", f"{idle_share(pid, options.idle):.2f}% of a core")
            report("resident before any edit", f"{resident_mb(pid):.1f} MB")
            for done in range(1, options.edits + 1):
                edit_and_hover(client, done)
                if done % max(1, options.edits // READINGS) == 0:
                    report(
                        f"resident after {done:,} edits and hovers", f"{resident_mb(pid):.1f} MB"
                    )


if __name__ == "__main__":
    main()
