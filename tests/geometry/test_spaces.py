import geoopt
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch.testing import assert_close

from hyperea.geometry import Ball, Cosine, Euclidean, InnerProduct, Manhattan, poincare
from hyperea.geometry.products import MIN_ONEDNN_WORK, linear
from tests.helpers import assert_same_with_gradients

seeds, curvatures = st.integers(0, 10_000), st.floats(0.05, 4)


def create_points(seed, c):
    ball = Ball(torch.tensor(c, dtype=torch.float64))
    generator = torch.Generator().manual_seed(seed)
    return ball, *ball.exp0(0.3 * torch.randn(2, 12, 5, dtype=torch.float64, generator=generator))


@given(seeds, curvatures)
def test_ball_agrees_with_geoopt(seed, c):
    ball, x, y = create_points(seed, c)
    reference = geoopt.PoincareBall(torch.tensor(c, dtype=torch.float64))
    products = (x * x).sum(1), (y * y).sum(1), (x * y).sum(1)
    for weights, expected in [
        (poincare.compute_addition_weights, reference.mobius_add),
        (poincare.compute_log_weights, reference.logmap),
    ]:
        a, b = weights(*products, ball.c)
        assert_close(a[:, None] * x + b[:, None] * y, expected(x, y))
    assert_close(ball.distance(x, y), reference.dist(x, y))
    assert_close(ball.exp0(ball.log0(x)), x)


def test_flat_ball_doubles_euclidean_distance():
    ball, x, y = create_points(0, 0.0)
    assert_close(ball.distance(x, y), 2 * Euclidean().distance(x, y))


@pytest.mark.parametrize(
    "space", [Ball(torch.tensor(0.7)), Cosine(), Euclidean(), InnerProduct(), Manhattan()]
)
@given(seed=seeds)
def test_pairwise_forms_agree_with_paired_distances(space, seed):
    _, x, y = create_points(seed, 0.7)
    distances = space.distance(x[:, None], y[None])
    assert_close(space.compute_pairwise_distances(x, y), distances)
    if factors := space.compute_factors(x, y):
        assert torch.equal((factors[0] @ factors[1].T).argsort(descending=True), distances.argsort())


def test_onednn_linear_matches_reference(monkeypatch):
    monkeypatch.setattr("hyperea.geometry.products.PREFER_ONEDNN", True)
    parts = [(torch.randn(shape) / 20).requires_grad_() for shape in ((1500, 300), (320, 300), (320,))]
    assert parts[0].numel() * len(parts[1]) >= MIN_ONEDNN_WORK
    assert_same_with_gradients(
        linear(*parts), torch.nn.functional.linear(*parts), parts, atol=1e-3, rtol=1e-4
    )
