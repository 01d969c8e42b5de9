"""Drafting a proved guard for something that a rule forbids."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from msgspec.structs import replace

from superclawd_ls.code.suites import TEST_GLOBS
from superclawd_ls.guards.bans import Ban
from superclawd_ls.guards.languages import DIALECTS, language_of_file
from superclawd_ls.guards.proof import prove
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.words import identifier_words

_PROGRAM = re.compile(
    r"apt(?:-get)?|black|brew|bun|bunx|bundle|cargo|chmod|cmake|conda|curl|deno|docker(?:-compose)?"
    r"|dotnet|eslint|flake8|gh|git|go|gofmt|gradle|grep|helm|isort|jest|kubectl|make|mvn|mypy|node"
    r"|npm|npx|pip3?|pipenv|pkill|pnpm|poetry|prettier|pytest|python3?|rails|rake|rm|ruff|sed|sudo"
    r"|swift|terraform|tsc|uv|wget|xcodebuild|yarn"
)
_ALSO_A_WORD_IN_CODE = frozenset({"black", "bundle", "go", "jest", "make", "node", "swift"})
_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]*+(?: [\w.,:=/@+~-]++)*+")
_PLACEHOLDER = re.compile(r" (?:\.\.\.|…|<[\w -]{1,30}>)$")
_PATH = re.compile(r"[\w.*@/{},-]+")
_FILE_NAME = re.compile(r".*\.(?:[a-z]{1,5}|\*)")
_NAME = r"[A-Za-z_]\w*+(?:(?:\.|::)[A-Za-z_]\w*+)*+"
_CALL = re.compile(rf"(?P<dot>\.)?(?P<name>(?:new )?{_NAME}!?)(?P<call>\((?:\.\.\.|…)?\))?")
_MODULE = re.compile(r"@?[a-z][\w./-]*+")
_SCOPED_PACKAGE = re.compile(r"@[\w-]*+/")
_SUFFIX = re.compile(r"(?:\.\w++)++")
_RUST_METHODS = ("unwrap", "expect")
_BUILT_IN = re.compile(
    r"alert|breakpoint|console\.\w+|dd|eval|exec|exit|fetch|gets|panic|print(?:f|ln)?|puts|sprintf"
    r"|strcpy|var_dump"
)
_METHOD_OWNERS = ("String.", "Array.")  # prose writes `String.trim()` for `text.trim()`
_SCRIPTS = ("*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}",)
_ANY = Guard(on="code", pattern="any", language="typescript", bad="let value: any")
# Mistakes that are not a call or a name, by the way that rules quote them.
_IDIOMS = {
    "any": replace(_ANY, unless="$A.any", good="expect.any(String)"),
    "as any": replace(_ANY, pattern="$A as any", bad="value as any"),
    "var": Guard(on="code", pattern="var $A = $B", language="javascript", bad="var count = 1"),
    "export default": Guard(
        on="text", pattern=r"^export default\b", globs=_SCRIPTS, bad="export default app"
    ),
    **dict.fromkeys(
        ("@ts-ignore", "// @ts-ignore"),
        Guard(on="text", pattern=r"/[/*]\s*@ts-ignore", globs=_SCRIPTS, bad="// @ts-ignore"),
    ),
    "# type: ignore": Guard(
        on="text", pattern=r"#\s*type:\s*ignore", globs=("*.py",), bad="f()  # type: ignore"
    ),
    "# noqa": Guard(on="text", pattern=r"#\s*noqa\b", globs=("*.py",), bad="f()  # noqa"),
    **dict.fromkeys(
        ("import *", "from module import *", "from x import *"),
        Guard(on="text", pattern=r"^\s*from \S+ import \*", globs=("*.py",), bad="from a import *"),
    ),
    **{
        f"typing.{name}": Guard(
            on="text",
            pattern=rf"\btyping\.{name}\b|^\s*from typing import .*\b{name}\b",
            globs=("*.py",),
            bad=f"from typing import {name}",
        )
        for name in ("Any", "Dict", "List", "Optional", "Set", "Tuple", "Type", "Union")
    },
    "--no-verify": Guard(
        on="command", pattern="git commit --no-verify", bad="git commit --no-verify -m wip"
    ),
}


class GuardDrafter:
    """Drafts guards for a checkout with these files."""

    def __init__(self, files: Sequence[str]) -> None:
        self._files = files

    def draft(self, ban: Ban, globs: Sequence[str] = (), folder: str = "") -> Guard | None:
        """Return a guard that spares all else that the rule quotes, or None if none can be proved.

        `globs` are the files to which the rule applies, if not to all. `folder` has its file.
        """
        for guard in self._candidates(ban, folder):
            with suppress(InvalidInput):
                if narrowed := _narrowed(guard, ban, globs):
                    return self._proved(narrowed, ban)
        return None

    def _proved(self, guard: Guard, ban: Ban) -> Guard:
        guard = prove(guard, self._samples.values())
        if guard.on != "path":
            for other in ban.others:
                prove(replace(guard, good=_PLACEHOLDER.sub("", other)))
        return guard

    def _candidates(self, ban: Ban, folder: str) -> Iterator[Guard]:
        quoted = ban.quoted
        if ban.verb == "edit":
            yield from self._paths(self._from_root(quoted.removeprefix("./"), folder))
        elif ban.verb == "import":
            yield from self._imports(ban)
        elif quoted in _IDIOMS:
            if _means_the_idiom(ban):
                yield _IDIOMS[quoted]
        elif _is_command(words := _PLACEHOLDER.sub("", quoted), ban.verb):
            yield Guard(on="command", pattern=words, bad=words)
        elif quoted not in self._names and (code := _CALL.fullmatch(quoted)):
            yield from _code_guards(code, ban)

    def _from_root(self, path: str, folder: str) -> str:
        """Return the path that a rule in `folder` means. A bare `.snap` is a suffix."""
        may_be_suffix = _SUFFIX.fullmatch(path) and path not in self._names
        if may_be_suffix and any(name.endswith(path) for name in self._names):
            return f"*{path}"
        top, is_nested, _ = path.partition("/")
        if not (folder and is_nested) or top == "**":
            return path
        is_local = self._has_folder(f"{folder}/{top}/") or not self._has_folder(f"{top}/")
        return f"{folder}/{path}" if is_local else path

    def _paths(self, path: str) -> Iterator[Guard]:
        # Old migrations must not be edited, but new ones are written beside them.
        if not _PATH.fullmatch(path) or "migration" in path.lower():
            return
        name = path.rstrip("/").rpartition("/")[2]
        if "/" in path or name in self._names or _FILE_NAME.fullmatch(name):
            is_folder = path.endswith("/") or not (
                "." in name or "*" in name or name in self._names
            )
            pattern = f"{path.rstrip('/')}/**" if is_folder else path
            if is_folder and path.count("/") == 1 and not self._has_folder(path):
                pattern = f"**/{pattern}"
            example = re.sub(r"\*+", "example", re.sub(r"\{([^{},]*+)[^{}]*+\}", r"\1", pattern))
            yield Guard(on="path", pattern=pattern, bad=example.lstrip("/"))

    def _imports(self, ban: Ban) -> Iterator[Guard]:
        if not _MODULE.fullmatch(module := ban.quoted):
            return
        name = module.replace(".", r"\.")
        pattern = (
            rf"""^\s*(?:import|from) {name}(?:[\s.;]|$)"""
            rf"""|(?:\bfrom |\bimport |\brequire[( ])["']{name}["'/]"""
        )
        suffixes = sorted({path.rpartition(".")[2] for path in self._samples.values()})
        globs = tuple(f"*.{suffix}" for suffix in suffixes)
        if any(map(_SCOPED_PACKAGE.match, (module, *ban.others))):  # Python has a `uuid` too
            globs = _SCRIPTS
        yield Guard(on="text", pattern=pattern, globs=globs, bad=f'import "{module}"')

    def _has_folder(self, path: str) -> bool:
        return any(each.startswith(path) for each in self._files)

    @cached_property
    def _names(self) -> set[str]:
        return {path.rpartition("/")[2] for path in self._files}

    @cached_property
    def _samples(self) -> dict[str, str]:
        """One file for each suffix of a programming language that the checkout has."""
        by_suffix = {path.rpartition(".")[2]: path for path in self._files}
        languages = {suffix: language_of_file(path) for suffix, path in by_suffix.items()}
        return {
            suffix: by_suffix[suffix]
            for suffix, language in languages.items()
            if language and language != "bash" and not DIALECTS[language].is_data
        }


def _means_the_idiom(ban: Ban) -> bool:
    if ban.quoted == "var":  # other languages have one too
        return bool({"let", "const"} & set(ban.others))
    return ban.quoted != "export default" or ban.opens_paragraph


def _is_command(words: str, verb: str) -> bool:
    if not _COMMAND.fullmatch(words) or words.startswith("sudo "):
        return False
    is_known = _PROGRAM.fullmatch(words.partition(" ")[0]) and words not in _ALSO_A_WORD_IN_CODE
    return bool(is_known) or verb == "run"


def _code_guards(code: re.Match[str], ban: Ban) -> Iterator[Guard]:
    """Yield a guard on any call, and then on one without arguments, or else one on the name."""
    name = code["name"]
    if name.startswith(_METHOD_OWNERS):
        return
    is_macro, is_rust = name.endswith("!"), name in _RUST_METHODS and not code["dot"]
    pattern, example = (f"$A.{name}", f"a.{name}") if code["dot"] or is_rust else (name, name)
    language = "rust" if is_macro or is_rust else None
    is_known = is_macro or is_rust or _BUILT_IN.fullmatch(name)
    if not (is_known or code["dot"] or _is_clearly_meant(name.removeprefix("new "), ban)):
        return
    is_called_word = ban.verb == "call" and not code["dot"] and not _is_distinctive(name)
    is_about_any_use = ban.verb == "call" or (ban.is_order and ban.opens_paragraph)
    if code["call"] or is_known or is_called_word:
        for arguments in ("$$$ARGS", ""):
            call = f"{pattern}({arguments})"
            yield Guard(on="code", pattern=call, language=language, bad=f"{example}()")
    elif is_about_any_use and not code["dot"] and _is_distinctive(name):
        yield Guard(on="code", pattern=name, bad=name)


def _is_clearly_meant(name: str, ban: Ban) -> bool:
    """Return False for a word such as `data()`, which may well be a method or a stand-in."""
    is_whole_point = ban.opens_paragraph and (
        ban.verb == "call" or ban.is_replaced or bool(ban.others)
    )
    return is_whole_point or len(identifier_words(name)) > 1


def _is_distinctive(name: str) -> bool:
    """Return False for a plain word, and for what may be a file's name."""
    return len(identifier_words(name)) > 1 and not _FILE_NAME.fullmatch(name)


def _narrowed(guard: Guard, ban: Ban, globs: Sequence[str]) -> Guard | None:
    """Return the guard for just the files that its rule is about, or None if it cannot be."""
    if guard.on == "path":
        return None if ban.folder else guard
    if guard.on == "command":
        is_local = any(not glob.startswith(("*", "{")) for glob in globs)
        return None if ban.folder or is_local else guard
    if ban.folder:
        if not (_PATH.fullmatch(ban.folder) and re.search(r"/|\*", ban.folder)):
            return None
        globs = [ban.folder]
    elif ban.in_tests and not any(re.search("(?i)test|spec", glob) for glob in globs):
        globs = TEST_GLOBS
    return replace(guard, globs=tuple(globs) or guard.globs)
