"""Whether each regular expression in the package takes linear time on a 32 KB text.

For each pattern, random texts that nearly match it are made from its parse tree, and a part of
each is repeated. The slowest are timed at 8 and 32 KB. It exits 1 if any grows too fast.
"""

import argparse
import importlib
import random
import re
import signal
import sys
import time
from collections import deque
from typing import Any, NamedTuple

from benchmarks.measuring import report
from benchmarks.pattern_finder import FoundPattern, every_pattern

_PARSER = importlib.import_module("re._parser")
_SCREEN, _SMALL, _FULL = 2 * 1024, 8 * 1024, 32 * 1024
_FINALISTS = 3
_TOO_STEEP = 8  # for four times the text, linear is 4 and quadratic 16
_NOISE_SECONDS = 0.01
_GIVE_UP_SECONDS = 0.4
_ANY = "aA1 \t\n_-./\\`\"'<>()[]{}*:=,|#@!é"
_CATEGORIES = {"DIGIT": "1", "SPACE": " \t\n", "WORD": "aA1_"}


class Pump(NamedTuple):
    start: str
    repeated: str
    end: str

    def text(self, size: int) -> str:
        return self.start + self.repeated * (size // len(self.repeated)) + self.end


class Growth(NamedTuple):
    seconds: float  # on 32 KB
    factor: float  # from 8 KB
    pump: Pump

    @property
    def is_linear(self) -> bool:
        is_gentle = self.seconds < _NOISE_SECONDS or self.factor < _TOO_STEEP
        return is_gentle and self.seconds < _GIVE_UP_SECONDS


def worst_growth(found: FoundPattern, tries: int, seed: int) -> Growth:
    chance = random.Random(seed)
    tree = _PARSER.parse(found.pattern.pattern, found.pattern.flags)
    screened = {}
    for pump in dict.fromkeys(_pump(_sample(tree, chance), chance) for _ in range(tries)):
        screened[pump] = _seconds(found, pump.text(_SCREEN))
        if screened[pump] > _NOISE_SECONDS * 2:
            break
    growths = []
    for pump in sorted(screened, key=screened.__getitem__)[: -_FINALISTS - 1 : -1]:
        small, full = (_best_seconds(found, pump.text(size)) for size in (_SMALL, _FULL))
        growths.append(Growth(full, full / max(small, 1e-6), pump))
        if not growths[-1].is_linear:
            return growths[-1]
    return max(growths)


def _pump(sample: str, chance: random.Random) -> Pump:
    first = chance.choice([0, chance.randint(0, len(sample))])
    length = chance.choice([1, 1, 2, 3, chance.randint(0, len(sample))])
    repeated = sample[first : first + length] + chance.choice(["", "", "", chance.choice(_ANY)])
    end = chance.choice(["", "\0", "\0" + sample, chance.choice(_ANY) + "\0"])
    return Pump(sample[:first], repeated or chance.choice(_ANY), end)


def _sample(tree: Any, chance: random.Random) -> str:
    """Return a random text that matches the parsed pattern, or nearly does."""
    return "".join(_sample_of(str(kind), value, chance) for kind, value in tree)


def _sample_of(kind: str, value: Any, chance: random.Random) -> str:
    if kind == "LITERAL":
        return chr(value)
    if kind == "RANGE":
        return chr(chance.randint(*value))
    if kind == "CATEGORY":
        return chance.choice(_CATEGORIES.get(str(value).removeprefix("CATEGORY_"), _ANY))
    if kind == "IN" and str(value[0][0]) != "NEGATE":
        return _sample([chance.choice(value)], chance)
    if kind == "BRANCH":
        return _sample(chance.choice(value[1]), chance)
    if kind.endswith("_REPEAT"):
        least, most, inner = value
        times = min(most, least + chance.randint(0, 2))
        return "".join(_sample(inner, chance) for _ in range(times))
    if kind == "SUBPATTERN" or (kind == "ASSERT" and chance.random() < 0.5):
        return _sample(value[-1], chance)
    if kind == "ATOMIC_GROUP":
        return _sample(value, chance)
    if kind in ("IN", "ANY", "NOT_LITERAL", "GROUPREF"):
        return chance.choice(["a", chance.choice(_ANY)])
    return ""


def _best_seconds(found: FoundPattern, text: str) -> float:
    once = _seconds(found, text)
    return once if once >= _GIVE_UP_SECONDS else min(once, _seconds(found, text))


def _seconds(found: FoundPattern, text: str) -> float:
    """Return the CPU time of applying the pattern as the package does, up to a limit."""
    subject = text if isinstance(found.pattern.pattern, str) else text.encode(errors="replace")
    signal.signal(signal.SIGVTALRM, _give_up)
    started = time.thread_time()
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _GIVE_UP_SECONDS)
        for method in found.methods:
            result = getattr(found.pattern, method)(subject)
            if not isinstance(result, re.Match | None):
                deque(result, maxlen=0)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except TimeoutError:
        return _GIVE_UP_SECONDS
    return time.thread_time() - started


def _give_up(*signalled: object) -> None:
    raise TimeoutError


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--tries", type=int, default=400, help="texts for each pattern")
    options.add_argument("--seed", type=int, default=0)
    options.add_argument("places", nargs="*", help="only the files whose paths hold one of these")
    given = options.parse_args()
    patterns = [p for p in every_pattern() if any(at in p.place for at in given.places or [""])]
    growths = [(worst_growth(found, given.tries, given.seed), found) for found in patterns]
    steep = [(growth, found) for growth, found in growths if not growth.is_linear]
    for growth, found in steep:
        report(found.place, f"{growth.seconds * 1000:.0f} ms or more, on {growth.pump}")
    slowest, found = max(growths, key=lambda pair: pair[0].seconds)
    report("patterns", f"{len(patterns)}, of which {len(steep)} grow faster than their text")
    report("slowest on 32 KB", f"{slowest.seconds * 1000:.0f} ms, {found.place}")
    sys.exit(bool(steep))


if __name__ == "__main__":
    main()
