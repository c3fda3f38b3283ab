import torch

from hyperea.nn.layers.predicate_matching import PredicateMatcher
from hyperea.utils.arrays import to_strings


def test_predicates_match_by_name_until_their_vectors_differ():
    pairs = PredicateMatcher(to_strings(["a/birthPlace", "a/team"]), to_strings(["b/club", "b/birthPlace"]))
    triples = torch.tensor([[0, 0, 1], [0, 1, 1], [5, 3, 6]])
    assert pairs.swap_predicates(triples).tolist() == [[0, 3, 1], [5, 0, 6]]
    pairs.update_strengths(torch.tensor([[1.0, 0], [-1, 0], [-1, 0], [0.1, 1]]))
    assert not len(pairs.swap_predicates(triples))
