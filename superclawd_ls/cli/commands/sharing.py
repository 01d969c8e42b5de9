"""The commands that share memories through git."""

from typing import Any

import click
from msgspec.structs import asdict, replace

from superclawd_ls.cli import options
from superclawd_ls.cli.invocation import Invocation, at_terminal, command, warn
from superclawd_ls.cli.output import sharing_text
from superclawd_ls.cli.output.terminal import say
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.policy import POLICY_FILE
from superclawd_ls.presentation import wording
from superclawd_ls.service.core import Session, fill_vectors
from superclawd_ls.service.review import discard_refused
from superclawd_ls.service.setup import set_setting
from superclawd_ls.service.sharing import (
    ShareOffer,
    ShareOptions,
    Stopped,
    Synced,
    accept,
    leave_workspace,
    offer_private,
    offer_repository,
    offer_workspace,
    stop_sharing,
    sync,
    with_committed_policy,
)

_SHARE_CAPTURES = "Share what assistants capture, now and later, without waiting for your approval?"

_receive_only = click.option("--receive-only", is_flag=True, help="Send nothing from here.")
_dry_run = click.option("--dry-run", is_flag=True, help="Only list everything that would be sent.")
_ref = click.option("--ref", metavar="refs/heads/NAME", help="A branch, if the host insists.")
_auto = click.option("--auto", is_flag=True, help="Assistants' captures need no approval.")


@command("share")
@click.option("--remote", metavar="NAME|URL", help="Where to; by default the remote origin.")
@_receive_only
@click.option("--private", is_flag=True, help="Your private memories, to a --remote of your own.")
@click.option("--off", is_flag=True, help="Stop. Every memory stays, here and on the remote.")
@_ref
@_auto
@_dry_run
@options.yes
def share_command(
    invocation: Invocation,
    /,
    remote: str | None,
    private: bool,
    off: bool,
    dry_run: bool,
    yes: bool,
    **chosen: Any,
) -> None:
    """Share this repository's memories through its git remote."""
    how = ShareOptions(**chosen, may_prompt=at_terminal())
    if off and (remote or dry_run or any(chosen.values())):
        raise click.UsageError("--off goes only with --private")
    if private and not off and (how.receive_only or not remote):
        raise click.UsageError("--private needs --remote URL, and cannot be --receive-only")
    if how.auto and (private or how.receive_only):
        raise click.UsageError("--auto goes with neither --private nor --receive-only")
    session, folder = _session_to_share(invocation, how), invocation.directory
    if off:
        stopped = stop_sharing(session, private=private)
        invocation.finish(stopped, lambda done: say(f"Stopped sharing with {done.remote}."))
        return
    if private and remote:
        offer = offer_private(session, remote, folder, how)
    else:
        offer = offer_repository(session, remote, folder, how)
    _confirm_and_share(invocation, session, offer, dry_run=dry_run, yes=yes, auto=how.auto)


@click.group("workspace")
def workspace_command() -> None:
    """Share team and agent memories between repositories."""


@command("join", workspace_command)
@click.argument("url")
@_receive_only
@_ref
@_auto
@_dry_run
@options.yes
def join_command(
    invocation: Invocation, /, url: str, dry_run: bool, yes: bool, **chosen: Any
) -> None:
    """Attach this repository to the workspace at URL, a git repository."""
    how = ShareOptions(**chosen, may_prompt=at_terminal())
    if how.auto and how.receive_only:
        raise click.UsageError("--auto does not go with --receive-only")
    session = _session_to_share(invocation, how)
    offer = offer_workspace(session, url, invocation.directory, how)
    _confirm_and_share(invocation, session, offer, dry_run=dry_run, yes=yes, auto=how.auto)


@command("leave", workspace_command)
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
def leave_command(invocation: Invocation) -> None:
    """Detach this repository. Joining again brings everything back."""

    def render(stopped: Stopped) -> None:
        say(f"Left {stopped.remote}. Its team and agent memories no longer apply here.")
        if stopped.kept:
            say(f"Kept {wording.count_memories(stopped.kept)} that it never received.")

    invocation.finish(leave_workspace(invocation.session()), render)


