"""Pinning code in a scratch repository, and asking where it is now."""

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target
from support.project import Project


def line_of(text, piece, occurrence=0):
    """1-based."""
    return [number for number, line in enumerate(text.split("\n"), 1) if piece in line][occurrence]


class Pinned:
    """From the line with `first` to the next one with `last`; without either, the whole file."""

    def __init__(self, project, path, first=None, last=None, *, symbol=None, occurrence=0):
        self.project = project
        start = end = None
        if first:
            text = (project.root / path).read_text()
            start = line_of(text, first, occurrence)
            rest = "\n".join(text.split("\n")[start - 1 :])
            end = start + line_of(rest, last or first) - 1
        target = Target(path=path, start_line=start, end_line=end, symbol=symbol)
        self.pin = Checkout(project.root).pin(target).pin

    def placement(self, project=None):
        """As a new process would find it."""
        return Checkout((project or self.project).root).locate([self.pin])[0]

    def state(self, project=None):
        return self.placement(project).anchor.state

    def now(self):
        """The state, the path and the text of the first line."""
        anchor = self.placement().anchor
        if anchor.start_line is None:
            return anchor.state, anchor.path, None
        lines = (self.project.root / anchor.path).read_text().split("\n")
        return anchor.state, anchor.path, lines[anchor.start_line - 1].strip()

    def confirm(self):
        self.pin = Checkout(self.project.root).confirm(self.pin)


def edit(project, path, old, new):
    text = (project.root / path).read_text()
    assert old in text
    project.write(path, text.replace(old, new))


def clone_of(project, *options):
    clone = Project(project.root.with_name("clone"))
    project.git("config", "uploadpack.allowFilter", "true")
    project.git("clone", "--quiet", *options, project.root.as_uri(), str(clone.root))
    return clone
