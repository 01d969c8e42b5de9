"""Changes that mislead a search. The cases are in hard_cases.txt."""

import re
from pathlib import Path

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target

CASES = Path(__file__).with_name("hard_cases.txt").read_text("utf-8").split("\n## ")[1:]


def write(project, files):
    """Write the files, and return the path and the range of the marked lines, if any."""
    marked = None
    for path, text in files.items():
        project.write(path, text.replace("»", ""))
        if lines := [n for n, line in enumerate(text.split("\n"), 1) if line.startswith("»")]:
            marked = path, lines[0], lines[-1]
    return marked


def assert_followed(project, state, before, after):
    path, first, last = write(project, before)
    project.commit()
    pin = Checkout(project.root).pin(Target(path=path, start_line=first, end_line=last)).pin
    expected = write(project, after) or (path, None, None)
    anchor = Checkout(project.root).locate([pin])[0].anchor
    assert (anchor.state, anchor.path, anchor.start_line, anchor.end_line) == (state, *expected)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.partition("\n")[0])
def test_the_anchor_ends_on_the_marked_lines(project, case):
    heading, *parts = re.split(r"(?m)^-- (before|after) (\S+) --\n", case)
    files = {"before": {}, "after": {}}
    for when, path, text in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        files[when][path] = text
    assert_followed(project, heading.partition(":")[0], **files)


def test_a_long_text_that_is_edited_does_not_take_in_new_neighbours(project):
    def table(name, mark="", last="total"):
        rows = [f"  set({name}{n}, lookup.{name}({n}, locale));" for n in range(36)]
        lines = [f"void {name}s(locale) {{", *rows, f"  report({last});", "}"]
        return "".join(f"{mark}{line}\n" for line in lines)

    file = "library words;\n{}main() => run();\n"
    grown = table("verb") + table("noun", "»", "total, skipped") + table("adverb")
    before, after = ({"a.dart": file.format(text)} for text in (table("noun", "»"), grown))
    assert_followed(project, "changed", before, after)
