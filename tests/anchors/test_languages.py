"""The same refactorings in every language with known structure."""

import subprocess
import sys
from typing import NamedTuple
from unittest import mock

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.code import outline
from superclawd_ls.code.languages import LANGUAGES, grammar
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Target
from support.anchoring import Pinned, edit, line_of


class Sample(NamedTuple):
    frame: str  # a file, with @ where its functions go
    function: str
    reformatted: str
    neighbour: str
    symbol: str


SCRIPT = Sample(
    "class Cart {\n@}\n",
    """\
  total(items, rate) {
    const net = sum(items, 'price');
    audit(net, rate * 100);
    return net + net * rate;
  }
""",
    """\
  /** With tax. */
  total(
    items,
    rate,
  ) {
    const net = sum(items, "price")
    audit(
      net, // before tax
      (rate * 100),
    )
    return net + (net * rate)
  }
""",
    "  clear() {\n    this.lines = [];\n  }\n",
    "Cart.total",
)
BRACES = """\
  double total(Items items, double rate) {
    double net = sum(items, "price");
    audit(net, rate * 100);
    return net + net * rate;
  }
"""
BRACES_REFORMATTED = """\
  double total(Items items,
               double rate)
  {
      double net = sum( items, "price" ); /* before tax */
      audit(
          net,
          rate * 100);
      return (net + (net * rate));
  }
"""
IN_A_CLASS = Sample(
    "class Cart {\n@};\n",
    BRACES,
    BRACES_REFORMATTED,
    "  void clear() {\n    count = 0;\n  }\n",
    "Cart.total",
)
COMPONENT = '<script lang="ts">\nclass Cart {\n@}\n</script>\n'


def like_braces(frame, heading, keyword):
    body = 'net = sum(items, "price")\n    audit(net, rate * 100)\n    return net + net * rate'
    wrapped = body.replace("(net, ", "(\n      net, /* before tax */\n      ")
    wrapped = wrapped.replace("net * rate", "(net * rate)")
    return Sample(
        frame,
        f"  {heading} {{\n    {keyword} {body}\n  }}\n",
        f"  // With tax.\n  {heading} {{\n\t{keyword} {wrapped}\n}}\n",
        f"  {heading.split()[0]} clear() {{\n    lines.drop()\n  }}\n",
        "Cart.total",
    )


