from .code_changes import Differences as Differences, differences as differences
from .doubted import follow_doubts as follow_doubts, in_doubt as in_doubt
from .lost_code import former_line as former_line
from .moved_code import follow_moves as follow_moves
from .report import (
    DEFAULT_FAIL_ON as DEFAULT_FAIL_ON,
    FAIL_ON as FAIL_ON,
    Checked as Checked,
    FailOn as FailOn,
    check as check,
    memory_fails as memory_fails,
)
