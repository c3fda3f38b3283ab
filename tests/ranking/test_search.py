from functools import partial

import pytest
import torch

from hyperea.geometry import Ball, Cosine, Euclidean, Manhattan
from hyperea.ranking.metrics import RankMetrics
from hyperea.ranking.scores import Csls, NegativeDistanceScores, create_ranking_scores
from hyperea.ranking.search import compute_true_ranks, search_top_k, search_top_scores
from tests.nn.helpers import DEVICES

SPACES = [Ball(torch.tensor(1.0)), Cosine(), Euclidean(), Manhattan()]


def create_points_with_ties():
    torch.manual_seed(0)
    targets = 0.15 * torch.randn(403, 8)
    targets[100:120] = targets[:20]
    targets[120:140] = targets[20:40] + 1e-7 * torch.randn(20, 8)
    return targets[:90] + 0.08 * torch.randn(90, 8), targets


def compute_dense_ranks(distances):
    return (distances <= distances.diagonal()[:, None] + 1e-12).sum(1)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("cells", [1, 3000, None])
@pytest.mark.parametrize("space", SPACES)
def test_blockwise_ranks_equal_dense_ranks(space, cells, device):
    sources, targets = create_points_with_ties()
    rows = torch.arange(90, device=device)
    ranks = compute_true_ranks(
        create_ranking_scores(space, sources.to(device), targets.to(device)), rows, rows, cells
    ).cpu()
    assert torch.equal(
        ranks, compute_dense_ranks(space.distance(sources.double()[:, None], targets.double()[None]))
    )
    assert (ranks[:20] >= 2).all()


@pytest.mark.parametrize("space", SPACES)
def test_csls_equals_its_formula(space):
    sources, targets = create_points_with_ties()
    s = -space.distance(sources.double()[:, None], targets.double()[None])
    adjusted = 2 * s - s.topk(10, 1).values.mean(1, keepdim=True) - s.topk(10, 0).values.mean(0)
    rows = torch.arange(90)
    scores = Csls(partial(NegativeDistanceScores, space), sources, targets)
    assert torch.equal(compute_true_ranks(scores, rows, rows, 2000), compute_dense_ranks(-adjusted))


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("value", [0.0, 0.1])
def test_collapsed_model_ranks_last(space, value):
    points, rows = torch.full((200, 8), value), torch.arange(200)
    assert (compute_true_ranks(create_ranking_scores(space, points, points), rows, rows) == 200).all()


@pytest.mark.parametrize("k", [1, 7, 125, 5000])
def test_top_k_equals_a_full_sort(k):
    torch.manual_seed(0)
    scores, true_indices = (
        create_ranking_scores(Euclidean(), torch.randn(50, 6), torch.randn(2503, 6)),
        torch.arange(50),
    )
    dense = scores.compute_exact(true_indices)
    assert torch.equal(search_top_scores(scores, k, exact=True)[1], dense.argsort(descending=True)[:, :k])
    others = dense.scatter(1, true_indices[:, None], -torch.inf)
    result = others.gather(1, search_top_k(scores, k, exclude=true_indices))
    assert torch.allclose(result, others.topk(min(k, 2502)).values, atol=1e-5)


def test_metrics_accumulate_over_batches():
    metrics = RankMetrics()
    metrics.update(torch.tensor([1, 2]))
    metrics.update(torch.tensor([10, 20]))
    expected = {"hits@1": 0.25, "hits@5": 0.5, "hits@10": 0.75, "mrr": 1.65 / 4, "mean_rank": 8.25}
    assert {name: float(value) for name, value in metrics.compute().items()} == pytest.approx(expected)
