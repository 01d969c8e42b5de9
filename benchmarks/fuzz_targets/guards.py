"""Guards' patterns, the shell lines that they judge, and the rules that they are drafted from."""

from pathlib import Path

from benchmarks.fuzz_targets.target import (
    CODE,
    Target,
    as_json,
    as_text,
    for_files,
    never_refused,
)
from superclawd_ls.assistants.actions import shell_action
from superclawd_ls.assistants.adapters import adapter_for
from superclawd_ls.assistants.events import as_event, read_fields
from superclawd_ls.assistants.tool_calls import planned_call
from superclawd_ls.guards.bans import bans_in
from superclawd_ls.guards.drafter import GuardDrafter
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.linters import Linters
from superclawd_ls.guards.proof import prove
from superclawd_ls.guards.quotes import triggers_in
from superclawd_ls.importers.guard_comments import comment_for, take_out_guards
from superclawd_ls.leads.messages import read_message
from superclawd_ls.model.guard_json import read_guard

GUARDS: list[dict[str, object]] = [
    {"on": "code", "pattern": "print($$$A)", "bad": "print(1)", "fix": "log($$$A)"}
    | {"language": "python", "unless": "print($$$, file=$F)", "good": "log(1)"},
    {"on": "code", "pattern": "$A.unwrap()", "bad": "x.unwrap()", "globs": ["src/**/*.rs"]},
    {"on": "code", "pattern": "$A == null", "bad": "if (a == null) {}", "level": "note"},
    {"on": "text", "pattern": r"\b(TODO|FIXME)[: ]{1,2}", "bad": "# TODO: a", "fix": r"\1 "}
    | {"unless": r"#\d+", "globs": ["*.{py,md}", "!docs/**"]},
    {"on": "command", "pattern": "git push --force", "bad": "git push -f", "level": "block"}
    | {"unless": "git push --dry-run", "good": "git push"},
    {"on": "command", "pattern": "yarn add", "bad": "cd web && yarn add x", "fix": "pnpm add"},
    {"on": "path", "pattern": "gen/**", "bad": "gen/a.py", "unless": "gen/[A-Z]*.md"},
    {"on": "output", "pattern": "EADDRINUSE", "bad": "Error: EADDRINUSE"},
]
SHELL_LINES = [
    "cd . && bash -lc 'sed -n 1,5p auth.py | tee a' > b 2>&1; git -C . push -f",
    'A=1 sudo -u b env C="$(yarn add x)" timeout 5 python -m pip install "${D:-e}" `f` &',
    "cat > gen/a.py <<'END'\nprint(1)  # TODO: a\nEND\nsed -i.bak -e 's/lock/key/g' auth.py",
    "for f in *.py; do (cd gen; cp ../$f {a,b}.py); done; if [[ -f a ]]; then mv a b; fi",
    "rg -n -e 'renew\\(' -g '*.py' . | xargs -I{} head -n 20 {}; git diff -- auth.py | tail -5",
    "find . -name '*.py' -exec grep -c $'a\\tb\\x41' {} +; printf 'print(%s)\\n' 1 >> auth.py",
    "cat auth.py | sed -n '1,2p;3p' | sed -n '1p;2p' | tail -n +1; git show HEAD:auth.py",
    "echo 'print(2)' | tee -a auth.py; case $1 in a) npx yarn add b;; esac; awk 'NR<=9' auth.py",
]
_RULES = [
    b"## Never\n\n- Never run `git push --force` or `npm install`; use `pnpm add <name>`.\n",
    b"Do not call `datetime.now()` in `src/`. Use `clock.now()` instead, except in tests.",
    b'Don\'t edit `gen/**` by hand. If you see "EADDRINUSE: address in use", run `make stop`.',
    b"| Avoid | Use |\n|---|---|\n| `console.log` | `log` |\n\nNo `any`.\n```sh\n$ make a\n```",
    b'Revert "Fix a race"\n\nThe lock must be held, because two workers would both send it.\n\n'
    b"This reverts commit 1339fd33.\n\n* Add a test (#12)\n\nSigned-off-by: A <a@example.com>\n",
]
_LINTER_FILES = {
    "pyproject.toml": '[tool.ruff.lint]\nselect = ["T", "TID"]\nignore = ["T203"]\n'
    'flake8-tidy-imports.banned-api."os.system".msg = "no"\n',
    ".eslintrc.json": '{"rules": {"no-console": ["error"], "no-restricted-properties": '
    '[2, {"object": "a", "property": "b"}]}}',
    ".golangci.yml": "linters:\n  enable: [forbidigo]\n  settings:\n    forbidigo:\n"
    "      forbid: [{pattern: '^print.*$'}, panic]\n",
    "Cargo.toml": '[lints.clippy]\nunwrap_used = { level = "deny" }\npanic = "warn"\n',
    "clippy.toml": 'disallowed-methods = ["std::env::var", { path = "a::b" }]\n',
    ".rubocop.yml": "Rails/Output:\n  Enabled: true\n  Exclude: [!ruby/regexp /a/]\n",
}
_DIFF = "diff --git a/auth.py b/auth.py\n--- a/auth.py\n+++ b/auth.py\n@@ -1,2 +1,2 @@\n-a\n+b\n"


def proved_guards() -> GuardSet:
    return GuardSet(prove(read_guard(each)) for each in GUARDS)


def patterns(root: Path) -> Target:
    def parse(data: bytes) -> None:
        """A guard that is accepted can be run, and comes back whole from a rule file."""
        guard = prove(read_guard(as_text(data)))
        with never_refused():
            guards = GuardSet([guard])
            for path in ("auth.py", "src/a.rs", "a.ts"):
                guards.added_to_file(path, CODE, f"{CODE}{guard.bad}\n")
            guards.in_command(guard.bad)
            guards.in_path(guard.bad)
            guards.in_output(guard.bad)
            [comment] = take_out_guards(f"- A rule\n  {comment_for(guard)}\n").comments
            assert comment.guard().target == guard.target

    return Target(parse, list(map(as_json, GUARDS)))


def shell_lines(root: Path) -> Target:
    @never_refused()
    def parse(data: bytes) -> None:
        """The line is only read, never run."""
        call = {"tool_name": "Bash", "tool_input": {"command": as_text(data)}}
        event = as_event(read_fields(as_json({"hook_event_name": "PreToolUse"} | call)))
        guards.in_command(line := event.argument("command"))
        planned_call(adapter_for("claude"), event, root)
        shell_action(line, _DIFF)

    (root / "auth.py").write_text(CODE)
    guards = proved_guards()
    return Target(parse, [line.encode() for line in SHELL_LINES])


def leads(root: Path) -> Target:
    @never_refused()
    def parse(data: bytes) -> None:
        triggers_in(text := as_text(data))
        read_message(text)
        for ban in bans_in(text):
            drafter.draft(ban)

    drafter = GuardDrafter(["src/auth.py", "gen/a.py", "web/a.ts", "tests/test_a.py"])
    return Target(parse, _RULES)


def linters(root: Path) -> Target:
    @never_refused()
    def parse(name: str, data: bytes) -> None:
        Linters({name: as_text(data)}.get).forbid("print()")

    return for_files(_LINTER_FILES, parse)
