"""Pins in the languages that release 0.1.0 read as plain text."""

import json

from support.released import ReleasedMember
from support.team import REPO_REF, Team

FILES = {
    "Cart.kt": "class Cart {\n  fun total(n: Int): Int {\n    return n * 30\n  }\n}\n",
    "bin/clean": '#!/bin/sh\nclean() {\n  purge "$dir"/cache --days 30\n  log done\n}\n',
    "ci.yml": "name: ci\njobs:\n  test:\n    timeout: 30\n",
    "Cart.vue": "<script>\nfunction total(n) {\n  return n * 30\n}\n</script>\n",
}


def remember(member, text):
    places = [{"path": path, "start_line": 2, "end_line": 4} for path in FILES]
    member.write("lesson.jsonl", json.dumps({"text": text, "anchors": places}))
    member.json("import", "lesson.jsonl")
    return member.json("list")["memories"][0]["id"]


def anchors(member):
    found = member.json("list")["memories"]
    return {m["text"]: [(a["state"], a["start_line"]) for a in m["anchors"]] for m in found}


def test_teammates_on_either_release_agree_on_the_pins_of_both(tmp_path):
    team = Team(tmp_path)
    nina = team.member("nina")
    for path, text in FILES.items():
        nina.write(path, text)
    nina.commit()
    nina.push()
    olga = ReleasedMember.join(team, "olga")
    new = remember(nina, "Thirty days by law")
    remember(olga, "Ask billing first")
    for member in (nina, olga, nina):
        member.sync()
    olga.json("edit", new, "--tags", "law")  # rewrites the file, without what 0.1.0 does not know
    olga.sync()
    (file,) = (path for path in team.origin.files() if new in path)
    assert "alternate" in team.origin.git("log", "-p", REPO_REF)
    assert "alternate" not in team.origin.git("show", f"{REPO_REF}:{file}")
    newcomer = team.member("nora")
    for member in (nina, newcomer):
        member.sync()

    for edit, state in ((("  ", "    "), "current"), (("30", "60"), "changed")):
        for member in (olga, nina, newcomer):
            for path, text in FILES.items():
                member.write(path, text.replace("\n", "\n\n", 1).replace(*edit))
            expected = [(state, 3)] * len(FILES)
            assert anchors(member) == {
                "Thirty days by law": expected,
                "Ask billing first": expected,
            }
    kept = next(m for m in nina.json("list")["memories"] if m["id"] == new)
    assert [a["symbol"] for a in kept["anchors"]] == ["Cart.total", "clean", "jobs", "total"]
