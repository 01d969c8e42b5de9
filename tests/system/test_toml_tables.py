"""TOML that is valid, but that Python cannot hold or print."""

import pytest

from superclawd_ls.system import folders
from superclawd_ls.system.policy_file import parse_policy

pytestmark = pytest.mark.parametrize(
    ("value", "reason"),
    [
        pytest.param("9" * 5000, "too long", id="decimal"),
        pytest.param("0x" + "f" * 5000, "too long", id="hexadecimal"),
        pytest.param("[" * 5000 + "]" * 5000, "too deeply", id="nested"),
    ],
)


def test_such_a_policy_is_the_strictest(value, reason):
    policy = parse_policy(f"share_review = {value}".encode())
    assert policy.share_review
    assert reason in policy.problem


@pytest.mark.parametrize("command", [("config",), ("setup", "codex", "--yes")])
def test_such_settings_are_refused_with_the_reason(project, scratch_home, value, reason, command):
    is_ours = command == ("config",)
    file = folders.home() / "settings.toml" if is_ours else scratch_home / ".codex/config.toml"
    file.parent.mkdir(exist_ok=True)
    file.write_text(f"model = {value}\n")
    done = project.run(*command)
    assert reason in done.stderr
    assert file.name in done.stderr
