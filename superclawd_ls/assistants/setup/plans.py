"""Plans all the changes to a client's settings files, and then applies them."""

import difflib
import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct

from superclawd_ls.assistants.setup import toml_edits
from superclawd_ls.assistants.setup.entries import VERSION
from superclawd_ls.assistants.setup.installation import NAME, Installation, SettingsToAdd
from superclawd_ls.assistants.setup.jsonc import JsonDocument
from superclawd_ls.model.errors import Conflict, InvalidInput
from superclawd_ls.system import folders
from superclawd_ls.system.logs import best_effort

_TOML_SECTION = "mcp_servers"


class Receipt(Struct, frozen=True):
    """A file's state before our first change, so that removal takes away only what we added."""

    had_folder: bool = True
    had_file: bool = False
    blank: str | None = None  # the file's text, if it held no setting
    containers: tuple[tuple[str, ...], ...] = ()


class FileEdit(NamedTuple):
    path: Path
    before: str | None  # None for no file
    after: str | None
    receipt: Receipt

    def diff(self) -> str:
        """Return the changed lines only, as the lines around them may hold the user's API keys."""
        before, after = ((text or "").splitlines() for text in (self.before, self.after))
        lines = list(difflib.unified_diff(before, after, n=0, lineterm=""))[2:]
        return "\n".join(line for line in lines if not line.startswith("@@"))


class Plan(NamedTuple):
    changes: list[FileEdit]
    home: Path
    is_removal: bool

    def apply(self) -> None:
        for change in self.changes:
            if read_settings(change.path) != change.before:
                raise Conflict(f"{change.path} changed just now; run the command again")
        receipts = _receipts(self.home)
        for change in self.changes:
            _write(change)
            receipts[str(change.path)] = change.receipt
            if self.is_removal:
                del receipts[str(change.path)]
            folders.replace_file(_receipts_file(self.home), msgspec.json.encode(receipts))


def plan(
    client: str,
    project: Path | None,
    home: Path,
    *,
    approve: bool | None,
    remove: bool = False,
    wider: bool = False,
) -> Plan:
    """Return the edits that set a client up, or with `remove` undo that.

    `project` is None for the user's own settings. `approve` is None to leave approvals as they are.
    `wider` also makes the adapter's `wider_change`.
    """
    receipts, changes = _receipts(home), []
    for file in Installation(client, project, approve).files():
        before = read_settings(file.path)
        try:
            receipt = receipts.get(str(file.path))
            if remove:
                receipt = receipt or Receipt()
                after = _without_ours(file, before, receipt)
            else:
                receipt = receipt or _receipt_for(file, before)
                after = _with_ours(file, before or "", approve, wider)
        except (json.JSONDecodeError, InvalidInput) as error:
            raise InvalidInput(f"{file.path}: {error}. Nothing was changed") from None
        except RecursionError:
            raise InvalidInput(f"{file.path} is nested too deeply. Nothing was changed") from None
        if after != before:
            changes.append(FileEdit(file.path, before, after, receipt))
    return Plan(changes, home, remove)


def is_set_up(client: str, project: Path | None, home: Path) -> bool:
    with best_effort(f"read the settings of {client}", InvalidInput, OSError):
        return bool(plan(client, project, home, approve=None, remove=True).changes)
    return False


def _with_ours(file: SettingsToAdd, text: str, approve: bool | None, wider: bool) -> str:
    if file.script:
        if text and not _is_ours(text, file.script):
            raise InvalidInput("superclawd did not write this file, so move it away first")
        return file.script
    if file.toml:
        text = toml_edits.with_table(text, _TOML_SECTION, NAME, file.toml.server)
        return toml_edits.with_defaults(text, file.toml.defaults if wider else {})
    document = JsonDocument(text)
    for entry in (*file.entries, *(file.approvals if approve else ())):
        entry.add_to(document)
    for entry in file.approvals if approve is False else ():
        entry.remove_from(document)
    return document.text


def _without_ours(file: SettingsToAdd, text: str | None, receipt: Receipt) -> str | None:
    if text is None:
        return None
    if file.script:
        return None if _is_ours(text, file.script) else text
    if file.toml:
        rest = toml_edits.without_table(toml_edits.without_defaults(text), _TOML_SECTION, NAME)
        return rest if rest or rest == text or receipt.had_file else None
    document = JsonDocument(text)
    untouched = document.text
    for entry in (*file.entries, *file.approvals):
        entry.remove_from(document)
    if document.text == untouched:
        return text
    added = set(_containers(file)) - set(receipt.containers)
    for keys in sorted(added, key=len, reverse=True):
        if document.get(keys) in ({}, []) and not document.has_comments(keys):
            document.delete(keys)
    if VERSION in added and tuple(document.get(())) == VERSION:
        document.delete(VERSION)
    if receipt.blank is not None and document.text == JsonDocument(receipt.blank).text:
        return receipt.blank
    return document.text if receipt.had_file or document.text.strip() != "{}" else None


def _is_ours(text: str, script: str) -> bool:
    return text.startswith(script.partition("\n")[0])


def _receipt_for(file: SettingsToAdd, text: str | None) -> Receipt:
    if text is None or file.toml or file.script:
        return Receipt(file.path.parent.is_dir(), had_file=text is not None)
    document = JsonDocument(text)
    containers = tuple(keys for keys in _containers(file) if document.has(keys))
    return Receipt(True, True, text if document.text != text else None, containers)


def _containers(file: SettingsToAdd) -> list[tuple[str, ...]]:
    places = (entry.container for entry in (*file.entries, *file.approvals))
    return sorted({keys[: depth + 1] for keys in places for depth in range(len(keys))})


def read_settings(path: Path) -> str | None:
    if path.exists() and not path.is_file():
        raise InvalidInput(f"{path} is not a file. Nothing was changed")
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return None
    except UnicodeDecodeError:
        raise InvalidInput(f"{path} is not in UTF-8. Nothing was changed") from None


def _write(change: FileEdit) -> None:
    if change.after is not None:
        change.path.parent.mkdir(parents=True, exist_ok=True)
        folders.replace_file(change.path, change.after.encode())
        return
    change.path.resolve().unlink()
    if not change.receipt.had_folder:
        with suppress(OSError):  # the client has put something there since
            change.path.parent.rmdir()


def _receipts_file(home: Path) -> Path:
    return home / "setup-receipts.json"


def _receipts(home: Path) -> dict[str, Receipt]:
    if (path := _receipts_file(home)).exists():
        with best_effort("read the setup receipts", OSError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=dict[str, Receipt])
    return {}
