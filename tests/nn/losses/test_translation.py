import geoopt
import pytest
import torch

from hyperea.geometry import Ball
from hyperea.nn.losses.translation import compute_translation_loss
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import NODE_COUNT, RELATION_COUNT, create_leaf_tensor


@pytest.mark.parametrize("margin", [0.0, 0.8])
def test_the_hyperbolic_translation_loss_agrees_with_geoopt(margin, triples):
    reference = geoopt.PoincareBall(torch.tensor(1.0).double())
    points, translations = (
        create_leaf_tensor(NODE_COUNT, 4, scale=0.15),
        create_leaf_tensor(RELATION_COUNT, 4, scale=0.15),
    )
    negative_nodes = torch.randint(NODE_COUNT, (len(triples), 3))
    negatives = triples[:, None].repeat(1, 3, 1)
    negatives[:9, :, 0], negatives[9:, :, 2] = negative_nodes[:9], negative_nodes[9:]

    def compute_distances(rows):
        return reference.dist(
            reference.mobius_add(points[rows[..., 0]], translations[rows[..., 1]]), points[rows[..., 2]]
        )

    expected = compute_distances(triples).sum() + (margin - compute_distances(negatives)).relu().sum()
    actual = compute_translation_loss(
        Ball(torch.tensor(1.0).double()),
        points,
        translations,
        triples,
        negative_nodes[:9],
        negative_nodes[9:],
        margin,
    )
    assert_same_with_gradients(actual, expected, [points, translations])
