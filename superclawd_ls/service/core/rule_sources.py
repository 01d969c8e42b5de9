"""Queries about imported rule files: which there are, what git makes of them, who loads them."""

import os
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.code import globs
from superclawd_ls.model.record import Record, digest
from superclawd_ls.model.rules import FollowedFile, Rule
from superclawd_ls.presentation.wording import printable
from superclawd_ls.service.core.session import Session
from superclawd_ls.system import git
from superclawd_ls.system.file_stamps import stamp_of_files
from superclawd_ls.system.folders import shown_name
from superclawd_ls.system.logs import best_effort

EVERYWHERE = ""


class RuleLine(NamedTuple):
    memory: int  # its key
    path: str
    line: int


def followed_files(session: Session) -> list[FollowedFile]:
    """Return the imported files of this repository, and the user's own."""
    return session.store.rules.files(_owners(session))


def rule_lines(session: Session, path: str | None = None) -> list[RuleLine]:
    """Return where this checkout's rule files, or one of them, have their lessons."""
    branches, here = session.store.branches, session.checkout_key
    lines: list[RuleLine] = []
    for file in followed_files(session):
        if path in (None, file.name) and not Path(file.name).is_absolute():
            shifted = branches.shifted_rules(file.key, here)
            absent = branches.absent_rules(file.key)[here]
            lines += (
                RuleLine(rule.memory, file.name, shifted.get(rule.memory, rule.line) or 1)
                for rule in session.store.rules.of_file(file)
                if rule.present and rule.memory and rule.memory not in absent
            )
    return lines


def guard_problems(session: Session) -> list[str]:
    """Return what is wrong with the guards in this checkout's rule files, as last read."""
    versions = (f.sightings.get(checkout_of(session, f.name)) for f in followed_files(session))
    return [problem for seen in versions if seen for problem in seen.guard_problems or ()]


def notice_tracking(session: Session) -> bool:
    """Record which imported files git now tracks, and return whether there were any.

    The lessons of a tracked file are not synced.
    """
    untracked = [file.name for file in followed_files(session) if not file.tracked]
    if added_since := tracked_among(session, untracked):
        with session.store.write():
            for file in followed_files(session):  # again, as they may have changed while git ran
                if file.name in added_since:
                    session.store.rules.put_file(replace(file, tracked=True))
    return bool(added_since)


def already_loaded(
    session: Session, client: str, directory: Path | None = None, *, nested: bool = True
) -> set[int]:
    """Return the keys of memories whose files a client running in `directory` loads by itself."""
    verbatim = session.store.rules.verbatim_memories(_owners(session))
    if not verbatim:
        return set()
    from superclawd_ls.importers.client_rules import cut_short, loaded_by

    names = {name for name, _ in verbatim}
    here = directory or session.location.root
    loaded = loaded_by(client, session.location, here, names, nested=nested)
    cuts = cut_short(client, session.location, here)
    keys = {key for name, key in verbatim if name in loaded and name not in cuts}
    for file in (each for each in followed_files(session) if cuts and each.name in cuts):
        rules = session.store.rules.of_file(file)
        starts = [(r.line or 0, r.memory) for r in rules if r.present and r.memory is not None]
        # The last rule that starts before the cut may end after it.
        whole = sorted(start for start in starts if start[0] <= cuts[file.name])[:-1]
        keys |= {key for _, key in whole} & {key for name, key in verbatim if name == file.name}
    return keys


def belongs_to_person(stored: Record, rule: Rule) -> bool:
    """Whether a person wrote, locked or reworded the memory, so its file may not change it."""
    return not rule.owned or stored.locked or digest(stored.text) != rule.digest


def has_derived_title(record: Record, rules: Sequence[Rule]) -> bool:
    """Whether the memory of these rules has a title that was made from its words, not chosen."""
    if any(digest(record.title or "") == rule.title for rule in rules):
        return True
    from superclawd_ls.importers.titles import title_of_text

    return bool(rules) and record.title == title_of_text(record.text)


