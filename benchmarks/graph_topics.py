"""How well topics agree with the folders that the authors of real notes chose.

NOTES is any folder whose subfolders hold Markdown, reStructuredText or plain text, gzipped or not.
The start of each file becomes one memory. Its folder's name is never shown to the graph.
"""

import argparse
import gzip
import random
from collections import Counter
from collections.abc import Hashable, Sequence
from pathlib import Path

import igraph

from benchmarks import stores
from benchmarks.measuring import report
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.builds import build_graph

NOTE_CHARS = 1500
SUFFIXES = (".md", ".rst", ".txt")


def read_notes(folder: Path, without: Sequence[str], limit: int) -> list[dict[str, str]]:
    notes = []
    for file in sorted(folder.glob("*/**/*")):
        name, top = file.name.removesuffix(".gz"), file.relative_to(folder).parts[0]
        is_listing = name.lower().startswith(("index.", "readme."))
        if name.endswith(SUFFIXES) and file.is_file() and not is_listing and top not in without:
            content = gzip.decompress(file.read_bytes()) if name != file.name else file.read_bytes()
            if text := content.decode(errors="replace")[:NOTE_CHARS].strip():
                notes.append({"text": text, "source": top})
    return random.Random(0).sample(notes, min(limit, len(notes)))


def purity(topics: Sequence[Hashable], folders: Sequence[Hashable]) -> float:
    """The share of notes that come from their topic's commonest folder."""
    commonest: dict[Hashable, int] = {}
    for (topic, _), count in Counter(zip(topics, folders, strict=True)).items():
        commonest[topic] = max(count, commonest.get(topic, 0))
    return sum(commonest.values()) / len(topics)


def measure(mode: str, session: Session, verbose: bool) -> None:
    graph = build_graph(session, BuildOptions(force=True, clustering=True))
    folder_of = {
        record.id: record.source for record in session.store.memories.stream(session.scope())
    }
    topics = [cluster.id for cluster in graph.clusters for _ in cluster.members]
    folders = [folder_of[member] for cluster in graph.clusters for member in cluster.members]
    numbers = {folder: number for number, folder in enumerate(dict.fromkeys(folders))}
    nmi = igraph.compare_communities(topics, [numbers[folder] for folder in folders], "nmi")
    by_chance = purity(topics, random.Random(0).sample(folders, len(folders)))
    report(f"{mode}: notes, folders", f"{graph.memories}, {len({*folder_of.values()})}")
    report(f"{mode}: topics, modularity", f"{len(graph.clusters)}, {graph.modularity:.2f}")
    report(f"{mode}: notes in a topic", f"{len(topics) / graph.memories:.1%}")
    report(
        f"{mode}: notes in the largest", f"{len(graph.clusters[0].members) / graph.memories:.1%}"
    )
    report(f"{mode}: purity", f"{purity(topics, folders):.2f} (by chance {by_chance:.2f})")
    report(f"{mode}: normalised mutual information", f"{nmi:.2f}")
    for cluster in graph.clusters if verbose else ():
        [(folder, count)] = Counter(map(folder_of.get, cluster.members)).most_common(1)
        report(f"  {cluster.name} ", f"{count} of {len(cluster.members)} from {folder}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    parser.add_argument("--without", nargs="*", default=[], help="subfolders to leave out")
    parser.add_argument("--limit", type=int, default=2000, help="the size of the sample")
    parser.add_argument("--verbose", action="store_true", help="list the topics")
    options = parser.parse_args()
    if not (notes := read_notes(options.notes, options.without, options.limit)):
        parser.error(f"the subfolders of {options.notes} hold no notes")
    with stores.scratch_repository() as root:
        stores.fill(root, notes)
        for mode, session in stores.in_both_modes(root):
            measure(mode, session, options.verbose)


if __name__ == "__main__":
    main()
