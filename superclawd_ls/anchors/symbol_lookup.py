"""Finding a symbol by the name that a person or an assistant gave."""

import re
from difflib import get_close_matches

from superclawd_ls.code import word_filters
from superclawd_ls.code.files import Files
from superclawd_ls.code.languages import has_suffix, is_data, language_of
from superclawd_ls.code.source import SourceFile
from superclawd_ls.code.symbols import Symbol, without_arguments
from superclawd_ls.code.worktree import Buffers
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.presentation.wording import some_of

_CHOICES_NAMED = 5
_FILES_PARSED = 300


def symbols_called(source: SourceFile, written: str) -> list[Symbol]:
    """Return the symbols whose name is or ends in `written`, such as `A::b`, `A#b` or `b()`."""
    names = [written, written.strip()]
    if not is_data(source.path):
        name = _unspaced(written)
        names += [name, f"{name}()", without_arguments(name)]  # the second is for `operator()`
    exact = map(source.named, names)
    endings = tuple(f".{name}" for name in names)
    return next(filter(None, exact), None) or [
        s for s in source.symbols if s.name.endswith(endings)
    ]


def resolve(
    files: Files, path: str | None, written: str, buffers: Buffers
) -> tuple[SourceFile, Symbol]:
    """Find the one symbol with a name, in a file or else the whole checkout. Raise otherwise."""
    if path and language_of(path, files.text(path, buffers) or "") is None:
        raise InvalidInput(f"symbols are not known in a file such as {path}; give lines instead")
    paths = [path] if path else _files_with(files, _dotted(written).rpartition(".")[2], buffers)
    found: dict[tuple[str, str], tuple[SourceFile, Symbol]] = {}
    for source in filter(None, (files.source(each, buffers) for each in paths)):
        # A type goes before its extensions. Of overloads, the longest is the one with the logic.
        called = symbols_called(source, written)
        for symbol in sorted(called, key=lambda s: (not _is_extension(s), s.last - s.first)):
            found[source.path, symbol.name] = source, symbol
    in_code = {key: each for key, each in found.items() if not is_data(key[0])}
    found = in_code or found  # a key of some settings does not make a function's name ambiguous
    if not found:
        hint = _did_you_mean(files.source(path, buffers), written) if path else ""
        raise InvalidInput(f"there is no symbol {written} in {path or 'this repository'}{hint}")
    if len(found) > 1:
        choices = sorted(name if path else f"{name} in {file}" for file, name in found)
        raise InvalidInput(f"{written} could be {some_of(choices, _CHOICES_NAMED)}")
    return next(iter(found.values()))


def choice_remark(source: SourceFile, chosen: Symbol) -> str | None:
    """Name the other definitions of a symbol's name in its file, such as overloads."""
    others = [s for s in source.named(chosen.name) if s.first != chosen.first]
    if not (spans := [f"{s.first}-{s.last}" for s in others if not _is_extension(s)]):
        return None
    listed = some_of(spans, _CHOICES_NAMED)
    return (
        f"Lines {chosen.first}-{chosen.last} were taken for {chosen.name}, which is also defined "
        f"at {listed}. Give lines to choose another."
    )


def _is_extension(symbol: Symbol) -> bool:
    """Whether it adds to a type that is defined elsewhere, as in Rust and Swift."""
    node = symbol.nodes[-1]
    kind = node.child_by_field_name("declaration_kind")
    return node.type == "impl_item" or (kind is not None and kind.type == "extension")


def _did_you_mean(source: SourceFile | None, written: str) -> str:
    symbols = source.symbols if source else []
    names = {name: each.name for each in symbols for name in (each.short_name, each.name)}
    close = get_close_matches(_dotted(written), names, n=1)
    return f" (did you mean {names[close[0]]}?)" if close else ""


def _dotted(written: str) -> str:
    return re.sub(
        r"::\$?|->(?=\s*[\w$~])|(?<=\w)[#:]\$?", ".", written.strip().strip("`").removesuffix("()")
    )


def _unspaced(written: str) -> str:
    return "".join(_dotted(written).split())


def _files_with(files: Files, name: str, buffers: Buffers) -> list[str]:
    wanted = word_filters.words_in(name)
    bits = word_filters.bloom_filter(wanted)
    paths = [
        path
        for path in sorted({*files.worktree.list_now(), *buffers})
        if (language_of(path) or not has_suffix(path))
        and files.bloom_filter(path, buffers) & bits == bits
        and name in (files.text(path, buffers) or "")
    ]
    if len(paths) > _FILES_PARSED:
        raise InvalidInput(f"{name} is written in {len(paths):,} files; say which one defines it")
    return paths
