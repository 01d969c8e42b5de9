from .code_changes import Differences as Differences, differences as differences
from .stale_anchors import Checked as Checked, check as check
