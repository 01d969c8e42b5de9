"""The `check` command: find broken guards, and memories that changes to the code put in doubt."""

import click

from superclawd_ls.cli.invocation import Invocation, command, print_json
from superclawd_ls.cli.output import check_github, check_markdown, check_sarif, check_text
from superclawd_ls.cli.output.check_notices import notices, summary
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.service import transfer
from superclawd_ls.service.check import (
    DEFAULT_FAIL_ON,
    FAIL_ON,
    Checked,
    FailOn,
    check,
    differences,
)


@command("check")
@click.option(
    "--since", metavar="REV", help="Only what the changes since REV broke or put in doubt."
)
@click.option(
    "--fail-on",
    type=click.Choice(FAIL_ON),
    default=DEFAULT_FAIL_ON,
    show_default=True,
    help="Which memories make it exit 1. So does a broken block guard, except with never.",
)
@click.option(
    "--format",
    "output_format",
    type=click.Choice(["text", "markdown", "github", "sarif"]),
    default="text",
    help="How to print it; github gives annotations in GitHub Actions.",
)
@click.option("--tracked-only", is_flag=True, help="Search no file that git does not track.")
@click.option("--verbose", "-v", is_flag=True, help="Also show what changed, and what is fine.")
def check_command(
    invocation: Invocation,
    since: str | None,
    fail_on: FailOn,
    output_format: str,
    tracked_only: bool,
    verbose: bool,
) -> None:
    """Find broken guards, and memories that changes to the code put in doubt."""
    if invocation.as_json and output_format != "text":
        raise click.UsageError("Give either --json or --format.")
    session = invocation.session(follow=False)
    transfer.follow_edits_for_check(session)

    def render(checked: Checked) -> None:
        if output_format == "text":
            changes = differences(session, checked.memories) if verbose else None
            check_text.print_report(checked, fail_on, since, session.location.root, changes)
            return
        listed, sentences = notices(checked, fail_on), summary(checked, since)
        if output_format == "sarif":
            print_json(check_sarif.sarif_log(listed))
        elif output_format == "markdown":
            lessons = [] if since is None else transfer.branch_lessons(session, since)
            say(check_markdown.document(listed, sentences, lessons))
        else:
            say("\n".join([*check_github.annotations(listed), *sentences]))

    checked = check(session, since, tracked_only=tracked_only)
    invocation.finish(checked, render, failed=checked.fails(fail_on))
