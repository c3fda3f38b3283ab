import torch
from torch.testing import assert_close

from hyperea.nn.edges import Edges, compute_squared_norms


def test_edge_kernels_equal_gathering():
    torch.manual_seed(0)
    lists = torch.rand(7, 9).argsort(1)[:, :3].sort().values
    edges = Edges.from_lists(lists, 11)
    left, right, weights = (
        torch.randn(*shape, dtype=torch.float64, requires_grad=True) for shape in [(7, 4), (11, 4), (21,)]
    )
    assert_close(edges.dot(left, right), (left[:, None] * right[lists]).sum(-1).flatten())
    assert_close(edges.sum(weights, right), (weights.view(7, 3, 1) * right[lists]).sum(1))
    assert torch.autograd.gradcheck(edges.dot, (left, right))
    assert torch.autograd.gradcheck(edges.sum, (weights, right))
    assert torch.autograd.gradcheck(compute_squared_norms, (left,))
