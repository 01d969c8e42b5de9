"""Whether a checkout's code still has a name. Documents and comments do not count."""

import re
from collections.abc import Collection, Container, Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from superclawd_ls.code.names import is_path_of
from superclawd_ls.code.prose import COMMENT_LINE, is_document
from superclawd_ls.code.word_filters import words_in
from superclawd_ls.code.worktree import Worktree
from superclawd_ls.model.doubt import GoneName, Name, Witness
from superclawd_ls.system import deadline, git
from superclawd_ls.system.batches import batches

_COMMENT = re.compile(COMMENT_LINE)
_TRAILING_COMMENT = re.compile(r"\s(?://|/\*|#\s)")
_KEYWORD = r"\b(?:def|func|function|fn|class|interface|struct|trait|enum)\s+(?:\([^()]*\)\s*)?$"
_DEFINES = re.compile(rf"{_KEYWORD}|^(?:export |pub )?(?:const|type) $")
# Looser, so that a definition which only took another form is not missed.
_MAY_DEFINE = re.compile(rf"{_KEYWORD}|\b(?:as|const|let|var|type|static)\s+$|[\"':]$")
_MAY_BE_DEFINED = re.compile(r"\s*[:=](?!=)|\([^)]*+\).*\{\s*+$|\s+\w")
_ASSIGNED = re.compile(r"\s*(?::[^=]+)?=(?!=)")
_NEARBY_CHARS = 200  # of a line, on each side of a name
_MOST_FOR_GREP = 100  # names; for more, reading every file once is quicker


def uses(name: str, text: str) -> Iterator[tuple[str, str]]:
    """Yield what stands before and after each use of a name on its line."""
    at = text.find(name)
    while at >= 0:
        end = at + len(name)
        before = text[max(0, at - _NEARBY_CHARS) : at].rpartition("\n")[2]
        after = text[end : end + _NEARBY_CHARS].partition("\n")[0]
        is_part = _joins(before[-1:], name[0]) or _joins(name[-1], after[:1])
        if not (is_part or _COMMENT.match(before + name)):
            yield before, after
        at = text.find(name, end)


def _joins(left: str, right: str) -> bool:
    return all(each.isalnum() or each == "_" for each in (left, right))


def defines(name: str, text: str) -> bool:
    """Return whether the text plainly defines a function, type or constant of this name."""
    return name.isidentifier() and any(
        _DEFINES.search(before) or (not before and _ASSIGNED.match(after))
        for before, after in uses(name, text)
    )


def is_in(gone: GoneName, text: str) -> bool:
    """Return whether the text has the name. If it was a definition, a mere use does not count."""
    return any(
        not gone.was_defined or _MAY_DEFINE.search(before) or _MAY_BE_DEFINED.match(after)
        for before, after in uses(gone.name.text, text)
    )


def is_in_code(gone: GoneName, text: str) -> bool:
    """Like `is_in`, but without what may be a comment after the code, such as `// nolint:dupl`.

    That is a guess, so ask it only of removed lines, where a wrong one raises no false doubt.
    """
    name = gone.name.text
    return is_in(gone, text) and any(
        not _TRAILING_COMMENT.search(before + name[:2]) for before, _ in uses(name, text)
    )


def is_back(gone: GoneName, worktree: Worktree) -> bool:
    """Return whether a name is where it last was. This reads one file, and runs no git."""
    if gone.name.is_path:
        return worktree.has(gone.path)
    return is_in(gone, worktree.read(gone.path) or "")


def is_conclusive(witness: Witness) -> bool:
    """Return whether a witness proves that its name is not gone. A use may outlive a definition."""
    return witness.defines or witness.name.is_path or not witness.name.text.isidentifier()


def still_holds(witness: Witness, worktree: Worktree) -> bool:
    return is_back(GoneName(witness.name, witness.path, witness.defines), worktree)


class NameSearch:
    """Looks for names all over a checkout, except in its rule files."""

    def __init__(self, worktree: Worktree, rule_files: Container[str]) -> None:
        self._worktree = worktree
        self._rule_files = rule_files

    def is_code(self, path: str) -> bool:
        return not is_document(path) and path not in self._rule_files

    def absent(self, names: Iterable[Name]) -> list[Name]:
        sought = [GoneName(name, "") for name in names]
        places = self.places(sought)
        return [each.name for each in sought if each not in places]

    def places(
        self, sought: Collection[GoneName], among: Iterable[str] | None = None
    ) -> dict[GoneName, str]:
        """Return a file for each name that some file has. `among` limits the files to be read."""
        paths = (each for each in sought if each.name.is_path)
        found = {each: w.path for each in paths if (w := self._witness_of_path(each.name))}
        left = {each for each in sought if not each.name.is_path}
        words = {each: words_in(each.name.text) for each in left}
        files = self._likely_files({each.name.text for each in left}) if among is None else among
        for path in takewhile(lambda _: left, filter(self.is_code, files)):
            deadline.check()
            text = self._worktree.read(path) or ""
            has = words_in(text).issuperset if len(left) > _MOST_FOR_GREP else lambda _: True
            for each in [each for each in left if has(words[each]) and is_in(each, text)]:
                found[each] = path
                left.remove(each)
        return found

    def witnesses(self, names: Collection[Name], likely: Iterable[str]) -> dict[Name, Witness]:
        """Return a file for each name that some file has; if one defines it, that one.

        Git is asked only about the names that the `likely` files do not settle.
        """
        found = {n: w for n in names if n.is_path and (w := self._witness_of_path(n))}
        left = {name for name in names if not name.is_path}

        def read(paths: Iterable[str]) -> None:
            for path in takewhile(lambda _: left, filter(self.is_code, paths)):
                deadline.check()
                text = self._worktree.read(path) or ""
                for name in [each for each in left if any(uses(each.text, text))]:
                    witness = Witness(name, path, defines(name.text, text))
                    if is_conclusive(witness):
                        left.remove(name)
                    if name not in left or name not in found:
                        found[name] = witness

        read(likely)
        for some in batches([name.text for name in left], _MOST_FOR_GREP):
            read(self._likely_files(some))
        return found

    def _witness_of_path(self, name: Name) -> Witness | None:
        if self._worktree.stamp(name.text):
            return Witness(name, name.text)
        files = self._files if f"/{name.text.rstrip('/')}/" in self._listing else ()
        return next((Witness(name, path) for path in files if is_path_of(name.text, path)), None)

    def namesake(self, path: str) -> str | None:
        """Return the only file that has this one's base name, as after a move."""
        ending = f"/{path.rpartition('/')[2]}"
        found = [each for each in self._files if f"/{each}".endswith(ending)]
        return found[0] if len(found) == 1 else None

    def _likely_files(self, names: Collection[str]) -> Iterable[str]:
        if not 0 < len(names) <= _MOST_FOR_GREP:
            return self._files if names else ()
        try:  # one pass for all the names, where -F takes one for each
            listed = self._grep("-P", "|".join(map(re.escape, names)))
        except git.GitFailed:  # git can be built without PCRE
            listed = self._grep("-F", "\n".join(names))
        return filter(None, listed.split("\0"))

    def _grep(self, syntax: str, patterns: str) -> str:
        asked = ("grep", "--untracked", "-I", "-l", "-z", syntax, "-f", "-")
        return git.find(self._worktree.root, *asked, stdin=patterns.encode(errors="replace")) or ""

    @cached_property
    def _files(self) -> Collection[str]:
        return self._worktree.list_now()

    @cached_property
    def _listing(self) -> str:
        return "".join(f"/{path}/\n" for path in self._files)
