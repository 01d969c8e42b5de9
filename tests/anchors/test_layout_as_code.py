"""Edits that leave every word as it was, and reformatting that looks like them."""

import pytest

from superclawd_ls.anchors import traces
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.code.source import SourceFile
from support.anchoring import Pinned, line_of
from support.project import AUTH
from support.secrets import noise

SCRIPT = """\
#!/bin/sh
clean() {
  log start
  purge "$dir"/cache --older 3 2>errors
  MODE=fast report
  cat <<END
  usage: clean a/b
END
}
"""
SETTINGS = """\
server:
  tls:
    verify: true
  timeout: 30
  hosts: [alpha, 'beta']
jobs:
- name: build
  run: |
    make -C src/app
    if ready:
      ship
  note: >
    Builds the
    whole app
"""
WIDER = """\
# All of it.
server:
    tls:
        verify: true

    timeout: 30  # seconds
    hosts: [ alpha, "beta" ]
jobs:
    - name: build
      run: |
          make -C src/app
          if ready:
            ship
      note: >
          Builds the whole
          app
"""
MAKEFILE = "OUT=build\nclean:\n\tpurge $(OUT)/cache '$$HOME'\n\tlog done\n"
KOTLIN = 'fun join() {\n  glue(parts, ", ")\n  say("""\n    a\n      b\n  """)\n}\n'
COMPONENT = "<script>\nlet count = 0\n</script>\n<p>Total</p>\n"

# The file, the pinned lines, and the edit.
EDITS = [
    *(
        (path, SCRIPT, lines, old, new)
        for path in ("clean.sh", "bin/clean", "clean.zsh")
        for lines in (("purge", "report"), ("clean()", "}"))
        for old, new in [
            ('"$dir"/cache', '"$dir" /cache'),
            ('"$dir"', "'$dir'"),
            ("2>errors", "2 >errors"),
            ("MODE=fast", "MODE= fast"),
            (" --older", "\n  --older"),
        ]
    ),
    ("clean.sh", SCRIPT, ("usage",), "a/b", "a / b"),
    ("clean.sh", SCRIPT, ("clean()", "}"), "  usage", "usage"),
    ("a.yml", SETTINGS, ("timeout",), "  timeout", "    timeout"),
    ("a.yml", SETTINGS, ("verify",), "    verify", "  verify"),
    ("a.yml", SETTINGS, ("server", "hosts"), "  timeout", "    timeout"),
    ("a.yml", SETTINGS, ("timeout", "hosts"), "  timeout: 30\n  h", "    timeout: 30\n    h"),
    ("a.yml", SETTINGS, ("verify",), "true", '"true"'),
    ("a.yml", SETTINGS, ("make",), "src/app", "src /app"),
    ("a.yml", SETTINGS, ("run:", "ship"), "  ship", "ship"),
    ("a.yml", SETTINGS, ("run:", "ship"), "app\n    if", "app if"),
    ("Makefile", MAKEFILE, ("purge",), "$(OUT)/cache", "$(OUT) /cache"),
    ("Makefile", MAKEFILE, ("purge",), "'$$HOME'", '"$$HOME"'),
    ("Makefile", MAKEFILE, ("clean", "log"), "\tlog", "    log"),
    ("Dockerfile", "FROM base\nRUN purge /srv/cache\n", ("RUN",), "/srv/", "/srv /"),
    ("a.kt", KOTLIN, ("glue",), '", "', '","'),
    ("a.kt", KOTLIN, ("fun", "}"), "      b", "    b"),
    ("a.toml", 'glue = ", "\n', ("glue",), '", "', '","'),
    ("a.php", "<?php\nsay('$name');\n", ("say",), "'$name'", '"$name"'),
    ("a.sql", "SELECT 'id' FROM t;\n", ("SELECT",), "'id'", '"id"'),
    ("a.lua", "local at = os.time()\n", ("local",), "time()", "time"),
    ("a.php", "<?php\ngo(\n  $a,\n  $b->url()\n);\n", ("url",), "$b->url()", "new Url($b->url())"),
    ("a.sh", SCRIPT, ("purge",), "errors", "errors || true"),
    ("a.lua", "go({\n  a and b,\n})\n", ("and",), "and b", "and b or nil"),
    ("a.nim", "if ready:\n  ship()\n  log()\n", ("if", "log"), "  log", "log"),
    ("a.vue", COMPONENT, ("count", "Total"), "Total", "Sum"),
]
REFORMATS = [
    *(
        (path, SCRIPT, lines, old, new)
        for path in ("clean.sh", "bin/clean", "clean.zsh")
        for lines in (("purge", "report"), ("clean()", "}"))
        for old, new in [("  purge", "\tpurge  "), ("2>errors", "2> errors"), (") {", ")\n{")]
    ),
    *(
        ("a.yml", SETTINGS, lines, SETTINGS, WIDER)
        for lines in [("timeout",), ("verify",), ("server", "hosts"), ("make",), ("jobs", "whole")]
    ),
    ("a.yml", SETTINGS, ("timeout",), "server:", "first: 1\nserver:"),
    ("Makefile", MAKEFILE, ("OUT=", "log"), "OUT=build", "OUT = build  # the folder\n"),
    ("Dockerfile", 'CMD ["a","b"]\n', ("CMD",), '","', '", "'),
    ("a.kt", KOTLIN, ("fun", "}"), "\n  ", "\n      "),
    ("a.php", "<?php\nsay('a$');\n", ("say",), "'a$'", '"a$"'),
    ("a.md", 'Say "good\nday" to all.\n', ("Say", "all"), "good\nday", "good day"),
]


