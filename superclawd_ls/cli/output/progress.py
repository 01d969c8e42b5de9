"""Progress on stderr: a bar at a terminal, and one line anywhere else."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import click

from superclawd_ls.model.progress import Advance

_WORTH_A_LINE = 1000


@contextmanager
def terminal_progress(title: str, total: int | None) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        if total is None or total >= _WORTH_A_LINE:
            click.echo(f"{title}...", err=True)
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total)
        yield lambda steps: bar.advance(task, steps)
