"""The guards that an open file breaks. The editor's side of it is in the scenarios."""

import pytest

from superclawd_ls.service.guards import GuardedFile
from superclawd_ls.system import git


@pytest.fixture
def guarded(project):
    project.write("a.py", "print(0)\n")
    project.commit()
    guard = {"on": "code", "language": "python", "pattern": "print($A)", "bad": "print(1)"}
    project.load([{"text": "Log, never print", "guards": [guard]}])
    return project.session(), GuardedFile()


def test_a_keystroke_never_runs_git(project, guarded, monkeypatch):
    session, file = guarded
    assert [each.is_new for each in file.violations(session, "a.py", "print(0)\n")] == [False]
    project.write("b.py", "")
    project.commit()
    monkeypatch.setattr(git, "_run", lambda *_: pytest.fail("git ran"))
    typed = file.violations(session, "a.py", "print(1)\nprint(0)\n")
    assert [each.is_new for each in typed] == [True, False]


def test_a_reload_is_compared_with_the_new_commit(project, guarded):
    session, file = guarded
    file.violations(session, "a.py", "print(0)\n")
    project.write("a.py", "print(1)\n")
    project.commit()
    assert [each.is_new for each in file.violations(session, "a.py", "print(1)\n")] == [False]


def test_a_new_match_is_kept_among_very_many_old_ones(project, guarded):
    session, file = guarded
    old = "".join(f"print({number})\n" for number in range(300))
    project.write("a.py", old)
    project.commit()
    shown = file.violations(session, "a.py", old + "print(total)\n")
    assert (len(shown), shown[-1].match.text, shown[-1].is_new) == (200, "print(total)", True)
