"""A checkpoint restores its settings, and cannot select an import or an output path."""

import json
import sys
from pathlib import Path

import pytest
import torch

from hyperea import InputError
from hyperea.geometry import Cosine
from hyperea.models import AlignmentModel, GeaH
from hyperea.training import AlignmentData, AlignmentTrainer, load_run
from tests.helpers import ROOT, write_file

STORED = ROOT / "tests/stored/models_v1"
INJECTED_CLASS = {"class_path": "planted.Anything"}


class Scaled(AlignmentModel):
    """It omits `save_hyperparameters()`."""

    evidence = ("names",)

    def __init__(self, scale=1.0, activation=torch.tanh):
        super().__init__()
        self.scale, self.activation, self.automatic_optimization = scale, activation, False

    def build(self, task): ...

    def embed(self):
        return self.placed(self.activation(self.scale * self.task.features), Cosine())

    def training_step(self, batch): ...

    def configure_optimizers(self): ...


def fit_checkpoint(model, dataset):
    trainer = AlignmentTrainer(max_epochs=1, accelerator="cpu")
    trainer.fit(model, AlignmentData(dataset, feature_dim=8))
    return trainer.folder / "checkpoints/best.ckpt"


@pytest.fixture
def edit_checkpoint(monkeypatch):
    """Return a function that saves a copy of a stored checkpoint with one value replaced."""
    monkeypatch.syspath_prepend(write_file("planted.py", "class Anything: ...").parent.absolute())

    def save_edited(keys, value):
        checkpoint = parent = torch.load(STORED / "gea_h.ckpt")
        checkpoint["datamodule_hyper_parameters"]["dataset"] = str(STORED / "pair")
        for key in keys[:-1]:
            parent = parent[key]
        parent[keys[-1]] = parent[keys[-1]] | value if keys == ["datamodule_hyper_parameters"] else value
        torch.save(checkpoint, "edited.ckpt")
        return "edited.ckpt"

    yield save_edited
    assert "planted" not in sys.modules


@pytest.mark.parametrize(
    ("keys", "value"),
    [
        (["hyperea_protocol", "trainer", "callbacks"], [INJECTED_CLASS]),
        (["hyperea_protocol", "trainer", "strategy"], "planted.Anything"),
        (["hyperea_protocol", "trainer", "default_root_dir"], "elsewhere"),
        (["hyperea_protocol", "trainer", "pool"], INJECTED_CLASS),
        (["hyperea_protocol", "trainer"], "trainer.yaml"),
        (["hyperea_protocol", "output"], "notes.txt"),
        (["hyperea_protocol", "model"], INJECTED_CLASS),
        (["hyperea_protocol", "config"], "other.yaml"),
        (["hyper_parameters", "dim"], INJECTED_CLASS),
        (["datamodule_hyper_parameters", "class_path"], "planted.Anything"),
    ],
)
def test_a_checkpoint_cannot_choose_an_import_or_an_output(keys, value, edit_checkpoint, run_failing_command):
    write_file("notes.txt", "notes")
    assert "The checkpoint" in run_failing_command("predict", "--ckpt_path", edit_checkpoint(keys, value))
    assert Path("notes.txt").read_text() == "notes" and not Path("elsewhere").exists()


@pytest.mark.parametrize("key", ["_instantiator", "_class_path"])
def test_load_from_checkpoint_ignores_lightnings_import_keys(key, edit_checkpoint):
    model = GeaH.load_from_checkpoint(edit_checkpoint(["hyper_parameters", key], "planted.Anything"))
    assert model.hparams.output_norm is None


@pytest.mark.parametrize("features", ["sentence", "fasttext"])
def test_a_checkpoint_cannot_choose_a_pretrained_model(features, edit_checkpoint, run_failing_command):
    path = edit_checkpoint(["datamodule_hyper_parameters"], {"features": features, "vectors": "some/model"})
    assert "name it with --data.vectors" in run_failing_command("test", "--ckpt_path", path)


def test_arguments_are_restored_without_save_hyperparameters(small_pair):
    assert load_run(fit_checkpoint(Scaled(5.0), small_pair))[0].scale == 5.0


def test_an_argument_that_cannot_be_stored_must_be_passed_again(small_pair):
    path = fit_checkpoint(Scaled(scale=2.0, activation=torch.relu), small_pair)
    with pytest.raises(InputError, match="argument activation"):
        load_run(path)
    assert Scaled.load_from_checkpoint(path, activation=torch.relu).scale == 2.0
    assert "not recorded: model.activation" in (path.parent.parent / "config.yaml").read_text()


def test_a_run_config_of_format_1_repeats_its_run(run_cli):
    options = (
        "--data.dataset",
        STORED / "pair",
        "--trainer.default_root_dir",
        ".",
        "--trainer.accelerator=cpu",
    )
    run_cli("fit", "--config", STORED / "gea_h.config.yaml", *options)
    distances = json.loads((STORED / "expected.json").read_text())["gea_h"]["distances"]
    embeddings = load_run("lightning_logs/version_0/checkpoints/best.ckpt")[0].checked_embeddings()
    actual = embeddings.space.distance(embeddings.source[:4], embeddings.target[:4])
    assert actual.tolist() == pytest.approx(distances, rel=1e-3)


def test_the_config_that_names_a_class_does_not_replace_its_stored_arguments(
    small_pair, run_cli, monkeypatch
):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("hyperea.training.loading.find_model_class", lambda _: None)
    monkeypatch.setattr("hyperea.cli.train.find_model_class", lambda _: None)
    write_file("method.yaml", "model: {class_path: hyperea.models.GeaH, init_args: {dim: 4, margin: 1}}")
    run_cli(
        "fit",
        "--config=method.yaml",
        "--model.margin=0.5",
        "--data.dataset",
        small_pair,
        "--trainer.max_epochs=1",
    )
    run_cli(
        "fit",
        "--config=method.yaml",
        "--ckpt_path=lightning_logs/version_0/checkpoints/last.ckpt",
        "--trainer.max_epochs=2",
    )
    assert "margin: 0.5" in Path("lightning_logs/version_1/config.yaml").read_text()
