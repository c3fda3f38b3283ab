import torch

from hyperea.models.migrations import migrate_checkpoint
from tests.helpers import ROOT


def test_subclass_keys_are_migrated_and_its_additional_keys_are_preserved():
    checkpoint = torch.load(ROOT / "tests/stored/models_v1/gea_h.ckpt")
    checkpoint["hyperea"]["model"] = "user_module.Subclass"
    checkpoint["state_dict"] |= {"wrong_targets_weight": 1, "layers.0.own_score.bias": 2}
    migrate_checkpoint(checkpoint)
    state = checkpoint["state_dict"]
    assert {"negative_targets.lists", "wrong_targets_weight", "layers.0.self_score.bias"} <= state.keys()
    assert "wrong_targets.lists" not in state
    assert checkpoint["hyper_parameters"]["output_norm"] is None


def test_keys_of_an_unrelated_model_are_not_renamed():
    state = dict.fromkeys(["known.added", "rivals.lists", "labelled", "seed"])
    checkpoint = {"hyperea": {"format_version": 1}, "hyper_parameters": {}, "state_dict": dict(state)}
    migrate_checkpoint(checkpoint)
    assert checkpoint["state_dict"] == state
