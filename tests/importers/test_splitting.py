import re
from textwrap import dedent

import pytest
from hypothesis import given, settings, strategies as st

from superclawd_ls.importers.headings import guess_kind
from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.importers.titles import title
from superclawd_ls.model.limits import TEXT_BYTES


def split(markdown):
    return [lesson.text for lesson in split_lessons(dedent(markdown).lstrip("\n"))]


def test_a_rule_keeps_its_headings_lead_in_and_sub_points():
    assert split("""
        # AGENTS.md
        ## Billing
        ### 1. Refunds
        When a refund is issued:
        - Write a ledger row first.
          - Use the same currency.
        - Never call the gateway twice.
    """) == [
        "Billing > Refunds:\nWhen a refund is issued:\n- Write a ledger row first.\n"
        "  - Use the same currency.",
        "Billing > Refunds:\nWhen a refund is issued:\n- Never call the gateway twice.",
    ]


def test_a_row_keeps_the_header_of_its_table():
    header = "| Service | Rule |\n|---|---|"
    rows = [
        "| mail | Retry three times and then park the message in the dead queue |",
        "| search | Rebuild the index only at night, as it blocks every writer |",
    ]
    assert split("\n".join(["## Services", header, *rows])) == [
        f"Services:\n\n{header}\n{row}" for row in rows
    ]


@pytest.mark.parametrize(
    "whole",
    [
        "There are three queues:\n\n- mail (fast)\n- exports\n- audit log",
        "To release:\n\n1. Bump the version.\n2. Tag the commit.\n3. Push the tag.",
        "| Wrong | Right |\n|---|---|\n| `a` | `b` |\n| `c` | `d` |",
        "Seed the database.\n\n```sh\n# not a heading\n- not a rule\n```\n\nIt takes a minute.",
        "Do not mock the database.\n\n**Why:** a mock hid a broken migration.",
        "Name tests plainly.\n\nBad:\n\n```py\ntest1()\n```\n\nGood:\n\n```py\ntest_total()\n```",
        "Return early.\n\n<bad-example>\n\n```py\nif a:\n    if b: ...\n```",
        "Install it.\n\n<Tabs>\n<Tab>\n    Run the installer.\n\n    Restart.\n</Tab>\n</Tabs>",
        "See the [guide][g].\n[g]: https://example.com/guide",
    ],
)
def test_what_only_makes_sense_together_stays_together(whole):
    assert split(whole) == [whole]


@pytest.mark.parametrize(
    "markdown",
    [
        "- Use tabs\n- Never push\n- Keep going",
        "• Use tabs\n• Never push\n• Keep going",
        "    - Use tabs\n    - Never push\n    - Keep going",
        "Use tabs\nNever push\nKeep going",
        "Use tabs\n\nNever push\n***\nKeep going",
        "# Use tabs\n# Never push\n# Keep going",
        "```markdown\n- Use tabs\n- Never push\n- Keep going\n```\n",
        "<div>\n- Use tabs\n<!-- a note\n\nto self -->\n- Never push\n- Keep going\n</div>",
        "@docs/more.md\n\n- [Rules](#rules)\n\n---\n\n- Use tabs\n\n\n- Never push\n* Keep going",
    ],
)
def test_rules_are_found_however_they_are_laid_out(markdown):
    assert [lesson.text for lesson in split_lessons(markdown)] == [
        "Use tabs",
        "Never push",
        "Keep going",
    ]


def test_numbered_standing_rules_are_separate():
    assert len(split("1. Never log tokens.\n2. Always pin versions.\n3. Prefer small files.")) == 3


def test_code_after_a_list_goes_with_the_last_item():
    assert split("- Never use pip.\n- Use uv:\n```sh\nuv sync\n```") == [
        "Never use pip.",
        "Use uv:\n\n```sh\nuv sync\n```",
    ]


def test_words_that_introduce_sections_go_with_each():
    assert split("# Release\nOn Fridays:\n## Web\nDeploy early.\n## App\nWait.\n# Else\nRest.") == [
        "Release > Web:\nOn Fridays:\nDeploy early.",
        "Release > App:\nOn Fridays:\nWait.",
        "Else:\nRest.",
    ]


