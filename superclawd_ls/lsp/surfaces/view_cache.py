"""Keeps each open file's view up to date with its buffer and the store.

An edit rebuilds the view of its own file. Whatever may change any view, such as a save or a new
memory, starts a *sweep*: one pass over all open files, which share one look at the checkout.

A view is built in two steps: its notes, and then the matches of guards. Lenses need only the first.
Diagnostics are sent once, after both, so that none vanishes in between.
"""

import asyncio
import itertools
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.lsp.server import Server
from superclawd_ls.lsp.surfaces.file_view import (
    FileView,
    build_cell_view,
    build_view,
    is_edit_in_place,
    is_minified,
)
from superclawd_ls.lsp.uris import is_cell
from superclawd_ls.lsp.wire.documents import Document
from superclawd_ls.model.errors import SuperclawdError, SwitchedOff
from superclawd_ls.service.check import follow_doubts, follow_moves
from superclawd_ls.service.core import Session
from superclawd_ls.service.guards import GuardedFile
from superclawd_ls.service.retrieval import FileNote, related_stamp, related_to_file
from superclawd_ls.system import priority
from superclawd_ls.system.logs import best_effort, log

# Called with the document, its new view, and whether the editor should ask for lenses again.
Listener = Callable[[Document, FileView, bool], None]

_IDLE_SHARE = 0.002  # of one core, for the sweeps that no known change has asked for
_REPLY_SECONDS = 0.001  # for the event loop to send the lenses, before a parse holds it up
_PAUSE_SECONDS = 0.2
_PAUSES = 25  # so that steady typing delays background work by 5 seconds at most


class _OpenFile:
    def __init__(self, document: Document, path: Path) -> None:
        self.document = document
        self.path = path
        self.view = FileView()
        self.guarded = GuardedFile()
        self.session: Session | None = None  # the one that the view was built with
        self.viewed_text: str | None = None
        self.build_number = 0
        self.related: tuple[FileNote, ...] = ()
        self.related_inputs: object = None  # what `related` was found from
        self.is_outdated = True
        self.worker: asyncio.Task[None] | None = None
        self.caught_up = asyncio.Event()  # set while the view matches the buffer
        self.lens_view = FileView()  # the latest view, perhaps still without the matches of guards
        self.lenses_caught_up = asyncio.Event()
        self.are_lenses_awaited = False

    def show_lenses(self, view: FileView) -> None:
        self.lens_view = view
        self.lenses_caught_up.set()

    def show(self, view: FileView, text: str | None) -> None:
        self.show_lenses(view)
        self.view, self.viewed_text = view, text
        self.caught_up.set()


class _Build(NamedTuple):
    """A file as it was when a build of its view began."""

    file: _OpenFile
    text: str
    saved_text: str | None
    number: int  # a build that began later has a higher one


_Views = list[tuple[_Build, FileView]]


