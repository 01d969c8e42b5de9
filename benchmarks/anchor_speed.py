"""How quickly a large file with many anchors is shown and kept up to date, and `check` is run.

With `--beside`, another release gets its own store of the same anchors, and the two take turns.
Background work waits while files are opened and keys pressed. With `--pause` it runs in between.
Each step is timed until its lenses, and until its diagnostics have come too.
"""

import argparse
import json
import os
import random
import subprocess
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import psutil
from msgspec import to_builtins

from benchmarks.guard_matching import guard_on, names_in
from benchmarks.measuring import percentile, report, spread
from benchmarks.stores import CLI, commit_all, scratch_repository, write_entries
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.lsp.client import SERVER, LspClient
from superclawd_ls.model.pins import Target

_WORDS = """account address amount balance basket batch buyer carrier channel charge coupon credit
customer delivery discount export invoice ledger limit market member order parcel payment period
price product quota rebate receipt refund region report return route seller shelf stock supplier
tariff ticket total vendor voucher wallet weight""".split()  # noqa: SIM905
_HEIGHT = 15  # lines of a function, with the blank ones after it
_LARGE_FILES = 10
_KEYSTROKES = "checked = verify(order, {'limit': [1, 2]})"
_GUARDS_PRESENT = 20  # of 200, those that name something in the file that is typed in


class Release(NamedTuple):
    name: str
    cli: Sequence[str]
    server: Sequence[str]
    env: dict[str, str]


class Timing(NamedTuple):
    """In milliseconds. CPU time is the server's and its children's, with background work."""

    lenses: float
    diagnostics: float
    cpu: float


class _SentText(NamedTuple):
    file: Path
    version: int

    def is_diagnosed_by(self, message: dict) -> bool:
        params = message.get("params") or {}
        return (params.get("uri"), params.get("version")) == (self.file.as_uri(), self.version)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--beside", type=Path, help="the program `superclawd` of another release")
    parser.add_argument("--rounds", type=int, default=4, help="servers started for each release")
    parser.add_argument("--pause", type=float, default=0, help="seconds before each open and key")
    arguments = parser.parse_args()
    with scratch_repository() as root:
        releases = _releases(root, arguments.beside)
        chance = random.Random(0)
        small = [root / f"pkg{number % 50}/module{number}.py" for number in range(5000)]
        large = [root / f"large{number}.py" for number in range(_LARGE_FILES)]
        for file in (*small, *large):
            file.parent.mkdir(exist_ok=True)
            file.write_text("".join(_function(chance) for _ in range(200 if file in large else 10)))
        commit_all(root)
        _anchor(root, releases, [(file, chance.randrange(10)) for file in small[::5]])
        _time_check("check, 1,000 anchors, nothing edited", root, releases)
        _develop(small[::5], chance)
        commit_all(root)
        _time_check("check, every anchored file edited", root, releases)
        _anchor(root, releases, [(file, at) for file in large for at in range(0, 200, 4)])
        for file in large:  # so that no anchor is where it was pinned, and some are changed
            file.write_text("import os\n" + file.read_text().replace("> 7:", ">= 7:"))
        files = [small[1], *large]
        _time_editors(root, releases, files, arguments.rounds, arguments.pause)
        _add_guards(root, releases[0], large[-1])
        guarded = releases[0]._replace(name="this release, with 200 guards")
        _time_editors(root, [guarded], files, arguments.rounds, arguments.pause)
        _time_pinning(root)


def _releases(root: Path, other: Path | None) -> list[Release]:
    env = os.environ | {"SUPERCLAWD_MODEL": "none"}
    releases = [Release("this release", CLI, SERVER, env)]
    if other:
        program = other.absolute()
        server = program.with_stem("superclawd-ls")
        own = {"SUPERCLAWD_HOME": str(root.parent / "other-home"), "PYTHONPATH": ""}
        releases.append(Release("the other", [str(program)], [str(server)], env | own))
    return releases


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


def _anchor(root: Path, releases: list[Release], functions: list[tuple[Path, int]]) -> None:
    """Every other anchor is on a whole function, the rest on two lines inside one."""
    entries = []
    for number, (file, position) in enumerate(functions):
        first, last = (position * _HEIGHT + line for line in ((1, 13), (4, 5))[number % 2])
        anchor = {"path": file.relative_to(root).as_posix(), "start_line": first, "end_line": last}
        entries.append({"text": f"Note {number} on {file.stem}", "anchors": [anchor]})
    for release in releases:
        _import(root, release, entries)


def _add_guards(root: Path, release: Release, file: Path) -> None:
    entries = [
        {"text": f"Never call {name}", "guards": [to_builtins(guard_on(index, name))]}
        for index, name in enumerate(names_in(file.read_text(), _GUARDS_PRESENT))
    ]
    _import(root, release, entries)


def _import(root: Path, release: Release, entries: list[dict]) -> None:
    command = [*release.cli, "import", str(write_entries(root.parent / "entries.jsonl", entries))]
    subprocess.run(command, cwd=root, env=release.env, check=True, stdout=subprocess.DEVNULL)


