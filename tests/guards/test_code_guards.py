import pytest

from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.guards.languages import DIALECTS, language_of_file
from superclawd_ls.guards.proof import prove
from superclawd_ls.guards.syntax_tree import SyntaxTree
from superclawd_ls.model.guard import Guard

FILES = {
    "go": "package p\n\nfunc f() {\n\t…\n}\n",
    "rs": "fn f() {\n    …\n}\n",
    "java": "class A {\n  void f() {\n    …\n  }\n}\n",
    "cs": "class A {\n  void F() {\n    …\n  }\n}\n",
    "c": "void f(void) {\n  …\n}\n",
    "cpp": "void f() {\n  …\n}\n",
    "dart": "void f() {\n  …\n}\n",
    "kt": "fun f() {\n  …\n}\n",
    "php": "<?php\n…\n",
    "sol": "contract A {\n  function f() public {\n    …\n  }\n}\n",
    "zig": "fn f() void {\n  …\n}\n",
}


def matches(suffix, pattern, code, **fields):
    path = f"src/a.{suffix}"
    guard = Guard(on="code", pattern=pattern, bad=code, language=language_of_file(path), **fields)
    return GuardSet([prove(guard)]).in_file(path, FILES.get(suffix, "…\n").replace("…", code))


@pytest.mark.parametrize(
    ("suffix", "pattern", "code", "found"),
    [
        ("py", "now()", "a = now()  # now()\nb = 'now()'\nc = f'{now( )}'", ["now()", "now( )"]),
        ("py", "except:", "try:\n    a()\nexcept:\n    b()", ["except:"]),
        ("py", "except $E: pass", "try: a\nexcept E: pass\nexcept F: b", ["except E: pass"]),
        ("py", "except E:", "try: a\nexcept E: b\nexcept F: c", ["except E:"]),
        ("py", "def $F($$$A, $B=[]):", "def f(a, b=[]):\n    c\n    d", ["def f(a, b=[]):"]),
        ("py", "shell=True", "run(a, shell=True)", ["shell=True"]),
        ("py", "f($$$A, x=1, $$$B)", "f(a, x=1)\nf(x=1, b=2)\nf(a)", ["f(a, x=1)", "f(x=1, b=2)"]),
        ("py", "get('a')", "get(\"a\"); get('a'); get('b')", ['get("a")', "get('a')"]),
        ("py", "from $M import *", "from a.b import *\nfrom a import b", ["from a.b import *"]),
        ("py", "@cache", "@cache\ndef f(): cache", ["@cache"]),
        ("py", "old", "a.old(old, older)  # old\n'old'", ["old", "old"]),
        ("js", "console.log($$$A);", "a(() => console.log(1))", ["console.log(1)"]),
        ("js", "$A == $B", "a == b; a === b", ["a == b"]),
        ("js", "var $A = $B", "var a = 1; let b = 2", ["var a = 1"]),
        ("js", "debugger", "debugger; 'debugger'; `debugger`", ["debugger"]),
        ("js", "catch ($E) {}", "try { a } catch (e) {}", ["catch (e) {}"]),
        ("ts", "any", "let a: any = 'any' // any", ["any"]),
        ("ts", "$A as any", "f(b as any)", ["b as any"]),
        ("ts", "Array<$T>", "let a: Array<string>", ["Array<string>"]),
        ("tsx", "style={$S}", "const a = <b style={c} />", ["style={c}"]),
        (
            "go",
            "fmt.Println($$$A)",
            "fmt.Println(a)\nfmt.Println()",
            ["fmt.Println(a)", "fmt.Println()"],
        ),
        ("go", "os.Exit($A)", "os.Exit(1)", ["os.Exit(1)"]),
        ("go", "time.Now()", "a := time.Now().Unix()", ["time.Now()"]),
        ("go", "panic($A)", "panic(err)", ["panic(err)"]),
        ("go", "_ = $F($$$A)", "_ = a.Close()", ["_ = a.Close()"]),
        ("go", "interface{}", "var a map[string]interface{}", ["interface{}"]),
        ("go", "http.DefaultClient", "http.DefaultClient.Do(r)", ["http.DefaultClient"]),
        ("rs", "$A.unwrap()", 'println!("a.unwrap() {}", b.unwrap());', ["b.unwrap()"]),
        ("rs", "$A.unwrap()", "assert_eq!(vec![é.unwrap(); 2], c);", ["é.unwrap()"]),
        ("rs", "dbg!($$$A)", "let a = dbg!(b, c); m!(dbg!(d));", ["dbg!(b, c)", "dbg!(d)"]),
        ("rs", "unsafe { $$$A }", "unsafe { a(); }", ["unsafe { a(); }"]),
        (
            "sh",
            "npm install $$$A",
            "npm install a b\nnpm install\necho npm install",
            ["npm install a b", "npm install"],
        ),
        ("sh", "rm -rf $HOME", "rm -rf $HOME\nrm -rf build", ["rm -rf $HOME"]),
        ("sh", "curl $$$A | sh", "curl -s a | sh", ["curl -s a | sh"]),
        ("java", "System.out.println($$$A)", "System.out.println(1);", ["System.out.println(1)"]),
        ("java", "new Date()", "var a = new Date();", ["new Date()"]),
        (
            "java",
            "catch (Exception $E) { $$$B }",
            "try { a(); } catch (Exception e) { b(); }",
            ["catch (Exception e) { b(); }"],
        ),
        ("java", "throw new Error($$$A);", "throw new Error(a);", ["throw new Error(a)"]),
        ("cs", "DateTime.Now", "var a = DateTime.Now;", ["DateTime.Now"]),
        ("cs", "$T.Wait()", "Load().Wait();", ["Load().Wait()"]),
        ("c", "free($A)", "free(a);", ["free(a)"]),
        ("c", "sprintf($$$A)", 'n = sprintf(a, "b");', ['sprintf(a, "b")']),
        ("cpp", "std::endl", "std::cout << a << std::endl;", ["std::endl"]),
        ("cpp", "using namespace std;", "using namespace std;", ["using namespace std"]),
        ("rb", "binding.pry", "def a\n  binding.pry\nend", ["binding.pry"]),
        ("rb", "puts $A", "puts 1\nputs(2)", ["puts 1", "puts(2)"]),
        ("php", "var_dump($$$A)", "var_dump($a);", ["var_dump($a)"]),
        ("php", "$_GET[$K]", "$a = $_GET['a'] . $b['a'];", ["$_GET['a']"]),
        ("kt", "$A!!", "val a = b!!", ["b!!"]),
        ("kt", "println($$$A)", "println(a)", ["println(a)"]),
        ("swift", "try! $A", "let a = try! b()", ["try! b()"]),
        ("scala", "Await.result($$$A)", "val a = Await.result(b, c)", ["Await.result(b, c)"]),
        ("dart", "print($A)", "print(a);", ["print(a)"]),
        ("lua", "vim.loop", "local a = vim.loop.now()", ["vim.loop"]),
        ("ex", "IO.inspect($$$A)", "a = IO.inspect(b)", ["IO.inspect(b)"]),
        ("hs", "head $A", "a = head b", ["head b"]),
        ("sol", "tx.origin", "a = tx.origin;", ["tx.origin"]),
        ("zig", "std.debug.print($$$A)", "std.debug.print(a, b);", ["std.debug.print(a, b)"]),
        ("css", "color: red", "a { color: red; top: 0 }", ["color: red"]),
        ("json", '"private": false', '{"private": false}', ['"private": false']),
        ("yml", "image: $A", "a:\n  image: b", ["image: b"]),
        ("tf", "acl = $A", 'a "b" {\n  acl = "c"\n}', ['acl = "c"']),
    ],
)
def test_the_obvious_pattern_works(suffix, pattern, code, found):
    assert [match.text for match in matches(suffix, pattern, code)] == found


