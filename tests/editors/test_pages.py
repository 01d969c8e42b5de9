"""A memory as a page of Markdown."""

import time

import pytest
from hypothesis import given, strategies as st

from superclawd_ls.model.errors import Conflict, InvalidInput
from superclawd_ls.presentation import page
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.memories.lifecycle import retire, set_locked
from superclawd_ls.service.memories.reads import history
from superclawd_ls.service.review.pages import read_page, write_page
from support.lessons import learn
from support.manual import example
from support.project import AUTH
from support.shop import CHANGED_AUTH


class Opened:
    def __init__(self, session, **fields):
        self.session = session
        self.id = learn(session, "First.", **fields).id
        self.base = read_page(session, self.id).text

    def save(self, text):
        write_page(self.session, self.id, text, self.base)
        return find(self.session, self.id)

    def type(self, text, sitting="one"):
        """Save a new text from an up-to-date page, as auto-save does."""
        base = read_page(self.session, self.id).text
        typed = base.partition("\n---\n")[0] + f"\n---\n\n{text}\n"
        return write_page(self.session, self.id, typed, base, sitting)

    def past_texts(self):
        return [step.text for step in history(self.session, self.id).history if step.text]


@pytest.fixture
def opened(project):
    return Opened(project.session(), tags=("a,b",))


@given(st.text("-#: \nab`\f\u2028", min_size=1).map(str.strip), st.text("-#: ab'[").map(str.strip))
def test_any_text_and_title_come_back_as_they_were(text, title):
    fields = {
        "title": title,
        "kind": "fact",
        "tier": "repo",
        "agent": "x",
        "tags": "",
        "until": "",
        "text": text,
    }
    assert page.parse(page.render(fields, ["a\n---\nb"])) == fields


def test_a_stale_memorys_page_shows_the_change_and_a_new_text_leaves_it_stale(project):
    memory = project.remember("Mind the margin", "--file", "src/auth.py:4-6")["id"]
    project.write("src/auth.py", CHANGED_AUTH)
    session = project.session()
    text = read_page(session, memory).text
    assert "# -    margin = 30\n# +    margin = 5\n" in text
    assert "has changed" in write_page(session, memory, text.replace("fact", "gotcha"), text).text
    assert write_page(session, memory, text.replace("Mind", "Keep"), text).needs_confirming
    assert find(session, memory).text == "Keep the margin"


def test_a_change_in_code_with_tabs_is_shown_with_spaces(project):
    project.write("src/auth.py", AUTH.replace("    ", "\t"))
    memory = project.remember("Mind the margin", "--file", "src/auth.py:4-6")["id"]
    project.write("src/auth.py", CHANGED_AUTH.replace("    ", "\t"))
    assert "# +    margin = 5\n" in read_page(project.session(), memory).text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_saving_an_untouched_page_changes_nothing(opened, line_end):
    before = find(opened.session, opened.id)
    assert opened.save("\ufeff" + opened.base.replace("\n", line_end)) == before


def test_the_documented_page_sets_every_field(opened):
    saved = opened.save(example("editors.md", "kind: gotcha"))
    assert (saved.title, saved.kind) == ("Keep the 30-second margin", "gotcha")
    assert (saved.tags, saved.text[:14]) == (("auth", "clocks"), "The provider's")


def test_without_a_header_only_the_text_changes(opened):
    saved = opened.save("Only: text")
    assert (saved.text, saved.tags) == ("Only: text", ("a,b",))


def test_it_moves_to_an_agent(opened):
    saved = opened.save(opened.base.replace("tier: repo", "tier: agent\nagent: reviewer"))
    assert (saved.tier, saved.agent) == ("agent", "reviewer")


def test_changes_to_other_fields_are_kept(opened):
    edit(opened.session, opened.id, Changes(kind="gotcha"))
    set_locked(opened.session, opened.id, True)
    saved = opened.save(opened.base.replace("First.", "Second."))
    assert (saved.text, saved.kind, saved.locked) == ("Second.", "gotcha", True)


def test_the_same_field_changed_twice_is_a_conflict_unless_both_agree(opened):
    edit(opened.session, opened.id, Changes(text="Theirs."))
    with pytest.raises(Conflict, match="text changed"):
        opened.save(opened.base.replace("First.", "Mine."))
    assert opened.save(opened.base.replace("First.", "Theirs.")).text == "Theirs."


