import pytest
import torch

from hyperea.geometry import Ball
from hyperea.nn.sampling import negatives


@pytest.mark.parametrize(("count", "k"), [(6000, 10), (30, 29)])
def test_approximate_search_has_high_recall_and_excludes_true_indices(count, k, monkeypatch):
    torch.manual_seed(0)
    ball, true_indices = Ball(torch.ones(())), torch.arange(30)
    points = ball.exp0(0.3 * torch.nn.functional.normalize(torch.randn(count, 8)))
    expected = negatives.find_nearest_negatives(ball, points[true_indices], points, true_indices, k)
    monkeypatch.setattr(negatives, "MAX_EXACT_PAIRS", 0)
    result = negatives.find_nearest_negatives(ball, points[true_indices], points, true_indices, k)
    assert result.shape == expected.shape and not (result == true_indices[:, None]).any()
    assert (result[:, :, None] == expected[:, None]).any(2).float().mean() > 0.9
