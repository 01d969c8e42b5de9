"""The requests and commands about the store as a whole: status, settings and profiles."""

from superclawd_ls.lsp.methods.params import Params
from superclawd_ls.lsp.methods.register import add_method
from superclawd_ls.lsp.server import Server
from superclawd_ls.service import setup
from superclawd_ls.service.core import Session


class ConfigParams(Params, frozen=True, kw_only=True):
    key: str | None = None
    value: str | bool | None = None
    repo: bool = False


class ProfileParams(Params, frozen=True, kw_only=True):
    name: str | None = None  # without one, the profiles are only listed
    repo: bool = False


def register(server: Server) -> None:
    add_method(server, "status", Params, lambda session, _: setup.status(session), even_if_off=True)
    add_method(server, "config", ConfigParams, _config, even_if_off=True)
    add_method(server, "switchProfile", ProfileParams, _switch_profile, even_if_off=True)


def _config(session: Session, params: ConfigParams) -> object:
    where = session.runtime, session.location.root
    if params.key is None:
        return setup.configuration(*where)
    if params.value is None:
        return setup.get_setting(*where, params.key)
    return setup.set_setting(
        *where, session.actor, params.key, params.value, for_repository=params.repo
    )


def _switch_profile(session: Session, params: ProfileParams) -> setup.Profiles:
    where = session.runtime, session.location.root
    if params.name is None:
        return setup.profiles(*where)
    return setup.switch_profile(*where, session.actor, params.name, for_repository=params.repo)
