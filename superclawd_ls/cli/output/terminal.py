"""Printing for people: colour and fitted tables at a terminal, plain lines in a pipe."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import Any

import click

from superclawd_ls.model.progress import Advance
from superclawd_ls.presentation.wording import printable

_LONG_WORK_STEPS = 1000


class Highlighted(str):
    """A table cell that is drawn in the warning colour."""


def say(text: str = "", **style: Any) -> None:
    """Print a line, without the terminal escapes that a memory's text may hold."""
    echo(styled(text, **style))


def cautions(lines: Iterable[str]) -> None:
    for line in dict.fromkeys(lines):
        say(f"⚠ {line}", fg="yellow")


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style) if style else printable(text)


def echo(*pieces: str, newline: bool = True) -> None:
    """Print a line from pieces that `styled` has already made safe."""
    encoding = sys.stdout.encoding or "utf-8"
    text = "".join(pieces).encode(encoding, errors="replace").decode(encoding)
    click.echo(text, nl=newline, color=False if os.environ.get("NO_COLOR") else None)


def paragraphs(text: str, indent: int, **style: Any) -> None:
    """Print text, word-wrapped at a terminal. Indented and fenced code is not wrapped."""
    margin, width, is_code = " " * indent, screen_width(), False
    for line in printable(text).splitlines():
        is_code ^= line.startswith("```")
        if width and line[:1].strip() and not is_code:
            from textwrap import wrap

            room = max(width - indent, 1)
            for piece in wrap(line, room, break_long_words=False, break_on_hyphens=False):
                say(margin + piece, **style)
        else:
            say(f"{margin}{line}".rstrip(), **style)


def local_time(at: datetime) -> str:
    return f"{at.astimezone():%Y-%m-%d %H:%M}"


def screen_width() -> int | None:
    """Return the terminal's width, or None in a pipe."""
    if not sys.stdout.isatty():
        return None
    import shutil

    return shutil.get_terminal_size().columns


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], *, wrapped: Sequence[str] = ()
) -> None:
    """Print a table at a terminal, or tab-separated lines in a pipe.

    At a terminal, empty columns are left out, and only the columns in `wrapped` may wrap.
    """
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for texts in cells:
            echo("\t".join(texts))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    used = [column for column in range(len(headings)) if any(row[column] for row in cells)]
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headings))
    for column in used:
        heading, style = headings[column], "cyan" if column == 0 else None
        grid.add_column(heading, style=style, no_wrap=heading not in wrapped, overflow="fold")
    for row, texts in zip(rows, cells, strict=True):
        styles = ["yellow" if isinstance(cell, Highlighted) else "" for cell in row]
        grid.add_row(*(Text(texts[column], styles[column]) for column in used))
    Console().print(grid)


def fields(pairs: Sequence[tuple[str, str | None]]) -> None:
    """Print aligned `label: value` lines, skipping values that are None."""
    shown = [(label, value) for label, value in pairs if value is not None]
    width = max((len(label) for label, _ in shown), default=0) + 2
    for label, value in shown:
        echo(styled(f"{label}:".ljust(width), dim=True), styled(value))


@contextmanager
def terminal_progress(title: str, total: int | None) -> Iterator[Advance]:
    """Report progress on stderr: a bar at a terminal, else one line if the work may be long."""
    if not sys.stderr.isatty():
        if total is None or total >= _LONG_WORK_STEPS:
            click.echo(f"{title}...", err=True)
        yield lambda steps: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(title), total=total)
        yield lambda steps: bar.advance(task, steps)
