"""Imported lessons follow their file, and keep what a person changed."""

import math

import pytest

from superclawd_ls.code import worktree
from superclawd_ls.service.core.rule_sources import already_loaded
from superclawd_ls.service.forget import forget
from superclawd_ls.service.memories import edits, lifecycle
from superclawd_ls.service.transfer import reconciler
from superclawd_ls.service.transfer.file_watch import follow_edits
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.service.transfer.rule_writes import write_edit, write_retirement
from support.project import Project, eventually, stored_bytes

CENTS = "Store money as integer cents, never as a float."
CENTS_EDITED = "Store all money as integer cents, and never as a decimal."
UTC = "Keep every timestamp in UTC until it is shown."
FLAGS = "Hide unfinished work behind a feature flag."


def rules(*lessons, heading="Rules"):
    return f"# {heading}\n\n" + "".join(f"- {lesson}\n" for lesson in lessons)


def stored(project):
    """Every record by its last line, once the file has been looked at."""
    session = project.session()
    follow_edits(session)
    records = session.store.memories.stream(session.id_scope())
    return {record.text.splitlines()[-1].removeprefix("- "): record for record in records}


def active(project):
    records, session = stored(project), project.session()
    keys = session.store.memories.keys(session.scope())
    return {text for text, record in records.items() if record.key in keys}


@pytest.fixture
def before(project):
    project.write("AGENTS.md", rules(CENTS, UTC))
    project.commit()
    import_files(project.session(), [])
    return stored(project)


def test_importing_again_changes_nothing(project, before):
    session = project.session()
    change = session.store.memories.latest_change()
    project.write("AGENTS.md", rules(CENTS, UTC))
    report = import_files(session, [])
    assert (report.imported, report.updated, report.skipped) == (0, 0, 2)
    assert session.store.memories.latest_change() == change


def test_a_reworded_lesson_is_edited_in_place(project, before):
    project.write("AGENTS.md", rules(FLAGS, CENTS_EDITED, UTC))
    after = stored(project)
    assert set(after) == {FLAGS, CENTS_EDITED, UTC}
    assert after[CENTS_EDITED].id == before[CENTS].id
    assert (after[UTC].source, after[UTC].revision) == ("AGENTS.md:5", 1)
    steps = project.session().store.history.of(before[CENTS].key)
    assert [step.action for step in steps] == ["created", "edited"]


def test_a_replaced_lesson_is_retired_and_comes_back_with_its_line(project, before):
    project.write("AGENTS.md", rules(FLAGS, UTC))
    assert stored(project)[CENTS].retired_reason == "no longer in AGENTS.md"
    project.git("checkout", "AGENTS.md")
    assert active(project) == {CENTS, UTC}
    assert stored(project)[CENTS].id == before[CENTS].id


def test_a_deleted_file_retires_its_lessons_until_it_returns(project, before):
    (project.root / "AGENTS.md").unlink()
    assert active(project) == set()
    project.git("checkout", "AGENTS.md")
    assert active(project) == {CENTS, UTC}


def test_a_renamed_file_keeps_its_lessons_and_is_followed(project, before):
    project.write("GEMINI.md", rules(FLAGS))  # never imported, and no rename
    project.git("mv", "AGENTS.md", "CLAUDE.md")
    assert active(project) == {CENTS, UTC}
    assert stored(project)[CENTS].id == before[CENTS].id
    project.write("CLAUDE.md", rules(CENTS_EDITED))
    assert active(project) == {CENTS_EDITED}


@pytest.fixture
def lasting_session(project, monkeypatch):
    """A session that, like a server's, has just listed the files."""
    monkeypatch.setattr(worktree, "_LISTING_SECONDS", math.inf)
    project.write("src/AGENTS.md", rules(CENTS))
    session = project.session()
    import_files(session, [])
    session.checkout.files()
    return session


def test_a_server_follows_a_rename_that_was_made_just_now(project, lasting_session):
    (project.root / "src/AGENTS.md").rename(project.root / "src/CLAUDE.md")
    follow_edits(lasting_session)
    assert active(project) == {CENTS}


def test_a_server_imports_a_file_that_was_made_just_now(project, lasting_session):
    project.write("web/AGENTS.md", rules(UTC))
    assert import_files(lasting_session, []).imported == 1


