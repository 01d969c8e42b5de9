"""The one place that decides what may leave this machine. It says no unless it knows otherwise.

It answers from the store and git's configuration. `agreements` records who agreed to a channel,
and `code_clearance` what code its remote holds.
"""

import re
from collections.abc import Iterable
from functools import cache, cached_property

from msgspec.structs import astuple, replace

from superclawd_ls.model.clones import UNKNOWN_CLONE
from superclawd_ls.model.guard import StoredGuard
from superclawd_ls.model.pins import Pin
from superclawd_ls.model.record import Record
from superclawd_ls.model.rules import LEFT_FILE
from superclawd_ls.model.sharing import Channel, HoldReason, RemoteCopy
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.sharing.agreements import AgreedClones
from superclawd_ls.service.sharing.approval import policy_would_hold, verdict_on
from superclawd_ls.service.sharing.routes import carries, is_on, sending_channel
from superclawd_ls.sharing import addresses
from superclawd_ls.sharing.clone_remotes import remotes_of
from superclawd_ls.sharing.shared_memory import SharedMemory, base_of
from superclawd_ls.store.clearances import ClearedPins, UnsentWrites, outside_imports
from superclawd_ls.store.profile import Store

# These may not belong on the remote at all, so `approve --all` asks about them separately.
UNCERTAIN_ORIGINS: dict[HoldReason, str] = {
    "unknown checkout": "perhaps from another project",
    "outside import": "imported from outside the repository",
}
NEEDS_APPROVAL: tuple[HoldReason, ...] = ("unapproved", *UNCERTAIN_ORIGINS)
EXPLANATIONS: dict[HoldReason, str] = {
    "other tier": "not of the tier that this remote carries",
    "proposal": "that an assistant proposed, until you approve each",
    "tracked file": "from rule files that git tracks, which every clone has",
    "untracked code": "with code from files that git does not track; commit the file instead",
    "declined": "marked Not shared",
    "other checkout": "from a checkout that has not agreed to this remote; `approve ID` sends one",
    **{
        reason: f"{why}; `superclawd approve --all` asks"
        for reason, why in UNCERTAIN_ORIGINS.items()
    },
    "unapproved": "by assistants, until you approve",
    "code": "with anchored code that is not pushed yet; only the code stays",
}
GUARD_EXPLANATIONS: dict[HoldReason, str] = EXPLANATIONS | {
    "tracked file": "on rules that git tracks; `guard ID --write` puts one in the file",
    "unknown checkout": "yours alone, until you `approve` the memory",
    "quoted code": "with code from the checkout as `bad`; give a made-up example",
    "no room": "over the limit for one memory or ref",
}

# Fenced, indented or in HTML. A deeply indented paragraph matches too, which is the safe mistake.
_CODE_BLOCK = re.compile(r"```|~~~|\n\n(?: {4}|\t)|<pre\b")
_OUTSIDE_PATH = re.compile(r"(?<![^\s(])(?:file:|~\w{0,32}|\.\.|[A-Za-z]:)?[/\\]")


