import torch

from hyperea.nn.losses.manhattan import compute_link_margin_loss
from hyperea.nn.sampling.negatives import ManhattanNegatives
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import NODE_COUNT, create_leaf_tensor


def test_the_l1_loss_on_mined_negatives(triples, monkeypatch):
    monkeypatch.setattr("hyperea.nn.losses.manhattan.BLOCK_ELEMENTS", {"cpu": 40, "other": 40})
    points, links, miner = (
        create_leaf_tensor(NODE_COUNT, 5),
        torch.tensor([[0, 7], [1, 9], [3, 8]]),
        ManhattanNegatives(3, NODE_COUNT, 6),
    )
    miner.mine(points, links)
    distances = (points[:, None] - points).abs().sum(2)
    expected = (
        1
        + distances[links[:, 0], links[:, 1]][:, None, None]
        - distances[links].topk(6, largest=False).values
    )
    assert_same_with_gradients(
        compute_link_margin_loss(points, links, miner.lists, 1.0), expected.relu().mean(), [points]
    )
