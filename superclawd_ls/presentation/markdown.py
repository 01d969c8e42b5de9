"""Showing a memory's text as Markdown in which nothing links, loads or runs.

Code, lists and emphasis survive. As little as possible is escaped, as Neovim shows the escapes.
"""

import re
from collections.abc import Sequence

from superclawd_ls.model.memory import Memory
from superclawd_ls.presentation.wording import heading_and_body, printable

_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+)\s*+([\w+#-]*+)[^`]*+")
CODE_SPAN = re.compile(r"(?<![`\\])(`+)(?!`)(.{1,400}?)(?<!`)\1(?!`)")
# A renderer that ends the code span elsewhere would turn these into links or HTML.
_RISKY_IN_CODE = re.compile(r"\]\(|<\w+:|<\w+\s[^>]{0,400}=")
_TABLE_RULE = re.compile(r"^[ \t>:|]*-[ \t:|-]*$", re.MULTILINE)
_ACTIVE = re.compile(r"(?<!\\)(\\*+)(<(?=[^\s=])|`|(?<=!)\[|(?<=\])[(:]|(?<=\$)\(|~(?=~~))")


def card(
    memory: Memory,
    facts: str,
    *,
    details: Sequence[str | None] = (),
    places: Sequence[str] = (),
    warning: str | None = None,
    remark: str | None = None,
    differences: Sequence[str | None] = (),
) -> str:
    """Return a memory in full as Markdown, for a hover or a preview. `details` are Markdown."""
    heading, body = heading_and_body(memory)
    parts = [
        heading and f"**{inert_line(heading)}**",
        inert(body),
        *details,
        ", ".join(inert_line(f"`{place}`") for place in places),
        warning and f"⚠ **{inert_line(warning)}**",
        remark and inert_line(remark),
        *(fenced(difference, "diff") for difference in differences if difference),
        f"*{inert_line(facts)}* · `{memory.id}`",
    ]
    return "\n\n".join(filter(None, parts))


def inert(text: str) -> str:
    """Escape links, images and HTML outside code, and close any open code fence."""
    pieces: list[str] = []
    text = printable(text.replace("\r", "\n"))
    lines, has_table = iter(text.split("\n")), _TABLE_RULE.search(text)
    for line in lines:
        if opening := _FENCE.fullmatch(line):
            code = []
            for inner in lines:
                if inner.strip().startswith(opening[1]) and not inner.strip(f" {opening[1][0]}"):
                    break
                code.append(inner)
            pieces.append(fenced("\n".join(code), opening[2]))
        elif has_table and any("|" in span[2] for span in CODE_SPAN.finditer(line)):
            pieces.append(_escaped(line))  # a table's cell would end inside the span
        else:
            pieces.append(inert_line(line))
    return "\n".join(pieces)


def inert_line(line: str) -> str:
    line = printable(line)
    pieces, position = [], 0
    for span in CODE_SPAN.finditer(line):
        if not _RISKY_IN_CODE.search(span[2]):
            pieces += [_escaped(line[position : span.start()]), span[0]]
            position = span.end()
    return "".join(pieces) + _escaped(line[position:])


def labelled_code(label: str, code: str, language: str | None) -> str:
    """Return a label and some code, on one line if the code fits in a span."""
    if "\n" in code or "`" in code:
        return f"{label}\n{fenced(code, language or '')}"
    return inert_line(f"{label} `{code}`")


def fenced(code: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{printable(code)}\n{fence}"


def _escaped(text: str) -> str:
    return _ACTIVE.sub(lambda found: f"{found[1] * 2}\\{found[2]}", text)