def test_a_server_anchors_a_rule_to_code_that_was_written_just_now(project, lasting_session):
    rule = "Take the time from `frozen_clock`, and never edit `src/zones.py`."
    project.write("src/clock.py", "def frozen_clock():\n    return 0\n")
    project.write("src/zones.py", "ZONES = []\n")
    project.write("src/AGENTS.md", rules(CENTS, rule))
    follow_edits(lasting_session)
    assert {pin.path for pin in stored(project)[rule].pins} >= {"src/clock.py", "src/zones.py"}


def test_a_file_that_cannot_be_read_keeps_its_lessons(project, before):
    project.write("AGENTS.md", b"\x00\x01\x00\x00\xff\x00")
    assert active(project) == {CENTS, UTC}


@pytest.mark.parametrize("now", [(CENTS, UTC, FLAGS), (CENTS_EDITED, UTC), (UTC,)])
def test_a_persons_wording_stays(project, before, now):
    mine = "Store money as integer cents, except in the tax module."
    edits.edit(project.session(), before[CENTS].id, edits.Changes(text=f"Rules:\n{mine}"))
    project.write("AGENTS.md", rules(*now))
    assert active(project) == {mine, *now} - {CENTS, CENTS_EDITED}


def test_a_persons_other_changes_stay_while_the_text_follows(project, before):
    changes = edits.Changes(title="Cents", kind="gotcha", tags=("money",), tier="private")
    edits.edit(project.session(), before[CENTS].id, changes)
    project.write("AGENTS.md", rules(CENTS_EDITED, UTC))
    now = stored(project)[CENTS_EDITED]
    assert (now.title, now.kind, now.tags, now.tier) == ("Cents", "gotcha", ("money",), "private")


@pytest.mark.parametrize("reason", ["no longer in use", "no longer in AGENTS.md"])
@pytest.mark.parametrize("file", ["AGENTS.md", "CLAUDE.md"])
def test_a_persons_retirement_stands_whatever_its_reason(project, before, reason, file):
    lifecycle.retire(project.session(), before[CENTS].id, reason)
    project.write(file, rules(FLAGS, CENTS, UTC))
    import_files(project.session(), [])
    assert active(project) == {FLAGS, UTC}


def test_a_person_can_make_an_automatic_retirement_final(project, before):
    project.write("AGENTS.md", rules(UTC))
    assert active(project) == {UTC}
    lifecycle.retire(project.session(), before[CENTS].id, "no longer in use")
    project.git("checkout", "AGENTS.md")
    assert active(project) == {UTC}


def test_what_was_forgotten_or_retired_does_not_come_back(project, before):
    forget(project.session(), before[CENTS].id)
    lifecycle.retire(project.session(), before[UTC].id, "not true")
    project.write("AGENTS.md", rules(CENTS, UTC, FLAGS, heading="House rules"))
    import_files(project.session(), [])
    assert active(project) == {FLAGS}
    assert b"integer cents" not in stored_bytes()


def test_a_lesson_in_two_files_lasts_while_either_has_it(project, before):
    project.write("CLAUDE.md", rules(CENTS))
    assert import_files(project.session(), []).imported == 0
    project.write("AGENTS.md", rules(CENTS_EDITED, UTC))
    assert active(project) == {CENTS, CENTS_EDITED, UTC}
    project.write("CLAUDE.md", "")
    assert active(project) == {CENTS_EDITED, UTC}


def test_includes_come_and_go_with_their_mention(project, before):
    project.write("docs/more.md", rules(FLAGS))
    project.write("AGENTS.md", rules(CENTS) + "\n@docs/more.md\n")
    assert active(project) == {CENTS, FLAGS}
    project.write("docs/more.md", rules(FLAGS, UTC))
    assert active(project) == {CENTS, FLAGS, UTC}
    project.write("AGENTS.md", rules(CENTS))
    assert active(project) == {CENTS}


def test_changed_globs_move_the_anchors(project):
    for glob in ("src/**", "tests/**"):
        project.write(".cursor/rules/a.mdc", f"---\nglobs: {glob}\n---\n{rules(CENTS)}")
        import_files(project.session(), [])
        assert [pin.glob for pin in stored(project)[CENTS].pins] == [glob]


