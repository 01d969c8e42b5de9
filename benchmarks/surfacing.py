"""How often a prompt brings a relevant memory (hit), and an unrelated one brings none (silent)."""

import random
from collections.abc import Mapping
from statistics import fmean

from benchmarks import data, stores
from benchmarks.measuring import report
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.service.assistants.matches import surface_prompt
from superclawd_ls.service.core.session import Session

SMALL_STORE = 5
SMALL_STORES = 12
LOG = "\n".join(
    f"2026-03-04 12:{line // 60:02}:{line % 60:02} INFO worker-{line % 7} heartbeat ok seq={line}"
    for line in range(400)
)

Outcomes = dict[str, tuple[list[bool], list[bool]]]  # hits and silences, by way of searching


def surfaced(session: Session, prompt: str) -> list[str | None]:
    """The `source` of each memory that the prompt brings to a new conversation."""
    return [hit.memory.source for hit in surface_prompt(session, prompt, Conversation()).results]


def measure(
    documents: Mapping[str, str],
    asked: list[tuple[str, set[str]]],
    unrelated: list[str],
    outcomes: Outcomes,
    *,
    with_log: bool,
) -> None:
    with stores.scratch_repository() as root:
        stores.fill_with_documents(root, documents)
        for mode, session in stores.in_both_modes(root):
            ways = {mode: ""}
            if with_log and session.model:
                ways[f"{mode}, with a pasted log"] = f"\n\n{LOG}"
            for way, pasted in ways.items():
                hits, silences = outcomes.setdefault(way, ([], []))
                hits += [
                    not wanted.isdisjoint(surfaced(session, text + pasted))
                    for text, wanted in asked
                ]
                silences += [not surfaced(session, text + pasted) for text in unrelated]


def show(what: str, outcomes: Outcomes) -> None:
    for way, (hits, silences) in outcomes.items():
        report(f"{what}, {way}", f"hit {fmean(hits):.3f}, silent {fmean(silences):.3f}")


def main() -> None:
    options = data.parser_with_sets(__doc__).parse_args()
    unrelated = data.silence(options.data)
    for name in options.sets:
        judged = data.retrieval_set(options.data, name)
        asked = [(text, judged.relevant[key]) for key, text in judged.queries.items()]
        whole: Outcomes = {}
        measure(judged.documents, asked, unrelated, whole, with_log=True)
        show(name, whole)

        small: Outcomes = {}
        chance = random.Random(0)
        for _ in range(SMALL_STORES):
            some = chance.sample(asked, SMALL_STORE)
            documents = {min(wanted): judged.documents[min(wanted)] for _, wanted in some}
            measure(documents, some, chance.sample(unrelated, 50), small, with_log=False)
        show(f"{name}, stores of {SMALL_STORE}", small)


if __name__ == "__main__":
    main()
