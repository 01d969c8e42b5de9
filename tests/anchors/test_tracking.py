"""Following lines, symbols and files, and declining to guess."""

import pytest
from msgspec.structs import replace

from superclawd_ls.anchors.checkout import Checkout
from superclawd_ls.model.errors import InvalidInput
from superclawd_ls.model.pins import Pin, Provenance, Target, Trace
from support.anchoring import Pinned, edit, line_of
from support.project import AUTH

PATH = "src/auth.py"
REFRESH = AUTH[AUTH.index("def refresh") :]
STEPS = """\
def deploy(site):
    site.lock()
    site.flush()
    upload(site.files, retries=3)
    site.flush()
    notify(site.owner)
"""
CONFIG = """\
web:
  image: shop
  replicas: 2
worker:
  image: mailer
  replicas: 2
  queue: mail
"""


def committed(project, path, text):
    project.write(path, text)
    project.commit()


def test_an_anchor_keeps_exactly_the_lines_that_were_chosen(project):
    text = "# Slow.\n@cache\ndef load(path):\n    return read(path)\n\n"
    committed(project, "a.py", text)
    checkout = Checkout(project.root)
    spans = [(1, 4), (2, 4), (3, 4), (3, 3), (1, 1), (2, 5)]
    pins = [checkout.pin(Target(path="a.py", start_line=a, end_line=b)).pin for a, b in spans]
    found = [each.anchor for each in checkout.locate(pins, {"a.py": "import os\n" + text})]
    assert [(each.start_line - 1, each.end_line - 1) for each in found] == spans
    assert {each.state for each in found} == {"current"}


def test_a_changed_anchor_has_the_code_of_then_and_now(project):
    pinned = Pinned(project, PATH, "margin = 30")
    edit(project, PATH, "30", "300")
    placement = pinned.placement()
    assert (placement.then, placement.now) == ("    margin = 30", "    margin = 300")


def test_lines_that_grew_are_changed(project):
    committed(project, "a.py", "LIMITS = {\n    'a': size,\n    'b': 2,\n}\n" + STEPS)
    entry, call = Pinned(project, "a.py", "'a'"), Pinned(project, "a.py", "notify")
    edit(project, "a.py", "size", "size.bytes")
    edit(project, "a.py", "notify(site.owner)", "return notify(site.owner)")
    assert entry.now() == ("changed", "a.py", "'a': size.bytes,")
    assert call.now() == ("changed", "a.py", "return notify(site.owner)")


BLOCK = "if (order.paid) {\n  reserve(order.items)\n}"
RETURN = "return (\n  order.total > 0 &&\n  Stock.count(order.sku) >= wanted\n)"


@pytest.mark.parametrize(
    ("old", "new", "added"),
    [
        (BLOCK, BLOCK.replace("reserve", "hold"), ""),
        (BLOCK, BLOCK.replace("\n}", "\n  if (late) {\n    hurry()\n  }\n}"), ""),
        (BLOCK, BLOCK.replace("reserve", "hold"), "\nif (late) {\n  hurry()\n}"),
        ("if (order.paid) {", "if (order.settled) {", ""),
        (RETURN, RETURN.replace("wanted", "needed"), ""),
        (
            RETURN,
            "if (order.total <= 0) return false\nlet left = cache.get(key)\nif (!left) {\n"
            "  left = Stock.count(order.sku)\n  cache.set(key, left)\n}\nreturn left >= wanted",
            "",
        ),
    ],
)
def test_edited_lines_keep_their_whole_extent_and_no_more(project, old, new, added):
    above = "function ship(order, wanted) {\nconst key = keyOf(order)\n"
    below = "\n  audit(key)\n}" * old.endswith("{") + "\nnotify(order.owner)\n}\n"
    committed(project, "a.js", above + old + below)
    checkout, target = Checkout(project.root), Target(path="a.js", start_line=3)
    pin = checkout.pin(replace(target, end_line=3 + old.count("\n"))).pin
    placement = checkout.locate([pin], {"a.js": above + new + added + below})[0]
    assert (placement.anchor.state, placement.now) == ("changed", new)


def test_edited_text_does_not_take_in_the_bracket_above_it(project):
    above = "server {\n  listen 80\n  gzip on\n}\n"
    block = "upstream shop {\n  server alpha weight 3\n  server beta backup\n  keepalive 16\n}"
    committed(project, "site.conf", f"{above}{block}\n")
    checkout = Checkout(project.root)
    pin = checkout.pin(Target(path="site.conf", start_line=5, end_line=9)).pin
    edited = above.replace("on\n", "on;\n") + block.replace("shop", "store") + "\n"
    edited = edited.replace("listen 80\n  gzip", "root www\n  index")
    anchor = checkout.locate([pin], {"site.conf": edited})[0].anchor
    assert (anchor.state, anchor.start_line, anchor.end_line) == ("changed", 5, 9)


