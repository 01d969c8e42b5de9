"""The languages that code guards can parse, by ast-grep's names for them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from superclawd_ls.model.errors import InvalidInput


class Dialect(NamedTuple):
    suffixes: str
    # Code around a fragment, at `…`, that makes it parse as a statement, a member, a type, etc.
    contexts: tuple[str, ...] = ()
    aliases: str = ""
    also_covers: str = ""  # languages whose files its guards apply to as well
    is_data: bool = False  # only a guard that names it, or its files, applies to it
    has_two_quotes: bool = False  # 'a' and "a" are the same string
    has_dollar_names: bool = False  # `$NAME` is code of its own, too


_C = ("void f() { …; }", "void f() { x = …; }", "void f() { … }", "…\n", "… x;")
_CLASSES = (
    *(f"class C {{ void f() {{ {body} }} }}" for body in ("…;", "x = …;", "…", "try {} …")),
    *("class C { … }", "class C { … x; }", "class C { … void f() {} }", "…;"),
)
_JAVASCRIPT = ("x = …", "x = {…}", "class C { … }", "try {} …", "<a … />", "… {}")
_TYPESCRIPT = (*_JAVASCRIPT, "let x: …", "let x…", "class C { … f() {} }")
_PYTHON = ("f(…)", "…\n  pass", "try:\n  pass\n…", "try:\n  pass\n…\n  pass", "…\ndef f(): pass")
_GO = ("func f() {\n…\n}", "func f() {\nx = …\n}", "var x …", "import …", "var x = T{…}")
_RUST = ("fn f() { …; }", "fn f() { … }", "type T = …;", "…\nfn f() {}", "…;")
_SOLIDITY = (
    *(f"contract C {{ function f() {{ {body} }} }}" for body in ("…;", "…")),
    "contract C { … }",
)

DIALECTS = {
    "python": Dialect("py pyi pyw", _PYTHON, "python3", has_two_quotes=True),
    "javascript": Dialect(
        "js jsx mjs cjs", _JAVASCRIPT, "node", "typescript tsx", has_two_quotes=True
    ),
    "typescript": Dialect("ts mts cts", _TYPESCRIPT, also_covers="tsx", has_two_quotes=True),
    "tsx": Dialect("tsx", _TYPESCRIPT, has_two_quotes=True),
    "go": Dialect("go", _GO, "golang"),
    "rust": Dialect("rs", _RUST),
    "java": Dialect("java", _CLASSES),
    "csharp": Dialect("cs", _CLASSES, "c#"),
    "c": Dialect("c", _C, also_covers="cpp"),
    "cpp": Dialect("cc cpp cxx h hh hpp hxx", (*_C, "…;", "void f() { try {} … }"), "c++"),
    "ruby": Dialect(
        "rb rake gemspec", ("f(…)", "begin\n…\nend"), has_two_quotes=True, has_dollar_names=True
    ),
    "php": Dialect("php", ("…;", "class C { … }"), has_two_quotes=True, has_dollar_names=True),
    "bash": Dialect("sh bash zsh bats", aliases="shell", has_dollar_names=True),
    "kotlin": Dialect("kt kts", ("fun f() {\n…\n}", "val x = …")),
    "swift": Dialect("swift", ("func f() {\n…\n}", "let x = …")),
    "scala": Dialect("scala sc sbt", ("def f = {\n…\n}",)),
    "dart": Dialect("dart", _C, has_two_quotes=True),
    "lua": Dialect("lua", ("x = …",), has_two_quotes=True),
    "elixir": Dialect("ex exs"),
    "haskell": Dialect("hs", ("x = …",)),
    "solidity": Dialect("sol", _SOLIDITY),
    "zig": Dialect("zig", ("fn f() void { …; }", "fn f() void { … }", "const x = …;")),
    "nix": Dialect("nix", ("{ … }", "{ …; }"), is_data=True),
    "hcl": Dialect("tf hcl tfvars", ("x = …",), "terraform", is_data=True),
    "css": Dialect("css", ("a { … }", "a { …; }"), is_data=True),
    "html": Dialect("html htm", ("<a …></a>",), is_data=True),
    "json": Dialect("json", ("{…}",), is_data=True),
    "yaml": Dialect("yaml yml", is_data=True),
}
_BY_SUFFIX = {suffix: name for name, each in DIALECTS.items() for suffix in each.suffixes.split()}
_BY_NAME = _BY_SUFFIX | {
    alias: name for name, each in DIALECTS.items() for alias in (name, *each.aliases.split())
}
_SHELL_SHEBANG = re.compile(r"#!.{0,60}\b(?:ba|da|z)?sh\b")
_GLOB_SUFFIXES = re.compile(r"\.(?:\{([\w,]+)\}|(\w+))$")


def language_named(name: str) -> str:
    """Return the usual name of a language. ast-grep panics on a name that it does not know."""
    if language := _BY_NAME.get(name.strip().lower()):
        return language
    raise InvalidInput(
        f"code guards cannot parse {name!r}; use a text guard, or one of these languages: "
        + ", ".join(sorted(DIALECTS))
    )


def language_of_file(path: str, text: str = "") -> str | None:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    if not dot:
        return "bash" if _SHELL_SHEBANG.match(text) else None
    return _BY_SUFFIX.get(suffix.lower())


def languages_of_globs(globs: Iterable[str]) -> set[str | None] | None:
    """Return the languages of the files that the globs take in, or None if that is any file."""
    suffixes: list[str] = []
    for glob in globs:
        if not glob.startswith("!"):
            if not (found := _GLOB_SUFFIXES.search(glob)):
                return None
            suffixes += (found[1] or found[2]).lower().split(",")
    return {_BY_SUFFIX.get(suffix) for suffix in suffixes} or None


def covers(guard_language: str, file_language: str) -> bool:
    return file_language in (guard_language, *DIALECTS[guard_language].also_covers.split())
