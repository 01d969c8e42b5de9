"""Changing a saved guard from an editor."""

import pytest

from superclawd_ls.lsp.client import ServerError
from support.plugin import Plugin
from support.shop import stored

LESSON = "Log, do not print"
GUARD = {"on": "code", "language": "python", "pattern": "print($A)", "bad": "print(x)"}


@pytest.fixture
def editor(project):
    project.write("src/jobs.py", "print(1)\n")
    project.write("tools/report.py", "print(2)\n")
    project.commit()
    with project.server(initializationOptions={"showsOutcomes": True}) as client:
        plugin = Plugin(client)
        plugin.ask("capture", text=LESSON, guard=GUARD)
        yield plugin


def guard_of(project):
    (guard,) = stored(project, LESSON).guards
    return guard


def offered(client, file, trigger=1):
    client.open(file)
    at = {"line": 0, "character": 2}
    params = {"textDocument": {"uri": file.as_uri()}, "range": {"start": at, "end": at}}
    params["context"] = {"diagnostics": [], "triggerKind": trigger}
    return {each["title"]: each for each in client.request("textDocument/codeAction", params)}


def test_a_guard_is_narrowed_from_its_match(editor, project):
    actions = offered(editor.client, project.root / "tools/report.py")
    assert f"Edit memory: {LESSON}" in actions
    (call,) = actions["Adjust the guard: print($A)"]["command"]["arguments"]

    done = editor.answer(editor.ask("act", **call), "globs", "src/**")

    assert done["message"] == "Adjusted the guard. It matches 1 place in this checkout now."
    assert guard_of(project).globs == ("src/**",)


def test_a_new_level_or_an_emptied_field_leaves_it_the_same_guard(editor, project):
    ids = [guard_of(project).id]
    editor.act("adjust", "level", "block", ids=ids)
    editor.act("adjust", "fix", "log($A)", ids=ids)
    assert editor.act("adjust", "fix", ids=ids)["question"]["value"] == "log($A)"
    editor.act("adjust", "fix", "", ids=ids)
    guard = guard_of(project)
    assert ([guard.id], guard.level, guard.fix) == (ids, "block", None)


def test_a_pattern_that_misses_its_example_leaves_the_guard_as_it_was(editor, project):
    before = guard_of(project)
    with pytest.raises(ServerError, match="match"):
        editor.act("adjust", "pattern", "pprint($A)", ids=[before.id])
    assert guard_of(project) == before


def test_adjusting_is_not_offered_unasked_or_without_a_plugin(editor, project):
    file, fixes = project.root / "src/jobs.py", ["Allow it here, with a comment"]
    assert [*offered(editor.client, file, trigger=2)] == fixes
    with project.server() as plain:
        assert [*offered(plain, file)] == [*fixes, "Remember this line"]
