"""MultiKE's convolution over an attribute and its value."""

import torch
from torch import Tensor, nn

from hyperea.nn.adjacency import Adjacency
from hyperea.nn.layers.dense import Affine, create_glorot_linear, create_glorot_parameter

FILTERS, HEIGHT, WINDOW = 2, 2, 4


class AttributeEncoder(nn.Module):
    """Two convolutions on the 2 × dim stack of attribute and value vectors, then a dense layer.

    As benchmarked, the whole batch of outputs is normalized as one matrix.
    """

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.affine = Affine(dim)
        self.first, self.second = Convolution(1, dim), Convolution(FILTERS, dim)
        self.dense = create_glorot_linear(FILTERS * HEIGHT * dim, dim)

    def forward(self, attributes: Tensor, values: Tensor) -> Tensor:
        pixels = self.affine(torch.stack([attributes, values], 1)).flatten(1).T
        feature_maps = self.second(self.first(pixels).tanh_()).tanh_().unflatten(0, (FILTERS * HEIGHT, -1))
        feature_maps = (
            feature_maps * (feature_maps * feature_maps).sum(1, keepdim=True).clamp_min(1e-12).rsqrt()
        )
        codes = self.dense(feature_maps.flatten(0, 1).T).tanh()
        return codes / codes.norm().clamp_min(1e-6)


class Convolution(nn.Module):
    """2 × 4 filters with same padding, as a sparse product. `conv2d` is far slower on so few channels."""

    taps: Tensor

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.kernel, self.bias = (
            create_glorot_parameter(FILTERS, channels, HEIGHT, WINDOW),
            nn.Parameter(torch.zeros(FILTERS)),
        )
        sizes = FILTERS, HEIGHT, width, channels, HEIGHT, WINDOW
        out, row, column, channel, kernel_row, kernel_column = torch.cartesian_prod(
            *map(torch.arange, sizes)
        ).T
        input_row, input_column = row + kernel_row, column + kernel_column - 1
        is_inside = (input_row < HEIGHT) & (input_column >= 0) & (input_column < width)
        receivers, senders, taps = torch.stack(
            [
                (out * HEIGHT + row) * width + column,
                (channel * HEIGHT + input_row) * width + input_column,
                ((out * channels + channel) * HEIGHT + kernel_row) * WINDOW + kernel_column,
            ]
        )[:, is_inside]
        self.matrix = Adjacency(receivers, senders, (FILTERS * HEIGHT * width, channels * HEIGHT * width))
        self.register_buffer("taps", taps, persistent=False)

    def forward(self, pixels: Tensor) -> Tensor:
        """Map `pixels` [channels · 2 · width, images] to [filters · 2 · width, images]."""
        convolved = self.matrix(pixels.contiguous(), self.kernel.flatten().index_select(0, self.taps))
        return convolved + self.bias.repeat_interleave(len(convolved) // FILTERS)[:, None]
