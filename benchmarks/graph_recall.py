"""What the graph does to recall: nDCG@10 and recall@10 without it and with it."""

import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from unittest import mock

from benchmarks import data, stores
from benchmarks.measuring import report
from benchmarks.recall_quality import DEPTH, ndcg
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.graph.building import build_graph
from superclawd_ls.service.search.recall import recall
from superclawd_ls.service.session import Session
from superclawd_ls.store.graph import delete_files


def in_both_modes(root: Path) -> Iterator[tuple[str, Session]]:
    yield "hybrid", stores.warm_session(root)
    with mock.patch.dict(os.environ, SUPERCLAWD_MODEL="none"):  # the build's process needs it too
        yield "keyword", stores.warm_session(root)


def scores(session: Session, judged: data.RetrievalSet) -> tuple[float, float]:
    gains, shares = [], []
    for key, query in judged.queries.items():
        hits = recall(session, query, limit=DEPTH, counts_as_use=False).results
        ranked, relevant = [hit.memory.source for hit in hits], judged.relevant[key]
        gains.append(ndcg(ranked, relevant))
        shares.append(len(relevant.intersection(ranked)) / len(relevant))
    return fmean(gains), fmean(shares)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sets", nargs="*", default=data.RETRIEVAL_SETS)
    options = parser.parse_args()
    for name in options.sets:
        judged = data.retrieval_set(options.data, name)
        with stores.scratch_repository() as root:
            stores.fill_with_documents(root, judged.documents)
            for mode, session in in_both_modes(root):
                delete_files(session.profile.folder)
                without = scores(session, judged)
                build_graph(session, BuildOptions(clustering=True))
                both = zip(("nDCG", "recall"), without, scores(session, judged), strict=True)
                for measure, before, after in both:
                    change = f"{before:.3f} without, {after:.3f} with ({after - before:+.3f})"
                    report(f"{name}, {mode}, {measure}@{DEPTH}", change)


if __name__ == "__main__":
    main()
