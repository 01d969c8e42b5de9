from .log import (
    LOG_LIMIT as LOG_LIMIT,
    ChangeLog as ChangeLog,
    LoggedChange as LoggedChange,
    change_log as change_log,
)
from .lookup import find as find, find_all as find_all
from .model_loan import EMBED_REQUEST as EMBED_REQUEST
from .nesting import find_location as find_location
from .pins import (
    BadAnchor as BadAnchor,
    matches_nothing as matches_nothing,
    symbol_remarks as symbol_remarks,
)
from .presenter import present as present
from .runtime import SERVER as SERVER, Runtime as Runtime
from .session import Session as Session, open_session as open_session
from .vectors import fill_vectors as fill_vectors
from .writes import mark_used as mark_used
