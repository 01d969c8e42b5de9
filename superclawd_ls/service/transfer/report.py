"""An import's report: what went where, and what was skipped and why."""

from msgspec import Struct

from superclawd_ls.model.memory import Tier
from superclawd_ls.model.record import Record, digest
from superclawd_ls.presentation import wording

KNOWN = "already known"
FORGOTTEN = "forgotten since it was imported"
KEPT = "changed by a person, so left as it is"

_PREVIEWED = 100


class PreviewEntry(Struct, frozen=True):
    title: str
    tier: Tier
    anchors: list[str]


class SourceReport(Struct, kw_only=True):
    """The counts for one file and one profile."""

    name: str
    profile: str
    imported: dict[Tier, int] = {}
    updated: int = 0
    retired: int = 0
    skipped: dict[str, int] = {}  # by reason
    redactions: int = 0
    problem: str | None = None  # why none of it could be read
    guard_problems: list[str] = []  # about each guard that was left out
    preview: list[PreviewEntry] | None = None  # the first memories, in a dry run

    def add(self, record: Record, secrets: int) -> None:
        self.imported[record.tier] = self.imported.get(record.tier, 0) + 1
        self.redactions += secrets
        if self.preview is not None and len(self.preview) < _PREVIEWED:
            title = wording.title_of(record)
            places = [pin.symbol or pin.path or pin.glob or "" for pin in record.pins]
            self.preview.append(PreviewEntry(title, record.tier, places))

    def skip(self, reason: str) -> None:
        self.skipped[reason] = self.skipped.get(reason, 0) + 1


class Imported(Struct, frozen=True):
    imported: int
    skipped: int  # a file that cannot be read counts as one
    updated: int
    retired: int
    redactions: int
    sources: list[SourceReport]
    offered: list[str] = []  # documents that were left alone, and can be named


class Tally:
    """Collects the counts of one import."""

    def __init__(self, now: float, *, dry_run: bool = False) -> None:
        # All memories get one timestamp, or the graph would link them as a sequence in time.
        self.now = now
        self.dry_run = dry_run
        self._sources: dict[tuple[str, str], SourceReport] = {}
        self._previewed: set[int] = set()

    def source(self, name: str, profile: str) -> SourceReport:
        if (name, profile) not in self._sources:
            self._sources[name, profile] = SourceReport(
                name=wording.printable(name), profile=profile, preview=[] if self.dry_run else None
            )
        return self._sources[name, profile]

    def repeats(self, profile: str, record: Record) -> bool:
        """Whether this dry run has already counted the same text. Always false in a real run."""
        if not self.dry_run:
            return False
        identity = hash((profile, record.tier, record.repo, record.agent, digest(record.text)))
        seen = identity in self._previewed
        self._previewed.add(identity)
        return seen

    def report(self) -> Imported:
        sources = list(self._sources.values())
        return Imported(
            imported=sum(sum(each.imported.values()) for each in sources),
            skipped=sum(sum(each.skipped.values()) + bool(each.problem) for each in sources),
            updated=sum(each.updated for each in sources),
            retired=sum(each.retired for each in sources),
            redactions=sum(each.redactions for each in sources),
            sources=sources,
        )
