"""Following code one change at a time, from where it was last found and through the history."""

import pytest

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.pins import Target
from superclawd_ls.service.check import check
from superclawd_ls.service.forget import forget
from support.anchoring import Pinned, clone_of
from support.gits import wrap_git
from support.project import Project, stored_bytes

PATH = "billing.py"
OTHER = "def currency(shop):\n    return shop.settings.currency\n\n\n"
TOTAL = """\
def total(order):
    net = sum(line.price for line in order.lines)
    tax = net * order.country.rate
    log.info("totalled", order.id)
    return round(net + tax, 2)
"""
REWRITTEN = """\
def amount_due(order):
    net = ledger.open_items(customer).balance()
    tax = vat_service.quote(customer.region, when=today())
    log.info("totalled", order.id)
    return round(net + tax, 2)
"""
RENAMED = TOTAL.replace("def total", "def amount_due")
STUB = "def total(order):\n    return amount_due(order)\n\n\n"


@pytest.fixture
def shop(project):
    project.write(PATH, OTHER + TOTAL)
    project.commit()
    return project


def history(project, *versions):
    for files in versions:
        for path, text in files.items():
            project.write(path, text)
        project.commit()


def seen(project):
    """Where a new process finds the only memory's anchor."""
    (memory,) = check(project.session()).memories
    return memory.anchors[0].state, memory.anchors[0].path, memory.anchors[0].symbol


def remember(project):
    return project.remember("Round once", "--file", PATH, "--symbol", "total")["id"]


@pytest.mark.parametrize("commits", [True, False])
def test_the_difference_is_from_what_was_confirmed(shop, commits):
    pin, checkout = Pinned(shop, PATH, symbol="total").pin, Checkout(shop.root)
    for text, state in [(RENAMED, "current"), (REWRITTEN, "changed"), (RENAMED, "current")]:
        shop.write(PATH, OTHER + text)
        if commits:
            shop.commit()
        (placed,) = checkout.locate([pin])
        assert (placed.anchor.state, placed.anchor.symbol) == (state, "amount_due")
        if state == "changed":
            assert (placed.then, placed.now) == (TOTAL.strip(), REWRITTEN.strip())


def test_unsaved_text_is_followed_too(shop):
    pin, checkout = Pinned(shop, PATH, symbol="total").pin, Checkout(shop.root)
    for text in (RENAMED, REWRITTEN):
        (placed,) = checkout.locate_in(PATH, [pin], {PATH: OTHER + text})
    assert (placed.anchor.state, placed.anchor.symbol) == ("changed", "amount_due")
    assert not checkout.unstored_waypoints()


def test_commands_go_on_from_each_other_and_forget_erases_what_they_found(shop):
    memory = remember(shop)
    for text in (RENAMED, REWRITTEN):
        shop.write(PATH, OTHER + text)
        seen(shop)
    shop.write(PATH, OTHER)
    shop.write("due.py", REWRITTEN)
    assert seen(shop) == ("changed", "due.py", "amount_due")
    assert b"vat_service" in stored_bytes()
    forget(shop.session(), memory)
    assert b"vat_service" not in stored_bytes()


@pytest.mark.parametrize("commits", [True, False])
def test_a_stub_never_takes_the_memory_back(shop, commits):
    pin, checkout = Pinned(shop, PATH, symbol="total").pin, Checkout(shop.root)
    for text in (RENAMED, RENAMED.replace("2)", "4)")):
        shop.write(PATH, OTHER + STUB + text)
        shop.commit() if commits else checkout.locate([pin])
    assert checkout.confirm(pin).symbol == "amount_due"


def test_a_stub_that_is_saved_first_does_not_keep_the_memory(shop):
    remember(shop)
    shop.write(PATH, OTHER + STUB)
    assert seen(shop) == ("changed", PATH, "total")
    shop.write("due.py", RENAMED)
    assert seen(shop) == ("current", "due.py", "amount_due")


def test_rewritten_and_then_renamed(shop):
    remember(shop)
    rewritten = "def total(basket):\n    return pricing.Engine(basket.shop).quote(basket).gross\n"
    for text in (rewritten, rewritten.replace("total", "gross_of")):
        shop.write(PATH, OTHER + text)
        found = seen(shop)
    assert found == ("changed", PATH, "gross_of")


