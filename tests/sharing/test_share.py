"""Switching sharing on for a repository, and what then travels."""

import pytest

from superclawd_ls.model.pins import Target
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle, reads
from support.project import days_ago
from support.team import ASSISTANT, REPO_REF, Remote, Team, objects_in, settle


def test_a_teammate_gets_the_memories_with_their_anchors(team):
    ann, bob = team.member("ann", sharing=False), team.member("bob", sharing=False)
    saved = ann.remember("Keep the margin", "--file", "src/auth.py:4-6", "--origin", "assistant")

    shown = ann.run("share", "--yes", "--auto").stdout
    assert "Keep the margin" in shown
    assert f"Everyone who can read {team.origin.url}" in shown
    assert bob.json("share", "--yes")["received"] == 1

    [got] = bob.json("list")["memories"]
    for field in ("id", "text", "anchors", "author", "origin", "created_at"):
        assert got[field] == saved[field]
    assert "assistant for ann@example.com" in bob.run("recall", "margin").stdout


def test_nothing_is_sent_without_consent(team):
    ann = team.member("ann", sharing=False)
    ann.save("Not yet")
    assert "--yes" in ann.fails("share")
    assert [m["text"] for m in ann.json("share", "--dry-run")["memories"]] == ["Not yet"]
    counts = dict.fromkeys(("sent", "received", "guards_sent", "guards_received"), 0)
    assert ann.json("sync") == counts | {
        "changes": [],
        "overruled": 0,
        "errors": [],
        "sharing": None,
    }
    assert "Not yet" not in team.origin.everything()


def test_the_clone_is_never_touched_and_its_hooks_never_run(team, scratch_home):
    ann = team.member("ann", sharing=False)
    ann.write("hooks/pre-push", "#!/bin/sh\nexit 1\n").chmod(0o755)
    ann.git("config", "--global", "core.hooksPath", str(ann.root / "hooks"))

    def files():
        return {file: file.read_bytes() for file in ann.root.rglob("*") if file.is_file()}

    before = files()
    ann.save("Quietly", targets=(Target(path="src/auth.py", start_line=4, end_line=6),))
    assert ann.share().sent == 1
    assert files() == before
    refs = team.origin.git("for-each-ref", "--format=%(refname)").split()
    assert refs == ["refs/heads/main", REPO_REF]


def test_a_reader_in_a_shallow_clone_checks_and_sends_nothing(team, ann):
    ann.remember("Keep the margin", "--file", "src/auth.py:4-6")
    ann.sync()
    reader = team.member("ci", "--depth=1", sharing=False)
    reader.save("Only mine")

    assert reader.json("share", "--receive-only")["sharing"]["pending"] == 0
    assert "Only mine" not in team.origin.everything()
    reader.json("check")
    reader.write("src/auth.py", (reader.root / "src/auth.py").read_text().replace("30", "0"))
    assert reader.json("check", code=1)["memories"][0]["anchors"][0]["state"] == "changed"


@pytest.mark.parametrize("ignored", [False, True])
def test_no_code_leaves_a_file_that_git_does_not_track(team, ann, bob, ignored):
    ann.write(".gitignore", "local.py\n" if ignored else "")
    ann.write("local.py", "def unannounced_launch():\n    return 'november'\n")
    memory = ann.save("Mind this", targets=(Target(path="local.py", start_line=1, end_line=2),))
    settle(ann, bob)
    bob.edit(memory, targets=(Target(glob="*.py"),), tags=("seen",))
    ann.edit(memory, "Mind this one")
    settle(ann, bob)

    assert "local.py" in team.origin.everything()
    assert "unannounced_launch" not in team.origin.everything()
    assert "november" not in team.origin.everything()


def test_the_code_of_a_new_file_follows_once_it_is_pushed(team, ann, bob):
    ann.write("new.py", "def launch():\n    return 'november'\n")
    ann.save("Mind this", targets=(Target(path="new.py", start_line=1, end_line=2),))
    settle(ann, bob)
    ann.push()
    settle(ann, bob)

    bob.write("new.py", "import os\ndef launch():\n    return 'november'\n")
    assert bob.json("check")["memories"][0]["anchors"][0]["start_line"] == 2


def test_a_teammates_edit_keeps_the_code_that_only_we_hold(ann, bob):
    ann.write("local.py", "def launch():\n    return 'november'\n")
    memory = ann.save("Mind this", targets=(Target(path="local.py", start_line=1, end_line=2),))
    settle(ann, bob)
    bob.save("Mind this", targets=(Target(glob="*.py"),))
    settle(bob, ann)
    on_file, on_glob = ann.session().store.memories.by_id(memory).pins
    assert "november" in on_file.code
    assert on_glob.glob == "*.py"


def test_lessons_from_a_tracked_rule_file_stay_behind(team, ann):
    ann.write("AGENTS.md", "- Always run the linter before you push a branch.\n")
    ann.commit()
    assert ann.json("import", "AGENTS.md")["imported"] == 1
    assert ann.sync().sharing.pending == 0
    assert not team.origin.git("for-each-ref", REPO_REF)


