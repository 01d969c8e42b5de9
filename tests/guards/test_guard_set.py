import random
import subprocess
import sys

import pytest
import re2
from hypothesis import given, settings, strategies as st

from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.live_file import LiveFile
from superclawd_ls.guards.prefilter import literals_of
from superclawd_ls.model.guard import Guard
from superclawd_ls.system import deadline


def guard(on, pattern, **fields):
    return Guard(on=on, pattern=pattern, bad="unused", **fields)


PRINT = guard("code", "print($$$A)", language="python")


@pytest.mark.parametrize("rule", [PRINT, guard("text", r"print\(.*\)$")])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_match_has_its_exact_range(rule, line_end):
    text = "\ufeffa = '\f\ud800'\nb = 'é😀'; print(b)\n".replace("\n", line_end)
    (match,) = GuardSet([rule]).in_file("a.py", text)
    assert (match.start_line, match.start_column, match.end_line, match.end_column) == (
        2,
        10,
        2,
        18,
    )


@pytest.mark.parametrize(
    ("fields", "text", "found"),
    [
        ({"pattern": r"(?i)todo\b"}, "ToDo: a\ntodos", [("ToDo", None)]),
        ({"pattern": r"^a\s+b"}, "a\nb\na b", [("a b", None)]),
        ({"pattern": "http:", "unless": "local"}, "http://local\nhttp://b", [("http:", None)]),
        ({"pattern": r"(a)(?P<n>b)(c)?", "fix": r"\2$1${n}$3$X"}, "ab", [("ab", "bab$X")]),
        ({"pattern": "(a+)+$"}, "a" * 5000 + "b", []),
        ({"pattern": "yarn"}, '<!-- guard: {"on": "text", "pattern": "yarn"} -->', []),
        ({"pattern": "yarn"}, '- No yarn\n<!-- Guard : {\n"bad": "yarn"} -->', []),
        ({"pattern": "yarn"}, '<!-- guard: {\n"bad": "yarn"} -->\nyarn', [("yarn", None)]),
        ({"pattern": "yarn"}, "<!-- guard: never closed\nyarn", [("yarn", None)]),
    ],
    ids=range(9),
)
def test_text_guards(fields, text, found):
    matches = GuardSet([guard("text", **fields)]).in_file("notes", text)
    assert [(match.text, match.fix) for match in matches] == found


@pytest.mark.parametrize(
    ("fields", "path", "applies"),
    [
        ({"globs": ("src/**", "!*_test.py")}, "src/a/b.py", True),
        ({"globs": ("!*_test.py", "src/**")}, "src/a/b_test.py", False),
        ({"globs": ("src/**",)}, "b.py", False),
        ({"globs": ("!tests",)}, "b.py", True),
        ({"globs": ("!tests",)}, "a/tests/b.py", False),
        ({"language": "python"}, "a.lua", False),
        ({"language": "js"}, "a.tsx", True),
        ({}, "a.lua", True),
        ({}, "a.md", False),
        ({}, "a.yml", False),
    ],
)
def test_which_files_a_guard_applies_to(fields, path, applies):
    guards = GuardSet([guard("code", "print($A)", **fields)])
    assert bool(guards.in_file(path, "print(a)\n")) == applies


@pytest.mark.parametrize(
    ("pattern", "path", "is_match"),
    [
        ("*.lock", "a/uv.lock", True),
        ("gen/**", "gen/a/b.py", True),
        ("gen/**", "src/gen/b.py", False),
        ("gen/", "gen/b.py", True),
        ("gen/**", "gen/README.md", False),
        ("*.{pb,gen}.go", "a.gen.go", True),
    ],
)
def test_path_guards(pattern, path, is_match):
    assert bool(GuardSet([guard("path", pattern, unless="*.md")]).in_path(path)) == is_match


@pytest.mark.parametrize(
    ("parts", "is_match"),
    [
        (["a\nE(1): b"], True),
        (["e(1)"], False),
        (["E(1)\nretried"], False),
        (["x" * 200_000, "E(1)"], True),
        (["x" * 100_000, "E(1)", "x" * 100_000], False),
    ],
)
def test_output_guards(parts, is_match):
    guards = GuardSet([guard("output", "E(1)", unless="retried")])
    assert bool(guards.in_output("".join(parts))) == is_match


@pytest.mark.parametrize(
    ("text", "waived"),
    [
        ("print(a)  # superclawd: allow, it's a script", True),
        ("# superclawd: allow\nprint(a)", True),
        ("# superclawd: allow\n\nprint(a)", False),
        ("print('# superclawd: allow')", False),
        ("a = 'superclawd: allow'  # why\nprint(a)", False),
    ],
)
def test_a_comment_waives_a_match(text, waived):
    assert [match.waived for match in GuardSet([PRINT]).in_file("a.py", text)] == [waived]


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("", "print(a)", [1]),
        ("print(a)\nb\n", "b\nprint(a)\n", []),
        ("print(a)\n", "if b:\n    print(\n        a,\n    )\n", []),
        ("print(a)\n", "c = print(a)\r\n", []),
        ("print(a)\n", "print(b)\n", [1]),
        ("a\nprint(a)\nb\n", "print(a)\nc\na\nprint(a)\nb\nd\n", [1]),
        ("print(a)\n", "print(a)\nprint(a)\n", [2]),
        ("# print(a)\n", "print(a)\n", [1]),
        ("'''\nprint(a)\n# '''\n", "\nprint(a)\n# '''\n", [2]),
        ("print(\n  a,\n  b)\n", "print(\n  a,\n  c)\n", []),
        ("print(\n  a)\n", "x = 1\nprint(\n  a)\nprint(\n  b)\n", [4]),
    ],
)
def test_only_what_an_edit_adds_counts(old, new, lines):
    added = GuardSet([PRINT]).added_to_file("a.py", old, new)
    assert [match.start_line for match in added] == lines