def test_worktrees_do_not_undo_each_other(project, before, tmp_path):
    project.git("worktree", "add", "--quiet", str(tmp_path / "other"))
    other = Project(tmp_path / "other")
    project.write("AGENTS.md", rules(FLAGS, UTC))
    for _ in range(2):
        assert active(project) == {FLAGS, UTC}
        assert active(other) == {CENTS, UTC}
    other.write("AGENTS.md", rules(UTC))
    assert (active(other), active(project)) == ({UTC}, {FLAGS, UTC})


def test_each_worktree_has_a_rule_on_its_own_line(project, before, tmp_path):
    def source(checkout):
        return checkout.json("get", before[UTC].id)["memories"][0]["source"]

    for name in ("other", "later"):
        project.git("worktree", "add", "--quiet", str(tmp_path / name))
    other, later = Project(tmp_path / "other"), Project(tmp_path / "later")
    other.write("AGENTS.md", rules(FLAGS, CENTS, UTC))
    assert list(map(source, (other, project, later))) == ["AGENTS.md:5", *["AGENTS.md:4"] * 2]
    project.write("AGENTS.md", rules(UTC))
    assert list(map(source, (project, later, other))) == [f"AGENTS.md:{n}" for n in (3, 4, 5)]


def test_any_command_and_a_running_server_notice_an_edit(project, before):
    project.write("AGENTS.md", rules(FLAGS))
    assert project.texts() == [f"Rules:\n{FLAGS}"]
    with project.server() as server:
        server.request("superclawd/status")
        project.write("AGENTS.md", rules(FLAGS, UTC))
        eventually(lambda: server.request("superclawd/recall", {"query": "timestamp"})["results"])


def test_a_client_is_known_to_load_only_its_own_files_words(project, before):
    edits.edit(project.session(), before[UTC].id, edits.Changes(text="Use local time."))
    assert already_loaded(project.session(), "codex") == {before[CENTS].key}
    assert already_loaded(project.session(), "gemini") == set()


def test_undo_forgets_what_nobody_changed_and_stops_following(project, before):
    edits.edit(project.session(), before[UTC].id, edits.Changes(text="Use local time."))
    assert "--yes" in project.fails("import --undo")
    undone = project.json("import --undo --yes", "AGENTS.md")
    assert undone == {"files": ["AGENTS.md"], "forgotten": 1, "kept": 1}
    project.write("AGENTS.md", rules(FLAGS))
    assert active(project) == {"Use local time."}
    assert "no Markdown was imported" in project.fails("import --undo --yes", "AGENTS.md")


def test_importing_to_another_tier_moves_the_lessons_and_lasts(project, before):
    assert import_files(project.session(), [], tier="team").updated == 2
    project.write("AGENTS.md", rules(CENTS, UTC, FLAGS))
    import_files(project.session(), [])
    assert [record.tier for record in stored(project).values()] == ["team"] * 3


def test_switching_private_memory_off_retires_nothing(project, monkeypatch):
    project.write("CLAUDE.local.md", rules(CENTS))
    import_files(project.session(), [])
    monkeypatch.setenv("SUPERCLAWD_PRIVATE_MEMORY", "0")
    project.write("CLAUDE.local.md", rules(CENTS, UTC))
    assert active(project) == {CENTS}


def test_a_named_file_that_is_deleted_stays_as_a_lost_anchor(project):
    project.write("AGENTS.md", "Never log a token in `src/auth.py`.")
    import_files(project.session(), [])
    (project.root / "src/auth.py").unlink()
    assert import_files(project.session(), []).updated == 0
    assert project.json("list")["memories"][0]["anchors"][0]["state"] == "lost"


@pytest.mark.parametrize("order", [("CLAUDE.md", "pkg/CLAUDE.md"), ("pkg/CLAUDE.md", "CLAUDE.md")])
def test_a_lesson_in_two_files_has_the_wider_scope(project, order):
    for name in order:
        import_files(project.session(), [project.write(name, rules(CENTS))])
    import_files(project.session(), [])
    assert stored(project)[CENTS].pins == ()
    project.write("CLAUDE.md", rules(UTC))
    assert [pin.glob for pin in stored(project)[CENTS].pins] == ["pkg/**"]


