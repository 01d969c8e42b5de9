"""The steps that only `init` takes: finding what to import, and suggesting what to try."""

import os
import re
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from superclawd_ls.importers.sources import Readable
from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.model.graph import BuildOptions
from superclawd_ls.model.record import Record
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.presentation import wording
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.graph.builds import build_graph
from superclawd_ls.service.sharing.summary import summarise
from superclawd_ls.service.transfer.imports import found_in_home, import_sources
from superclawd_ls.system import git
from superclawd_ls.system.folders import shown_name

_WORTH_A_GRAPH = 10
_SAMPLED = 200
_QUESTIONS = (  # the last word is the one that a memory must have
    "how to run the tests",
    "how to test",
    "how to build",
    "how to commit",
    "how to release",
    "what is the code style",
)


class HomeSource(NamedTuple):
    name: str  # of a file or folder that `import` takes
    files: list[Readable]
    memories: int


class Suggestion(Struct, frozen=True):
    command: str
    purpose: str


def fetch_model(session: Session) -> str | None:
    """Download the model. Return None if search by meaning is ready, or else the reason."""
    if session.model is None:
        return "the setting model is none"
    return None if session.model.embedder(download=True) else session.model.problem


def new_in_home(session: Session) -> Iterator[HomeSource]:
    """Yield what the home folder has that is not imported yet. A folder of notes is one source."""
    groups: dict[Path, list[Readable]] = defaultdict(list)
    for file in found_in_home(session):
        path = Path(file.name) if isinstance(file, RuleFile) else file.path
        is_note = isinstance(file, RuleFile) and file.format != "instructions"
        groups[path.parent if is_note else path].append(file)
    for path, files in groups.items():
        if memories := import_sources(session, files, dry_run=True).imported:
            yield HomeSource(shown_name(os.fspath(path)), files, memories)


def build_first_graph(session: Session) -> None:
    if session.store.memories.count(session.scope()) >= _WORTH_A_GRAPH:
        try:
            build_graph(session, BuildOptions(clustering=True), session.runtime.progress)
        except SuperclawdError as error:
            session.runtime.warn(f"The graph was not built: {error}")


def suggestions(session: Session) -> list[Suggestion]:
    """Return commands to try next, made from the store so that they find something."""
    memories, scope = session.store.memories, session.scope()
    demo = Suggestion("superclawd demo", "a tour, in a scratch project")
    remember = Suggestion("superclawd remember 'A lesson'", "save one of your own")
    share = [Suggestion("superclawd share", "get your teammates' memories, and send yours")]
    share = share if _could_share(session) else []
    if not (records := memories.newest(scope, _SAMPLED)):
        again = Suggestion("superclawd init", "once more, in a repository of yours")
        return [remember, *share, demo] if session.location.git_dir else [demo, again]
    found = [Suggestion(f"superclawd recall {shlex.quote(_query(records))}", "ask in your words")]
    paths = Counter(pin.path for record in records for pin in record.pins if pin.path)
    for path, _ in paths.most_common(1):
        here = shlex.quote(os.path.relpath(session.location.root / path))
        found.append(Suggestion(f"superclawd show {here}", "what an editor shows there"))
    context = Suggestion("superclawd context", "what an assistant is told")
    return [*found, context, remember, *share, demo]


def _could_share(session: Session) -> bool:
    if session.location.git_dir is None or not git.is_installed():
        return False
    return bool(git.read(session.location.root, "remote")) and summarise(session) is None


def _query(records: list[Record]) -> str:
    """Return a newcomer's question that the store can answer, or else its shortest title."""
    words = {word for record in records for word in re.findall(r"\w+", record.text.lower())}
    shortest = min(map(wording.title_of, records), key=len).replace("`", "").strip("-…. ")
    return next((asked for asked in _QUESTIONS if asked.split()[-1] in words), shortest)
