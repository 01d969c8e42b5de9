"""Release 0.1.0 and today's code share one remote, and neither loses the other's work.

Each test runs in both directions. Both members use only the command line.
"""

import subprocess
from pathlib import Path

import pytest

from superclawd_ls.service.core import Runtime
from support.project import AUTH
from support.released import ReleasedMember
from support.secrets import noise
from support.team import REPO_REF, Member

# Not the title, which a later release may derive differently.
SHARED_FIELDS = (
    *("text", "tier", "kind", "tags", "origin", "author", "locked", "created_at"),
    *("state", "retired_reason", "superseded_by"),
)
ANCHOR_FIELDS = ("path", "glob", "start_line", "end_line", "symbol", "state")


@pytest.fixture(params=["0.1.0 first", "today first"])
def pair(request, team):
    members = ReleasedMember.join(team, "olga"), team.member("nina")
    return members if request.param == "0.1.0 first" else members[::-1]


def sync(*members):
    for member in members:
        (channel,) = member.json("sync")["sharing"]["channels"]
        assert (channel["skipped"], channel["pending"], channel["notice"]) == ([], 0, None)


def memories(member):
    return {m["id"]: m for m in member.json("list", "--state", "all")["memories"]}


def shared_part(memory):
    anchors = [[anchor[name] for name in ANCHOR_FIELDS] for anchor in memory["anchors"]]
    return {name: memory[name] for name in SHARED_FIELDS} | {"anchors": anchors}


def agreed(first, second):
    """Return the first member's memories by id, after checking that the second has the same."""
    ours, theirs = memories(first), memories(second)
    assert {key: shared_part(memory) for key, memory in ours.items()} == {
        key: shared_part(memory) for key, memory in theirs.items()
    }
    return ours


def test_the_released_member_runs_the_released_code(team):
    olga = ReleasedMember.join(team, "olga", sharing=False)
    assert olga.run("--version").stdout.split()[-1] == "0.1.0"
    python = Path(olga.program[0]).with_name("python")
    where = "import superclawd_ls; print(superclawd_ls.__file__)"
    found = subprocess.check_output([python, "-I", "-c", where], text=True)
    assert Path(found.strip()).resolve().is_relative_to(python.parent.parent.resolve())


def test_what_one_saves_the_other_can_change(pair):
    first, second = pair
    texts = ["Prices are in dollars", "Use Node 16", "The port is 80", "The pin is on the fridge"]
    edited, retired, superseded, forgotten = (first.remember(text)["id"] for text in texts)
    details = "--title", "Tests", "--kind", "command", "--tags", "ci,make", "--origin", "assistant"
    locked = first.remember("テストは `make test`。\n\n---\nThen lint.", *details)["id"]
    first.json("approve", locked)
    sync(first, second)
    before = agreed(first, second)
    assert len(before) == 5

    second.json("edit", edited, "--text", "Prices are in cents")
    second.json("lock", locked)
    second.json("retire", retired, "--reason", "We upgraded")
    correction = second.remember("The port is 8080", "--supersedes", superseded)["id"]
    first.json("forget", forgotten, "--yes")
    sync(second, first, second)

    after = agreed(first, second)
    assert after.keys() == {edited, locked, retired, superseded, correction}
    assert after[edited]["text"] == "Prices are in cents"
    assert shared_part(after[locked]) == shared_part(before[locked]) | {"locked": True}
    assert after[locked]["title"] == "Tests"
    assert (after[retired]["state"], after[retired]["retired_reason"]) == ("retired", "We upgraded")
    assert after[superseded]["state"] == "superseded"
    assert after[superseded]["superseded_by"] == correction
    assert "fridge" not in second.run("export").stdout


def test_anchors_follow_the_code_after_the_other_rewrites_their_file(pair):
    first, second = pair
    ranged = first.remember("Allow for clock drift", "--file", "src/auth.py:4-6")["id"]
    broad = first.remember("No network calls", "--file", "README.md", "--glob", "src/**")["id"]
    sync(first, second)
    for memory_id in (ranged, broad):
        second.json("edit", memory_id, "--tags", "auth")
    sync(second, first)

    for member in pair:
        member.write("src/auth.py", "import os\n" + AUTH.replace("30", "60"))
    found = agreed(first, second)
    assert shared_part(found[ranged])["anchors"] == [
        ["src/auth.py", None, 5, 7, "is_valid", "changed"]
    ]
    assert {a["path"] or a["glob"] for a in found[broad]["anchors"]} == {"README.md", "src/**"}

    for member in pair:
        member.commit()
    second.git("push", "--quiet", "origin", "HEAD")  # or the confirmed code would stay here
    second.json("confirm", ranged)
    sync(second, first)
    assert [anchor["state"] for anchor in agreed(first, second)[ranged]["anchors"]] == ["current"]


