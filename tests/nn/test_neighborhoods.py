import itertools
from collections import Counter

import torch
from torch.testing import assert_close

from hyperea.nn import neighborhoods
from tests.nn.helpers import NODE_COUNT, RELATION_COUNT


def to_dense(adjacency):
    return adjacency(torch.eye(adjacency.shape[1]))


def get_endpoints(triples, relation, end):
    return set(triples[triples[:, 1] == relation, end].tolist())


def test_functionality_weights(triples):
    expected = torch.eye(NODE_COUNT)
    for head, relation, tail in triples[triples[:, 0] != triples[:, 2]].tolist():
        triple_count = int((triples[:, 1] == relation).sum())
        expected[head, tail] += max(len(get_endpoints(triples, relation, 2)) / triple_count, 0.3)
        expected[tail, head] += max(len(get_endpoints(triples, relation, 0)) / triple_count, 0.3)
    sums = expected.sum(0)
    assert_close(
        to_dense(neighborhoods.build_functionality_adjacency(triples, NODE_COUNT)),
        expected / sums.outer(sums).sqrt(),
    )


def test_symmetric_normalization_in_both_forms(triples):
    joined = torch.zeros(NODE_COUNT, NODE_COUNT)
    joined[triples[:, 0], triples[:, 2]] = joined[triples[:, 2], triples[:, 0]] = 1
    joined += torch.eye(NODE_COUNT)
    adjacency, sums = neighborhoods.build_symmetric_adjacency(triples[:, ::2].T, NODE_COUNT), joined.sum(1)
    assert_close(to_dense(adjacency), joined / sums.outer(sums).sqrt())
    assert_close(adjacency.to_csr().to_dense(), to_dense(adjacency))


def test_relation_overlaps(triples):
    expected = torch.zeros(RELATION_COUNT, RELATION_COUNT)
    for r, q, end in itertools.product(range(RELATION_COUNT), range(RELATION_COUNT), (0, 2)):
        first, second = get_endpoints(triples, r, end), get_endpoints(triples, q, end)
        expected[r, q] += len(first & second) / len(first | second)
    assert_close(to_dense(neighborhoods.build_relation_overlaps(triples, NODE_COUNT)), expected)


def test_two_hops_exclude_direct_edges_and_most_frequent_paths(triples):
    rows = triples.tolist()
    chains = [((r, q), (h, t)) for h, r, m in rows for n, q, t in rows if m == n]
    counts = Counter(relation_pair for relation_pair, _ in chains)
    direct = {(head, tail) for head, _, tail in rows}
    fifth = sorted(counts.values())[-5]
    result = set(map(tuple, neighborhoods.find_two_hop_pairs(triples, NODE_COUNT).T.tolist()))
    # Relation pairs tied for the fifth rank may or may not be excluded.
    assert {pair for relation_pair, pair in chains if counts[relation_pair] < fifth} - direct <= result
    assert result <= {pair for relation_pair, pair in chains if counts[relation_pair] <= fifth} - direct


def test_completion_copies_only_what_the_other_graph_lacks():
    triples = torch.tensor([[0, 0, 1], [1, 0, 2], [2, 0, 3], [4, 1, 5]])
    added = neighborhoods.complete_triples(triples, torch.tensor([[0, 4], [1, 5], [2, 6]]), 7)[4:]
    assert added.tolist() == [[5, 0, 6]]
