"""What `status` and `doctor` say when two projects may be taken for one, or one for two."""

from pathlib import Path
from shlex import quote

from superclawd_ls.model.scope import COMMIT, Repository, of_kind
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import kinship
from superclawd_ls.service.core.identity import refresh
from superclawd_ls.service.core.session import Session
from superclawd_ls.store.registry import KnownFolder


def identity_warnings(session: Session) -> list[str]:
    """Return a warning if this checkout may be in the wrong repository, with the remedy."""
    registry, own = session.runtime.registry, session.repository
    refresh(session.runtime, registry.folders_of(own.id))
    if mixed := kinship.mixed(registry, own.id):
        one, other = (shown_path(folder.path) for folder in mixed)
        return [
            f"{one} and {other} have no remote in common, but see the same memories. If they are "
            "two projects, run `superclawd repository part` in one; if they are one, run "
            f"`superclawd repository join {quote(other)}` in {one}"
        ]
    folder, memories = own_folder(session), session.store.memories
    if folder.basis == "chosen":
        return []
    return [
        f"{other.name} has the same first commit, but its memories do not apply here. If this is "
        f"the same project, run `superclawd repository join {other.id}`; if not, "
        "`superclawd repository part` ends this notice"
        for other in relatives_of(session)
        if other.id == folder.parted_from or not memories.keys_of_repository(own.id)
        if memories.keys_of_repository(other.id)
    ][:3]


def own_folder(session: Session) -> KnownFolder:
    return next(each for each in session.runtime.registry.folders() if each.id == session.clone)


def relatives_of(session: Session) -> list[Repository]:
    """Return the other repositories that have the same first commit."""
    own = session.repository
    kin = session.runtime.registry.with_fingerprint(*of_kind(COMMIT, own.fingerprints))
    return [each for each in kin if each.id != own.id]


def shown_path(path: Path) -> str:
    return wording.printable(str(path).encode(errors="replace").decode())