def test_a_recursive_function_may_be_renamed(project):
    committed(project, "a.py", "def walk(node):\n    for kid in node.kids:\n        walk(kid)\n")
    pinned = Pinned(project, "a.py", symbol="walk")
    edit(project, "a.py", "walk", "visit")
    assert pinned.now() == ("current", "a.py", "def visit(node):")


def test_renamed_and_edited_at_once(project):
    pinned = Pinned(project, PATH, symbol="refresh")
    edit(project, PATH, "def refresh(session)", "def renew_token(session, force)")
    assert pinned.now() == ("changed", PATH, "def renew_token(session, force):")


def test_lines_follow_when_they_become_a_function(project):
    committed(project, "a.py", STEPS)
    pinned = Pinned(project, "a.py", "upload(")
    call = "    upload(site.files, retries=3)\n"
    project.write("a.py", STEPS.replace(call, "    send(site)\n") + f"\ndef send(site):\n{call}")
    assert (pinned.state(), pinned.placement().anchor.symbol) == ("current", "send")


@pytest.mark.parametrize("occurrence", [0, 1])
def test_of_two_equal_lines_the_other_never_takes_over(project, occurrence):
    committed(project, "a.py", STEPS)
    pinned = Pinned(project, "a.py", "flush", occurrence=occurrence)
    lines, at = STEPS.split("\n"), pinned.pin.start_line
    project.write("a.py", "\n".join([lines[0], "    log(site)", *lines[1:]]))
    assert pinned.placement().anchor.start_line == at + 1
    project.write("a.py", "\n".join([*lines[: at - 1], "    site.flush(True)", *lines[at:]]))
    assert pinned.now() == ("changed", "a.py", "site.flush(True)")
    project.write("a.py", "\n".join(lines[: at - 1] + lines[at:]))
    assert pinned.state() == "lost"


@pytest.mark.parametrize("twin_path", [PATH, "src/legacy.py"])
@pytest.mark.parametrize("twin_name", ["refresh_admin", "refresh"])
def test_a_twin_that_was_always_there_never_takes_over(project, twin_path, twin_name):
    twin = "\n\nclass Admin:\n" + "".join(f"    {line}\n" for line in REFRESH.splitlines())
    twin = twin.replace("refresh", twin_name)
    committed(project, twin_path, (AUTH if twin_path == PATH else "") + twin)
    whole, part = Pinned(project, PATH, symbol="refresh"), Pinned(project, PATH, "provider.renew")
    edit(project, PATH, "\n" + REFRESH, "")
    edit(project, twin_path, "class Admin:", "import os\nclass Admin:")
    assert whole.state() == part.state() == "lost"


def test_two_new_copies_are_too_ambiguous(project):
    pinned = Pinned(project, PATH, symbol="refresh")
    edit(project, PATH, REFRESH, REFRESH.replace("refresh", "a") + REFRESH.replace("refresh", "b"))
    assert pinned.state() == "lost"


def test_overloads_are_told_apart(project):
    one = "  int add(int a) {\n    return total + a;\n  }\n"
    two = "  int add(int a, int b) {\n    return total + a + b;\n  }\n"
    committed(project, "A.java", f"class A {{\n{one}{two}}}\n")
    pinned = Pinned(project, "A.java", "int b", "}")
    project.write("A.java", f"class A {{\n{two.replace('+ b', '- b')}{one}}}\n")
    assert pinned.now() == ("changed", "A.java", "int add(int a, int b) {")
    project.write("A.java", f"class A {{\n{one}}}\n")
    assert pinned.state() == "lost"


def test_any_text_file_works_by_content_and_context(project):
    committed(project, "stack.yaml", CONFIG)
    pinned = Pinned(project, "stack.yaml", "replicas", occurrence=1)
    project.write("stack.yaml", "version: 3\n" + CONFIG.replace("2\n  q", "2  # enough\n  q"))
    assert pinned.now() == ("current", "stack.yaml", "replicas: 2  # enough")
    project.write("stack.yaml", CONFIG.replace("2\n  q", "5\n  q"))
    assert pinned.now() == ("changed", "stack.yaml", "replicas: 5")
    project.write("stack.yaml", CONFIG[: CONFIG.index("worker")])
    assert pinned.state() == "lost"


