"""Opens rule files, and those that they include with `@path`, within the repository."""

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.importers.front_matter import (
    FrontMatter,
    folder_globs,
    read_front_matter,
    read_globs,
)
from superclawd_ls.importers.rule_files import MARKDOWN_SUFFIXES, RULE_DOTFILES
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.rules import Bounds, RuleFile
from superclawd_ls.model.storable import require_storable
from superclawd_ls.system import git
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.text_files import read_text

MARKDOWN_BYTES = 8 * 1024 * 1024
_MAX_DEPTH = 4
_NOT_PROSE = re.compile(
    r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL
)
_INCLUDE = re.compile(r"(?<![\w/@.])@((?:\\ |[\w./~+-])+)")
_PATH = re.compile(r"[\w./+-]{1,1024}")
CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,})(?: |$)", re.MULTILINE)
_INDEX_LINK = re.compile(r"\]\(([^()\s:#]+\.md)\)")
_DATA_IN_TEXT = re.compile(r"(?i)requirements|constraints|cmakelists|robots|licen[cs]e")
_is_file = os.path.isfile  # unlike Path.is_file, it never raises


class OpenedFile(NamedTuple):
    file: RuleFile  # named by its real path
    given: RuleFile | None  # as the user named it; None if another file includes it
    front: FrontMatter
    globs: tuple[str, ...]
    link: str = ""  # its target, if it is a symlink that git checked out as a text file
    kept_bounds: tuple[Bounds, ...] = ()  # lessons of an earlier release that must stay as they are


class UnreadableFile(NamedTuple):
    name: str
    reason: str
    given: bool


def open_files(
    files: Iterable[RuleFile], root: Path, *, follows_text_links: bool = True
) -> Iterator[OpenedFile | UnreadableFile]:
    """Open each file and its includes, once per real path.

    Shared files go first, so a file that a personal one also includes stays shared.
    """
    seen: set[Path] = set()
    ordered = sorted(files, key=lambda file: (file.personal, _is_link(root / file.name)))
    given = {real_path(root / file.name) for file in ordered if not file.personal}
    for first in ordered:
        allowed = _allowed_folders(first, root)
        queue = deque([(first, 0)])
        while queue:
            file, depth = queue.popleft()
            path = real_path(root / file.name)
            if path in seen or (depth and path in given):
                continue
            try:
                _require_within(path, allowed, root)
                seen.add(path)
                opened = _open(file, path, root)._replace(given=None if depth else first)
            except InvalidInput as error:
                yield UnreadableFile(file.name, str(error), given=not depth)
                continue
            yield opened
            if depth < _MAX_DEPTH and (follows_text_links or not opened.link):
                queue += ((each, depth + 1) for each in _included(opened, file, root))


def _open(file: RuleFile, path: Path, root: Path) -> OpenedFile:
    require_storable("file's name", file.name + name_of(path, root))
    text = read_text(path, MARKDOWN_BYTES)
    if _has_conflict(text, path):
        raise InvalidInput("it has a merge conflict that is not resolved")
    link = text.strip() if is_only_a_path(text) else ""
    front = read_front_matter("" if link else text)
    own = read_globs(front, file.folder, rooted=file.format == "claude-rule")
    globs = own or file.globs or folder_globs(file.folder)
    return OpenedFile(replace(file, name=name_of(path, root)), file, front, globs, link)


def is_only_a_path(text: str) -> bool:
    return bool(_PATH.fullmatch(text.strip())) and _holds_prose(Path(text.strip()))


def _has_conflict(text: str, path: Path) -> bool:
    """Whether a file has conflict markers. Those in a code block may be an example, so ask git."""
    if not CONFLICT_MARKER.search(text):
        return False
    if CONFLICT_MARKER.search(_NOT_PROSE.sub("", text)):
        return True
    try:
        return bool(git.read(path.parent, "ls-files", "--unmerged", "--", f"./{path.name}"))
    except git.NoRepository:
        return False


def name_of(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def real_name(name: str, root: Path) -> str:
    """Return the file's name after following symlinks."""
    return name_of(real_path(root / name), root)


def _is_link(path: Path) -> bool:
    return real_path(path) != path


def _allowed_folders(file: RuleFile, root: Path) -> tuple[Path, ...]:
    """Return the folders that this file and its includes must stay within.

    A file outside the repository was named by the user, so its own folder is allowed.
    """
    if file.is_inside:
        return (root,)
    path = Path(file.name)
    return (path.parent, real_path(path).parent) if file.everywhere else (path.parent, root)


def _require_within(path: Path, allowed: tuple[Path, ...], root: Path) -> None:
    if not any(path.is_relative_to(folder) for folder in allowed):
        place = "the repository" if allowed[0] == root else allowed[0]
        raise InvalidInput(f"it leads outside {place}")
    if ".git" in path.parts:
        raise InvalidInput("it leads into git's own folder")


def _included(opened: OpenedFile, asked: RuleFile, root: Path) -> Iterator[RuleFile]:
    file, prose = opened.file, _NOT_PROSE.sub("", opened.front.body)
    here = (root / file.name).parent
    if opened.link:
        yield replace(file, name=name_of(real_path(here / opened.link), root))
        return
    if file.format == "claude-memory":
        # The index lists every note, so following it picks up new ones.
        index = Path(file.name).name == "MEMORY.md"
        links = (here / link for link in _INDEX_LINK.findall(prose) if index)
        yield from (replace(file, name=name_of(link, root)) for link in links if _is_file(link))
        return
    if file.format in ("markdown", "serena"):
        return
    # Also try the symlink's own folder, and the project's root, which is what Cursor uses.
    bases = (here, (root / asked.name).parent, root / file.folder)
    for mention in dict.fromkeys(_INCLUDE.findall(prose)):
        written = Path(mention.replace("\\ ", " ").rstrip("."))
        if not _holds_prose(written):
            continue
        if written.parts[0] == "~":
            written = Path.home().joinpath(*written.parts[1:])
        if found := next((base / written for base in bases if _is_file(base / written)), None):
            name = name_of(real_path(found), root)
            yield replace(file, name=name, format="instructions", globs=opened.globs)
        elif not (here / written).is_dir():  # yield it anyway, so that the error is reported
            yield replace(file, name=name_of(real_path(here / written), root))


def _holds_prose(path: Path) -> bool:
    """Whether an included file may hold lessons. Source and data files become anchors instead."""
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return not _DATA_IN_TEXT.search(path.name)
    return suffix in MARKDOWN_SUFFIXES or path.name in ("README", *RULE_DOTFILES)
