"""Reading symbols with each language's grammar."""

import subprocess
import sys
from unittest import mock

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.code import outline
from superclawd_ls.code.languages import LANGUAGES, grammar
from superclawd_ls.code.source import SourceFile
from superclawd_ls.model.pins import Target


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
