"""What became of definitions and lines between two commits, by ctags, PyYAML and `git blame`."""

import json
import re
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import yaml
from rapidfuzz.distance import Indel

from benchmarks.anchor_truth.rounds import Case

_KINDS = {"function", "func", "method", "singletonMethod", "member", "procedure", "table", "view"}
# Ctags reads components as HTML with scripts. It has no parser for Swift, so these define one.
_OTHER_LANGUAGES = (
    *("--map-HTML=+.vue", "--map-HTML=+.svelte", "--extras=+g"),
    *("--langdef=SwiftLite", "--map-SwiftLite=+.swift", "--kinddef-SwiftLite=f,function,functions"),
    r"--regex-SwiftLite=/^[ \t]*([a-z@]+[ \t]+)*func[ \t]+([A-Za-z0-9_]+)/\2/f/",
)
_COMMENT = re.compile(r"\s*(?:#(?!\w)|//|/?\*|--|<!--)")
_CLOSER = re.compile(r"(?i)\s*(?:[})\]]|end\b|\$\w*\$)")
_CONTINUATION = re.compile(r"(?i)\s*(?:[{)]|(?:where|as|returns|language|declare|begin)\b)")
_SHORTEST = 3  # lines of a definition
_FEWEST_WORDS = 3  # of a line
_NEAR = 8  # lines from an edit
_HALF = 0.5

Lines = list[str]


class Tag(NamedTuple):
    path: str
    name: str  # with its scope, where ctags gives one
    first: int
    last: int
    lines: Lines

    @property
    def words(self) -> list[str]:
        return _words(self.lines)


def tags(files: dict[str, Lines], ctags: str) -> list[Tag]:
    """Return the functions of some files, or in YAML the keys."""
    places = [
        (path, *key)
        for path in filter(_is_yaml, files)
        for key in _keys(files[path])
        if "[]" not in key[0]
    ]
    places += _functions({path: files[path] for path in files if not _is_yaml(path)}, ctags)
    return [Tag(path, name, a, b, files[path][a - 1 : b]) for path, name, a, b in places]


def definitions(
    old: list[Tag], new: list[Tag], renames: dict[str, str], files: dict[str, Lines]
) -> Iterator[Case]:
    """Follow each definition by a name that is unique in its file. Doubtful ones are left out.

    `files` are the new ones. A name that is still in its file is not gone, as ctags may miss it.
    """
    before = Counter((each.path, each.name) for each in old)
    after = Counter((each.path, each.name) for each in new)
    by_name = {(each.path, each.name): each for each in new}
    short_names = {each.name.rpartition(".")[2] for each in new}
    new_words = [each.words for each in new]
    for then in old:
        key, words = (renames.get(then.path, then.path), then.name), then.words
        place = then.name, then.path, then.first, then.last
        if len(then.lines) < _SHORTEST or before[then.path, then.name] > 1:
            continue
        if after[key] == 1 and _half_alike(words, (now := by_name[key]).words):
            is_same = then.lines == now.lines
            yield Case(*place, (now.path, now.first, now.first), is_same, words != now.words)
            continue
        name = then.name.rpartition(".")[2]
        is_named = name in short_names or any(name in line for line in files.get(key[0], ()))
        if not is_named and not any(_half_alike(words, other) for other in new_words):
            yield Case(*place, None, False, True)


def lines(paths: tuple[str, str], old: Lines, new: Lines, kept: dict[int, int]) -> Iterator[Case]:
    """Yield lines of code near an edit, and lines edited in place. `kept` is what blame maps."""
    before, after = Counter(map(str.strip, old)), Counter(map(str.strip, new))
    old_keys, new_keys = (_key_of_lines(each) if _is_yaml(paths[0]) else {} for each in (old, new))
    for number, line in enumerate(old, 1):
        above, there, below = (kept.get(number + by) for by in (-1, 0, 1))
        is_framed = above and below == above + 2
        if len(_words([line])) < _FEWEST_WORDS:
            continue
        place = "line", paths[0], number, number
        if there:
            near = (n for n in range(number - _NEAR, number + _NEAR) if 0 < n <= len(old))
            is_near_edit = any(kept.get(n) != there + n - number for n in near)
            # Blame picks among equal lines by chance, unless their neighbours stayed too.
            if is_near_edit and (is_framed or before[line.strip()] == 1 == after[line.strip()]):
                is_same = old_keys.get(number) == new_keys.get(there)
                yield Case(*place, (paths[1], there, there), is_same, False)
        elif above and is_framed and not after[line.strip()]:
            then, now = _words([line]), _words([new[above]])
            if _half_alike(then, now):
                yield Case(*place, (paths[1], above + 1, above + 1), False, then != now)


