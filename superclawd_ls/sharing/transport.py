"""Running git against a remote with the credentials and settings of the user's clone."""

import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from superclawd_ls.model.errors import SuperclawdError
from superclawd_ls.presentation import wording
from superclawd_ls.sharing import addresses
from superclawd_ls.sharing.access import Access
from superclawd_ls.system import git

_SECONDS = 120
_REASON_CHARS = 400
_USUAL_BRANCHES = ("refs/heads/main", "refs/heads/master")
_NO_PROMPTS = {
    "GIT_ASKPASS": "",  # set but empty, it also overrules core.askPass and SSH_ASKPASS
    "SSH_ASKPASS_REQUIRE": "never",
    "GCM_INTERACTIVE": "never",
}
_UNTRUSTED = "this clone's own git settings are used only after you run `superclawd sync` in it"
_NOISE = re.compile(r"hint:|To |Done$|error: failed to push|Please make sure|and the repository")

_is_unasked = ContextVar("is_unasked", default=False)


class RemoteError(SuperclawdError):
    """A remote cannot be reached, or refused a push."""


class Advertised(NamedTuple):
    default_branch: str | None
    object_format: str


@contextmanager
def unasked() -> Iterator[None]:
    """Mark a block as background work, which opens no dialog and trusts no new clone settings."""
    token = _is_unasked.set(True)
    try:
        yield
    finally:
        _is_unasked.reset(token)


class Transport:
    """Access to one remote. Only a remote that is the clone's `own` gets its HTTP headers."""

    def __init__(
        self, url: str, clone: Path, trust_folder: Path, *, own: bool, may_prompt: bool
    ) -> None:
        self.url = url
        self._clone = clone
        self._trust_folder = trust_folder
        self._own = own
        self._may_prompt = may_prompt

    @property
    def committer(self) -> str:
        return self._access.committer

    def run(self, folder: Path, *arguments: str) -> git.Finished:
        env = {"GIT_DIR": str(folder)} if (folder / "objects").is_dir() else {}
        try:
            if not _is_unasked.get():
                self._access.trust()
            elif self._own and self._access.sets_a_route and not self._access.is_trusted:
                raise RemoteError(f"not syncing with {addresses.shown(self.url)}: {_UNTRUSTED}")
            settings = list(self._access.settings(self.url, own=self._own))
            # An askpass program may open a dialog, but in CI it is how a token is given.
            if _is_unasked.get() and not os.environ.get("CI"):
                env |= _NO_PROMPTS
                settings.append(("credential.interactive", "false"))
            return git.contact(
                folder,
                *arguments,
                env=env,
                settings=settings,
                timeout=_SECONDS,
                may_prompt=self._may_prompt,
            )
        except git.GitError as error:
            raise RemoteError(f"cannot reach {addresses.shown(self.url)}: {error}") from None

    def read(self, folder: Path, *arguments: str) -> str:
        """Return a command's output. Raise RemoteError if it fails."""
        done = self.run(folder, *arguments)
        if done.returncode != 0:
            raise self.unreachable(done)
        return done.stdout.decode(errors="replace")

    def probe(self) -> Advertised:
        """Return the remote's default branch and object format. Raise if it cannot be read."""
        return self.advertised() or self._probe_empty()

    def advertised(self) -> Advertised | None:
        """Return what `ls-remote` shows, or None if the remote has no default branch yet."""
        with tempfile.TemporaryDirectory() as scratch:
            wanted = ("HEAD", *_USUAL_BRANCHES)
            listed = self.read(Path(scratch), "ls-remote", "--symref", "--", self.url, *wanted)
        commits = {ref: commit for commit, ref in re.findall(r"(?m)^(\w+)\t(\S+)$", listed)}
        head = re.match(r"ref: (refs/heads/\S+)\tHEAD\n", listed)
        # HEAD often names a branch that was never pushed, so try the usual names too.
        branch = head[1] if head else next((b for b in _USUAL_BRANCHES if b in commits), None)
        commit = commits.get("HEAD") or commits.get(branch or "")
        return Advertised(branch, "sha256" if len(commit) == 64 else "sha1") if commit else None

    def unreachable(self, done: git.Finished) -> RemoteError:
        advice = "" if self._access.is_trusted else f"; {_UNTRUSTED}"
        return RemoteError(f"cannot reach {addresses.shown(self.url)}: {reason(done)}{advice}")

    def _probe_empty(self) -> Advertised:
        """Probe an empty remote by cloning it, the only way to learn its default branch."""
        with tempfile.TemporaryDirectory() as name:
            scratch, clone = Path(name), "--git-dir=clone"
            self.read(scratch, "clone", "--bare", "--single-branch", "--", self.url, "clone")
            return Advertised(
                git.find(scratch, clone, "symbolic-ref", "-q", "HEAD"),
                git.read(scratch, clone, "rev-parse", "--show-object-format"),
            )

    @cached_property
    def _access(self) -> Access:
        return Access(self._clone, self._trust_folder)


def reason(done: git.Finished) -> str:
    """Return the error output of git and the host as one line."""
    lines = []
    for line in (done.stderr + b"\n" + done.stdout).decode(errors="replace").splitlines():
        said = re.sub(r"^(?:!\t\S+\t|(?:remote: *|fatal: |error: )+)", "", line).strip()
        if said and not _NOISE.match(line):
            lines.append(said.rstrip("."))
    text = addresses.shown("; ".join(dict.fromkeys(lines))) or "git gave no reason"
    return wording.printable(wording.shorten(text, _REASON_CHARS))
