"""The `doctor` command."""

import click

from superclawd_ls.assistants.setup.hook_trials import try_hooks
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output.terminal import echo, styled
from superclawd_ls.service.repair import Report, examine
from superclawd_ls.system.locations import locate

_COLOURS = {"ok": "green", "repaired": "green", "warning": "yellow", "failed": "red"}


@command("doctor")
@click.option("--rebuild", is_flag=True, help="Rebuild the indexes even if they look sound.")
@click.option("--redact", is_flag=True, help="Take out secrets that an earlier release stored.")
def doctor_command(invocation: Invocation, rebuild: bool, redact: bool) -> None:
    """Check the set-up and the store, and repair or restore what is damaged."""
    report = examine(invocation.runtime, invocation.directory, rebuild=rebuild, redact=redact)
    report.checks.extend(try_hooks(locate(invocation.directory).root, invocation.runtime.home))
    invocation.finish(report, _render, failed=not report.ok)


def _render(report: Report) -> None:
    width = max(len(check.name) for check in report.checks) + 2
    for check in report.checks:
        verdict = styled(f"{check.status:<9}", fg=_COLOURS[check.status])
        echo(verdict, styled(check.name.ljust(width), bold=True), styled(check.detail))
