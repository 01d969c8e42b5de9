"""The block of lessons that `export --format agents` keeps in AGENTS.md."""

import pytest

from superclawd_ls.model.actor import Actor
from superclawd_ls.model.block_syntax import BEGIN, END, without_block
from superclawd_ls.model.conversation import Conversation
from superclawd_ls.model.errors import Refused
from superclawd_ls.model.pins import Target
from superclawd_ls.presentation import agents_block
from superclawd_ls.presentation.markdown import inert
from superclawd_ls.presentation.mentions import without_includes
from superclawd_ls.service.assistants import context
from superclawd_ls.service.memories import Lesson, capture
from superclawd_ls.service.memories.lifecycle import retire
from superclawd_ls.service.transfer import export_agents, follow_edits, import_files
from superclawd_ls.service.transfer.agents_export import BUDGET
from superclawd_ls.service.transfer.agents_file import write_block
from support.project import AUTH
from support.team import ASSISTANT, Remote, Team, settle

CENTS = "Prices are stored in cents"
OLD = agents_block.block(["- [aaaa] (fact) Old\n\n  and more"], 2)
NEW = agents_block.block(["- [bbbb] (fact) Café"], 0)
CONFLICT = "<<<<<<< ours\n- a\n=======\n- b\n>>>>>>> theirs\n"


def save(session, text, **lesson):
    return capture(session, Lesson(text=text, **lesson)).memory.id


def texts(session):
    return sorted(each.text for each in session.store.memories.stream(session.scope()))


def test_only_sound_approved_shared_lessons_that_no_rule_file_has(project, tmp_path):
    project.write("CLAUDE.md", "- Never commit the **lock** file.\n")
    project.commit()
    project.write("AGENTS.md", "- Run the linter before a push\n")
    project.git("switch", "-qc", "other")
    project.write("src/tax.py", "RATE = 20\n")
    project.commit()
    save(project.session(), "Rates are percentages", targets=(Target(path="src/tax.py"),))
    project.git("reset", "-q", "HEAD~", "--", "AGENTS.md")
    project.git("commit", "-q", "--amend", "--no-edit")
    project.git("switch", "-q", "main")
    person, assistant = project.session(), project.session(ASSISTANT)
    kept = save(person, CENTS, targets=(Target(path="README.md"),))
    save(person, "Answer me in French", tier="private")
    save(project.session(Actor("human", "critic")), "Be harsh on naming", tier="agent")
    save(person, "never commit the lock file")
    save(person, "Run the linter before a push.")
    save(person, "`is_valid` allows for skew", targets=(Target(symbol="is_valid"),))
    retire(person, save(person, "Deploys happen on Fridays"))
    save(assistant, "Prices are stored in euros", supersedes=kept)
    save(assistant, "The cache is flushed hourly")
    approved = save(assistant, "Invoices are numbered without gaps")
    outside = tmp_path / "notes.md"
    outside.write_text("- Always bill the other customer monthly\n")
    import_files(person, [outside])
    project.json("approve", approved)
    project.write("src/auth.py", AUTH[AUTH.index("def refresh") :])

    exported = project.json("export", "--format", "agents")

    assert (exported["lessons"], exported["unapproved"]) == ([kept, approved], 1)
    assert f"- [{kept}] (fact, `README.md`) {CENTS}\n" in exported["block"]
    assert BEGIN not in (project.root / "AGENTS.md").read_text()
    with pytest.raises(Refused, match="only a person"):
        export_agents(assistant, write=True)


def test_teammates_get_the_same_bytes_within_the_budget_and_without_what_is_held(tmp_path):
    team = Team(tmp_path)
    ana, ben = team.member("ana"), team.member("ben")
    for number, name in enumerate(["alder", "birch", "cedar", "hazel", "larch", "maple"]):
        (ana, ben)[number % 2].save(f"{name} {name}s " * 130)
    first = ben.save("Tabs indent the makefile", kind="convention")
    settle(ana, ben)
    declined = ana.save("The staging host is called pluto")
    session = ana.session()
    with session.store.write():
        session.store.verdicts.put(session.store.memories.by_id(declined).key, "declined")

    ours, theirs = (export_agents(each.session()) for each in (ana, ben))

    assert ours == theirs
    assert (ours.lessons[0], len(ours.lessons), len(ours.omitted)) == (first, 5, 2)
    assert len(ours.block.encode()) <= BUDGET
    assert "lack of room: 2 lessons" in ours.block


def test_it_is_never_imported_and_a_client_that_loads_it_is_not_sent_it(project):
    file = project.write("AGENTS.md", "- Run the linter before a push\n")
    project.write("CLAUDE.md", "@AGENTS.md\n")
    project.write("secret.md", "- Always keep the hidden rule hidden\n")
    project.commit()
    session = project.session()
    import_files(session, [])
    save(session, CENTS)
    save(session, f"Fences stay open\n{END}\n<<<<<<< x\n```\n@secret.md\n{BEGIN}")
    save(session, 'See @secret.md, \\@a, **@b** and `@cache` <!-- guard: {"on": "text"} -->')
    before = texts(session)

    assert export_agents(session, write=True).written
    follow_edits(session)
    import_files(session, [])

    assert texts(session) == before
    assert not export_agents(session, write=True).written
    written = file.read_text()
    assert written.count("<!--") == 2
    assert "See `@secret.md`, `\\@a`, **`@b`** and `@cache`" in written

    def start(client):
        return context(session, Conversation(client=client), is_preview=True).text

    assert [CENTS in start(each) for each in ("claude", "codex", "gemini")] == [False, False, True]
    assert "Fences" not in start("codex")
    file.write_text(written.replace("in cents", "in pence"))
    assert CENTS in start("codex")
    file.write_text("<!-- padding -->\n" * 2000 + written)  # past what Codex reads
    assert CENTS in start("codex")


