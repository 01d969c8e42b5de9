"""The tour that a newcomer sees first."""

import pytest

from support.project import stored_bytes


@pytest.mark.usefixtures("either_mode")
def test_the_demo_shows_what_it_claims_and_keeps_nothing(project, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    done = project.run("demo", env={"TMPDIR": str(scratch)})
    assert done.returncode == 0, done.stderr
    before, rest = done.stdout.split("\n2. ")
    recalled, after = rest.split("\n3. ")
    assert "◆ Keep the 30-second margin\n   4 │ def is_valid" in before
    assert "Decays in 90 days" in before
    assert "past-expiry tokens" in recalled
    assert "logs the user out\n   4 │ def renew_token" in after
    assert "⚠ Code changed: Keep the 30-second margin\n   9 │ def is_valid" in after
    assert "cart.shipping\n     │     └─ block: Prices are stored in cents" in after
    assert after.count("Instead: `cents(cart.sum)`") == 1
    assert stored_bytes() == b""
    assert list(scratch.glob("superclawd-demo-*")) == []
