"""How well recall ranks: nDCG@10 with binary relevance, one store for each set."""

import math
from statistics import fmean

from msgspec.structs import replace

from benchmarks import data, stores
from benchmarks.measuring import report
from superclawd_ls.service.search.recall import recall
from superclawd_ls.service.session import Session

DEPTH = 10


def ndcg(ranked: list[str | None], relevant: set[str]) -> float:
    gains = [1 / math.log2(place + 2) for place in range(DEPTH)]
    found = sum(gain for gain, key in zip(gains, ranked, strict=False) if key in relevant)
    return found / sum(gains[: len(relevant)])


def score(session: Session, judged: data.RetrievalSet) -> float:
    def ranked(query: str) -> list[str | None]:
        return [hit.memory.source for hit in recall(session, query, limit=DEPTH).results]

    return fmean(ndcg(ranked(text), judged.relevant[key]) for key, text in judged.queries.items())


def main() -> None:
    parser = data.parser(__doc__)
    parser.add_argument("sets", nargs="*", default=data.RETRIEVAL_SETS)
    options = parser.parse_args()
    for name in options.sets:
        judged = data.retrieval_set(options.data, name)
        with stores.scratch_repository() as root:
            stores.fill_with_documents(root, judged.documents)
            session = stores.warm_session(root)
            no_model = replace(session, settings=replace(session.settings, model="none"))
            report(f"{name}, nDCG@10", f"{score(session, judged):.3f}")
            report(f"{name}, nDCG@10 by keyword only", f"{score(no_model, judged):.3f}")


if __name__ == "__main__":
    main()