def _functions(files: dict[str, Lines], ctags: str) -> Iterator[tuple[str, str, int, int]]:
    copies = {f"{at}{Path(path).suffix}": path for at, path in enumerate(files)}
    command = [ctags, "--options=NONE", *_OTHER_LANGUAGES, "--output-format=json", "--fields=+ne"]
    with tempfile.TemporaryDirectory() as scratch:
        for copy, path in copies.items():
            Path(scratch, copy).write_text("\n".join(files[path]))
        done = subprocess.run([*command, "-R", "-f", "-"], cwd=scratch, capture_output=True)
    for tag in map(json.loads, done.stdout.splitlines()):
        path, first = copies[tag["path"]], tag["line"]
        is_field = tag["kind"] == "member" and not path.endswith(".py")
        if tag["kind"] in _KINDS and "anon" not in tag["name"].lower() and not is_field:
            last = tag.get("end") or _end_by_indentation(files[path], first)
            yield path, f"{tag.get('scope', '')}.{tag['name']}", first, last


def _is_yaml(path: str) -> bool:
    return path.endswith((".yml", ".yaml"))


def _end_by_indentation(lines: Lines, first: int) -> int:
    """Return a definition's last line, for the languages in which ctags gives none."""
    text = "\n".join(lines[first - 1 :])
    if body := re.match(r"(?is)create[^;$]*(\$\w*\$).*?\1[^;]*;", text):
        return first + body[0].count("\n")
    depth, last = _indentation(lines[first - 1]), first
    for number, line in enumerate(lines[first:], first + 1):
        is_continued = _CONTINUATION.match(line) and not line.rstrip().endswith(";")
        if line.strip() and _indentation(line) <= depth and not is_continued:
            return number if _indentation(line) == depth and _CLOSER.match(line) else last
        last = number if line.strip() else last
    return last


def _keys(lines: Lines) -> list[tuple[str, int, int]]:
    """Return the path and the lines of each key, outer before inner. A list adds `[]`."""

    def within(node: yaml.Node, path: str) -> Iterator[tuple[str, int, int]]:
        if isinstance(node, yaml.SequenceNode) and not node.flow_style:
            for item in node.value:
                yield from within(item, f"{path}[]")
        elif isinstance(node, yaml.MappingNode) and not node.flow_style:
            for key, value in node.value:
                first, end = key.start_mark.line + 1, value.end_mark
                last = end.line + bool(
                    "".join(lines[end.line : end.line + 1])[: end.column].strip()
                )
                while last > first and lines[last - 1].lstrip()[:1] in ("", "#"):
                    last -= 1
                yield f"{path}.{key.value}", first, max(first, last)
                if value.start_mark.line >= key.start_mark.line:  # no alias
                    yield from within(value, f"{path}.{key.value}")

    try:
        return [key for root in yaml.compose_all("\n".join(lines)) for key in within(root, "")]
    except yaml.YAMLError:
        return []


def _key_of_lines(lines: Lines) -> dict[int, str]:
    return {line: path for path, first, last in _keys(lines) for line in range(first, last + 1)}


def _words(lines: Lines) -> list[str]:
    code = (re.split(r"\s(?://|#|--) ", line)[0] for line in lines if not _COMMENT.match(line))
    return re.findall(r"\w+", "\n".join(code))


def _half_alike(one: list[str], other: list[str]) -> bool:
    return Indel.normalized_similarity(one, other) >= _HALF


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())
