"""Timing, percentiles and printing."""

import math
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

import psutil

T = TypeVar("T")


def percentile(values: Iterable[float], share: float) -> float:
    """By nearest rank, so the result was really measured. `share` is from 0 to 100."""
    ordered = sorted(values)
    return ordered[max(0, math.ceil(share / 100 * len(ordered)) - 1)]


def milliseconds(work: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    work(*arguments)
    return (time.perf_counter() - started) * 1000


def alternate(
    rivals: Mapping[str, Callable[[T], object]], inputs: Iterable[T]
) -> dict[str, list[float]]:
    """Milliseconds by rival. Each takes each input in turn, so that noise falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for given in inputs:
        for name, work in rivals.items():
            times[name].append(milliseconds(work, given))
    return times


@contextmanager
def other_cores_busy() -> Iterator[None]:
    """Run an endless loop for each core but one, as a build in the background would."""
    with ExitStack() as running:
        for _ in range((os.cpu_count() or 1) - 1):
            loop = running.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            running.callback(loop.kill)
        yield


def spread(times: Sequence[float]) -> str:
    return f"p50 {percentile(times, 50):.1f} ms, p95 {percentile(times, 95):.1f} ms"


def ratio(times: Sequence[float], baseline: Sequence[float]) -> float:
    """Of the medians."""
    return percentile(times, 50) / percentile(baseline, 50)


def resident_mb(pid: int) -> float:
    return psutil.Process(pid).memory_info().rss / 1e6


def report(what: str, result: str) -> None:
    print(f"{what:<48}{result}", flush=True)
