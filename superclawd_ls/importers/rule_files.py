"""Finds rule files, and infers from each path its format, its owner and where it applies."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from superclawd_ls.importers.decision_records import is_decision_record
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.rules import Format, RuleFile
from superclawd_ls.system import git
from superclawd_ls.system.clients import CLAUDE, CODEX, GEMINI
from superclawd_ls.system.folders import shown_name
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.text_files import read_text

MARKDOWN_SUFFIXES = (".md", ".mdc", ".mdx", ".markdown")
RULE_DOTFILES = (".cursorrules", ".clinerules", ".roorules", ".windsurfrules")
TOOL_FOLDERS = (
    *(".amazonq", ".claude", ".cline", ".clinerules", ".continue", ".cursor", ".gemini"),
    *(".github", ".junie", ".kiro", ".roo", ".serena", ".windsurf"),
)

_PLACES: tuple[tuple[Format, re.Pattern[str]], ...] = tuple(
    (form, re.compile(rf"\A(?:(?P<folder>.{{0,1024}}?)/)??(?:{place})", re.IGNORECASE))  # type: ignore[misc]
    for form, place in (
        ("claude-rule", r"\.claude/rules/.+\.md"),
        ("claude-memory", r"\.claude/agent-memory(?:-local)?/(?P<agent>[^/]+)/.+\.md"),
        ("rule", r"\.cursor/rules/.+\.mdc?"),
        ("rule", r"\.github/instructions/.+\.instructions\.md"),
        ("serena", r"\.serena/memories/.+\.md"),
        ("rule", r"\.(?:cursor|cline|roo|windsurf)rules|\.github/copilot-instructions\.md"),
        ("rule", r"\.(?:amazonq|cline|continue|windsurf)/rules/.+\.md|\.kiro/steering/.+\.md"),
        ("rule", r"\.clinerules/(?!workflows/|hooks/|skills/).+\.(?:md|txt)"),
        ("rule", r"\.roo/rules(?:-[\w-]+)?/.+\.(?:md|txt)"),
        ("rule", r"\.junie/guidelines\.md|memory-bank/.+\.md"),
        (
            "instructions",
            r"(?:\.(?:claude|codex|gemini|junie)/)?"
            r"(?-i:AGENTS|CLAUDE|GEMINI)(?:\.local|\.override)?\.md",
        ),
        ("instructions", r"\A(?:agents|claude)(?:\.local)?\.md"),
    )
)
_PERSONAL = re.compile(r"(?i)\.local\.mdc?$|(?:^|/)\.claude/agent-memory-local/")
_VENDORED = re.compile(
    r"(?:^|/)(?:node_modules|vendor|third[_-]party|site-packages|\.venv|\.claude/worktrees)/"
)
# Within a tool's folder. Its plans, skills, plugins, commands and logs are not lessons.
_RULES_AND_MEMORIES = re.compile(
    r"(?i)(?:(?:AGENTS|CLAUDE|GEMINI)(?:\.local|\.override)?|copilot-instructions|guidelines)\.md"
    r"|memory\.jsonl?|(?:rules(?:-[\w-]+)?|steering|instructions)/.+"
    r"|(?:memory|memories|agent-memory(?:-local)?|projects/[^/]+/memory)/.+"
)
_CONTRIBUTING = re.compile(r"(?i)(?:\.github/|docs/)?contributing\.md")
_PATH_AS_NAME = re.compile(r"(?:[A-Za-z]-)?-[A-Za-z0-9-]+")
_SERENA_BOILERPLATE = ".serena/memories/memory_maintenance.md"
_SETTINGS_BYTES = 4 * 1024 * 1024


def describe(path: Path, root: Path) -> RuleFile:
    """Classify a Markdown file by its path. A symlink is classified by its own name."""
    path = real_path(path.parent) / path.name
    if own := _describe_user_file(path):
        return own
    if path.is_relative_to(root):
        return describe_name(path.relative_to(root).as_posix())
    return describe_name(path.as_posix(), about_its_folder=False)


def describe_name(name: str, *, about_its_folder: bool = True) -> RuleFile:
    personal = bool(_PERSONAL.search(name))
    for form, place in _PLACES:
        if found := place.fullmatch(name):
            folder = (about_its_folder and found["folder"]) or ""
            agent = found.groupdict().get("agent")
            return RuleFile(name=name, format=form, folder=folder, personal=personal, agent=agent)
    return RuleFile(name=name, personal=personal)


def find_in_repository(root: Path, listed: Iterable[str]) -> list[RuleFile]:
    """Return the repository's rule files, including those that git ignores.

    `listed` holds the files that git does not ignore.
    """
    names = {*listed, *_ignored(root), *(entry.name for entry in root.iterdir())}
    for name in [name for name in names if _is_tool_folder(name)]:
        names.update(f"{name}/{inner}" for inner in _walk_inside(root / name, root))
    likely = (name for name in names if name.lower().endswith((".md", ".mdc", ".txt", "rules")))
    wanted = (
        name
        for name in likely
        if not _VENDORED.search(name) and not name.endswith(_SERENA_BOILERPLATE)
    )
    found = (describe_name(name) for name in sorted(wanted, key=lambda n: (n.count("/"), n)))
    return [file for file in found if file.format != "markdown" and _belongs(file.name, root)]


def find_documents(listed: Iterable[str]) -> list[str]:
    """Return the guides for contributors and the decision records, which are only offered."""
    found = (name for name in listed if _CONTRIBUTING.fullmatch(name) or is_decision_record(name))
    return sorted(name for name in found if not _VENDORED.search(name))


def find_in_home(main_folder: Path) -> list[RuleFile]:
    """Return the user's own rule files, and Claude Code's notes on this repository."""
    claude = CLAUDE.folder()
    paths = [*_user_instructions(), *auto_memory_folder(main_folder).glob("**/*.md")]
    for folder in (claude / "rules", claude / "agent-memory", _serena_folder()):
        paths += sorted(folder.glob("**/*.md"))
    found = (real_path(path.parent) / path.name for path in paths if path.is_file())
    return [_describe_user_file(path) or as_auto_memory(path.as_posix()) for path in found]


def as_auto_memory(name: str) -> RuleFile:
    return RuleFile(name=name, format="claude-memory")


def auto_memory_folder(main_folder: Path) -> Path:
    moved = json_setting(CLAUDE.folder() / "settings.json", "autoMemoryDirectory")
    if isinstance(moved, str) and moved:
        return Path(moved).expanduser()
    return project_folder(CLAUDE.folder() / "projects", main_folder) / "memory"


def project_folder(projects: Path, main_folder: Path) -> Path:
    """Return Claude Code's folder for a project, which it names after the project's path."""
    project = re.sub(r"[^A-Za-z0-9]", "-", str(main_folder))
    if len(project) > 200:  # a longer name is cut, and ends in a hash
        cut = list(projects.glob(f"{project[:200]}*"))
        project = cut[0].name if len(cut) == 1 else project[:200]
    return projects / project


def project_around(path: Path) -> Path | None:
    """Return the Claude Code project folder that holds `path`, or a copy with the same name."""
    projects = CLAUDE.folder() / "projects"
    for folder in path.parents:
        is_copy = _PATH_AS_NAME.fullmatch(folder.name) and (folder / "memory").is_dir()
        if is_copy or folder.parent == projects:
            return folder
    return None


def is_tool_clutter(folder: Path, name: str) -> bool:
    """Whether a file under `folder` is in a tool's folder there, and is no rule or memory."""
    homes, parts = (CLAUDE.folder(), CODEX.folder(), GEMINI.folder()), name.split("/")
    for depth in range(len(parts)):
        around = folder.joinpath(*parts[:depth])
        if around.name == ".clinerules":
            return describe_name("/".join([around.name, *parts[depth:]])).format == "markdown"
        if around.name in (*TOOL_FOLDERS, ".codex") or around in homes:
            return not _RULES_AND_MEMORIES.fullmatch("/".join(parts[depth:]))
    return False


