"""What a first import makes of each tool's files: which are found, their anchors, who gets them."""

import time

import pytest

from superclawd_ls.model import decay
from superclawd_ls.service.core.lookup import find
from superclawd_ls.service.memories.edits import Changes, edit
from superclawd_ls.service.retrieval.for_file import notes_for
from superclawd_ls.service.retrieval.for_prompt import for_prompt
from superclawd_ls.service.retrieval.for_start import for_start
from superclawd_ls.service.transfer import follow_edits, import_files, undo_import
from superclawd_ls.store.reviews import unseen_keys
from support.project import Project

CENTS = "Store money as integer cents."
UTC = "Keep every timestamp in UTC."


def records(project):
    session = project.session()
    follow_edits(session)
    return list(session.store.memories.stream(session.scope()))


def imported(project, files):
    for name, text in files.items():
        project.write(name, text)
    project.commit()
    import_files(project.session(), [])
    return records(project)


def test_each_tools_files_are_found(project):
    names = [
        *(".kiro/steering/tech.md", ".junie/guidelines.md", ".clinerules/style.txt", "Agents.md"),
        *("ui/.clinerules", "memory-bank/systemPatterns.md", ".windsurf/rules/a.md", ".roorules"),
        *(".windsurfrules", ".roo/rules/a.md", ".amazonq/rules/a.md", ".continue/rules/a.md"),
    ]
    others = [".kiro/specs/a/design.md", ".clinerules/workflows/a.md", "udev/99.rules"]
    files = {name: f"Never skip check {at}." for at, name in enumerate(names + others)}
    assert {each.source for each in imported(project, files)} == {f"{name}:1" for name in names}


def test_a_symlink_checked_out_as_text_is_followed_and_colours_are_stripped(project):
    files = {"CLAUDE.md": "docs/rules.md", "docs/rules.md": f"\x1b[1;31m{CENTS}\x1b[0m"}
    assert [(each.text, each.source) for each in imported(project, files)] == [
        (CENTS, "docs/rules.md:1")
    ]


def test_documents_are_offered_and_a_decision_is_one_lesson(project):
    record = "# 2. Queue\n\n## Status\n\n{}\n\n## Context\n\nMail is slow.\n\n## Decision\n\n{}\n"
    files = {
        "CONTRIBUTING.md": UTC,
        "docs/adr/README.md": "Copy the template.",
        "docs/adr/0001-cron.md": record.format("Superseded by 2", "Use cron."),
        "docs/adr/0002-queue.md": record.format("Accepted\n\nSupersedes 1", "Send mail later."),
    }
    assert imported(project, files) == []
    assert "superclawd import CONTRIBUTING.md docs/adr\n" in project.run("import").stdout
    import_files(project.session(), [project.root / "docs/adr"])
    (decision,) = records(project)
    assert (decision.kind, decision.title) == ("decision", "Queue: Send mail later")
    assert "Mail is slow." in decision.text
    assert import_files(project.session(), []).offered == ["CONTRIBUTING.md"]
    project.write("docs/adr/0002-queue.md", record.format("Deprecated", "Send mail later."))
    assert records(project) == []


def test_a_lesson_is_anchored_to_what_it_is_about(project):
    anchors = {
        "Never call reset: it deletes what `.gitignore` lists.": [],
        "Never list build output in `.gitignore` twice.": [(".gitignore", None)],
        "Code in `app/transfer/` must stream.": [("app/transfer/**", None)],
        "Never import from `app/**/*.py` in scripts.": [("app/**/*.py", None)],
        "Keep the rate at `billing.py:2` in step with the law.": [("app/transfer/billing.py", 2)],
        "Never write to `build/` or `*.lock`.": [],
    }
    files = {".gitignore": "build/\n", "app/transfer/billing.py": "A = 1\nRATE = 19\n"}
    rules = "".join(f"- {text}\n" for text in anchors)
    for found in (imported(project, files | {"AGENTS.md": rules}), None):
        if found is None:  # reading the file again keeps them
            import_files(project.session(), [])
        places = {
            r.text: [(p.path or p.glob, p.start_line) for p in r.pins] for r in records(project)
        }
        assert places == anchors


def test_a_glob_means_what_its_author_meant(project):
    rule = "---\npaths: {}\n---\n{}"
    paths = ["a.ts", "a.test.ts", "out/a.ts", "app/[id]/page.js", "app/d/page.js"]
    files = dict.fromkeys(paths, "let a\n") | {
        ".gitignore": "out/\n",
        ".claude/rules/a.md": rule.format('["**/*.ts", "!**/*.test.ts"]', "Avoid any."),
        ".claude/rules/b.md": rule.format("app/[id]/**", "Check the id."),
        ".claude/rules/c.md": rule.format("out/**", "Never edit it."),
    }
    imported(project, files)
    shown = [[note.memory.text for note in notes_for(project.session(), path)] for path in paths]
    assert shown == [["Avoid any."], [], ["Never edit it."], ["Check the id."], []]


