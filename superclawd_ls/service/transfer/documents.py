"""The documents that hold lessons but are written for people. They are imported only if asked."""

import posixpath

from msgspec import Struct

from superclawd_ls.importers import rule_files
from superclawd_ls.importers.decision_records import is_decision_record, is_in_force
from superclawd_ls.importers.includes import OpenedFile, open_files
from superclawd_ls.model.rules import RuleFile
from superclawd_ls.service.core.rule_sources import followed_files
from superclawd_ls.service.core.session import Session


class OfferedDocuments(Struct, frozen=True):
    """Names from the repository's root. To accept some, pass their paths to `import_files`."""

    guides: list[str]  # such as CONTRIBUTING.md
    decisions: list[str]  # without the records that are superseded, rejected or only proposed

    @property
    def paths(self) -> list[str]:
        """The guides, and the folders of the decision records."""
        return [*self.guides, *dict.fromkeys(map(posixpath.dirname, self.decisions))]

    def files_in(self, path: str) -> list[RuleFile]:
        """Return the guide, or the folder's records, that one of `paths` stands for."""
        records = [name for name in self.decisions if posixpath.dirname(name) == path]
        return list(map(rule_files.describe_name, records or [path]))


def documents_on_offer(session: Session) -> OfferedDocuments:
    """Return the contributors' guides and decision records that have not been imported."""
    known = {file.name for file in followed_files(session)}
    names = rule_files.find_documents(session.checkout.files())
    files = (rule_files.describe_name(name) for name in names if name not in known)
    opened = [
        each
        for each in open_files(files, session.location.root)
        if isinstance(each, OpenedFile) and each.given and each.file.name not in known
    ]
    records = [each for each in opened if is_decision_record(each.file.name)]
    guides = (each for each in opened if not (each.link or is_decision_record(each.file.name)))
    return OfferedDocuments(
        guides=[each.file.name for each in guides],
        decisions=[each.file.name for each in records if is_in_force(each.front)],
    )
