"""Carries a memory's link to its rule file through export and import.

The link keeps a restored lesson from syncing if git tracks its file. An export never causes a file
to be read: that starts again when a person imports the file.
"""

import re

from msgspec.structs import replace

from superclawd_ls.model.record import Record, field_values
from superclawd_ls.model.rules import LEFT_FILE, FollowedFile, Rule, RuleOrigin
from superclawd_ls.service.core.fingerprints import recognise
from superclawd_ls.service.core.session import Session
from superclawd_ls.system.folders import shown_name


def origins_of(session: Session, record: Record) -> tuple[RuleOrigin, ...]:
    rules = session.store.rules
    links = [(rules.file(key), rule) for key, rule in rules.of_memory(record.key)]
    repository = session.runtime.registry.repository(record.repo) if links and record.repo else None
    if repository is None:
        return ()
    if is_absent_rule(session, record):  # it is exported as retired, and returns with its rule
        links = [(file, replace(r, present=False, caused_retirement=True)) for file, r in links]
    return tuple(
        RuleOrigin(
            fingerprints=repository.fingerprints,
            name=file.name,
            given=file.given,
            tracked=file.tracked,
            rule=replace(rule, memory=None),
        )
        for file, rule in links
    )


def is_absent_rule(session: Session, record: Record) -> bool:
    """Return whether only another checkout's rule files have the memory."""
    is_tied = record.awaits_merge or record.retires_on_merge
    return record.key in session.local_states().retired and not is_tied


def restore_origins(session: Session, record: Record, origins: tuple[RuleOrigin, ...]) -> None:
    """Link an imported memory to its rule files, if it is back in the same repository."""
    rules, registry, repo = session.store.rules, session.runtime.registry, record.repo
    for origin in origins:
        if not repo or repo != recognise(registry, origin.fingerprints, repo):
            continue
        known = (file for file in rules.files([repo]) if file.name == origin.name)
        fields = field_values(origin, ("name", "given", "tracked"))
        file = next(known, None) or rules.put_file(FollowedFile(repo=repo, restored=True, **fields))
        rule = origin.rule
        if rule.line is None:
            rule = infer_fields(rule, shown_name(origin.name), record)
        rules.put_if_new(file, replace(rule, memory=record.key))
        session.store.memories.renew_expiry(record.key, record.clock_at)


def infer_fields(rule: Rule, name: str, record: Record) -> Rule:
    """Fill in a rule's link to the file `name` from the wording of the memory's source and reason.

    Only for a memory that arrives without these fields, as from a teammate or a 0.1.0 export.
    """
    source = re.fullmatch(rf"{re.escape(name)}(?::([0-9]{{1,9}}))?", record.source or "")
    has_left = record.state == "retired" and record.retired_reason == LEFT_FILE + name
    line = int(source[1] or 0) if source else 0
    return replace(rule, line=line, is_source=bool(source), caused_retirement=has_left)
