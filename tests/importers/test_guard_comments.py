"""Writing a guard into a rule file changes no lesson and no other byte."""

import re

import pytest

from superclawd_ls.model.errors import Refused
from superclawd_ls.model.guard import Guard
from superclawd_ls.service.guards import list_guards
from superclawd_ls.service.memories import list_memories
from superclawd_ls.service.transfer import follow_edits, import_files, write_guard

YARN = Guard(on="command", pattern="yarn add", bad="yarn add é", level="block")
RULE, OTHER = "Never install with yarn in this project.", "Always run the linter before a commit."
FILES = {
    "no final newline": f"# Tools\n\n{OTHER}\n\n{RULE}".encode(),
    "CRLF and a BOM": f"\ufeff- {RULE}\r\n- {OTHER}\r\n".encode(),
    "Windows-1252": f"{RULE}\n\nThe café's menu must stay in French.\n".encode("cp1252"),
    "front matter": f"---\nglobs: src/**\n---\n1. {RULE}\n2. {OTHER}\n".encode(),
    "an example": f"{RULE}\n\n```sh\npnpm add x\n```\n\n## More\n\n{OTHER}\n".encode(),
    "sub-points": f"- {RULE}\n  - It ignores the lock file\n\n  It is slow.\n- {OTHER}\n".encode(),
    "one rule a line": f"{OTHER}\n{RULE}\nNever push to the main branch.\n".encode(),
    "a terse list": f"Avoid these:\n\n- bower\n- yarn\n- grunt\n\n{OTHER}\n".encode(),
}


def imported(project, content):
    (project.root / "AGENTS.md").write_bytes(content)
    session = project.session()
    import_files(session, [project.root / "AGENTS.md"])
    return session, next(m for m in list_memories(session).memories if "yarn" in m.text)


@pytest.mark.parametrize("shape", FILES)
def test_a_written_guard_is_read_back_on_its_rule(project, shape):
    session, memory = imported(project, FILES[shape])
    before = [(m.text, m.revision) for m in list_memories(session).memories]
    write_guard(session, memory.id, YARN)
    follow_edits(session)
    listed = list_guards(session)
    assert [(row.id, row.guard.bad) for row in listed.guards] == [(memory.id, YARN.bad)]
    assert listed.problems == []
    assert [(m.text, m.revision) for m in list_memories(session).memories] == before
    content = (project.root / "AGENTS.md").read_bytes()
    assert re.sub(rb" *<!--.*-->\r?\n", b"", content).rstrip() == FILES[shape].rstrip()
    assert (b"-->\r\n" in content) == (b"\r\n" in FILES[shape])


def test_a_table_is_not_cut_in_two(project):
    table = f"| Tool | Rule |\n|---|---|\n| yarn | {RULE} {RULE} |\n| lint | {OTHER} {OTHER} |\n"
    session, memory = imported(project, table.encode())
    with pytest.raises(Refused, match="row of a table"):
        write_guard(session, memory.id, YARN)
    assert (project.root / "AGENTS.md").read_text() == table
