"""The guards that `learn` drafts from rule files, to be read and labelled."""

import argparse
import os
import shutil
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import scratch_repository
from superclawd_ls.presentation.guard_summary import summary
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.service.leads.from_rules import rule_leads
from superclawd_ls.service.transfer.imports import import_files


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE")
    files = parser.parse_args().files
    os.environ["SUPERCLAWD_MODEL"] = "none"
    lessons = drafts = 0
    for file in files:
        with scratch_repository() as root:
            copy = root / (file.name if file.suffix in (".md", ".mdc") else "AGENTS.md")
            shutil.copy(file, copy)
            session = open_session(Runtime(), root)
            lessons += import_files(session, [copy]).imported
            for lead in rule_leads(session, closed=()):
                drafts += 1
                print(f"{drafts}. {file}: {summary(lead.guard)}\n   {lead.text}")
    report(f"{len(files)} files, {lessons:,} lessons", f"{drafts} drafts")


if __name__ == "__main__":
    main()