@pytest.mark.parametrize("tier", [None, "repo"])
def test_what_git_ignores_is_personal(project, tier):
    project.write(".gitignore", ".claude/\nmine.md\n")
    project.write(".claude/rules/money.md", rules(CENTS))
    project.write("mine.md", rules(UTC))
    project.write("CLAUDE.md", f"{rules(FLAGS)}\n@mine.md\n")
    import_files(project.session(), [], tier=tier)
    lessons = stored(project)
    assert [lessons[text].tier for text in (CENTS, UTC, FLAGS)] == ["private", "private", "repo"]
    assert lessons[CENTS].repo == lessons[FLAGS].repo


def test_the_summary_names_an_include_that_was_not_read(project):
    project.write("CLAUDE.md", f"{rules(FLAGS)}\n@missing.md\n\n@../outside.md\n")
    problems = {s.name: s.problem for s in import_files(project.session(), []).sources if s.problem}
    assert len(problems) == 2
    assert problems.pop("missing.md")
    assert list(problems.values()) == ["it leads outside the repository"]


@pytest.mark.parametrize("mishap", ["another branch's .gitignore", "no git"])
def test_an_ignored_file_stays_personal_until_it_is_committed(project, monkeypatch, mishap):
    project.write(".gitignore", "CLAUDE.md\n")
    import_files(project.session(), [project.write("CLAUDE.md", rules(CENTS))])
    project.write("CLAUDE.md", rules(CENTS, UTC))
    with monkeypatch.context() as patched:
        if mishap == "no git":
            patched.setenv("PATH", str(project.root / "nothing"))
        else:
            project.write(".gitignore", "")
        assert [record.tier for record in stored(project).values()] == ["private"] * 2
    project.git("add", "--force", "CLAUDE.md")
    import_files(project.session(), [])
    assert [record.tier for record in stored(project).values()] == ["repo"] * 2


@pytest.mark.parametrize("tier", [None, "repo"])
def test_files_that_git_cannot_judge_do_not_hide_that_others_are_ignored(project, tier):
    type(project).create(project.root / "a-library")
    project.write("a-library/rules.md", rules(FLAGS))
    project.write("tools/rules/time.md", rules(UTC))
    (project.root / ".claude").symlink_to("tools")
    project.write("AGENTS.md", "@a-library/rules.md\n")
    project.commit()
    project.write(".gitignore", "CLAUDE.md\n")
    for folder in "bcdefgh":
        project.write(f"{folder}/CLAUDE.md", rules(f"{CENTS} Also in {folder}."))
    import_files(project.session(), [], tier=tier)
    assert {r.tier for text, r in stored(project).items() if CENTS in text} == {"private"}
    assert stored(project)[UTC].tier == "repo"


def test_two_processes_that_follow_one_edit_leave_the_lesson_following(project, monkeypatch):
    import_files(project.session(), [project.write("CLAUDE.md", rules(CENTS))])
    project.write("CLAUDE.md", rules(f"{CENTS} Always."))
    pair = reconciler.reworded_rules

    def after_the_other(*arguments):
        project.run("list")
        return pair(*arguments)

    with monkeypatch.context() as racing:
        racing.setattr(reconciler, "reworded_rules", after_the_other)
        follow_edits(project.session())
    project.write("CLAUDE.md", rules(CENTS))
    assert {text: record.state for text, record in stored(project).items()} == {CENTS: "active"}


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
def test_writing_a_rule_keeps_every_other_byte(project, encoding, newline):
    def content(*lessons):
        return newline.join(f"+   {lesson}" for lesson in lessons).encode(encoding)

    cafe, file = "Never close the café before the last order.  ", project.root / "AGENTS.md"
    file.write_bytes(content(CENTS, cafe, UTC))
    import_files(project.session(), [])
    before = stored(project)
    write_edit(project.session(), before[UTC].id, edits.Changes(text="Use the café's clock."))
    assert file.read_bytes() == content(CENTS, cafe, "Use the café's clock.")
    write_retirement(project.session(), before[CENTS].id)
    assert file.read_bytes() == content(cafe, "Use the café's clock.")
    assert stored(project)["Use the café's clock."].id == before[UTC].id


def test_the_requests_write_a_rule_too(project, before):
    with project.server() as server:
        asked = {"write": True, "origin": "human"}
        server.request("superclawd/edit", asked | {"id": before[UTC].id, "text": FLAGS})
        retired = server.request("superclawd/retire", asked | {"id": before[CENTS].id})
    assert retired["notice"] == "Removed from AGENTS.md."
    assert (project.root / "AGENTS.md").read_text() == rules(FLAGS)