SAMPLES = {
    "py": Sample(
        "class Cart:\n    size = 0\n\n@",
        """\
    def total(self, items, rate):
        net = sum(items, 'price')
        audit(net, rate * 100)
        return net + net * rate
""",
        '''\
    def total(
        self, items, rate,
    ):
        """With tax."""
        net = sum(items, "pri" "ce")
        audit(
            net,  # before tax
            rate * 0x64,
        )
        return (net + (net * rate))
''',
        "    def clear(self):\n        self.lines = []\n",
        "Cart.total",
    ),
    "js": SCRIPT,
    "ts": SCRIPT._replace(
        function=SCRIPT.function.replace("rate) {", "rate: number): number {"),
        reformatted=SCRIPT.reformatted.replace("rate,\n  ) {", "rate: number,\n  ): number {"),
    ),
    "tsx": Sample(
        "import React from 'react';\n@",
        """\
export const total = (items: Item[]) => {
  const net = sum(items, 'price');
  audit(net, rate * 100);
  return <b className='sum'>Total of {net}</b>;
};
""",
        """\
export const total = (items: Item[]) => {
  const net = sum(items, "price")
  audit(net,
    rate * 100)
  return (
    <b className="sum">
      Total of{" "}
      {net}
    </b>
  )
}
""",
        "function clear() {\n  lines.length = 0;\n}\n",
        "total",
    ),
    "go": Sample(
        "package shop\n\n@",
        """\
func (c *Cart) total(items []Item, rate float64) float64 {
\tnet := sum(items, "price")
\taudit(net, rate * 100)
\treturn net + net*rate
}
""",
        """\
// With tax.
func (c *Cart) total(
\titems []Item,
\trate float64,
) float64 {
\tnet := sum(items, `price`)
\taudit(
\t\tnet,
\t\trate*100,
\t)
\treturn net + (net * rate)
}
""",
        "func (c *Cart) clear() {\n\tc.lines = nil\n}\n",
        "Cart.total",
    ),
    "rs": Sample(
        "impl<T> Cart<T> {\n@}\n",
        """\
    fn total(&self, items: &[T], rate: f64) -> f64 {
        let net = sum(items, "price");
        audit(net, rate * 100);
        net + net * rate
    }
""",
        """\
    /// With tax.
    fn total(
        &self,
        items: &[T],
        rate: f64,
    ) -> f64 {
        let net = sum(items, "price");
        audit(
            net,
            rate * 100,
        );
        net + (net * rate)
    }
""",
        "    fn clear(&mut self) {\n        self.lines.truncate(0);\n    }\n",
        "Cart.total",
    ),
    "java": IN_A_CLASS._replace(frame="class Cart {\n@}\n"),
    "cs": IN_A_CLASS._replace(frame="namespace Shop {\nclass Cart {\n@}\n}\n"),
    "cpp": IN_A_CLASS,
    "c": IN_A_CLASS._replace(frame="#include <stdio.h>\n@", symbol="total"),
    "rb": Sample(
        "class Cart\n@end\n",
        """\
  def total(items, rate)
    net = sum(items, 'price')
    audit(net, rate * 100)
    net + net * rate
  end
""",
        """\
  # With tax.
  def total items, rate
    net = sum(items, "price")
    audit(
      net,
      rate * 100,
    )
    net + (net * rate)
  end
""",
        "  def clear\n    @lines = []\n  end\n",
        "Cart.total",
    ),
    "vue": SCRIPT._replace(frame=COMPONENT + "<template>\n  <p>{{ sum }}</p>\n</template>\n"),
    "svelte": SCRIPT._replace(frame=COMPONENT + "{#if sum < 1}<p>Nothing</p>{/if}\n"),
    "kt": like_braces("class Cart {\n@}\n", "fun total(items: Items, rate: Double): Double", "val"),
    "swift": like_braces(
        "struct Cart {\n@}\n", "func total(items: Items, rate: Int) -> Int", "let"
    ),
    "php": Sample(
        "<?php\nclass Cart {\n@}\n",
        """\
  function total($items, $rate) {
    $net = sum($items, 'price');
    audit($net, $rate * 100);
    return $net + $net * $rate;
  }
""",
        """\
    /** With tax. */
    function total($items, $rate,)
    {
        $net = sum($items, "price"); # before tax
        audit(
            $net,
            $rate * 100,
        );
        return $net + ($net * $rate);
    }
""",
        "  function clear() {\n    $this->lines = [];\n  }\n",
        "Cart.total",
    ),
    "lua": Sample(
        "local Cart = {}\n@return Cart\n",
        """\
local function total(items, rate)
  local net = sum(items, 'price')
  audit(net, rate * 100)
  return net + net * rate
end
""",
        """\
--[[ With tax. ]]
local function total(items, rate)
    local net = sum( items, "price" );
    audit(
        net, -- before tax
        rate * 100
    )
    return net + net * rate
end
""",
        "function Cart:clear()\n  self.lines = {}\nend\n",
        "total",
    ),
    "sh": Sample(
        "set -eu\n@",
        """\
total() {
  net=$(python -c 'sum(prices)' --items "$items" --column price)
  log 'audit(net, rate * 100)' "$net" --level info
  if [ -n "$net" ]; then echo "$net"; fi
}
""",
        """\
# With tax.
total ()
{
    net=$( python -c "sum(prices)" --items "$items" --column price )
    log "audit(net, rate * 100)" \\
        "$net" --level info
    if [ -n "$net" ]
    then
        echo "$net"
    fi
}
""",
        "clear() {\n  lines=()\n}\n",
        "total",
    ),
    "sql": Sample(
        "SET search_path TO shop;\n@",
        """\
CREATE FUNCTION total(items int, rate int) RETURNS int AS $$
BEGIN
  net := sum(items, 'price');
  PERFORM audit(net, rate * 100);
  RETURN net + net * rate;
END $$ LANGUAGE plpgsql;
""",
        """\
/* With tax. */
create function total(items int, rate int)
returns int as $$
begin
    net := sum( items, 'price' ); -- before tax
    perform audit(
        net, rate * 100);
    return net + net * rate;
end
$$ language plpgsql;
""",
        "CREATE TABLE lines (id int);\n",
        "total",
    ),
}


