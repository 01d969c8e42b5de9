"""Reading and changing settings. No store is opened, so a bad setting can always be put right."""

import os
from pathlib import Path

from msgspec import Struct

from superclawd_ls.model.actor import Actor, require_person
from superclawd_ls.model.settings import DEFAULT_MODEL
from superclawd_ls.search.model_sources import is_folder
from superclawd_ls.service.core.identity import identify
from superclawd_ls.service.core.nesting import find_location
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.system import folders, settings_file
from superclawd_ls.system.settings_file import SettingSource, Value


class Setting(Struct, frozen=True):
    key: str
    value: Value
    source: SettingSource


class Configuration(Struct, frozen=True):
    settings: dict[str, Value]
    sources: dict[str, SettingSource]
    path: str


class Profiles(Struct, frozen=True):
    profile: str
    profiles: list[str]


def configuration(runtime: Runtime, directory: Path) -> Configuration:
    choices = runtime.settings_file.choices(_repository_id(runtime, directory))
    return Configuration(
        {key: choice.value for key, choice in choices.items()},
        {key: choice.source for key, choice in choices.items()},
        str(runtime.settings_file.path),
    )


def get_setting(runtime: Runtime, directory: Path, key: str) -> Setting:
    key = settings_file.require_key(key)
    choices = runtime.settings_file.choices(_repository_id(runtime, directory), [key])
    return Setting(key, *choices[key])


def set_setting(
    runtime: Runtime, directory: Path, actor: Actor, key: str, raw: object, *, for_repository: bool
) -> Setting:
    """Set a key, or with None reset it, and return the value that is now in force."""
    require_person(actor, "change a setting")
    key = settings_file.require_key(key)
    value = None if raw is None else settings_file.parse(key, raw, key)
    if key == "model" and isinstance(value, str) and value != DEFAULT_MODEL and is_folder(value):
        value = str(Path(value).expanduser().absolute())  # servers start in other folders
    repository = _repository_id(runtime, directory) if for_repository else None
    runtime.settings_file.write(key, value, repository)
    setting = get_setting(runtime, directory, key)
    if value is not None and setting.value != value:
        variable = f"SUPERCLAWD_{key.upper()}"
        winner = variable if os.environ.get(variable) else "this repository's own setting"
        runtime.warn(f"Saved, but {winner} overrides it here.")
    return setting


def profiles(runtime: Runtime, directory: Path) -> Profiles:
    current = str(get_setting(runtime, directory, "profile").value)
    return Profiles(current, sorted({current, *folders.profile_names(runtime.home)}))


def switch_profile(
    runtime: Runtime, directory: Path, actor: Actor, name: str, *, for_repository: bool
) -> Profiles:
    """Use another profile, creating an empty one if it does not exist."""
    require_person(actor, "switch the profile")
    runtime.profile(name)
    set_setting(runtime, directory, actor, "profile", name, for_repository=for_repository)
    return profiles(runtime, directory)


def _repository_id(runtime: Runtime, directory: Path) -> str:
    return identify(runtime, find_location(runtime, directory)).repository.id
