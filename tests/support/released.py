"""Teammates who still run release 0.1.0."""

import os

from support.programs import do_without
from support.project import Project

# Keep today's package off its path, and let it cache bytecode: it is installed without any.
_PYTHON_SETTINGS = {"PYTHONPATH": "", "PYTHONDONTWRITEBYTECODE": ""}


class ReleasedMember(Project):
    """A clone and a home in which every command is run by 0.1.0, from its own environment.

    Drive it with `json`, `remember`, `recall` and `texts`. It has no `session` or `server`, as
    those would open its store with today's code and migrate it.
    """

    session = server = None

    def __init__(self, root, name):
        super().__init__(root)
        self.program = (_released_program(),)
        self.email = f"{name}@example.com"
        self.home = self.root.parent / f"{name}-home"
        self.git("config", "user.email", self.email)

    @classmethod
    def join(cls, team, name, *, sharing=True):
        root = team.folder / f"{name}-{team.name}"
        team.origin.git("clone", "--quiet", team.origin.url, str(root))
        member = cls(root, name)
        if sharing:
            member.json("share", "--yes")
        return member

    def run(self, *arguments, env=None, **options):
        env = _PYTHON_SETTINGS | {"SUPERCLAWD_HOME": str(self.home)} | (env or {})
        return super().run(*arguments, env=env, **options)

    def sync(self):
        """So that `settle` takes these members too."""
        return self.json("sync")


def _released_program():
    program = os.environ.get("TEST_RELEASE_010")
    if not program:
        do_without("release 0.1.0 is not installed (.ci/install/release.sh installs it)")
    return program
