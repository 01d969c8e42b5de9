"""Leads from rules and from history, on real repositories."""

import pytest

from superclawd_ls.assistants.tools import TOOLS
from superclawd_ls.assistants.tools.base import Caller
from superclawd_ls.model.errors import InvalidInput, NotFound, Refused
from superclawd_ls.service.check import in_doubt
from superclawd_ls.service.core import Runtime
from superclawd_ls.service.forget import forget
from superclawd_ls.service.guards import guards_in_force
from superclawd_ls.service.leads import accept_lead, dismiss_lead, list_leads, overview
from superclawd_ls.service.memories import confirm
from superclawd_ls.service.transfer import import_files, undo_import
from support.gits import wrap_git
from support.lessons import ASSISTANT, learn, listed
from support.project import AUTH, Project, stored_bytes

SUBJECT = "Renew tokens earlier"
REASON = "The margin must be over a minute, because the provider's clock runs fast."


def explain(project, message=f"{SUBJECT}\n\n{REASON}"):
    project.write("src/auth.py", AUTH.replace("30", "90"))
    project.commit(message)


def leads(project, **options):
    return list_leads(project.session(), **options).leads


def places(lead):
    return [(each.path, each.start_line) for each in lead.anchors]


def test_an_explained_commit_is_a_lead_and_a_memory_only_once_accepted(project):
    explain(
        project,
        f"{SUBJECT} (#12)\n\n{REASON}\n\nFixes #3\nSigned-off-by: A <a@example.com>\n"
        "https://example.com/code/session_01",
    )
    project.write("src/cart.py", "ITEMS = []\n")
    project.commit("Add a cart")
    [lead] = leads(project)
    assert (lead.text, places(lead)) == (f"{SUBJECT}\n\n{REASON}", [("src/auth.py", 5)])
    assert listed(project.session()) == []

    memory = accept_lead(project.session(), lead.id[:6], "The clock runs fast.").memory
    assert (memory.text, memory.origin) == ("The clock runs fast.", "human")
    assert (places(memory), memory.source) == (places(lead), f"commit {lead.commit[:12]}")
    forget(project.session(), memory.id)
    assert leads(project) == []
    with pytest.raises(NotFound, match="already"):
        accept_lead(project.session(), lead.id)


def test_deciding_on_a_listed_lead_reads_no_other_commit(project, monkeypatch, tmp_path):
    explain(project)
    learn(project.session(), "Never run `yarn add`.")
    draft, lead = leads(project)
    project.commit("Later work")
    wrap_git(monkeypatch, tmp_path, 'case "$*" in *%B*HEAD*) exit 128;; esac')
    assert dismiss_lead(project.session(), draft.id[:6]).dismissed == draft.id
    assert places(accept_lead(project.session(), lead.id[:6]).memory) == places(lead)


def test_a_listed_lead_is_accepted_as_it_is_now(project):
    explain(project)
    [lead] = leads(project)
    project.write("src/auth.py", AUTH)
    with pytest.raises(NotFound):
        accept_lead(project.session(), lead.id)
    project.write("src/auth.py", "# Tokens\n" + AUTH.replace("30", "90"))
    project.git("commit", "--all", "--amend", "--no-edit")
    memory = accept_lead(project.session(), lead.id).memory
    assert memory.source == f"commit {project.git('rev-parse', 'HEAD')[:12]}"
    assert [each.end_line for each in memory.anchors] == [6]


def test_a_lead_follows_its_lines_and_goes_with_them(project):
    explain(project)
    project.git("mv", "src", "lib")
    project.write("lib/auth.py", "# Tokens\n" + AUTH.replace(" = 30", "=90"))
    assert places(*leads(project)) == [("lib/auth.py", 6)]
    project.write("lib/auth.py", AUTH)
    assert leads(project) == []


def test_a_revert_counts_only_with_a_reason(project):
    for reason in ("", "\n\nLogins timed out for everyone behind a proxy."):
        assert leads(project) == []
        project.write("src/auth.py", f"{AUTH}\nCACHE = TokenCache()\n")
        project.commit("Cache tokens")
        project.git("revert", "--no-edit", "HEAD")
        project.git("commit", "--amend", "-m", project.git("log", "-1", "--format=%B") + reason)
    [lead] = leads(project)
    assert lead.text == f'Revert "Cache tokens"{reason}'
    assert places(lead) == [("src/auth.py", None)]


def test_a_dismissed_lead_stays_away_after_a_rebase_and_in_another_worktree(project, tmp_path):
    explain(project)
    [lead] = leads(project)
    dismiss_lead(project.session(), lead.id)
    project.git("worktree", "add", "-b", "other", str(tmp_path / "other"), "HEAD^")
    other = Project(tmp_path / "other")
    other.commit("Unrelated")
    other.git("cherry-pick", "-x", lead.commit)
    assert leads(project) == leads(other) == []


