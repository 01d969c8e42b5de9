"""Printing for people: colour and fitted tables at a terminal, plain lines in a pipe."""

import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from superclawd_ls.presentation.wording import printable


def say(text: str = "", **style: Any) -> None:
    """Everything printed goes through `printable`, as memory text may hold terminal escapes."""
    echo(styled(text, **style))


def styled(text: str, **style: Any) -> str:
    return click.style(printable(text), **style) if style else printable(text)


def echo(*pieces: str) -> None:
    """Print pieces that `styled` made."""
    encoding = sys.stdout.encoding or "utf-8"
    text = "".join(pieces).encode(encoding, errors="replace").decode(encoding)
    click.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def paragraphs(text: str, indent: int, **style: Any) -> None:
    """At a terminal, prose is broken between words. Indented and fenced lines stay whole."""
    margin, width, is_code = " " * indent, screen_width(), False
    for line in printable(text).splitlines():
        is_code ^= line.startswith("```")
        if width and line[:1].strip() and not is_code:
            for piece in _wrapped(line, width - indent):
                say(margin + piece, **style)
        else:
            say(f"{margin}{line}".rstrip(), **style)


def screen_width() -> int | None:
    """None in a pipe."""
    if not sys.stdout.isatty():
        return None
    import shutil

    return shutil.get_terminal_size().columns


def _wrapped(line: str, width: int) -> list[str]:
    import textwrap

    return textwrap.wrap(line, max(width, 1), break_long_words=False, break_on_hyphens=False)


def table(
    headings: Sequence[str], rows: Sequence[Sequence[str]], *, wrapped: Sequence[str] = ()
) -> None:
    """Empty columns are left out at a terminal. The `wrapped` ones give way on a narrow screen."""
    cells = [[printable(" ".join(cell.split())) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        for row in cells:
            echo("\t".join(row))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    used = [column for column in range(len(headings)) if any(row[column] for row in cells)]
    grid = Table(box=None, pad_edge=False, header_style="bold", show_header=any(headings))
    for column in used:
        heading, style = headings[column], "cyan" if column == 0 else None
        grid.add_column(heading, style=style, no_wrap=heading not in wrapped, overflow="fold")
    for row in cells:
        grid.add_row(*(Text(row[c], style="yellow" if "⚠" in row[c] else "") for c in used))
    Console().print(grid)


def fields(pairs: Sequence[tuple[str, str | None]]) -> None:
    """Labelled values, one a line. Those that are None are left out."""
    shown = [(label, value) for label, value in pairs if value is not None]
    width = max((len(label) for label, _ in shown), default=0) + 2
    for label, value in shown:
        echo(styled(f"{label}:".ljust(width), dim=True), styled(value))
