"""What doubt needs in a shared file, beside a teammate whose release does not know it."""

from superclawd_ls.service.memories.lifecycle import restore, retire
from superclawd_ls.service.transfer import follow_edits
from support.released import ReleasedMember
from support.team import settle


def test_the_first_release_loses_no_absence_and_no_retirement_on_a_branch(team, ann, bob):
    ann.write("api.py", "def old_api():\n    pass\n")
    ann.commit()
    ann.push()
    outdated = ann.save("Export through `old_api`")
    ann.git("switch", "--quiet", "-c", "feature")
    ann.write("api.py", "")
    ann.commit()
    warning = ann.save("Do not bring `old_api` back")
    retire(ann.session(), outdated, "it is gone")
    settle(ann, bob)
    absent = bob.memories()[warning].absent
    assert len(absent) == 1

    olga = ReleasedMember.join(team, "olga")
    for memory_id in (warning, outdated):
        olga.json("edit", memory_id, "--title", "Seen by Olga")
    olga.sync()
    settle(ann, bob)
    newcomer = team.member("cy")
    for member in (ann, bob, newcomer):
        follow_edits(member.session())
        memories = member.memories()
        assert (memories[warning].title, memories[warning].absent) == ("Seen by Olga", absent)
        assert memories[outdated].state == ("retired" if member is ann else "active")
    assert restore(ann.session(), outdated).memory.state == "active"
