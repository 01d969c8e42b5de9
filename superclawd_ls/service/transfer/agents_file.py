"""Putting the block of lessons into AGENTS.md. No other byte of the file changes."""

import codecs
from pathlib import Path

from superclawd_ls.importers.includes import CONFLICT_MARKER, MARKDOWN_BYTES, is_only_a_path
from superclawd_ls.importers.markdown_blocks import code_lines
from superclawd_ls.model.block_syntax import BEGIN, END, FILE_NAME, NOTICE, entries, markers
from superclawd_ls.model.errors import Refused
from superclawd_ls.system.folders import replace_file
from superclawd_ls.system.locations import real_path
from superclawd_ls.system.text_files import is_utf8, line_ending, read_text, split_bom


def written_entries(root: Path) -> dict[str, str]:
    """Return the entries that the file's block has now, by id."""
    lines = _content(_path(root)).removeprefix(codecs.BOM_UTF8).splitlines()
    texts = [lines[at].decode(errors="replace").rstrip() for at in _place_in(lines)]
    return {key: "\n".join(texts[own.start : own.stop]).rstrip() for key, own in entries(texts)}


def write_block(root: Path, block: str, *, is_empty: bool) -> bool:
    """Replace the block, or append it unless it `is_empty`. Return whether the file changed."""
    path = _path(root)
    before = _content(path)
    bom, body = split_bom(before)
    lines = body.splitlines(keepends=True)
    place = _place_in(lines)
    if is_empty and not place:
        return False
    if not (block.isascii() or is_utf8(before)):
        raise _refusal("it is not in UTF-8, which these lessons need")
    newline = (lines and line_ending(lines[place.start if place else 0])) or b"\n"
    encoded = block.encode().replace(b"\n", newline)
    if place:
        lines[place.start : place.stop] = [encoded + line_ending(lines[place[-1]])]
    else:
        lines.append(_gap_after(lines, newline) + encoded + newline)
    content = b"".join(lines)
    if not _markers_in(content.splitlines()):
        raise _refusal("it ends in a code block that is not closed")
    if bom + content == before:
        return False
    if not path.exists():
        path.touch()  # with the usual permissions, which the replacement keeps
    replace_file(path, bom + content)
    return True


def _path(root: Path) -> Path:
    path = real_path(root / FILE_NAME)
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts:
        raise _refusal("it is a link that leads out of the checkout")
    return path


def _content(path: Path) -> bytes:
    if not path.exists():
        return b""
    if is_only_a_path(read_text(path, MARKDOWN_BYTES)):
        raise _refusal("it is a link that git checked out as a text file")
    if b"\0" in (content := path.read_bytes()):
        raise _refusal("it is in UTF-16; save it as UTF-8")
    return content


def _place_in(lines: list[bytes]) -> range:
    """Return the lines of the block, if any. Refuse if it is unclear which they are."""
    prose, found = _prose(lines), _markers_in(lines)
    is_whole = [kind for _, kind in found] == ["begin", "end"]
    place = range(found[0][0], found[1][0] + 1) if is_whole else range(0)
    # A conflict that lies within the block ends with its replacement.
    for at, line in enumerate(prose):
        if at not in place and CONFLICT_MARKER.match(line):
            raise _refusal(f"line {at + 1} is part of a merge conflict that is not resolved")
    if not is_whole and (found or NOTICE in prose):
        listed = ", ".join(f"{kind} on line {at + 1}" for at, kind in found) or "none"
        raise _refusal(f"its block needs one {BEGIN} and then one {END}, but has {listed}")
    return place


def _markers_in(lines: list[bytes]) -> list[tuple[int, str]]:
    return markers(_prose(lines))


def _prose(lines: list[bytes]) -> list[str]:
    """Return the lines as text, with those of code examples left blank."""
    texts = [line.decode(errors="replace").rstrip() for line in lines]
    code = code_lines("\n".join(texts))
    return ["" if at in code else text for at, text in enumerate(texts)]


def _gap_after(lines: list[bytes], newline: bytes) -> bytes:
    """Return what is missing for the lines to end with a blank one."""
    if not lines:
        return b""
    return newline * ((not line_ending(lines[-1])) + bool(lines[-1].strip()))


def _refusal(reason: str) -> Refused:
    return Refused(f"{FILE_NAME} is unchanged, as {reason}")
