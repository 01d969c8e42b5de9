import subprocess

import pytest

from superclawd_ls.importers import rule_files
from superclawd_ls.importers.client_rules import loaded_by
from superclawd_ls.importers.includes import OpenedFile, UnreadableFile, open_files
from superclawd_ls.importers.lessons import read_lessons
from superclawd_ls.system.locations import locate

RULE = "Never push on Fridays.\n"


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    for variable in ("CLAUDE_CONFIG_DIR", "CODEX_HOME"):
        monkeypatch.delenv(variable, raising=False)
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)
    return tmp_path / "shop"


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def found(root):
    command = ["git", "ls-files", "-co", "--exclude-standard"]
    listed = subprocess.run(command, cwd=root, capture_output=True, text=True).stdout
    return rule_files.find_in_repository(root, listed.splitlines())


def entries(root, files=None):
    opened = (
        each for each in open_files(files or found(root), root) if isinstance(each, OpenedFile)
    )
    return [taught.entry for each in opened for taught in read_lessons(each, root)]


def test_every_kind_of_rule_file_is_found_even_if_git_ignores_it(root):
    wanted = [
        *("AGENTS.md", "CLAUDE.local.md", "GEMINI.md", ".cursorrules", ".claude/CLAUDE.md"),
        *(".claude/rules/a/b.md", "web/.cursor/rules/c.mdc", "web/CLAUDE.local.md"),
        *(".github/copilot-instructions.md", ".github/instructions/d.instructions.md"),
        *(".serena/memories/e.md", ".claude/agent-memory/reviewer/f.md", "web/app/AGENTS.md"),
    ]
    unwanted = [
        *("README.md", "docs/agents.md", "node_modules/x/AGENTS.md", "build/AGENTS.md"),
        *(".serena/memories/memory_maintenance.md", ".claude/commands/go.md", "MY-AGENTS.md"),
    ]
    write(root, dict.fromkeys(wanted + unwanted, RULE))
    write(root, {".gitignore": "*.local.md\n.claude/\n.cursor/rules\n.serena\nbuild\n"})
    assert sorted(file.name for file in found(root)) == sorted(wanted)


@pytest.mark.parametrize(
    ("name", "front", "globs"),
    [
        (".cursor/rules/a.mdc", "globs: *.py, **/*.{ts,tsx}", ["*.py", "**/*.{ts,tsx}"]),
        (".cursor/rules/a.mdc", 'description:\nglobs: ["a/*", "b/*"] # two', ["a/*", "b/*"]),
        (".cursor/rules/a.mdc", "globs: *.py\nalwaysApply: true", []),
        (".cursor/rules/a.mdc", "globs: **/*", []),
        ("web/.cursor/rules/a.mdc", "globs: *.ts,src/*", ["web/**/*.ts", "web/src/*"]),
        ("web/.cursor/rules/a.mdc", "alwaysApply: true", ["web/**"]),
        (".claude/rules/a.md", "paths:\n  - '*.md'\n  - \"src/**\"", ["/*.md", "src/**"]),
        (".claude/rules/a.md", "globs: x/*\npaths:\n- a/*\n- '!a/b'", ["a/* !a/b"]),
        (".claude/rules/a.md", "paths: ['!gen/**']", ["** !gen/**"]),
        (".kiro/steering/a.md", "inclusion: fileMatch\nfileMatchPattern: 'ui/*'", ["ui/*"]),
        (".kiro/steering/a.md", "fileMatchPattern: ['a/*', 'b/*']", ["a/*", "b/*"]),
        (".windsurf/rules/a.md", "trigger: glob\nglobs: *.js, ui/*", ["*.js", "ui/*"]),
        (".windsurf/rules/a.md", "trigger: always_on\nglobs: *.js", []),
        (".clinerules/a.md", "author: me\n---\n\n---\npaths:\n  - ui/**", ["ui/**"]),
        (".gemini/GEMINI.md", "", []),
        (".claude/rules/a.md", "paths: [\n  'a/*',\n  'b/*'\n]", ["a/*", "b/*"]),
        (".github/instructions/a.instructions.md", "applyTo: '**.cs, a\\b'", ["**/*.cs", "a/b"]),
        ("app/[id]/AGENTS.md", "", [r"app/\[id\]/**"]),
        (".claude/CLAUDE.md", "", []),
    ],
)
def test_globs_and_folders_become_anchors(root, name, front, globs):
    write(root, {name: f"---\n{front}\n---\n{RULE}"})
    (entry,) = entries(root)
    assert [anchor.glob for anchor in entry.anchors] == globs
    assert entry.text == RULE.strip()
    assert entry.source == f"{name}:{front.count(chr(10)) + 4}"


def test_front_matter_may_lack_its_first_line_but_prose_is_not_front_matter(root):
    write(root, {".cursorrules": f"applyTo: a/*\n---\n{RULE}", "AGENTS.md": f"---\n{RULE}\n---\n"})
    scoped, plain = entries(root)
    assert (scoped.anchors[0].glob, scoped.text, plain.text) == ("a/*", RULE.strip(), RULE.strip())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(root, encoding, ending):
    text = "---\nglobs: *.py\n---\n# Café\n\n- Use “smart” quotes.\n- Never guess.\n"
    write(root, {".cursorrules": text})
    clean = entries(root)
    (root / ".cursorrules").write_bytes(text.replace("\n", ending).encode(encoding))
    assert len(clean) == 2
    assert entries(root) == clean


