"""How the knowledge graph looks on the command line."""

from collections.abc import Sequence

from superclawd_ls.cli.output.terminal import cautions, fields, say, table
from superclawd_ls.model.graph import Cluster, Graph
from superclawd_ls.presentation import wording

_TOPICS_SHOWN = 10
_SUBTOPICS_SHOWN = 3


def report(graph: Graph, *, verbose: bool, clustering: bool) -> None:
    if graph.phases:
        say()
    if not graph.memories:
        say("No memories here yet. The graph follows what you `remember` or `import`.")
        return
    types = ", ".join(f"{count:,} {name}" for name, count in graph.edge_types.items())
    work = f"{graph.processed:,} processed" if graph.phases else "already up to date"
    fields(
        [
            ("Memories", f"{graph.memories:,} ({work})"),
            ("Nodes", f"{graph.nodes:,}"),
            ("Edges", f"{graph.edges:,} ({types})" if verbose else f"{graph.edges:,}"),
            ("Pruned below", str(graph.min_similarity) if verbose else None),
            ("Density", f"{graph.density:.2%}" if graph.density > 1e-3 else f"{graph.density:.3%}"),
            ("Largest component", f"{graph.largest_component:.0%}"),
            ("Topics", _topics(graph, clustering)),
            ("Modularity", graph.rating and f"{graph.modularity:.2f} ({graph.rating})"),
        ]
    )
    if graph.clusters and (graph.phases or verbose):
        say()
        topic_list(graph.clusters if verbose else graph.clusters[:_TOPICS_SHOWN], verbose)
        more = _count(graph.clusters) - len(_nested(graph.clusters[:_TOPICS_SHOWN], False))
        if more and not verbose:
            say(f"and {more:,} more; --verbose lists them all", dim=True)
    cautions(graph.hints)


def one_line(graph: Graph | None) -> str:
    if graph is None:
        return "not built; run `superclawd build-graph --clustering`"
    parts = [wording.count(graph.nodes, "node"), wording.count(graph.edges, "edge")]
    if graph.clusters:
        parts.append(wording.count(len(graph.clusters), "topic"))
    behind = f"; {graph.pending:,} still to take in: run `superclawd build-graph`"
    return ", ".join(parts) + (behind if graph.pending else "")


def topic_list(clusters: Sequence[Cluster], verbose: bool) -> None:
    def others(cluster: Cluster) -> str:
        name = cluster.name.casefold()
        return ", ".join(text for text in cluster.top_entities if text.casefold() not in name)

    rows = [
        (str(c.id), label, f"{len(c.members):,}", others(c) if verbose else "")
        for label, c in _nested(clusters, verbose)
    ]
    table(("ID", "Topic", "Memories", "Also about"), rows, wrapped=("Topic", "Also about"))


def _nested(clusters: Sequence[Cluster], verbose: bool) -> list[tuple[str, Cluster]]:
    """Return each topic and then its subtopics, with their labels in the list."""
    rows = []
    for cluster in clusters:
        shown = cluster.subtopics if verbose else cluster.subtopics[:_SUBTOPICS_SHOWN]
        rows += [(cluster.name, cluster), *((f"- {inner.name}", inner) for inner in shown)]
    return rows


def _count(clusters: Sequence[Cluster]) -> int:
    return sum(1 + len(cluster.subtopics) for cluster in clusters)


def _topics(graph: Graph, clustering_ran: bool) -> str:
    if not graph.clusters and clustering_ran:
        return "none yet, as too few memories are linked"
    if not graph.clusters:
        return "none; --clustering finds them among linked memories"
    share_in_topics = sum(len(cluster.members) for cluster in graph.clusters) / graph.memories
    inner = _count(graph.clusters) - len(graph.clusters)
    nested = f" with {wording.count(inner, 'subtopic')}" if inner else ""
    return f"{len(graph.clusters):,}{nested}, holding {share_in_topics:.0%} of the memories"
