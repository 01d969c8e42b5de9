"""The hook that we ship, run by pre-commit itself."""

import os
import subprocess
import sys
from pathlib import Path

MANIFEST = Path(__file__).parents[2] / ".pre-commit-hooks.yaml"
RULES = """\
- Never use eval, as the input is a user's.
  <!-- guard: {"on": "code", "pattern": "eval($A)", "bad": "eval(x)", "level": "block"} -->
"""


def test_the_hook_judges_only_what_is_staged(project, tmp_path):
    project.write(MANIFEST.name, MANIFEST.read_text())
    project.write("AGENTS.md", RULES)
    project.write("old.py", "eval(old)\n")
    project.commit()
    hook = "{id: superclawd-check}"
    source = f"repo: '{project.root}', rev: '{project.git('rev-parse', 'HEAD')}'"
    (config := tmp_path / "config.yaml").write_text(f"repos: [{{{source}, hooks: [{hook}]}}]")
    project.run("import")
    project.write("staged.py", "eval(staged)\n")
    project.git("add", "staged.py")
    project.write("old.py", "eval(old)\neval(unstaged)\n")
    project.write("scratch.py", "eval(untracked)\n")

    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    done = subprocess.run(
        [sys.executable, "-m", "pre_commit", "run", "--config", config],
        cwd=project.root,
        env=os.environ | {"PATH": path, "PRE_COMMIT_HOME": str(tmp_path / "pre-commit")},
        capture_output=True,
        text=True,
        check=False,
    )
    listed = [line for line in done.stdout.splitlines() if ": block: Never use eval" in line]
    assert [line.partition(": ")[0] for line in listed] == ["staged.py:1"], done.stdout
    assert done.returncode == 1