def test_a_secret_in_a_message_is_never_shown_or_stored(project):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    explain(project, f"{SUBJECT}\n\n{REASON} Tried with {token}")
    [lead] = leads(project)
    assert token not in lead.text
    accept_lead(project.session(), lead.id)
    assert token.encode() not in stored_bytes()


def test_a_history_that_cannot_be_read_says_why(project, tmp_path, monkeypatch):
    def notice(root):
        found = list_leads(Project(root).session())
        assert found.leads == []
        return found.notice

    explain(project)
    project.git("clone", "--depth=1", project.root.as_uri(), str(tmp_path / "shallow"))
    project.git("init", str(tmp_path / "empty"))
    (tmp_path / "plain").mkdir()
    assert "git fetch --unshallow" in notice(tmp_path / "shallow")
    assert "no commits" in notice(tmp_path / "empty")
    assert "not in a git repository" in notice(tmp_path / "plain")
    monkeypatch.setenv("PATH", str(tmp_path / "plain"))
    assert "git is not installed" in notice(tmp_path / "plain")


def test_a_blobless_clone_fetches_nothing_and_anchors_to_the_file(project, tmp_path):
    explain(project)
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--filter=blob:none", project.root.as_uri(), str(tmp_path / "partial"))
    clone = Project(tmp_path / "partial")
    before = clone.git("count-objects", "-v")
    found = overview(clone.session())
    assert places(*found.leads) == [("src/auth.py", None)]
    assert "partial clone" in found.notice
    assert clone.git("count-objects", "-v") == before


def test_a_drafted_guard_is_in_force_only_once_a_person_accepts_it(project):
    rule = learn(project.session(), "Use `clock.now()` instead of `time.time()`.")
    [lead] = leads(project)
    assert (lead.memory, lead.matches, places(lead)) == (rule.id, 1, [("src/auth.py", 6)])
    for decide in (accept_lead, dismiss_lead):
        with pytest.raises(Refused):
            decide(project.session(ASSISTANT), lead.id)
    with pytest.raises(InvalidInput):
        accept_lead(project.session(), lead.id, "Other words")
    assert not guards_in_force(project.session())

    [guard] = accept_lead(project.session(), lead.id).memory.guards
    assert (guard.origin, guard.level, guard.language) == ("human", "warn", "python")
    assert leads(project) == []


def test_undoing_an_import_keeps_a_rule_whose_guard_was_accepted(project):
    project.write("AGENTS.md", "- Never run `yarn add`.\n- Keep functions short.\n")
    import_files(project.session(), [])
    [lead] = leads(project)
    accept_lead(project.session(), lead.id)
    undone = undo_import(project.session(), [])
    assert (undone.forgotten, undone.kept) == (1, 1)
    assert len(guards_in_force(project.session()).guards) == 1


def test_no_draft_for_what_a_linter_or_a_guard_has_seen_to(project):
    project.write("ruff.toml", 'lint.select = ["T20"]')
    guard = {"on": "command", "pattern": "yarn", "bad": "yarn"}
    learn(project.session(), "Never run `yarn add`.", guard=guard)
    for text in ("Never use `print()`.", "Never use `eval()`.", "Do not call `eval()`."):
        learn(project.session(), text)
    assert [lead.guard.pattern for lead in leads(project)] == ["eval($$$ARGS)"]


def test_a_draft_is_for_the_folder_of_its_rule_and_not_that_of_the_remedy(project):
    project.write("clock/now.py", "NOW = 0\n")
    project.write("AGENTS.md", "Never call `time.time()`. Use the helpers in `clock/`.")
    project.write("web/AGENTS.md", "Do not edit `dist/*`.")
    import_files(project.session(), [])
    drafted = {(lead.guard.pattern, lead.guard.globs) for lead in leads(project)}
    assert drafted == {("time.time($$$ARGS)", ()), ("web/dist/*", ())}


def test_a_lead_leaves_out_the_squashed_commits_that_only_tidied_up(project):
    explain(project, f"{SUBJECT}\n\n{REASON}\n\n* Add tests")
    assert [lead.text for lead in leads(project)] == [f"{SUBJECT}\n\n{REASON}"]


