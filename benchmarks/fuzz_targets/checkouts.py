"""The files of a checkout: rule files, the policy, and code in each language."""

from pathlib import Path

from benchmarks.fuzz_targets.guards import proved_guards
from benchmarks.fuzz_targets.target import (
    CODE,
    Target,
    as_text,
    for_files,
    never_refused,
    session_with_a_lesson,
)
from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.code import globs
from superclawd_ls.guards.live_file import LiveFile
from superclawd_ls.importers.front_matter import read_front_matter, read_globs
from superclawd_ls.importers.guard_comments import take_out_guards
from superclawd_ls.importers.splitter import split_lessons
from superclawd_ls.model.pins import Target as Place
from superclawd_ls.presentation import agents_block
from superclawd_ls.service.transfer.imports import import_files
from superclawd_ls.system.policy_file import parse_policy

_GUARDED_RULES = (
    '- Use pnpm.\n  <!-- guard: {"on": "command", "pattern": "yarn add", "bad": "yarn add x"} -->\n'
    '\nNever print.\n<!-- guard: {"on": "code", "pattern": "print($A)",\n'
    '  "language": "python", "bad": "print(1)", "level": "block"} -->\n'
)
_RULE_FILES = {
    "AGENTS.md": _GUARDED_RULES,
    ".cursor/rules/api.mdc": '---\ndescription: "API"\nglobs: ["src/**/*.{ts,tsx}", *.py] # both\n'
    "alwaysApply: false\n---\n- Use `zod`.\n",
    ".claude/rules/tests.md": "---\npaths:\n  - src/[ab]*/**\nmetadata:\n  type: user\n---\n"
    "# Tests\n\n1. Run **all**.\n2. Then call `refresh()` in `auth.py`.\n",
    "CLAUDE.md": "# Style\n\nSee @docs/a.md and [b](b.md).\n\n| a | b |\n|---|---|\n| c | d |\n\n"
    "> Never:\n\n- push to `main`\n  - or force it\n\n```sh\nmake test\n```\n<!-- note -->\n",
    "GEMINI.md": "<rules>\n<rule>Hold the lock.</rule>\n</rules>\n\nMoney\n=====\n\n**Cents:**\n"
    f"- [ ] Store integers.\n\n{agents_block.block(['- [k3f9x2ab7q4m] (gotcha) Be brief.'], 1)}\n",
    ".github/instructions/a.instructions.md": "---\napplyTo: '**/*.py,gen/**'\n"
    "excludeAgent: code-review\n---\nKeep functions short.\n",
    ".kiro/steering/a.md": "---\ninclusion: fileMatch\nfileMatchPattern: ['*.py']\n---\n"
    "Follow #[[file:auth.py]] for locks.\n",
    ".windsurf/rules/a.md": "---\ntrigger: glob\nglobs: *.py\n---\n<details><summary>Types"
    "</summary>\n\nAnnotate each function.\n</details>\n",
    ".cursorrules": '{"rules": ["Prefer small modules", {"tests": "Write them first"}]}\n',
    "docs/adr/0001-locks.md": "---\nstatus: accepted\n---\n# 1. Locks\n\n## Status\n\nAccepted\n"
    "\n## Context\n\nWorkers race.\n\n## Decision\n\nWe hold the lock.\n",
}
_POLICIES = [
    b"# ours\nshare_review = true\n",
    b"'share_review' = \"no\"\n[a.b]\nc = [1, {d = 2}]\n",
]
_SOURCES = {
    "a.py": f"@cache\n{CODE}\n\nclass A:\n    '''B'''\n    c = f'{{d}}'  # TODO: e\n    print(c)\n",
    "a.c": '#define A(x) (x)\nstruct b { int c; };\nint *f(char d) {\n  return g("e");\n}\n',
    "a.cpp": "namespace n {\ntemplate <class T> struct A {\n  ~A() {}\n};\n"
    'int A::operator()(int b) { return R"x(c)x"[b]; }\n}\n',
    "a.cs": 'namespace N;\nrecord A(int B) {\n  int C{get;}\n  string F() => $"{B}" + @"d";\n}\n',
    "a.go": "package a\n\ntype T struct{ b int }\n\nfunc (t *T) F() string {\n\treturn `c`\n}\n",
    "A.java": 'class A<T> {\n  @B int c = 1;\n  String f() {\n    return """\n d""";\n  }\n}\n',
    "a.kt": 'class A(val b: Int) {\n  companion object {\n    fun String.f() = "${b}"\n  }\n}\n',
    "src/a.rs": '#[a]\nimpl<\'b> T for C {\n  fn f(&self) { r#"d"#.e().unwrap(); }\n}\n',
    "a.swift": 'extension A: B {\n  var c: Int { 1 }\n  func f(_ d: Int) { g("\\(d)") }\n}\n',
    "a.sql": "CREATE TABLE a (b int); -- c\nCREATE FUNCTION f() RETURNS int AS $$\n"
    "SELECT 'd' FROM \"a\";\n$$ LANGUAGE sql;\n",
    "a.yaml": "a: &b\n  c: [1, 'd']\n  e: |\n    f\n---\n- name: g\n  <<: *b\n",
    "deploy": '#!/bin/sh\nf() {\n  cat <<-END\n\t$a\n\tEND\n}\nB="$(f)" # c\n',
    "a.vue": '<template><a :b="c"/></template>\n<script lang="ts">\nfunction f() {}\n</script>\n',
    "a.svelte": "<script>\n  let a = () => 1;\n</script>\n{#if a}<b>{a}</b>{/if}\n",
    "a.js": "export const f = async (a) => {\n  if (a == null) return `b${/c/.test(a)}`;\n};\n",
    "a.ts": "interface A { b?: 1 }\ndescribe('c', () => {\n  it('d', () => e<A>(f!));\n});\n",
    "a.tsx": 'export default function A() {\n  return <b c="d">e {f}</b>;\n}\n',
    "a.lua": "local M = {}\nfunction M.a:f(b)\n  return [[c]] --[[ d ]]\nend\n",
    "a.php": "<b><?php\nclass A {\n  function f($b) {\n    return <<<C\n  $b\n  C;\n  }\n} ?>\n",
    "a.rb": 'module A\n  def self.f?(b)\n    <<~C + "#{b}"\n      d\n    C\n  end\nend\n',
}


