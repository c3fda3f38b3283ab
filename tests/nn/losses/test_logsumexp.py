import pytest
import torch

from hyperea.nn.losses.logsumexp import compute_standardized_loss
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import create_leaf_tensor


@pytest.mark.parametrize(("k", "tolerance"), [(500, 1e-9), (32, 1e-4)])
def test_logsumexp_over_nearest_negatives_matches_full_sum(k, tolerance, triples):
    points, links = create_leaf_tensor(400, 8), torch.arange(20).view(10, 2)
    distances = (points[:, None] - points).square().sum(2)
    excess = 1 + distances[links[:, 0], links[:, 1]][:, None, None] - distances[links]
    excess = excess.scatter(2, links[:, None].expand(-1, 2, -1), 0)
    deviations, means = torch.std_mean(excess.detach(), 2, correction=0, keepdim=True)
    expected = (30 * (excess - means) / deviations).logsumexp(2).sum(1).mean()
    actual = compute_standardized_loss(points, links, 1.0, 30.0, k)
    assert_same_with_gradients(actual, expected, [points], atol=10 * tolerance, rtol=tolerance)
