import pytest

from superclawd_ls.guards.proof import prove
from superclawd_ls.guards.selection_drafts import draft_guard
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard

SECRET = "ghp_" + "a1B2" * 9
PYTHON = {"language": "python"}


@pytest.mark.parametrize(
    ("on", "pattern", "bad", "fields", "advice"),
    [
        ("code", "f($A)", "g(1)", PYTHON, "read as python, which lacks 'f'"),
        ("code", "f($A)", "f(1, 2)", PYTHON, "$$$A for any number"),
        ("code", "f($A)", "# f(1)", PYTHON, "outside comments"),
        ("code", "f($A", "f(1)", PYTHON, "does not parse"),
        ("code", "f($A)", "f(1)", {**PYTHON, "unless": "a; b"}, "`unless` does not parse"),
        ("code", "f($A)", "f(1)", {"good": "a = f(2)"}, "also matches `good`, at 'f(2)'"),
        ("code", "f($A)", "f(1)", {"unless": "f($B)"}, "`unless` excuses `bad`"),
        ("code", "f($A)", "f(1)", {"fix": "g($B)"}, "`fix` uses $B"),
        ("code", "f($$$)", "f(1)", {"fix": "g($$$)"}, "`fix` uses $$$"),
        ("code", "f($A)", "f(1)", {"language": "sql"}, "use a text guard"),
        ("code", "f($A)", "f(1)", {"globs": ("*.sql",)}, "use a text guard"),
        ("code", "f($A)", "g(1)", {}, "in no language"),
        ("text", "f(", "f(", {}, "not a regular expression (missing )"),
        ("text", "a(?!b)", "a", {}, "put the exception in `unless`"),
        ("text", r"ghp_\w+", SECRET, {}, "once its secret is redacted"),
        ("text", SECRET, SECRET, {}, "looks like a secret"),
        ("text", "a" * 2049, "a", {}, "longer than 2 KB"),
        ("text", "a", "a" * 4097, {}, "longer than 4 KB"),
        ("text", "a", "a", {"globs": ("a" * 1025,)}, "longer than 1 KB"),
        ("text", "a", "a\0", {}, "NUL"),
        ("text", "a", " ", {}, "needs `bad`"),
        ("text", "", "a", {}, "needs a `pattern`"),
        ("command", "curl | sh", "curl a | sh", {}, "one command"),
        ("command", "A=1 make", "A=1 make", {}, "start with a program"),
        ("command", "git push .*", "git push a", {}, "no wildcard"),
        ("command", "make", "make", {"globs": ("a",)}, "takes no `globs`"),
        ("path", "gen/*", "gen/a/b", {}, "** crosses folders"),
        ("output", "Error", "error", {}, "same case"),
        ("file", "a", "a", {}, "`on` must be one of"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_guard_that_fails_its_proof_is_refused_with_advice(on, pattern, bad, fields, advice):
    with pytest.raises(InvalidInput) as refusal:
        prove(Guard(on=on, pattern=pattern, bad=bad, **fields))
    assert advice in str(refusal.value)
    assert SECRET not in str(refusal.value)


def test_a_parsers_failure_is_a_refusal(monkeypatch):
    def fail(*_):
        raise RuntimeError

    monkeypatch.setattr("superclawd_ls.guards.code_matcher.CodeMatcher.find", fail)
    with pytest.raises(InvalidInput, match="cannot be run"):
        prove(Guard(on="code", pattern="f($A)", bad="f(1)", **PYTHON))


def test_a_proved_guard_is_redacted_and_proves_again():
    guard = prove(Guard(on="output", pattern="denied", bad=f"denied {SECRET}\r\n", level="block"))
    assert (guard.bad, guard.level) == ("denied [REDACTED]", "note")
    assert prove(guard) == guard


@pytest.mark.parametrize(
    ("bad", "fields", "nearby", "language"),
    [
        ("f(1)", {"language": "C#"}, [], "csharp"),
        ("f(1)", {"globs": ("src/**/*.go", "!*.py")}, [], "go"),
        ("f(1)", {"globs": ("*.{ts,tsx}",)}, [], "typescript"),
        ("f(1)", {"globs": ("src/**",)}, ["a.rb", "README.md"], "ruby"),
        ("fn g(a: &mut u8) { let b = f(a)?; }", {}, [], "rust"),
        ("f(1)", {}, [], None),
    ],
)
def test_the_language_follows_from_the_globs_or_the_example(bad, fields, nearby, language):
    assert prove(Guard(on="code", pattern="f($A)", bad=bad, **fields), nearby).language == language


@pytest.mark.parametrize(
    ("path", "selection", "on", "pattern"),
    [
        ("a.py", "    stamp = datetime.now()\n", "code", "datetime.now()"),
        ("a.py", f"login('{SECRET}')", "code", "login($$$ARGS)"),
        ("a.go", 'fmt.Println("a", f(b))', "code", "fmt.Println($$$ARGS)"),
        ("a.rs", "let a = dbg!(b);", "code", "dbg!($$$ARGS)"),
        ("a.js", "f(a).then(b)", "code", "f(a).then(b)"),
        ("a.py", "# type: ignore[a] (", "text", r"#\s+type:\s+ignore\[a\]\s+\("),
        ("a.sql", "SELECT *\nFROM a", "text", r"SELECT\s+\*"),
    ],
    ids=range(7),
)
def test_a_selection_becomes_a_draft(path, selection, on, pattern):
    draft = draft_guard(path, selection)
    assert (draft.on, draft.pattern) == (on, pattern)
    assert SECRET not in draft.bad