def test_a_heading_alone_is_no_lesson():
    assert split("# Shop\n\n## Scratchpad\n\n## Notes\n<rules>\n</rules>\n") == []


def test_lessons_know_their_line():
    lessons = split_lessons("<!--\nnote\n-->\n# A\n\n- Use tabs\n- Never push\n\nDone is done.")
    assert [lesson.line for lesson in lessons] == [6, 7, 9]


def test_a_title_never_turns_a_prohibition_into_an_order():
    markdown = "On a shared branch you must never do this:\n- Push with force.\n- Amend commits."
    first, _ = split_lessons(markdown)
    assert "never" in title(first.headings, first.lead, first.rule)


@pytest.mark.parametrize(
    ("markdown", "kind", "point"),
    [
        ("## Gotchas\n**CRLF** breaks it. Really.", "gotcha", "Gotchas: CRLF breaks it"),
        ("## Build\nBuild it:\n```sh\nmake\n```", "command", "Build it: `make`"),
        ("# Rules\nUse [uv](https://example.com).", "convention", "Use uv"),
        ("## Data\nOrders are in Postgres.", "fact", "Data: Orders are in Postgres"),
    ],
)
def test_kind_and_title(markdown, kind, point):
    (lesson,) = split_lessons(markdown)
    assert guess_kind(lesson.headings, lesson.rule) == kind
    assert title(lesson.headings, lesson.lead, lesson.rule) == point


def test_labelled_examples_stay_with_their_rule():
    examples = "**Incorrect (twice):**\n\n```\na()\n```\n\n**Correct: once**\n\n```\nb()\n```"
    assert len(split(f"Read the file only once.\n\n{examples}")) == 1


def test_a_stray_blank_line_does_not_cut_a_sentence():
    assert len(split("Never add a flag to a widget to change\n\nhow it draws its own border.")) == 1


@pytest.mark.parametrize(
    "remark", ["When that signal appears, stop.", "`a_test.go` documents this bug."]
)
def test_a_remark_that_refers_back_stays_with_a_long_lesson(remark):
    assert len(split(f"{'Watch the queue for a second timeout. ' * 45}\n\n{remark}")) == 1


def test_the_front_matter_of_a_pasted_file_is_left_out():
    pasted = "---\ndescription: 'C# rules'\napplyTo: '**/*.cs'\n---"
    assert split(f"Keep it short.\n\n{pasted}\n\nSeal classes.") == [
        "Keep it short.",
        "Seal classes.",
    ]


def test_a_numbered_table_of_contents_is_left_out():
    assert split("## Contents\n1. [Money](#money) — **HIGH**\n   - 1.1 [Cents](#cents)") == []


def test_a_long_item_is_split_at_its_sub_points():
    points = [f"  - Always check the case with the number {number} twice." for number in range(100)]
    lessons = split("\n".join(["- In the parser:", *points, "- Never guess."]))
    assert len(lessons) == 101
    assert lessons[7] == "In the parser:\n- Always check the case with the number 7 twice."


def test_a_list_may_be_nested_to_any_depth():
    lessons = split(
        "".join(f"{'  ' * depth}- Level {depth} of this list\n" for depth in range(300))
    )
    assert "Level 299" in lessons[-1]


@pytest.mark.parametrize("line", ["words in a row", "長い行の言葉" * 3000])
def test_text_past_the_size_of_a_memory_is_cut_and_stays_fenced(line):
    count = 3 * TEXT_BYTES // len(line)
    lessons = split("# Big\n```\n" + f"{line}\n" * count + "```")
    assert all(len(text.encode()) <= TEXT_BYTES and text.count("```") == 2 for text in lessons)
    assert sum(text.count(line[0]) for text in lessons) == count * line.count(line[0])