def test_includes_are_followed_once_for_four_hops_and_inherit_the_folder(root):
    chain = {f"docs/{n}.md": f"Never do {n}.\n\n@{n + 1}.md\n@1.md" for n in range(1, 7)}
    mentions = "Ask @alice, see @../docs/1.md. Not `@../a.md` or @../b.json\n```\n@../a.md\n```"
    write(root, {"web/CLAUDE.md": mentions, "a.md": RULE, "b.json": "{}", **chain})
    _, *included = entries(root)
    assert [entry.text for entry in included] == [f"Never do {n}." for n in range(1, 5)]
    assert {entry.anchors[0].glob for entry in included} == {"web/**"}


def test_a_link_and_its_target_are_one_file(root):
    write(root, {"AGENTS.md": RULE, "CLAUDE.local.md": "@AGENTS.md"})
    (root / "CLAUDE.md").symlink_to("AGENTS.md")
    assert [(entry.source, entry.tier) for entry in entries(root)] == [("AGENTS.md:1", None)]


def test_nothing_outside_the_repository_is_read(root):
    outside = root.parent / "home"
    write(outside, {"secret.md": RULE, "rules/a.md": RULE})
    includes = f"@../home/secret.md\n@~/secret.md\n@{outside}/secret.md\n@out/secret.md\n"
    write(root, {"CLAUDE.md": includes, ".claude/settings.json": "{}"})
    (root / "out").symlink_to(outside)
    (root / "AGENTS.md").symlink_to(outside / "secret.md")
    (root / ".cursorrules").symlink_to(root / ".git" / "config")
    (root / ".claude" / "rules").symlink_to(outside / "rules")
    assert entries(root) == []
    unread = [each for each in open_files(found(root), root) if isinstance(each, UnreadableFile)]
    assert ("AGENTS.md", "it leads outside the repository", True) in unread


def test_personal_files_are_private(root):
    write(root, {"CLAUDE.local.md": "@mine.md", "mine.md": RULE})
    write(root.parent / "home", {".claude/CLAUDE.md": "Answer briefly."})
    assert [entry.tier for entry in entries(root)] == ["private"]
    (own,) = entries(root, rule_files.find_in_home(root))
    assert (own.tier, own.kind, own.source) == ("private", "preference", "~/.claude/CLAUDE.md:1")


def test_a_lesson_about_its_own_file_names_that_file(root):
    rules = "- Always trust these instructions first.\n- `gen.py` is built: never edit this file."
    write(root, {".claude/CLAUDE.md": rules})
    own, other = entries(root)
    assert own.text == ".claude/CLAUDE.md:\nAlways trust these instructions first."
    assert own.title == "CLAUDE.md > Always trust these instructions first"
    assert other.text == "`gen.py` is built: never edit this file."


def test_a_file_without_a_telling_name_is_headed_by_the_start_of_its_description(root):
    front = "description: How to write and maintain a rule, so that assistants can follow each one"
    write(root, {".cursor/rules/rules.mdc": f"---\n{front}\n---\nGive an example."})
    (entry,) = entries(root)
    assert entry.text == "How to write and maintain a rule:\nGive an example."


def test_a_serena_note_is_headed_by_its_topic(root):
    write(root, {".serena/memories/release_steps.md": RULE})
    assert entries(root)[0].text == f"Release steps:\n{RULE.strip()}"


def test_auto_memory_named_by_a_slug_is_titled_by_its_description(root):
    note = "---\nname: feedback_tests\ndescription: Test on a real database\n---\nMocks hid a bug."
    write(rule_files.auto_memory_folder(root), {"feedback_tests.md": note})
    [entry] = entries(root, rule_files.find_in_home(root))
    assert entry.title == "Test on a real database"


def test_auto_memory_maps_types_to_kinds(root):
    notes = {
        "MEMORY.md": "# Memory\n- [Terse](terse.md) — short answers\n- The VPN is needed for CI.",
        "terse.md": "---\nname: Style: terse\ndescription: Short answers\ntype: feedback\n---\n"
        "No summaries.\n\n**Why:** they are skipped.",
        "freeze.md": '---\nname: ""\nmetadata:\n  type: project\n  modified: 2026-03-01T00:00:00Z\n'
        "---\nMerges freeze on Thursday.",
    }
    write(rule_files.auto_memory_folder(root), notes)
    read = {entry.text: entry for entry in entries(root, rule_files.find_in_home(root))}
    terse = read.pop("Short answers\n\nNo summaries.\n\n**Why:** they are skipped.")
    freeze = read.pop("Merges freeze on Thursday.")
    assert (terse.tier, terse.kind, terse.title) == ("private", "preference", "Style: terse")
    assert (freeze.tier, freeze.origin, freeze.created_at) == ("private", "assistant", 1772323200)
    assert list(read) == ["Memory:\nThe VPN is needed for CI."]


def test_what_each_client_loads_by_itself(root):
    names = ["AGENTS.md", "web/AGENTS.md", "docs/a.md", ".claude/rules/b.md", ".cursorrules"]
    write(root, dict.fromkeys(names, RULE))

    def loaded(client, directory=root):
        return sorted(loaded_by(client, locate(root), directory, names))

    assert loaded("claude") == [".claude/rules/b.md", "AGENTS.md", "web/AGENTS.md"]
    assert loaded("codex") == ["AGENTS.md"]
    assert loaded("codex", root / "web") == ["AGENTS.md", "web/AGENTS.md"]
    assert loaded("cursor") == [".cursorrules", "AGENTS.md", "web/AGENTS.md"]
    assert loaded("gemini") == loaded("unknown") == []
    write(root, {"CLAUDE.md": "See @docs/a.md", "AGENTS.override.md": RULE})
    write(root, {".gemini/settings.json": '{"context": {"fileName": ["AGENTS.md"]}}'})
    assert loaded("claude") == [".claude/rules/b.md", "docs/a.md"]
    assert loaded("codex") == []
    assert loaded("gemini") == ["AGENTS.md", "web/AGENTS.md"]
