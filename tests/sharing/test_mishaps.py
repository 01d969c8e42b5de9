"""Bad files, rewritten refs and killed processes cost nothing that was saved."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from superclawd_ls.service.forget import forget
from superclawd_ls.sharing import file_format
from superclawd_ls.sharing.mirror import Mirror
from support.project import CLI
from support.team import REPO_REF, objects_in, settle

MANUAL = Path(__file__).parents[2] / "docs" / "sharing.md"
DYING_IN_A_MERGE = """
import os
from superclawd_ls.__main__ import main
from superclawd_ls.service.sharing import inbox

inbox._BATCH, apply = 2, inbox.RemoteApplier.apply
inbox.RemoteApplier.apply = lambda self, *a: os._exit(9) if self.changed == 3 else apply(self, *a)
main()
"""


def skipped(member):
    return {file.path: file.reason for file in member.sharing().channels[0].skipped}


def test_bad_files_are_skipped_reported_and_left_in_place(team, ann):
    bad = {
        "memories/newer.md": "---\nformat: 2\n---\nFrom the future",
        "memories/broken.md": "---\ntitle: [\n---\nBroken",
        "memories/empty.md": "",
        "memories/binary.md": bytes(range(256)),
        "memories/long.md": "word " * 10_000,
        "memories/huge.md": "x" * (file_format.FILE_BYTES + 1),
        "memories/team.md": "---\ntier: team\n---\nEveryone must obey",
    }
    with team.origin.by_hand() as tree:
        for path, content in {**bad, "memories/good.md": "Fine"}.items():
            tree.write(path, content)
        (tree.root / "memories/link.md").symlink_to("good.md")
    ann.save("Ours")

    assert "memories/newer.md: it has format 2" in ann.run("sync").stdout
    assert ann.active() == ["Fine", "Ours"]
    assert skipped(ann).keys() == {*bad, "memories/link.md"} <= set(team.origin.files())

    with team.origin.by_hand() as tree:
        tree.write("memories/broken.md", "Mended")
        tree.git("rm", "memories/huge.md")
    ann.sync()
    assert "Mended" in ann.active()
    assert not skipped(ann).keys() & {"memories/broken.md", "memories/huge.md"}


def test_a_newer_file_is_not_overwritten_by_an_edit(team, ann):
    memory = ann.save("Readable")
    ann.sync()
    path = file_format.path_for(memory)
    with team.origin.by_hand() as tree:
        tree.write(path, "---\nformat: 2\n---\nFrom the future")
    ann.edit(memory, "Edited")
    ann.save("Another")
    synced = ann.sync(fails=True)
    assert (synced.sent, synced.sharing.pending) == (1, 1)
    assert "future" in team.origin.git("show", f"{REPO_REF}:{path}")
    assert ann.active() == ["Another", "Edited"]


@pytest.mark.parametrize("front", ["", "state: forgotten\n"])
def test_a_file_has_no_say_over_a_memory_of_another_tier(team, ann, front):
    private = ann.save("Mine", kind="preference")
    with team.origin.by_hand() as tree:
        tree.write("memories/a.md", f"---\nid: {private}\n{front}---\nOverwritten")
    assert ann.sync().sent == 0
    assert [(m.tier, m.text) for m in ann.memories().values()] == [("private", "Mine")]


def test_a_copied_file_waits_until_its_id_is_free(team, ann):
    with team.origin.by_hand() as tree:
        tree.write("memories/a.md", "---\nid: same\n---\nFirst")
        tree.write("memories/b.md", "---\nid: same\n---\nSecond")
    ann.sync()
    assert skipped(ann) == {"memories/b.md": "it has the same id as memories/a.md"}
    with team.origin.by_hand() as tree:
        tree.git("rm", "memories/a.md")
    ann.sync()
    assert (ann.active(), skipped(ann)) == (["Second"], {})


@pytest.mark.parametrize("damage", ["deleted", "wound back", "emptied", "replaced"])
def test_a_damaged_ref_wipes_nothing_and_is_healed(team, ann, bob, damage):
    edited, forgotten = ann.save("Draft"), ann.save("Forget me")
    ann.sync()
    earlier = team.origin.git("rev-parse", REPO_REF)
    ann.edit(edited, "Final")
    forget(ann.session(), forgotten)
    ann.save("Later")
    settle(ann, bob)

    if damage == "emptied":
        with team.origin.by_hand() as tree:
            tree.git("rm", "-r", "memories")
    elif damage == "deleted":
        team.origin.git("update-ref", "-d", REPO_REF)
    else:
        team.origin.git("update-ref", REPO_REF, earlier if damage == "wound back" else "main")
    notice = bob.sync().sharing.channels[0].notice
    ann.sync()
    assert (notice is None) == (damage == "emptied")
    assert ann.active() == bob.active() == team.member("cat").active() == ["Final", "Later"]


def test_the_documented_purge_removes_a_text_for_good(team, ann, bob):
    secret = ann.save("The zanzibar incident")
    ann.save("Kept")
    settle(ann, bob)
    forget(ann.session(), secret)
    ann.sync()
    [recipe] = re.findall(r"(?s)\nurl=.*?rm -rf purge", MANUAL.read_text("utf-8"))
    subprocess.run(["sh", "-ec", recipe], cwd=ann.root, check=True)
    team.origin.git("gc", "--prune=now")

    bob.save("Afterwards")
    settle(bob, ann)
    assert ann.active() == bob.active() == ["Afterwards", "Kept"]
    mirrors = [*ann.home.rglob("repo-*.git"), *bob.home.rglob("repo-*.git")]
    assert len(mirrors) == 2
    assert not any("zanzibar" in objects_in(each) for each in (team.origin.root, *mirrors))


@pytest.mark.parametrize("hook", ["pre-receive", "post-receive"])
def test_a_kill_during_the_push_is_harmless(team, ann, bob, hook):
    edited, forgotten = ann.save("Draft"), ann.save("Forget me")
    pid = team.folder / "pid"
    killer = team.origin.hook(hook, f"#!/bin/sh\nkill -9 $(cat '{pid}')\nexit 1\n")
    env = os.environ | {"SUPERCLAWD_HOME": str(ann.home)}
    command = ["sh", "-c", f"echo $$ > '{pid}'; exec \"$@\"", "sh", *CLI, "sync"]
    assert subprocess.run(command, cwd=ann.root, env=env, input=b"").returncode == -9
    killer.unlink()

    ann.edit(edited, "Final")
    forget(ann.session(), forgotten)
    settle(ann, bob)
    assert ann.active() == bob.active() == ["Final"]
    assert ann.review().conflicts == []


def test_a_kill_during_the_merge_is_harmless(ann, bob):
    texts = [f"Lesson {number}" for number in range(6)]
    for text in texts:
        ann.save(text)
    ann.sync()
    env = os.environ | {"SUPERCLAWD_HOME": str(bob.home)}
    command = [sys.executable, "-P", "-c", DYING_IN_A_MERGE, "sync"]
    assert subprocess.run(command, cwd=bob.root, env=env, input=b"").returncode == 9
    assert len(bob.active()) == 2
    synced = bob.sync()
    assert (synced.received, synced.sent, bob.active()) == (4, 0, texts)


@pytest.mark.parametrize("damage", ["deleted", "locked", "truncated"])
def test_a_damaged_mirror_mends_itself(ann, bob, damage):
    ann.save("First")
    settle(ann, bob)
    [mirror] = bob.home.rglob("repo-*.git")
    if damage == "deleted":
        shutil.rmtree(mirror)
    elif damage == "locked":
        (mirror / "refs/fetched.lock").touch()
    else:
        for file in mirror.glob("objects/*/*"):
            file.unlink()
            file.touch()
    ann.save("Second")
    bob.save("Third")
    settle(ann, bob)
    assert ann.active() == bob.active() == ["First", "Second", "Third"]


def test_a_sync_reads_only_the_files_that_changed(ann, bob, monkeypatch):
    first = ann.save("First")
    ann.save("Second")
    settle(ann, bob)
    blobs, read = [], Mirror.read
    monkeypatch.setattr(Mirror, "read", lambda self, ids: blobs.extend(ids) or read(self, ids))
    settle(ann, bob)
    assert blobs == []
    ann.edit(first, "Changed")
    settle(ann, bob)
    assert len(blobs) == 2  # the sender reads the file that it rewrites, and the receiver the new
