"""Dense layers that match the baselines' original TensorFlow implementations."""

import torch
from torch import Tensor, nn

from hyperea.geometry.products import linear

NEGATIVE_SLOPE = 0.2


def create_glorot_parameter(*shape: int) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape)))


def create_glorot_linear(in_features: int, out_features: int, *, bias: bool = True) -> nn.Linear:
    layer = _Linear(in_features, out_features, bias)
    nn.init.xavier_uniform_(layer.weight)
    if bias:
        nn.init.zeros_(layer.bias)
    return layer


class _Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)


class Affine(nn.Module):
    """A gain and an offset for each column: batch normalization fixed in inference mode."""

    def __init__(self, dim: int) -> None:
        super().__init__()
        self.gain, self.offset = nn.Parameter(torch.ones(dim)), nn.Parameter(torch.zeros(dim))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.offset, x, self.gain)
