from .decisions import (
    AcceptedLead as AcceptedLead,
    DismissedLead as DismissedLead,
    accept_lead as accept_lead,
    dismiss_lead as dismiss_lead,
    require_one_decision as require_one_decision,
)
from .open_leads import Leads as Leads, list_leads as list_leads
from .overviews import Overview as Overview, overview as overview
