"""The memories that every editor's tests start from, one of each sort."""

from superclawd_ls.model.memory import STATES
from superclawd_ls.service.memories.reads import list_memories
from support.project import AUTH, Project, days_ago

MARGIN = "Keep the 30-second margin"
MARGIN_TEXT = "The provider's clock runs fast, so a token is renewed early."
LOCK = "Renew under the lock"
CENTS = "Prices are stored in cents"
EXPIRING = "Staging is rebuilt on Sundays"
RETIRED = "The CSS build needs Node 16"
MARKUP = (
    "Try [this](command:workbench.action.files.newUntitledFile) <b>now</b> $(zap)\n\n"
    '![pixel](pixel.png) <img src="pixel.png">\n\nvim: set shiftwidth=13:'
)

CHANGED_AUTH = AUTH.replace("margin = 30", "margin = 5")


def lines(first, last):
    return [{"path": "src/auth.py", "start_line": first, "end_line": last}]


def by_assistant(text, days):
    then = days_ago(days)
    return {"text": text, "origin": "assistant", "created_at": then, "last_used_at": then}


def stock(project):
    project.load(
        [
            {"title": MARGIN, "text": MARGIN_TEXT, "kind": "gotcha", "anchors": lines(4, 6)},
            {"text": LOCK, "anchors": lines(9, 11)},
            {"text": CENTS, "kind": "convention"},
            by_assistant(EXPIRING, 85),
            by_assistant(RETIRED, 120),
        ]
    )
    return project


def stored(project, title):
    """The memory with this title as the store has it now, or None."""
    memories = list_memories(project.session(), states=STATES).memories
    return next((memory for memory in memories if memory.title == title), None)


def share(project, scratch):
    remote = scratch / "remote.git"
    project.git("clone", "--quiet", "--bare", ".", remote)
    project.git("remote", "add", "origin", remote)
    project.json("share", "--yes", env={"SUPERCLAWD_SHARE_REVIEW": "off"})  # assistants' too
    return remote


def edit_at_once(project, scratch, memory_id, start=""):
    """Leaves a shared memory in conflict between texts that end in Ours and Theirs."""
    project.git("clone", "--quiet", scratch / "remote.git", scratch / "clone")
    teammate, env = Project(scratch / "clone"), {"SUPERCLAWD_HOME": str(scratch / "theirs")}
    teammate.json("share", "--yes", env=env)
    teammate.json("edit", memory_id, "--text", f"{start}Theirs", env=env)
    project.json("edit", memory_id, "--text", f"{start}Ours")
    project.json("sync")
    teammate.json("sync", env=env)
    project.json("sync")
