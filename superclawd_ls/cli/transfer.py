"""The commands that bring memories in and write them out."""

from pathlib import Path

import click

from superclawd_ls.cli import options, rendering
from superclawd_ls.cli.invocation import Invocation, command, print_json
from superclawd_ls.cli.terminal import say
from superclawd_ls.model import wording
from superclawd_ls.model.memory import Tier
from superclawd_ls.service.exporting import export
from superclawd_ls.service.importing import Imported, import_files


@command("import")
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@options.tier
@options.agent
@click.option("--dry-run", is_flag=True, help="Only say what would be imported.")
def import_command(
    invocation: Invocation,
    paths: tuple[Path, ...],
    tier: Tier | None,
    agent: str | None,
    dry_run: bool,
) -> None:
    """Import memories from JSON Lines."""

    def render(report: Imported) -> None:
        verb = "Would import" if dry_run else "Imported"
        say(f"{verb} {wording.count_memories(report.imported)}; {report.skipped:,} already known.")
        rendering.redactions(report.redactions)

    session = invocation.session(agent=agent)
    invocation.finish(import_files(session, paths, tier=tier, dry_run=dry_run), render)


@command("export")
@options.tier
@options.whole_profile
def export_command(invocation: Invocation, tier: Tier | None, whole_profile: bool) -> None:
    """Write memories to stdout as JSON Lines, losing nothing."""
    for line in export(invocation.session(whole_profile=whole_profile), tier):
        print_json(line)
