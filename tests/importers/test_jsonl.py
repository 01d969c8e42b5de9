import json
import tracemalloc
from datetime import UTC, datetime

import pytest

from superclawd_ls.importers.jsonl import read_entries
from superclawd_ls.model.entry import ExportExtras, ImportEntry
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Target

MORNING = datetime(2026, 1, 25, 9, 30, tzinfo=UTC).timestamp()


@pytest.fixture
def read(tmp_path):
    def read(content):
        path = tmp_path / "in.jsonl"
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return list(read_entries(path))

    return read


def test_every_given_field_is_kept(read):
    same = {
        "id": "k3f9x2ab7q4m",
        "title": "Refresh",
        "text": "Refresh before expiry",
        "tier": "agent",
        "kind": "gotcha",
        "agent": "reviewer",
        "tags": ("auth",),
        "origin": "assistant",
        "author": "dev@example.com",
        "locked": True,
        "state": "retired",
        "decays_in_days": 0,
        "revision": 3,
    }
    anchor = {"path": "a.py", "glob": None, "start_line": 1, "end_line": 4, "symbol": "f"}
    line = same | {
        "repo": "shop",
        "source": None,
        "created_at": "2026-01-25T09:30:00Z",
        "anchors": [anchor | {"state": "changed"}],
        "stored": {"uses": 2},
    }
    expected = ImportEntry(
        **same, created_at=MORNING, anchors=(Target(**anchor),), stored=ExportExtras(uses=2)
    )
    assert read(line) == [(1, expected)]


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        ('{"text": "a"}\n{"text": "b"}', [1, 2]),
        ('\n{"text": "a"}\n  \n\n{"text": "b"},\n\n', [2, 5]),
        ('[{"text": "a"}, {"text": "b"}]', [1, 1]),
        ('[\n {\n  "text": "a"\n },\n {\n  "text": "b"\n },\n]\n', [2, 5]),
        ('{"memories": [\n{"text": "a"},\n{"text": "b"}]}', [2, 3]),
        ('{"Text": "a", "kind": ""}\n{"text": "b", "tier": null}', [1, 2]),
    ],
)
def test_layouts(read, content, lines):
    assert read(content) == [(lines[0], ImportEntry(text="a")), (lines[1], ImportEntry(text="b"))]


@pytest.mark.parametrize(
    "date",
    [
        "2026-01-25 09:30:00",
        "2026-01-25T10:30:00.000+01:00",
        "2026-01-25 09:30:00 UTC",
        "2026/01/25 09:30",
        "25.01.2026 09:30",
        "25/01/2026 09:30",
        "1/25/2026 9:30 AM",
        "January 25th, 2026 09:30",
        "Sun, 25 Jan 2026 09:30:00 GMT",
        "Sun Jan 25 2026 10:30:00 GMT+0100 (Central European Standard Time)",
        MORNING,
        int(MORNING * 1000),
        str(int(MORNING)),
    ],
)
def test_date_spellings(read, date):
    assert read({"text": "a", "created_at": date})[0][1].created_at == MORNING


@pytest.mark.parametrize("tags", ["a,b c", " a; b c;", '["a", "b c"]', "['a', 'b c']", "a|b c|a"])
def test_tags_as_one_string(read, tags):
    assert read({"text": "a", "tags": tags})[0][1].tags == ("a", "b c")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut off', "not valid JSON"),
        ('{"text": "a"', "not valid JSON"),
        ("plain words", "not valid JSON"),
        ('"a string"', "expected an object"),
        ('{"content": "a"}', '"text" is missing.*content'),
        ('{"text": " "}', '"text" is missing or empty'),
        ('{"text": 5}', '"text": expected a string'),
        ('{"text": "\\ud83d"}', "surrogate"),
        pytest.param('{"text": "%s"}' % ("é" * 17000), "32 KB", id="long"),
        pytest.param('{"text": ' + "[" * 100_000, "nested too deeply", id="deep"),
        ('{"text": "a", "tier": "global"}', "not one of team, repo, agent, private"),
        ('{"text": "a", "created_at": "01/02/2026"}', "could be 2026-01-02 or 2026-02-01"),
        ('{"text": "a", "created_at": "March"}', "not a date"),
        ('{"text": "a", "created_at": "2026-01-25 09:30 IST"}', "time zone IST"),
        ('{"text": "a", "locked": "maybe"}', "true or false"),
        ('{"text": "a", "anchors": [{"start_line": 3}]}', 'needs a "path" or a "glob"'),
        ('{"text": "a", "anchors": [{"path": "a", "start_line": 0}]}', "not between 1 and"),
        ('{"text": "a", "stored": {"uses": "x"}}', '"stored"'),
    ],
)
def test_a_bad_line_is_named(read, line, cause):
    with pytest.raises(InvalidInput, match=f"in.jsonl, line 2: .*{cause}"):
        read(f'{{"text": "good"}}\n{line}\n{{"text": "good"}}\n')


def test_an_array_that_was_cut_off_is_refused(read):
    with pytest.raises(InvalidInput, match="ends before its closing"):
        read('[{"text": "a"},\n')


@pytest.mark.parametrize("layout", ["lines", "one-line array", "indented array"])
def test_a_large_file_is_streamed(tmp_path, layout):
    records = [{"text": f"{number} " + "é" * 1500} for number in range(1000)]
    path = tmp_path / "large.json"
    if layout == "lines":
        path.write_text("\n".join(map(json.dumps, records)))
    else:
        path.write_text(json.dumps(records, indent=1 if layout == "indented array" else None))
    tracemalloc.start()
    pairs = zip(read_entries(path), records, strict=True)
    same = all(entry.text == record["text"] for (_, entry), record in pairs)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert same
    assert peak < path.stat().st_size / 10