def test_a_lesson_stops_travelling_once_its_file_is_committed(ann):
    ann.write("AGENTS.md", "- Always run the linter before you push a branch.\n")
    ann.json("import")
    assert ann.sync().sent == 1
    ann.commit()
    ann.write("AGENTS.md", "- Always run the linter before you push any branch.\n")
    assert ann.json("sync")["sent"] == 0
    assert ann.active() == ["Always run the linter before you push any branch."]


def test_edits_locks_supersessions_and_retirements_travel(ann, bob):
    edited, locked, old, retired = map(ann.save, ["Edit me", "Lock me", "Old", "Retire me"])
    settle(ann, bob)
    bob.edit(edited, "Edited", tags=("new",))
    lifecycle.set_locked(bob.session(), locked, True)
    new = bob.save("New", supersedes=old)
    lifecycle.retire(bob.session(), retired, "obsolete")
    assert bob.sharing().pending == 5
    settle(bob, ann)

    got = ann.memories()
    assert (got[edited].text, got[edited].tags, got[edited].author) == (
        "Edited",
        ("new",),
        bob.email,
    )
    assert ann.past_texts(edited) == {"Edit me", "Edited"}
    assert got[locked].locked
    assert (got[old].state, got[old].superseded_by) == ("superseded", new)
    assert (got[retired].state, got[retired].retired_reason) == ("retired", "obsolete")


def test_use_and_decay_stay_each_persons_own(team, ann, bob):
    ann.json("share", "--yes", "--auto")
    ann.load([{"text": "Stale here", "origin": "assistant", "created_at": days_ago(200)}])
    used = ann.save("Used here", ASSISTANT)
    settle(ann, bob)
    tip = team.origin.git("rev-parse", REPO_REF)
    reads.get_memories(ann.session(), [used])
    settle(ann, bob)

    assert team.origin.git("rev-parse", REPO_REF) == tip
    assert ann.active() == ["Used here"]
    assert {(m.decays_in_days, m.last_used_at) for m in bob.memories().values()} == {(90, None)}


def test_a_forget_warns_and_erases_it_from_every_store(ann, bob):
    memory = ann.save("The zanzibar incident")
    settle(ann, bob)
    assert "erased for everyone" in ann.run("forget", memory, "--yes").stderr
    settle(ann, bob)

    for member in (ann, bob):
        assert member.memories() == {}
        assert not any(b"zanzibar" in file.read_bytes() for file in member.home.rglob("*.db*"))


def test_a_forget_also_erases_a_commit_that_the_remote_refused(team, ann):
    team.origin.hook("pre-receive", "#!/bin/sh\nexit 1\n")
    memory = ann.save("The zanzibar incident")
    ann.sync(fails=True)
    [mirror] = ann.home.rglob("repo-*.git")
    assert "zanzibar" in objects_in(mirror)
    assert forget(ann.session(), memory).erased
    assert "zanzibar" not in objects_in(mirror)


def test_stopping_keeps_everything_and_starting_again_catches_up(ann, bob):
    gone = ann.save("Before")
    settle(ann, bob)
    bob.json("share", "--off")
    assert bob.active() == ["Before"]
    forget(ann.session(), gone)
    ann.sync()
    bob.save("Meanwhile")
    assert bob.sync().sent == 0
    bob.share()
    ann.sync()
    assert ann.active() == bob.active() == ["Meanwhile"]


def test_another_remote_gets_everything(team, ann, tmp_path):
    ann.save("Moving house")
    ann.sync()
    other = Remote.create(tmp_path / "other.git")
    ann.git("remote", "add", "other", "../other.git")
    assert ann.share("other").sent == 1
    assert "Moving house" in other.everything()


def test_the_clones_own_access_settings_are_used(team):
    ann = team.member("ann", sharing=False)
    ann.git("remote", "set-url", "origin", "work:shop.git")
    ann.git("config", f"url.{team.folder}/.insteadOf", "work:")
    ann.save("Through an alias")
    assert ann.share().sent == 1


def test_a_remote_with_sha256_objects(ann, bob, tmp_path):
    modern = Remote.create(tmp_path / "modern.git", "--object-format=sha256")
    with modern.by_hand("refs/heads/main") as tree:
        tree.write("README.md", "Before git 2.41, an empty repository does not tell its format.")
    ann.save("Longer hashes")
    assert not ann.share(modern.url).errors
    assert not bob.share(modern.url).errors
    assert bob.active() == ["Longer hashes"]


def test_unrelated_repositories_in_one_profile_stay_apart(team, ann, tmp_path):
    blog = Team(tmp_path, "blog")
    blog.member("ann").save("About the blog")
    ann.save("About the shop")
    ann.sync()
    assert "About the blog" not in team.origin.everything() + blog.origin.everything()


def test_a_missing_or_bad_remote_is_explained(project):
    assert "no git remote" in project.fails("share", "--yes")
    assert "not the address" in project.fails("share", "--yes", "--remote=--upload-pack=true")
    assert "cannot reach" in project.fails("share", "--yes", "--remote", "../nowhere.git")
    assert project.json("status")["sharing"] is None
