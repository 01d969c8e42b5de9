"""The languages that are parsed. To add one, write its record and list it in LANGUAGES."""

import functools
import importlib

import tree_sitter

from superclawd_ls.code.languages import compiled, declarative, scripted
from superclawd_ls.code.languages.record import Language as Language
from superclawd_ls.model.lazy_pattern import lazy_pattern
from superclawd_ls.model.pins import FIRST_READING

LANGUAGES = (
    *(compiled.C, compiled.CPP, compiled.C_SHARP, compiled.GO, compiled.JAVA, compiled.KOTLIN),
    *(compiled.RUST, compiled.SWIFT, declarative.SQL, declarative.YAML, scripted.BASH),
    *(scripted.COMPONENT, scripted.JAVASCRIPT, scripted.LUA, scripted.PHP, scripted.PYTHON),
    *(scripted.RUBY, scripted.TSX, scripted.TYPESCRIPT),
)
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_SHELL_SHEBANG = lazy_pattern(r"#![^\n]{0,60}[/ ](?:ba|da|a|k)?sh(?![\w.-])")


def suffix_of(path: str) -> str:
    """Return the lower-case suffix without its dot, or the whole name if there is no dot."""
    return path.rpartition("/")[2].rpartition(".")[2].lower()


def has_suffix(path: str) -> bool:
    return "." in path.rpartition("/")[2]


def language_of(path: str, text: str = "") -> Language | None:
    """Return the language of a file. Its text tells a shell script that has no suffix."""
    if has_suffix(path) or first_reading_parses(path):  # which takes a file called `go` for Go
        return _BY_SUFFIX.get(suffix_of(path))
    return scripted.BASH if _SHELL_SHEBANG.match(text) else None


def is_data(path: str) -> bool:
    """Return whether a file's symbols are the keys of settings, and no names in a program."""
    language = language_of(path)
    return language is not None and language.is_data


def first_reading_parses(path: str) -> bool:
    """Return whether release 0.1.0 had a grammar for the file."""
    language = _BY_SUFFIX.get(suffix_of(path))
    return language is not None and language.reading == FIRST_READING


@functools.lru_cache(maxsize=8192)
def family_of(path: str) -> str:
    """Return a name shared by the files between which code can move."""
    language = language_of(path)
    if language:
        return language.family
    return suffix_of(path) if has_suffix(path) else scripted.BASH.family


@functools.cache
def grammar(language: Language) -> tree_sitter.Language:
    module = importlib.import_module(f"tree_sitter_{language.module}")
    return tree_sitter.Language(getattr(module, language.entry)())


@functools.cache
def symbol_query(language: Language) -> tree_sitter.Query:
    lines = filter(str.strip, language.symbols.split("\n"))
    patterns = (line if "@symbol" in line else f"{line} @symbol" for line in lines)
    return tree_sitter.Query(grammar(language), "\n".join(patterns))
