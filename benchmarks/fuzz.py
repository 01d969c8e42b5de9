"""Feed mutated input to each parser that we wrote.

A parser may refuse with one of our own errors. Any other exception is a fault, and so is an input
that takes it seconds. One mutation repeats a piece thousands of times, to find such inputs.
"""

import argparse
import os
import random
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from benchmarks.fuzz_targets import Target, targets
from benchmarks.measuring import report
from benchmarks.stores import scratch_repository
from superclawd_ls.model.errors import SuperclawdError

_CPU_SECONDS = 3
_PUMPED_BYTES = 30_000
_PIECES = [
    *(bytes([byte]) for byte in b"\0\t\n\r \"#$%&'()*,-./:;<=>?@[\\]^_`{|}~\x1b\x7f\x80\xff"),
    *b"null true -1 0 1e999 NaN [] {} --- ``` ** .. ../ NEAR OR".split(),
    *(
        text.encode()
        for text in ("\u2028", "\ufeff", "\u202e", "İ", "ﷺ", "e\u0301", "中", "😀", "²")
    ),
    *(b"\\ud800", b"\\u0000", b"\xed\xa0\x80", b"9" * 30, b"\r\n", b"\n  - ", b"&a ", b"<!--"),
]


class TooSlow(BaseException):
    """No parser may catch it."""


def mutated(chance: random.Random, samples: list[bytes]) -> bytes:
    data = chance.choice(samples)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        start = chance.randint(0, len(data))
        end = start + chance.choice([0, 0, 1, 2, 5, 20])
        other = chance.choice(samples)
        borrowed = other[(at := chance.randrange(len(other))) : at + chance.randint(1, 30)]
        piece = chance.choice([b"", borrowed, *chance.choices(_PIECES, k=4)])
        if piece and chance.random() < 0.03:
            piece += chance.choice([b"", b"a", *chance.choices(_PIECES)])
            piece *= chance.choice([20 * len(piece), _PUMPED_BYTES]) // len(piece)
        data = data[:start] + piece + data[end:]
    return data[: 2 * _PUMPED_BYTES]


def fault_of(target: Target, data: bytes) -> str | None:
    """Names the last line of our own code, so that each fault is reported once."""
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        target.parse(data)
    except SuperclawdError:
        pass
    except (Exception, TooSlow) as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = ([frame for frame in frames if "superclawd_ls" in frame.filename] or frames)[-1]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30, help="of CPU time for each parser")
    parser.add_argument("--inputs", type=int, help="for each parser, in place of --seconds")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", metavar="PARSER")
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that fail")
    options = parser.parse_args()
    signal.signal(signal.SIGVTALRM, _give_up)
    os.environ["SUPERCLAWD_MODEL"] = "none"
    faults: dict[str, bytes] = {}
    with scratch_repository() as root:
        for name, target in targets(root).items():
            if options.only and name not in options.only:
                continue
            for sample in target.samples:
                target.parse(sample)  # mutations of a refused sample would reach little
            chance, before, tried = random.Random(f"{options.seed} {name}"), len(faults), 0
            for _ in range(options.inputs) if options.inputs else _lasting(options.seconds):
                tried += 1
                if fault := fault_of(target, data := mutated(chance, target.samples)):
                    faults.setdefault(f"{name}: {fault}", data)
            report(name, f"{tried} inputs, {len(faults) - before} faults")
    for number, (fault, data) in enumerate(faults.items()):
        print(f"{number}. {fault} for {data[:300]!r}")
        if options.keep:
            (options.keep / str(number)).write_bytes(data)
    sys.exit(bool(faults))


def _lasting(seconds: float) -> Iterator[int]:
    deadline = time.process_time() + seconds
    for number in count():
        if time.process_time() > deadline:
            return
        yield number


def _give_up(*_: object) -> None:
    raise TooSlow


if __name__ == "__main__":
    main()
