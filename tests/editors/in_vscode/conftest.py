"""The packaged extension, installed once in a real VS Code."""

import pytest

from support.home import move_into
from support.vscode import Installation


@pytest.fixture(scope="package", autouse=True)
def scratch_home(tmp_path_factory):
    """One for the whole folder, in place of one for each test."""
    with pytest.MonkeyPatch.context() as patch:
        yield move_into(tmp_path_factory.mktemp("home"), patch)


@pytest.fixture(scope="package")
def vscode(scratch_home):
    return Installation(scratch_home / "vscode")
