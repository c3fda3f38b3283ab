import pytest
import torch
from torch.testing import assert_close

from hyperea.nn.layers.hyperbolic import Curvature
from hyperea.nn.layers.mappings import MAPPINGS, InstanceRotation
from tests.nn.helpers import perturb_parameters


@pytest.mark.parametrize("name", MAPPINGS)
def test_mappings_start_as_the_identity(name):
    curvature = Curvature(1, learned=True)
    x = curvature().exp0(0.3 * torch.randn(20, 6))
    assert_close(MAPPINGS[name](6, curvature)(x, curvature()), x)


def test_rotation_keeps_norms_and_differs_between_entities():
    torch.manual_seed(0)
    curvature = Curvature(1, learned=True)
    x = curvature().exp0(0.3 * torch.randn(20, 6))
    rotated = perturb_parameters(InstanceRotation(6, curvature))(x, curvature())
    assert_close(rotated.norm(dim=1), x.norm(dim=1))
    before, after = (torch.view_as_complex(points.view(20, 3, 2)) for points in (x, rotated))
    assert (after / before).angle().std(0).min() > 0.01