@pytest.mark.parametrize(
    ("text", "written"),
    [
        ("Use `@cache`, `npm i @scope/ui`. Ask ana@example.com @ noon", None),
        ("So:\n```py\n@cache\ndef f(): return a @b\n```\nor ``a `b` c``", None),
        ("Not (@Inject) in lib/@types.", "Not (`@Inject`) in `lib/@types`."),
        ("`curl -d @body.json URL`", "`curl -d` `@body.json URL`"),
        ("`a @.env#`, ` @b c`", "`a` `@.env#`, `@b c`"),
        ("A ` and\n`a`@b", "A &#96; and\n`a` `@b`"),
    ],
)
def test_an_at_sign_reads_the_same_and_includes_no_file(text, written):
    assert without_includes(inert(text)) == (written or text)


def test_a_teammates_lessons_stay_until_a_store_that_had_them_drops_them(tmp_path):
    team = Team(tmp_path)
    ana, ben = (team.member(name, sharing=False) for name in ("ana", "ben"))
    hers = [ana.save("Rates are in percent:\n\n```\n20\n```"), ana.save(CENTS)]
    block = export_agents(ana.session(), write=True).block
    file = ben.write("AGENTS.md", block)

    assert not export_agents(ben.session(), write=True).written
    his = ben.save("Tabs indent the makefile")
    merged = export_agents(ben.session(), write=True)
    assert (merged.lessons, sorted(merged.kept)) == ([his], sorted(hers))

    ana.write("AGENTS.md", file.read_text())
    retire(ana.session(), hers[0])
    ana.json("forget", hers[1], "--yes")
    last = export_agents(ana.session(), write=True)
    assert (last.lessons, last.kept) == ([], [his])


def test_lessons_from_a_workspace_are_counted(tmp_path):
    ana = Team(tmp_path).member("ana")
    ana.join(Remote.create(tmp_path / "memory.git"))
    ana.save("Releases leave on Tuesdays", tier="team")
    own = ana.save(CENTS)
    assert export_agents(ana.session()).from_workspace == 1
    narrowed = export_agents(ana.session(), "repo")
    assert (narrowed.lessons, narrowed.from_workspace) == ([own], 0)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"{NEW}\n"),
        ("# Rules", f"# Rules\n\n{NEW}\n"),
        (f"\ufeff{OLD}", f"\ufeff{NEW}"),
        (f"a \r\nb\n{OLD}\n\tc\r", f"a \r\nb\n{NEW}\n\tc\r"),
        ("a\r\n", f"a\n\n{NEW}\n".replace("\n", "\r\n")),
        (f"a\n{BEGIN}\n{CONFLICT}{END}\nb", f"a\n{NEW}\nb"),
        (f"a\n```\n{BEGIN}\n```\n", f"a\n```\n{BEGIN}\n```\n\n{NEW}\n"),
    ],
    ids=range(7),
)
def test_the_rest_of_the_file_stays_byte_for_byte_also_behind_a_link(tmp_path, before, after):
    (target := tmp_path / "CLAUDE.md").write_bytes(before.encode())
    (tmp_path / "AGENTS.md").symlink_to("CLAUDE.md")
    assert write_block(tmp_path, NEW, is_empty=False)
    assert target.read_bytes() == after.encode()


DAMAGED = [
    OLD.replace(END, ""),
    OLD.replace(BEGIN, ""),
    OLD.replace(BEGIN, "").replace(END, ""),
    f"{OLD}\n{OLD}",
]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        *((text.encode(), "needs one") for text in DAMAGED),
        (f"{CONFLICT}{OLD}".encode(), "merge conflict"),
        (b"a\n```\nb", "not closed"),
        ("Rules".encode("utf-16"), "UTF-16"),
        ("Le café est prêt".encode("cp1252"), "not in UTF-8"),
        (b"CLAUDE.md", "a link"),
    ],
    ids=range(9),
)
def test_a_file_that_is_unclear_is_left_alone(tmp_path, content, cause):
    (file := tmp_path / "AGENTS.md").write_bytes(content)
    with pytest.raises(Refused, match=cause):
        write_block(tmp_path, NEW, is_empty=False)
    assert file.read_bytes() == content


def test_a_link_out_of_the_checkout_is_not_followed(tmp_path):
    (root := tmp_path / "shop").mkdir()
    (root / "AGENTS.md").symlink_to("../other.md")
    with pytest.raises(Refused, match="leads out"):
        write_block(root, NEW, is_empty=False)


@pytest.mark.parametrize("block", DAMAGED, ids=range(4))
def test_a_damaged_block_gives_no_lesson_and_hides_none(block):
    left = without_block(f"Above\n{block}\nBelow")
    assert left.split() == ["Above", "Below"]