class ViewCache:
    def __init__(self, server: Server, listener: Listener) -> None:
        self._server = server
        self._listener = listener
        self._files: dict[str, _OpenFile] = {}
        self._build_numbers = itertools.count(1)
        self._sweeper: asyncio.Task[None] | None = None
        self._views_built = 0
        self._needs_sweep = False
        self._idle_sweep_due = 0.0
        self._related_finder: asyncio.Task[None] | None = None
        self._needs_related: dict[_OpenFile, str] = {}  # with the text to search by

    def opened(self, uri: str) -> None:
        if (document := self._server.document(uri)) and document.file:
            self.closed(uri)
            document.record_save()
            self._files[uri] = _OpenFile(document, document.file)
            self._refresh(self._files[uri])

    def changed(self, uri: str) -> None:
        if file := self._files.get(uri):
            self._refresh(file)

    def saved(self, uri: str) -> None:
        if file := self._files.get(uri):
            file.document.record_save()
            self._refresh(file)
        self.refresh_all()  # code may have moved between files

    def closed(self, uri: str) -> None:
        if file := self._files.pop(uri, None):
            if file.worker:
                file.worker.cancel()
            self._needs_related.pop(file, None)
            file.show(FileView(), None)

    def refresh_all(self, *, only_if_due: bool = False) -> None:
        """Start a sweep. The more the last one cost, the later the next falls due unasked."""
        if only_if_due and time.monotonic() < self._idle_sweep_due:
            return
        self._needs_sweep = True
        if self._sweeper is None or self._sweeper.done():
            self._sweeper = self._server.spawn(self._sweep())

    def session(self, uri: str) -> Session:
        """Return the session that built the file's view. A new one would double a hover's cost."""
        file = self._files.get(uri)
        return (file and file.session) or self._server.session(uri)

    def roots(self) -> set[Path]:
        return {file.view.root for file in list(self._files.values()) if file.view.root}

    async def current(self, uri: str) -> tuple[Document, FileView] | None:
        """Wait until the view matches the buffer and return both, or None if not open."""
        file = self._files.get(uri)
        if file is None:
            return None
        await file.caught_up.wait()
        return file.document, file.view

    async def current_for_lenses(self, uri: str) -> tuple[Document, FileView] | None:
        """Like `current`, but without waiting for the matches of guards."""
        file = self._files.get(uri)
        if file is None:
            return None
        file.are_lenses_awaited = True
        await file.lenses_caught_up.wait()
        file.are_lenses_awaited = False
        return file.document, file.lens_view

    def _refresh(self, file: _OpenFile) -> None:
        file.caught_up.clear()
        file.lenses_caught_up.clear()
        file.is_outdated = True
        if file.worker is None or file.worker.done():
            file.worker = self._server.spawn(self._catch_up(file))

    async def _catch_up(self, file: _OpenFile) -> None:
        """Rebuild the view until it is current. Changes during a rebuild cost one more in all."""
        try:
            while file.is_outdated:
                file.is_outdated = False
                if not await self._keep_view(file):
                    await self._rebuild([file], priority.urgent)
        finally:
            file.caught_up.set()
            file.lenses_caught_up.set()

    async def _keep_view(self, file: _OpenFile) -> bool:
        """Keep the view across an unsaved edit to minified code, and return whether it was one."""
        text, before = file.document.source, file.viewed_text
        if before is None or text == file.document.saved_text or not is_minified(text):
            return False
        if not await self._server.in_thread(lambda: is_edit_in_place(file.path, before, text)):
            return False
        view = await self._server.in_thread(lambda: self._guarded(file, text, file.view))
        if not file.is_outdated:
            self._publish(file, text, view)
        return True

    async def _sweep(self) -> None:
        while self._needs_sweep:
            self._needs_sweep = False
            seconds = await self._rebuild(list(self._files.values()), priority.background)
            self._idle_sweep_due = time.monotonic() + seconds / _IDLE_SHARE

    async def _rebuild(
        self, files: Sequence[_OpenFile], urgency: Callable[[], AbstractContextManager[None]]
    ) -> float:
        """Build the files' views, publish them together, and return the CPU time that it took."""
        number = next(self._build_numbers)
        builds = [_Build(f, f.document.source, f.document.saved_text, number) for f in files]
        seconds = 0.0

        def timed(step: Callable[[], _Views]) -> _Views:
            nonlocal seconds
            started = time.thread_time()
            with urgency():
                views = step()
            seconds += time.thread_time() - started
            return views

        views = await self._server.in_thread(lambda: timed(lambda: self._build_views(builds)))
        for build, view in views:
            if self._is_current(build):
                build.file.show_lenses(replace(view, related=build.file.related))
        if any(file.are_lenses_awaited for file in files):
            await asyncio.sleep(_REPLY_SECONDS)
        # Guards skip text that was typed over, but must see a file as it was opened or saved.
        due = [(b, view) for b, view in views if self._is_current(b) or b.text == b.saved_text]
        views = await self._server.in_thread(lambda: timed(lambda: self._add_violations(due)))
        for build, view in views:
            if self._is_current(build):
                self._accept(build, view)
        return seconds

    def _build_views(self, builds: Sequence[_Build]) -> _Views:
        """Return each build with its view. The buffers and each checkout are looked at once."""
        server = self._server
        session_for = server.sessions()
        roots: set[Path] = set()

        def view_of(build: _Build) -> FileView:
            file, text, is_saved = build.file, build.text, build.text == build.saved_text
            session = file.session = session_for(file.document.uri)
            if session.location.root not in roots:
                roots.add(session.location.root)
                surveys.enter_context(session.checkout.one_survey())
            options, previous = server.options, file.lens_view
            if is_cell(file.document.uri):
                return build_cell_view(session, file.path, options)
            return build_view(
                session, file.path, text, is_saved=is_saved, previous=previous, options=options
            )

        with ExitStack() as surveys:
            return [(build, self._attempt(partial(view_of, build), FileView())) for build in builds]

    def _add_violations(self, views: _Views) -> _Views:
        return [(build, self._guarded(build.file, build.text, view)) for build, view in views]

    def _guarded(self, file: _OpenFile, text: str, view: FileView) -> FileView:
        """Return the view with the matches of guards. If they fail, it keeps its notes."""
        step = partial(_with_violations, file, text, view)
        return self._attempt(step, replace(view, violations=()))

    def _attempt(self, step: Callable[[], FileView], fallback: FileView) -> FileView:
        """Return the view that one file's step makes, or `fallback` if it fails."""
        priority.give_way()
        try:
            return step()
        except SuperclawdError as error:
            if not isinstance(error, SwitchedOff):
                self._server.warn_once(str(error))
        except Exception:  # one file's fault must not hold up the others
            log.exception("building a view failed")
        return fallback

    def _is_current(self, build: _Build) -> bool:
        """Return whether the file is still open and unchanged, and has no newer view."""
        document = build.file.document
        return (
            self._files.get(document.uri) is build.file
            and build.number > build.file.build_number
            and build.text is document.source
            and build.saved_text is document.saved_text
        )

    def _accept(self, build: _Build, view: FileView) -> None:
        file, text = build.file, build.text
        is_typing = text != build.saved_text and text is not file.viewed_text
        file.build_number = build.number
        self._views_built += 1
        self._publish(file, text, view)
        if view.root and not is_typing:
            self._needs_related[file] = text
            if self._related_finder is None or self._related_finder.done():
                self._related_finder = self._server.spawn(self._find_related())

    async def _find_related(self) -> None:
        """Find related memories and doubts in the background. No view waits for a model or git."""

        def work(texts: dict[_OpenFile, str]) -> None:
            for file, text in texts.items():
                with best_effort("find memories related to a file", SuperclawdError):
                    _update_related(file, text)

        while self._needs_related:
            await self._pause_in_activity()
            texts, self._needs_related = self._needs_related, {}
            if await self._server.in_thread(partial(self._follow_doubts, list(texts))):
                self.refresh_all()
            await self._server.in_thread(partial(work, texts))
            for file in texts:
                if file.viewed_text is file.document.source and file.caught_up.is_set():
                    self._publish(file, file.document.source, file.view)

    async def _pause_in_activity(self) -> None:
        """Wait briefly until no view is being built, so as not to compete with one."""
        for _ in range(_PAUSES):
            built = self._views_built
            await asyncio.sleep(_PAUSE_SECONDS)
            if built == self._views_built:
                return

    @priority.background()
    def _follow_doubts(self, files: Sequence[_OpenFile]) -> bool:
        """Ask git about each checkout's moved code and doubts. Return whether there is news."""
        sessions = {file.session.location.root: file.session for file in files if file.session}
        news = []
        for session in sessions.values():
            with best_effort("follow moved code", SuperclawdError):
                news.append(follow_moves(session))
            with best_effort("follow doubts", SuperclawdError):
                news.append(follow_doubts(session))
        return any(news)

    def _publish(self, file: _OpenFile, text: str, view: FileView) -> None:
        view = replace(view, related=file.related)
        same_text, same_view = text is file.viewed_text, view == file.view
        # After an edit, editors ask for lenses by themselves, but may have had an earlier answer.
        has_old_lenses = same_text or view.related != file.lens_view.related
        file.show(view, text)
        if not (same_text and same_view):
            self._listener(file.document, view, has_old_lenses)


def _with_violations(file: _OpenFile, text: str, view: FileView) -> FileView:
    """Add the matches of guards. A chore follows those in rule files, and starts a sweep."""
    session = file.session
    if session is None or "diagnostics" not in view.surfaces or is_cell(file.document.uri):
        return view
    path = session.location.relative(file.path)
    return replace(view, violations=file.guarded.violations(session, path, text))


def _update_related(file: _OpenFile, text: str) -> None:
    """Search for related memories, unless all that the last search went by is unchanged."""
    session, shown = file.session, [note.key for note in file.view.notes]
    assert session is not None
    inputs = text, shown, related_stamp(session)
    if inputs != file.related_inputs:
        path = session.location.relative(file.path)
        file.related = tuple(related_to_file(session, path, text, shown))
        file.related_inputs = inputs
