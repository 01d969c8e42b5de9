"""How well topics agree with the folders that the authors of real notes chose.

Each of NOTES has subfolders of Markdown, reStructuredText or plain text, gzipped or not.
The start of each file becomes one memory. Its folder's name is never shown to the graph.
"""

import argparse
import gzip
import random
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from functools import partial
from pathlib import Path

import igraph

from benchmarks import stores
from benchmarks.measuring import report
from superclawd_ls.model.graph import BuildOptions, Cluster
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.builds import build_graph

NOTE_CHARS = 1500
SUFFIXES = (".md", ".rst", ".txt")


def read_notes(folder: Path, without: Sequence[str]) -> list[dict[str, str]]:
    notes = []
    for file in sorted(folder.glob("*/**/*")):
        name, top = file.name.removesuffix(".gz"), file.relative_to(folder).parts[0]
        is_listing = name.lower().startswith(("index.", "readme."))
        if name.endswith(SUFFIXES) and file.is_file() and not is_listing and top not in without:
            content = gzip.decompress(file.read_bytes()) if name != file.name else file.read_bytes()
            if text := content.decode(errors="replace")[:NOTE_CHARS].strip():
                notes.append({"text": text, "source": top})
    return notes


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
    report(f"{mode}: notes, folders", f"{graph.memories}, {len({*folder_of.values()})}")
    report(f"{mode}: modularity", f"{graph.modularity:.2f}")
    in_topics = sum(len(cluster.members) for cluster in graph.clusters)
    report(f"{mode}: notes in a topic", f"{in_topics / graph.memories:.1%}")
    smallest = [each for cluster in graph.clusters for each in cluster.subtopics or [cluster]]
    compare(f"{mode}: large topics", graph.clusters, folder_of)
    compare(f"{mode}: smallest topics", smallest, folder_of)
    for cluster in graph.clusters if verbose else ():
        for indent, each in [("  ", cluster), *(("    ", inner) for inner in cluster.subtopics)]:
            [(folder, count)] = Counter(map(folder_of.get, each.members)).most_common(1)
            report(f"{indent}{each.name} ", f"{count} of {len(each.members)} from {folder}")


def compare(title: str, clusters: Sequence[Cluster], folder_of: Mapping[str, Hashable]) -> None:
    """Report normalised mutual information and purity, beside those of shuffled folders."""
    topics = [number for number, cluster in enumerate(clusters) for _ in cluster.members]
    names = [folder_of[member] for cluster in clusters for member in cluster.members]
    numbers = {name: number for number, name in enumerate(dict.fromkeys(names))}
    folders = [numbers[name] for name in names]
    shuffled = random.Random(0).sample(folders, len(folders))
    report(title, str(len(clusters)))
    for name, score in (
        ("NMI", partial(igraph.compare_communities, method="nmi")),
        ("purity", purity),
    ):
        by_chance = score(topics, shuffled)
        report(f"{title}, {name}", f"{score(topics, folders):.3f} (by chance {by_chance:.3f})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path, nargs="+")
    parser.add_argument("--without", nargs="*", default=[], help="subfolders to leave out")
    parser.add_argument("--limit", type=int, default=2500, help="the size of the sample")
    parser.add_argument("--verbose", action="store_true", help="list the topics")
    options = parser.parse_args()
    if not (notes := [n for folder in options.notes for n in read_notes(folder, options.without)]):
        parser.error("the subfolders of NOTES hold no notes")
    notes = random.Random(0).sample(notes, min(options.limit, len(notes)))
    with stores.scratch_repository() as root:
        stores.fill(root, notes)
        for mode, session in stores.in_both_modes(root):
            measure(mode, session, options.verbose)


if __name__ == "__main__":
    main()
