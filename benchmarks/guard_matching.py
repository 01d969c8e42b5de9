"""CPU time of 200 guards on a long Python file: a full search, an edit and each keystroke.

The file is the standard library's `_pydecimal.py`, cut to about 3,800 lines. Guards that are
"present" name functions that the file calls, so no prefilter spares them; "absent" ones do not.
"""

import _pydecimal
import random
import re
import time
from collections.abc import Callable
from pathlib import Path

from ast_grep_py import SgRoot

from benchmarks.measuring import percentile, report, spread
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.live_file import LiveFile
from superclawd_ls.model.guard import Guard

GUARDS = 200
LINES = 3800
TYPED = "        total = round(self._fix(context), 'up')"


def cpu_milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.process_time()
    work(*arguments)
    return (time.process_time() - started) * 1000


def long_file() -> str:
    source = Path(_pydecimal.__file__).read_text(encoding="utf-8")
    return source[: source.index("\n    def ", len("\n".join(source.split("\n")[:LINES])))] + "\n"


def names_in(text: str, present: int) -> list[str]:
    """A function's name for each guard. The text calls up to `present` of them."""
    called = list(dict.fromkeys(re.findall(r"(\w{3,})\(", text)))[:present]
    return called + [f"legacy_call_{index}" for index in range(len(called), GUARDS)]


def guard_on(index: int, name: str) -> Guard:
    """One in four is a text guard."""
    if index % 4:
        return Guard(on="code", pattern=f"$A.{name}($$$B)", language="python", bad=f"a.{name}()")
    return Guard(on="text", pattern=rf"\b{name}\(\d", bad=f"{name}(1)")


def measure(what: str, guards: GuardSet, text: str) -> None:
    chance = random.Random(0)
    places = chance.sample([found.start() for found in re.finditer(r"(?m)^ {8}return ", text)], 5)
    report(f"{what}: first search", f"{cpu_milliseconds(guards.in_file, 'a.py', text):.0f} ms")
    live, keystrokes, ratios = LiveFile(guards, "a.py"), [], []
    live.matches(text)
    for place in sorted(places, reverse=True):
        old = text
        for typed in range(len(TYPED) + 1):
            text = f"{old[:place]}{TYPED[:typed]}\n{old[place:]}"
            keystrokes.append(cpu_milliseconds(live.matches, text))
        bare = sum(cpu_milliseconds(SgRoot, each, "python") for each in (old, text))
        ratios.append(cpu_milliseconds(guards.added_to_file, "a.py", old, text) / bare)
    report(f"{what}: keystroke", f"{spread(keystrokes)}, worst {max(keystrokes):.0f} ms")
    report(f"{what}: edit over two bare parses", f"{percentile(ratios, 50):.2f} times")


def main() -> None:
    text = long_file()
    for present in (0, 20, GUARDS):
        guards = GuardSet(guard_on(*each) for each in enumerate(names_in(text, present)))
        measure(f"up to {present} present", guards, text)


if __name__ == "__main__":
    main()
