"""Running a build: in this process, or in a worker.

A server uses a worker, so that it does not stay large afterwards. The worker is given one Job, and
reports in lines of JSON.
"""

import gc
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.graph import BuildOptions, Graph
from superclawd_ls.model.progress import Advance, Progress
from superclawd_ls.model.scope import Scope
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import Session, open_session
from superclawd_ls.service.graph import update
from superclawd_ls.service.graph.report import graph_summary
from superclawd_ls.system import lifetime, process

_POLL_SECONDS = 0.1


class Job(Struct, frozen=True):
    home: bytes  # a path need not be valid UTF-8
    folder: bytes
    profile: str
    options: BuildOptions
    scope: Scope | None  # whose view to report, if any


class _Report(Struct, frozen=True, omit_defaults=True):
    """One line from the worker: a new phase, progress, an error or the result."""

    begin: tuple[str, int | None] | None = None
    steps: int = 0
    error: str | None = None
    graph: Graph | None = None


def build_here(
    session: Session, options: BuildOptions, scope: Scope | None, progress: Progress
) -> Graph | None:
    """Update the graph in this process, and report on the part in `scope`."""
    gc.disable()  # a build makes millions of small objects, and no cycles among them
    try:
        work = update.update_graph(session, options, progress)
        graph = graph_summary(session, scope) if scope else None
    finally:
        gc.enable()
    return graph and replace(graph, processed=work.processed, phases=work.phases)


def build_in_worker(
    session: Session, options: BuildOptions, scope: Scope | None, progress: Progress
) -> Graph | None:
    """Build in a worker process.

    To cancel, raise from the Advance of `progress`, which is called at least ten times a second.
    """
    home, root = session.runtime.home, session.location.root
    job = Job(bytes(home), bytes(root), session.profile.name, options, scope)
    command = [sys.executable, "-P", "-m", __name__, msgspec.json.encode(job).decode()]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as worker:
        assert worker.stdout is not None
        try:
            graph = _follow(worker.stdout, progress)
            if worker.wait():
                raise SuperclawdError(f"the graph build ended with status {worker.returncode}")
        finally:
            worker.kill()
    return graph


def _follow(output: IO[bytes], progress: Progress) -> Graph | None:
    lines: queue.SimpleQueue[bytes] = queue.SimpleQueue()

    def read() -> None:
        with suppress(ValueError):  # closed, after a cancellation
            for line in output:
                lines.put(line)
        lines.put(b"")

    threading.Thread(target=read, daemon=True).start()
    graph: Graph | None = None
    with ExitStack() as phase:
        advance = phase.enter_context(progress("Starting", None))
        while True:
            try:
                line = lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                line = b"{}\n"
            if not line.endswith(b"\n"):
                return graph
            report = msgspec.json.decode(line, type=_Report)
            if report.error:
                raise SuperclawdError(report.error)
            if report.begin:
                phase.close()
                advance = phase.enter_context(progress(*report.begin))
            advance(report.steps)
            graph = report.graph or graph


def main() -> None:
    process.keep_libraries_small()
    lifetime.exit_with_parent()
    _, output = process.take_stdio()

    def send(report: _Report) -> None:
        try:
            output.write(msgspec.json.encode(report) + b"\n")
            output.flush()
        except BrokenPipeError:  # the server has ended
            lifetime.exit_now(0)

    @contextmanager
    def progress(title: str, total: int | None) -> Iterator[Advance]:
        send(_Report(begin=(title, total)))
        yield lambda steps: send(_Report(steps=steps))

    job = msgspec.json.decode(sys.argv[1], type=Job)
    try:
        runtime = Runtime(home=Path(os.fsdecode(job.home)), progress=progress)
        session = open_session(runtime, Path(os.fsdecode(job.folder)))
        session = replace(session, profile=runtime.profile(job.profile))
        send(_Report(graph=build_here(session, job.options, job.scope, progress)))
    except (SuperclawdError, OSError) as error:
        send(_Report(error=str(error)))


if __name__ == "__main__":
    main()
