"""The best leads in a clone's history, to be read and labelled, and the time that they take."""

import argparse
import os
import time
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import git, scratch_repository
from superclawd_ls.presentation.wording import location
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.service.leads.open_leads import list_leads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, nargs="+", metavar="CLONE", help="it is only read")
    parser.add_argument("--limit", type=int, default=10)
    arguments = parser.parse_args()
    for clone in arguments.clones:
        with scratch_repository():
            session = open_session(Runtime(), clone.resolve())
            started, cpu = time.perf_counter(), sum(os.times()[:4])
            leads = list_leads(session, arguments.limit).leads
            seconds, cpu = time.perf_counter() - started, sum(os.times()[:4]) - cpu
        commits = int(git(clone, "rev-list", "--count", "HEAD"))
        report(f"{clone.name}, {commits:,} commits", f"{seconds:.1f} s, {cpu:.1f} s CPU")
        for rank, lead in enumerate(leads, 1):
            print(f"{rank}. {lead.commit[:9]} {', '.join(map(location, lead.anchors))}")
            print(f"   {' '.join(lead.text.split())}")


if __name__ == "__main__":
    main()