def test_concurrent_changes_are_merged_and_a_losing_text_is_kept(pair):
    first, second = pair
    texts = ["Deploy on Mondays", "Logs are kept a week", "Staging has no mail"]
    contested, merged, forgotten = (first.remember(text)["id"] for text in texts)
    sync(first, second)

    first.json("edit", contested, "--text", "Deploy on Tuesdays")
    second.json("edit", contested, "--text", "Deploy on Fridays")
    first.json("edit", merged, "--text", "Logs are kept a month", "--tags", "logs")
    second.json("edit", merged, "--kind", "decision", "--tags", "privacy")
    first.json("forget", forgotten, "--yes")
    second.json("edit", forgotten, "--text", "Staging mails only us")
    for member in (first, second, first):  # the second may be told about the text that it keeps
        member.json("sync")

    for member in pair:
        found = memories(member)
        assert (found[merged]["text"], found[merged]["kind"], sorted(found[merged]["tags"])) == (
            "Logs are kept a month",
            "decision",
            ["logs", "privacy"],
        )
        (conflict,) = member.json("decay")["conflicts"]
        assert conflict["memory"]["text"] == "Deploy on Tuesdays"
        assert [rival["text"] for rival in conflict["rivals"]] == ["Deploy on Fridays"]
    assert first.texts("--state", "retired") == []
    assert second.texts("--state", "retired") == ["Staging mails only us"]

    first.json("resolve", contested, "--take", "1")
    sync(first, second)
    assert second.texts() == ["Deploy on Fridays", "Logs are kept a month"]
    assert second.json("decay")["conflicts"] == []


PASSWORD = "tR7" + noise(9)
SETTINGS = f"""\
def connect(pool):
    db_pass = "{PASSWORD}"
    return pool.open(host="db", user="app", retries=3, extra=db_pass)
"""


def upgraded(member):
    return Member(member.root, member.email.partition("@")[0])


def test_anchors_on_secrets_that_the_release_missed_stay_current(team):
    olga = ReleasedMember.join(team, "olga", sharing=False)
    olga.write("db.py", SETTINGS)
    olga.write("run.sh", f"set -e\nmysql -p{PASSWORD} shop\n")
    olga.commit()
    for place in ("db.py:1-3", "db.py:2", "run.sh:2"):
        olga.remember(f"About {place}", "--file", place)
    olga = upgraded(olga)

    def states():
        return sorted(m.anchors[0].state for m in olga.memories().values())

    olga.write("db.py", "import os\n" + SETTINGS.replace('"', "'"))
    olga.write("run.sh", f"set -eu\n\nmysql  -p{PASSWORD} shop\n")
    assert states() == ["current"] * 3
    olga.git("mv", "db.py", "pool.py")
    olga.runtime = Runtime(home=olga.home)
    assert states() == ["current"] * 3
    olga.write("pool.py", SETTINGS.replace("retries=3", "retries=4"))
    olga.runtime = Runtime(home=olga.home)
    assert states() == ["changed", "current", "current"]


def test_redacting_what_the_release_missed_is_no_edit(team):
    olga, nina = ReleasedMember.join(team, "olga"), ReleasedMember.join(team, "nina")
    edited, forgotten = (
        olga.remember(f"{verb} DB_PASS={PASSWORD}")["id"] for verb in ("Set", "Use")
    )
    sync(olga, nina)
    unsent = nina.remember(f"Run mysql -p{PASSWORD[::-1]}")["id"]
    olga.json("lock", edited)
    olga.json("forget", forgotten, "--yes")
    sync(olga)
    nina = upgraded(nina)
    nina.edit(edited, "Ask for the password")
    sync(nina, olga)

    tip = team.origin.git("rev-parse", REPO_REF)
    sync(nina, olga)
    assert team.origin.git("rev-parse", REPO_REF) == tip
    for member in (nina, olga):
        assert memories(member).keys() == {edited, unsent}
        assert memories(member)[edited]["text"] == "Ask for the password"
    assert PASSWORD[::-1] not in team.origin.everything()


def test_a_correction_on_a_branch_takes_nothing_from_a_released_teammate(team):
    olga, nina = ReleasedMember.join(team, "olga"), team.member("nina")
    old = nina.remember("The margin is half a minute", "--file", "src/auth.py:4-6")["id"]
    nina.git("switch", "--quiet", "-c", "feature")
    nina.write("src/auth.py", AUTH.replace("30", "60"))
    nina.git("commit", "--quiet", "-am", "Widen the margin")
    new = nina.remember("The margin is a minute", "--supersedes", old)["id"]
    sync(nina, olga)
    assert {key: each["state"] for key, each in memories(olga).items()} == dict.fromkeys(
        (old, new), "active"
    )

    olga.json("lock", new)  # this rewrites the file without the fields that 0.1.0 does not know
    sync(olga, nina)
    nina.git("switch", "--quiet", "-")
    assert nina.texts() == ["The margin is half a minute"]
    newcomer = team.member("pat")
    assert newcomer.texts() == ["The margin is half a minute"]

    nina.git("merge", "--quiet", "feature")
    nina.git("push", "--quiet", "origin", "HEAD")
    sync(nina, olga)
    assert olga.texts() == nina.texts() == ["The margin is a minute"]