def test_one_branch_or_worktree_does_not_move_anothers_anchor(shop):
    remember(shop)
    unrelated = "def amount_due(invoice):\n    return invoice.open\n"
    tree = Project(shop.root.with_name("tree"))
    shop.git("worktree", "add", "--quiet", str(tree.root))
    shop.git("switch", "--quiet", "-c", "feature")
    for text in (RENAMED, REWRITTEN):
        shop.write(PATH, OTHER + text)
        seen(shop)
    shop.commit()
    shop.git("switch", "--quiet", "main")
    for checkout in (shop, tree):
        checkout.write(PATH, OTHER + unrelated)
        assert seen(checkout) == ("lost", PATH, "total")
    shop.git("switch", "--quiet", "--force", "feature")
    assert seen(shop) == ("changed", PATH, "amount_due")


def test_uncommitted_work_keeps_its_trail_through_a_stash_and_onto_a_new_branch(shop):
    remember(shop)
    for text in (RENAMED, REWRITTEN):
        shop.write(PATH, OTHER + text)
        seen(shop)
    shop.git("stash", "--quiet")
    assert seen(shop) == ("current", PATH, "total")
    shop.git("switch", "--quiet", "-c", "feature")
    shop.git("stash", "pop", "--quiet")
    assert seen(shop) == ("changed", PATH, "amount_due")


def test_a_fresh_clone_follows_renames_moves_and_edits(shop):
    whole, line = Pinned(shop, PATH, symbol="total"), Pinned(shop, PATH, "log.info")
    history(shop, {PATH: OTHER + RENAMED}, {PATH: OTHER + REWRITTEN})
    history(shop, {PATH: OTHER, "due.py": REWRITTEN})
    shop.git("mv", "due.py", "money.py")
    history(shop, {}, {"money.py": REWRITTEN.replace("round(net + tax, 2)", "Money(net, tax)")})
    clone = clone_of(shop)
    found = [each.placement(clone).anchor for each in (whole, line)]
    assert [(each.state, each.path, each.start_line) for each in found] == [
        ("changed", "money.py", 1),
        ("current", "money.py", 4),
    ]


@pytest.mark.parametrize("pinned_on", ["main", "a squashed branch", "uncommitted code"])
def test_the_steps_of_a_merged_branch_are_followed(project, pinned_on):
    history(project, {PATH: OTHER})
    if pinned_on == "a squashed branch":
        project.git("switch", "--quiet", "-c", "draft")
    project.write(PATH, OTHER + TOTAL)
    if pinned_on != "uncommitted code":
        project.commit()
    pinned = Pinned(project, PATH, symbol="total")
    project.git("switch", "--quiet", "main")
    history(project, {PATH: "# Money.\n" + OTHER + TOTAL})
    project.git("switch", "--quiet", "-c", "feature")
    history(project, *({PATH: "# Money.\n" + OTHER + text} for text in (RENAMED, REWRITTEN)))
    project.git("switch", "--quiet", "main")
    history(project, {PATH: "# Prices.\n" + OTHER + TOTAL})
    project.git("merge", "--quiet", "--no-edit", "feature")
    assert pinned.now() == ("changed", PATH, "def amount_due(order):")


def test_a_commit_that_breaks_or_removes_the_code_for_a_while_is_passed_over(shop):
    pinned = Pinned(shop, PATH, symbol="total")
    history(shop, *({PATH: OTHER + text} for text in ("", TOTAL, RENAMED, REWRITTEN)))
    assert pinned.now() == ("changed", PATH, "def amount_due(order):")


def test_deleted_code_stays_lost_when_a_look_alike_comes_later(shop):
    pinned = Pinned(shop, PATH, symbol="total")
    later = TOTAL.replace("def total", "def refund").replace("net + tax", "-net")
    history(shop, {PATH: OTHER}, {"refunds.py": later})
    assert pinned.state() == "lost"


def test_what_a_search_without_the_history_guessed_is_corrected_by_the_next_walk(shop):
    pin, hook = Pinned(shop, PATH, symbol="total").pin, Checkout(shop.root)
    later = TOTAL.replace("def total", "def refund").replace("net + tax", "-net")
    history(shop, {PATH: OTHER}, {"refunds.py": later})
    for text in (later, later.replace("2)", "3)")):
        shop.write("refunds.py", text)
        assert hook.locate([pin], walks=False)[0].anchor.symbol == "refund"
        stored = hook.unstored_waypoints()
    command = Checkout(shop.root)
    command.load_waypoints(stored)
    assert command.locate([pin])[0].anchor.state == "lost"


