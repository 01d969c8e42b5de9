"""The commands for settings: config, switch-profile and completion."""

from typing import get_type_hints

import click
from click.shell_completion import get_completion_class

from superclawd_ls.cli.invocation import Invocation, command, warn
from superclawd_ls.cli.output.terminal import say, table
from superclawd_ls.model.policy import POLICY_FILE
from superclawd_ls.model.settings import Settings
from superclawd_ls.service import setup
from superclawd_ls.system import folders

_for_repository = click.option("--repo", is_flag=True, help="For this repository only.")


def _complete_key(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    return [key for key in Settings.__struct_fields__ if key.startswith(typed)]


@command("config")
@click.argument("key", required=False, shell_complete=_complete_key)
@click.argument("value", required=False)
@click.option("--unset", is_flag=True, help="Go back to the default.")
@_for_repository
def config_command(
    invocation: Invocation, key: str | None, value: str | None, unset: bool, repo: bool
) -> None:
    """List the settings, or read or change one."""
    where = invocation.runtime, invocation.directory
    if unset and (key is None or value is not None):
        raise click.UsageError("--unset takes a KEY and no VALUE")
    if key is None:
        invocation.finish(setup.configuration(*where), _render_configuration)
    elif value is None and not unset:
        invocation.finish(setup.get_setting(*where, key), lambda s: say(_format_value(s.value)))
    else:
        setting = setup.set_setting(*where, invocation.actor, key, value, for_repository=repo)
        invocation.finish(setting, lambda s: say(f"{s.key} = {_format_value(s.value)}"))
        is_loosened = (setting.key, setting.value) == ("share_review", False)
        if is_loosened and invocation.session(even_if_off=True).policy.share_review:
            warn(f"In this repository, {POLICY_FILE} still has captures wait for approval.")


@command("switch-profile")
@click.argument("name", required=False)
@_for_repository
def switch_profile_command(invocation: Invocation, name: str | None, repo: bool) -> None:
    """Use another store, new or old. With no NAME, list them."""
    where = invocation.runtime, invocation.directory
    if name is None:
        invocation.finish(setup.profiles(*where), _render_profiles)
    else:
        known = folders.profile_names(invocation.runtime.home)
        result = setup.switch_profile(*where, invocation.actor, name, for_repository=repo)
        if known and name not in known:
            warn(f"{name} is a new, empty profile. The others are: {', '.join(sorted(known))}.")
        invocation.finish(result, lambda now: say(f"The profile here is {now.profile}."))


@command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion_command(invocation: Invocation, shell: str) -> None:
    """Print the script that completes commands and ids in a shell.

    For bash, add this to ~/.bashrc: eval "$(superclawd completion bash)"
    """
    completer = get_completion_class(shell)
    assert completer is not None
    root = click.get_current_context().find_root().command
    script = completer(root, {}, "superclawd", "_SUPERCLAWD_COMPLETE").source()
    invocation.finish({"script": script}, lambda _: click.echo(script))


def _format_value(value: str | bool) -> str:
    return str(value).lower() if isinstance(value, bool) else value


def _render_configuration(configuration: setup.Configuration) -> None:
    hints = get_type_hints(Settings, include_extras=True)
    rows = [
        (
            key,
            _format_value(value),
            configuration.sources[key],
            hints[key].__metadata__[0].description,
        )
        for key, value in configuration.settings.items()
    ]
    table(("Setting", "Value", "From", "Meaning"), rows, wrapped=("Value", "Meaning"))


def _render_profiles(profiles: setup.Profiles) -> None:
    for name in profiles.profiles:
        say(f"{'*' if name == profiles.profile else ' '} {name}")
