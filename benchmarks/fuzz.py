"""Feed mutated input to each parser that we wrote.

A parser may refuse with one of our own errors. Any other exception is a fault, and so is an input
that takes it seconds. One mutation repeats a piece thousands of times, to find such inputs.
Half of the time, a sample in JSON stays JSON and has one of its values mutated.
"""

import argparse
import faulthandler
import json
import os
import random
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path

from benchmarks.fuzz_targets import checkouts, clients, guards, memories
from benchmarks.fuzz_targets.target import Target, as_json
from benchmarks.measuring import report
from benchmarks.stores import scratch_repository
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.system.clients import CLIENTS

TARGETS: dict[str, Callable[[Path], Target]] = {
    "queries": memories.queries,
    "secrets": memories.secrets,
    "json": memories.json_imports,
    "shared-memories": memories.shared_memories,
    "shared-guards": memories.shared_guards,
    "shared-commits": memories.shared_commits,
    "markdown": checkouts.markdown,
    "rule-files": checkouts.rule_files,
    "policy": checkouts.policy,
    "languages": checkouts.languages,
    "guards": guards.patterns,
    "shell": guards.shell_lines,
    "leads": guards.leads,
    "linters": guards.linters,
    **{f"{client}-hooks": partial(clients.hooks, client) for client in CLIENTS},
    "mcp": clients.mcp,
    "frames": clients.frames,
    "settings": clients.settings,
}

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
    *(b"-->", b"$(", b"$$$A", b"<<", b"&&", b"9" * 5000, b"0x" + b"f" * 5000),
]
_ODD_VALUES = [None, True, 0, -1, 2**70, 1.5, "", " ", "\0", "\ud800", [], [None], [[]], {}]


class TooSlow(BaseException):
    """No parser may catch it."""


def mutated(chance: random.Random, samples: list[bytes]) -> bytes:
    data = chance.choice(samples)
    if chance.random() < 0.5:
        with suppress(ValueError):  # it is not JSON
            return as_json(_mutated_value(chance, json.loads(data), samples))
    return _mutated_bytes(chance, data, samples)


def _mutated_value(chance: random.Random, value: object, samples: list[bytes]) -> object:
    if chance.random() < 0.9:
        match value:
            case dict() | list() if value:
                keys = list(value if isinstance(value, dict) else range(len(value)))
                [key] = chance.choices(keys, [len(repr(value[each])) + 10 for each in keys])
                value[key] = _mutated_value(chance, value[key], samples)
                return value
            case str():
                return _mutated_bytes(chance, value.encode(), samples).decode(errors="replace")
    return chance.choice(_ODD_VALUES)


def _mutated_bytes(chance: random.Random, data: bytes, samples: list[bytes]) -> bytes:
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
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a panic in a Rust library is no Exception
        frames = traceback.extract_tb((error.__cause__ or error).__traceback__)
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
    parser.add_argument("--only", nargs="+", choices=TARGETS, default=list(TARGETS))
    parser.add_argument("--keep", type=Path, help="a folder for the inputs that fail")
    options = parser.parse_args()
    faulthandler.enable()
    signal.signal(signal.SIGVTALRM, _give_up)
    os.environ["SUPERCLAWD_MODEL"] = "none"
    faults: dict[str, bytes] = {}
    for name in options.only:
        with scratch_repository() as root:
            os.environ["HOME"] = str(root.parent)  # a mutated path may start with ~
            target = TARGETS[name](root)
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
            options.keep.mkdir(parents=True, exist_ok=True)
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
