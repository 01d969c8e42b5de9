"""Imports a folder of rule files, checks that no prose is lost, and prints lessons for a reader.

Each subfolder is one repository, and loose files make another. All their Markdown is imported.
"""

import argparse
import os
import random
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks import stores
from benchmarks.measuring import report
from superclawd_ls.importers.cues import sentences
from superclawd_ls.importers.front_matter import read_front_matter
from superclawd_ls.importers.includes import MARKDOWN_BYTES
from superclawd_ls.importers.markdown_blocks import prose_lines, read_blocks
from superclawd_ls.model.record import Record
from superclawd_ls.model.redaction import redact
from superclawd_ls.model.words import WORD
from superclawd_ls.presentation.wording import printable, title_of
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.transfer import import_files
from superclawd_ls.system.text_files import read_text


def words(text: str) -> str:
    """Without numbers, as a list's may be left out."""
    return " ".join(word for word in WORD.findall(text) if not word.isdigit())


def missing_lines(path: Path, records: Sequence[Record]) -> Iterator[tuple[bool, str]]:
    """Each line but a heading that no lesson has, and whether it was left out on purpose."""
    body = read_front_matter(read_text(path, MARKDOWN_BYTES)).body
    headings = {block.line for block in read_blocks(body) if block.kind == "heading"}
    stored = " ".join(words(record.text) for record in records)

    def is_stored(line: str) -> bool:
        return all(words(sentence) in stored for sentence in sentences(line))

    lines = zip(redact(body, keep_lines=True).text.split("\n"), prose_lines(body), strict=True)
    for number, (line, prose) in enumerate(lines, 1):
        if number not in headings and not is_stored(line):
            yield is_stored(prose), f"{number}: {line.strip()}"


def imported(name: str, entries: Sequence[Path]) -> tuple[list[Record], list[tuple[bool, str]]]:
    with stores.scratch_repository() as root:
        for entry in entries:
            (shutil.copytree if entry.is_dir() else shutil.copy)(entry, root / entry.name)
        session = stores.warm_session(root)
        import_files(session, [])
        known = {root / file.name for file in followed_files(session)}
        if others := sorted({*root.rglob("*.md"), *root.rglob("*.mdc")} - known):
            import_files(session, others)
        records = list(session.store.memories.stream(session.id_scope()))
        return records, [
            (on_purpose, f"{name}/{file.name}:{line}")
            for file in followed_files(session)
            for on_purpose, line in missing_lines(root / file.name, records)
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sample", type=int, default=100, help="how many lessons to print")
    parser.add_argument("--left-out", action="store_true", help="print the lines of markup too")
    options = parser.parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    entries = sorted(options.folder.iterdir())
    projects = {each.name: sorted(each.iterdir()) for each in entries if each.is_dir()}
    projects["."] = [each for each in entries if each.is_file()]
    lessons, missing = [], []
    for name, files in projects.items():
        records, lines = imported(name, [each for each in files if each.name != ".git"])
        lessons += [(name, record) for record in records]
        missing += lines
    sample = random.Random(options.seed).sample(lessons, min(options.sample, len(lessons)))
    for number, (name, record) in enumerate(sample, 1):
        heading = f"=== {number}. {name}/{record.source}\nTitle: {title_of(record)}"
        print(printable(f"{heading}\n{record.text}\n"))
    for on_purpose, line in missing:
        if options.left_out or not on_purpose:
            print(printable(f"{'left out' if on_purpose else 'LOST'}: {line}"))
    lost = sum(not on_purpose for on_purpose, _ in missing)
    report("lessons", f"{len(lessons):,}")
    report("lines left out as markup or boilerplate", f"{len(missing) - lost}")
    report("lines of prose lost", f"{lost}")
    sys.exit(bool(lost))


if __name__ == "__main__":
    main()
