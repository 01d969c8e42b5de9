import pytest

from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.importers.titles import title, title_of_text
from superclawd_ls.model.limits import TITLE_CHARS


def titles(markdown):
    return [title(each.headings, each.lead, each.rule) for each in split_lessons(markdown)]


LONG = "Keep each sum of money that our shop stores, sends or compares as a whole number of cents"


@pytest.mark.parametrize(
    ("markdown", "point"),
    [
        (f"## Money\n{LONG}, because floats lose whole cents in long sums.", LONG),
        (f"{LONG} (see the ledger for the whole story of why we do).", LONG),
        (
            f"{LONG}; store no floats unless it is a tax rate.",
            f"{LONG}; store no floats unless it is a tax rate",
        ),
        ("## Lint\n```sh\n# all of it\nmake lint  # slow\n```", "Lint: `make lint`"),
        (f"{LONG}, pence, or other minor units.", f"{LONG}, pence, or other minor units"),
        ("Check the types.\n\n```sh\nmake types\n```", "Check the types: `make types`"),
        ("## Queues\n- mail\n- exports", "Queues: mail; exports"),
        (
            "## Anti-patterns\n- Use a global for the session.",
            "Anti-patterns: Use a global for the session",
        ),
        ("**Important:** never edit `gen/`.", "never edit `gen/`"),
        ("## Loads\n**Impact: HIGH (less to send)**\n\nLoad it late.", "Loads: Load it late"),
        ("## Keep handlers free of state\n```js\nrun(a)\n```", "Keep handlers free of state"),
        (
            "## Layout\n```\nshop/\n├── src/\n│   └── a.py\n└── docs/\n```",
            "Layout: a map of src/, docs/",
        ),
    ],
)
def test_a_title_states_the_point(markdown, point):
    assert titles(markdown) == [point]


PARTS = "refunds, invoices, credit notes, exchange rates, tax tables, payment plans, gift cards"


@pytest.mark.parametrize(
    "sentence",
    [
        f"For a change to {PARTS}, or vouchers, ask the owner of the ledger for a review",
        "If no ticket describes the change that you plan, or if the ticket leaves its scope open, "
        "or if nobody has answered it yet, then stop",
        "When a change touches money—including a price, a tax, a fee, or a rate that any customer "
        "of the shop can see on a page—attach the ledger's report",
        "Mocks vs. Real services is decided by the test's folder",
        "`pay.py` is the entry point. Keep it free of any rule about taxes",
        "`Ledger` / `LedgerPage` / `Entry` — turn the flat rows of the accounts table into nested "
        "objects by the keys of their parents",
        "Speed first. Pages render on the server",
    ],
)
def test_a_title_runs_on_until_the_point(sentence):
    assert titles(f"{sentence}.") == [sentence]


BACKGROUND = "The gateway sends each notice of a refund twice when its queue is slow"


@pytest.mark.parametrize(
    ("markdown", "point"),
    [
        (
            f"## Refunds\n{BACKGROUND}. Nobody knows why. Check the notice's id first.",
            f"Refunds: {BACKGROUND} — Check the notice's id first",
        ),
        (
            f"**Store credit doubles**: {BACKGROUND} or is down for the night — compare the ids.",
            f"Store credit doubles: {BACKGROUND} or is down for the night — compare the ids",
        ),
        (
            f"{BACKGROUND}.\n\n**Fix:** drop a notice whose id is known.",
            f"{BACKGROUND} — Fix: drop a notice whose id is known",
        ),
        (
            f"{BACKGROUND}.\n\n<Warning>\nPitfall: the second has a new date.\n</Warning>",
            f"{BACKGROUND} — Pitfall: the second has a new date",
        ),
        (
            f"{BACKGROUND}{' and slower' * 9}. Never pay a refund before the ledger has the id.",
            "Never pay a refund before the ledger has the id",
        ),
        (f"{BACKGROUND}. It is rare. No harm comes of it. See the gateway's manual.", BACKGROUND),
        (f"{LONG}. Round it only once.", LONG),
    ],
)
def test_a_title_carries_the_advice_that_follows_background(markdown, point):
    assert titles(markdown) == [point]


def test_a_subject_inside_a_longer_name_is_still_said():
    assert titles("## Goldens\nRun `RENEW_GOLDENS=1 make`.") == [
        "Goldens: Run `RENEW_GOLDENS=1 make`"
    ]


@pytest.mark.parametrize(
    "opener",
    [
        "You are an expert in online shops.",
        "This document describes the shop. It covers money and mail.",
        "The following habits come from reviews. Follow these to save time.",
    ],
)
def test_an_opener_goes_with_the_first_lesson_but_is_not_its_title(opener):
    markdown = f"# Guide\n{opener}\n## Money\n- Keep sums in cents.\n- Round only once."
    first, second = split_lessons(markdown)
    assert (first.text, second.opener) == (f"Money:\n{opener}\n\nKeep sums in cents.", "")
    assert titles(markdown)[0] == title_of_text(first.text) == "Money: Keep sums in cents"
    assert [each.text for each in split_lessons(opener)] == [opener]


@pytest.mark.parametrize(
    "rule", ["This file must stay short.", "You are an expert in shops. Ask before a refund."]
)
def test_an_opener_with_a_rule_is_a_lesson(rule):
    assert next(split_lessons(f"{rule}\n## Money\nKeep sums in cents.")).text == rule


def test_a_step_is_not_cut_after_a_passive_verb():
    (found,) = titles(f"To release:\n{STEPS}61. The tag is signed by the owner.")
    assert found.endswith("→ The tag is signed by the owner")


