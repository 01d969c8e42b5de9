"""The same refactorings in every language with known structure."""

from typing import NamedTuple

import pytest

from superclawd_ls.anchors.checkout import Checkout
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