@pytest.mark.parametrize("language", DIALECTS)
def test_every_language_is_known_to_ast_grep(language):
    guard = Guard(on="code", pattern="name", language=language, bad="name")
    path = f"a.{DIALECTS[language].suffixes.split()[0]}"
    assert all(match.text == "name" for match in GuardSet([guard]).in_file(path, "name"))


@pytest.mark.parametrize(
    ("suffix", "pattern", "fix", "code", "fixed"),
    [
        ("py", "f($A, $AB)", "g($AB, $A)", "f(é, '$A')", "g('$A', é)"),
        ("py", "f($$$A)", "g($$$A, t=1)", "f(a,  b,)", "g(a,  b, t=1)"),
        ("py", "f($$$A)", "g($$$A, t=1)", "f()", "g(t=1)"),
        ("py", "f($$$A)", "g(t, $$$A)", "f()", "g(t)"),
        ("rs", "$A.unwrap()", "$A?", "m!(a.b().unwrap());", "a.b()?"),
        (
            "sh",
            "npm install $$$A",
            "pnpm -C $PWD add $$$A",
            "npm install a b",
            "pnpm -C $PWD add a b",
        ),
    ],
)
def test_a_fix_has_its_variables_filled_in(suffix, pattern, fix, code, fixed):
    assert [match.fix for match in matches(suffix, pattern, code, fix=fix)] == [fixed]


@pytest.mark.parametrize(
    ("unless", "code", "found"),
    [
        ("get($$$A, timeout=$T)", "get(a)\nget(b, timeout=1)", ["get(a)"]),
        ("timeout=$T", "get(get(a, timeout=1))", ["get(get(a, timeout=1))"]),
        ("with limit(): $$$B", "with limit():\n    get(a)\nget(b)", ["get(b)"]),
    ],
)
def test_unless_excuses_a_match(unless, code, found):
    assert [match.text for match in matches("py", "get($$$A)", code, unless=unless)] == found


def test_a_match_may_be_longer_than_a_piece_of_the_tree():
    guard = Guard(on="code", pattern="f($$$A)", bad="f()")
    (match,) = GuardSet([guard]).in_file("a.py", "a\nf(\n" + "    argument,\n" * 500 + ")\n")
    assert (match.start_line, match.end_line) == (2, 503)


@pytest.mark.parametrize("joint", [";", "+"])
def test_a_minified_file_is_searched_without_placing_each_node(joint):
    text = joint.join(["f(1)"] * 30_000 + ["eval(x)"])
    assert len(SyntaxTree(text, "javascript").pieces_with((), 0, len(text))) < 2000
    guards = GuardSet([Guard(on="code", pattern="eval($A)", language="javascript", bad="eval(x)")])
    assert [match.text for match in guards.in_file("a.min.js", text)] == ["eval(x)"]


@pytest.mark.parametrize("imports", ['import "log"', 'import (\n\t"log/slog"\n\tstd "log"\n)'])
def test_a_go_import_is_found_however_it_is_written(imports):
    written = {"pattern": 'import "log"', "bad": 'import "log"', "fix": 'import "a.b/log"'}
    guards = GuardSet([prove(Guard(on="code", language="go", **written))])
    found = guards.added_to_file("a.go", "package p\n", f'package p\n{imports}\nvar a = "log"\n')
    assert [(match.text, match.fix) for match in found] == [('"log"', '"a.b/log"')]
