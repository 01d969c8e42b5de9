"""Things that wait for a person's decision, as the editors' tests need them."""

from superclawd_ls.model.actor import Actor
from superclawd_ls.service.memories.captures import Lesson, capture
from support.project import AUTH, Project
from support.shop import CENTS, share, stored

RULES = """\
- Never run `yarn add`: it ignores our lock file.
- Use `clock.now()` instead of `time.time()`.
- Call `is_valid` before each request to the provider.
"""
LEAD = "Renew earlier"
MILLS = "Prices are stored in tenths of a cent"
MONDAYS = "Deploy only on Mondays"
RENEW = "Renew tokens under the lock"
STAGING = "Staging has no mail server"


def propose(project, text, title):
    """Have an assistant correct the person's lesson with this title. Return the proposal's id."""
    lesson = Lesson(text=text, supersedes=stored(project, title).id)
    return capture(project.session(Actor("assistant")), lesson).memory.id


def teammate_runs(project, scratch, *commands):
    """Have Bob run these commands in a clone of a shared project, and receive the changes."""
    project.git("clone", "--quiet", scratch / "remote.git", scratch / "bob")
    bob, env = Project(scratch / "bob"), {"SUPERCLAWD_HOME": str(scratch / "bobs-home")}
    bob.git("config", "user.email", "bob@example.com")
    for command in (("share", "--yes"), *commands, ("sync",)):
        bob.json(*command, env=env)
    project.json("sync")


def add_history(project):
    """Commit one rule that goes out of date, two that can be guarded, and a lesson."""
    project.write("AGENTS.md", RULES)
    project.commit()
    project.write("src/auth.py", AUTH.replace("is_valid", "is_fresh"))
    project.commit("Name it better")
    project.write("src/auth.py", AUTH.replace("is_valid", "is_fresh").replace("30", "90"))
    project.commit(f"{LEAD}\n\nThe margin must be long, because their clock runs fast.")


def stage(project, scratch):
    """Leave a proposal, three changes by Bob, and a history whose rules are not imported yet."""
    project.load([CENTS, RENEW, MONDAYS, STAGING])
    project.json("config", "auto_sync", "false")
    share(project, scratch)
    renew, mondays, staging = (stored(project, title).id for title in (RENEW, MONDAYS, STAGING))
    teammate_runs(
        project,
        scratch,
        ("edit", renew, "--text", "Renew tokens at any time"),
        ("retire", mondays),
        ("forget", staging, "--yes"),
    )
    propose(project, MILLS, CENTS)
    add_history(project)
