"""Changing some fields of a YAML mapping, and leaving its comments and other lines as they are."""

import re
import textwrap
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import pairwise
from typing import Any

import yaml

from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.sharing import plain_yaml

_COMMENT = re.compile(r"#.*")
_NOT_A_BREAK = re.compile(r"[^\n]")


def patch(source: str, changes: Mapping[str, Any]) -> str:
    """Return `source` with these fields set, or removed if None. Their names match in any case.

    `source` must have passed `plain_yaml.load`. The comments inside a changed field move above it.
    """
    source = textwrap.dedent(source)
    kept = {k: v for k, v in plain_yaml.load(source).items() if k.lower() not in changes}
    given = {name: value for name, value in changes.items() if value is not None}
    rewritten = plain_yaml.dump(given | kept)
    masked = source
    with suppress(yaml.YAMLError, InvalidInput):
        masked = _masked(source)
        patched = "".join(_patched_lines(source, masked, changes))
        if plain_yaml.load(patched) == plain_yaml.load(rewritten):
            return patched
    return _comments(masked) + rewritten  # the fields do not each start a line, as in `{a: b}`


def _patched_lines(source: str, masked: str, changes: Mapping[str, Any]) -> Iterator[str]:
    root = yaml.compose(source, plain_yaml.Loader)
    keys = [key for key, _ in root.value] if root else []
    starts = [*(key.start_mark.index for key in keys), len(source)]
    to_write = {name: value for name, value in changes.items() if value is not None}
    yield source[: starts[0]]
    for key, (start, end) in zip(keys, pairwise(starts), strict=True):
        name = str(key.value).lower()
        if name not in changes:
            yield source[start:end]
            continue
        last_token = start + len(_COMMENT.sub(_spaces, masked[start:end]).rstrip())
        value_end = source.find("\n", last_token) + 1 or end
        yield _comments(masked[start:value_end])
        if name in to_write:
            yield plain_yaml.dump({name: to_write.pop(name)})
        yield source[value_end:end]
    if to_write:
        yield plain_yaml.dump(to_write)


def _masked(source: str) -> str:
    """Return `source` with each scalar's characters replaced, so that any # starts a comment."""
    pieces, position = [], 0
    for token in yaml.scan(source, plain_yaml.Loader):
        if isinstance(token, yaml.ScalarToken):
            start, end = token.start_mark.index, token.end_mark.index
            if token.style in ("|", ">"):  # the line of the indicator may end in a comment
                start = source.find("\n", start, end) + 1 or end
            pieces += [source[position:start], _NOT_A_BREAK.sub("x", source[start:end])]
            position = end
    return "".join(pieces) + source[position:]


def _spaces(match: re.Match[str]) -> str:
    return " " * len(match[0])


def _comments(masked: str) -> str:
    return "".join(f"{comment}\n" for comment in _COMMENT.findall(masked))
