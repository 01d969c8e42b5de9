"""The CPU time of `context` after one line is added at the top of a large rule file."""

import argparse
import os
import subprocess
from pathlib import Path

from benchmarks import stores
from benchmarks.measuring import report

RULES_IN_A_SECTION = 20


def rule_file(kilobytes: int) -> list[str]:
    lines: list[str] = []
    for n in range(kilobytes * 10):
        if n % RULES_IN_A_SECTION == 0:
            lines.append(f"\n## Area {n}\n\n")
        rule = (
            f"- Always check the ledger of branch {n} before you close it, or its totals will drift"
        )
        lines.append(f"{rule} by a few cents.\n")
    return lines


def cpu_seconds(root: Path, *arguments: str) -> float:
    before, keyword_only = os.times(), os.environ | {"SUPERCLAWD_MODEL": "none"}
    subprocess.run(
        [*stores.CLI, *arguments], cwd=root, env=keyword_only, check=True, capture_output=True
    )
    return sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=520, help="kilobytes in the file")
    heading, *rest = rule_file(parser.parse_args().size)
    with stores.scratch_repository() as root:
        file = root / "AGENTS.md"
        file.write_text("".join([heading, *rest]))
        report(
            f"import of {file.stat().st_size // 1000} KB", f"{cpu_seconds(root, 'import'):.1f} s"
        )
        report("context, with no edit", f"{cpu_seconds(root, 'context'):.2f} s")
        file.write_text("".join([heading, "- Never deploy on a Friday.\n", *rest]))
        report("context, after the edit", f"{cpu_seconds(root, 'context'):.2f} s")


if __name__ == "__main__":
    main()
