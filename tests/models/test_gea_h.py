import json
from pathlib import Path

import pytest
import torch
from lightning import seed_everything
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

from hyperea import InputError
from hyperea.models import GeaH
from hyperea.training import AlignmentData, AlignmentTrainer, load_run
from hyperea.utils.configs import find_config, read_yaml
from tests import reference
from tests.helpers import copy_with_edit, rotate_targets, shuffle_lines


def fit_model(dataset, epochs=12, resume=None, accelerator="cpu", **options):
    seed_everything(0, verbose=False)
    model = GeaH(dim=16, hidden_dims=[24], negatives=10, **options)
    trainer = AlignmentTrainer(
        max_epochs=epochs, check_val_every_n_epoch=4, accelerator=accelerator, devices=1
    )
    results = trainer.fit(model, AlignmentData(dataset, feature_dim=32), resume)
    last = torch.load(trainer.folder / "checkpoints/last.ckpt")["state_dict"]
    return model, results, last, trainer.folder / "checkpoints"


@pytest.mark.parametrize("output_norm", [0.5, None])
def test_loss_and_gradients_match_reference(output_norm, small_pair):
    model = fit_model(small_pair, output_norm=output_norm)[0].double()
    losses = model.compute_loss(model.embed(), mine=True), reference.compute_loss(model)
    assert_close(*losses)
    assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in losses))


def test_every_weight_gets_a_gradient_at_the_first_step(small_pair):
    model = GeaH(dim=16)
    model.attach(AlignmentData(small_pair, feature_dim=32).task)
    model.compute_loss(model.embed(), mine=True).backward()
    assert "mapping.angles.weight" in dict(model.named_parameters())
    assert [
        name for name, parameter in model.named_parameters() if not parameter.grad.abs().max() > 1e-7
    ] == []
    assert not (model.negative_targets.lists == model.links[:, 1:]).any()


def test_the_radius_does_not_depend_on_the_degree(small_pair):
    embeddings = fit_model(small_pair)[0].checked_embeddings()
    assert torch.cat([embeddings.source, embeddings.target]).norm(dim=1).std() < 1e-6


def test_gea_h_beats_its_name_features_on_real_data(real_data, run_cli):
    for config in ("names", "gea_h"):
        run_cli("fit", "--config", config, "--data.dataset", real_data / "EN_FR_15K_V1.zip")
    names, gea_h = (json.loads(path.read_text()) for path in sorted(Path().rglob("metrics.json")))
    assert gea_h["valid"]["hits@1"] > names["valid"]["hits@1"] + 0.005


@pytest.mark.parametrize(
    ("variant", "changes"),
    [
        ("euclidean", {"curvature", "learn_curvature"}),
        ("linear_t", {"mapping"}),
        ("unified_r", {"mapping"}),
        ("xavier_i", {"inputs", "lr", "input_lr", "weight_decay", "self_loops", "margin", "mine_every"}),
    ],
)
def test_the_papers_variants_differ_from_gea_h_paper_only_as_documented(variant, changes):
    paper, other = (
        GeaH(**read_yaml(find_config(f"gea_h_{name}"))["model"]["init_args"]).hparams
        for name in ("paper", variant)
    )
    assert {name for name in paper if paper[name] != other[name]} == changes


def test_changing_the_test_links_changes_no_weight(small_pair):
    model, results, last, _ = fit_model(small_pair)
    other, other_results, other_last, _ = fit_model(
        copy_with_edit(small_pair, "permuted", rotate_targets, "test_links")
    )
    assert_close((model.state_dict(), last), (other.state_dict(), other_last), atol=0, rtol=0)
    assert other_results["test"]["hits@1"] < 0.05 < results["test"]["hits@1"]


def test_line_order_and_a_cold_cache_change_no_result(small_pair, monkeypatch, tmp_path):
    _, results, last, _ = fit_model(small_pair)
    monkeypatch.setenv("HYPEREA_CACHE", str(tmp_path / "cold"))
    _, other_results, other_last, _ = fit_model(copy_with_edit(small_pair, "shuffled", shuffle_lines))
    assert_close(last, other_last, atol=0, rtol=0)
    assert results["test"] == other_results["test"]


def test_resumed_run_equals_uninterrupted_run(small_pair):
    _, uninterrupted, last, _ = fit_model(small_pair, 16)
    _, resumed, resumed_last, _ = fit_model(
        small_pair, 16, resume=str(fit_model(small_pair, 8)[3] / "last.ckpt")
    )
    assert_close(last, resumed_last, atol=0, rtol=0)
    assert (resumed["test"], resumed["best_epoch"]) == (uninterrupted["test"], uninterrupted["best_epoch"])


@pytest.mark.parametrize("epochs", [3, 7, 80])
def test_the_best_validation_is_kept_and_the_last_epoch_is_validated(epochs, small_pair):
    _, results, _, directory = fit_model(small_pair, epochs, lr=0.003)
    curve = EventAccumulator(str(directory.parent)).Reload().Scalars("valid/hits@1")
    assert results["valid"]["hits@1"] == pytest.approx(max(point.value for point in curve), abs=1e-5)
    assert results["best_epoch"] <= results["epochs"] == torch.load(directory / "last.ckpt")["epoch"] + 1


def test_checkpoints_reload_from_python(small_pair):
    model, results, _, directory = fit_model(small_pair)
    reloaded, data = load_run(directory / "best.ckpt")
    assert torch.equal(reloaded.embed().source, model.embed().source)
    trainer = AlignmentTrainer(accelerator="cpu")
    assert trainer.score("test", GeaH.load_from_checkpoint(directory / "best.ckpt"), data) == results["test"]


def test_divergence_stops_the_run(small_pair):
    with pytest.raises(InputError, match="diverged"):
        fit_model(small_pair, lr=1e30, curvature=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")
def test_weights_trained_on_a_gpu_score_the_same_on_a_cpu(small_pair):
    _, results, _, directory = fit_model(small_pair, accelerator="cuda")
    scores = AlignmentTrainer(accelerator="cpu").score("test", *load_run(directory / "best.ckpt"))
    assert scores == pytest.approx(results["test"], rel=0.02)