class SharingGate:
    """Decides for one channel, as seen from the caller's clone. It caches, so keep it briefly."""

    def __init__(self, session: Session, channel: Channel) -> None:
        self._session = session
        self._channel = channel
        self.agreed = AgreedClones(session, channel)

    @cached_property
    def why_closed(self) -> str | None:
        """Why this clone must not contact the remote at all, or None if it may."""
        channel, here = self._channel, self.agreed.here
        remote = addresses.shown(channel.url)
        if channel.receive_only:
            return None
        if here == UNKNOWN_CLONE:
            return f"Sharing with {remote} is paused, as git cannot read this checkout's remotes"
        if channel.tier == "private":
            is_own = self.agreed.address in here.remotes
            return f"Private memories stay here, as {remote} is this checkout's" if is_own else None
        if self.agreed.cover(here):
            return None
        command = "share" if channel.tier == "repo" else f"workspace join {remote}"
        return (
            f"Sharing with {remote} is paused, as it was not agreed for this checkout and its "
            f"present remotes. `superclawd {command}` shows what would be sent, and asks"
        )

    @cached_property
    def why_no_push(self) -> str | None:
        """Why nothing may be pushed from this clone, or None if something may."""
        if self.why_closed or self._channel.receive_only:
            return self.why_closed
        if remotes_of(self._session.location).endpoint(self._channel.url).push_url:
            return None
        remote = addresses.shown(self._channel.url)
        return f"Nothing is sent, as git's pushurl turns pushes away from {remote}"

    @cached_property
    def exclusions(self) -> "Exclusions":
        return Exclusions(self._session.store)

    @cached_property
    def _outside_imports(self) -> set[int]:
        return outside_imports(self._session.store)

    @property
    def may_push(self) -> bool:
        return not (self._channel.receive_only or self.why_no_push)

    def hold_reason(self, record: Record, *, is_changed: bool = True) -> HoldReason | None:
        """Return why a memory must stay here, or None if it may go as it is now."""
        if not carries(self._channel, record):
            return "other tier"
        if reason := self.exclusions.reason(record):
            return reason
        is_shared = is_on(self._session, self._channel, record.id)
        verdict = verdict_on(self._session, record, is_shared=is_shared) if is_changed else None
        if verdict == "declined":
            return "declined"
        if reason := self._unagreed(record, is_shared):
            return reason
        if not is_shared and record.tier != "private" and record.key in self._outside_imports:
            return "outside import"
        return "unapproved" if verdict == "waiting" or self._policy_holds(record) else None

    def guard_hold_reason(
        self, stored: StoredGuard, *, is_changed: bool = True
    ) -> HoldReason | None:
        """Return why a guard must stay here although its memory is shared, or None."""
        [record] = self._session.store.memories.by_keys([stored.memory])
        if stored.file:
            return "tracked file"
        if reason := self.hold_reason(record, is_changed=False):
            return reason
        written_in, waits, quoted = astuple(stored.clearance)
        if is_changed and record.tier != "private":
            if written_in == UNKNOWN_CLONE:
                return "unknown checkout"
            if written_in and not self.agreed.cover(written_in):
                return "other checkout"
            if waits or (self._session.policy.share_review and stored.guard.awaits_approval):
                return "unapproved"
        if quoted:
            from superclawd_ls.guards.examples import without_lines  # it loads the parsers

            return None if without_lines(stored.guard, quoted) else "quoted code"
        return None

    def anchors(self, record: Record, on_remote: SharedMemory | None) -> dict[Pin, Pin]:
        """Return the form in which each pin may go, given the memory as the remote holds it.

        A version that is not cleared is left out. If none is, only the path and lines go.
        """
        there = on_remote.anchors if on_remote else ()
        if not (unsure := versions_to_clear(record, on_remote)):
            return {pin: pin if pin in there else _joined(pin.versions) for pin in record.pins}
        cleared = ClearedPins(self._session.store, self._channel).of(record.key, unsure)
        forms = {}
        for pin in record.pins:
            versions = [cleared.get(each) if each in unsure else each for each in pin.versions]
            allowed = tuple(filter(None, versions)) or (pin.outline(),)
            forms[pin] = pin if pin in there else _joined(allowed)
        return forms

    def source(self, record: Record, on_remote: SharedMemory | None) -> str | None:
        """Return the memory's source, with a file outside the checkout reduced to its name."""
        is_there = on_remote is not None and on_remote.source == record.source
        return record.source if is_there else record.source and _without_folders(record.source)

    def retired_reason(self, record: Record, on_remote: SharedMemory | None) -> str | None:
        """Return the reason, with a rule file outside the checkout reduced to its name.

        The wording is all there is to go by in an export, and in what release 0.1.0 stored.
        """
        reason = record.retired_reason
        if on_remote and on_remote.retired_reason == reason:
            return reason
        return _without_folders(reason) if reason and reason.startswith(LEFT_FILE) else reason

    def _policy_holds(self, record: Record) -> bool:
        """Return whether the team's policy holds these words, even if saved before it came."""
        if not (self._session.policy.share_review and policy_would_hold(record)):
            return False
        on_remote = base_of(self._session.store.channels.copy(self._channel, record.id))
        return on_remote is None or on_remote.words_digest != record.words_digest

    def _unagreed(self, record: Record, is_shared: bool) -> HoldReason | None:
        if record.tier == "private":  # its channel is agreed for the whole profile
            return None
        clones = set(UnsentWrites(self._session.store).of(record.key))
        if not all(map(self.agreed.cover, clones - {UNKNOWN_CLONE})):
            return "other checkout"
        is_known = UNKNOWN_CLONE not in clones and (clones or is_shared)
        is_own = record.repo == self._session.repository.id
        return None if is_known or (is_own and self.agreed.is_inherited) else "unknown checkout"


