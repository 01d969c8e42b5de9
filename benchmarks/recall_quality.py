"""How well recall ranks: nDCG@10 and recall@10, without the graph and with it."""

import math
from statistics import fmean

from benchmarks import data, stores
from benchmarks.measuring import report
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.store.graph import delete_files

DEPTH = 10


def ndcg(ranked: list[str | None], relevant: set[str]) -> float:
    """With binary relevance."""
    gains = [1 / math.log2(place + 2) for place in range(DEPTH)]
    found = sum(gain for gain, key in zip(gains, ranked, strict=False) if key in relevant)
    return found / sum(gains[: len(relevant)])


def scores(session: Session, judged: data.RetrievalSet) -> tuple[float, float]:
    gains, shares = [], []
    for key, query in judged.queries.items():
        hits = recall(session, query, limit=DEPTH, counts_as_use=False).results
        ranked, relevant = [hit.memory.source for hit in hits], judged.relevant[key]
        gains.append(ndcg(ranked, relevant))
        shares.append(len(relevant.intersection(ranked)) / len(relevant))
    return fmean(gains), fmean(shares)


def measure(what: str, session: Session, judged: data.RetrievalSet) -> None:
    delete_files(session.profile.folder)
    without = scores(session, judged)
    build_graph(session, BuildOptions(clustering=True))
    both = zip(("nDCG", "recall"), without, scores(session, judged), strict=True)
    for name, before, after in both:
        change = f"{before:.3f}, with the graph {after:.3f} ({after - before:+.3f})"
        report(f"{what}, {name}@{DEPTH}", change)


def main() -> None:
    options = data.parser_with_sets(__doc__).parse_args()
    for name in options.sets:
        judged = data.retrieval_set(options.data, name)
        with stores.scratch_repository() as root:
            stores.fill_with_documents(root, judged.documents)
            for mode, session in stores.in_both_modes(root):
                measure(f"{name}, {mode}", session, judged)


if __name__ == "__main__":
    main()
