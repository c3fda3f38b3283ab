import numpy as np

from hyperea.matching.preprocessing import predicate_objects
from hyperea.utils.sparse import build_matrix, get_values


def test_the_join_at_hubs_loses_no_pair_of_corresponding_predicates(monkeypatch):
    rng, objects = np.random.default_rng(0), np.arange(5)
    source, target = (
        predicate_objects.PredicateObjectIndex(rng.integers(5, size=150), rng.integers(40, size=150), 5, 40)
        for _ in range(2)
    )
    correspondence = build_matrix(*rng.integers(40, size=(2, 60)), (40, 40))

    def join_terms():
        _, left, right = source.join_terms(target, objects, objects[::-1], correspondence)
        corresponds = get_values(correspondence, source.predicates[left], target.predicates[right]) > 0
        return len(left), set(zip(left[corresponds], right[corresponds], strict=True))

    full_count, expected = join_terms()
    monkeypatch.setattr(predicate_objects, "MAX_OBJECT_TERMS", 3)
    assert join_terms() == (len(expected), expected) and 0 < len(expected) < full_count / 10
