"""Edits inside strings of several lines and here-documents, and reformatting around them."""

import pytest

from superclawd_ls.anchors import traces
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.code.languages import first_reading_parses
from superclawd_ls.code.source import SourceFile

LETTER = "Dear reader, hello\n  Pay NOW -- or else # soon // please\nfor /* all */ of it\nthe end\n"
EDITS = [
    ("reader", "writer"),
    ("NOW", "now"),
    ("Dear ", "Dear  "),
    (", hello", ",hello"),
    ("else", "not"),
    ("soon", "late"),
    ("please", "thanks"),
    ("all", "any"),
    ("  Pay", "Pay"),
    ("it\n", "it\n\n"),
]
# The letter takes the place of the @, on line 3. Each has `go(1, 2)` outside of it.
FRAMES = {
    "a.sql": "CREATE TABLE mail (id int DEFAULT go(1, 2),\n body text DEFAULT 'It''s\n@');\n",
    "dollars.sql": "SELECT go(1, 2),\n $tag$Top\n@$tag$;\n",
    "routine.sql": "DO $$ BEGIN PERFORM go(1, 2);\n RAISE E'Top\n@'; END $$;\n",
    "triple.sql": 'SELECT go(1, 2),\n """Top\n@""";\n',
    "a.py": "def f():\n    return go(1, 2), f'''é {a}\n@'''\n",
    "a.ts": "function f() { go(1, 2)\n  return sql`Top ${a}\n@`\n}\n",
    "a.vue": "<script>\nx = go(1, 2) + `Top\n@`\n</script>\n",
    "a.go": "package a\nvar x = go(1, 2) + `Top\n@`\n",
    "a.rs": 'fn f() { go(1, 2);\n  say!(r#"Top\n@"#);\n}\n',
    "A.java": 'class A { void f() { go(1, 2);\n  x = """\n@""";\n}}\n',
    "a.cs": 'class A { void F() { go(1, 2);\n  x = $"""\n@""";\n}}\n',
    "a.cpp": 'void f() { go(1, 2);\n  x = R"(Top\n@)";\n}\n',
    "a.swift": 'func f() { go(1, 2)\n  let x = #"""\n@"""#\n}\n',
    "a.rb": "def f; go(1, 2)\n  say <<~END\n@  END\nend\n",
    "a.php": "<?php function f() { go(1, 2);\n  $x = 'Top\n@';\n}\n",
    "a.lua": "function f() go(1, 2)\n  x = [[\n@]]\nend\n",
    "a.sh": "f() { # go(1, 2)\n  echo 'Top\n@'\n}\n",
    "Dockerfile": "FROM base # go(1, 2)\nCOPY <<END /letter\n@END\n",
    "a.toml": "# go(1, 2)\nletter = '''\n@'''\n",
    "a.tf": "a = go(1, 2)\nletter = <<-END\n@END\n",
}


def states(folder, path, text, lines, edits):
    """For a pin of today, and for one that release 0.1.0 made without the grammar."""
    source = SourceFile(path, text)
    readings = [source] if first_reading_parses(path) else [source, source.unparsed]
    pins = [traces.record(each, *lines).pin for each in readings]
    assert all(old in text for old, _ in edits)
    return {
        (placed.anchor.state, *edit)
        for edit in edits
        for placed in Checkout(folder).locate(pins, {path: text.replace(*edit)})
    }


@pytest.mark.parametrize("lines", [(1, 7), (3, 6)], ids=["around", "inside"])
@pytest.mark.parametrize("path", FRAMES)
def test_only_an_edit_of_the_text_is_noticed(tmp_path, path, lines):
    text = FRAMES[path].replace("@", LETTER)
    assert states(tmp_path, path, text, lines, EDITS) == {("changed", *each) for each in EDITS}
    reformat = ("go(1, 2)", "go( 1,2 )")
    assert states(tmp_path, path, text, lines, [reformat]) == {("current", *reformat)}


@pytest.mark.parametrize(
    ("path", "text", "lines", "old", "new"),
    [
        ("a.sql", "SELECT 'a -- b\nc', 1;\n", (1, 2), "b", "x"),
        ("a.sql", "SELECT 'a\nb -- c', 1;\n", (1, 2), " -- c", " -- d"),
        ("a.sql", "COPY t FROM 'in/*\n.csv';\nSELECT 30 FROM plans;\n", (3, 3), "30", "60"),
        ("a.js", "x = `\nDear ${name}, pay ${sum}\n`\n", (2, 2), "Dear", "Hi"),
        ("a.py", "x = '''\nthe last words\n'''\nsend(x, at_once)\n", (2, 4), "last", "first"),
        ("a.yml", "note: >\n  Pay now # or else\n  today\n", (1, 3), "else", "not"),
    ],
)
def test_an_edit_at_the_edge_of_a_string_is_noticed(tmp_path, path, text, lines, old, new):
    assert states(tmp_path, path, text, lines, [(old, new)]) == {("changed", old, new)}


@pytest.mark.parametrize(
    ("path", "text", "lines", "old", "new"),
    [
        ("a.sql", "DO $$\nBEGIN\n  x := 1;\nEND $$;\n", (1, 4), "  x := 1;", "x:=1;"),
        ("a.sql", "DELIMITER $$\nSELECT a,\n  b$$\nSELECT 1$$\n", (2, 4), "  b", "b"),
        ("a.sql", "SELECT 'it\\'s',\n  b,\n  'c';\n", (1, 3), "  b", "b"),
        ("a.sql", "SELECT a, # don't\n  b, # can't\n  c;\n", (1, 3), "  b", "b"),
        (
            "a.py",
            'def f():\n    """One\n    two three\n    four"""\n',
            (3, 4),
            "three\n   ",
            "three",
        ),
        ("a.py", "x = '''a\nb\nc'''\n", (1, 3), "'''", '"""'),
        ("a.js", "x = `a\n${b+c} d\ne`\n", (1, 3), "b+c", "b + c"),
        ("a.rb", "def f\n  say <<~END\n    a\n      b\n  END\nend\n", (1, 6), "\n  ", "\n      "),
        ("a.ex", '@doc """\nOne two\nthree\n"""\n', (1, 4), "two\n", "two "),
    ],
)
def test_what_only_looks_like_text_may_be_reformatted(tmp_path, path, text, lines, old, new):
    assert states(tmp_path, path, text, lines, [(old, new)]) == {("current", old, new)}


def test_what_follows_dashes_in_an_sql_string_counts_for_doubt(project):
    project.write("a.sql", "SELECT 'Pay\nnow -- or else';\n")
    project.remember("The threat is required", "--file", "a.sql:1-2")
    project.write("a.sql", "SELECT 'Pay\nnow -- or not';\n")
    assert "`else` became `not`" in project.run("check").stdout
