"""The commands of the knowledge graph: build-graph, related and graph."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import click

from superclawd_ls.cli import graph_rendering, options
from superclawd_ls.cli.invocation import Invocation, command
from superclawd_ls.cli.progress import terminal_progress
from superclawd_ls.cli.terminal import echo, styled
from superclawd_ls.model.graph import DEFAULT_CHUNK_SIZE, DEFAULT_MIN_SIMILARITY, BuildOptions
from superclawd_ls.model.progress import Advance, no_progress
from superclawd_ls.service.graph.building import build_graph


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
def build_graph_command(
    invocation: Invocation,
    force: bool,
    clustering: bool,
    verbose: bool,
    chunk_size: int,
    min_similarity: float | None,
    whole_profile: bool,
) -> None:
    """Build or update the knowledge graph."""
    wanted = BuildOptions(
        force=force, clustering=clustering, min_similarity=min_similarity, chunk_size=chunk_size
    )
    session = invocation.session(whole_profile=whole_profile)
    graph = build_graph(session, wanted, no_progress if invocation.as_json else _phase)
    invocation.finish(graph, lambda result: graph_rendering.report(result, verbose))


@contextmanager
def _phase(title: str, total: int | None) -> Iterator[Advance]:
    """A bar at a terminal, and then a line. Under cron, nothing goes to stderr."""
    start = time.perf_counter()
    with (terminal_progress if sys.stderr.isatty() else no_progress)(title, total) as advance:
        yield advance
    seconds = time.perf_counter() - start
    echo(styled("✓ ", fg="green"), styled(f"{title:<22}"), styled(f"{seconds:5.2f} s", dim=True))
