"""Files that are too long to read every token of, and symbols found a section at a time."""

import pytest

from superclawd_ls.code.code_tokens import TokenReader
from superclawd_ls.code.source import SourceFile
from support.anchoring import Pinned, edit

PATH = "steps.py"
STEP = "def step_{0}(order, rate):\n    due = order.total * rate + {1}\n    return round(due)\n\n"
OWN = STEP.format(1500, 71500)


@pytest.fixture
def project(project):
    project.write(PATH, "".join(STEP.format(number, 70000 + number) for number in range(3000)))
    return project


@pytest.mark.parametrize(
    "lines", [("step_1500(", "return"), ("71500",), ("71500", "71501")], ids=str
)
def test_pinning_reads_little_of_the_file(project, monkeypatch, lines):
    sizes, read = [], TokenReader.read

    def counting(*arguments):
        tokens = read(*arguments)
        sizes.append(len(tokens.shape))
        return tokens

    monkeypatch.setattr(TokenReader, "read", counting)
    pinned = Pinned(project, PATH, *lines)
    assert sum(sizes) < 10_000  # of about 100,000
    edit(project, PATH, OWN, "# moved down\n" + OWN.replace(" * ", "*"))
    anchor = pinned.placement().anchor
    assert (anchor.state, anchor.start_line) == ("current", pinned.pin.start_line + 1)


@pytest.mark.parametrize(
    ("becomes", "state", "line"),
    [
        (OWN.replace("step_1500", "settle"), "current", "def settle(order, rate):"),
        (OWN.replace("round", "int"), "changed", "def step_1500(order, rate):"),
        ("", "lost", None),
    ],
)
def test_among_thousands_of_look_alikes(project, becomes, state, line):
    pinned = Pinned(project, PATH, symbol="step_1500")
    edit(project, PATH, OWN, becomes)
    assert pinned.now() == (state, PATH, line)


def test_a_twin_never_takes_over(project):
    edit(project, PATH, "70007", "71500")
    whole, line = (
        Pinned(project, PATH, symbol="step_1500"),
        Pinned(project, PATH, "71500", occurrence=1),
    )
    edit(project, PATH, OWN, "")
    assert (whole.state(), line.state()) == ("lost", "lost")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "A = 1\n@cached\ndef f():\n    def g(): ...\n# end\nclass C:\n    def f(s): ..."),
        ("a.rs", "#[test]\n#[ignore]\nfn f() {}\nimpl T {\n    fn g() {}\n} fn h() {}\n"),
        ("a.ts", "export const\n  a = () => 1;\n@sealed\nclass B { m() {} }\nconst c = 1, d = 2\n"),
        (
            "a.py",
            "def f(): ...\ndef g(): ...\ndef h(): ...\ndef i():\n  x = j(a, {'b\ndef k(): ...",
        ),
        ("a.c", "#define A 1\n#define B 2\nint f(void) {\n  return (;\n}\nint g(void) {}\n"),
    ],
)
def test_sections_have_the_symbols_of_the_whole_file(path, text):
    source = SourceFile(path, text)
    in_sections = {each for line in range(1, 9) for each in source.holders(line)}
    assert len(in_sections) > 2
    assert in_sections == set(source.symbols)
