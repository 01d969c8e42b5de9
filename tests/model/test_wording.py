"""A title that is only the start of the text is never shown twice."""

import msgspec
import pytest

from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation import wording

LONG = "Completion compares choices with lower() while the conversion uses casefold(), unlike it."
TWO = "The provider's clock runs fast. Renew each token thirty seconds before it expires."


@pytest.mark.parametrize(
    ("text", "title", "heading", "beyond"),
    [
        (LONG, None, None, "…casefold(), unlike it."),
        (TWO, None, None, "Renew each token thirty seconds before it expires."),
        (f"- {TWO}", None, None, "Renew each token thirty seconds before it expires."),
        (TWO, "Clocks", "Clocks", TWO),
        ("Shop > Style: Indent with tabs.", "Style: Indent with tabs", None, ""),
        ("Style: Indent with tabs. Always.", "Style: Indent with tabs", None, "Always."),
        ("Rules: Indent with two tabs. Always.", "Indent with two tabs", None, "Always."),
        ("Use cents.", None, "Use cents.", ""),
        ("# Money\n\nUse cents.", None, "Money", "Use cents."),
    ],
)
def test_what_is_shown_beside_the_title(project, text, title, heading, beyond):
    saved = project.json("remember", *(["--title", title] if title else []), "--", text)
    memory = msgspec.convert(saved["memory"], Memory)
    assert wording.heading_and_body(memory)[0] == heading
    assert wording.beyond_title(memory) == beyond


def test_the_markdown_export_says_it_once(project):
    project.remember(LONG)
    assert project.run("export", "--format", "markdown").stdout.count("Completion") == 1
