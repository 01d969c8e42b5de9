"""What a project's linters forbid already, as far as their configuration plainly says so.

Presets and shared configurations are not followed, and no configuration is run.
"""

import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import re2
import yaml

from superclawd_ls.code.prose import COMMENT_LINE

# For each rule of a linter, an RE2 pattern for the names that it forbids.
_RUFF = {
    "T201": "print",
    "T203": r"(pprint\.)?pprint",
    "T100": r"breakpoint|i?pdb\.set_trace",
    "S102": "exec",
    "S307": "eval",
    "S605": r"os\.system",
    "DTZ003": r"(datetime\.)*utcnow",
    "DTZ005": r"(datetime\.)+now",
    "PTH118": r"os\.path(\.\w+)?",
    "F403": r".*import \*",
}
_ESLINT = {
    "no-console|noConsole|noConsoleLog": r"console\.\w+",
    "no-explicit-any|noExplicitAny": "(as )?any",
    "no-var|noVar": "var",
    "no-eval|noGlobalEval": "eval",
    "no-alert|noAlert": r"(window\.)?(alert|confirm|prompt)",
    "ban-ts-comment|noTsIgnore": "(// )?@ts-ignore",
    "no-default-export|noDefaultExport": "export default",
    "no-process-env|noProcessEnv": r"process\.env",
    "no-array-for-each|noForEach": "forEach",
}
_CLIPPY = {
    "unwrap_used": "unwrap",
    "expect_used": "expect",
    "panic": "panic",
    "todo": "todo",
    "unimplemented": "unimplemented",
    "dbg_macro": "dbg",
    "print_stdout": "print(ln)?",
    "print_stderr": "eprint(ln)?",
}
_RUBOCOP = {
    "Rails/Output": "puts|print|pp",
    "Rails/TimeZone": r"Time\.now",
    "Rails/Date": r"Date\.today",
    "Security/Eval": "eval",
    "Lint/Debugger": r"binding\.(pry|irb)",
}
_FORBIDIGO_DEFAULT = r"^(fmt\.Print(|f|ln)|print|println)$"
_ESLINT_FILES = (
    *(f"eslint.config.{suffix}" for suffix in ("js", "mjs", "cjs", "ts", "mts")),
    *(f".eslintrc{suffix}" for suffix in ("", ".json", ".js", ".cjs", ".yml", ".yaml")),
    *("biome.json", "biome.jsonc", ".oxlintrc.json", "package.json"),
)
_SWITCHED_ON = r"""["']?\s*+:[\s\[{-]*+(?:["']?level["']?\s*+:\s*+)?["']?(?:error|warn|[12])\b"""
_RESTRICTED = re.compile(rf"(?:no-restricted-|noRestricted)\w++{_SWITCHED_ON}([^\]]{{0,4000}})")
_OBJECT_PROPERTY = re.compile(r"""object\W{1,6}(\w++)\W{1,40}property\W{1,6}(\w++)""")
_QUOTED_NAME = re.compile(r"""["']([\w@./-]++)["']""")

Reader = Callable[[str], Iterator[str]]


class Linters:
    """The names that a checkout's linters forbid. `read` gives a file at its top, or None."""

    def __init__(self, read: Callable[[str], str | None]) -> None:
        self._forbidden: list[str] = []
        for name, reader in _READERS.items():
            # A linter whose configuration is malformed enforces nothing.
            with suppress(ValueError, TypeError, AttributeError, RecursionError, yaml.YAMLError):
                if text := read(name):
                    self._forbidden += reader(text.removeprefix("\ufeff"))

    def forbid(self, quoted: str) -> bool:
        """Return whether a linter reports the name, call or module that a rule quotes."""
        name = quoted.partition("(")[0].strip(".!")
        return any(_matches(pattern, name) for pattern in self._forbidden)


def _matches(pattern: str, name: str) -> bool:
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.fullmatch(pattern, name, options) is not None
    except re2.error:
        return False


