from .committed_policy import with_committed_policy as with_committed_policy
from .destinations import (
    can_look_for_memories as can_look_for_memories,
    remote_with_memories as remote_with_memories,
)
from .exchange import Synced as Synced, sync as sync
from .offers import (
    Preview as Preview,
    ShareOffer as ShareOffer,
    ShareOptions as ShareOptions,
    Stopped as Stopped,
    accept as accept,
    leave_workspace as leave_workspace,
    offer_private as offer_private,
    offer_repository as offer_repository,
    offer_workspace as offer_workspace,
    stop_sharing as stop_sharing,
)
from .routes import forget_warning as forget_warning
from .summary import ChannelStatus as ChannelStatus, Held as Held, Sharing as Sharing
