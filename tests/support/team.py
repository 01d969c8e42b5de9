"""People who share a repository: bare remotes, and a clone and a home for each member."""

import subprocess
from contextlib import contextmanager

from superclawd_ls.model.actor import PERSON, Actor
from superclawd_ls.model.memory import STATES
from superclawd_ls.service.core.runtime import Runtime
from superclawd_ls.service.core.session import open_session
from superclawd_ls.service.memories import edits, reads
from superclawd_ls.service.memories.captures import Lesson, capture
from superclawd_ls.service.retrieval.for_query import recall
from superclawd_ls.service.review.groups import decay_review
from superclawd_ls.service.sharing import offers
from superclawd_ls.service.sharing.exchange import sync
from superclawd_ls.service.sharing.summary import summarise
from superclawd_ls.store.channels import Channels
from support.project import Project

ASSISTANT = Actor("assistant")
REPO_REF = "refs/superclawd/repo"

_PROTECTION = """\
#!/bin/sh
while read old new ref; do
    author=$(git log -1 --format=%ae "$new")
    if [ "$ref" = refs/heads/main ] && [ "$author" != "MAINTAINER" ]; then
        echo "main is protected" >&2
        exit 1
    fi
done
"""


class Remote(Project):
    @classmethod
    def create(cls, root, *options):
        root.mkdir()
        remote = cls(root)
        remote.git("init", "--quiet", "--bare", *options)
        return remote

    @property
    def url(self):
        return str(self.root)

    def hook(self, name, script):
        file = self.write(f"hooks/{name}", script)
        file.chmod(0o755)
        return file

    def protect_main(self, maintainer):
        return self.hook("pre-receive", _PROTECTION.replace("MAINTAINER", maintainer.email))

    def everything(self):
        """The content of every object, reachable or not."""
        return objects_in(self.root)

    def files(self, ref=REPO_REF):
        return self.git("ls-tree", "-r", "--name-only", ref).splitlines()

    @contextmanager
    def offline(self):
        away = self.root.rename(self.root.with_name("away"))
        try:
            yield
        finally:
            away.rename(self.root)

    @contextmanager
    def by_hand(self, ref=REPO_REF, author="hand@example.com"):
        """A working tree of the ref, which is committed and pushed afterwards."""
        tree = Project(self.root.with_name(f"by-hand-{len(list(self.root.parent.iterdir()))}"))
        tree.root.mkdir()
        object_format = self.git("rev-parse", "--show-object-format")
        tree.git("init", "--quiet", f"--object-format={object_format}")
        tree.git("config", "user.email", author)
        if self.git("for-each-ref", ref):
            tree.git("pull", "--quiet", self.url, ref)
        yield tree
        tree.commit()
        tree.git("push", "--quiet", "--force", self.url, f"HEAD:{ref}")


class Member(Project):
    """The command line and the service, both with this member's own SUPERCLAWD_HOME."""

    def __init__(self, root, name):
        super().__init__(root)
        self.email = f"{name}@example.com"
        self.home = self.root.parent / f"{name}-home"
        self.runtime = Runtime(home=self.home)
        self.git("config", "user.email", self.email)

    def run(self, *arguments, env=None, **options):
        env = {"SUPERCLAWD_HOME": str(self.home)} | (env or {})
        return super().run(*arguments, env=env, **options)

    def session(self, actor=PERSON):
        return open_session(self.runtime, self.root, actor)

    def share(self, remote=None, **options):
        session, how = self.session(), offers.ShareOptions(**options)
        offer = offers.offer_repository(session, remote, self.root, how)
        return sync(offers.accept(session, offer, auto=how.auto))

    def push(self, *arguments):
        """Commit everything, and push it."""
        self.commit()
        self.git("push", "--quiet", *(arguments or ("origin", "HEAD")))

    def held(self):
        """How many memories the gate holds back, by reason."""
        return {held.reason: held.count for c in self.sharing().channels for held in c.held}

    def join(self, workspace):
        session = self.session()
        offer = offers.offer_workspace(session, workspace.url, self.root)
        return sync(offers.accept(session, offer))

    def sync(self, *, fails=False, **options):
        synced = sync(self.session(), **options)
        assert bool(synced.errors) == fails, synced.errors
        return synced

    def save(self, text, actor=PERSON, **lesson):
        return capture(self.session(actor), Lesson(text=text, **lesson)).memory.id

    def edit(self, memory_id, text=None, actor=PERSON, **changes):
        edits.edit(self.session(actor), memory_id, edits.Changes(text=text, **changes))

    def memories(self, states=STATES):
        return {m.id: m for m in reads.list_memories(self.session(), states=states).memories}

    def active(self):
        return sorted(memory.text for memory in self.memories(["active"]).values())

    def recalled_by_assistant(self, query):
        return [hit.memory.text for hit in recall(self.session(ASSISTANT), query).results]

    def past_texts(self, memory_id):
        return {step.text for step in reads.history(self.session(), memory_id).history} - {None}

    def is_shared(self, memory_id):
        return Channels(self.session().store).is_known(memory_id)

    def review(self):
        return decay_review(self.session())

    def sharing(self):
        return summarise(self.session())


class Team:
    def __init__(self, folder, name="shop"):
        self.folder = folder
        self.name = name
        self.origin = Remote.create(folder / f"{name}.git")
        Project.create(folder / f"{name}-seed").git("push", "--quiet", self.origin.url, "main")

    def member(self, name, *clone_options, sharing=True, clone=None):
        root = self.folder / (clone or f"{name}-{self.name}")
        url = f"file://{self.origin.url}" if clone_options else self.origin.url
        self.origin.git("clone", "--quiet", *clone_options, url, str(root))
        member = Member(root, name)
        if sharing:
            assert not member.share().errors
        return member


def objects_in(repository):
    every = ["git", "cat-file", "--batch-all-objects", "--batch"]
    done = subprocess.run(every, cwd=repository, capture_output=True, check=True)
    return done.stdout.decode(errors="replace")


def settle(*members):
    """Twice round, so that the first hears from the last."""
    for member in (*members, *members[:-1]):
        member.sync()
