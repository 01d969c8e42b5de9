"""The runner reads and rewrites files faithfully, and refuses malformed ones."""

import pytest

from support.scenario.archive import Scenario, ScenarioError
from support.scenario.marks import strip_marks

WRITTEN = """\
A story.

-- steps --
# A comment
$ write a.txt
> one
>
$ cat a.txt
  one

  two

$ delete a.txt
"""


def test_only_the_output_is_rewritten():
    scenario = Scenario(WRITTEN)
    assert [step.input for step in scenario.steps] == ["one\n\n", "", ""]
    assert scenario.with_outputs([step.expected for step in scenario.steps]) == WRITTEN
    changed = WRITTEN.replace("  one\n\n  two\n", "") + "  ! noise\n"
    assert scenario.with_outputs(["", "", "! noise"]) == changed


@pytest.mark.parametrize(
    "text",
    [
        "No steps\n",
        "-- steps --\n# None\n",
        "-- steps --\nsuperclawd list\n",
        "-- options --\nmodle\n-- steps --\n$ commit\n",
        "-- a.py --\n-- a.py --\n-- steps --\n$ commit\n",
    ],
)
def test_a_malformed_file_is_refused(text):
    with pytest.raises(ScenarioError):
        Scenario(text)


def test_marks_give_places_and_leave_the_text():
    text, places = strip_marks("a.sh", "echo \\$0\n$<run>make $0all\nexit$</run>\n")
    assert text == "echo $0\nmake all\nexit\n"
    assert places == {"run": ("a.sh", (1, 0), (2, 4)), "0": ("a.sh", (1, 5), (1, 5))}
