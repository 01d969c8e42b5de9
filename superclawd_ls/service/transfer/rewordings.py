"""Finds the rule that a new lesson is an edit of, so that its memory keeps its id and history."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from superclawd_ls.importers.edit_pairs import pair_up
from superclawd_ls.model.rules import FollowedFile, Rule
from superclawd_ls.service.core.ownership import twin_of
from superclawd_ls.service.transfer.rule_drafts import RuleDraft
from superclawd_ls.store.profile import Store


def reworded_rules(
    store: Store,
    file: FollowedFile,
    removed: Sequence[Rule],
    added: Sequence[RuleDraft],
    known_edits: Mapping[str, str],
) -> dict[str, Rule]:
    """Return the earlier rule of each lesson that was edited, keyed by its new digest."""
    if not (removed or any(each.earlier for each in added)):
        return {}
    new = [each for each in added if not twin_of(store, each.draft.record)]
    by_digest = {rule.digest: rule for rule in removed}
    if known := {
        each.rule.digest: by_digest[earlier]
        for each in new
        if (earlier := known_edits.get(each.rule.digest)) in by_digest
    }:
        return known
    pairs = {each.rule.digest: each.earlier for each in new if each.earlier}
    taken = {rule.digest for rule in pairs.values()}
    by_own_words: dict[str, list[Rule]] = defaultdict(list)
    for rule in removed:
        if rule.owned and rule.digest not in taken and not in_other_files(store, file, rule):
            by_own_words[rule.own_words].append(rule)
    for lesson in new:  # only a heading or a lead-in changed
        if not lesson.earlier and (same := by_own_words[lesson.rule.own_words]):
            pairs[lesson.rule.digest] = same.pop(0)
    rules = [rule for unpaired in by_own_words.values() for rule in unpaired]
    new = [lesson for lesson in new if lesson.rule.digest not in pairs]
    old = [(rule, record.text) for rule in rules if (record := store.memories.by_key(rule.memory))]
    alike = pair_up([text for _, text in old], [each.draft.record.text for each in new])
    return pairs | {new[j].rule.digest: old[i][0] for j, i in alike.items()}


def in_other_files(store: Store, file: FollowedFile, rule: Rule) -> list[Rule]:
    """Return the rules of other files that give the same memory."""
    rules = store.rules.of_memory(rule.memory or 0)
    return [other for key, other in rules if other.present and key != file.key]
