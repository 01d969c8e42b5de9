"""A memory's text is shown as Markdown in which nothing links, loads or runs."""

import pytest
from hypothesis import example, given, settings, strategies as st
from markdown_it import MarkdownIt

from superclawd_ls.presentation.markdown import inert
from support.buffer import Buffer
from support.lessons import learn

RENDERER = MarkdownIt("commonmark").enable("table")
RENDERER.validateLink = lambda url: True  # as an editor that trusts the server would
ALIVE = {"link_open", "image", "html_inline", "html_block"}
FRAGMENTS = [
    *("[run](command:x)", "![](https://example.com/a.png)", "<img src=x>", "<command:x>", "<b>"),
    *("[a]: command:x", "[a]", "[", "]", "(", ")", ":", "!", "<", ">", "\\", "x", " ", "|", "-|-"),
    *("`", "``", "```", "~~~", "\n", "\r", "\t", "    ", "> ", "- ", "1. ", "<!--"),
]


def living_parts(markdown):
    blocks = RENDERER.parse(markdown)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    return [token.type for token in tokens if token.type in ALIVE]


@settings(max_examples=1500)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join))
@example("- ```\n<img src=x>\n```")
@example("`<b>|x`\n-|-")
def test_nothing_comes_alive(text):
    assert living_parts(inert(text)) == []


@pytest.mark.parametrize(
    "text",
    [
        "Use `List<int>` and **never** `items[0]`, if a < b",
        "- one\n- two",
        "```python\nhandlers[name](event)  # <b>\n```",
    ],
)
def test_code_lists_and_emphasis_are_left_alone(text):
    assert inert(text) == text


def test_every_field_of_a_hover_is_inert(project, monkeypatch):
    link = "[run](command:x) <img src=x> \x1b[2J"
    monkeypatch.setenv("SUPERCLAWD_AUTHOR", "[me](command:x)")
    learn(project.session(), f"In src/auth.py {link}\n```\nnever closed", title=link)
    with project.server() as client:
        hover = Buffer(client, project.root / "src/auth.py").hover(0)
    assert living_parts(hover) == []
    assert "\x1b" not in hover
    assert "<em>repo" in RENDERER.render(hover)  # the open fence did not swallow what follows
