import geoopt
import pytest
import torch

from hyperea.geometry import Ball
from hyperea.nn.kernels.ball import add_tangents
from tests.helpers import assert_same_with_gradients
from tests.nn.helpers import create_leaf_tensor


@pytest.mark.parametrize("shape", [(6, 4), (4,)])
def test_adding_tangents_agrees_with_geoopt(shape, triples):
    ball, reference = Ball(torch.tensor(1.0).double()), geoopt.PoincareBall(torch.tensor(1.0).double())
    u, v = create_leaf_tensor(6, 4, scale=0.3), create_leaf_tensor(*shape, scale=0.3)
    expected = reference.mobius_add(reference.expmap0(u), reference.expmap0(v))
    assert_same_with_gradients(add_tangents(ball, u, v, as_tangent=False), expected, [u, v])
    assert_same_with_gradients(add_tangents(ball, u, v), reference.logmap0(expected), [u, v])
