"""Places for memories without an anchor."""

import pytest

from superclawd_ls.code.mentions import name_at, names_symbol
from superclawd_ls.model.pins import Target
from superclawd_ls.service.retrieval.for_editor import show
from superclawd_ls.service.retrieval.for_symbol import related_to_file
from support.lessons import UNRELATED, learn
from support.project import AUTH

PATH = "src/auth.py"


@pytest.mark.parametrize(
    ("text", "name", "expected"),
    [
        ("parse_config reads the environment too.", "parse_config", True),
        ("Never construct RetryPolicy twice", "http.RetryPolicy", True),
        ("Session.refresh needs the lock", "session.refresh", True),
        ("Call `reconcile` last", "reconcile", True),
        ("reconcile() is slow", "Ledger.reconcile", True),
        ("We reconcile the books monthly", "reconcile", False),
        ("Refresh the page, then `refresh`", "Session.refresh", False),
        ("Use `data` or `config`", "config", False),
        ("Every __init__ calls super", "A.__init__", False),
        ("We host on GitHub", "GitHub", False),
        ("parse_config_file is another", "parse_config", False),
        ("See parse_config.py", "parse_config", False),
    ],
)
def test_only_a_distinctive_name_is_a_mention(text, name, expected):
    assert names_symbol(text, name) is expected


def test_the_name_at_a_column():
    line = "x = app.session.refresh(a)"
    names = [name_at(line, column) for column in (0, 1, 4, 16, 24)]
    assert names == ["x", None, "app", "session.refresh", "a"]


@pytest.mark.parametrize(
    ("text", "guess"),
    [
        ("Renewing through the provider must hold the lock", ["probably about refresh"]),
        ("The margin before expiry covers clock drift", []),
        ("The margin is subtracted from when it expires", ["probably about is_valid"]),
        ("Keep this file free of framework imports", []),
        ("Tokens are opaque", []),
    ],
)
def test_a_note_on_a_file_is_placed_only_when_one_symbol_clearly_wins(project, text, guess):
    learn(project.session(), text, targets=(Target(path=PATH),))
    (hit,) = show(project.session(), PATH).results
    assert list(hit.why) == ["anchored to the file", *guess]


def test_show_has_the_memories_that_name_what_the_file_defines(project):
    learn(project.session(), "is_valid lies for revoked tokens")
    learn(project.session(), "Always refresh the page")
    assert [hit.why for hit in show(project.session(), PATH).results] == [("names is_valid",)]


def test_the_few_that_are_close_in_meaning(project, model):
    session, close = project.session(), "An expired auth token is renewed by the session provider."
    for text in (*UNRELATED, close):
        learn(session, text)
    assert [note.memory.text for note in related_to_file(session, PATH, AUTH, ())] == [close]
