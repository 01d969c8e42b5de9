"""Nobody's forget, move or rewrite of a file erases what they never saw."""

import pytest

from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import lifecycle
from superclawd_ls.service.review.pages import read_page, write_page
from superclawd_ls.service.sharing.schedule import sync_when_due
from support.released import ReleasedMember
from support.team import Member, settle

MAIN = "refs/heads/main"
BY_HAND = """\
---
# Agreed at the API review
kind: convention  # not a mere fact
owner: platform
ticket: 412
anchors:
  # only the public ones
  - glob: "src/api/**"
    why: clients parse it
---
Handlers return a problem document.
"""


def retired(member):
    return sorted(member.texts("--state", "retired"))


@pytest.fixture
def memory(ann, bob):
    memory = ann.save("Original")
    settle(ann, bob)
    return memory


def test_an_unseen_rewrite_stays_with_its_author_alone_who_is_told(team, ann, bob, memory):
    cat = team.member("cat")
    ann.edit(memory, "Rewritten")
    settle(ann, cat)
    forget(bob.session(), memory)
    bob.sync()
    told = ann.run("sync").stdout
    settle(ann, bob, cat)

    (kept,) = ann.memories().values()
    assert (kept.text, kept.state, kept.declined) == ("Rewritten", "retired", True)
    assert kept.id in told
    assert ann.past_texts(kept.id) == {"Rewritten"}
    assert bob.memories() == cat.memories() == {}
    assert len(team.origin.files()) == 1


def test_a_rewrite_that_was_seen_is_erased_even_after_an_unseen_lock(ann, bob, memory):
    ann.edit(memory, "Rewritten")
    settle(ann, bob)
    lifecycle.set_locked(ann.session(), memory, True)
    ann.sync()
    forget(bob.session(), memory)
    settle(bob, ann)
    assert ann.memories() == {}


def test_an_unseen_text_that_lost_a_conflict_is_kept_too(team, ann, bob, memory):
    cat = team.member("cat")
    ann.edit(memory, "Ann's")
    cat.edit(memory, "Cat's")
    settle(ann, cat)
    forget(bob.session(), memory)
    settle(bob, ann, cat)
    assert [retired(each) for each in (ann, bob, cat)] == [["Ann's"], [], ["Cat's"]]


def test_making_ones_own_memory_private_spares_an_unseen_rewrite(ann, bob, memory):
    bob.edit(memory, "Bob's")
    bob.sync()
    ann.edit(memory, tier="private")
    settle(ann, bob)
    assert (ann.active(), bob.active(), retired(bob)) == (["Original"], [], ["Bob's"])


def test_authors_keep_what_a_teammate_on_the_first_release_takes_away(team, ann, bob):
    olga = ReleasedMember.join(team, "olga")
    rewritten, moved = ann.save("Original"), ann.save("Untouched")
    own = olga.remember("Olga's")["id"]
    settle(ann, olga, bob)
    ann.edit(rewritten, "Rewritten")
    ann.sync()
    olga.json("edit", moved, "--tier", "private")
    for each in (rewritten, own):
        olga.json("forget", each, "--yes")
    settle(olga, ann, bob)
    assert (ann.active(), sorted(retired(ann))) == ([], ["Rewritten", "Untouched"])
    assert "retired and not shared" in ann.sharing().channels[0].notice
    assert bob.memories() == {}


@pytest.mark.parametrize("may_push", [True, False])
def test_what_the_first_release_drops_from_a_file_is_put_back(team, ann, workspace, may_push):
    header = "---\n# Agreed at the retro\nowner: platform\npaths: src/*.py\n"
    with workspace.by_hand(MAIN) as tree:
        tree.write("memories/a.md", f"{header}---\nNo network calls.\n")
        tree.write("memories/b.md", "---\nkind: gotcha\nglobs: src/**\n---\nNothing to keep.\n")
    olga = ReleasedMember.join(team, "olga", sharing=False)
    olga.json("workspace join", workspace.url, "--yes")
    ann.join(workspace)
    if not may_push:
        workspace.protect_main(olga)
    for change in (["lock"], ["edit", "--tags", "net"]):
        for memory_id in ann.memories():
            olga.json(*change, memory_id)
        olga.sync()
    tip = workspace.git("rev-parse", MAIN)
    settle(ann, olga)

    assert all(each.locked and each.tags == ("net",) for each in ann.memories().values())
    assert workspace.git("diff", "--name-only", tip, MAIN).split() == ["memories/a.md"] * may_push
    if may_push:
        written = workspace.git("show", "main:memories/a.md")
        assert written.startswith("---\n# Agreed at the retro\nowner: platform\n")
        globs = sorted(a.glob for each in ann.memories().values() for a in each.anchors)
        assert globs == ["src/**", "src/*.py"]


