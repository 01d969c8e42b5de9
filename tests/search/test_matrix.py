"""The compact vectors of a server give the answers of the exact ones."""

import numpy as np
import pytest

from superclawd_ls.search.matrix import KeySet, Matrix


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


@pytest.mark.parametrize(("dimensions", "in_common"), [(384, 0), (100, 0), (384, 5)])
def test_the_nearest_in_scope_are_found_as_the_matrix_grows(dimensions, in_common):
    """Some models put all their vectors into one narrow cone."""
    random = np.random.default_rng(1)
    topics = random.normal(size=(100, dimensions)) + in_common * random.normal(size=dimensions)
    vectors = unit(np.tile(topics, (30, 1)) + random.normal(size=(3000, dimensions)) / 2)
    matrix, allowed = Matrix(), KeySet()
    for first, end in ((0, 1000), (1000, 1200), (1200, 3000)):
        matrix.put(range(first, end), [row.tobytes() for row in vectors[first:end]])
        allowed.set_present([key for key in range(first, end) if key % 3], True)
        keys = np.array(allowed.keys())
        centre = vectors[keys].mean(axis=0)
        for query in vectors[end - 5 : end]:
            exact = keys[np.argsort(-vectors[keys] @ (query - centre))[:3]]
            found = matrix.nearest(query.tobytes(), centre.tobytes(), allowed, 10)
            assert set(exact) <= set(found) <= set(keys)
            assert matrix.rows(found) @ query == pytest.approx(vectors[found] @ query, abs=0.003)
