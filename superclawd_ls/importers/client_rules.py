"""Which rule files each assistant reads by itself."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from superclawd_ls.importers import rule_files
from superclawd_ls.importers.front_matter import read_front_matter, read_globs
from superclawd_ls.importers.includes import MARKDOWN_BYTES, OpenedFile, name_of, open_files
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.system.clients import CLIENTS, AssistantClient
from superclawd_ls.system.locations import Location, real_path
from superclawd_ls.system.text_files import read_text
from superclawd_ls.system.toml_tables import parse_toml

_CHAIN_BYTES = 32 * 1024  # the default of `project_doc_max_bytes`
_SETTINGS_BYTES = 1024 * 1024


def loaded_by(
    client: str, location: Location, directory: Path, names: Iterable[str], *, nested: bool = True
) -> set[str]:
    """Return the files among `names` that the client loads when it runs in `directory`.

    With `nested`, include those that it loads only after it touches their folder or their globs.
    """
    if client not in CLIENTS:
        return set()
    root, wanted = location.root, set(names)
    project = _Project(CLIENTS[client], location, directory, wanted if nested else set())
    paths = [
        path
        for path in project.candidates()
        if path.is_file() and (nested or not _has_globs(path, root))
    ]
    loaded = {name_of(real_path(path), root) for path in paths}
    if CLIENTS[client].rules.follows_includes and not wanted <= loaded:
        files = (rule_files.describe(path, root) for path in paths if path.name != "MEMORY.md")
        opened = open_files(files, root, follows_text_links=False)
        loaded.update(each.file.name for each in opened if isinstance(each, OpenedFile))
    return wanted & loaded


def cut_short(client: str, location: Location, directory: Path) -> dict[str, int]:
    """Return the files that the client loads only in part, each with its first line that is cut."""
    if client not in CLIENTS or not CLIENTS[client].rules.chain:
        return {}
    project = _Project(CLIENTS[client], location, directory, set())
    room, cuts = project.chain_limit(), {}
    for path in project.chain()[1:]:  # the user's own is not counted
        with suppress(OSError), path.open("rb") as file:
            loaded = file.read(room)
            room -= len(loaded)
            if file.read(1):
                cuts[name_of(real_path(path), location.root)] = loaded.count(b"\n") + 1
    return cuts


def _has_globs(path: Path, root: Path) -> bool:
    if rule_files.describe(path, root).format in ("claude-rule", "rule"):
        with suppress(InvalidInput):
            front = read_front_matter(read_text(path, MARKDOWN_BYTES))
            return bool(read_globs(front, "", rooted=False))
    return False


class _Project:
    """A checkout, as one client looks for rule files in it."""

    def __init__(
        self, client: AssistantClient, location: Location, directory: Path, names: set[str]
    ) -> None:
        self._rules = client.rules
        self._own = client.folder()
        self._location = location
        self._root = root = location.root
        self._settings_folders = (root / f".{client.program}", self._own)
        here = real_path(directory)
        self._above = [folder for folder in (here, *here.parents) if folder.is_relative_to(root)]
        parents = (parent for name in names for parent in PurePosixPath(name).parents)
        self._folders = {root, *self._above, *(root / p for p in parents if not p.is_absolute())}

    def candidates(self) -> list[Path]:
        """Return the paths that it loads, of which some may not exist."""
        rules = self._rules
        if chosen := self._chosen_names():
            return [folder / name for folder in (*self._folders, self._own) for name in chosen]
        has_preferred = any((self._root / name).is_file() for name in rules.preferred)
        paths = [
            *_matching(self._folders, *rules.nested, *(() if has_preferred else rules.fallback)),
            *_matching([self._root], *rules.at_top),
            *_matching([self._own], *rules.personal),
            *self.chain(),
        ]
        if rules.has_auto_memory:
            paths.append(rule_files.auto_memory_folder(self._location.main_folder) / "MEMORY.md")
        return paths

    def chain(self) -> list[Path]:
        """Return one path for its own folder, and for each from the top down to where it runs."""
        folders = dict.fromkeys([self._own, self._root, *reversed(self._above)])
        choices = ([folder / name for name in self._rules.chain] for folder in folders)
        return [next(filter(Path.is_file, paths), paths[-1]) for paths in choices if paths]

    def chain_limit(self) -> int:
        for path in _matching(self._settings_folders, "config.toml"):
            with suppress(InvalidInput):
                limit = parse_toml(read_text(path, _SETTINGS_BYTES)).get("project_doc_max_bytes")
                if isinstance(limit, int) and limit >= 0:
                    return min(limit, MARKDOWN_BYTES)
        return _CHAIN_BYTES

    def _chosen_names(self) -> list[str]:
        """Return the names that the client's settings give its rule files, if any."""
        keys = self._rules.names_setting
        for folder in self._settings_folders if keys else ():
            if chosen := rule_files.json_setting(folder / "settings.json", *keys):
                return list(map(str, chosen if isinstance(chosen, list) else [chosen]))
        return []


def _matching(folders: Iterable[Path], *globs: str) -> list[Path]:
    paths = (path for folder in folders for glob in globs for path in folder.glob(glob))
    return list(filter(Path.is_file, paths))
