"""Reads and writes settings.toml.

The environment overrides a repository's table, which overrides the top-level settings.
"""

import os
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Literal, NamedTuple, get_args, get_origin, get_type_hints

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.file_syntax import BOOLEANS
from superclawd_ls.model.settings import CAUTIOUS, Settings
from superclawd_ls.system import folders
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.text_files import read_text
from superclawd_ls.system.toml_tables import parse_toml

Value = str | bool
SettingSource = Literal["default", "settings", "repository", "environment"]

_TYPES = get_type_hints(Settings)
_REPOSITORIES = "repositories"
_PREFIX = "SUPERCLAWD_"
_SHORTEST_TYPO = 6  # so that SUPERCLAWD_HOME and SUPERCLAWD_LOG start no search for typos
_JOINERS = str.maketrans("", "", "\u200c\u200d")  # unprintable alone, but part of names and emoji


class Choice(NamedTuple):
    value: Value
    source: SettingSource


class SettingsFile:
    def __init__(self, home: Path) -> None:
        self.path = home / "settings.toml"
        self._cached: tuple[str, dict[str, Any]] = ("", {})

    def stamp(self) -> str:
        """Return a value that changes whenever the file does."""
        return stamp_of_files(self.path.parent, [self.path.name])

    def load(self, repository: str, environment: Mapping[str, str] = os.environ) -> Settings:
        choices = self.choices(repository, environment=environment)
        chosen: dict[str, Any] = {key: choice.value for key, choice in choices.items()}
        return Settings(**chosen)

    def choices(
        self,
        repository: str,
        keys: Collection[str] = _TYPES,
        environment: Mapping[str, str] = os.environ,
    ) -> dict[str, Choice]:
        """Return each setting's value in a repository, and where that value comes from."""
        table = self._table()
        layers: dict[SettingSource, Mapping[str, object]] = {
            "settings": table,
            "repository": table.get(_REPOSITORIES, {}).get(repository, {}),
        }
        defaults = Settings()
        choices = {key: Choice(getattr(defaults, key), "default") for key in keys}
        for source, layer in layers.items():
            for key in layer.keys() & keys:
                choices[key] = Choice(parse(key, layer[key], f"{key} in {self.path}"), source)
        for key in keys:
            variable = _PREFIX + key.upper()
            if raw := environment.get(variable):
                choices[key] = Choice(parse(key, raw, variable), "environment")
        for key in _mistyped([*layers.values()], environment) & set(keys):
            choices[key] = Choice(CAUTIOUS[key], "default")
        return choices

    def of_repository(self, repository: str) -> dict[str, Value]:
        """Return what is set for this repository alone."""
        return dict(self._table().get(_REPOSITORIES, {}).get(repository, {}))

    def unknown_keys(self) -> list[str]:
        """Return keys that are typos or from a newer release. They are ignored, never removed."""
        table = self._table()
        tables = [table, *table.get(_REPOSITORIES, {}).values()]
        return sorted({key for each in tables for key in each} - {*_TYPES, _REPOSITORIES})

    def write(self, key: str, value: Value | None, repository: str | None) -> None:
        """Set a key, or with None remove it, keeping the user's comments and layout."""
        import tomlkit

        self._table()  # raises if the file is malformed
        document = tomlkit.parse(read_text(self.path) if self.path.exists() else "")
        table: Any = document
        if repository is not None:
            tables = document.setdefault(_REPOSITORIES, tomlkit.table(is_super_table=True))
            table = tables.setdefault(repository, tomlkit.table())
        if value is None:
            table.pop(key, None)
        else:
            table[key] = value
        folders.replace_file(self.path, tomlkit.dumps(document).encode())

    def _table(self) -> dict[str, Any]:
        stamp = self.stamp()
        if stamp != self._cached[0]:
            self._cached = (stamp, self._read() if stamp else {})
        return self._cached[1]

    def _read(self) -> dict[str, Any]:
        text = read_text(self.path)
        try:
            table = parse_toml(text)
        except InvalidInput as error:
            raise InvalidInput(f"{self.path} is not valid TOML: {error}") from None
        tables = table.get(_REPOSITORIES, {})
        if not (isinstance(tables, dict) and all(isinstance(t, dict) for t in tables.values())):
            raise InvalidInput(f"{self.path}: {_REPOSITORIES} must hold one table per repository")
        return table


def _mistyped(tables: list[Mapping[str, object]], environment: Mapping[str, str]) -> set[str]:
    """Return the limits on sharing that an unknown key or variable may have been meant to set."""
    names = [name.removeprefix(_PREFIX).lower() for name in environment if name.startswith(_PREFIX)]
    names += [key for table in tables for key in table if key != _REPOSITORIES]
    unknown = [name for name in names if name not in _TYPES and len(name) >= _SHORTEST_TYPO]
    for table in tables:  # a setting may be under an unknown [heading]
        for key, value in table.items():
            if key != _REPOSITORIES and isinstance(value, dict):
                unknown += _keys_within(value)
    if not unknown:
        return set()
    from difflib import get_close_matches

    return {key for name in unknown for key in get_close_matches(name.lower(), CAUTIOUS, 1, 0.7)}


def _keys_within(table: Mapping[str, object]) -> list[str]:
    inner = (_keys_within(value) for value in table.values() if isinstance(value, dict))
    return [*table, *(key for keys in inner for key in keys)]


def require_key(key: str) -> str:
    """Return a setting's canonical name, given one that may have dashes or capitals."""
    name = key.lower().replace("-", "_")
    if name not in _TYPES:
        raise InvalidInput(f"there is no setting {key!r}; the settings are {', '.join(_TYPES)}")
    return name


def parse(key: str, raw: object, where: str) -> Value:
    kind = _TYPES[key]
    if kind is bool:
        if (word := str(raw).strip().lower()) not in BOOLEANS:
            raise InvalidInput(
                f"{where} must be true, false, yes, no, on, off, 1 or 0, not {raw!r}"
            )
        return BOOLEANS[word]
    if not isinstance(raw, str) or not raw.translate(_JOINERS).isprintable():
        raise InvalidInput(f"{where} must be one line of text, not {raw!r}")
    if get_origin(kind) is Literal and raw not in get_args(kind):
        raise InvalidInput(f"{where} must be {' or '.join(get_args(kind))}, not {raw!r}")
    if key == "profile":
        raw = unicodedata.normalize("NFC", raw)  # macOS may give "ü" as "u" and an accent
        folders.require_profile_name(raw)
    return raw
