import pytest

from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.model.guard import Guard


def found(pattern, line, **fields):
    guards = GuardSet([Guard(on="command", pattern=pattern, bad=pattern, **fields)])
    matches = guards.in_command(line)
    assert not guards.problems
    return [match.text for match in matches]


@pytest.mark.parametrize(
    ("pattern", "line", "is_match"),
    [
        ("git push", "git -C x -c a=b --no-pager push origin", True),
        ("git push", "sudo env A=1 /usr/bin/git pu'sh'", True),
        ("git push", "sh -c 'git push'", True),
        ("git push", "git stash push", False),
        ("git push", "git --no-pager stash push", False),
        ("git push", "git -C push status", False),
        ("git push", "git commit -m 'git push'", False),
        ("git push", "cat <<EOF\ngit push\nEOF", False),
        ("git push --force", "git push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force", "git push && rm --force a", False),
        ("git commit -n", "git commit -anm a", True),
        ("git commit -n", "git commit -m '-n is bad'", False),
        ("git commit -n", "git commit -- -n", False),
        ("git add .", "git add -v .", True),
        ("git add .", "git add ./a", False),
        ("git checkout -- .", "git checkout -- .", True),
        ("rm -rf", "rm -f -r a", True),
        ("rm -f -r", "rm -vrf a", True),
        ("rm -rf", "rm -r a", False),
        ("rm -rf build", "rm -rf dist build", True),
        ("rm -rf /", "rm -rf /tmp/a", False),
        ("find -delete", "find . -depth -ls", False),
        ("go test -race", "go test ./... -race", True),
        ("go test -count=1", "go test -count 1", True),
        ("go test -count=1", "go test -count=2", False),
        ("npm i --omit dev", "npm i --omit=dev", True),
        ("make -j 4", "make -j4", True),
        ("kill -9", "kill -9 1", True),
        ("docker compose down", "docker compose -f a.yml down", True),
        ("kubectl delete", "kubectl -n prod delete pod a", True),
        ("cargo test", "cargo +nightly test", True),
        ("pip install", "uv pip install a", False),
        ("pip install", ".venv/bin/pip install a", True),
        ("pip install", "pip3.12 install a", True),
        ("pip install", "python3 -m pip install a", True),
        ("pip install", "python3 -m pip show install", False),
        ("pip install", "pipx install a", False),
        ("gradle build", "./gradle build", False),
        (".venv/bin/pytest", ".venv/bin/pytest -q", True),
        ("pip install", "{ ls; } > a; pip install b", True),
        ("pip3 install", "pip install a", False),
        ("python -m pip install", "pip install a", False),
        ("prisma migrate reset", "npx -y prisma migrate reset", True),
        ("npx prisma", "npx prisma migrate reset", True),
        ("pytest", "python -m pytest", False),
        ("git push --force", "git push -uf origin a", True),
        ("git push -f", "git push --force", True),
        ("git commit --no-verify", "git commit -nm a", True),
        ("git push --no-verify", "git push -n", False),
        ("rm -rf", "rm -R --force a", True),
        ("npm install -g", "npm i --global a", True),
        ("npm i", "npm install", True),
        ("rm -rf build", "rm -rf build/", True),
        ("rm -rf build/", "rm -rf build", True),
        ("pytest", "uv run pytest", False),
        ("sudo", "a | sudo tee b", True),
        ("pytest", ".venv/bin/pytest", False),
        ("./gradlew clean", "../gradlew clean", True),
        ("./gradlew clean", "gradlew clean", False),
        ("./bin/deploy", "/work/bin/deploy", True),
        ("bin/deploy", "tools/deploy", False),
    ],
)
def test_a_pattern_is_a_program_its_subcommand_and_options(pattern, line, is_match):
    assert bool(found(pattern, line)) == is_match


@pytest.mark.parametrize(
    "wanted", [".venv/bin/pip install", "python -m pip install", "pip3 install"]
)
def test_unless_excuses_the_wanted_way_to_start_a_program(wanted):
    assert found("pip install", f"{wanted} a; pip install b", unless=wanted) == ["pip install b"]


def test_unless_excuses_only_its_own_command():
    line = "git push --dry-run && git push a"
    assert found("git push", line, unless="git push --dry-run") == ["git push a"]