class Scene:
    """One anchor on a function, and one on a statement inside it."""

    def __init__(self, project, suffix):
        self.project, self.sample, self.path = project, SAMPLES[suffix], f"cart.{suffix}"
        self.other = f"pricing/tax.{suffix}"
        self.write(self.path, self.sample.function, self.sample.neighbour)
        project.commit()
        self.whole = Pinned(project, self.path, symbol="total")
        self.part = Pinned(project, self.path, "audit(")

    def write(self, path, *functions, owner="Cart"):
        text = self.sample.frame.replace("@", "\n".join(functions), 1)
        self.project.write(path, text.replace("Cart", owner))

    def expect(self, path, name="total", whole="current", part="current"):
        text = (self.project.root / path).read_text()
        found = [pinned.placement().anchor for pinned in (self.whole, self.part)]
        assert [(each.state, each.path, each.start_line) for each in found] == [
            (whole, path, line_of(text, name)),
            (part, path, line_of(text, "audit(")),
        ]
        assert all(each.symbol.endswith(name) for each in found)


@pytest.fixture(params=SAMPLES)
def scene(request, project):
    return Scene(project, request.param)


def test_a_pin_knows_its_symbol(scene):
    assert scene.whole.pin.symbol == scene.part.pin.symbol == scene.sample.symbol
    assert scene.whole.pin.code + "\n" == scene.sample.function


def test_reformat(scene):
    scene.write(scene.path, scene.sample.neighbour, scene.sample.reformatted)
    scene.expect(scene.path)


def test_rename(scene):
    renamed = scene.sample.reformatted.replace("total", "gross")
    scene.write(scene.path, scene.sample.neighbour, renamed)
    scene.expect(scene.path, "gross")


def test_move_to_another_class_and_file(scene):
    scene.write(scene.path, scene.sample.neighbour)
    scene.write(scene.other, scene.sample.function, owner="Tax")
    scene.expect(scene.other)


def test_edit(scene):
    edit(scene.project, scene.path, "sum(", "round(")
    scene.expect(scene.path, whole="changed")
    edit(scene.project, scene.path, "rate * 100", "rate / 100")
    scene.expect(scene.path, whole="changed", part="changed")


def test_delete(scene):
    scene.write(scene.path, scene.sample.neighbour)
    assert scene.whole.now() == scene.part.now() == ("lost", scene.path, None)


def test_a_file_that_does_not_parse(scene):
    """Above the function, every prefix of a line is typed that opens a string and brackets."""
    checkout, pins = Checkout(scene.project.root), [scene.whole.pin, scene.part.pin]
    typed = 'if (check({"a": [1, /* """ `'
    for length in range(len(typed)):
        text = scene.sample.frame.replace("@", f"    {typed[:length]}\n{scene.sample.function}", 1)
        found = [each.anchor for each in checkout.locate(pins, {scene.path: text})]
        assert [(each.state, each.start_line) for each in found] == [
            ("current", line_of(text, "total")),
            ("current", line_of(text, "audit(")),
        ], typed[:length]


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        ("a.py", "LIMIT = 3\n@cache\nasync def f():\n  def g(): pass", ["LIMIT", "f", "f.g"]),
        ("a.js", "A.prototype.b = function () {};\nconst o = { c: () => 1 };", ["A.b", "o", "o.c"]),
        ("a.js", "export default function () {}", ["default"]),
        ("a.ts", "interface A {}\ntype B = 1;\nenum C {}\nnamespace D {}", ["A", "B", "C", "D"]),
        ("a.go", "package a\ntype T struct{}\nfunc (s *S[K]) Get() {}", ["T", "S.Get"]),
        ("a.rs", "struct A;\nimpl Show for A { fn show() {} }", ["A", "A", "A.show"]),
        ("a.java", "class A { int n = 1; A() {} }", ["A", "A.n", "A.A"]),
        ("a.cs", "class A { int n = 1; int P { get; } }", ["A", "A.n", "A.P"]),
        ("a.c", "#define N 1\ntypedef int id;\nchar **split(void) {}", ["N", "id", "split"]),
        ("a.cpp", "template <class T> T &A<T>::get() {}\nA::~A() {}", ["A.get", "A.~A"]),
        (
            "a.rb",
            "module M\n  class A::B\n    def self.c?; end\n  end\nend",
            ["M", "M.A.B", "M.A.B.c?"],
        ),
        ("a.kt", "val n = 1\nobject A {\n  fun String.b() {}\n}", ["n", "A", "A.b"]),
        ("a.swift", "extension A.B {\n  init() {}\n  var n = 1\n}", ["A.B", "A.B.init", "A.B.n"]),
        ("a.php", "<?php trait A { const N = 1; public $b; }", ["A", "A.N", "A.b"]),
        ("a.lua", "local M = {}\nfunction M:a() end\nM.b = function() end", ["M", "M.a", "M.b"]),
        ("bin/deploy", "#!/usr/bin/env bash\nfunction a::b-c { :; }", ["a.b-c"]),
        ("bin/php", "#!/usr/bin/env fish\nfunction a() { :; }", []),
        ("a.sql", "CREATE TABLE a (n int) ENGINE = Log\n\nCREATE TABLE b (n int)", ["a", "b"]),
        ("a.sql", "create table s.t (n int);\nCREATE INDEX i ON s.t (n);", ["s.t", "i"]),
        ("a.yml", "a:\n  'b c': 1\n  d:\n    - e: 2", ["a", "a.b c", "a.d"]),
        ("a.vue", '<p>function x() {}</p>\n<script generic="A<B>">\nfunction f() {}', ["f"]),
    ],
)
def test_symbol_names(tmp_path, path, text, names):
    assert [symbol.name for symbol in Checkout(tmp_path).symbols(path, {path: text})] == names


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: min(language.suffixes))
def test_a_language_names_only_node_types_that_its_grammar_has(language):
    sets = [field for field in language._replace(suffixes=None) if isinstance(field, frozenset)]
    names = frozenset().union(*sets) - {"->"}  # a mark, and no named node
    assert names
    assert [name for name in names if grammar(language).id_for_node_kind(name, True) is None] == []


