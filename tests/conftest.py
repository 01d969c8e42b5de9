"""Every test gets a scratch home, and searches by keyword unless it asks for `model`."""

import tempfile
from pathlib import Path

import pytest
from hypothesis import settings

from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.system import folders
from support.home import move_into
from support.programs import do_without
from support.project import Project
from support.team import Team

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

# Found before HOME is changed: the model is downloaded once, to the user's usual cache.
MODEL_CACHE = folders.model_cache()


def pytest_addoption(parser):
    parser.addoption("--update", action="store_true", help="rewrite the output in tests/scenarios")


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    return move_into(tmp_path_factory.mktemp("home"), monkeypatch)


@pytest.fixture
def model(scratch_home, monkeypatch):
    """Switches the real model on, and gives the folder with its files."""
    monkeypatch.delenv("SUPERCLAWD_MODEL")
    MODEL_CACHE.mkdir(parents=True, exist_ok=True)
    folders.model_cache().parent.mkdir(parents=True, exist_ok=True)
    folders.model_cache().symlink_to(MODEL_CACHE)
    default = Runtime(home=Path(tempfile.gettempdir())).model(DEFAULT_MODEL)
    if not (default.is_present() or default.embedder(download=True)):
        do_without(default.problem)
    return MODEL_CACHE / DEFAULT_MODEL.replace("/", "--")


@pytest.fixture
def project(tmp_path):
    """A git repository named shop, with one commit."""
    return Project.create(tmp_path / "shop")


@pytest.fixture
def team(tmp_path):
    return Team(tmp_path)


@pytest.fixture(params=["keyword", "hybrid"])
def either_mode(request):
    """Runs a test without the model, and with it."""
    if request.param == "hybrid":
        request.getfixturevalue("model")
