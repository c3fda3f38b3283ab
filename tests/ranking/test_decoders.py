import itertools

import pytest
import torch
from torch.nn.functional import normalize
from torch.testing import assert_close

from hyperea.geometry import Manhattan
from hyperea.ranking.neighbor_matching import match_neighbors
from hyperea.ranking.scores import AdjustedScores, NegativeDistanceScores, UnitCosineScores
from hyperea.ranking.search import compute_true_ranks, find_mutual_best
from hyperea.ranking.sinkhorn import Sinkhorn


@pytest.fixture(autouse=True, params=range(3))
def seed(request):
    torch.manual_seed(request.param)


@pytest.mark.parametrize("k", [4, 100])
def test_sinkhorn_equals_the_dense_loop(k):
    sources, targets = normalize(torch.randn(20, 6)), normalize(torch.randn(25, 6))
    cosines = (sources @ targets.T).double()
    kept = cosines >= cosines.topk(min(k, 25)).values[:, -1:]
    expected = (cosines / 0.02).exp() * kept
    for _, axis in itertools.product(range(15), (1, 0)):
        expected = expected / expected.sum(axis, keepdim=True).clamp_min(1e-300)
    logits = Sinkhorn(UnitCosineScores(sources, targets), k, 0.02).compute_exact(torch.arange(20))
    assert_close(logits[kept], expected[kept].log())
    assert (logits[~kept] < logits[kept].min()).all()


def test_sinkhorn_does_not_improve_ranks_of_collapsed_embeddings():
    points, rows = normalize(torch.ones(30, 4)), torch.arange(30)
    assert (compute_true_ranks(Sinkhorn(UnitCosineScores(points, points), 10, 0.02), rows, rows) >= 10).all()


def test_mutual_best_does_not_depend_on_the_blocks():
    scores = torch.randn(12, 9)
    is_mutual_best = (scores == scores.amax(0)) & (scores == scores.amax(1, keepdim=True))
    counterparts, values = find_mutual_best(scores.split(5))
    assert [
        [row, column - 12] for row, column in enumerate(counterparts[:12].tolist()) if column >= 0
    ] == is_mutual_best.nonzero().tolist()
    assert_close(values, torch.cat([(scores * is_mutual_best).sum(1), (scores * is_mutual_best).sum(0)]))


def test_gains_are_added_to_their_cells_and_unknown_pairs_are_ignored():
    base = NegativeDistanceScores(Manhattan(), torch.randn(2, 3), torch.randn(3, 3))
    pairs, gains, rows = (
        torch.tensor([[4, 12], [7, 10], [5, 10]]),
        torch.tensor([1.0, 2, 3]),
        torch.tensor([1, 0]),
    )
    scores = AdjustedScores(base, torch.tensor([7, 4]), torch.tensor([10, 11, 12]), pairs, gains)
    assert_close(
        scores.compute_exact(rows) - base.compute_exact(rows), torch.tensor([[0, 0, 1.0], [2, 0, 0]]).double()
    )
    assert_close(scores.compute_approximate(rows)[0], scores.compute_exact(rows), atol=1e-5, rtol=0)


def test_neighbor_matching_equals_the_nested_loops():
    size, relation_count = 12, 3
    left = (torch.rand(40, 3) * torch.tensor([size, relation_count, size])).long().unique(dim=0)
    triples = torch.cat([left[:-6], left[6:] + torch.tensor([size, relation_count, size])])
    points, relations = (
        2 * torch.randn(count, 4).repeat(2, 1) + torch.randn(2 * count, 4) for count in (size, relation_count)
    )
    links, sources = torch.tensor([[0, size], [1, size + 1]]), torch.arange(2, size)
    pairs, gains = match_neighbors(
        points, relations, relation_count, triples, links, (sources, sources + size), 3
    )

    edges = [triple for triple in triples.tolist() if triple[0] != triple[2]]
    neighbors = {
        node: [(r, 0, t) for h, r, t in edges if h == node] + [(r, 1, h) for h, r, t in edges if t == node]
        for node in range(2 * size)
    }
    ends = {
        relation: [(h, t) for h, r, t in edges if r == relation] for relation in range(2 * relation_count)
    }
    base, base_relation_distances = (
        torch.cdist(points[sources], points[sources + size], p=1),
        torch.cdist(*relations.chunk(2), p=1),
    )
    distances, relation_distances = base.clone(), base_relation_distances.clone()
    for _ in range(3):
        nearest_pairs = sorted(
            ((float(row.min()), a + 2, int(row.argmin()) + 2 + size) for a, row in enumerate(distances)),
            reverse=True,
        )
        matched = {(a, b) for b, a in {b: a for gap, a, b in nearest_pairs if gap < 5}.items()} | set(
            map(tuple, links.tolist())
        )
        matched_relations = {
            (r, int(row.argmin()) + relation_count)
            for r, row in enumerate(relation_distances)
            if row.min() < 3
        }
        for a, b in itertools.product(range(size - 2), repeat=2):
            first, second = neighbors[a + 2], neighbors[b + 2 + size]
            shared = sum(
                (r, q) in matched_relations and direction == other and (x, y) in matched
                for r, direction, x in first
                for q, other, y in second
            )
            distances[a, b] = base[a, b] - 10 * shared / max(len(first) + len(second), 1)
        for r, q in itertools.product(range(relation_count), repeat=2):
            first, second = ends[r], ends[q + relation_count]
            shared = sum((h, g) in matched and (t, u) in matched for h, t in first for g, u in second)
            relation_distances[r, q] = base_relation_distances[r, q] - 200 * shared / (
                len(first) + len(second)
            )
    result = torch.zeros_like(base).index_put((pairs[:, 0] - 2, pairs[:, 1] - 2 - size), gains.float())
    assert result.any()
    assert_close(result, base - distances)
