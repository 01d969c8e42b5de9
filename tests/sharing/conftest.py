import pytest

from support.team import Remote, Team


@pytest.fixture
def ann(team):
    return team.member("ann")


@pytest.fixture
def bob(team):
    return team.member("bob")


@pytest.fixture
def workspace(tmp_path):
    return Remote.create(tmp_path / "acme.git")


@pytest.fixture
def people(tmp_path, monkeypatch):
    """Ann has committed the policy. Bob has not fetched it, and nobody reviews by choice."""
    monkeypatch.setenv("SUPERCLAWD_SHARE_REVIEW", "false")
    team = Team(tmp_path)
    ann, bob = team.member("ann"), team.member("bob")
    ann.write(".superclawd.toml", "share_review = true\n")
    ann.push()
    return ann, bob
