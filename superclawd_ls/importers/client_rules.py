"""Which rule files each assistant reads by itself."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from superclawd_ls.importers import rule_files
from superclawd_ls.importers.front_matter import read_front_matter, read_globs
from superclawd_ls.importers.includes import MARKDOWN_BYTES, OpenedFile, name_of, open_files
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.folders import claude_folder, codex_folder, gemini_folder
from superclawd_ls.system.locations import Location, real_path
from superclawd_ls.system.text_files import read_text

_CLAUDE_FILES = ("CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md")
_CODEX_BYTES = 32 * 1024  # the default of its `project_doc_max_bytes`
_SETTINGS_BYTES = 1024 * 1024


def loaded_by(
    client: str, location: Location, directory: Path, names: Iterable[str], *, nested: bool = True
) -> set[str]:
    """Return the files among `names` that the client loads when it runs in `directory`.

    With `nested`, include those that it loads only after it touches their folder or their globs.
    """
    if client not in _CLIENTS:
        return set()
    root, wanted = location.root, set(names)
    finder, follows_includes = _CLIENTS[client]
    project = _Project(location, directory, wanted if nested else set())
    paths = [
        path
        for path in finder(project)
        if path.is_file() and (nested or not _has_globs(path, root))
    ]
    loaded = {name_of(real_path(path), root) for path in paths}
    if follows_includes and not wanted <= loaded:
        files = (rule_files.describe(path, root) for path in paths if path.name != "MEMORY.md")
        opened = open_files(files, root)
        loaded.update(each.file.name for each in opened if isinstance(each, OpenedFile))
    return wanted & loaded


def cut_short(client: str, location: Location, directory: Path) -> dict[str, int]:
    """Return the files that the client loads only in part, each with its first line that is cut."""
    if client != "codex":
        return {}
    room, cuts = _codex_limit(location.root), {}
    for path in _codex(_Project(location, directory, set()))[1:]:  # the user's own is not counted
        with suppress(OSError), path.open("rb") as file:
            loaded = file.read(room)
            room -= len(loaded)
            if file.read(1):
                cuts[name_of(real_path(path), location.root)] = loaded.count(b"\n") + 1
    return cuts


def _codex_limit(root: Path) -> int:
    for path in (root / ".codex" / "config.toml", codex_folder() / "config.toml"):
        if path.is_file():
            import tomllib

            with suppress(InvalidInput, tomllib.TOMLDecodeError, RecursionError):
                limit = tomllib.loads(read_text(path, _SETTINGS_BYTES)).get("project_doc_max_bytes")
                if isinstance(limit, int) and limit >= 0:
                    return min(limit, MARKDOWN_BYTES)
    return _CODEX_BYTES


def _has_globs(path: Path, root: Path) -> bool:
    if rule_files.describe(path, root).format in ("claude-rule", "rule"):
        with suppress(InvalidInput):
            front = read_front_matter(read_text(path, MARKDOWN_BYTES))
            return bool(read_globs(front, "", rooted=False))
    return False


class _Project:
    def __init__(self, location: Location, directory: Path, names: set[str]) -> None:
        self.location = location
        self.root = root = location.root
        here = real_path(directory)
        self.above = [folder for folder in (here, *here.parents) if folder.is_relative_to(root)]
        parents = (parent for name in names for parent in PurePosixPath(name).parents)
        # Most clients read a nested file once they touch something in its folder.
        self.folders = {root, *self.above, *(root / p for p in parents if not p.is_absolute())}

    def in_each_folder(self, *names: str) -> list[Path]:
        return [folder / name for folder in self.folders for name in names]

    def matching(self, pattern: str) -> list[Path]:
        return [path for folder in self.folders for path in folder.glob(pattern)]


def _claude(project: _Project) -> list[Path]:
    own = claude_folder()
    has_its_own = any((project.root / name).is_file() for name in _CLAUDE_FILES[:2])
    return [
        *project.in_each_folder(*_CLAUDE_FILES),
        *([] if has_its_own else project.in_each_folder("AGENTS.md")),
        *project.matching(".claude/rules/**/*.md"),
        *project.matching(".claude/agent-memory*/*/MEMORY.md"),
        *own.glob("rules/**/*.md"),
        own / "CLAUDE.md",
        rule_files.auto_memory_folder(project.location.main_folder) / "MEMORY.md",
    ]


def _codex(project: _Project) -> list[Path]:
    """Return one file for each folder from the repository's root down to the working directory."""
    folders = dict.fromkeys([codex_folder(), project.root, *reversed(project.above)])
    overrides = (folder / "AGENTS.override.md" for folder in folders)
    return [path if path.is_file() else path.with_name("AGENTS.md") for path in overrides]


def _gemini(project: _Project) -> list[Path]:
    own = gemini_folder()
    settings = (folder / "settings.json" for folder in (project.root / ".gemini", own))
    values = (rule_files.json_setting(path, "context", "fileName") for path in settings)
    chosen = next(filter(None, values), None)
    names = [
        str(name) for name in (chosen if isinstance(chosen, list) else [chosen or "GEMINI.md"])
    ]
    return [*project.in_each_folder(*names), *(own / name for name in names)]


def _cursor(project: _Project) -> list[Path]:
    return [
        *project.in_each_folder("AGENTS.md"),
        *project.matching(".cursor/rules/**/*.mdc"),
        project.root / ".cursorrules",
    ]


def _copilot(project: _Project) -> list[Path]:
    return [
        *project.root.glob(".github/instructions/**/*.instructions.md"),
        project.root / ".github/copilot-instructions.md",
        project.root / "AGENTS.md",
    ]


# How to find each client's files, and whether it follows `@path`.
_CLIENTS: dict[str, tuple[Callable[[_Project], list[Path]], bool]] = {
    "claude": (_claude, True),
    "codex": (_codex, False),
    "gemini": (_gemini, True),
    "cursor": (_cursor, False),
    "copilot": (_copilot, False),
}
