"""Following pins through a checkout: in place first, then their file, then every likely file."""

import functools
from collections.abc import Iterator

from msgspec.structs import replace

from superclawd_ls.anchors import blocks, branches, matcher, mid_edit, moves, oversized
from superclawd_ls.anchors.branches import Branches
from superclawd_ls.anchors.mid_edit import LastMatch
from superclawd_ls.anchors.prefilter import Prefilter
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.anchors.survey import Snapshot, Surveyor
from superclawd_ls.anchors.symbol_lookup import symbols_called
from superclawd_ls.anchors.traces import redacted_lines
from superclawd_ls.anchors.trail import Trail
from superclawd_ls.anchors.waypoints import Waypoints
from superclawd_ls.code.files import BoundedCache, Files
from superclawd_ls.code.history import GitHistory, MissingHistory
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.memory import Anchor, AnchorState
from superclawd_ls.model.pins import PINNED_CODE_CHARS, Pin, Placement
from superclawd_ls.system import deadline, priority
from superclawd_ls.system.git import GitError
from superclawd_ls.system.logs import best_effort

_STATE_ORDER = ("current", "changed", "lost", "elsewhere")


class Tracker:
    """Finds where pins are now, and caches results by file version. Not thread-safe."""

    def __init__(self, files: Files, history: GitHistory, waypoints: Waypoints) -> None:
        self.trail = Trail(files, waypoints, self._in_its_place, self._anywhere)
        self.prefilter = Prefilter(files, self.trail, self._has_moved_to)
        self._files = files
        self._surveyor = Surveyor(files, history)
        self._branches = Branches(history)
        self._last_matches = BoundedCache[tuple[Pin, str], LastMatch]()
        # Each cached result is stored with the version of the file that it is valid for.
        self._matches_at_home = BoundedCache[Pin, tuple[object, CodeMatch | None]]()
        self._moves = BoundedCache[tuple[Pin, str], tuple[object, list[CodeMatch]]]()
        self._blocks = BoundedCache[Pin, tuple[object, str]]()
        self._old_source = functools.lru_cache(maxsize=16)(history.source_at)

    def snapshot(self, buffers: Buffers) -> Snapshot:
        return Snapshot(buffers, self._surveyor.survey(buffers))

    def place(self, pin: Pin, snapshot: Snapshot) -> Placement:
        """Return the best placement among a pin's accepted versions."""
        placements = []
        for version in (pin, *pin.earlier):
            try:
                placements.append(self._place(version, snapshot))
            except (GitError, deadline.OutOfTime) as error:
                snapshot.survey.note_failure(error)
                placements.append(self._place_unverified(version, snapshot, error))
            if placements[-1].anchor.state == "current":
                break
        best = min(placements, key=lambda p: (_STATE_ORDER.index(p.anchor.state), not p.unverified))
        return self._with_blocks(pin, best, snapshot)

    def place_if_unchanged(self, pin: Pin, snapshot: Snapshot) -> Placement | None:
        """Place a pin whose code is the same and in its place, which needs no search and no git."""
        if pin.path is None:
            return None
        if pin.start_line is None or pin.trace is None:
            is_on_file = pin.start_line is None and pin.symbol is None
            is_there = is_on_file and self._files.exists(pin.path, snapshot.buffers)
            return Placement(Anchor(path=pin.path)) if is_there else None
        if self.trail.later_pins(pin):  # it was reverted, which the trail has to learn
            return None
        match = self._at_home(PinQuery(pin), pin.path, snapshot)
        if not (match and match.is_same):
            return None
        return self._with_blocks(pin, Placement(_anchor(match)), snapshot)

    def _with_blocks(self, pin: Pin, placement: Placement, snapshot: Snapshot) -> Placement:
        """Note whether the lines have left or entered a block, in every accepted version."""
        path, first = placement.anchor.path, placement.anchor.start_line
        then = pin.trace.blocks if pin.trace else None
        if then is None or path is None or first is None:
            return placement
        version = path, first, self._files.version(path, snapshot.buffers)
        seen, now = self._blocks.get(pin, (None, then))
        if seen != version:
            source = self._files.source(path, snapshot.buffers)
            now = blocks.around(source, first) if source else then
            self._blocks[pin] = version, now
        accepted = (each.trace.blocks for each in (pin, *pin.earlier) if each.trace)
        return placement if now in accepted else replace(placement, blocks=(then, now))

    def _place_unverified(self, pin: Pin, snapshot: Snapshot, error: Exception) -> Placement:
        """Place a pin by its own file alone, as the search or the history gave out."""
        path, has_lines = pin.path or "", pin.trace and pin.start_line
        match = self._at_home(PinQuery(pin), path, snapshot) if has_lines else None
        state: AnchorState = "elsewhere" if isinstance(error, MissingHistory) else "lost"
        if not deadline.seconds_left():  # it may only have moved; a later look will tell
            state = "current"
        anchor = _anchor(match) if match else Anchor(path=path, symbol=pin.symbol, state=state)
        return Placement(anchor, pin.code if anchor.is_stale else None, unverified=str(error))

    def _has_moved_to(self, pin: Pin, path: str, snapshot: Snapshot) -> bool:
        return bool(self._displaced(PinQuery(pin), path, snapshot, is_home=False))

    def _place(self, pin: Pin, snapshot: Snapshot) -> Placement:
        path = pin.path
        if path is None:
            return Placement(Anchor(glob=pin.glob))
        home = self._home(pin, snapshot)
        is_missing = home and not self._files.exists(home, snapshot.buffers)
        if home and is_missing and snapshot.survey.is_left_out(home):
            return Placement(Anchor(path=home, symbol=pin.symbol, state="elsewhere"))
        if pin.trace is None or pin.start_line is None:
            return self._place_without_lines(pin, home, snapshot)
        query = PinQuery(pin)
        match = self.trail.find(pin, snapshot)
        if match and match.is_same:
            return Placement(_anchor(match))
        source = self._files.source(match.path if match else home or path, snapshot.buffers)
        if home and source is None:
            return self._place_in_oversized(query, home, snapshot)
        version = branches.version(match, source) if match and source else None
        if not self._branches.had(pin, snapshot.survey, version):
            return Placement(Anchor(path=home or path, symbol=pin.symbol, state="elsewhere"))
        if match is None or source is None:
            if outside := self._outside_sparse_checkout(query, snapshot):
                return Placement(
                    Anchor(path=outside.path, symbol=outside.symbol, state="elsewhere")
                )
            path = self.trail.last_home(pin, snapshot) or home or path
            return Placement(Anchor(path=path, symbol=pin.symbol, state="lost"), pin.code)
        starts_below_top = query.trace.span is None and query.trace.lead > 0  # as after a decorator
        named = source.named(match.symbol) if starts_below_top else []
        top = next((s.first for s in named if s.first <= match.first <= s.head), match.first)
        now = redacted_lines(source, top, match.last)[:PINNED_CODE_CHARS]
        return Placement(_anchor(match), pin.code, now)

    def _place_in_oversized(self, query: PinQuery, path: str, snapshot: Snapshot) -> Placement:
        """Place a pin whose file has grown too large to be parsed, or can no longer be read."""
        pin, source = query.pin, self._files.oversized(path, snapshot.buffers)
        if source is None:
            anchor = Anchor(path=path, symbol=pin.symbol, state="elsewhere")
            return Placement(anchor, unverified=f"{path} cannot be read as text")
        match = oversized.find(query, source)
        if match is None:
            return Placement(Anchor(path=path, symbol=pin.symbol, state="lost"), pin.code)
        if match.is_same:
            return Placement(_anchor(match))
        now = redacted_lines(source, match.first, match.last)[:PINNED_CODE_CHARS]
        return Placement(_anchor(match), pin.code, now)

    def _place_without_lines(self, pin: Pin, home: str | None, snapshot: Snapshot) -> Placement:
        """Place a pin on a whole file, or one that has no trace and so only its symbol to go by."""
        is_on_file = pin.start_line is None and pin.symbol is None
        if home and (is_on_file or pin.untracked):
            return Placement(Anchor(path=home))
        source = self._files.source(home, snapshot.buffers) if home and pin.symbol else None
        if source and len(found := symbols_called(source, pin.symbol or "")) == 1:
            match = CodeMatch(source.path, found[0].first, found[0].last, found[0].name, True)
            return Placement(_anchor(match))
        never_seen = pin.untracked and pin.trace is None
        had = not never_seen and self._branches.had(pin, snapshot.survey, None)
        state: AnchorState = "lost" if had else "elsewhere"
        return Placement(Anchor(path=home or pin.path, symbol=pin.symbol, state=state))

    def _home(self, pin: Pin, snapshot: Snapshot) -> str | None:
        """Return the present path of the pin's file, or None if it was deleted."""
        path, survey = pin.path or "", snapshot.survey
        is_there = self._files.exists(path, snapshot.buffers) or survey.is_left_out(path)
        return path if is_there else survey.successor(pin)

    def _in_its_place(self, query: PinQuery, snapshot: Snapshot) -> CodeMatch | None:
        home = self._home(query.pin, snapshot)
        return self._at_home(query, home, snapshot) if home else None

    def _anywhere(self, query: PinQuery, snapshot: Snapshot) -> CodeMatch | None:
        """Search the pin's file, and then every likely one."""
        deadline.check()
        home = self._home(query.pin, snapshot)

        def in_other_files() -> Iterator[CodeMatch]:
            for path in snapshot.survey.likely_files(query.pin, snapshot.buffers):
                priority.allow_interruption()
                if path != home:
                    yield from self._displaced(query, path, snapshot, is_home=False)

        at_home = self._displaced(query, home, snapshot, is_home=True) if home else []
        return moves.destination(self._in_its_place(query, snapshot), at_home, in_other_files)

    def _outside_sparse_checkout(self, query: PinQuery, snapshot: Snapshot) -> CodeMatch | None:
        """Return the code's new place among the committed files that the checkout leaves out."""
        sources = snapshot.survey.likely_left_out(query.pin, query.clues)
        found = [match for each in sources for match in self._moved_to(query, each, snapshot)]
        return matcher.clear_winner(found)

    def _at_home(self, query: PinQuery, path: str, snapshot: Snapshot) -> CodeMatch | None:
        version = path, self._files.version(path, snapshot.buffers)
        seen, match = self._matches_at_home.get(query.pin, (None, None))
        if seen != version:
            source = self._files.source(path, snapshot.buffers)
            match = matcher.in_place(query, source) if source else None
            match = self._stabilised(query, source, match, snapshot) if source else None
            self._matches_at_home[query.pin] = version, match
        return match

    def _stabilised(
        self, query: PinQuery, source: SourceFile, match: CodeMatch | None, snapshot: Snapshot
    ) -> CodeMatch | None:
        """Correct a match in a file with syntax errors, where only an exact match is trusted."""
        key = query.pin, source.path
        is_trusted = match and match.is_same and not mid_edit.may_be_a_twin(query, source)
        if not is_trusted and not query.is_unparsed and source.is_broken:
            if key not in self._last_matches and (match is None or query.trace.span):
                self._start_from_head(query, source.path, snapshot)
            if last_match := self._last_matches.get(key):
                kept = mid_edit.carried_over(last_match, source)
                # Macros keep some C files from ever parsing, far from the code in question.
                if kept and (kept.is_same or source.has_error_on(kept.first, kept.last)):
                    return matcher.with_layout_checked(query, source, kept)
                return match
            if match is None or source.has_error_on(match.first, match.last):
                by_text = mid_edit.by_text(query, source)
                return by_text if by_text and (by_text.is_same or match is None) else match
        if match and source.path in snapshot.buffers:
            self._last_matches[key] = LastMatch(match, source.lines)
        else:
            self._last_matches.pop(key, None)
        return match

    def _start_from_head(self, query: PinQuery, path: str, snapshot: Snapshot) -> None:
        """Take the last match from the committed file, if that one parses."""
        with best_effort("read the committed file", GitError, deadline.OutOfTime):
            commit = snapshot.survey.head.commit
            old = self._old_source(commit, path) if commit else None
            if old and not old.is_broken and (match := matcher.in_place(query, old)):
                self._last_matches[query.pin, path] = LastMatch(match, old.lines)

    def _displaced(
        self, query: PinQuery, path: str, snapshot: Snapshot, *, is_home: bool
    ) -> list[CodeMatch]:
        """Return every place in one file that the code may have moved to."""
        # A fetch may bring the commit that tells moved code from a look-alike.
        version = self._files.version(path, snapshot.buffers), is_home, snapshot.survey.git_stamp
        seen, found = self._moves.get((query.pin, path), (None, []))
        if seen != version:
            source = self._files.source(path, snapshot.buffers)
            if source is None:
                found = []
            elif is_home:
                found = list(matcher.displaced(query, source, is_home=True))
            else:
                found = self._moved_to(query, source, snapshot)
            self._moves[query.pin, path] = version, found
        return found

    def _moved_to(self, query: PinQuery, source: SourceFile, snapshot: Snapshot) -> list[CodeMatch]:
        """Return matches in another file, except code that was there when the pin was made."""
        found = list(matcher.displaced(query, source, is_home=False, has_baseline=True))
        if not found:
            return []
        baseline = snapshot.survey.baseline(query.pin)
        if baseline is None:
            return list(matcher.displaced(query, source, is_home=False))
        old_path = (snapshot.survey.changes(baseline) or {}).get(source.path, source.path)
        is_other = old_path and old_path != query.pin.path
        try:
            old = self._old_source(baseline, old_path or "") if is_other else None
        except MissingHistory:
            return list(matcher.displaced(query, source, is_home=False))
        return moves.arrivals(query, found, source, old)


def _anchor(match: CodeMatch) -> Anchor:
    return Anchor(
        path=match.path,
        start_line=match.first,
        end_line=match.last,
        symbol=match.symbol,
        state="current" if match.is_same else "changed",
    )
