"""Telling whether a correction is about a branch's code, and whether a checkout has that code."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice

from msgspec.structs import replace

from superclawd_ls.anchors import blocks, matcher
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.anchors.committed_pins import References
from superclawd_ls.anchors.queries import CodeMatch, PinQuery
from superclawd_ls.code.history import MAIN_NAMES, MAIN_REFS, is_commit, is_path
from superclawd_ls.code.names import is_path_of, names_in
from superclawd_ls.code.shapes import digest
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.worktree import Buffers, Worktree
from superclawd_ls.model.branches import MAX_SIGNS, Correction, Sign
from superclawd_ls.model.pins import Pin, Placement
from superclawd_ls.model.record import Record
from superclawd_ls.system import git

_VERSIONS = 30
_FILES = 30
_WORD = re.compile(r"\w+")
_VALUE = re.compile(r"`[^`\n]+`|\"[^\"\n]+\"|\b[^\W\d]*+\d\w*")

_Reader = Callable[[str], str | None]  # gives a file's text in some version of the repository


class BranchCode:
    """One look at a git checkout. It caches what it reads, so make a new one for the next."""

    def __init__(self, checkout: Checkout, buffers: Buffers) -> None:
        self._checkout = checkout
        self._history = checkout.history
        self._buffers = buffers
        self._references = References(Worktree(checkout.root))
        self._source = functools.lru_cache(maxsize=64)(SourceFile)

    def correction(self, old: Record, new: Record) -> Correction | None:
        """Return what ties `new` to this branch, or None if the branch has no bearing on it."""
        if not (base := self.base()):
            return None
        tie = Correction(of=(old.id,), base=base, site=self._site)
        written = self._written_on_branch(tie, new, [old])
        if any(self._has_code(self._on_disk, pin) for pin in written if self._can_be_merged(pin)):
            return replace(tie, new_code=True)
        changed = chain(self._removed_paths(base, old, new), self._changed_words(base, old, new))
        if words := tuple(islice(changed, MAX_SIGNS)):
            return replace(tie, words=words)
        stale = self._checkout.made_stale(old.pins, base, self._buffers) if old.pins else []
        pins = [pin for pin, is_new in zip(old.pins, stale, strict=True) if is_new]
        placements = self._checkout.locate(pins, self._buffers)
        states = {each.anchor.state for each in placements}
        if "lost" in states:
            return replace(tie, old_code="lost")
        if lines := tuple(islice(self._changed_lines(base, placements), MAX_SIGNS)):
            return replace(tie, lines=lines)
        return replace(tie, old_code="changed") if "changed" in states else None

    def is_own_branch(self, tie: Correction, paths: Iterable[str]) -> bool:
        """Return whether the correction was made on this branch, which still changes its files.

        The code may have moved on. A branch that was reset, or begun again, does not count.
        """
        if tie.site is None or tie.site != self._site or not (base := self.base()):
            return False
        return any(self._on_disk(path) != self._history.text_at(base, path) for path in paths)

    def is_here(self, tie: Correction, new: Record, olds: Sequence[Record]) -> bool:
        """Return whether the checkout has the branch's change, or one of its commits had."""
        if tie.old_code:
            return tie.old_code in self._states([pin for old in olds for pin in old.pins])
        head = self._head
        return self._has_change(self._on_disk, tie, new, olds) or bool(
            head and self._ever_had_change(head, tie, new, olds)
        )

    def is_merged(self, tie: Correction, new: Record, olds: Sequence[Record]) -> bool:
        """Return whether the main branch has the code: the remote's, if there is a remote."""
        tip = next(iter(self._main_tips.values()), None)
        if tip is None or tip == tie.base:
            return False
        if not tie.old_code:
            return self._ever_had_change(tip, tie, new, olds)
        # Only a checkout can tell moved code from lost code.
        is_clean = tip == self._head and not self._history.uncommitted().edited
        return is_clean and self.is_here(tie, new, olds)

    def base(self) -> str | None:
        """Return the commit at which this branch left the main one; None on the main branch."""
        names = {
            *MAIN_NAMES,
            *(ref.removeprefix("refs/remotes/origin/") for ref in self._main_tips),
        }
        if not (self._head and self._main_tips) or self._branch in names:
            return None
        return git.find(self._checkout.root, "merge-base", self._head, *self._main_tips.values())

    def _ever_had_change(
        self, tip: str, tie: Correction, new: Record, olds: Sequence[Record]
    ) -> bool:
        """Return whether a commit has the code, or one between it and the branch's base had."""
        if self._has_change(self._at(tip), tie, new, olds):
            return True
        paths = {each.path for each in tie.signs} or {pin.path or "" for pin in new.pins}
        if not (self._knows(tie.base) and (known := sorted(filter(is_path, paths)))):
            return False
        asked = ("--literal-pathspecs", "rev-list", f"-{_VERSIONS}", tip, f"^{tie.base}", "--")
        commits = git.read(self._checkout.root, *asked, *known).split()
        return any(self._has_change(self._at(commit), tie, new, olds) for commit in commits)

    def _has_change(
        self, read: _Reader, tie: Correction, new: Record, olds: Sequence[Record]
    ) -> bool:
        """Return whether one version of the repository has the branch's change."""
        if tie.new_code:
            written = self._written_on_branch(tie, new, olds)
            return any(
                self._has_code(read, p) or self._has_most(read, p, tie.base) for p in written
            )
        agreeing = [each for each in tie.signs if _agrees(each, read(each.path))]
        return 2 * len(agreeing) > len(tie.signs)

    def _written_on_branch(self, tie: Correction, new: Record, olds: Sequence[Record]) -> list[Pin]:
        """Return the versions of the correction's pins whose code the base did not have."""
        inherited = {_code_of(v) for old in olds for pin in old.pins for v in self._versions(pin)}
        has_base, written = self._knows(tie.base), []
        for pin in new.pins:
            for age, version in enumerate(self._versions(pin)):
                is_inherited = _code_of(version) in inherited
                if not has_base:  # a shallow clone
                    is_new = version.start_line is not None and not is_inherited
                else:
                    is_new = not (
                        (age and is_inherited) or self._has_code(self._at(tie.base), version)
                    )
                if is_new:
                    written.append(version)
        return written

    def _versions(self, pin: Pin) -> tuple[Pin, ...]:
        return self._references.completed(pin).versions if pin.path else ()

    def _has_code(self, read: _Reader, pin: Pin) -> bool:
        """Return whether one version of the repository has the pin's code, in the same blocks."""
        text = read(pin.path) if pin.path else None
        if text is None or pin.start_line is None:
            return text is not None
        match = self._match(pin, text)
        if not (match and match.is_same):
            return False
        pinned = pin.trace.blocks if pin.trace else None
        return pinned in (None, blocks.around(self._source(match.path, text), match.first))

    def _has_most(self, read: _Reader, pin: Pin, base: str) -> bool:
        """Return whether the anchored code, though changed, has most of the branch's new lines."""
        text = read(pin.path) if pin.path and pin.code and self._knows(base) else None
        if not (text and (match := self._match(pin, text))):
            return False
        added = _lines(pin.code or "") - _lines(self._history.text_at(base, pin.path or "") or "")
        there = _lines("\n".join(text.split("\n")[match.first - 1 : match.last]))
        return 2 * len(added & there) > len(added)

    def _match(self, pin: Pin, text: str) -> CodeMatch | None:
        source = self._source(pin.path or "", text)
        return matcher.in_place(PinQuery(pin), source) if pin.trace else None

    def _can_be_merged(self, pin: Pin) -> bool:
        return not self._history.ignores(pin.path or "")

    def _removed_paths(self, base: str, old: Record, new: Record) -> Iterator[Sign]:
        """Yield, for each path that only the old lesson names, a file that the branch took away."""
        dropped = [n.text for n in names_in(old.text) if n.is_path and n not in names_in(new.text)]
        removed = sorted(self._history.removed_since(base)) if dropped else []
        for name in dropped:
            files = (path for path in removed if is_path_of(name, path) and path.isprintable())
            for path in islice(files, 1):
                yield Sign(path, digest(name), "path removed")

    def _changed_words(self, base: str, old: Record, new: Record) -> Iterator[Sign]:
        """Yield the names and values that differ between the two lessons as the code does.

        A file counts if a lesson is anchored to it, or has a name from one of its changed lines.
        """
        before, after = _code_words(old.text), _code_words(new.text)
        if before == after:
            return
        names = sorted({*_symbols_and_literals(old.text), *_symbols_and_literals(new.text)})
        anchored = {pin.path for pin in (*old.pins, *new.pins) if pin.path}
        for path in self._changed_among(base, anchored, names):
            then, now = self._history.text_at(base, path), self._on_disk(path)
            lines = "\n".join(_lines(then or "") ^ _lines(now or ""))
            if then is None or not (path in anchored or any(name in lines for name in names)):
                continue
            had, has = _words(then), _words(now or "")
            for word in sorted((after - before) & (has - had)):
                yield Sign(path, digest(word), "added")
            for word in sorted((before - after) & (had - has)):
                yield Sign(path, digest(word), "file removed" if now is None else "removed")

    def _changed_lines(self, base: str, placements: Iterable[Placement]) -> Iterator[Sign]:
        """Yield the lines that the branch put into anchored code, and then those that it took out.

        They tell its change from any other change to the same code.
        """
        for each in placements:
            path = each.anchor.path
            if each.anchor.state == "changed" and path and path.isprintable():
                had = _line_digests(self._history.text_at(base, path) or "")
                has = _line_digests(self._on_disk(path) or "")
                for line in sorted(_line_digests(each.now or "") & (has - had)):
                    yield Sign(path, line, "line added")
                for line in sorted(_line_digests(each.then or "") & (had - has)):
                    yield Sign(path, line, "line removed")

    def _changed_among(self, base: str, anchored: set[str], names: Sequence[str]) -> list[str]:
        """Return the files changed since `base` that are anchored, or hold one of `names`."""
        if not (anchored or names):
            return []
        history = self._history
        changed = {
            *history.changes_since(base, history.uncommitted()),
            *history.removed_since(base),
        }
        found = set(anchored)
        for revision in ((base,), ()) if names and changed else ():
            asked = ("grep", "-lzIwF", *(f"-e{name}" for name in names), *revision, "--")
            listed = git.find(self._checkout.root, *asked) or ""
            found |= {path.removeprefix(f"{base}:") for path in listed.split("\0")}
        return sorted(filter(str.isprintable, found & (changed | set(self._buffers))))[:_FILES]

    def _states(self, pins: Sequence[Pin]) -> set[str]:
        return {each.anchor.state for each in self._checkout.locate(pins, self._buffers)}

    def _on_disk(self, path: str) -> str | None:
        return self._checkout.text(path, self._buffers)

    def _at(self, commit: str) -> _Reader:
        return functools.partial(self._history.text_at, commit)

    @cached_property
    def _knows(self) -> Callable[[str], bool]:
        return functools.cache(lambda commit: is_commit(commit) and self._history.knows(commit))

    @cached_property
    def _head(self) -> str | None:
        return self._history.resolve("HEAD")

    @cached_property
    def _branch(self) -> str | None:
        ref = git.find(self._checkout.root, "symbolic-ref", "-q", "HEAD")
        return ref and ref.removeprefix("refs/heads/")

    @cached_property
    def _site(self) -> str | None:
        return self._history.head().site if self._branch else None

    @cached_property
    def _main_tips(self) -> dict[str, str]:
        """The commits by ref. The ref `origin/HEAD` goes by the name of the one it points to."""
        asked = ("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *MAIN_REFS)
        rows = (line.split(" ") for line in git.read(self._checkout.root, *asked).splitlines())
        found = {ref: (target or ref, commit) for ref, commit, target in rows}
        return dict(found[ref] for ref in MAIN_REFS if ref in found)


def _code_of(pin: Pin) -> object:
    return pin.path, pin.trace and (pin.trace.shape, pin.trace.span, pin.trace.blocks)


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines() if _WORD.search(line)}


@functools.lru_cache(maxsize=4)
def _line_digests(text: str) -> frozenset[str]:
    return frozenset(digest("".join(line.split())) for line in _lines(text))


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _symbols_and_literals(text: str) -> list[str]:
    return [name.text for name in names_in(text) if not name.is_path]


def _code_words(text: str) -> set[str]:
    """Return the words of a lesson that stand for code: names, numbers, and what it quotes."""
    return _words(" ".join((*_symbols_and_literals(text), *_VALUE.findall(text))))


def _agrees(sign: Sign, text: str | None) -> bool:
    """Return whether a file, or its absence, is as the branch left it."""
    if text is None or sign.change == "path removed":
        return text is None and sign.change in ("file removed", "path removed")
    digests = _line_digests(text) if sign.change.startswith("line") else map(digest, _words(text))
    return (sign.digest in digests) == sign.change.endswith("added")
