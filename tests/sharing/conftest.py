import pytest

from support.team import Remote


@pytest.fixture
def ann(team):
    return team.member("ann")


@pytest.fixture
def bob(team):
    return team.member("bob")


@pytest.fixture
def workspace(tmp_path):
    return Remote.create(tmp_path / "acme.git")
