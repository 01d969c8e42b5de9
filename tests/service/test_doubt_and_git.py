"""When doubt runs git: never for a hover or a keystroke, and for a hook only after a change."""

import pytest

from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.pins import Target
from superclawd_ls.service.assistants import surface_prompt
from superclawd_ls.service.check import doubted, follow_doubts
from superclawd_ls.service.core import presenter
from superclawd_ls.service.retrieval import for_file
from superclawd_ls.service.retrieval.for_symbol import Cursor, for_symbol_at
from superclawd_ls.system import git
from support.lessons import learn
from support.project import AUTH

PATH = "src/auth.py"
LIMITS = "def seat_limit(plan):\n    return 5\n"


@pytest.fixture
def git_calls(project, monkeypatch):
    project.write("src/limits.py", LIMITS)
    project.commit()
    calls, run = [], git._run

    def counted(directory, arguments, *rest, **options):
        calls.append(tuple(arguments))
        return run(directory, arguments, *rest, **options)

    monkeypatch.setattr(git, "_run", counted)
    return calls


def test_a_server_asks_only_about_a_new_lesson_until_the_code_changes(project, monkeypatch):
    project.write("src/limits.py", LIMITS)
    project.commit()
    session, asked = project.session(), []
    learn(session, "Respect `seat_limit`")
    project.write("src/limits.py", "")
    project.commit()
    assert follow_doubts(session)

    def noted(session, records, *rest, **options):
        asked.append([record.text for record in records])
        return presenter.ask_git(session, records, *rest, **options)

    monkeypatch.setattr(doubted, "ask_git", noted)
    learn(session, "Call `is_valid` first")
    assert not follow_doubts(session)
    project.write(PATH, "")
    project.commit()
    assert follow_doubts(session)
    assert asked == [["Call `is_valid` first"], ["Respect `seat_limit`", "Call `is_valid` first"]]


def test_doubt_adds_no_git_call_to_a_keystroke_or_a_hover(project, git_calls, monkeypatch):
    learn(project.session(), "Allow for drift", targets=(Target(path=PATH, symbol="is_valid"),))
    learn(project.session(), "`is_valid` must respect `seat_limit`")
    project.write("src/limits.py", "")
    project.commit()
    follow_doubts(project.session())

    def type_and_hover():
        session, notes = project.session(), []
        git_calls.clear()
        for margin in ("6", "60"):
            text = AUTH.replace("30", margin)
            notes = for_file.notes_for(session, PATH, text)
            notes += for_symbol_at(session, PATH, text, Cursor(4, "def is_valid(token):", 6))
        return {note.memory.doubt for note in notes}, list(git_calls)

    doubts, with_doubt = type_and_hover()
    assert {doubt.reason[:17] for doubt in doubts} == {"`30` became `60`", "`seat_limit` was "}
    for module in (presenter, for_file):
        monkeypatch.setattr(module, "doubt_of", lambda *_: None)
        monkeypatch.setattr(module, "last_inquiries", lambda *_: {})
    assert type_and_hover() == ({None}, with_doubt)


def test_a_hook_asks_git_only_when_a_name_has_left_its_file(project, git_calls):
    learn(project.session(), "Billing must respect `seat_limit`, unlike `stripe_quota`")

    def sent():
        session = project.session()
        git_calls.clear()
        prompt = "Must billing respect seat_limit?"
        [hit] = surface_prompt(session, prompt, Conversation(None, "claude")).results
        return hit.memory.doubt and hit.memory.doubt.reason, bool(git_calls)

    assert sent() == (None, True)
    assert sent() == (None, False)
    project.write("src/limits.py", LIMITS.replace("5", "6"))
    project.commit()
    assert sent() == (None, False)
    project.write("src/limits.py", "")
    project.commit("Lift the cap")
    reason, _ = sent()
    assert reason.endswith("Lift the cap")
    assert sent() == (reason, False)
