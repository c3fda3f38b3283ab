import pytest
import torch

from tests.nn.helpers import NODE_COUNT, RELATION_COUNT


@pytest.fixture
def generator():
    torch.manual_seed(0)
    return torch.Generator().manual_seed(0)


@pytest.fixture(params=range(3))
def triples(request):
    """Random triples, dense enough to contain parallel edges and self-loops."""
    torch.manual_seed(request.param)
    return (torch.rand(50, 3) * torch.tensor([NODE_COUNT, RELATION_COUNT, NODE_COUNT])).long().unique(dim=0)
