"""The comment that the editor's action inserts waives the match, and changes nothing else."""

import pytest

from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.waiver_comments import waiver_above
from superclawd_ls.model.guard import Guard

GUARDS = GuardSet([Guard(on="text", pattern="OOPS", bad="OOPS")])


@pytest.mark.parametrize(
    ("path", "text", "comment"),
    [
        ("a.py", "def f():\n\tOOPS()\n", "\t# superclawd: allow"),
        ("a.go", "package a\nvar x = OOPS\n", "// superclawd: allow"),
        ("a.rs", "fn f() {\n  OOPS();\n}\n", "  // superclawd: allow"),
        ("a.lua", "x = 1\nOOPS()\n", "-- superclawd: allow"),
        ("a.css", "a {\n  color: OOPS;\n}\n", "  /* superclawd: allow */"),
        ("a.tsx", "x = <p>\n  <OOPS />\n</p>\n", "  {/* superclawd: allow */}"),
        ("a.md", "# Title\nOOPS\n", "<!-- superclawd: allow -->"),
        ("ci/Dockerfile", "FROM a\nRUN OOPS\n", "# superclawd: allow"),
        ("deploy", "#!/bin/sh\nOOPS\n", "# superclawd: allow"),
    ],
)
def test_the_comment_suits_the_file_and_waives_the_match(path, text, comment):
    assert waiver_above(path, text, 2) == comment
    [match] = GUARDS.in_file(path, text.replace("\n", f"\n{comment}\n", 1))
    assert match.waived


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("a.json", '{\n"a": "OOPS"}\n', 2),
        ("a.py", 'x = """\nOOPS\n"""\n', 2),
        ("a.js", "x = `\nOOPS\n`\n", 2),
        ("a.sh", "cat <<END\nOOPS\nEND\n", 2),
        ("a.sh", "run \\\n  OOPS\n", 2),
        ("a.sh", "#!/bin/OOPS\n", 1),
        ("a.yaml", "a: |\n  OOPS\n", 2),
    ],
)
def test_none_is_offered_where_it_would_change_the_meaning(path, text, line):
    assert waiver_above(path, text, line) is None
