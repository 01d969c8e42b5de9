"""Rating a graph's statistics."""

from superclawd_ls.model.graph import Graph, Rating

_JUDGED_FROM = 200  # memories; the figures of a smaller store mean little
_LOWER = "try a lower --min-similarity"


def rating(modularity: float) -> Rating:
    if modularity > 0.7:
        return "excellent"
    if modularity >= 0.5:
        return "good"
    return "fair" if modularity >= 0.3 else "poor"


def hints(graph: Graph) -> list[str]:
    """Return one piece of advice for each poor statistic."""
    if graph.memories < _JUDGED_FROM:
        return []
    few_edges = graph.edges < graph.nodes
    sparse = _LOWER if few_edges else "that is usual in a very large store"
    checks = {
        "Under 10 nodes per 1,000 memories: the memories are very short or nearly all alike.": (
            graph.nodes * 1000 < graph.memories * 10
        ),
        f"Under 1 edge a node: {_LOWER}.": few_edges,
        f"Density is under 0.05%: {sparse}.": graph.density < 0.0005,
        "Density is over 5%: try a higher --min-similarity.": graph.density > 0.05,
        f"The largest component holds under half of the graph: {_LOWER}.": (
            graph.largest_component < 0.5
        ),
        "The topics overlap heavily: try --clustering with a higher --min-similarity.": (
            graph.rating == "poor"
        ),
    }
    return [hint for hint, applies in checks.items() if applies]
