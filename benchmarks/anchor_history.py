"""How well anchors follow Java methods through years of real history, as in a fresh clone.

The truth is CodeTracker's oracle (github.com/jodavimehran/code-tracker, in
src/main/resources/oracle/method) and, for deleted methods, ctags. The clones are left as they are.
"""

import argparse
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

from msgspec.structs import replace

from benchmarks.anchor_truth import java
from benchmarks.anchor_truth.java import Method
from benchmarks.measuring import report
from benchmarks.stores import git
from superclawd_ls.anchors import traces
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.memory import Anchor
from superclawd_ls.model.pins import Pin, Provenance

_YEARS_BACK = 2 * 365 * 86_400  # seconds
_VERSIONS = 6  # of one method, so that a few much-edited ones do not decide the result

Case = tuple[str, Method, Method | None, str]  # the round, the method then and now, and the head


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("oracle", type=Path)
    options.add_argument("clones", nargs="+", type=Path)
    options.add_argument("--misses", action="store_true", help="print each miss")
    given = options.parse_args()
    totals: dict[tuple[str, bool], Counter[str]] = defaultdict(Counter)
    for clone in given.clones:
        with tempfile.TemporaryDirectory() as scratch:
            root = Path(scratch).resolve()
            git(root, "clone", "--quiet", "--shared", str(clone.absolute()), ".")
            for name, then, now, head in sorted(_cases(root, given.oracle), key=lambda c: c[3]):
                if git(root, "rev-parse", "HEAD") != head:
                    git(root, "checkout", "--quiet", "--force", "--detach", head)
                checkout = Checkout(root)
                pin = _pin(checkout, then)
                for walks in (False, True):
                    started = time.perf_counter()
                    anchor = checkout.locate([pin], walks=walks)[0].anchor
                    verdict = _judge(anchor, now)
                    totals[name, walks].update(["case", verdict])
                    totals[name, walks]["ms"] += round((time.perf_counter() - started) * 1000)
                if given.misses and verdict != "right":
                    print(name, verdict, then, now, anchor, sep="\n  ")
    for (name, walks), counts in sorted(totals.items()):
        cases = counts["case"]
        rates = [f"{each} {counts[each] / cases:.3f}" for each in ("right", "misplaced")]
        label = f"{name}, {'with the commits between' if walks else 'in one jump'} ({cases})"
        report(label, f"{', '.join(rates)}; {counts['ms'] / cases:.0f} ms each")


def _cases(root: Path, oracle: Path) -> Iterator[Case]:
    def date(commit: str) -> int:
        return int(git(root, "log", "-1", "--format=%ct", commit))

    for now, versions in java.histories(root, oracle):
        latest = date(now.commit) - _YEARS_BACK
        old = [each for each in versions if date(each.commit) < latest]
        for then in old[:: -(-len(old) // _VERSIONS) or 1]:
            yield "pinned years back", then, now, now.commit
    head = git(root, "rev-parse", "HEAD")
    for then in java.deleted(root):
        yield "deleted", then, None, head


def _pin(checkout: Checkout, method: Method) -> Pin:
    """Return the pin that would have been made at the method's commit."""
    source = checkout.history.source_at(method.commit, method.path)
    assert source is not None
    made = Provenance(commit=method.commit, base=method.commit, committed=True)
    return replace(traces.record(source, method.first, method.last).pin, provenance=made)


def _judge(anchor: Anchor, now: Method | None) -> str:
    if not (anchor.start_line and anchor.end_line):
        return "right" if now is None and anchor.state == "lost" else "lost"
    is_there = now and anchor.path == now.path and anchor.start_line <= now.first <= anchor.end_line
    return "right" if now and is_there and anchor.end_line <= now.last else "misplaced"


if __name__ == "__main__":
    main()