SHAPES = [
    *("{}", "{}.", "{}:", "Never {}", "This {}", "**{}**", "> {}", "    {}", "- {}", "- Use {}:"),
    *("  - {}", "1. {}", "2. Always {}", "| {} | b |", "|---|---|", "```", "", "\n---", "## Part"),
    *("### Sub", "<rules>", "</rules>", "<Note>", "</Note>", "{} " + "long " * 70 + "end:"),
]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(SHAPES), max_size=16))
def test_no_prose_is_dropped(shapes):
    markdown = "\n".join(shape.format(f"w{number}w") for number, shape in enumerate(shapes))
    kept = " ".join(lesson.text for lesson in split_lessons(markdown))
    assert set(re.findall(r"w\d+w", markdown)) == set(re.findall(r"w\d+w", kept))


def test_no_break_spaces_split_like_plain_ones():
    text = "# Money\n\n- Store money as integer cents.\n- Round only when it is shown to a person."
    assert list(split_lessons(text.replace(" ", "\xa0"))) == list(split_lessons(text))


@pytest.mark.parametrize(
    ("markdown", "lesson"),
    [
        ("- Run:\n\n      if a:\n\n          b", "Run:\n\n```\nif a:\n\n    b\n```"),
        ("- Run:\n\n\t\tmake", "Run:\n\n```\nmake\n```"),
        ("-     make", "```\nmake\n```"),
        ("-\n      make", "```\nmake\n```"),
        ("1. Run:\n\n         a\n       b", "1. Run:\n\n   ```\n     a\n   b\n   ```"),
        ("> Run:\n>\n>     make", "> Run:\n>\n> ```\n> make\n> ```"),
        ("Run:\n\n\tmake", "Run:\n\n```\nmake\n```"),
    ],
)
def test_indented_code_is_fenced_wherever_it_stands(markdown, lesson):
    first, after = split_lessons(f"{markdown}\n\n# Next\nNever push to main.\n")
    assert first.text == lesson
    assert after.line == markdown.count("\n") + 4


RULE = "Never push to main."


@pytest.mark.parametrize(
    "clutter",
    [
        "This file provides guidance to Claude Code (claude.ai/code) when working\nwith this code.",
        "<shop-guidelines>\n=== core rules ===",
        "(house-rules)=",
        "## Contents\n\n1. [Git](git.md)\n   - AGENTS.md\n2. **[Tests](#tests)**\n\n# AGENTS.md",
        "```{toctree}\n:hidden:\n\ngit\n```\n\n[[_TOC_]]",
        "<claude-mem-context>\n# Recent Activity\n\n| 1 | Fixed it |\n</claude-mem-context>",
        "[![CI](https://example.com/ci.svg)](https://example.com)\n*Last updated: 2026-01-02*",
    ],
)
def test_what_is_no_lesson_is_left_out(clutter):
    (lesson,) = split_lessons(f"{clutter}\n\n{RULE}")
    assert (lesson.text, lesson.line) == (RULE, clutter.count("\n") + 3)


def test_prose_beside_clutter_stays():
    assert split(f"This file provides guidance for AI agents. {RULE}") == [RULE]
    assert split("## Contents\n\n- Billing code") == ["Contents:\nBilling code"]
    assert RULE in split(f"<claude-mem-context>\n\n{RULE}")[0]


@pytest.mark.parametrize(
    "whole",
    [
        'Use enums.\n\n<code-snippet name="a -> b">\nenum A {\n\n# one\n\n- 1 }\n</code-snippet>',
        "- **Cause:** the cache is keyed by path alone.\n- **Solution:** always add the hash.",
        "**Moved branches:**\n\n- A rebase changes the base commit of the branch\n"
        "- Detection: the old base is no longer an ancestor\n- Action: the branch is renamed\n"
        "- The session goes on with its checkpoints",
        "- `QUIET=1` turns off every progress bar\n- Users can set this in their shell profile",
        "**Do not call `reset()`.**\n\nThe library has a bug that deletes ignored folders.",
        "To rotate a key, add the new one to the vault.\n\n**Finally**, restart the workers.",
        "Start a commit with its kind. Examples:\n\n- `fix: keep the cart when a login ends`\n"
        "- `docs: explain how refunds are rounded`",
    ],
)
def test_an_example_or_a_story_is_one_lesson(whole):
    assert split(whole) == [whole]