def _develop(files: list[Path], chance: random.Random) -> None:
    """All get a new function. In a tenth each function is edited; a few are renamed or deleted."""
    for file in files:
        text, luck = _function(chance) + file.read_text(), chance.random()
        file.write_text(text.replace(" is None or", " is None and") if luck < 0.1 else text)
        if luck > 0.98:
            file.unlink()
        elif luck > 0.95:
            file.rename(file.with_stem(f"{file.stem}_moved"))


def _time_check(what: str, root: Path, releases: list[Release]) -> None:
    print(what)
    for release in releases:
        command = [*release.cli, "check", "--json"]
        started, before = time.perf_counter(), os.times()
        printed = subprocess.run(command, cwd=root, env=release.env, stdout=subprocess.PIPE).stdout
        seconds, after = time.perf_counter() - started, os.times()
        cpu = sum(after[2:4]) - sum(before[2:4])
        states = [memory["anchors"][0]["state"] for memory in json.loads(printed)["memories"]]
        counts = ", ".join(f"{states.count(state)} {state}" for state in sorted(set(states)))
        report(f"  {release.name}", f"{seconds:.2f} s ({cpu:.2f} s CPU); {counts}")


def _time_pinning(root: Path) -> None:
    function = "def f{0}(x, y):\n    return x + y * {0} + len(x)\n\n"
    (root / "alike.py").write_text("".join(map(function.format, range(37_000))))
    started = time.process_time()
    Checkout(root).pin(Target(path="alike.py", start_line=30_001, end_line=30_002))
    report("pin, 2 MB of look-alike functions", f"{time.process_time() - started:.2f} s CPU")


def _time_editors(
    root: Path, releases: list[Release], files: list[Path], rounds: int, pause: float
) -> None:
    """Start each release's server `rounds` times. They take turns at going first."""
    timings: dict[str, dict[str, list[Timing]]] = defaultdict(lambda: defaultdict(list))
    for number in range(rounds):
        for release in releases[:: -1 if number % 2 else 1]:
            for what, measured in _time_editor(root, release, files, pause).items():
                timings[what][release.name] += measured
    for what, by_release in timings.items():
        print(what)
        walls = [[each.lenses for each in measured] for measured in by_release.values()]
        cpus = [fmean(each.cpu for each in measured) for measured in by_release.values()]
        for name, wall, cpu in zip(by_release, walls, cpus, strict=True):
            report(f"  {name}", f"{spread(wall)}; mean CPU {cpu:.0f} ms")
            report("    with diagnostics", spread([each.diagnostics for each in by_release[name]]))
        if len(releases) > 1:
            p50, p95 = (percentile(walls[0], at) / percentile(walls[1], at) for at in (50, 95))
            report("  ratio", f"p50 {p50:.2f}, p95 {p95:.2f}; mean CPU {cpus[0] / cpus[1]:.2f}")


def _time_editor(
    root: Path, release: Release, files: list[Path], pause: float
) -> dict[str, list[Timing]]:
    """Open a small file in a new server, then the large ones, and type in the last."""
    with LspClient(root, release.env, release.server) as client:
        client.initialize()
        server = psutil.Process(client.process.pid)

        def lenses(file: Path) -> list[dict]:
            return client.request("textDocument/codeLens", {"textDocument": {"uri": file.as_uri()}})

        def open_file(file: Path) -> _SentText:
            client.open(file)
            return _SentText(file, 1)

        def press(position: int) -> _SentText:
            at = {"line": 1503, "character": 4 + position}
            change = {"range": {"start": at, "end": at}, "text": _KEYSTROKES[position]}
            return _change(client, files[-1], change)

        def measure(step: Callable[..., _SentText], inputs: Iterable) -> list[Timing]:
            timings = []
            for each in inputs:
                before = sum(server.cpu_times()[:4])
                time.sleep(pause)
                started, sent = time.perf_counter(), step(each)
                assert len(lenses(sent.file)) == (0 if sent.file == files[0] else 51)
                to_lenses = time.perf_counter() - started
                client.wait_for(sent.is_diagnosed_by)
                to_both, cpu = time.perf_counter() - started, sum(server.cpu_times()[:4]) - before
                timings.append(Timing(to_lenses * 1000, to_both * 1000, cpu * 1000))
            return timings

        first, opened = measure(open_file, files[:1]), measure(open_file, files[1:])
        start = {"line": 1503, "character": 0}
        _change(client, files[-1], {"range": {"start": start, "end": start}, "text": "    \n"})
        return {
            "first file of a server": first,
            "didOpen to lenses, 3,000 lines, 50 anchors": opened,
            "keystroke to lenses, inside an anchor": measure(press, range(len(_KEYSTROKES))),
        }


def _change(client: LspClient, file: Path, change: dict) -> _SentText:
    sent = _SentText(file, time.monotonic_ns() // 1000 % 2**31)
    document = {"uri": file.as_uri(), "version": sent.version}
    client.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})
    return sent


if __name__ == "__main__":
    main()
