import pytest

from superclawd_ls.system.shell import commands_in
from superclawd_ls.system.shell_files import files_written


def words_of(line):
    return [command.words for command in commands_in(line)]


@pytest.mark.parametrize(
    "line",
    [
        "git push",
        "a | git push || b; c &",
        "(cd x && git push)",
        'echo "at $(git push)"',
        "echo `a` `git push`",
        "diff <(git push) b",
        "for r in a b; do git push; done",
        "if ! git push; then a; fi",
        "case $a in b) git push;; esac",
        "f() { git push; }; f",
        "A=1 B='x y' git push",
        "export A=$(git push)",
        "sudo -Eu root env -u A B=1 nohup git push",
        "ls | xargs -n 1 -I{} git push",
        "time timeout -s KILL 5 git push",
        "time { git push; }",
        "find . -exec git push \\;",
        "bash -euo pipefail -lc 'a && sh -c \"git push\"'",
        "eval 'git push'",
        "git \\\n  'pu'\"sh\"",
        "git pu\\\nsh",
        "echo a\n\\git push",
        "git >log push 2>&1",
        "ls\r\ngit push\r\n",
        "a | b | c\ngit push\nd 2>&1 | e",
        "a | b | c\nA=1 git push\nd && e",
        "cat <<'EOF' > a && git push\ntext\nEOF",
        "cat <<EOF; git push\ntext\nEOF\n",
        "cat <<EOF\n$(git push)\nEOF",
        "git push; echo 'unclosed",
        pytest.param("echo " + "é😀" * 2000 + "; git push", id="characters across chunks"),
        pytest.param("git push\n" + "a=(" * 40_000, id="slow to parse"),
        pytest.param("a && " * 5000 + "git push", id="a long list"),
        pytest.param("cat <<EOF\n" + "text\n" * 100_000 + "EOF\ngit push", id="a long document"),
    ],
)
def test_a_command_is_found(line):
    assert ("git", "push") in words_of(line)


@pytest.mark.parametrize(
    "line",
    [
        "echo git push",
        "echo 'a; git push'",
        'git commit -m "a\ngit push\n"',
        "a # ; git push",
        "cat <<EOF\ngit push\nEOF",
        "cat <<'EOF'\n$(git push)\nEOF",
        "cat <<EOF\ngit push",
        "git commit -m \"$(cat <<'EOF'\nit's (so)\ngit push\nEOF\n)\"",
        "command -v git push",
        "bash script.sh -c 'git push'",
        "",
        "\ud800 \0",
    ],
)
def test_text_is_not_a_command(line):
    assert ("git", "push") not in words_of(line)


@pytest.mark.parametrize("before", ["echo é😀; ", "echo " + "x" * 200_000 + "; "], ids=len)
def test_offsets_count_characters_of_the_whole_line(before):
    line = before + "git push -f | cat"
    push = commands_in(line)[1]
    assert line[push.start : push.end] == "git push -f"


def test_a_here_document_is_the_input_of_its_command():
    (command,) = commands_in("cat <<'EOF' >> a.py\nx = 1\nEOF")
    assert command.redirects == (("<<", "x = 1\n"), (">>", "a.py"))


@pytest.mark.parametrize(
    ("line", "written"),
    [
        ("a > b 2>&1 < c; d >> 'e f' 2>/dev/null", ["b", "e f"]),
        ("cd x && a > b; cd ../y; a &> c; cd -; a > d", ["x/b", "y/c", "x/d"]),
        ("(cd x; a > b); a > c", ["x/b", "c"]),
        ("cd x; sh -c 'cd y; a > b'; a > /c", ["x/y/b", "/c"]),
        ("{ a; b; } > c; for i in 1; do a; done > d; > e", ["c", "d", "e"]),
        ("a | sudo tee -a b c", ["b", "c"]),
        ("sed -i.bak s/a/b/ c; sed -i '' -e s/a/b/ d; sed -n p e", ["c", "d"]),
        ("perl -pi -e s/a/b/ c; perl -Mstrict d", ["c"]),
        ("cp a b; cp a x/c d/; cp -t e a", ["b", "d/a", "d/c", "e/a"]),
        ("mv a b; git rm c; git rm --cached d; rm -rf -- -e", ["b", "a", "c", "-e"]),
        ("touch -r a b; dd if=a of=c; curl -o d u", ["b", "c", "d"]),
        ("echo 'a > b'; [[ a > b ]]; cat <<EOF\na > b\nEOF", []),
    ],
)
def test_the_files_that_a_line_writes(line, written):
    assert [path for command in commands_in(line) for path in files_written(command)] == written