@command("sync")
@click.option("--resend", is_flag=True, help="Put back what the team branch has lost.")
@click.option("--discard", is_flag=True, help="Stop offering your changes to team memories.")
def sync_command(invocation: Invocation, resend: bool, discard: bool) -> None:
    """Send and receive shared memories now."""
    session = invocation.session()
    if discard and (ids := discard_refused(session)):
        warn(f"No longer offered: {', '.join(ids)}. New ones stay on this machine only.")
    synced = _sync(session, resend=resend)
    invocation.finish(synced, sharing_text.synced, failed=bool(synced.errors))


def join_teammates(invocation: Invocation, session: Session, remote: str, *, asks: bool) -> None:
    """Start sharing through a remote that has memories. Without `asks`, only receive."""
    how = ShareOptions(receive_only=not asks, may_prompt=at_terminal())
    session = with_committed_policy(session)
    offer = offer_repository(session, remote, invocation.directory, how)
    synced = _sync(_agree(invocation, session, offer, yes=False, auto=False))
    if synced.errors:
        raise Refused(synced.errors[0])
    if not invocation.as_json:
        _say_shared(offer, synced)


def _session_to_share(invocation: Invocation, how: ShareOptions) -> Session:
    session = with_committed_policy(invocation.session())
    if how.auto and session.policy.share_review:
        raise Refused(f"{POLICY_FILE} has assistants' captures wait for approval; leave out --auto")
    return session


def _confirm_and_share(
    invocation: Invocation,
    session: Session,
    offer: ShareOffer,
    *,
    dry_run: bool,
    yes: bool,
    auto: bool,
) -> None:
    if dry_run:
        invocation.finish(offer.preview, lambda shown: sharing_text.preview(shown, in_full=True))
        return
    synced = _sync(_agree(invocation, session, offer, yes=yes, auto=auto))
    result = asdict(offer.preview) | asdict(synced)
    invocation.finish(result, lambda _: _say_shared(offer, synced), failed=bool(synced.errors))


def _agree(
    invocation: Invocation, session: Session, offer: ShareOffer, *, yes: bool, auto: bool
) -> Session:
    """Show the offer, ask, and accept it. Return the updated session."""
    preview, channel = offer.preview, offer.channels[0]
    if not channel.receive_only:
        if not invocation.as_json:
            sharing_text.preview(preview)
        now = len(preview.memories)
        what = f"{wording.count_memories(now)}, and later ones," if now else "what you save later"
        question = f"Share {what} with everyone who can read {preview.remote}?"
        invocation.require_consent(question, yes=yes)
        is_undecided = offer.is_first and channel.tier != "private" and not (yes or auto)
        if is_undecided and session.settings.share_review and not session.policy.share_review:
            auto = click.confirm(_SHARE_CAPTURES, default=False, err=True)
    session = accept(session, offer, auto=auto)
    if not auto:
        return session
    where = invocation.runtime, invocation.directory, invocation.actor
    review = set_setting(*where, "share_review", False, for_repository=True).value
    return replace(session, settings=replace(session.settings, share_review=review))


def _say_shared(offer: ShareOffer, synced: Synced) -> None:
    if offer.workspace:
        say(f"Joined the workspace {offer.workspace.name}.")
    elif not synced.errors:
        say("Sharing is on.")
    if only_receives := offer.channels[0].receive_only:
        say("You only receive: nothing of yours is sent.")
    sharing_text.synced(synced, apart_from=() if only_receives else offer.preview.advice)


def _sync(session: Session, *, resend: bool = False) -> Synced:
    synced = sync(session, may_prompt=at_terminal(), resend=resend)
    if synced.received and session.model and session.model.is_present():
        fill_vectors(session)
    return synced
