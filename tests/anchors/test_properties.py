"""An edit outside an anchor never moves it off its code."""

from itertools import chain
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

from superclawd_ls.anchors import matcher, traces
from superclawd_ls.anchors.queries import PinQuery
from superclawd_ls.code.source import SourceFile

# Few and alike, so that look-alikes are everywhere.
STATEMENTS = st.builds(
    str.format,
    st.sampled_from(["{} = load({})", "save({}, {})", "{}.count += {}", "assert {} < {}"]),
    st.sampled_from("abc"),
    st.sampled_from("xy"),
)


def text_of(lines):
    return "def work(a, b, c):\n" + "".join(f"    {line}\n" for line in lines)


@st.composite
def edits_beside_an_anchor(draw):
    above, below = (draw(st.lists(STATEMENTS, max_size=12)) for _ in range(2))
    anchored = draw(st.lists(STATEMENTS, min_size=1, max_size=3))
    sides = [above, below]
    side = draw(st.integers(0, 1))
    start = draw(st.integers(0, len(sides[side])))
    end = start + draw(st.integers(0, 2))
    sides[side] = sides[side][:start] + draw(st.lists(STATEMENTS, max_size=2)) + sides[side][end:]
    return (above, anchored, below), (sides[0], anchored, sides[1])


def copies_in(parts):
    lines, anchored = [line for part in parts for line in part], parts[1]
    return [at for at in range(len(lines)) if lines[at : at + len(anchored)] == anchored]


def could_be_at(before, after, position):
    """Whether one edit beside the anchor would also explain its being at this position."""
    lines = [line for part in after for line in part]
    return before[0] == lines[:position] or before[2] == lines[position + len(before[1]) :]


@pytest.mark.parametrize("path", ["work.py", "work.txt"])
@settings(max_examples=300)
@given(edits_beside_an_anchor())
def test_an_edit_outside_an_anchor_never_moves_it_off_its_code(path, versions):
    before, after = versions
    old, new = (SourceFile(path, text_of(chain(*parts))) for parts in versions)
    first = len(before[0]) + 2
    pin = traces.record(old, first, first + len(before[1]) - 1).pin
    match = matcher.in_place(PinQuery(pin), new)
    if len(copies_in(before)) == len(copies_in(after)) == 1:
        assert (match.first, match.last) == (len(after[0]) + 2, len(after[0]) + len(after[1]) + 1)
    if match:
        assert match.is_same
        assert match.first - 2 in copies_in(after)
        assert could_be_at(before, after, match.first - 2)


@settings(max_examples=60)
@given(st.data())
def test_any_lines_of_real_code_stay_put_when_lines_are_added_elsewhere(data):
    lines = Path(matcher.__file__).read_text().split("\n")
    first = data.draw(st.integers(2, len(lines) - 9))
    pin = traces.record(
        SourceFile("a.py", "\n".join(lines)), first, first + data.draw(st.integers(0, 8))
    ).pin
    starts = [at for at, line in enumerate(lines) if line.startswith(("def ", "class "))]
    at = data.draw(
        st.sampled_from([at for at in starts if not pin.start_line <= at < pin.end_line])
    )
    added = ["def added(source):", "    return source.lines", ""]
    match = matcher.in_place(
        PinQuery(pin), SourceFile("a.py", "\n".join(lines[:at] + added + lines[at:]))
    )
    shift = len(added) * (at < pin.start_line)
    assert (match.first, match.last, match.is_same) == (
        pin.start_line + shift,
        pin.end_line + shift,
        True,
    )
