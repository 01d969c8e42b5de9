"""The commands of the knowledge graph: build-graph, related and graph."""

import math
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import click

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.output import graph_text, memory_text
from superclawd_ls.cli.output.terminal import echo, say, styled, terminal_progress
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.graph import DEFAULT_CHUNK_SIZE, DEFAULT_MIN_SIMILARITY, BuildOptions
from superclawd_ls.model.progress import Advance, no_progress
from superclawd_ls.service import graph
from superclawd_ls.service.retrieval import RELATED_LIMIT, related

_STDOUT = Path("-")


@command("build-graph")
@click.option("--force", is_flag=True, help="Start afresh.")
@click.option("--clustering", is_flag=True, help="Group the memories into named topics.")
@click.option("--verbose", "-v", is_flag=True, help="List every topic and type of edge.")
@click.option(
    "--chunk-size",
    type=options.LIMIT,
    metavar="N",
    default=DEFAULT_CHUNK_SIZE,
    help=f"Memories handled at once; fewer take less memory.  [default: {DEFAULT_CHUNK_SIZE}]",
)
@click.option(
    "--min-similarity",
    type=click.FloatRange(0, 1),
    metavar="SCORE",
    help=f"Prune weaker edges.  [default: as last time, at first {DEFAULT_MIN_SIMILARITY}]",
)
@options.whole_profile
def build_graph_command(invocation: Invocation, /, verbose: bool, **chosen: Any) -> None:
    """Build or update the knowledge graph."""
    wanted = BuildOptions(**chosen)
    if math.isnan(wanted.min_similarity or 0):
        raise click.BadParameter("nan is not a number", param_hint="--min-similarity")

    session = invocation.session()
    built = graph.build_graph(session, wanted, no_progress if invocation.as_json else _timed_phase)
    render = partial(graph_text.report, verbose=verbose, clustering=wanted.clustering)
    invocation.finish(built, render)


@command("related")
@options.one_id
@options.limit(RELATED_LIMIT)
@options.agent
@options.whole_profile
def related_command(invocation: Invocation, memory_id: str, limit: int) -> None:
    """List a memory's neighbours in the graph."""
    found = related(invocation.session(), memory_id, limit)
    invocation.finish(found, lambda r: memory_text.hit_list(r.results, "Nothing is linked to it."))


@command("graph")
@click.option(
    "--format", "kind", type=click.Choice(["html", "graphml"]), help="By default as FILE ends."
)
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
    metavar="FILE",
    help="Where to write, or - for stdout.  [default: superclawd-graph.html]",
)
@click.option("--private", is_flag=True, help="Include your private memories.")
@click.option("--open", "open_after", is_flag=True, help="Open the file afterwards.")
@options.whole_profile
def graph_command(
    invocation: Invocation, kind: str | None, output: Path | None, private: bool, open_after: bool
) -> None:
    """Draw the graph as an HTML page, or export it as GraphML."""
    if output == _STDOUT and (invocation.as_json or open_after):
        raise click.UsageError("--json and --open need a file, not --output -")
    kind = kind or ("graphml" if output and output.suffix.lower() == ".graphml" else "html")
    session = invocation.session()
    is_quiet = invocation.as_json or output == _STDOUT
    graph.ensure_graph(session, no_progress if is_quiet else _timed_phase)
    export = graph.graph_page if kind == "html" else graph.graphml_document
    content = export(session, private=private)
    if output == _STDOUT:
        sys.stdout.buffer.write(content.encode())
        return
    file = invocation.directory / (output or f"superclawd-graph.{kind}")
    if not output and file.is_symlink():  # a committed link could point at any file
        raise InvalidInput(f"{file} is a symbolic link; choose a file with --output")
    file.write_bytes(content.encode())
    shown = click.format_filename(file)
    invocation.finish({"path": shown, "format": kind}, lambda _: say(f"Wrote {shown}"))
    if open_after:
        click.launch(str(file))


@contextmanager
def _timed_phase(title: str, total: int | None) -> Iterator[Advance]:
    """Show a progress bar at a terminal, then print the time. Under cron, stderr stays empty."""
    start = time.perf_counter()
    with (terminal_progress if sys.stderr.isatty() else no_progress)(title, total) as advance:
        yield advance
    seconds = time.perf_counter() - start
    echo(styled("✓ ", fg="green"), styled(f"{title:<22}"), styled(f"{seconds:5.2f} s", dim=True))