def source_name(name: str, *, is_users_own: bool = False) -> str:
    """Return what a memory calls its file. Memories may be shared, so it holds no local path."""
    return shown_name(name) if is_users_own or not Path(name).is_absolute() else Path(name).name


def walk(folder: Path) -> Iterator[str]:
    """Yield the files below a folder, skipping hidden and vendored folders."""
    for parent, folders, names in os.walk(folder):
        inside = Path(parent).relative_to(folder)
        folders[:] = sorted(
            name
            for name in folders
            if (name[0] != "." or name in TOOL_FOLDERS)
            and not _VENDORED.search(f"{name}/")
            and not Path(parent, name, ".git").exists()
        )
        yield from ((inside / name).as_posix() for name in sorted(names))


def _belongs(name: str, root: Path) -> bool:
    """Whether a file is this repository's, and not a nested repository's or the user's own."""
    folders = Path(name).parents[:-1]
    is_nested = any((root / folder / ".git").exists() for folder in folders)
    return not is_nested and not _describe_user_file(root / name)


def _user_instructions() -> list[Path]:
    return [
        CLAUDE.folder() / "CLAUDE.md",
        CODEX.folder() / "AGENTS.md",
        CODEX.folder() / "AGENTS.override.md",
        GEMINI.folder() / "GEMINI.md",
    ]


def _serena_folder() -> Path:
    return real_path(Path.home() / ".serena" / "memories" / "global")


def _describe_user_file(path: Path) -> RuleFile | None:
    claude, name = CLAUDE.folder(), path.as_posix()
    if path.is_relative_to(claude / "projects"):
        return as_auto_memory(name)
    form: Format
    if path in _user_instructions():
        form = "instructions"
    elif path.is_relative_to(real_path(claude / "rules")):
        form = "claude-rule"
    elif path.is_relative_to(claude / "agent-memory"):
        form = "claude-memory"
    elif path.is_relative_to(_serena_folder()):
        form = "serena"
    else:
        return None
    return RuleFile(name=name, format=form, personal=True, everywhere=True)


def _ignored(root: Path) -> list[str]:
    """Return the ignored files, and the ignored folders without their contents."""
    options = ("-z", "--others", "--ignored", "--exclude-standard", "--directory")
    try:
        return [name.rstrip("/") for name in git.read(root, "ls-files", *options).split("\0")]
    except git.NoRepository:
        return []


def _is_tool_folder(name: str) -> bool:
    return any(folder in name for folder in TOOL_FOLDERS) and any(
        part in TOOL_FOLDERS for part in name.split("/")[-2:]
    )


def _walk_inside(folder: Path, root: Path) -> Iterable[str]:
    return walk(folder) if real_path(folder).is_relative_to(root) else ()


def json_setting(path: Path, *keys: str) -> object:
    """Return a value from another tool's settings, or None if it is unset or unreadable."""
    try:
        value = json.loads(read_text(path, _SETTINGS_BYTES))
    except (InvalidInput, ValueError, RecursionError):
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
