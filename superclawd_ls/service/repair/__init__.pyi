from .backups import back_up_when_due as back_up_when_due
from .doctor import Finding as Finding, Report as Report, examine as examine
