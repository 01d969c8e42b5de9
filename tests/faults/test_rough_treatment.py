"""A few seeded rounds of the programs in benchmarks/ that look for faults."""

import subprocess
import sys
from pathlib import Path

import pytest


def run(name, *options):
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}", *options],
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_kills_during_each_kind_of_work():
    assert run("kills", "--kills", "2").count("2 kills") == 6


@pytest.mark.usefixtures("model")
def test_everything_at_once():
    assert " 0 rounds" not in run("soak", "--seconds", "8")


def test_mutated_input_for_each_parser():
    assert run("fuzz", "--inputs", "300").count("300 inputs, 0 faults") == 8
