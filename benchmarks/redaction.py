"""How many ordinary texts redaction touches. It exits 1 above one lesson in 500.

Folders of source code that are named after the options are counted too, by line.
"""

import json
import sys
import tarfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import data
from benchmarks.measuring import report
from superclawd_ls.code.languages import language_of
from superclawd_ls.model.redaction import redact

_AT_MOST = 1 / 500


def lessons(folder: Path) -> Iterator[tuple[str, list[str]]]:
    for name in data.RETRIEVAL_SETS:
        yield name, list(data.retrieval_set(folder, name).documents.values())
    yield "filler", data.filler(folder)
    yield "click", _field(folder / "click/lessons.jsonl", "text")
    yield "prompts", _field(folder / "project/prompts.jsonl", "prompt")
    yield "commands", _field(folder / "project/commands.jsonl", "command")
    with tarfile.open(folder / "rule-files.tar.gz") as archive:
        files = [file.read() for file in map(archive.extractfile, archive) if file]
    files.append((folder / "project/rules.txt").read_bytes())
    yield "rule files", [p for file in files for p in file.decode(errors="replace").split("\n\n")]


def source_lines(folder: Path) -> list[str]:
    files = (file for file in folder.rglob("*") if file.is_file() and language_of(file.name))
    return [line for file in files for line in file.read_text("utf-8", "replace").splitlines()]


def _field(file: Path, name: str) -> list[str]:
    return [json.loads(line)[name] for line in file.read_bytes().splitlines()]


def _touched(name: str, texts: list[str], show: bool) -> int:
    touched = [text for text in texts if redact(text).secrets]
    report(name, f"{len(touched):,} of {len(texts):,}")
    for text in touched if show else ():
        kept = redact(text).text.splitlines()
        print(*(f"    {line.strip()[:200]}" for line in text.splitlines() if line not in kept))
    return len(touched)


def main() -> None:
    options = data.parser(__doc__)
    options.add_argument("--show", action="store_true", help="print the lines that are touched")
    options.add_argument("sources", nargs="*", type=Path)
    given = options.parse_args()
    sets = dict(lessons(given.data))
    touched = sum(_touched(name, texts, given.show) for name, texts in sets.items())
    total = sum(map(len, sets.values()))
    report("all texts", f"{touched:,} of {total:,}")
    for folder in given.sources:
        _touched(f"lines of {folder.name}", source_lines(folder), given.show)
    sys.exit(touched > total * _AT_MOST)


if __name__ == "__main__":
    main()
