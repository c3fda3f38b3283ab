import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st

from hyperea.utils import similarity


@pytest.mark.parametrize("long_row", [2, 2000])
@given(seed=st.integers(0, 10_000))
def test_sparse_scores_equal_the_dense_product(long_row, seed):
    rng = np.random.default_rng(seed)
    source, target = (
        sp.random_array((size, 15), density=0.2, rng=rng, dtype=np.float32, format="csr") for size in (9, 12)
    )
    dense, (rows, columns) = (source @ target.T).toarray(), rng.integers(0, 9, (2, 40))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(similarity, "LONG_ROW", long_row)
        patch.setattr(similarity, "ENTRIES_PER_CHUNK", 30)
        product = similarity.SparseProduct(source, target)
        assert product.score_pairs(rows, columns) == pytest.approx(dense[rows, columns], abs=1e-6)
    for side, scores in enumerate((dense, dense.T)):
        queries, best = product.search_top_k(side, *map(np.arange, scores.shape), k=1)
        assert queries.tolist() == np.flatnonzero(scores.any(axis=1)).tolist()
        assert best.tolist() == scores.argmax(axis=1)[queries].tolist()