def with_title_following(session: Session, old: Record, reworded: Record) -> Record:
    """Return a reworded rule with a title from its new text, unless a person chose the title."""
    rules = [rule for _, rule in session.store.rules.of_memory(old.key)]
    if not old.title or reworded.title != old.title or not has_derived_title(old, rules):
        return reworded
    from superclawd_ls.importers.titles import title_of_text

    return replace(reworded, title=title_of_text(reworded.text) or None)


def old_rule_notice(session: Session, record: Record) -> str | None:
    """Say which of this checkout's rule files still have a memory that was reworded or retired."""
    rules, places = session.store.rules, []
    for key, rule in rules.of_memory(record.key):
        is_outdated = record.state == "retired" or rule.digest != digest(record.text)
        if rule.present and is_outdated and not (file := rules.file(key)).restored:
            absent = session.store.branches.absent_rules(key)[checkout_of(session, file.name)]
            if record.key not in absent and stamp_of(session, file):
                places.append(printable(shown_name(file.name)))
    if not places:
        return None
    command, verb = ("retire", "removes") if record.state == "retired" else ("edit", "changes")
    return (
        f"{' and '.join(places)} still {'has' if len(places) == 1 else 'have'} the old rule. "
        f"`superclawd {command} {record.id} --write` {verb} it there."
    )


def tracked_among(session: Session, names: Iterable[str]) -> set[str]:
    inside = {name for name in names if not Path(name).is_absolute()}
    if not inside or session.location.git_dir is None or not git.is_installed():
        return set()
    return inside.intersection(git.read(session.location.root, "ls-files", "-z").split("\0"))


def ignored_among(session: Session, names: Iterable[str]) -> set[str]:
    """Return the files that git ignores and does not track, which we treat as personal.

    The names must be real paths: one that passes through a symlink fails the whole command.
    """
    inside = sorted(name for name in names if not Path(name).is_absolute())
    if not inside or session.location.git_dir is None:
        return set()
    if not git.is_installed():
        return set(inside)  # any of them may be personal
    listed = b"\0".join(os.fsencode(f"./{name}") for name in inside)
    # Without --no-index, a file in a submodule would fail the whole command.
    asked = ("check-ignore", "--no-index", "-z", "--stdin")
    answer = git.find(session.location.root, *asked, stdin=listed) or ""
    matched = {name.removeprefix("./") for name in answer.split("\0") if name}
    return matched - tracked_among(session, matched)


def without_accidental_globs(
    session: Session, path: str, matching: list[tuple[int, str]]
) -> list[tuple[int, str]]:
    """Return the (memory key, glob) pairs, less those of rules that do not mean an ignored `path`.

    `**/*.ts` does not mean a build's output, but `dist/**` and `.env*` mean what they name.
    """
    names = ((key, glob.partition(globs.EXCEPT)[0].rpartition("/")[2]) for key, glob in matching)
    wide = {key for key, name in names if name.startswith("*")}
    rules = {key for key in wide if session.store.rules.of_memory(key)}
    with best_effort("ask git whether a file is ignored", git.GitError):
        if rules and git.is_installed() and ignored_among(session, [path]):
            files = session.checkout.files()
            has_others = cache(lambda glob: any(globs.matches(glob, each) for each in files))
            return [
                (key, glob) for key, glob in matching if not (key in rules and has_others(glob))
            ]
    return matching


def _owners(session: Session) -> list[str]:
    repository = session.repository.id
    return [EVERYWHERE, *session.runtime.registry.merged_into(repository), repository]


def checkout_of(session: Session, name: str) -> str:
    """Return a key for this checkout, or "" for a file outside it, which all checkouts share."""
    root = session.location.root
    return session.checkout_key if (root / name).is_relative_to(root) else ""


def stamp_of(session: Session, file: FollowedFile) -> str:
    """Return a value that changes when the file, or the symlink it was imported by, changes."""
    names = [file.name, file.given.name if file.given else file.name]
    return stamp_of_files(session.location.root, names)
