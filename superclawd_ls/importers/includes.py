"""Opening rule files and those that they include with `@path`, without leaving the repository."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.importers.front_matter import FrontMatter, read_front_matter
from superclawd_ls.importers.rule_files import MARKDOWN_SUFFIXES
from superclawd_ls.importers.rule_globs import folder_globs, read_globs
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.model.sanitizer import require_storable
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.text_files import read_text

MARKDOWN_BYTES = 8 * 1024 * 1024
_HOPS = 4
_NOT_PROSE = re.compile(
    r"^[ \t]*(`{3,}|~{3,}).*?(?:^[ \t]*\1|\Z)|`[^`\n]*`|<!--.*?(?:-->|\Z)", re.MULTILINE | re.DOTALL
)
_INCLUDE = re.compile(r"(?<![\w/@.])@((?:\\ |[\w./~+-])+)")
_INDEX_LINK = re.compile(r"\]\(([^()\s:#]+\.md)\)")
_DATA_IN_TEXT = re.compile(r"(?i)requirements|constraints|cmakelists|robots|licen[cs]e")


class Opened(NamedTuple):
    file: RuleFile  # named by where the text really is
    given: RuleFile | None  # as it was asked for; None for one that another includes
    front: FrontMatter
    globs: tuple[str, ...]


class Unread(NamedTuple):
    name: str
    reason: str
    given: bool


def open_files(files: Iterable[RuleFile], root: Path) -> Iterator[Opened | Unread]:
    """Each real file once. Shared files go first, so a personal one cannot claim their text."""
    seen: set[Path] = set()
    ordered = sorted(files, key=lambda file: (file.personal, _is_link(root / file.name)))
    given = {real_path(root / file.name) for file in ordered if not file.personal}
    for first in ordered:
        bounds = _bounds(first, root)
        queue = deque([(first, 0)])
        while queue:
            file, hops = queue.popleft()
            path = real_path(root / file.name)
            if path in seen or (hops and path in given):
                continue
            try:
                _require_within(path, bounds, root)
                seen.add(path)
                opened = _open(file, path, root)._replace(given=None if hops else first)
            except InvalidInput as error:
                yield Unread(file.name, str(error), given=not hops)
                continue
            yield opened
            if hops < _HOPS:
                queue += ((each, hops + 1) for each in _included(opened, file, root))


def _open(file: RuleFile, path: Path, root: Path) -> Opened:
    require_storable("file's name", file.name + name_of(path, root))
    front = read_front_matter(read_text(path, MARKDOWN_BYTES))
    own = read_globs(front, file.folder, rooted=file.format == "claude-rule")
    globs = own or file.globs or folder_globs(file.folder)
    return Opened(replace(file, name=name_of(path, root)), file, front, globs)


def name_of(path: Path, root: Path) -> str:
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def real_name(name: str, root: Path) -> str:
    """Where the file's text is, once links are followed."""
    return name_of(real_path(root / name), root)


def _is_link(path: Path) -> bool:
    return real_path(path) != path


def _bounds(file: RuleFile, root: Path) -> tuple[Path, ...]:
    """A file outside the repository was named by the user, and may use its own folder."""
    if file.is_inside:
        return (root,)
    path = Path(file.name)
    return (path.parent, real_path(path).parent) if file.everywhere else (path.parent, root)


def _require_within(path: Path, bounds: tuple[Path, ...], root: Path) -> None:
    if not any(path.is_relative_to(bound) for bound in bounds):
        place = "the repository" if bounds[0] == root else bounds[0]
        raise InvalidInput(f"it leads outside {place}")
    if ".git" in path.parts:
        raise InvalidInput("it leads into git's own folder")


def _included(opened: Opened, asked: RuleFile, root: Path) -> Iterator[RuleFile]:
    file, prose = opened.file, _NOT_PROSE.sub("", opened.front.body)
    here = (root / file.name).parent
    if file.format == "claude-memory":
        # The index lists every note, so following it picks up new ones.
        index = Path(file.name).name == "MEMORY.md"
        links = (here / link for link in _INDEX_LINK.findall(prose) if index)
        yield from (replace(file, name=name_of(link, root)) for link in links if _is_file(link))
        return
    if file.format in ("markdown", "serena"):
        return
    # Cursor names files from the top of the project; a link may be read from where it stands.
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
        elif not (here / written).is_dir():  # opening it says why it cannot be read
            yield replace(file, name=name_of(real_path(here / written), root))


def _holds_prose(path: Path) -> bool:
    """An included source or data file is no set of lessons; naming it makes it an anchor."""
    suffix = path.suffix.lower()
    if suffix == ".txt":
        return not _DATA_IN_TEXT.search(path.name)
    return suffix in MARKDOWN_SUFFIXES or path.name in ("README", ".cursorrules")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:
        return False
