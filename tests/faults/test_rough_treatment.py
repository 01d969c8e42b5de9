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
    assert run("kills", "--kills", "1").count("1 kills") == 12


@pytest.mark.usefixtures("model")
def test_a_kill_of_the_models_lender():
    assert "1 kills" in run("kills", "--kills", "1", "--only", "lender")


@pytest.mark.usefixtures("model")
def test_everything_at_once():
    assert " 0 rounds" not in run("soak", "--seconds", "8")


def test_mutated_input_for_each_parser():
    assert run("fuzz", "--inputs", "100").count("100 inputs, 0 faults") == 24