class Exclusions:
    """Finds what is never synced, whatever the settings: proposals, and some imported rules."""

    def __init__(self, store: Store) -> None:
        self._conflicts = store.conflicts
        self._tracked = store.rules.from_tracked_files()
        self._untracked = store.rules.from_untracked_files()

    def reason(self, record: Record) -> HoldReason | None:
        if record.proposal:
            return "proposal"
        if record.key in self._tracked:
            return "tracked file"
        if record.key in self._untracked:
            texts = [record.text, *(loser.text for loser in self._conflicts.of(record.key))]
            if any(map(_CODE_BLOCK.search, texts)):
                return "untracked code"
        return None


def is_kept_here(session: Session, record: Record) -> bool:
    """Return whether a memory is private, declined, or held as another checkout's."""
    if record.tier == "private" or session.store.verdicts.of(record.key) == "declined":
        return True
    channel = sending_channel(session, record)
    if channel is None:
        return False
    gate = SharingGate(session, channel)
    return not gate.why_closed and gate.hold_reason(record) == "other checkout"


def fit_to_publish(session: Session, records: Iterable[Record]) -> list[Record]:
    """Return the team and repo memories that may go into a file which everyone reads.

    They are approved, and nothing holds them back, or would if sharing were switched on.
    """
    store, gate_of = session.store, cache(lambda channel: SharingGate(session, channel))
    exclusions, outside = Exclusions(store), outside_imports(store)

    def is_held(record: Record) -> bool:
        if channel := sending_channel(session, record):
            return gate_of(channel).hold_reason(record) is not None
        if store.verdicts.of(record.key) in ("declined", "waiting"):
            return True
        return record.key in outside or exclusions.reason(record) is not None

    shared = (each for each in records if each.tier in ("team", "repo"))
    return [each for each in shared if not (each.lacks_approval or is_held(each))]


def as_on_remote(copy: RemoteCopy | None) -> SharedMemory | None:
    """Return a memory as its remote holds it. A new or emptied remote holds nothing."""
    return None if copy is None or (copy.resend and copy.path is None) else base_of(copy)


def versions_to_clear(record: Record, on_remote: SharedMemory | None) -> set[Pin]:
    """Return the versions of a memory's pins that say more about code than the remote has."""
    there = {each for pin in (on_remote.anchors if on_remote else ()) for each in pin.versions}
    versions = (each for pin in record.pins for each in pin.versions)
    return {each for each in versions if each.code or each.symbol or each.trace} - there


def _joined(versions: tuple[Pin, ...]) -> Pin:
    latest, *earlier = dict.fromkeys(versions)
    return replace(latest, earlier=tuple(earlier))


def _without_folders(text: str) -> str:
    path = _OUTSIDE_PATH.search(text)
    return text[: path.start()] + re.split(r"[/\\]", text.rstrip("/\\"))[-1] if path else text