@pytest.mark.parametrize(
    ("name", "front", "at_start", "with_prompt"),
    [
        (".cursor/rules/a.mdc", "description:\nglobs:\nalwaysApply: false", False, False),
        (".cursor/rules/a.mdc", "description: Money\nalwaysApply: false", False, True),
        (".cursor/rules/a.mdc", "alwaysApply: true", True, True),
        (".github/instructions/a.instructions.md", "applyTo: '**'\nexcludeAgent: x", False, False),
        (".kiro/steering/a.md", "inclusion: manual", False, False),
        (".windsurf/rules/a.md", "trigger: manual", False, False),
    ],
)
def test_a_manual_rule_is_never_sent_unasked(project, name, front, at_start, with_prompt):
    imported(project, {name: f"---\n{front}\n---\n{CENTS}"})
    session = project.session()
    assert bool(for_start(session, [], ()).learned) == at_start
    assert bool(for_prompt(session, "store money as integer cents", None).lessons) == with_prompt


def test_a_derived_title_follows_the_text_and_a_chosen_one_stays(project):
    def rules(*lessons):
        return "## Data\n" + "".join(f"- {each}\n" for each in lessons)

    cents, utc = imported(project, {"AGENTS.md": rules(CENTS, UTC)})
    edit(project.session(), utc.id, Changes(title="Clocks"))
    project.write(
        "AGENTS.md", rules("Store money as integer pence.", "Keep every timestamp in GMT.")
    )
    assert [each.title for each in records(project)] == [
        "Data: Store money as integer pence",
        "Clocks",
    ]
    for words in ("Use decimals", "Use fractions"):
        changes = Changes(text=f"Data:\n{words}.")
        assert edit(project.session(), cents.id, changes).memory.title == f"Data: {words}"
    assert edit(project.session(), utc.id, Changes(text="Use TAI.")).memory.title == "Clocks"


def test_a_tracked_rule_has_one_id_in_every_clone(project, tmp_path, monkeypatch):
    def in_new_clone(name):
        project.git("clone", "--quiet", "--depth=1", project.root.as_uri(), str(tmp_path / name))
        with monkeypatch.context() as elsewhere:
            elsewhere.setenv("SUPERCLAWD_HOME", str(tmp_path / f"{name}-home"))
            import_files((clone := Project(tmp_path / name)).session(), [])
            return records(clone)[0]

    (rule,) = imported(project, {"AGENTS.md": CENTS})
    assert (in_new_clone("first").id, rule.author) == (rule.id, "AGENTS.md")
    session = project.session()
    assert unseen_keys(session.store, session.scope(), session.repository.id, session.author) == []

    (reworded,) = imported(project, {"AGENTS.md": "Store all money as integer cents."})
    assert find(project.session(), in_new_clone("second").id).id == reworded.id == rule.id

    other = Project.create(tmp_path / "other")
    other.git("remote", "add", "origin", "https://example.com/other.git")
    project.git("remote", "add", "origin", "https://example.com/shop.git")
    (same,) = imported(other, {"AGENTS.md": CENTS})
    assert find(other.session(), rule.id).key == same.key != rule.key


def test_an_assistants_note_lasts_as_long_as_its_file(project, tmp_path, monkeypatch):
    folder = tmp_path / "notes"
    folder.mkdir()
    (folder / "MEMORY.md").write_text(f"- {CENTS}\n- {UTC}\n")
    import_files(project.session(), [folder])
    later = time.time() + 2 * decay.LIFETIME_DAYS * decay.DAY
    monkeypatch.setattr(time, "time", lambda: later)
    cents, utc = records(project)
    assert (cents.origin, decay.days_left(cents, later)) == ("assistant", None)
    edit(project.session(), utc.id, Changes(tags=("time",)))
    undo_import(project.session(), [folder])
    (kept,) = records(project)
    assert project.session().store.memories.next_expiry(later) == decay.expires_at(kept) > later


def test_a_long_description_does_not_open_every_lesson(project):
    about = "Rules for everyone who writes or reviews code that charges or refunds a customer"
    rule = f"---\ndescription: {about}\n---\n{CENTS}"
    (lesson,) = imported(project, {".cursor/rules/billing-rules.mdc": rule})
    assert lesson.text == f"Billing:\n{CENTS}"
