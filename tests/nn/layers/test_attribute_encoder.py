import pytest
import torch
from torch.nn.functional import conv2d, pad

from hyperea.nn.layers.attribute_encoder import Convolution
from tests.helpers import assert_same_with_gradients


@pytest.mark.parametrize("channels", [1, 2])
def test_the_sparse_convolution_equals_conv2d(channels, generator):
    layer, images = Convolution(channels, 7), torch.randn(3, channels, 2, 7, requires_grad=True)
    torch.nn.init.normal_(layer.bias)
    expected = conv2d(pad(images, (1, 2, 0, 1)), layer.kernel, layer.bias).flatten(1)
    assert_same_with_gradients(layer(images.flatten(1).T).T, expected, [images, layer.kernel, layer.bias])
