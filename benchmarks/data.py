"""The public data sets. They are not part of the project; benchmarks/README.md gives the layout."""

import argparse
import csv
import gzip
import json
from collections import defaultdict
from pathlib import Path
from typing import Any, NamedTuple

RETRIEVAL_SETS = ("conala", "bash")


class RetrievalSet(NamedTuple):
    documents: dict[str, str]  # texts by id
    queries: dict[str, str]
    relevant: dict[str, set[str]]  # document ids by query id


def parser(description: str | None) -> argparse.ArgumentParser:
    """With the option that every benchmark takes."""
    options = argparse.ArgumentParser(description=description)
    options.add_argument("--data", type=_folder, required=True, help="the folder of data sets")
    return options


def parser_with_sets(description: str | None) -> argparse.ArgumentParser:
    options = parser(description)
    options.add_argument("sets", nargs="*", default=RETRIEVAL_SETS)
    return options


def retrieval_set(data: Path, name: str) -> RetrievalSet:
    """Any set in BEIR layout."""
    relevant = defaultdict(set)
    with (data / name / "qrels.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if int(row["score"]) > 0:
                relevant[row["query-id"]].add(row["corpus-id"])
    queries = _texts(data / name / "queries.jsonl")
    judged = {key: text for key, text in queries.items() if key in relevant}
    return RetrievalSet(_texts(data / name / "corpus.jsonl"), judged, dict(relevant))


def all_queries(data: Path) -> list[str]:
    return [text for name in RETRIEVAL_SETS for text in retrieval_set(data, name).queries.values()]


def evenly(texts: list[str], number: int) -> list[str]:
    """So many of them at most, from the whole list."""
    return texts[:: max(1, len(texts) // number)][:number]


def silence(data: Path) -> list[str]:
    """Prompts that no retrieval set answers."""
    return list(_texts(data / "silence" / "queries.jsonl").values())


def filler(data: Path) -> list[str]:
    """About 31,000 different one-line texts, shuffled."""
    return list(dict.fromkeys(_texts(data / "filler" / "filler.jsonl.gz").values()))


def records(stem: Path) -> list[dict[str, Any]]:
    """The rows of a JSON Lines file, named without its suffix."""
    with stem.with_suffix(".jsonl").open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def _texts(file: Path) -> dict[str, str]:
    with (gzip.open if file.suffix == ".gz" else open)(file, "rt", encoding="utf-8") as lines:
        return {row["_id"]: row["text"] for row in map(json.loads, lines)}


def _folder(path: str) -> Path:
    if not Path(path).is_dir():
        raise argparse.ArgumentTypeError(f"{path} is not a folder")
    return Path(path).absolute()
