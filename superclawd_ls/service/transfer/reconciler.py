"""Updates the memories of one Markdown file to match its current text.

This is a three-way merge of each lesson: as last imported, as in the file now, and as in the store.
A person's changes in the store are kept. A lesson that another checkout still has stays as it is
there, so rewording it here makes a second memory.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import nullcontext

from msgspec.structs import replace

from superclawd_ls.importers.edit_pairs import pair_up
from superclawd_ls.importers.rule_files import source_name
from superclawd_ls.importers.titles import title_of_text
from superclawd_ls.model.pins import Pin, Target
from superclawd_ls.model.record import Action, HistoryEvent, Record, digest
from superclawd_ls.model.rules import EDITION, LEFT_FILE, FollowedFile, Rule
from superclawd_ls.service.core.bases import note_import_basis
from superclawd_ls.service.core.ownership import twin_of, with_owner_of
from superclawd_ls.service.core.rule_sources import belongs_to_person, has_derived_title
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.core.writes import put_own
from superclawd_ls.service.guards.inheritance import pass_on_guards
from superclawd_ls.service.guards.records import guards_of
from superclawd_ls.service.sharing.agreements import note_write
from superclawd_ls.service.sharing.approval import hold_for_approval
from superclawd_ls.service.sharing.routes import channel_left_by
from superclawd_ls.service.transfer.draft_batches import BATCH
from superclawd_ls.service.transfer.report import FORGOTTEN, KEPT, KNOWN, Tally
from superclawd_ls.service.transfer.rewordings import in_other_files, reworded_rules
from superclawd_ls.service.transfer.rule_checkouts import RuleCheckouts
from superclawd_ls.service.transfer.rule_drafts import RuleDraft, Unchanged
from superclawd_ls.service.transfer.rule_ids import CommonIds
from superclawd_ls.service.transfer.rule_origins import infer_fields
from superclawd_ls.system.batches import batches
from superclawd_ls.system.folders import shown_name

AS_IN = "as in "  # opens the detail of a step in history that followed the file


class Reconciler:
    def __init__(
        self, session: Session, file: FollowedFile, tally: Tally, known_edits: Mapping[str, str]
    ) -> None:
        self._known_edits = known_edits  # the earlier digest, by the new one
        self._session = session
        self._store = session.store
        self._has_warned = False
        self._rules = session.store.rules
        self._file = file
        self._name = shown_name(file.name)
        self._tally = tally
        self._source = tally.source(self._name, session.profile.name)
        self._transaction = nullcontext if tally.dry_run else self._store.write
        self._checkouts = RuleCheckouts(session, file)
        self._ids = CommonIds(session.store)
        self._present: set[int | None] = set()  # the memories that any checkout's file has

    def reconcile(self, lessons: Iterable[RuleDraft | Unchanged]) -> None:
        in_file: dict[str, RuleDraft | Unchanged] = {}
        for each in lessons:
            if in_file.setdefault(each.rule.digest, each) is not each:
                self._source.skip(KNOWN)
        before = {rule.digest: rule for rule in self._rules.of_file(self._file)}
        self._renumber([each for each in in_file.values() if isinstance(each, Unchanged)])
        unique = {key: each for key, each in in_file.items() if isinstance(each, RuleDraft)}
        self._present = {rule.memory for rule in before.values() if rule.present}
        lacking = [rule for rule in before.values() if rule.present and rule.digest not in in_file]
        removed = [rule for rule in lacking if not self._checkouts.is_elsewhere(rule)]
        added = [lesson for text_digest, lesson in unique.items() if text_digest not in before]
        editable = list(filter(self._may_be_reworded, lacking))
        earlier = before | reworded_rules(
            self._store, self._file, editable, added, self._known_edits
        )
        for batch in batches(unique.values(), BATCH):
            with self._transaction():
                for lesson in batch:
                    if old := earlier.get(lesson.rule.digest):
                        self._update(old, lesson)
                    else:
                        self._add(lesson)
        continued = {earlier[each].digest for each in unique if each in earlier}
        for rules in batches((rule for rule in removed if rule.digest not in continued), BATCH):
            with self._transaction():
                # Read again, as linking a lesson to its duplicate changes that one's rules.
                current = {rule.digest: rule for rule in self._rules.of_file(self._file)}
                for rule in rules:
                    if rule.digest in current:
                        self._remove(current[rule.digest])
        if not self._tally.dry_run:
            self._record_own_rules(in_file.keys(), [r for r in before.values() if r.present])

    def _may_be_reworded(self, rule: Rule) -> bool:
        """Whether editing the rule's memory takes nothing from another checkout."""
        if not self._checkouts.is_elsewhere(rule):
            return True
        stored = self._store.memories.by_key(rule.memory)
        if stored is None or stored.state != "active":
            return self._checkouts.was_here(rule)
        return belongs_to_person(stored, rule) and self._checkouts.was_here(rule)

    def _record_own_rules(self, digests: Collection[str], before: Sequence[Rule]) -> None:
        """Record which rules this checkout lacks, and carry over from those that it replaced."""
        rules = [rule for rule in self._rules.of_file(self._file) if rule.present]
        has = {rule.memory: rule for rule in rules if rule.digest in digests}
        had = {rule.memory for rule in before if self._checkouts.was_here(rule)}
        left = self._with_memories(r for r in before if r.memory in had and r.memory not in has)
        arrived = self._with_memories(r for key, r in has.items() if left and key not in had)
        pairs = pair_up([each.text for _, each in left], [each.text for _, each in arrived])
        places = {rule.digest: at for at, (rule, _) in enumerate(left)}
        for at, (rule, _) in enumerate(arrived):
            if (old_digest := self._known_edits.get(rule.digest)) in places:
                pairs[at] = places[old_digest]
        with self._store.write():
            absent = (rule.memory for rule in rules if rule.memory not in has)
            self._checkouts.set_absent_here(filter(None, absent))
            self._checkouts.note_moves(before, rules)
            for new, old in pairs.items():
                self._carry_over(*left[old], arrived[new][1].key)

    def _with_memories(self, rules: Iterable[Rule]) -> list[tuple[Rule, Record]]:
        by_key = self._store.memories.by_key
        return [(rule, record) for rule in rules if (record := by_key(rule.memory))]

    def _carry_over(self, rule: Rule, old: Record, new_key: int) -> None:
        """Give the memory of a rule's other wording what a person added to this one."""
        new = self._store.memories.by_key(new_key)
        if new is None or new.locked:
            return
        record = replace(
            new,
            title=new.title if has_derived_title(old, [rule]) else old.title,
            kind=new.kind if old.kind == rule.kind else old.kind,
            tags=new.tags or old.tags,
            pins=_merged_pins(new.pins, (), _merged_pins(old.pins, rule.targets, ())),
        )
        if old.tier != rule.tier and not twin_of(self._store, with_owner_of(old, record)):
            record = with_owner_of(old, record)
        if record != new:
            self._write(record, "edited", f"like {old.id}")
        own = (each for each in guards_of(self._session, old.key) if not each.file)
        pass_on_guards(self._session, [(each, record) for each in own], ())

    def _renumber(self, lessons: Sequence[Unchanged]) -> None:
        moved = [(e.rule.digest, e.line, e.source) for e in lessons if e.line != e.rule.line]
        if moved and not self._tally.dry_run:
            with self._transaction():
                self._rules.renumber(self._file, moved)

    def _add(self, lesson: RuleDraft) -> None:
        record = lesson.draft.record
        if twin := twin_of(self._store, record):
            self._link_to_duplicate(twin, lesson)
        elif self._tally.repeats(self._source.profile, record):
            self._source.skip(KNOWN)
        else:
            if not self._tally.dry_run:
                if self._file.tracked:
                    record = replace(record, id=self._ids.new_id(record))
                record = self._put(record, lesson.draft.history, "created")
            self._put_rule(replace(lesson.rule, memory=record.key, is_source=True))
            self._source.add(record, lesson.draft.secrets)

    def _link_to_duplicate(self, twin: Record, lesson: RuleDraft) -> None:
        """Link a lesson to an existing memory with the same text, instead of adding another."""
        others = self._rules.of_memory(twin.key)
        # A memory from a teammate, or from another repository's export, has no rules here.
        earlier = others or [(self._file.key, infer_fields(lesson.rule, self._name, twin))]
        was_removed = any(rule.caused_retirement for _, rule in earlier)
        is_source = any(rule.is_source for file, rule in earlier if file == self._file.key)
        owned = is_source or any(rule.owned for _, rule in others)
        if was_removed and not self._tally.dry_run:  # this file becomes its source
            for file, rule in others:
                self._rules.put(self._rules.file(file), replace(rule, is_source=False))
        self._put_rule(
            replace(lesson.rule, memory=twin.key, owned=owned, is_source=is_source or was_removed)
        )
        pins = self._without_narrowing(twin, _merged_pins(twin.pins, (), lesson.draft.record.pins))
        record = twin if twin.locked else replace(twin, pins=pins)
        if was_removed:
            record = replace(_restored(record), source=lesson.draft.record.source)
        self._save(twin, record)

    def _update(self, old: Rule, lesson: RuleDraft) -> None:
        stored, new = self._store.memories.by_key(old.memory), lesson.draft.record
        reworded = old.digest != lesson.rule.digest
        targets = lesson.rule.targets
        was_removed = any(r.caused_retirement for _, r in self._rules.of_memory(old.memory or 0))
        rule = replace(
            lesson.rule,
            memory=stored and stored.key,
            owned=old.owned,
            is_source=old.is_source,
            caused_retirement=was_removed,
        )
        if rule != old:
            self._put_rule(rule, instead_of=old)
        if stored is None:
            self._source.skip(FORGOTTEN)
        elif belongs_to_person(stored, old):
            self._source.skip(KEPT if reworded else KNOWN)
            self._mend_title(stored, old)
        else:
            others = in_other_files(self._store, self._file, old)
            wanted = [*targets, *(target for other in others for target in other.targets)]
            dropped = [target for target in old.targets if target not in wanted]
            added = [pin for pin in new.pins if pin.target not in old.targets]
            record = replace(
                _restored(stored) if was_removed else stored,
                text=new.text if reworded else stored.text,
                title=new.title if has_derived_title(stored, [old]) else stored.title,
                kind=new.kind if stored.kind == old.kind else stored.kind,
                source=new.source if old.is_source else stored.source,
                pins=self._without_narrowing(stored, _merged_pins(stored.pins, dropped, added)),
            )
            if stored.tier == old.tier != new.tier and not twin_of(self._store, new):
                record = with_owner_of(new, record)
            self._save(stored, record, lesson.draft.secrets)

    def _mend_title(self, stored: Record, old: Rule) -> None:
        """Give a title of its own to a memory that 0.1.0 let a person reword under the old one."""
        is_reworded = old.edition < EDITION and digest(stored.text) != old.digest
        is_outdated = is_reworded and not stored.locked and digest(stored.title or "") == old.title
        if is_outdated and (title := title_of_text(stored.text) or None) != stored.title:
            self._write(replace(stored, title=title), "edited", "title")

    def _remove(self, rule: Rule) -> None:
        stored = self._store.memories.by_key(rule.memory)
        rule = replace(rule, memory=stored and stored.key, present=False)
        self._put_rule(rule)
        if stored is None or stored.state != "active":
            return
        if others := in_other_files(self._store, self._file, rule):
            if not (rule.file_globs or belongs_to_person(stored, rule)):  # restore their globs
                globs = dict.fromkeys(
                    Pin(glob=t.glob) for other in others for t in other.file_globs
                )
                pins = self._without_narrowing(stored, _merged_pins(stored.pins, (), list(globs)))
                self._save(stored, replace(stored, pins=pins))
            return
        if belongs_to_person(stored, rule):
            self._source.skip(KEPT)
            return
        reason = LEFT_FILE + self._name_in(stored)
        self._write(replace(stored, state="retired", retired_reason=reason), "retired", reason)
        self._put_rule(replace(rule, caused_retirement=True))  # last, as the write clears it
        self._source.retired += 1

    def _without_narrowing(self, stored: Record, pins: tuple[Pin, ...]) -> tuple[Pin, ...]:
        """Return `pins`, less the files' globs if the lesson also applies repository-wide."""
        rules = [rule for _, rule in self._rules.of_memory(stored.key) if rule.present]
        is_general_by_hand = not (stored.pins or any(rule.owned for rule in rules))
        if all(rule.file_globs for rule in rules) and not is_general_by_hand:
            return pins
        return _merged_pins(pins, [target for rule in rules for target in rule.file_globs], ())

    def _save(self, stored: Record, record: Record, secrets: int = 0) -> None:
        if replace(record, source=stored.source) == stored:
            self._source.skip(KNOWN)
            if record != stored and not self._tally.dry_run:  # it only moved to another line
                self._store.memories.put(record)
            return
        action: Action = "edited"
        if record.state != stored.state:
            action = "restored"
        elif record.tier != stored.tier and record.text == stored.text:
            action = "moved"
        elif replace(record, pins=stored.pins, source=stored.source) == stored:
            action = "anchored"
        self._write(record, action, f"{AS_IN}{self._name_in(record)}")
        self._source.updated += 1
        self._source.redactions += secrets

    def _write(self, record: Record, action: Action, detail: str) -> None:
        if self._tally.dry_run:
            return
        now, text = self._tally.now, record.text if action == "edited" else None
        event = HistoryEvent(at=now, action=action, origin=record.origin, text=text, detail=detail)
        self._put(replace(record, revision=record.revision + 1, clock_at=now), [event], action)

    def _put(self, record: Record, steps: Iterable[HistoryEvent], action: Action) -> Record:
        record = put_own(self._session, record, steps)
        note_write(self._session, record)
        may_warn = record.tier == "private" and not self._has_warned
        if may_warn and channel_left_by(self._session, record):
            self._has_warned = True
            self._session.runtime.warn(
                f"Lessons from {shown_name(self._file.name)} are private now, and the next sync "
                "removes them for the others. To share them, import that file with --tier repo."
            )
        if action in ("created", "edited"):
            note_import_basis(self._session, record)
        if record.origin == "assistant":  # an assistant edits its notes without review
            hold_for_approval(self._session, record, action)
        return record

    def _put_rule(self, rule: Rule, instead_of: Rule | None = None) -> None:
        if not self._tally.dry_run:
            if instead_of:
                self._rules.delete(self._file, instead_of)
            self._rules.put(self._file, rule)
            self._store.memories.renew_expiry(rule.memory, self._tally.now)
            if self._file.tracked and rule.present and rule.memory:
                self._ids.add_alias(rule)
            if rule.present and rule.memory and rule.memory not in self._present:
                self._checkouts.keep_from_others(rule.memory)

    def _name_in(self, record: Record) -> str:
        return source_name(self._file.name, is_users_own=record.repo is None)


def _restored(record: Record) -> Record:
    return replace(record, state="active", retired_reason=None)


def _merged_pins(
    pins: Sequence[Pin], dropped: Sequence[Target], added: Sequence[Pin]
) -> tuple[Pin, ...]:
    kept = [pin for pin in pins if pin.target not in dropped]
    taken = {pin.target for pin in kept}
    return (*kept, *(pin for pin in added if pin.target not in taken))