def test_with_no_base_nothing_is_overwritten(opened):
    with pytest.raises(Conflict):
        write_page(opened.session, opened.id, opened.base.replace("First.", "Mine."), "")


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("kind: fact", "kind: fcat", "the kind is one of"),
        ("kind: fact", "colour: red", "cannot hold 'colour: red'"),
        ("kind: fact", "tier: team", "gives the tier twice"),
        ("tier: repo", "tier: agent", "needs the name of an agent"),
        ("tier: repo", "tier: repo\nagent: reviewer", "only for the agent tier"),
        ("\n---\n", "\n", "needs a closing"),
        ("First.", "", "the text is empty"),
        ("---\ntitle", "x---\ntitle", "header would become part of the text"),
        ("---\ntitle", "title", "header would become part of the text"),
        ("---\ntitle", "Oops\n---\ntitle", "header would become part of the text"),
        ("---\n", "", "header would become part of the text"),
        ("tier: repo\n", "tier: repo\n---\n", "header would become part of the text"),
    ],
)
def test_a_bad_page_is_refused_with_the_cause(opened, old, new, complaint):
    with pytest.raises(InvalidInput, match=complaint):
        opened.save(opened.base.replace(old, new))
    assert find(opened.session, opened.id).revision == 1


def test_a_blank_line_at_the_edge_of_a_range_is_no_part_of_the_change(project):
    memory = project.remember("Mind the margin", "--file", "src/auth.py:4-7")["id"]
    project.write("src/auth.py", CHANGED_AUTH)
    lines = read_page(project.session(), memory).text.splitlines()
    assert [line for line in lines if line.startswith("# -")] == ["# -    margin = 30"]


def test_a_broken_header_is_refused_without_a_base_too(opened):
    with pytest.raises(InvalidInput, match="header would become"):
        write_page(opened.session, opened.id, f"x{opened.base}", "")


def test_a_text_may_quote_the_header(opened):
    assert opened.save(f"{opened.base}kind: fact\n").text == "First.\nkind: fact"


def test_deleting_the_title_and_tags_lines_clears_them(project):
    opened = Opened(project.session(), title="Named", tags=("a",))
    saved = opened.save(opened.base.replace("title: Named\n", "").replace("tags: a\n", ""))
    assert (saved.title, saved.tags) == (None, ())


@pytest.mark.parametrize("state", ["superseded", "retired"])
def test_leaving_recall_meanwhile_is_a_conflict_and_a_later_save_says_so(opened, state):
    if state == "retired":
        retire(opened.session, opened.id)
    else:
        learn(opened.session, "The correction.", supersedes=opened.id)
    with pytest.raises(Conflict, match=f"was {state} since"):
        opened.save(opened.base.replace("First.", "Mine."))
    saved = opened.type("Mine.")
    assert saved.notice.startswith(f"It is {state}")
    assert ("#   The correction." in saved.text) == (state == "superseded")


def test_one_sitting_is_one_step_in_the_history(opened, monkeypatch):
    for text in ("S", "Sec", "Second."):
        opened.type(text)
    assert opened.past_texts() == ["First.", "Second."]

    opened.type("Another page.", sitting="two")
    edit(opened.session, opened.id, Changes(text="Someone else."))
    opened.type("After them.", sitting="two")
    monkeypatch.setattr(time, "time", lambda now=time.time: now() + 3600)
    opened.type("An hour later.", sitting="two")
    assert opened.past_texts()[2:] == [
        *("Another page.", "Someone else.", "After them.", "An hour later.")
    ]


@pytest.mark.parametrize("second_sitting", ["one", "two"])
@pytest.mark.parametrize("typed_at_first", [8, None])
def test_a_secret_typed_in_two_goes_leaves_every_file(opened, second_sitting, typed_at_first):
    password, store = "Zq7" + "wmvk" * 3, opened.session.store
    opened.type(f"Use postgres://app:{password[:typed_at_first]}")
    with store.backups.lock():
        store.back_up()
    assert opened.type(f"Use postgres://app:{password}@db/shop", second_sitting).redactions == 1
    assert opened.past_texts()[0] == "First."
    files = [file for file in store.path.parent.rglob("*") if file.is_file()]
    assert [file for file in files if password[:8].encode() in file.read_bytes()] == []
    assert b"@db/shop" in store.backups.newest_first()[0].path.read_bytes()


@pytest.mark.parametrize(
    ("new", "earlier"),
    [
        ("The door code is [REDACTED]", "The door code is [REDACTED]"),
        ("The door code is " + "ghp_" + "a1B2" * 9, "The door code is open sesame"),
    ],
    ids=["taken out by hand", "replaced by a secret"],
)
def test_only_what_is_a_secret_leaves_the_history(opened, new, earlier):
    for text in ("The door code is open sesame", new):
        edit(opened.session, opened.id, Changes(text=text))
    assert opened.past_texts()[1] == earlier
