from .agents_export import AgentsBlock as AgentsBlock, export_agents as export_agents
from .branch_summary import BranchLesson as BranchLesson, branch_lessons as branch_lessons
from .documents import (
    OfferedDocuments as OfferedDocuments,
    documents_on_offer as documents_on_offer,
)
from .exports import active_by_tier as active_by_tier, export as export
from .file_watch import (
    follow_edits as follow_edits,
    follow_edits_for_check as follow_edits_for_check,
)
from .guard_writes import write_guard as write_guard
from .import_offer import (
    claim_history_offer as claim_history_offer,
    close_offer as close_offer,
    files_to_offer as files_to_offer,
)
from .imports import (
    found_in_repository as found_in_repository,
    import_files as import_files,
    import_sources as import_sources,
)
from .report import Imported as Imported, SourceReport as SourceReport
from .rule_writes import (
    write_edit as write_edit,
    write_retirement as write_retirement,
    write_retirements as write_retirements,
)
from .undo import Undone as Undone, undo_import as undo_import
