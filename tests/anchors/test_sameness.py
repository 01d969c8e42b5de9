"""Which edits leave code the same."""

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target

FRAMES = {
    "py": "def work(a, b):\n    start(a, b, 1)\n    @\n",
    "ts": "function work(a, b) {\n  start(a, b, 1);\n  @\n}\n",
    "lua": "function work(a, b)\n    start(a, b, 1)\n    @\nend\n",
    "yml": "work:\n    start: 1\n    @\n",
}


def state_after(root, suffix, old, new):
    path, checkout = f"work.{suffix}", Checkout(root)
    before, after = (
        FRAMES[suffix].replace("@", each.replace("\n", "\n    ")) for each in (old, new)
    )
    pin = checkout.pin(Target(path=path, symbol="work"), {path: before}).pin
    return checkout.locate([pin], {path: after})[0].anchor.state


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "x = 'it\\'s'", 'x = "it\'s"'),
        ("py", "x = r'\\d'", "x = '\\\\d'"),
        ("py", "x = u'é'", "x = '\\xe9'"),
        ("py", "x = (b'a'\n b'b')", "x = b'ab'"),
        ("py", "x = ('{a} '\n f'{b!r:>3}')", "x = f'{{a}} {b!r:>3}'"),
        ("py", "x = 1_000 + 1e3", "x = 1000 + 1000.0"),
        ("py", "(x, y) = (b, a)", "x, y = b, a"),
        ("py", "for (x, y) in a: pass", "for x, y in a:\n    pass"),
        ("py", "x = a[b, 1]", "x = a[(b, 1)]"),
        ("py", "return any((x for x in a))", "return any(x for x in a)"),
        ("py", "if a: x()\nelse:\n    if b: y()", "if a: x()\nelif b: y()"),
        ("py", "with a as x, b as y: pass", "with (\n a as x,\n b as y,\n): pass"),
        ("py", "from a import (b, c,)", "from a import b, c"),
        ("py", "class C(): pass", "class C: pass"),
        ("py", "x = a + \\\n b; y = 1", "x = a + b\ny = 1"),
        ("ts", "a.map(x => x)", "a.map((x) => x);"),
        ("ts", "x = { 'k': `v` }", 'x = { k: "v" }'),
        ("ts", "let x: { a: 1, b: 2 }", "let x: { a: 1; b: 2; }"),
        ("ts", "let x: A | B", "let x:\n | A\n | B"),
        ("ts", "x = new Map", "x = new Map()"),
        ("yml", "x: 'a, b'", "x: a, b"),
        ("yml", "x: '{{ it''s }}'", 'x: "{{ it\'s }}"'),
    ],
)
def test_the_same(tmp_path, suffix, old, new):
    assert state_after(tmp_path, suffix, old, new) == "current"


@pytest.mark.parametrize(
    ("suffix", "old", "new"),
    [
        ("py", "x = (a + b) * 2", "x = a + b * 2"),
        ("py", "x = not (a and b)", "x = not a and b"),
        ("py", "if a:\n    x()\n    y()", "if a:\n    x()\ny()"),
        ("py", "x = (a,)", "x = (a)"),
        ("py", "x = a[b,]", "x = a[b]"),
        ("py", "x((a, b))", "x(a, b)"),
        ("py", "x = 'a b'", "x = 'a  b'"),
        ("py", "x = 'a'", "x = b'a'"),
        ("py", "x = 'a'", "x = a"),
        ("py", "x = '{a}'", "x = f'{a}'"),
        ("py", "x = '# a'", "x = '# b'"),
        ("py", "x = 1", "x = 1.0"),
        ("ts", "x = a == b", "x = a === b"),
        ("ts", "x = (await a).b", "x = await a.b"),
        ("ts", "x = `${a}`", "x = `${b}`"),
        ("ts", "x = /a b/", "x = /ab/"),
        ("ts", "for (;a;) x()", "for (a;;) x()"),
        ("lua", r"x = [[\\d]]", r"x = [[\d]]"),
        ("yml", 'x: "{{a}}"', "x: {{a}}"),
        ("yml", 'x: "[]"', "x: []"),
        ("yml", 'x: "*a"', "x: *a"),
        ("yml", 'x: ["a,b"]', "x: [a,b]"),
    ],
)
def test_different(tmp_path, suffix, old, new):
    assert state_after(tmp_path, suffix, old, new) == "changed"
