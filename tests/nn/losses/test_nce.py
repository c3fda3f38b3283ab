import pytest
import torch
from torch.nn.functional import softplus

from hyperea.nn.losses.nce import NoiseContrastiveLoss
from tests.helpers import assert_same_with_gradients


def test_noise_favors_frequent_classes_and_the_loss_equals_its_formula(generator):
    counts = torch.randperm(60)
    contrast = NoiseContrastiveLoss(counts, 20)
    assert contrast.noise_probabilities.sum() == pytest.approx(20, abs=1e-3)
    assert torch.equal(contrast.noise_probabilities.argsort(), counts.argsort())
    states, outputs = (torch.randn(rows, 4, requires_grad=True) for rows in (5, 60))
    noise = torch.rand(60, generator=torch.Generator().manual_seed(0)) < contrast.noise_probabilities
    logits = states @ outputs.T + contrast.bias - contrast.noise_probabilities.log()
    expected = softplus(-logits.diagonal()).sum() + softplus(logits[:, noise]).sum()
    assert_same_with_gradients(
        contrast(states, outputs, torch.arange(5), generator), expected, [states, outputs]
    )
