"""CPU time of `check` with 200 guards on 5,000 files, cut from Python's standard library."""

import argparse
import json
import os
import re
import resource
import subprocess
import sysconfig
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.measuring import report
from benchmarks.stores import CLI, git, scratch_repository

FILES = 5000
GUARDS = 200
EDITED = 50
_FILE_CHARS = 4000
# Calls that a team might forbid, and that this code makes. The other guards match nothing.
_CALLS = """print eval exec input os.system os.popen time.sleep time.time pickle.loads sys.exit
datetime.now os.getcwd os.chdir random.random tempfile.mktemp subprocess.call warnings.warn
globals breakpoint logging.basicConfig""".split()  # noqa: SIM905


def _sources() -> Iterator[str]:
    for file in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")):
        source = ""
        for definition in re.split(r"(?m)^(?=def |class )", file.read_text("utf-8")):
            source += definition
            if len(source) > _FILE_CHARS:
                yield source
                source = ""


def _rules() -> Iterator[str]:
    calls = [*_CALLS, *(f"legacy.call_{number}" for number in range(GUARDS))]
    for number, call in enumerate(calls[:GUARDS]):
        guard = {"on": "code", "pattern": f"{call}($$$A)", "language": "python"}
        if number % 4 == 3:
            guard = {"on": "text", "pattern": rf"\b{re.escape(call)}\("}
        comment = json.dumps(guard | {"bad": f"{call}(1)"})
        yield f"- Never call `{call}` in this project.\n  <!-- guard: {comment} -->\n"


def _measure(what: str, root: Path, *arguments: str) -> None:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run([*CLI, *arguments, "--json"], cwd=root, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    findings = len(json.loads(done.stdout).get("findings", ()))
    report(what, f"{seconds:.2f} s of CPU, {findings:,} findings")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    os.environ["SUPERCLAWD_MODEL"] = "none"
    with scratch_repository() as root:
        files = [root / f"pkg{number % 50}/module{number}.py" for number in range(FILES)]
        for file, source in zip(files, islice(cycle(_sources()), FILES), strict=True):
            file.parent.mkdir(exist_ok=True)
            file.write_text(source, "utf-8")
        (root / "AGENTS.md").write_text("".join(_rules()))
        git(root, "add", ".")
        git(root, "commit", "--quiet", "--message", "Start")
        report("source", f"{sum(file.stat().st_size for file in files) / 2**20:.0f} MB")
        _measure("import", root, "import")
        _measure("check", root, "check")
        for file in files[:EDITED]:
            file.write_text(file.read_text("utf-8") + "\nprint(1)\n", "utf-8")
        _measure(f"check --since, {EDITED} files edited", root, "check", "--since", "HEAD")


if __name__ == "__main__":
    main()
