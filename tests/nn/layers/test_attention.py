import pytest
import torch
from torch.testing import assert_close

from hyperea.nn.layers.attention import HyperbolicAttention
from hyperea.nn.layers.hyperbolic import Curvature
from tests import reference
from tests.nn.helpers import DEVICES, create_edge_case_graph, perturb_parameters


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float64, 1e-7), (torch.float32, 5e-4)])
@pytest.mark.parametrize(("c", "slope"), [(1.0, None), (0.3, 0.2), (2.0, None)])
def test_fast_layer_equals_geoopt_in_values_and_gradients(c, slope, dtype, tolerance, device):
    v, edge_index = create_edge_case_graph(dtype, device)
    curvature = Curvature(c, learned=True)
    layer = perturb_parameters(HyperbolicAttention(8, 6, curvature, slope))
    modules = torch.nn.ModuleList([curvature, layer]).to(device, dtype)
    ball, output_gradient = curvature.manifold, torch.randn(40, 6, dtype=dtype, device=device)
    actual = layer(v, edge_index, curvature())
    expected = reference.apply_attention(layer, ball, ball.expmap0(v), edge_index.as_tensor())
    assert_close(actual, expected, atol=tolerance, rtol=tolerance)
    inputs = [v, *modules.parameters()]
    assert any(parameter is ball.isp_c for parameter in inputs)
    gradients = [
        torch.autograd.grad((points * output_gradient).sum(), inputs) for points in (actual, expected)
    ]
    assert_close(*gradients, atol=tolerance, rtol=tolerance)
    assert_close(
        layer(v, edge_index, curvature(), as_tangent=True),
        ball.logmap0(expected),
        atol=tolerance,
        rtol=tolerance,
    )


def test_equal_neighbors_get_the_true_gradient():
    # geoopt's gradient is incorrect at equal points, so finite differences are the reference.
    v, edge_index = create_edge_case_graph(torch.float64, "cpu", gap=0)
    curvature = Curvature(1, learned=False).double()
    layer = perturb_parameters(HyperbolicAttention(8, 6, curvature)).double()
    assert torch.autograd.gradcheck(lambda v: layer(v, edge_index, curvature()), v)


def test_flat_layer_is_the_euclidean_formula_and_takes_a_plain_edge_index():
    v, edge_index = create_edge_case_graph(torch.float64, "cpu")
    curvature = Curvature(0, learned=False).double()
    layer = HyperbolicAttention(8, 6, curvature).double()
    j, i = edge_index.as_tensor()
    mean = v.index_reduce(0, i, v[j], "mean", include_self=False)
    assert_close(layer(v, torch.stack([j, i]).flip(1), curvature()), (v + mean) @ layer.linear.weight.T)


@pytest.mark.parametrize("scale", [0, 1e-20, 50])
def test_layer_stays_finite_and_inside_the_ball_at_the_extremes(scale):
    v, edge_index = create_edge_case_graph(torch.float32, "cpu")
    curvature = Curvature(1, learned=True)
    points = HyperbolicAttention(8, 6, curvature)(scale * v, edge_index, curvature())
    points.sum().backward()
    assert points.norm(dim=1).max() < 1
    assert v.grad.isfinite().all() and curvature.manifold.isp_c.grad.isfinite()