def state_after(folder, case, is_parsed):
    """Release 0.1.0 pinned all of these files as `unparsed` reads them."""
    path, text, lines, old, new = case
    source = SourceFile(path, text)
    first = line_of(text, lines[0])
    last = first + line_of(source.excerpt(first, len(source.lines)), lines[-1]) - 1
    pin = traces.record(source if is_parsed else source.unparsed, first, last).pin
    assert old in text
    return Checkout(folder).locate([pin], {path: text.replace(old, new)})[0].anchor.state


@pytest.mark.parametrize("is_parsed", [True, False], ids=["today", "0.1.0"])
def test_an_edit_between_the_words_is_noticed(tmp_path, is_parsed):
    assert [c for c in EDITS if state_after(tmp_path, c, is_parsed) != "changed"] == []


@pytest.mark.parametrize("is_parsed", [True, False], ids=["today", "0.1.0"])
def test_reformatting_raises_no_alarm(tmp_path, is_parsed):
    assert [c for c in REFORMATS if state_after(tmp_path, c, is_parsed) != "current"] == []


@pytest.mark.parametrize(
    ("old", "new"), [("server:", "client:"), ("server:\n", "server:\nproxy:\n"), ("timeout", "ttl")]
)
def test_a_key_is_changed_by_a_new_name_or_parent(tmp_path, old, new):
    assert state_after(tmp_path, ("a.yml", SETTINGS, ("timeout",), old, new), True) != "current"


def test_a_moved_space_puts_a_memory_in_high_doubt(project):
    project.write("bin/clean", SCRIPT)
    project.remember("Only ever our own folder", "--file", "bin/clean", "--symbol", "clean")
    project.write("bin/clean", SCRIPT.replace('"/cache', '" /cache'))
    done = project.run("check")
    assert (done.returncode, "Its spaces, quotes or nesting" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("path", "line"), [("a.sh", "export PASSWORD={}"), ("a.yml", "password: {}")]
)
def test_a_secret_without_quotes_is_not_hashed(path, line):
    one, other = (SourceFile(path, line.format(noise(size))) for size in (20, 21))
    assert one.tokens() == other.tokens()


def test_the_first_line_of_a_long_string_is_judged_alone(project):
    text = "package a\nvar c = Command{\n\tLong: wrap(`Makes the app\nand its tests`),\n}\n"
    project.write("a.go", text)
    pinned = Pinned(project, "a.go", "Long")
    project.write("a.go", text.replace("tests", "docs"))
    assert pinned.state() == "current"
    project.write("a.go", text.replace("app", "site"))
    assert pinned.state() == "changed"


def test_a_name_in_backticks_is_given_as_it_is_written(project):
    project.write("a.kt", "fun `adds the tax`() {\n  check()\n}\n")
    assert Pinned(project, "a.kt", symbol="adds the tax").pin.end_line == 3


def test_a_key_does_not_make_a_function_ambiguous(project):
    project.write("ci.yml", "jobs:\n  refresh:\n    run: x\n")
    assert Pinned(project, None, symbol="refresh").pin.path == "src/auth.py"
    assert Pinned(project, None, symbol="jobs.refresh").pin.path == "ci.yml"


@pytest.mark.parametrize(
    ("old", "new", "state"),
    [
        ("import time", "import os\nimport time", "current"),
        ("margin = 30", "margin  =  30", "current"),
        ("margin = 30", "margin = 60", "changed"),
        ("time.time()\n", "time.time()\n    audit()\n", "changed"),
        (AUTH, "", "lost"),
    ],
)
def test_code_is_still_judged_in_a_file_that_grew_past_the_limit(project, old, new, state):
    pinned = Pinned(project, "src/auth.py", symbol="is_valid")
    assert old in AUTH
    project.write("src/auth.py", AUTH.replace(old, new) + f"TABLE = '{'0' * 999}'\n" * 2200)
    line = None if state == "lost" else "def is_valid(token):"
    assert pinned.now() == (state, "src/auth.py", line)
    assert state != "changed" or pinned.placement().now.startswith(line)


def test_code_in_a_file_that_became_binary_is_unverified(project):
    pinned = Pinned(project, "src/auth.py", symbol="is_valid")
    project.write("src/auth.py", b"\0locked")
    assert pinned.placement().unverified == "src/auth.py cannot be read as text"