def test_a_paragraph_may_be_wrapped_anew(project):
    committed(project, "a.md", "# Release\n\nTag the commit and then\npush the tag.\n\nWait.\n")
    pinned = Pinned(project, "a.md", "Tag the", "push")
    project.write("a.md", "# Release\n\nFirst test.\n\nTag the commit\nand then push\nthe tag.\n")
    anchor = pinned.placement().anchor
    assert (anchor.state, anchor.start_line, anchor.end_line) == ("current", 5, 7)


def test_a_comment_can_be_anchored_to(project):
    committed(project, "a.py", STEPS.replace("    upload", "    # The bucket is slow.\n    upload"))
    pinned = Pinned(project, "a.py", "bucket")
    edit(project, "a.py", "def deploy", "import os\n\ndef deploy")
    assert pinned.now() == ("current", "a.py", "# The bucket is slow.")
    edit(project, "a.py", "slow", "fast")
    assert pinned.now() == ("changed", "a.py", "# The bucket is fast.")


def test_line_endings_and_encodings_do_not_matter(project):
    pinned = Pinned(project, PATH, symbol="refresh")
    for encoding in ("utf-8-sig", "utf-16"):
        project.write(PATH, ("# 🙂\f\n" + AUTH).replace("\n", "\r\n").encode(encoding))
        anchor = pinned.placement().anchor
        assert (anchor.state, anchor.start_line) == ("current", line_of(AUTH, "def refresh") + 1)


@pytest.mark.parametrize("told", ["not at all", "staged", "committed", "in new history"])
def test_anchors_follow_their_file(project, told):
    committed(project, "logo.png", b"\x89PNG\0" + bytes(range(200)))
    pins = [
        Pinned(project, PATH),
        Pinned(project, PATH, "import time"),
        Pinned(project, PATH, "30"),
    ]
    image = Pinned(project, "logo.png")
    (project.root / PATH).unlink()
    project.write("lib/tokens.py", AUTH + "# Moved.\n")
    (project.root / "logo.png").rename(project.root / "lib/brand.png")
    if told != "not at all":
        project.git("add", "--all")
    if told == "committed":
        project.commit()
    if told == "in new history":
        project.git("checkout", "--quiet", "--orphan", "fresh")
        project.commit()
        project.git("branch", "--quiet", "-D", "main")
        project.git("reflog", "expire", "--expire=now", "--all")
        project.git("gc", "--quiet", "--prune=now")
    assert [pinned.now()[:2] for pinned in pins] == [("current", "lib/tokens.py")] * 3
    assert image.now() == ("current", "lib/brand.png", None)


def test_a_file_is_followed_through_many_renames_and_rewrites(project):
    pinned, path = Pinned(project, PATH), PATH
    for step in range(3):
        committed(project, path, "".join(f"value_{step}_{n} = {n}\n" for n in range(20)))
        project.git("mv", path, path := f"step{step}.py")
        project.commit()
    assert pinned.now() == ("current", "step2.py", None)


def test_a_deleted_file_is_lost_even_if_it_had_a_twin(project):
    committed(project, "copy.py", AUTH)
    pinned = Pinned(project, PATH)
    (project.root / PATH).unlink()
    assert pinned.now() == ("lost", PATH, None)


def test_a_plain_folder_needs_no_git(tmp_path):
    (tmp_path / "a.py").write_text(AUTH)
    pin = Checkout(tmp_path).pin(Target(path="a.py", symbol="refresh")).pin
    (tmp_path / "a.py").rename(tmp_path / "b.py")
    assert Checkout(tmp_path).locate([pin])[0].anchor.path == "b.py"


def test_code_that_is_cut_and_pasted_follows_before_any_save(project):
    pin, checkout = Pinned(project, PATH, symbol="refresh").pin, Checkout(project.root)
    buffers = {PATH: AUTH.replace(REFRESH, ""), "new.py": ""}
    assert checkout.locate([pin], buffers)[0].anchor.state == "lost"
    buffers["new.py"] = REFRESH
    assert checkout.locate_in("new.py", [pin], buffers)[0].anchor.state == "current"
    assert checkout.locate_in(PATH, [pin], buffers) == [None]


def test_a_server_follows_each_move_on_disk_although_it_keeps_what_git_said(project):
    for name in ("a.py", "b.py"):
        committed(project, name, "import os\n")
    pin, checkout = Pinned(project, PATH, symbol="refresh").pin, Checkout(project.root)
    project.write(PATH, AUTH.replace(REFRESH, ""))
    assert checkout.locate([pin])[0].anchor.state == "lost"
    project.write("a.py", REFRESH)
    assert checkout.locate([pin])[0].anchor.path == "a.py"
    project.write("a.py", "import sys\n")
    committed(project, "b.py", REFRESH)
    assert checkout.locate([pin])[0].anchor.path == "b.py"
    project.write("b.py", "import os\n")
    project.write("new/c.py", REFRESH)
    assert checkout.locate([pin])[0].anchor.path == "new/c.py"