def test_a_grammar_is_loaded_only_when_its_language_is_met(tmp_path):
    for language in LANGUAGES:
        (tmp_path / f"other.{min(language.suffixes)}").write_text("total(items)\n")
    script = """
import sys
from pathlib import Path
import superclawd_ls.lsp.assembly
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target

def grammars():
    return {name.partition(".")[0] for name in sys.modules if name.startswith("tree_sitter_")}

checkout, text = Checkout(Path(sys.argv[1])), "function total(items) return #items end"
print(grammars())
pin = checkout.pin(Target(path="a.lua", symbol="total"), {"a.lua": text}).pin
print(checkout.locate([pin])[0].anchor.state, grammars())
"""
    printed = subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True)
    assert printed.splitlines() == ["set()", "lost {'tree_sitter_lua'}"]


def test_a_symbol_whose_name_is_written_with_a_space_is_pinned_and_followed(tmp_path):
    text = "void *Pool::operator new(size_t size) {\n  return take(size);\n}\n"
    checkout = Checkout(tmp_path)
    pin = checkout.pin(Target(path="a.cpp", start_line=1, end_line=3), {"a.cpp": text}).pin
    anchor = checkout.locate([pin], {"a.cpp": "int n;\n" + text.replace("  ", "\t")})[0].anchor
    assert (anchor.state, anchor.start_line) == ("current", 2)


@pytest.mark.parametrize("name", ["operator()", "operator->", "operator[]"])
@pytest.mark.parametrize("written", ["{}", "Pool.{}", "Pool::{}", "Pool::{}()"])
def test_an_operator_is_found_by_its_name(tmp_path, name, written):
    text = f"int Pool::{name}() {{\n  return take(1);\n}}\n"
    target = Target(path="a.cpp", symbol=written.format(name))
    assert Checkout(tmp_path).pin(target, {"a.cpp": text}).pin.start_line == 1


def test_the_search_for_symbols_ends_in_a_syntax_error_of_many_tokens(tmp_path):
    text = "package a\n\ntype T struct{}\n\nfunc F() string " + "[]" * 200_000
    assert [each.name for each in Checkout(tmp_path).symbols("a.go", {"a.go": text})] == ["T"]


def test_a_file_of_many_errors_is_not_searched_section_by_section(monkeypatch):
    search = mock.Mock(wraps=outline.symbols_in)
    monkeypatch.setattr(outline, "symbols_in", search)
    source = SourceFile("a.py", "def f():\n    pass\n" + "</a;\n" * 3000)
    assert [line for line in range(1, 3000) if source.holders(line)][:2] == [1, 2]
    assert search.call_count < 70