def _ending(name: str) -> str:
    """Return a pattern for a qualified name, with or without its outer parts."""
    parts = re.split(r"\.|::", name)
    return "|".join(r"(\.|::)".join(map(re2.escape, parts[at:])) for at in range(len(parts)))


def _ruff(settings: dict[str, Any]) -> Iterator[str]:
    lint = settings | settings.get("lint", {})
    selected = [*lint.get("select", ["F"] if settings else []), *lint.get("extend-select", [])]
    ignored = [*lint.get("ignore", []), *lint.get("extend-ignore", [])]

    def closeness(code: str, selectors: list[str]) -> int:
        """The most specific selector decides. `T` selects `T201`, but not `TID251`."""
        linter = code.rstrip("0123456789")
        fitting = (each for each in selectors if code.startswith(each) and each.startswith(linter))
        return max(map(len, fitting), default=0 if "ALL" in selectors else -1)

    banned = lint.get("flake8-tidy-imports", {}).get("banned-api", {})
    for code, names in (*_RUFF.items(), *(("TID251", _ending(name)) for name in banned)):
        if closeness(code, selected) > closeness(code, ignored):
            yield names


def _eslint(text: str) -> Iterator[str]:
    text = "\n".join(line for line in text.splitlines() if not re.match(COMMENT_LINE, line))
    for rules, names in _ESLINT.items():
        if re.search(rf"\b(?:{rules}){_SWITCHED_ON}", text):
            yield names
    for options in _RESTRICTED.findall(text):
        yield from map(re2.escape, _QUOTED_NAME.findall(options))
        yield from (rf"{owner}\.{name}" for owner, name in _OBJECT_PROPERTY.findall(options))


def _golangci(text: str) -> Iterator[str]:
    whole = yaml.safe_load(text)
    linters = whole.get("linters", {})
    has_all = linters.get("enable-all") or linters.get("default") == "all"
    is_enabled = has_all or "forbidigo" in linters.get("enable", [])
    if is_enabled and "forbidigo" not in linters.get("disable", []):
        settings = linters.get("settings") or whole.get("linters-settings") or {}
        for each in settings.get("forbidigo", {}).get("forbid") or [_FORBIDIGO_DEFAULT]:
            pattern = each if isinstance(each, str) else each.get("pattern") or each.get("p")
            yield f".*(?:{pattern}).*"


def _cargo(text: str) -> Iterator[str]:
    whole = tomllib.loads(text)
    for table in (whole, whole.get("workspace", {})):
        for lint, setting in table.get("lints", {}).get("clippy", {}).items():
            level = setting if isinstance(setting, str) else setting.get("level")
            if lint in _CLIPPY and level != "allow":
                yield _CLIPPY[lint]


def _clippy(text: str) -> Iterator[str]:
    for key, entries in tomllib.loads(text).items():
        if key in ("disallowed-methods", "disallowed-macros", "disallowed-types"):
            yield from (_ending(e if isinstance(e, str) else e.get("path")) for e in entries)


def _rubocop(text: str) -> Iterator[str]:
    cops = yaml.load(text, yaml.BaseLoader)  # it passes over Ruby's own tags
    return (names for cop, names in _RUBOCOP.items() if cops.get(cop, {}).get("Enabled") == "true")


_READERS: dict[str, Reader] = {
    "pyproject.toml": lambda text: _ruff(tomllib.loads(text).get("tool", {}).get("ruff", {})),
    **dict.fromkeys(("ruff.toml", ".ruff.toml"), lambda text: _ruff(tomllib.loads(text))),
    **dict.fromkeys(_ESLINT_FILES, _eslint),
    **dict.fromkeys((".golangci.yml", ".golangci.yaml"), _golangci),
    "Cargo.toml": _cargo,
    **dict.fromkeys(("clippy.toml", ".clippy.toml"), _clippy),
    ".rubocop.yml": _rubocop,
}
