"""Following pins through a checkout: in place first, then their file, then every likely file."""

import functools

from superclawd_ls.anchors import branches, matcher, mid_edit
from superclawd_ls.anchors.branches import Branches
from superclawd_ls.anchors.matcher import CodeMatch, PinQuery
from superclawd_ls.anchors.mid_edit import LastMatch
from superclawd_ls.anchors.prefilter import Prefilter
from superclawd_ls.anchors.survey import Look, Surveyor
from superclawd_ls.anchors.symbol_lookup import symbols_called
from superclawd_ls.anchors.traces import redacted_lines
from superclawd_ls.code.files import Files, Recent
from superclawd_ls.code.history import GitHistory
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.memory import Anchor, AnchorState
from superclawd_ls.model.pins import Pin, Placement

_STATE_ORDER = ("current", "changed", "lost", "elsewhere")


class Tracker:
    """Not thread-safe."""

    def __init__(self, files: Files, history: GitHistory) -> None:
        self.sieve = Prefilter(files, self._has_moved_to)
        self._files = files
        self._history = history
        self._surveyor = Surveyor(files, history)
        self._branches = Branches(history)
        self._sightings = Recent[tuple[Pin, str], LastMatch]()
        # Each with the version of the file that it holds for.
        self._in_place = Recent[Pin, tuple[object, CodeMatch | None]]()
        self._arrivals = Recent[tuple[Pin, str], tuple[object, list[CodeMatch]]]()
        self._old_source = functools.lru_cache(maxsize=16)(self._source_at)

    def look(self, buffers: Buffers) -> Look:
        return Look(buffers, self._surveyor.survey(buffers))

    def place(self, pin: Pin, look: Look) -> Placement:
        """Code that was accepted once is current wherever it still exists."""
        placements = []
        for version in (pin, *pin.earlier):
            placements.append(self._place(version, look))
            if placements[-1].anchor.state == "current":
                break
        return min(placements, key=lambda placed: _STATE_ORDER.index(placed.anchor.state))

    def _has_moved_to(self, pin: Pin, path: str, look: Look) -> bool:
        return bool(self._displaced(PinQuery(pin), path, look, is_home=False))

    def _place(self, pin: Pin, look: Look) -> Placement:
        path = pin.path
        if path is None:
            return Placement(Anchor(glob=pin.glob))
        home = path if self._files.exists(path, look.buffers) else look.survey.successor(pin)
        if pin.trace is None or pin.start_line is None:
            return self._place_without_lines(pin, home, look)
        sought = PinQuery(pin)
        match = self._find(sought, home, look)
        if match and match.is_same:
            return Placement(_anchor(match))
        source = self._files.source(match.path if match else home or path, look.buffers)
        if home and source is None:  # it has grown too large to be read
            return Placement(Anchor(path=home))
        version = branches.version(match, source) if match and source else None
        if not self._branches.had(pin, look.survey, version):
            return Placement(Anchor(path=home or path, symbol=pin.symbol, state="elsewhere"))
        if match is None or source is None:
            return Placement(Anchor(path=home or path, symbol=pin.symbol, state="lost"), pin.code)
        named = source.named(match.symbol) if sought.trace.span is None else []
        top = next((s.first for s in named if s.first <= match.first <= s.head), match.first)
        return Placement(_anchor(match), pin.code, redacted_lines(source, top, match.last)[0])

    def _place_without_lines(self, pin: Pin, home: str | None, look: Look) -> Placement:
        """A file anchor, or one that came without its code, whose old lines prove nothing."""
        is_on_file = pin.start_line is None and pin.symbol is None
        if home and (is_on_file or pin.untracked):
            return Placement(Anchor(path=home))
        source = self._files.source(home, look.buffers) if home and pin.symbol else None
        if source and len(found := symbols_called(source, pin.symbol or "")) == 1:
            match = CodeMatch(source.path, found[0].first, found[0].last, found[0].name, True)
            return Placement(_anchor(match))
        never_seen = pin.untracked and pin.trace is None
        had = not never_seen and self._branches.had(pin, look.survey, None)
        state: AnchorState = "lost" if had else "elsewhere"
        return Placement(Anchor(path=home or pin.path, symbol=pin.symbol, state=state))

    def _find(self, sought: PinQuery, home: str | None, look: Look) -> CodeMatch | None:
        """A poor match in place gives way only to the very same code somewhere else."""
        match = self._at_home(sought, home, look) if home else None
        if matcher.is_settled(sought, match):
            return match
        found = self._displaced(sought, home, look, is_home=True) if home else []
        nearby = matcher.clear_winner(found)
        if nearby and nearby.is_same:
            return nearby
        for path in look.survey.likely_files(sought.pin, sought.clues, look.buffers):
            if path != home:
                found = found + self._displaced(sought, path, look, is_home=False)
        winner = matcher.clear_winner(found)
        return winner if winner and (match is None or winner.is_same) else match

    def _at_home(self, sought: PinQuery, path: str, look: Look) -> CodeMatch | None:
        version = path, self._files.version(path, look.buffers)
        seen, match = self._in_place.get(sought.pin, (None, None))
        if seen != version:
            source = self._files.source(path, look.buffers)
            match = matcher.in_place(sought, source) if source else None
            match = self._steadied(sought, source, match, look) if source else None
            self._in_place[sought.pin] = version, match
        return match

    def _steadied(
        self, sought: PinQuery, source: SourceFile, match: CodeMatch | None, look: Look
    ) -> CodeMatch | None:
        """What a parser makes of a file in mid-typing is believed only if nothing changed."""
        key = sought.pin, source.path
        if not (match and match.is_same) and source.is_broken:
            if sighting := self._sightings.get(key):
                kept = mid_edit.carried_over(sighting, source)
                # Macros keep some C files from ever parsing, far from the code in question.
                if kept and (kept.is_same or source.has_error_on(kept.first, kept.last)):
                    return kept
                return match
            if match is None or source.has_error_on(match.first, match.last):
                by_text = mid_edit.by_text(sought, source)
                return by_text if by_text and (by_text.is_same or match is None) else match
        if match and source.path in look.buffers:
            self._sightings[key] = LastMatch(match, source.lines)
        else:
            self._sightings.pop(key, None)
        return match

    def _displaced(
        self, sought: PinQuery, path: str, look: Look, *, is_home: bool
    ) -> list[CodeMatch]:
        """Every place in one file that the code may have gone to."""
        # A fetch may bring the commit that tells moved code from a look-alike.
        version = self._files.version(path, look.buffers), is_home, look.survey.git_stamp
        seen, found = self._arrivals.get((sought.pin, path), (None, []))
        if seen != version:
            source = self._files.source(path, look.buffers)
            if source is None:
                found = []
            elif is_home:
                found = list(matcher.displaced(sought, source, is_home=True))
            else:
                found = self._moved_to(sought, source, look)
            self._arrivals[sought.pin, path] = version, found
        return found

    def _moved_to(self, sought: PinQuery, source: SourceFile, look: Look) -> list[CodeMatch]:
        """Without what the file already had when the pin was made: that is a look-alike."""
        found = list(matcher.displaced(sought, source, is_home=False, has_baseline=True))
        if not found:
            return []
        baseline = look.survey.baseline(sought.pin)
        if baseline is None:
            return list(matcher.displaced(sought, source, is_home=False))
        old_path = (look.survey.changes(baseline) or {}).get(source.path, source.path)
        is_other = old_path and old_path != sought.pin.path
        old = self._old_source(baseline, old_path or "") if is_other else None
        if old is None:
            return found
        twins = matcher.displaced(sought, old, is_home=False, has_baseline=True)
        names = {twin.symbol for twin in twins}
        if any(name and not source.named(name) for name in names):  # a twin has a new name
            found = [match for match in found if match.symbol == sought.name]
        return [
            match
            for match in found
            if match.symbol not in names and (sought.trace.span or not old.named(match.symbol))
        ]

    def _source_at(self, commit: str, path: str) -> SourceFile | None:
        text = self._history.text_at(commit, path)
        return None if text is None else SourceFile(path, text)


def _anchor(match: CodeMatch) -> Anchor:
    return Anchor(
        path=match.path,
        start_line=match.first,
        end_line=match.last,
        symbol=match.symbol,
        state="current" if match.is_same else "changed",
    )