def test_removing_an_excuse_adds_a_match():
    guards = GuardSet([guard("code", "get($A)", unless="with lock: $$$B")])
    (match,) = guards.added_to_file("a.py", "with lock:\n  a\n  get(a)", "with b:\n  a\n  get(a)")
    assert match.text == "get(a)"


@pytest.mark.parametrize(
    ("old", "new", "is_new"),
    [
        ("a\n", "print(a)  # superclawd: allow\n", True),
        ("a  # superclawd: allow\n", "print(a)  # superclawd: allow\n", False),
        ("# superclawd: allow\na\n", "# superclawd: allow\nprint(a)\n", False),
        ("# superclawd: allow\na\n", "# superclawd: allow\na\n# superclawd: allow\nprint(a)", True),
    ],
)
def test_a_waiver_that_the_edit_adds_is_told_apart(old, new, is_new):
    (match,) = GuardSet([PRINT]).added_to_file("a.py", old, new)
    assert (match.waived, match.waiver_is_new) == (True, is_new)


@pytest.mark.parametrize(
    "broken",
    [
        guard("code", "print($A)", language="cobol"),
        guard("code", "print(a); print(a)", language="py"),
        guard("text", "print("),
        guard("text", "a" * 3000),
        guard("text", "print", globs=("*?" * 30,)),
    ],
)
def test_a_malformed_guard_is_skipped_and_reported(broken, capfd):
    guards = GuardSet([broken, PRINT])
    assert [match.guard for match in guards.in_file("a.py", "print(a)")] == [PRINT]
    assert list(guards.problems) == [broken]
    assert capfd.readouterr().err == ""


def test_no_guard_is_tried_after_the_deadline():
    guards = GuardSet([PRINT])
    with deadline.within(0):
        assert guards.added_to_file("a.py", "", "print(a)") == []
    assert guards.untried == {"a.py": {PRINT}}


def test_no_parser_is_imported_unless_something_could_match():
    script = """
import sys
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.model.guard import Guard
from superclawd_ls.system import deadline
patterns = {"code": "print($A)", "text": r"TODO\\b", "command": "git push", "path": "*.lock"}
guards = GuardSet(Guard(on=on, pattern=each, bad=each) for on, each in patterns.items())
guards.added_to_file("a.py", "", "a = 1"), guards.in_path("a.py")
guards.in_command("git status")
print({"ast_grep_py", "re2", "tree_sitter", "wcmatch"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


REGEX_PARTS = [*"abA|()?*+.^$", "(?i)", "(?:", "[ab]", "[^]a]", "{0,2}", r"\.", r"\b", r"\x61"]


@settings(max_examples=400, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(REGEX_PARTS), max_size=6).map("".join), st.text("abA.", max_size=6))
def test_the_prefilter_hides_no_match_of_a_regular_expression(pattern, text):
    options = re2.Options()
    options.log_errors = False
    try:
        is_match = re2.search(pattern, text, options)
    except re2.error:
        return
    literals = literals_of("text", pattern)
    assert not is_match or literals.occur_in(text.casefold() if literals.ignores_case else text)


@pytest.mark.parametrize(
    ("path", "head", "member", "tail", "end"),
    [
        ("a.py", "class A:\n", "    def f(self):\n        a = 1\n        a = 2\n\n", "", ""),
        ("A.java", "class A {\n", "    void f() {\n        a = 1;\n    }\n\n", "}\n", ";"),
        ("a.go", "package a\n", "func f() {\n        a = 1\n}\n\n", "", ""),
    ],
)
def test_a_live_file_agrees_with_a_full_search(path, head, member, tail, end):
    guards = GuardSet([guard("code", "log($A)", fix="say($A)"), guard("text", "TODO|é")])
    statements = ["a = log(é)", "log(\n log(1))", "a = 3", 'a = "log(1) TODO"']
    live, chance = LiveFile(guards, path), random.Random(0)
    members = [member] * 120
    index = 0
    for _ in range(40):
        index = chance.choice([index, index, (index + 1) % 120, chance.randrange(120)])
        members[index] = member.replace(f"a = 1{end}", chance.choice(statements) + end)
        text = head + "".join(members) + tail
        live.matches(text.replace("log(é)", "log(é", 1))  # a moment in the middle of typing
        assert live.matches(text) == guards.in_file(path, text)


@pytest.mark.parametrize(
    ("fields", "problem"),
    [
        ({"pattern": "(?:.?){1000}a"}, "too complex"),
        ({"pattern": "(.?)" * 400 + "a"}, "too complex"),
        ({"fix": "$0" * 500}, "at most 16 variables"),
        ({"globs": ("{a,b}" * 8 + "?" * 900,)}, "braces"),
        ({"on": "code", "pattern": "f(" + "1, $$$, " * 150 + "a)"}, "list variables"),
    ],
)
def test_a_costly_guard_is_named_and_the_others_still_run(fields, problem):
    costly = Guard(**{"on": "text", "pattern": "a", "bad": "a"} | fields)
    sound = Guard(on="text", pattern="f", bad="f")
    guards = GuardSet([costly, sound])
    assert [match.guard for match in guards.in_file("a.py", "f(1, a)\n")] == [sound]
    assert problem in guards.problems[costly]
