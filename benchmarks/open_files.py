"""How the language server's CPU time grows with the open files, and with the length of a line."""

import argparse
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import stores
from benchmarks.at_rest import idle_share
from benchmarks.measuring import report
from superclawd_ls.lsp.client import LspClient

FEW, MANY = 20, 200
FUNCTIONS = 10  # in each file
REPEATS = 10
QUIET_SECONDS = 0.4
MINIFIED_FUNCTIONS = 3400  # about 190 KB


def cpu_when_quiet(pid: int) -> float:
    """Wait until the process rests, and return its CPU seconds, with those of any git it ran."""
    process, before = psutil.Process(pid), -1.0
    while (now := sum(process.cpu_times()[:4])) - before > 0.015:
        before = now
        time.sleep(QUIET_SECONDS)
    return now


def cpu_milliseconds(client: LspClient, act: Callable[[int], None]) -> float:
    """Return the mean cost of an action and of all the work that it sets off."""
    before = after = cpu_when_quiet(client.process.pid)
    for step in range(REPEATS):
        act(step)
        after = cpu_when_quiet(client.process.pid)
    return (after - before) / REPEATS * 1000


def type_in(client: LspClient, file: Path, line: int, column: int, text: str) -> None:
    document, at = {"uri": file.as_uri()}, {"line": line, "character": column}
    change = {"range": {"start": at, "end": at}, "text": text}
    edit = {"textDocument": document | {"version": 2}, "contentChanges": [change]}
    client.notify("textDocument/didChange", edit)
    assert client.request("textDocument/codeLens", {"textDocument": document})


@contextmanager
def serving(texts: dict[str, str], anchored: int, lines: tuple[int, int]) -> Iterator[LspClient]:
    """Open the files in a server. The first `anchored` of them have a memory on these lines."""
    with stores.scratch_repository() as root:
        for name, text in texts.items():
            (root / name).write_text(text)
        stores.git(root, "add", "--all")
        stores.git(root, "commit", "-m", "Add the code")
        place = {"start_line": lines[0], "end_line": lines[1]}
        memories = (
            {"text": f"Rule {n}: never round", "anchors": [{"path": name, **place}]}
            for n, name in enumerate([*texts][:anchored])
        )
        stores.fill(root, memories)
        with LspClient(root) as client:
            client.initialize()
            client.request("superclawd/recall", {"query": "anything"})  # loads the model
            for name in texts:
                client.open(root / name)
            yield client


def module(number: int) -> str:
    return "".join(
        f"def step_{number}_{n}(x):\n    y = x * rate_{number}_{n}\n    return y + 1\n\n\n"
        for n in range(FUNCTIONS)
    )


def save_cost(files: int, anchored: int, idle_seconds: float) -> float:
    with serving({f"m{n}.py": module(n) for n in range(files)}, anchored, (1, 3)) as client:
        file = client.folder / "m0.py"

        def edit_and_save(step: int) -> None:
            type_in(client, file, 0, 0, "\n")
            file.write_text(f"\n{file.read_text()}")
            client.notify("textDocument/didSave", {"textDocument": {"uri": file.as_uri()}})

        cost = cpu_milliseconds(client, edit_and_save)
        report(f"a save, with {files} files open and {anchored} anchored", f"{cost:.0f} ms")
        if idle_seconds:
            report("  idle", f"{idle_share(client.process.pid, idle_seconds):.2f}% of a core")
        return cost


def minified_keystroke() -> None:
    line = "".join(
        f"function f{n}(a,b){{var c=a*{n}+b;return c>9?g{n}(c):b}}"
        for n in range(MINIFIED_FUNCTIONS)
    )
    with serving({"app.min.js": f"{line}\n"}, 1, (1, 1)) as client:
        file, column = client.folder / "app.min.js", line.index("+b", len(line) // 2)
        cost = cpu_milliseconds(client, lambda step: type_in(client, file, 0, column, "1"))
        report(f"a keystroke in an anchored line of {len(line) // 1000} KB", f"{cost:.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--idle", type=float, default=60, help="seconds to watch it do nothing")
    options = parser.parse_args()
    for few, many in ((1, 1), (FEW, MANY)):
        with_few = save_cost(FEW, few, 0)
        report("  ratio", f"{save_cost(MANY, many, options.idle) / with_few:.1f}")
    minified_keystroke()


if __name__ == "__main__":
    main()
