"""Finding out, during a sync, which anchored code a channel may carry. The gate reads the result.

What is cleared is never the pin itself, but one made again from the remote's copy of the file. So
neither the code, nor its symbols, clue words or hashes can tell more than the remote holds.
"""

from collections.abc import Collection
from typing import NamedTuple

from msgspec.structs import replace

from superclawd_ls.model.pins import Pin, Provenance
from superclawd_ls.model.record import Record
from superclawd_ls.model.sharing import Channel
from superclawd_ls.service.core.session import Session
from superclawd_ls.service.guards.clearance import lines_found
from superclawd_ls.service.sharing.gate import SharingGate, as_on_remote, versions_to_clear
from superclawd_ls.service.sharing.routes import carries
from superclawd_ls.sharing.remote_refs import RemoteRefs
from superclawd_ls.sharing.transport import RemoteError, Transport
from superclawd_ls.store.clearances import ClearedPins
from superclawd_ls.system import git
from superclawd_ls.system.logs import best_effort

_COMMITS_SEARCHED = 8
# By clone and channel, a hash of the pins that the last search missed and of the refs at the time.
_last_searches: dict[tuple[object, ...], int] = {}


class _PinForms(NamedTuple):
    """The form in which each version of a memory's pins may be sent; None if there is none yet."""

    record: Record
    stored: dict[Pin, Pin | None]  # as the last sync left them
    forms: dict[Pin, Pin | None]


def clear_code(session: Session, channel: Channel, transport: Transport, *, anew: bool) -> None:
    """Clear the pins whose code has been pushed, and queue their memories.

    Unless `anew`, a search that failed is repeated only once the clone's refs have changed.
    """
    store, channels = session.store, session.store.channels
    through, cases = store.memories.latest_change(), _forms_to_check(session, channel)
    own = [case for case in cases if case.record.repo == session.repository.id]
    wanted = {version for case in own for version, form in case.forms.items() if form is None}
    found = _search(session, channel, transport, wanted, anew) if wanted else {}
    for case in own:
        case.forms.update({version: found[version] for version in case.forms if version in found})
    changed = [case for case in cases if case.forms != case.stored or not case.forms]
    if changed or through != channel.cleared_through:
        with store.write():
            for record, _, forms in changed:
                latest = (pin.versions[0] for pin in record.pins)
                ClearedPins(store, channel).put(record.key, forms, latest)
            queued = {*channel.queued, *(case.record.id for case in changed)}
            channels.update(channel, cleared_through=through, queued=sorted(queued))


def lines_on_remote(
    session: Session, channel: Channel, transport: Transport, lines: Collection[str]
) -> set[str]:
    """Return the lines of code that are already in one of the remote's branches or tags."""
    if lines and channel.tier == "repo" and session.location.git_dir:
        with best_effort("find which quoted code was pushed", git.GitError, RemoteError):
            commits = RemoteRefs(transport, session.location).commits_in_common(only_followed=True)
            newest = ("rev-list", "--no-walk", "--stdin")
            root, asked = session.location.root, git.as_lines(commits)
            if searched := git.read(root, *newest, stdin=asked).split()[:_COMMITS_SEARCHED]:
                return lines_found(root, list(lines), *searched, "--")
    return set()


def _forms_to_check(session: Session, channel: Channel) -> list[_PinForms]:
    store, channels = session.store, session.store.channels
    table, gate = ClearedPins(store, channel), SharingGate(session, channel)
    uncleared = set(table.uncleared())
    touched = channels.touched(replace(channel, change=channel.cleared_through))
    records = [
        *filter(None, map(store.memories.by_id, touched)),
        *store.memories.by_keys(uncleared),
    ]
    cases = []
    for record in {record.key: record for record in records}.values():
        versions: Collection[Pin] = ()
        if record.pins and carries(channel, record) and not gate.exclusions.reason(record):
            versions = versions_to_clear(record, as_on_remote(channels.copy(channel, record.id)))
        if versions or record.key in uncleared:
            stored = table.of(record.key, versions)
            cases.append(_PinForms(record, stored, dict.fromkeys(versions) | stored))
    return cases


def _search(
    session: Session, channel: Channel, transport: Transport, wanted: set[Pin], anew: bool
) -> dict[Pin, Pin]:
    from superclawd_ls.anchors.committed_pins import CommittedPins  # it loads the parsers

    location, found = session.location, {}
    if location.git_dir is None:
        return {}
    with best_effort("find which anchored code was pushed", git.GitError, RemoteError):
        listing = ("for-each-ref", "--format=%(objectname)")
        pushed = git.read(location.root, *listing, "refs/remotes").split()
        branches = git.read(location.root, *listing, "refs/heads").split()
        place, refs = (session.store.path, channel.url, channel.key, location), (*pushed, *branches)
        if not anew and _last_searches.get(place) == hash((refs, frozenset(wanted))):
            return {}
        if channel.tier == "repo":
            commits = RemoteRefs(transport, location).commits_in_common(only_followed=True)
        else:
            commits = set(pushed or branches)
        committed = CommittedPins(location.root, commits)
        for version in sorted(wanted, key=lambda pin: pin.path or ""):
            if pin := committed.find(version):
                found[version] = pin if channel.tier == "repo" else _reference_to(pin)
        _last_searches[place] = hash((refs, frozenset(wanted - found.keys())))
    return found


def _reference_to(pin: Pin) -> Pin:
    """Return a pin without its code, which whoever has its commit can make whole again.

    A workspace or a private remote holds none of the code, and may have other readers.
    """
    commit = pin.provenance.commit if pin.provenance else None
    return replace(pin.outline(), provenance=Provenance(commit=commit, committed=True))