@pytest.mark.parametrize("tier", ["private", "team"])
@pytest.mark.parametrize("reworded_first", [False, True])
def test_moving_a_teammates_memory_out_of_reach_makes_a_copy(
    ann, bob, memory, tier, reworded_first
):
    if reworded_first:
        bob.edit(memory, "Reworded")
    moved = bob.json("edit", memory, "--tier", tier)
    assert (moved["memory"]["tier"], memory in moved["notice"]) == (tier, True)
    assert bob.json("edit", memory, "--tier", tier)["memory"]["id"] == moved["memory"]["id"]
    settle(bob, ann)
    assert [(m.id, m.tier, m.state) for m in ann.memories().values()] == [
        (memory, "repo", "active")
    ]
    assert bob.memories().keys() == {memory, moved["memory"]["id"]}


def test_an_author_outside_the_workspace_keeps_what_moved_there(ann, bob, memory, workspace):
    bob.join(workspace)
    bob.edit(memory, tier="team")
    settle(bob, ann)
    assert (bob.memories()[memory].tier, retired(ann)) == ("team", ["Original"])


def test_a_lock_keeps_every_line_of_a_hand_written_file(ann, workspace):
    with workspace.by_hand(MAIN) as tree:
        tree.write("memories/errors.md", BY_HAND)
    ann.join(workspace)
    (memory,) = ann.memories()
    for locked in (True, False, True):
        lifecycle.set_locked(ann.session(), memory, locked)
        ann.sync()
    written = workspace.git("show", "main:memories/errors.md")
    assert written.startswith(BY_HAND.rpartition("---")[0])
    assert written.count("locked: true") == 1


def test_a_field_from_a_later_release_is_kept_and_the_first_release_reads_on(team, ann, memory):
    (path,) = team.origin.files()
    with team.origin.by_hand() as tree:
        tree.write(path, (tree.root / path).read_text().replace("kind:", "votes: [1, 2]\nkind:"))
    ann.edit(memory, "Reworded", tags=("new",))
    ann.sync()
    assert "votes: [1, 2]\n" in team.origin.git("show", f"refs/superclawd/repo:{path}")
    assert ReleasedMember.join(team, "olga").texts() == ["Reworded"]


def test_an_upgrade_reads_hand_written_files_again(team, workspace):
    with workspace.by_hand(MAIN) as tree:
        tree.write("memories/a.md", "---\nglob: src/**\n---\nNo network calls.\n")
    olga = ReleasedMember.join(team, "olga", sharing=False)
    assert olga.run("workspace", "join", workspace.url, "--yes").returncode == 0
    upgraded = Member(olga.root, "olga")
    assert upgraded.sync().sharing.channels[0].skipped == []
    assert [a.glob for m in upgraded.memories().values() for a in m.anchors] == ["src/**"]


def test_nothing_is_sent_in_the_background_while_a_page_is_being_typed(team, ann, memory):
    base = read_page(ann.session(), memory).text
    write_page(ann.session(), memory, base.replace("\nOriginal", "\nHalf typed"), base)
    sync_when_due(ann.session())
    assert "Half typed" not in team.origin.everything()
    assert ann.sync().sent == 1


def test_a_restore_gives_way_to_a_teammates_memory_with_that_text(ann, bob, memory):
    lifecycle.retire(ann.session(), memory)
    other = bob.save("Other")
    settle(ann, bob)
    bob.edit(other, "Original")
    lifecycle.restore(ann.session(), memory)
    settle(bob, ann)
    assert ann.active() == bob.active() == ["Original"]
