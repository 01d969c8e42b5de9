from .editor_setup import unconnected_editors as unconnected_editors
from .first_run import (
    HomeSource as HomeSource,
    Suggestion as Suggestion,
    build_first_graph as build_first_graph,
    fetch_model as fetch_model,
    new_in_home as new_in_home,
    suggestions as suggestions,
)
from .repositories import (
    Joined as Joined,
    Membership as Membership,
    Parting as Parting,
    find_repository as find_repository,
    join as join,
    membership as membership,
    part as part,
    plan_parting as plan_parting,
)
from .settings import (
    Configuration as Configuration,
    Profiles as Profiles,
    configuration as configuration,
    get_setting as get_setting,
    profiles as profiles,
    set_setting as set_setting,
    switch_profile as switch_profile,
)
from .status_report import Status as Status, status as status
