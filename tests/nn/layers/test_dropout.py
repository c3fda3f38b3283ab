import pytest
import torch

from hyperea.nn.layers.dropout import dropout


def test_dropout_zeroes_expected_fraction_and_preserves_the_mean(generator):
    ones = torch.ones(301, 333, requires_grad=True)
    dropped = dropout(ones, 0.3, generator)
    dropped.sum().backward()
    dropped = dropped.detach()
    assert torch.equal(ones.grad, dropped)
    assert (dropped == 0).float().mean() == pytest.approx(0.3, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