def test_each_problem_keeps_its_own_solution():
    stories = [
        f"- Problem: the {name} job hangs.\n- Cause: a lock.\n- Fix: restart {name}."
        for name in ("mail", "export")
    ]
    assert split("\n".join(stories)) == stories


def test_a_lead_in_stays_off_later_headings():
    lead = "We use the library for most things, with exceptions:"
    assert split(f"## Git\n{lead}\n### Resets\nUse the CLI.\n### Paths\nStart at the root.") == [
        f"Git > Resets:\n{lead}\nUse the CLI.",
        "Git > Paths:\nStart at the root.",
    ]


def test_a_long_lead_in_is_said_once():
    about = "The importer reads files of many tools, and each has its own ideas about globs."
    lead = "Whoever changes one of its readers has two duties:"
    assert split(f"{about} {lead}\n- Add a test.\n- Keep ids.") == [
        about,
        f"{lead}\n- Add a test.",
        f"{lead}\n- Keep ids.",
    ]


@pytest.mark.parametrize(
    ("headings", "opening"),
    [
        (
            ["Acme web shop", "Code patterns", "Payment gateways", "Refunds"],
            "Payment gateways > Refunds",
        ),
        (["Acme web shop", "Refunds"], "Refunds"),
        (["Acme", "Gateways (`src/pay/`)", "Reference", "Key files"], "Gateways > Key files"),
        (["Never", "Shared branches", "History"], "Never > Shared branches > History"),
    ],
)
def test_a_lesson_opens_with_only_the_headings_that_it_needs(headings, opening):
    above = "".join(f"{'#' * level} {name}\n" for level, name in enumerate(headings, 1))
    assert split(f"{above}Rewrite it.") == [f"{opening}:\nRewrite it."]


def test_a_short_topic_is_split_into_its_rules():
    assert split("- **Commits**\n  - Squash the fixups\n  - Show examples of the change") == [
        "**Commits**\n- Squash the fixups",
        "**Commits**\n- Show examples of the change",
    ]


@pytest.mark.parametrize(
    "items",
    [
        ["- Rotate the keys of the gateway each month.", "- Quarantine any test that fails twice."],
        ["- Is each query of the page indexed?", "- Are all amounts on the page in cents?"],
        ["- Never log a token of any kind.", "- Don't call the gateway (use the queue instead)"],
    ],
)
def test_orders_and_checks_under_a_lead_in_are_separate(items):
    assert split("\n".join(["Review:", *items])) == [f"Review:\n{item}" for item in items]


def test_a_folder_of_examples_is_no_example_of_the_item_before_it():
    assert len(split("- `tests/`: The whole test suite.\n- `examples/`: Sample projects.")) == 2


@pytest.mark.parametrize("opening", ["Therefore,", "In this case,", "As such,"])
def test_a_conclusion_stays_with_its_reason(opening):
    assert len(split(f"The gateway can time out.\n\n{opening} a retry needs a key.")) == 1


@pytest.mark.parametrize(
    "remark",
    [
        "(A draft may of course skip the review.)",
        "Never merge without updating these documents.",
        "That means two things:\n\n- Ask the owner first.\n- Wait for the answer.",
        "**Don't do this:**\n\n```\nmerge()\n```\n\n**Do this:**\n\n```\nask()\n```",
    ],
)
def test_what_refers_to_a_rule_stays_with_it(remark):
    whole = f"Every change gets a review.\n\n{remark}"
    assert split(whole) == [whole]


@pytest.mark.parametrize(
    ("lead", "is_repeated"), [("Always follow this order:", True), ("It has two parts:", False)]
)
def test_only_an_instruction_is_repeated_under_numbered_headings(lead, is_repeated):
    _, second = split(f"## Pay\n{lead}\n### 1. Cards\nAsk first.\n### 2. Cash\nCount twice.")
    assert (lead in second) == is_repeated


def test_an_explanation_with_many_points_is_split():
    points = [f"- Queue {number} holds the mail of one region for a day" for number in range(5)]
    assert len(split("\n".join(["The mailer:", *points[:4]]))) == 1
    assert split("\n".join(["The mailer:", *points])) == [f"The mailer:\n{each}" for each in points]
