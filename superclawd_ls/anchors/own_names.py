"""Telling a symbol's own name from a field, a callee or an argument that is spelled the same."""

from superclawd_ls.code.shapes import BEGIN, END, letter, words

_ACCESS = frozenset(map(letter, (".", "?.", "->", "?->", "::")))
_SELF = frozenset(map(letter, ("self", "this", "cls", "Self", "static")))


def is_only_renamed(old: str, new: str, start: int, name: str) -> bool:
    """Return whether `old` differs from the tokens at `start` only where they name their symbol.

    `new` is the shape of that symbol, and `name` is its qualified name now.
    """
    parts = {letter(part): part for part in name.split(".")}
    differing = (at for at, token in enumerate(old, start) if new[at : at + 1] != token)
    return all(new[at : at + 1] in parts and _is_own(new, at, parts) for at in differing)


def _is_own(shape: str, at: int, parts: dict[str, str]) -> bool:
    """Return whether a part of the name, at this position, refers to the symbol or its owner."""
    before, after = shape[at - 1 : at], shape[at + 1 : at + 2]
    part, short_name = parts[shape[at]], [*parts.values()][-1]
    if part == short_name and shape.find(shape[at]) == at:
        return True  # its definition
    is_type = part != short_name or part[:1].isupper()
    if before in _ACCESS:  # `store.save()` is another object's method, and `this.size` a field
        return (shape[at - 2] in _SELF or shape[at - 2] in parts) and (is_type or after == "(")
    is_command = before == BEGIN and (after == END or bool(words(after)))
    is_passed = len(parts) == 1 and before in "(,=" and after not in "=:"
    return is_type or after == "(" or is_command or is_passed
