"""Warm recall against the bare embedding of its query, and what its shortcuts cost in results."""

from collections.abc import Iterable
from pathlib import Path
from statistics import fmean
from unittest import mock

import numpy as np

from benchmarks import data, stores
from benchmarks.measuring import alternate, other_cores_busy, ratio, report, resident_mb, spread
from superclawd_ls.lsp.client import LspClient
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.model.scope import Scope
from superclawd_ls.search import vector_math
from superclawd_ls.search.ranking import Closeness
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.retrieval import nearest
from superclawd_ls.service.retrieval.for_query import recall

SIZES = (10_000, 100_000)
GRAPH_UP_TO = 10_000
AGREEMENT_QUERIES = 200


class ExactSearch:
    """Every vector in full precision, compared with the query from the mean of them all."""

    def __init__(self, session: Session) -> None:
        assert session.model is not None
        keys = session.store.memories.keys(session.scope())
        vectors = session.store.vectors.by_keys(session.model.identity, keys)
        self._keys = list(vectors)
        self._places = {key: place for place, key in enumerate(vectors)}
        self._rows = vector_math.as_rows(vectors.values())
        self._centre = vector_math.centre_of(vectors.values())
        self._middle = np.frombuffer(self._centre, np.float32)
        self._lengths = np.linalg.norm(self._rows - self._middle, axis=1)

    def closest(
        self, session: Session, scope: Scope, vector: bytes, limit: int, also: Iterable[int] = ()
    ) -> dict[int, Closeness]:
        direction = np.frombuffer(vector, np.float32) - self._middle
        scores = (self._rows @ direction - self._middle @ direction) / self._lengths
        places = [*{*np.argsort(-scores)[:limit].tolist(), *(self._places[key] for key in also)}]
        keys = [self._keys[place] for place in places]
        return vector_math.compare(vector, self._centre, keys, self._rows[places])


def agreement(session: Session, queries: list[str]) -> float:
    """The share of an exact search's top ten that a server's recall gives too."""

    def top_ten(query: str) -> set[str]:
        return {hit.memory.id for hit in recall(session, query, counts_as_use=False).results}

    served = list(map(top_ten, queries))
    with mock.patch.object(nearest, "closest", ExactSearch(session).closest):
        exact = list(map(top_ten, queries))
    return fmean(len(one & other) / len(other) for one, other in zip(served, exact, strict=True))


def time_recall(what: str, root: Path, queries: list[str]) -> None:
    embedder = stores.warm_session(root).embedder()
    assert embedder is not None
    with LspClient(root) as client:

        def ask(query: str) -> None:
            assert client.request("superclawd/recall", {"query": query})["mode"] == "hybrid"

        client.initialize()
        ask("anything")  # answered once the model and the vectors are loaded
        times = alternate({"recall": ask, "embed": embedder.embed}, queries)
        relative = ratio(times["recall"], times["embed"])
        report(f"{what}: bare embedding", spread(times["embed"]))
        report(f"{what}: warm recall", f"{spread(times['recall'])}, {relative:.2f} x the embedding")
        report(f"{what}: resident", f"{resident_mb(client.process.pid):.0f} MB")


def measure(size: int, filler: list[str], queries: list[str]) -> None:
    with stores.scratch_repository() as root:
        stores.fill(root, stores.stretched(filler, size))
        session = stores.warm_session(root)
        time_recall(f"{size:,}", root, queries)
        shared = agreement(session, data.evenly(queries, AGREEMENT_QUERIES))
        report(f"{size:,}: top ten shared with an exact search", f"{shared:.3f}")
        if size <= GRAPH_UP_TO:
            build_graph(session, BuildOptions(clustering=True))
            time_recall(f"{size:,} with a graph", root, queries)
            with other_cores_busy():
                time_recall(f"{size:,} with a graph, busy", root, queries)


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=SIZES, help="memories in the store")
    options = parser.parse_args()
    for size in options.sizes:
        measure(size, data.filler(options.data), data.all_queries(options.data))


if __name__ == "__main__":
    main()
