"""The full-text index ranks only its best matches, unless the scope needs more."""

import pytest

from superclawd_ls.service.retrieval import recall
from superclawd_ls.store.database import Database
from support.lessons import learn


@pytest.mark.parametrize("better_elsewhere", [0, 6, 7, 8, 12])
def test_matches_outside_the_scope_never_crowd_out_those_in_it(project, better_elsewhere):
    session = project.session()
    best = learn(session, "The cache is cleared at night", tags=("wanted",))
    second = learn(session, "Only the admin pages of the shop skip the cache", tags=("wanted",))
    learn(session, "Nobody knows why the old blog and its feed have one cache", tags=("wanted",))
    for number in range(better_elsewhere):
        learn(session, f"Cache {number}")

    scores = session.store.keywords.search(session.scope(tags=("wanted",)), ["cache"], 2)

    assert [record.id for record in session.store.memories.by_keys(scores)] == [best.id, second.id]


HINDI = ["आज मौसम अच्छा है।", "मैं समय पर आया", "मास में सीमा तय करें"]


def found(session, query):
    return [hit.memory.text for hit in recall(session, query).results]


@pytest.mark.parametrize(
    ("query", "texts"),
    [
        ("मौसम", HINDI),
        ("மழை", ["இன்று மழை பெய்யும்", "மழு ஒரு கருவி"]),
        ("দিন", ["আজ ভালো দিন", "দান করুন"]),
        ("never", ["⚠\ufe0fNever push on Friday", "Push on Monday"]),
    ],
)
def test_marks_belong_to_their_word(project, query, texts):
    session = project.session()
    for text in texts:
        learn(session, text)
    assert found(session, query) == texts[:1]


def test_an_index_that_split_words_at_marks_is_rebuilt(tmp_path):
    old = Database(tmp_path / "memories.db", "profile", up_to=5)
    old.run_many("INSERT INTO keywords VALUES (?, '')", [[text] for text in HINDI])
    matches = "SELECT words FROM keywords WHERE keywords MATCH 'समय OR सम'"
    assert old.column(matches) == HINDI[:2]
    assert Database(old.path, "profile").column(matches) == HINDI[1:2]
