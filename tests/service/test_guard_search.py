"""What `check` does with files that are too unusual for a scenario."""

import pytest

from superclawd_ls.guards.file_search import FileSearch
from superclawd_ls.guards.guard_set import GuardSet
from superclawd_ls.model.guard import Guard
from superclawd_ls.model.limits import MATCHES_PER_GUARD, PARSED_FILE_BYTES, SEARCHED_FILE_BYTES
from superclawd_ls.service.check import check
from superclawd_ls.service.guards import add_guard
from support.lessons import learn

EVAL = Guard(on="code", pattern="eval($A)", language="python", bad="eval(x)", level="block")
TODO = Guard(on="text", pattern="TODO", bad="TODO", level="block")
PADDING = "# padding\n" * (PARSED_FILE_BYTES // 10 + 1)


@pytest.fixture
def guarded(project):
    lesson = learn(project.session(), "Keep it clean")
    for guard in (EVAL, TODO):
        add_guard(project.session(), lesson.id, guard)
    return project


def places(project, since=None):
    return [(each.path, each.start_line) for each in check(project.session(), since).findings]


def test_a_large_file_is_searched_for_text_and_named_if_it_may_hold_code(guarded):
    guarded.write("big.py", f"# TODO old\n{PADDING}")
    guarded.commit()
    assert check(guarded.session()).unsearched == []
    guarded.write("big.py", f"# TODO old\neval(x)  # TODO new\n{PADDING}")
    assert places(guarded, "HEAD") == [("big.py", 2)]
    assert [each.path for each in check(guarded.session()).unsearched] == ["big.py"]


def test_binary_files_and_links_are_passed_over_but_not_huge_text(guarded):
    for name, start in (("film.mp4", b"TODO\0"), ("dump.sql", PADDING.encode())):
        with (guarded.root / name).open("wb") as file:
            file.write(start)
            file.truncate(SEARCHED_FILE_BYTES + 1)
    (guarded.root / "wide.py").write_text("pass\r\neval(x)\r\n", "utf-16", newline="")
    (guarded.root / "link.py").symlink_to("wide.py")
    checked = check(guarded.session())
    assert [(each.path, each.level) for each in checked.unsearched] == [("dump.sql", "block")]
    assert places(guarded) == [("wide.py", 2)]


def test_a_search_that_stops_early_says_so_even_if_nothing_seems_added(guarded):
    guarded.write("notes.txt", "TODO\n" * MATCHES_PER_GUARD)
    guarded.commit()
    guarded.write("notes.txt", "a\n" + "TODO\n" * MATCHES_PER_GUARD + "TODO more\n")
    assert check(guarded.session(), "HEAD").fails("stale")


def test_files_outside_a_sparse_checkout_are_reported_together(guarded):
    for name in "abc":
        guarded.write(f"far/{name}.py", "pass\n")
    guarded.commit()
    guarded.git("sparse-checkout", "set", "--no-cone", "/*", "!/far/")
    [gap] = check(guarded.session()).unsearched
    assert (gap.path, gap.reason) == ("far/a.py", "it and 2 more are outside the sparse checkout")


def test_before_the_first_commit_everything_is_added(guarded):
    guarded.git("checkout", "--quiet", "--orphan", "fresh")
    guarded.write("new.py", "eval(x)\n")
    assert places(guarded, "HEAD") == [("new.py", 1)]


@pytest.mark.parametrize(
    "pattern", ["(?i)todo", "FIXME|TODO", r"\w+", "größe", r"a\.b\(", "x" * 40]
)
def test_the_quick_search_finds_what_the_plain_one_does(pattern):
    guards, text = [Guard(on="text", pattern=pattern, bad="-")], f"TODO größe\na.b({'x' * 40})"
    assert (
        FileSearch(guards).matches("a.txt", text) == GuardSet(guards).in_file("a.txt", text) != []
    )


def test_check_names_a_file_on_which_time_ran_out(guarded, monkeypatch):
    guarded.write("a.py", "eval(x)\n")
    monkeypatch.setattr("superclawd_ls.guards.guard_set.FILE_GUARDS_SECONDS", 0)
    [gap] = check(guarded.session()).unsearched
    assert (gap.path, gap.level, gap.reason) == ("a.py", "block", "its guards took too long")


@pytest.mark.parametrize(
    ("pattern", "fix", "fixed"),
    [
        (
            "$O.send($$$A)",
            "$O.call($$$A)",
            ["x.call(:a)", "x.call(:b)", "x.call(:c, 1)", "x.call(:e, 2)"],
        ),
        ("$O.send($A)", "$O.call($A)", ["x.call(:a)", "x.call(:b)"]),
    ],
)
def test_a_ruby_call_is_found_with_or_without_its_brackets(pattern, fix, fixed):
    search = FileSearch([Guard(on="code", pattern=pattern, language="ruby", bad="-", fix=fix)])
    found = search.matches(
        "a.rb", "x.send(:a)\nx.send :b\nx.send(:c, 1)\nx.resend :d\nx.send :e, 2\n"
    )
    assert [match.fix for match in found] == fixed
