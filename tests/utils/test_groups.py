import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from hyperea.utils.groups import compute_group_margins, compute_group_ranks


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 3)), max_size=20))
def test_margins_and_ranks_equal_their_definitions(items):
    groups, scores = np.array(items, int).reshape(-1, 2).T
    margins, ranks = (
        compute_group_margins(groups, scores.astype(np.float32)),
        compute_group_ranks(groups, scores),
    )
    for index, (group, score) in enumerate(items):
        others = [other for other in range(len(items)) if groups[other] == group and other != index]
        assert margins[index] == score - max(scores[others], default=0)
        assert ranks[index] == sum((scores[other], -other) > (score, -index) for other in others)