def markdown(root: Path) -> Target:
    def parse(data: bytes) -> None:
        front = read_front_matter(as_text(data))
        front.text("description")
        without_guards = take_out_guards(front.body)
        list(split_lessons(without_guards.text))
        for pattern in read_globs(front, "", rooted=True):
            globs.matches(pattern, "src/a_rather_long_folder_name/and_a_rather_long_file_name.py")
        for comment in without_guards.comments:
            comment.guard()

    return Target(parse, [text.encode() for text in _RULE_FILES.values()])


def rule_files(root: Path) -> Target:
    def parse(name: str, data: bytes) -> None:
        """Each input is an edit of the file, which is merged with what it gave before."""
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
        import_files(session, [file])

    session = session_with_a_lesson(root)
    return for_files(_RULE_FILES, parse)


def policy(root: Path) -> Target:
    return Target(never_refused()(parse_policy), _POLICIES)


def languages(root: Path) -> Target:
    def parse(name: str, data: bytes) -> None:
        """The text is an edit in a buffer, where anchors and guards are looked for again."""
        buffers = {name: as_text(data)}
        with never_refused():
            checkout.locate(pins[name], buffers, walks=False)
            live_files[name].matches(buffers[name])
            for symbol in checkout.symbols(name, buffers)[:3]:
                checkout.pin(Place(path=name, symbol=symbol.name), buffers)
        checkout.pin(Place(path=name, start_line=2, end_line=3), buffers)

    checkout, guards, pins = Checkout(root), proved_guards(), {}
    for name, text in _SOURCES.items():
        (root / name).parent.mkdir(exist_ok=True)
        (root / name).write_text(text)
        named = Place(path=name, symbol=checkout.symbols(name)[-1].name)
        places = (named, Place(path=name, start_line=2, end_line=3))
        pins[name] = [checkout.pin(place).pin for place in places]
    live_files = {name: LiveFile(guards, name) for name in _SOURCES}
    return for_files(_SOURCES, parse)
