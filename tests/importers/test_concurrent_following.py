"""A server or a hook that follows the rule files does not disturb a person's command."""

from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from threading import Event

import pytest

from superclawd_ls.model.errors import Refused
from superclawd_ls.service.core import rule_sources
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.memories.edits import Changes
from superclawd_ls.service.transfer import follow_edits, import_files, rule_lock, rule_writes, undo
from superclawd_ls.service.transfer.reconciler import Reconciler
from superclawd_ls.service.transfer.rule_import import RuleImport
from superclawd_ls.system import deadline
from support.lessons import listed
from support.project import Project

CENTS = "Store money as integer cents, never as a float."
UTC = "Keep every timestamp in UTC until it is shown."


@pytest.fixture
def before(monkeypatch):
    """Return a function that has `work` done before the next call of `owner.name`."""

    def arrange(owner, name, work):
        original = getattr(owner, name)

        def interrupted(*given, **named):
            monkeypatch.setattr(owner, name, original)
            work()
            return original(*given, **named)

        monkeypatch.setattr(owner, name, interrupted)

    return arrange


@pytest.fixture
def pool():
    with ThreadPoolExecutor() as pool:
        yield pool


def follow_briefly(project):
    with deadline.within(0.5):
        follow_edits(project.session())


def paused_follower(project, before, pool):
    """Start following an edit, and pause it with the file read and nothing yet stored."""
    has_read, may_go_on = Event(), Event()
    before(RuleImport, "run", lambda: has_read.set() or may_go_on.wait(1))
    following = pool.submit(follow_edits, project.session())
    assert has_read.wait(30)
    return lambda: may_go_on.set() or following.result()


def test_an_import_reports_its_lessons_as_new(project, before, pool):
    project.write("AGENTS.md", CENTS)
    before(Reconciler, "reconcile", lambda: pool.submit(follow_briefly, project).result())
    report = import_files(project.session(), [])
    assert (report.imported, report.skipped) == (1, 0)


def test_a_chosen_tier_is_kept(project, before, pool):
    import_files(project.session(), [project.write("AGENTS.md", CENTS)])
    path = project.write("AGENTS.md", f"{CENTS}\n\n{UTC}\n")
    finish = paused_follower(project, before, pool)
    import_files(project.session(), [path], tier="private")
    finish()
    session = project.session()
    follow_edits(session)
    assert [each.tier for each in session.store.memories.stream(session.scope())] == ["private"] * 2


def test_an_undone_import_stays_undone(project, before, pool):
    import_files(project.session(), [project.write("AGENTS.md", CENTS)])
    project.write("AGENTS.md", f"{CENTS}\n\n{UTC}\n")
    before(undo, "batches", lambda: pool.submit(follow_briefly, project).result())
    undo.undo_import(project.session(), [])
    assert (listed(project.session()), followed_files(project.session())) == ([], [])


def test_a_rule_that_is_rewritten_in_its_file_stays_one_memory(project, before, pool):
    session = project.session()
    import_files(session, [project.write("AGENTS.md", f"- {CENTS}\n- Deploy on Tuesdays only.\n")])
    (rule,) = (e for e in session.store.memories.stream(session.scope()) if CENTS in e.text)
    before(rule_writes, "RuleImport", lambda: pool.submit(follow_briefly, project).result())
    assert rule_writes.write_edit(session, rule.id, Changes(text=UTC)).memory.id == rule.id


def test_noticing_that_a_file_is_tracked_does_not_bring_it_back(project, before):
    import_files(project.session(), [project.write("AGENTS.md", CENTS)])
    project.commit()
    before(rule_sources, "tracked_among", lambda: undo.undo_import(project.session(), []))
    rule_sources.notice_tracking(project.session())
    assert followed_files(project.session()) == []


def test_a_follower_waits_its_turn(project, before, pool):
    session, is_waiting = project.session(), Event()
    import_files(session, [project.write("AGENTS.md", CENTS)])
    project.write("AGENTS.md", UTC)
    with rule_lock.all_rules_locked(session):
        before(rule_lock, "file_lock", is_waiting.set)
        following = pool.submit(follow_edits, project.session())
        assert is_waiting.wait(30)
        assert not wait([following], 0.1).done
    following.result()
    assert listed(session) == [UTC]


def test_a_command_in_another_repository_delays_only_the_users_own_files(project, tmp_path):
    own = Path.home() / ".claude" / "CLAUDE.md"
    own.parent.mkdir()
    own.write_text("Answer in short sentences, with no emoji.")
    session = project.session()
    import_files(session, [project.write("AGENTS.md", CENTS), own])
    project.write("AGENTS.md", UTC)
    own.write_text("Ask before you install any package.")
    with rule_lock.all_rules_locked(Project.create(tmp_path / "blog").session()):
        follow_edits(session)
        assert set(listed(session)) == {UTC, "Answer in short sentences, with no emoji."}
    follow_edits(session)
    assert set(listed(session)) == {UTC, "Ask before you install any package."}


def test_check_waits_for_the_rules_longer_than_other_commands(project, pool):
    import_files(project.session(), [project.write("AGENTS.md", CENTS)])
    guard = '{"on": "text", "pattern": "TODO", "bad": "TODO", "level": "block"}'
    project.write("AGENTS.md", f"{CENTS}\n<!-- guard: {guard} -->\n")
    project.write("src/notes.txt", "TODO\n")
    with rule_lock.all_rules_locked(project.session()):
        checking = pool.submit(project.run, "check")
        for _ in range(2):  # each gives up waiting
            project.json("list")
    assert "src/notes.txt" in checking.result().stdout


def test_a_rewrite_keeps_what_was_typed_while_it_waited(project, before):
    session = project.session()
    import_files(session, [path := project.write("AGENTS.md", f"- {CENTS}\n")])
    (rule,) = session.store.memories.stream(session.scope())
    before(rule_lock, "file_lock", lambda: path.write_text(f"- {CENTS}\n- {UTC}\n"))
    rule_writes.write_retirement(session, rule.id)
    assert path.read_text() == f"- {UTC}\n"


def test_a_rewrite_that_waits_in_vain_changes_nothing(project, monkeypatch):
    session = project.session()
    import_files(session, [path := project.write("AGENTS.md", CENTS)])
    (rule,) = session.store.memories.stream(session.scope())
    monkeypatch.setattr(rule_lock, "WAIT_SECONDS", 0)
    with rule_lock.all_rules_locked(session), pytest.raises(Refused, match="still reading"):
        rule_writes.write_edit(session, rule.id, Changes(text=UTC, title="Time"))
    assert (path.read_text(), session.store.memories.by_id(rule.id)) == (CENTS, rule)
