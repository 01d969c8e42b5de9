"""How quickly a large file with many anchors is shown and kept up to date, and `check` is run."""

import argparse
import json
import os
import random
import subprocess
import time
from pathlib import Path

import psutil

from benchmarks.measuring import milliseconds, report, spread
from benchmarks.stores import CLI, fill, git, scratch_repository
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.pins import Target

_WORDS = """account address amount balance basket batch buyer carrier channel charge coupon credit
customer delivery discount export invoice ledger limit market member order parcel payment period
price product quota rebate receipt refund region report return route seller shelf stock supplier
tariff ticket total vendor voucher wallet weight""".split()  # noqa: SIM905
_HEIGHT = 15  # lines of a function, with the blank ones after it
_LARGE_FILES = 10
_KEYSTROKES = "checked = verify(order, {'limit': [1, 2]})"


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    chance = random.Random(0)
    with scratch_repository() as root:
        small = [root / f"pkg{number % 50}/module{number}.py" for number in range(5000)]
        large = [root / f"large{number}.py" for number in range(_LARGE_FILES)]
        for file in (*small, *large):
            file.parent.mkdir(exist_ok=True)
            file.write_text("".join(_function(chance) for _ in range(200 if file in large else 10)))
        _commit(root)
        _anchor(root, [(file, chance.randrange(10)) for file in small[::5]])
        _time_check("check, 1,000 anchors, nothing edited", root)
        _develop(small[::5], chance)
        _commit(root)
        _time_check("check, every anchored file edited", root)
        _anchor(root, [(file, position) for file in large for position in range(0, 200, 4)])
        for file in large:  # so that no anchor is where it was pinned, and some are changed
            file.write_text("import os\n" + file.read_text().replace("> 7:", ">= 7:"))
        _time_editor(root, large, small[1])
        _time_pinning(root)


def _function(chance: random.Random) -> str:
    a, b, c, d, e = ("_".join(chance.sample(_WORDS, 2)) for _ in range(5))
    return f'''\
def {chance.choice(_WORDS)}_{a}({b}, {c}=None):
    """Work out the {a.replace("_", " ")}."""
    {d} = load_{e}({b}.id, strict=True)
    if {d} is None or len({d}) > {chance.randrange(10)}:
        raise ValueError(f"no {d} for {{{b}.id}}")
    result = []
    for item in {d}:
        # Only what is still open counts.
        if item.{e} and not item.{a}:
            result.append((item.id, item.{c} * {chance.randrange(100)}))
    log.debug("{a}: %s", len(result))
    store_{b}(result, {c} or [])
    return sorted(result, key=lambda pair: pair[1])


'''


def _anchor(root: Path, functions: list[tuple[Path, int]]) -> None:
    """Every other anchor is on a whole function, the rest on two lines inside one."""
    entries = []
    for number, (file, position) in enumerate(functions):
        first, last = (position * _HEIGHT + line for line in ((1, 13), (4, 5))[number % 2])
        anchor = {"path": file.relative_to(root).as_posix(), "start_line": first, "end_line": last}
        entries.append({"text": f"Note {number} on {file.stem}", "anchors": [anchor]})
    fill(root, entries)


def _develop(files: list[Path], chance: random.Random) -> None:
    """All get a new function. In a tenth each function is edited; a few are renamed or deleted."""
    for file in files:
        text, luck = _function(chance) + file.read_text(), chance.random()
        file.write_text(text.replace(" is None or", " is None and") if luck < 0.1 else text)
        if luck > 0.98:
            file.unlink()
        elif luck > 0.95:
            file.rename(file.with_stem(f"{file.stem}_moved"))


def _commit(root: Path) -> None:
    git(root, "add", "--all")
    git(root, "-c", "gc.auto=0", "commit", "-m", "Work")


def _time_check(what: str, root: Path) -> None:
    started, before = time.perf_counter(), os.times()
    printed = subprocess.run([*CLI, "check", "--json"], cwd=root, stdout=subprocess.PIPE).stdout
    seconds, after = time.perf_counter() - started, os.times()
    cpu = sum(after[2:4]) - sum(before[2:4])
    states = [memory["anchors"][0]["state"] for memory in json.loads(printed)["memories"]]
    counts = ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states)))
    report(what, f"{seconds:.2f} s ({cpu:.2f} s CPU); {counts}")


def _time_pinning(root: Path) -> None:
    function = "def f{0}(x, y):\n    return x + y * {0} + len(x)\n\n"
    (root / "alike.py").write_text("".join(map(function.format, range(37_000))))
    started = time.process_time()
    Checkout(root).pin(Target(path="alike.py", start_line=30_001, end_line=30_002))
    report("pin, 2 MB of look-alike functions", f"{time.process_time() - started:.2f} s CPU")


def _time_editor(root: Path, files: list[Path], warm_up: Path) -> None:
    with LspClient(root) as client:
        client.initialize()
        server = psutil.Process(client.process.pid)

        def lenses(file: Path) -> list[dict]:
            return client.request("textDocument/codeLens", {"textDocument": {"uri": file.as_uri()}})

        def open_file(file: Path) -> None:
            client.open(file)
            assert len(lenses(file)) == 51

        def press(position: int) -> None:
            at = {"line": 1503, "character": 4 + position}
            change = {"range": {"start": at, "end": at}, "text": _KEYSTROKES[position]}
            _change(client, files[-1], change)
            assert len(lenses(files[-1])) == 51

        def measure(what: str, work, inputs) -> None:
            before = sum(server.cpu_times()[:4])
            times = [milliseconds(work, each) for each in inputs]
            cpu = (sum(server.cpu_times()[:4]) - before) * 1000 / len(times)
            report(what, f"{spread(times)} ({cpu:.0f} ms CPU)")

        report(
            "first file of a server",
            f"{milliseconds(lambda: (client.open(warm_up), lenses(warm_up))):.0f} ms",
        )
        measure("didOpen to lenses, 3,000 lines, 50 anchors", open_file, files)
        start = {"line": 1503, "character": 0}
        _change(client, files[-1], {"range": {"start": start, "end": start}, "text": "    \n"})
        measure("keystroke to lenses, inside an anchor", press, range(len(_KEYSTROKES)))


def _change(client: LspClient, file: Path, change: dict) -> None:
    document = {"uri": file.as_uri(), "version": time.monotonic_ns() // 1000 % 2**31}
    client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})


if __name__ == "__main__":
    main()
