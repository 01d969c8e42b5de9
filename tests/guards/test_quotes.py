"""The triggers that a lesson's own words give."""

import pytest

from superclawd_ls.guards.quotes import triggers_in
from support.hooks import Hooks


def patterns(text, kind):
    return [each.pattern for each in triggers_in(text) if each.kind == kind]


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("Use pnpm, not `npm install <package>`", ["npm install"]),
        (
            "Run `CI=1 ./tools/check.sh --all && sudo make deploy`",
            ["./tools/check.sh --all", "make deploy"],
        ),
        ('Never "git push --force" here', ["git push --force"]),
        ("Always run this first:\n```sh\n$ just setup  # once\n```", ["just setup"]),
        ("Testing:\n```sh\njust test\n```", []),
        ("See `git log --oneline`, `ls -la`, `git` and `npm run`", []),
    ],
)
def test_commands(text, commands):
    assert patterns(text, "command") == commands


@pytest.mark.parametrize(
    ("text", "errors"),
    [
        ("It dies with KeyError: no tenant in scope. Log in first", ["no tenant in scope"]),
        ("It fails with `port <n> is taken by another`", ["is taken by another"]),
        ("On \u201cconnection refused\u201d, start Redis", ["connection refused"]),
        ("TS2345 and StaleCartError mean an old build", ["TS2345", "StaleCartError"]),
        ("It's a ValueError, as RFC3339 isn't 'the usual format'", []),
    ],
)
def test_errors(text, errors):
    assert patterns(text, "error") == errors


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Cart.apply_coupon and parseConfig are slow", ["apply_coupon", "parseConfig"]),
        ("Never pass verify=False, or call os.Exit()", ["verify", "Exit"]),
        ("Don't import `moment`", ["moment"]),
        ("The `billing` package holds invoices", []),
        ("Never put a `value` in src/my_app/cart_v2.py or setup_old.py, e.g. on GitHub", []),
        ("Never run `tool --file my_input`", []),
    ],
)
def test_names(text, words):
    assert [each.word for each in triggers_in(text) if each.kind == "name"] == words


def test_a_clause_counts_in_a_rule_but_not_in_a_description():
    assert patterns("Run the linter before you push", "step") == ["git push"]
    assert patterns("The hook adds a trailer that users can remove before committing", "step") == []


def test_an_upgraded_store_gets_its_triggers_at_the_first_tool_call(project):
    project.remember("`make deploy` needs the VPN")
    store = project.session().store
    with store.write():
        store.rows("DELETE FROM triggers; INSERT INTO trigger_backlog SELECT key FROM memories")
    assert "VPN" in Hooks(project, in_process=True).tool("Bash", command="make deploy")
    assert store.triggers.backlog(1) == []