@pytest.mark.parametrize(("is_older", "state"), [(True, "lost"), (False, "current")])
def test_a_copy_takes_over_only_if_it_is_younger_than_the_anchor(shop, is_older, state):
    history(shop, {"old.py": TOTAL * is_older})
    pinned = Pinned(shop, PATH, symbol="total")
    history(shop, {"old.py": TOTAL}, {PATH: OTHER}, {"old.py": "", "new.py": TOTAL})
    assert pinned.state() == state


def test_code_is_lost_from_its_last_file_and_by_the_change_that_removed_it(shop):
    pin = Pinned(shop, PATH, symbol="total").pin
    history(shop, {PATH: OTHER, "due.py": RENAMED}, {"due.py": REWRITTEN})
    before = shop.git("rev-parse", "HEAD")
    history(shop, {"due.py": "import ledger\n"})
    checkout = Checkout(shop.root)
    assert checkout.made_stale([pin], before) == [True]
    assert checkout.locate_in("due.py", [pin])[0].anchor.state == "lost"


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_nothing_is_fetched_for_a_walk(shop, option):
    pinned = Pinned(shop, PATH, symbol="total")
    history(shop, {PATH: OTHER + RENAMED}, {PATH: OTHER + REWRITTEN})
    clone = clone_of(shop, option)
    objects = sorted(clone.root.glob(".git/objects/*/*"))
    assert pinned.placement(clone).anchor.start_line is None
    assert sorted(clone.root.glob(".git/objects/*/*")) == objects
    whole = ["--unshallow"] if "depth" in option else ["--refetch", "--no-filter"]
    clone.git("fetch", "--quiet", *whole)
    assert pinned.placement(clone).anchor.symbol == "amount_due"


def test_typing_reads_no_history_and_a_walk_is_not_repeated(shop, monkeypatch, tmp_path):
    pin, checkout = Pinned(shop, PATH, symbol="total").pin, Checkout(shop.root)
    history(shop, {PATH: OTHER + RENAMED}, {PATH: OTHER + REWRITTEN})
    calls = tmp_path / "calls"
    wrap_git(monkeypatch, tmp_path, f"printf '%s\\n' \"$@\" >> '{calls}'")
    assert checkout.locate_in(PATH, [pin])[0].anchor.state == "lost"
    assert "log" not in calls.read_text().split()
    checkout.follow_moved([pin])
    for comment in ("#", "# a"):
        calls.write_text("")
        (placed,) = checkout.locate_in(PATH, [pin], {PATH: OTHER + REWRITTEN + comment})
    assert (placed.anchor.symbol, calls.read_text()) == ("amount_due", "")
    next_process = Checkout(shop.root)
    next_process.load_waypoints(checkout.unstored_waypoints())
    assert next_process.locate([pin])[0].anchor.symbol == "amount_due"
    assert "log" not in calls.read_text().split()


SHORT = {
    "py": "def {}(user):\n    return user.age >= 18\n",
    "js": "const {} = (n) => n * 2\n",
    "sh": '{}() {{\n  rm -rf "$BUILD_DIR"/cache\n}}\n',
    "php": "<?php\nfunction {}($user) {{\n    return $user->age >= 18;\n}}\n",
}


@pytest.mark.parametrize("suffix", SHORT)
@pytest.mark.parametrize("copies", [1, 2])
def test_a_short_function_is_renamed_and_moved_where_only_one_place_fits(project, suffix, copies):
    code = SHORT[suffix]
    history(project, {f"a.{suffix}": code.format("old_name")})
    target = Target(path=f"a.{suffix}", start_line=1 + (suffix == "php"), end_line=code.count("\n"))
    pin = Checkout(project.root).pin(target).pin
    project.write(f"a.{suffix}", "")
    for number in range(copies):
        project.write(f"b{number}.{suffix}", code.format(f"new_name{number}"))
    anchor = Checkout(project.root).locate([pin])[0].anchor
    found = anchor.path if anchor.start_line else None
    assert found == (f"b0.{suffix}" if copies == 1 else None)


def test_many_look_alikes_are_renamed_and_moved_at_once(project):
    code = "def {}(row):\n    value = row.get(COLUMNS[{}])\n    return clean(value) or DEFAULT\n"
    for n in range(40):
        project.write(f"old{n}.py", code.format(f"read{n}", n))
    project.commit()
    checkout = Checkout(project.root)
    pins = [checkout.pin(Target(path=f"old{n}.py", symbol=f"read{n}")).pin for n in range(40)]
    for n in range(40):
        project.write(f"old{n}.py", "")
        project.write(f"new{n}.py", code.format(f"parse{n}", n))
    found = [each.anchor.symbol for each in checkout.locate(pins)]
    assert found == [f"parse{n}" for n in range(40)]