@pytest.mark.parametrize(
    ("subject", "worded"),
    [
        ("fix(auth): renew earlier", "Renew earlier"),
        ("Fix!: is_valid renews earlier", "is_valid renews earlier"),
        ("[BUG] SHOP-12: renew earlier", "Renew earlier"),
        (":bug: gh-4101: Renew earlier", "Renew earlier"),
        ('Revert "perf(auth): renew later"', 'Revert "Renew later"'),
        ("fix: renew\n\n* fix(auth): wait longer", "Renew\n\n* Wait longer"),
        ("Windows: renew earlier", "Windows: renew earlier"),
        ("UTF-8: renew earlier", "UTF-8: renew earlier"),
        ("Renew\n\nFix: wait longer", "Renew\n\nFix: wait longer"),
    ],
)
def test_a_lead_leaves_out_the_labels_of_a_commit_but_not_its_topic(project, subject, worded):
    explain(project, f"{subject}\n\n{REASON}")
    assert [lead.text for lead in leads(project)] == [f"{worded}\n\n{REASON}"]


def test_a_lead_leaves_out_the_form_of_a_pull_request(project):
    tested = "## Test plan\n\nRan it twice.\n\n## Notes\n- [x] Read the guide"
    explain(project, f"{SUBJECT}\n\nHello!\n\n## Summary\n{REASON}\n\n{tested}")
    assert [lead.text for lead in leads(project)] == [f"{SUBJECT}\n\n{REASON}"]


def test_a_rule_is_not_outdated_by_a_comment_or_an_example_that_went(project):
    rules = '- Mark copies with `//nolint:dupl`.\n- Set the model to use (e.g., "large-model-3").\n'
    project.write("AGENTS.md", rules)
    project.write("a.go", 'func a() { //nolint:dupl\n\tuse("large-model-3")\n}\n')
    project.commit()
    project.write("a.go", "//nolint:dupl\nfunc a() {\n}\n")
    project.commit()
    import_files(project.session(), [])
    assert overview(project.session()).outdated == []


def test_many_drafts_do_not_crowd_out_the_history(project):
    explain(project)
    learn(project.session(), "Use pnpm, not npm, yarn or bun.")
    found = list_leads(project.session(), 2)
    assert ([lead.source for lead in found.leads], found.more) == (["rule", "commit"], True)


def test_an_assistant_words_a_lead_and_it_is_its_own_capture(project):
    def call(**arguments):
        return TOOLS["learn"].call(Caller(Runtime(), project.root, None), arguments)

    explain(project)
    learn(project.session(), "Never run `yarn add`.")
    draft, lead = leads(project)
    listing = call()
    assert f"{lead.id} (commit {lead.commit[:7]}, today; src/auth.py:5)" in listing
    assert draft.id not in listing
    assert "anchored to src/auth.py:5" in call(accept=lead.id, text="The clock runs fast.")
    newest = project.session().store.memories.newest(project.session().scope())[0]
    assert (newest.text, newest.origin) == ("The clock runs fast.", "assistant")
    assert call() == "The history has no leads."


def test_the_overview_finds_rules_that_were_out_of_date_before_the_import(project):
    stale, aware = "Call `is_valid` before each request.", "We dropped `is_valid` for good."
    rules = project.write("AGENTS.md", f"{stale}\n")
    project.commit()
    project.write("src/auth.py", AUTH.replace("is_valid", "is_fresh"))
    project.commit("Name it better")
    project.write("AGENTS.md", f"{stale}\n\n# History\n\n{aware}\n")
    project.commit()
    import_files(project.session(), [rules])

    found = overview(project.session())
    [memory] = found.outdated
    assert (found.lessons, memory.text) == (2, stale)
    assert "renamed to `is_fresh`" in memory.doubt.reason
    assert len(in_doubt(project.session())) == 1
    confirm(project.session(), [memory.id])
    assert overview(project.session()).outdated == []


@pytest.mark.parametrize("names", [("AGENTS.md", "CLAUDE.md"), ("CLAUDE.md", "AGENTS.md")])
def test_a_rule_in_two_files_dates_from_its_older_copy(project, monkeypatch, names):
    rule = "Call `is_valid` before each request.\n"
    for year, path, text in (
        (2020, names[0], rule),
        (2021, "src/auth.py", AUTH.replace("is_valid", "is_fresh")),
        (2022, names[1], rule),
    ):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-01-01T00:00:00Z")
        project.write(path, text)
        project.commit()
    import_files(project.session(), [])
    assert [memory.text for memory in overview(project.session()).outdated] == [rule.strip()]


def test_rules_keep_their_basis_if_the_older_history_cannot_be_read(project, monkeypatch, tmp_path):
    rules = project.write("AGENTS.md", "Call `is_valid` before each request.\n")
    project.commit()
    project.write("src/auth.py", AUTH.replace("is_valid", "is_fresh"))
    project.commit()
    import_files(project.session(), [rules])
    warnings = []
    with monkeypatch.context() as patched:
        wrap_git(patched, tmp_path, 'case "$*" in *diff-tree*) exit 128;; esac')
        assert overview(project.session(warn=warnings.append)).outdated == []
    assert "not checked against older commits" in warnings[0]
    assert in_doubt(project.session()) == {}
