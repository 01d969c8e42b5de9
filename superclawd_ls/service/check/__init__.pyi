from .code_changes import Differences as Differences, differences as differences
from .report import (
    DEFAULT_FAIL_ON as DEFAULT_FAIL_ON,
    FAIL_ON as FAIL_ON,
    Checked as Checked,
    FailOn as FailOn,
    check as check,
    memory_fails as memory_fails,
)
