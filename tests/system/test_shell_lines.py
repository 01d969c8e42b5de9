import pytest

from superclawd_ls.assistants.actions import shell_action
from superclawd_ls.model.tool_call import Touch
from superclawd_ls.service.retrieval.touched_lines import touched_lines

DIFF = """\
--- a/src/pay.py
+++ b/src/pay.py
@@ -10,3 +10,4 @@ def pay():
+    check()
@@ -50 +51 @@
+    send()
--- a/src/repay.py
+++ b/src/repay.py
@@ -7,2 +6,0 @@
-    undo()
"""


@pytest.mark.parametrize(
    ("line", "output", "lines"),
    [
        ("git diff -- src/pay.py", DIFF, [(10, 13), (51, 51)]),
        ("cd src && git --no-pager diff ./pay.py | head -9", DIFF, [(10, 13), (51, 51)]),
        ("git diff src/repay.py", DIFF, [(6, 6)]),
        ("git diff src/pay.py; cat src/pay.py", DIFF, [(10, 13), (51, 51), None]),
        ("git diff src/pay.py", "", [None]),
    ],
)
def test_a_diff_reads_its_hunks(line, output, lines):
    assert [touch.lines for touch in shell_action(line, output).touches] == lines


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("'s/now/utcnow/g'", {"old": "now", "new": "utcnow"}),
        ("-e '4,6s|a/b|c|'", {"old": "a/b", "new": "c", "lines": (4, 6)}),
        ("'s/now/utc&/'", {}),
        ("'s/a/b/;s/c/d/'", {}),
        ("-e 's/a/b/' -e 9d", {}),
    ],
)
def test_only_a_plain_substitution_tells_where_sed_edits(script, expected):
    touches = shell_action(f"sed -i {script} pay.py").touches
    assert touches == (Touch("pay.py", is_edit=True, **expected),)


def test_an_edit_whose_text_is_everywhere_touches_the_whole_file():
    edit = Touch("pay.py", old="pass", new="return None", is_edit=True)
    assert touched_lines([edit], "return None\n" * 30) is None
