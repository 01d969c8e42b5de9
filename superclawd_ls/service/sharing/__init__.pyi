from .exchange import Synced as Synced, sync as sync
from .offers import (
    Preview as Preview,
    ShareOffer as ShareOffer,
    Stopped as Stopped,
    accept as accept,
    leave_workspace as leave_workspace,
    offer_private as offer_private,
    offer_repository as offer_repository,
    offer_workspace as offer_workspace,
    stop_sharing as stop_sharing,
)
from .routes import forget_warning as forget_warning
from .summary import ChannelStatus as ChannelStatus, Sharing as Sharing
