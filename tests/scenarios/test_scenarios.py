"""Plays every .txt file below this folder. README.md has the format."""

import difflib
import os
import time
from pathlib import Path

import pytest

from support.scenario.archive import Scenario
from support.scenario.processes import Launcher
from support.scenario.runner import play
from support.scenario.world import DAY, World

FOLDER = Path(__file__).parent
FILES = sorted(FOLDER.rglob("*.txt"))
REPLAYED = [file for file in FILES if "\nreplay\n" in file.read_text("utf-8")]


def name_of(file):
    return file.relative_to(FOLDER).with_suffix("").as_posix()


@pytest.fixture(scope="session")
def launcher():
    with Launcher() as launcher:
        yield launcher


@pytest.fixture
def check(request, tmp_path, scratch_home):
    def check(file, launcher, *, is_update=False):
        written = file.read_text("utf-8")
        scenario, cache = Scenario(written), None
        if "model" in scenario.options:
            request.getfixturevalue("model")
            cache = scratch_home / ".cache"
        if (until_midnight := -time.time() % DAY) < 30:  # dates print as days since the start
            time.sleep(until_midnight)
        world = World(tmp_path.resolve(), launcher, cache)
        played = scenario.with_outputs(play(scenario, world, is_update=is_update))
        if played != written and is_update:
            file.write_text(played, "utf-8")
        elif played != written:
            sides = (written.split("\n"), played.split("\n"))
            lines = difflib.unified_diff(*sides, str(file), "what happened", lineterm="")
            pytest.fail("\n".join([*lines, "If that is right, run with --update."]), pytrace=False)

    return check


@pytest.mark.parametrize("file", FILES, ids=name_of)
def test_scenario(file, launcher, check, pytestconfig):
    is_update = pytestconfig.getoption("update")
    if is_update and os.environ.get("CI"):
        pytest.fail("--update would accept any output, so CI may not use it")
    check(file, launcher, is_update=is_update)


@pytest.mark.parametrize("file", REPLAYED, ids=name_of)
def test_replay_from_a_cold_start(file, check):
    with Launcher(cold=True) as launcher:
        check(file, launcher)
