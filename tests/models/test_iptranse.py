import torch

from hyperea.models.iptranse import _find_shortcut_paths


def test_paths_need_a_shortcut():
    triples = torch.tensor([[0, 7, 1], [0, 7, 3], [1, 8, 2], [0, 9, 2], [2, 8, 4]])
    assert _find_shortcut_paths(triples).tolist() == [[7, 8, 9, 2]]
