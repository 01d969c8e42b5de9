"""Finding memories, and saving them."""

from support.shop import (
    CENTS,
    LOCK,
    MARGIN,
    MARGIN_TEXT,
    stored,
)


def test_recall_follows_the_typing_previews_and_jumps(nvim, shop):
    nvim.command("edit README.md")
    nvim.type(":Superclawd recall<CR>")
    nvim.row_with(CENTS)
    nvim.type("provider clock")
    nvim.until_gone(CENTS)
    nvim.row_with(MARGIN_TEXT)
    assert stored(shop, MARGIN).last_used_at is None
    nvim.type("<CR>")
    nvim.until(lambda: nvim.api.current.line == "def is_valid(token):")
    nvim.until(lambda: stored(shop, MARGIN).last_used_at)
    assert len(nvim.api.windows) == 1

    nvim.type(":Superclawd recall<CR>")
    nvim.row_with("Recall")
    nvim.type("cents<CR>")  # before the answer is in
    nvim.row_with("kind: convention")


def test_recall_through_any_picker_and_the_quickfix_list(nvim):
    nvim.answer(LOCK)
    nvim.command("Superclawd recall renew")
    nvim.until(lambda: nvim.api.current.line == "def refresh(session):")
    nvim.command("Superclawd quickfix cents")
    nvim.row_with("|1|", CENTS)
    nvim.type("<CR>")
    nvim.row_with("kind: convention")


def test_remembering_a_selection_a_file_and_a_note_and_undoing(nvim, shop):
    nvim.answer("Seconds, not milliseconds")
    nvim.type("5GVj:Superclawd remember<CR>")
    nvim.row_with("margin = 30", "Seconds, not milliseconds")
    saved = stored(shop, "Seconds, not milliseconds")
    assert (saved.origin, saved.anchors[0].start_line, saved.anchors[0].end_line) == ("human", 5, 6)

    nvim.command("Superclawd remember-file Owned by the identity team")
    assert nvim.until(lambda: stored(shop, "Owned by the identity team")).anchors[0].path
    nvim.command('Superclawd remember Quote "$HOME" | always')
    nvim.until(lambda: len(nvim.messages()) == 3)
    assert stored(shop, 'Quote "$HOME" | always').anchors == ()
    for place in ("for lines 5-6", "for this file", "as a note"):
        nvim.message(f"Remembered {place}")
    nvim.command("Superclawd undo")
    nvim.until(lambda: not stored(shop, 'Quote "$HOME" | always'))

    nvim.command(f"Superclawd remember {CENTS}")
    nvim.message("Already remembered")
    nvim.command("Superclawd undo")
    nvim.message("nothing to undo")
    assert stored(shop, CENTS)


def test_rule_files_are_offered_for_import(bare, project):
    project.write("AGENTS.md", "- Never edit `src/auth.py` without running the login tests.\n")
    bare.set_up()
    bare.command("edit src/auth.py")
    bare.message(":Superclawd import")
    bare.command("Superclawd import")
    bare.row_with("1 memory in this file")