def test_commands_that_extend_another_give_way():
    variants = "".join(f"make test ONLY=part{n}\n" for n in range(20))
    assert titles(f"## Checks\n```sh\nmake test\n{variants}make lint\n```") == [
        "Checks: `make test`, `make lint`"
    ]


def test_a_comparison_names_its_columns():
    table = "| Plan | Mail | Chat | Phone |\n|-|-|-|-|\n| Free | y | n | n |\n| Pro | y | y | y |"
    assert titles(f"## Help\n{table}") == ["Help: Mail, Chat, Phone for Free, Pro"]


def test_a_long_enumeration_gives_way_to_the_point():
    order = "ask the owner of the ledger for a review of the whole branch before it is merged"
    assert titles(f"Before any change to {PARTS}, bank transfers, or vouchers, {order}.") == [
        f"Before any change to refunds, invoices, …, or vouchers, {order}"
    ]


def test_an_exception_in_an_enumeration_stays():
    (found,) = titles(f"Review {PARTS}, but not drafts, {PARTS}, and {'other ' * 20}things.")
    assert "but not drafts" in found


def test_an_item_keeps_the_lead_in_that_it_completes():
    lead = "Each change needs to"
    items = [f"keep the {name} of the ledger as it was{' before' * 9}" for name in ("sum", "order")]
    markdown = f"## Work\n{lead}:\n" + "\n".join(f"- {item}" for item in items)
    assert titles(markdown) == [f"{lead}: {item}" for item in items]


STEPS = "".join(f"{n}. Run stage {n} of the pipeline and read its log.\n" for n in range(1, 61))


@pytest.mark.parametrize(
    ("markdown", "point"),
    [
        (
            f"To release:\n{STEPS}",
            "To release: Run stage 1 of the pipeline and read its log → Run stage 2 of the "
            "pipeline and read its log → … → Run stage 60 of the pipeline and read its log",
        ),
        (
            "To release:\n"
            + "".join(
                f"1. Run the {name} stage of the pipeline, because the next one reads its output.\n"
                for name in ("lint", "test", "pack")
            ),
            "To release: Run the lint stage of the pipeline; Run the test stage of the pipeline; "
            "Run the pack stage of the pipeline",
        ),
        (f"- {LONG}.\n- This {'matters a great deal ' * 9}.", LONG),
        (
            "## Names\n- Files: snake_case\n- Types: CamelCase",
            "Names: Files: snake_case; Types: CamelCase",
        ),
        ("## Commits\n### Format\nNo full stop.", "Commits > Format: No full stop"),
        (
            "- Old Pythons: `tox -e old` to run\n  them all.",
            "Old Pythons: `tox -e old` to run them all",
        ),
        (
            "## Layout\n```\nmain.go   Entry\napp/      Wiring\n```",
            "Layout: a map of app/, main.go",
        ),
        (
            "## Images\n```xml\n<image>\n  <url/>\n</image>\n```",
            "Images: `<image> <url/> </image>`",
        ),
    ],
)
def test_a_title_covers_a_whole_list_or_example(markdown, point):
    assert titles(markdown) == [point]


HANDLER = "shop.on('refund', async (order) => {\n  // order has a total\n" + "  total += 1\n" * 9


@pytest.mark.parametrize(
    ("code", "point"),
    [
        ("\nmake lint  # slow\n# or\nmake test ONLY=pay", "`make lint`, `make test ONLY=pay`"),
        (f"js\n{HANDLER}", "via `shop.on()`"),
        (f"js\n// Subscribe before the shop opens\n{HANDLER}", "Subscribe before the shop opens"),
        ("py\n# Good\npay(cents)\n# Bad\npay(euros)", "Good; Bad"),
        ("\nOrder\n  ↓\nRefund\n  ↓\nLedger", "a diagram of Order, Refund, Ledger"),
        (
            "\nfix(pay): round down\n" + "Say why it is so.\n" * 9,
            "as in `fix(pay): round down`",
        ),
    ],
)
def test_a_title_says_what_code_is_for(code, point):
    assert titles(f"## Refunds\n```{code}\n```") == [f"Refunds: {point}"]


def test_items_lose_their_details_so_that_all_fit():
    detail = "for every customer of the shop, the app and the phone line"
    points = ["Sends the receipts", "Retries failed payments", "Exports the ledger"]
    items = "".join(f"- {point} {detail}\n" for point in points)
    limit = "Refunds an order in full only on request"
    assert titles(f"The worker:\n{items}- {limit}") == [f"The worker: {'; '.join(points)}; {limit}"]


def test_a_long_condition_stays_in_the_title():
    condition = "When two refunds of one order reach the gateway in the same second"
    markdown = f"{condition} (rare):\n- Keep the first.\n- Reject the second."
    assert titles(markdown) == [f"{condition}: Keep the first", f"{condition}: Reject the second"]


def test_a_title_counts_what_it_leaves_out():
    (found,) = titles("## Build\n```sh\n" + "".join(f"make part{n}\n" for n in range(30)) + "```")
    assert found.startswith("Build: `make part0`, `make part1`")
    assert found.endswith(f", and {30 - found.count('make')} more")


@pytest.mark.parametrize(
    "rule",
    [
        "1:\n\n" * 2000 + "Stop.",
        "".join(f"{'  ' * depth}- a:\n{'  ' * depth}- b:\n" for depth in range(80)),
        "If " + "a, " * 3000,
        "- " * 30 + f"{LONG}\n" + "".join(f"{'  ' * n}- {LONG}\n" for n in reversed(range(30))),
    ],
    ids=["lead-ins", "nested", "commas", "lists in lists"],
)
def test_any_text_gets_a_title_that_fits(rule):
    assert 0 < len(title(["Shop"], "", rule)) <= TITLE_CHARS
