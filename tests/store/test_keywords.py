"""The full-text index ranks only its best matches, unless the scope needs more."""

import pytest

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
