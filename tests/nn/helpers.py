import pytest
import torch

from hyperea.nn.adjacency import sort_edge_index

DEVICES = [
    "cpu",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


NODE_COUNT, RELATION_COUNT = 14, 4


def create_leaf_tensor(*shape, scale=1.0):
    return (scale * torch.randn(shape, dtype=torch.float64)).requires_grad_()


def create_edge_case_graph(dtype, device, gap=0.01):
    """Return 40 nodes and their edges. Node 39 is isolated, 0 is a hub, and 1 and 2 are `gap` apart."""
    torch.manual_seed(0)
    v = 0.2 * torch.randn(40, 8, dtype=dtype)
    v[2] = v[1] + gap
    hub = torch.stack([torch.arange(1, 30), torch.zeros(29, dtype=torch.long)])
    edges = torch.cat([torch.randint(39, (2, 120)), hub, torch.tensor([[1, 2], [2, 1]])], 1)
    return v.to(device).requires_grad_(), sort_edge_index(edges.to(device), 40)


def perturb_parameters(module):
    with torch.no_grad():
        for name, parameter in module.named_parameters():
            parameter += 0.08 * torch.randn_like(parameter) * ("isp_c" not in name)
    return module