def test_pinning_by_name(project):
    committed(
        project, "a.py", "class A:\n    def run(self): pass\nclass B:\n    def run(self): pass\n"
    )
    checkout = Checkout(project.root)
    assert checkout.pin(Target(path="a.py", symbol="B::run()")).pin.start_line == 4
    assert checkout.pin(Target(symbol="is_valid")).pin.path == PATH
    for target, message in [
        (Target(path="a.py", symbol="run"), "run could be A.run, B.run"),
        (Target(symbol="missing"), "no symbol missing in this repository"),
        (Target(path="README.md", symbol="x"), "give lines instead"),
        (Target(path="a.py", start_line=5), "a.py has no line 5"),
        (Target(path="a.py", start_line=3, end_line=2), "lines 3-2 are in the wrong order"),
    ]:
        with pytest.raises(InvalidInput, match=message):
            checkout.pin(target)


def test_a_file_too_large_to_parse_has_only_file_anchors(project):
    pinned = Pinned(project, PATH, symbol="refresh")
    project.write(PATH, AUTH + "#" * 2_200_000)
    assert pinned.now()[:2] == ("current", PATH)
    with pytest.raises(InvalidInput, match="only be anchored to the whole file"):
        Pinned(project, PATH, "margin")


@pytest.mark.parametrize(
    "damage",
    [
        {"trace": Trace(shape="not base64!", span=(9, 2), lead=-99, offset=10**9)},
        {"trace": Trace(shape="AAEAAg==", span=(-5, 10**9), copy=7, copies=0, lead=99)},
        {"trace": Trace(namesakes=("x",), rank=5, rivals="?")},
        {"provenance": Provenance(commit="--output=x", base="HEAD")},
        {"path": "../outside.py"},
        {"path": "a\0b"},
        {"start_line": -3, "end_line": None, "code": None},
        {"earlier": (Pin(), Pin(path="gone.py", start_line=1))},
    ],
)
def test_a_damaged_pin_is_never_shown_on_other_code(project, damage):
    pinned = Pinned(project, PATH, "margin = 30")
    pinned.pin = replace(pinned.pin, **damage)
    edit(project, PATH, "    margin = 30\n", "")
    assert pinned.now()[2] is None
    assert not (project.root / "x").exists()


def test_an_error_far_away_does_not_hide_a_rename(project):
    text = "int area(Box b) {\n  return b.width * b.height;\n}\n\nEXPORT(void) API(@);\n"
    committed(project, "a.c", text)
    pin, checkout = Pinned(project, "a.c", symbol="area").pin, Checkout(project.root)
    checkout.locate([pin], {"a.c": text})
    anchor = checkout.locate([pin], {"a.c": text.replace("area", "size")})[0].anchor
    assert (anchor.state, anchor.symbol) == ("current", "size")


def test_a_line_with_many_symbols_is_watched_as_a_whole(project):
    committed(project, "a.js", "".join(f"function f{n}(a){{return a+{n}}}" for n in range(5)))
    pinned = Pinned(project, "a.js", "function")
    edit(project, "a.js", "a+3", "a-3")
    assert pinned.state() == "changed"


def test_lines_move_with_their_function_into_a_file_that_has_a_look_alike(project):
    committed(project, "b.py", STEPS.replace("deploy", "preview"))
    committed(project, "a.py", STEPS)
    pinned = Pinned(project, "a.py", "upload(")
    project.write("a.py", "")
    project.write("b.py", STEPS.replace("deploy", "preview") + STEPS.replace("lock", "hold"))
    anchor = pinned.placement().anchor
    assert (anchor.state, anchor.path, anchor.symbol) == ("current", "b.py", "deploy")


def test_a_moved_file_has_its_changed_and_lost_anchors(project):
    committed(project, "stack.yaml", CONFIG)
    pins = [Pinned(project, "stack.yaml", line).pin for line in ("image: mailer", "queue: mail")]
    (project.root / "stack.yaml").unlink()
    edited = CONFIG.replace("mailer", "sender").replace("  queue: mail\n", "")
    committed(project, "deploy/stack.yaml", edited)
    found = Checkout(project.root).locate_in("deploy/stack.yaml", pins)
    assert [each.anchor.state for each in found] == ["changed", "lost"]
