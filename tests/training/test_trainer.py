import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from lightning import Callback, seed_everything
from lightning.pytorch.accelerators import MPSAccelerator
from torch_geometric import EdgeIndex

from hyperea import InputError
from hyperea.models import AlignmentModel, GeaH, Names
from hyperea.nn.edges import Edges
from hyperea.training import AlignmentData, AlignmentTrainer
from tests.helpers import write_file


def create_trainer(**options):
    return AlignmentTrainer(max_epochs=5, check_val_every_n_epoch=2, accelerator="cpu", **options)


def test_a_second_fit_equals_that_of_a_new_trainer(small_pair):
    def fit_model(trainer, dim):
        seed_everything(0, verbose=False)
        record = trainer.fit(GeaH(dim=dim), AlignmentData(small_pair, feature_dim=16))
        return [record[name] for name in ("test", "valid", "epochs", "best_epoch")]

    fit_model(reused := create_trainer(), 4)
    assert fit_model(reused, 8) == fit_model(create_trainer(), 8)
    assert reused.global_step == 5 and reused.folder.name == "version_1"


def test_the_config_of_a_python_run_repeats_it(small_pair, run_cli):
    seed_everything(3, verbose=False)
    trainer = create_trainer(min_epochs=3, gradient_clip_val=1e-9)
    expected = trainer.fit(GeaH(dim=8), AlignmentData(small_pair, feature_dim=16))
    options = yaml.safe_load((trainer.folder / "config.yaml").read_text())["trainer"]
    assert (options["min_epochs"], options["gradient_clip_val"]) == (3, 1e-9)
    run_cli("fit", "--config", trainer.folder / "config.yaml")
    assert json.loads(Path("lightning_logs/version_1/metrics.json").read_text())["test"] == expected["test"]


@pytest.mark.parametrize("signal_number", [signal.SIGTERM, signal.SIGINT])
def test_a_signal_gives_its_exit_status_and_a_message(signal_number, small_pair, caplog):
    class SendSignal(Callback):
        def on_train_epoch_start(self, trainer, model):
            if trainer.current_epoch == 3:
                os.kill(os.getpid(), signal_number)

    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(SystemExit) as exit_info:
        create_trainer(callbacks=SendSignal()).fit(GeaH(dim=4), AlignmentData(small_pair, feature_dim=16))
    signal.signal(signal.SIGINT, previous_handler)
    assert exit_info.value.code == 128 + signal_number
    assert f"interrupted by {signal_number.name}" in caplog.text and "last.ckpt" in caplog.text


def test_a_model_must_declare_its_evidence(small_pair):
    class Undeclared(Names):
        evidence = AlignmentModel.evidence

    with pytest.raises(InputError, match="Undeclared must declare"):
        create_trainer().fit(Undeclared(), AlignmentData(small_pair, feature_dim=16))


def test_a_config_finds_a_module_beside_it(small_pair, run_cli, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write_file("methods/custom_method.py", "from hyperea.models import Names\nclass Custom(Names): ...\n")
    write_file("methods/custom.yaml", "model: {class_path: custom_method.Custom}\ntrainer: {max_epochs: 1}\n")
    assert "Test" in run_cli("fit", "--config", "methods/custom.yaml", "--data.dataset", small_pair).out


def test_the_default_accelerator_is_not_mps(monkeypatch):
    monkeypatch.setattr(MPSAccelerator, "is_available", staticmethod(lambda: True))
    assert AlignmentTrainer().strategy.root_device.type != "mps"


def test_the_edge_index_keeps_its_type_on_another_device_in_inference_mode(small_pair):
    model = GeaH(dim=4, mini_batches=True)
    model.attach(AlignmentData(small_pair, feature_dim=16).task)
    model.to("meta")
    with torch.inference_mode():
        edge_index = model.edge_index
    assert isinstance(edge_index, EdgeIndex) and edge_index.is_sorted_by_col and edge_index.is_meta


def test_unsorted_and_repeated_columns_become_a_valid_csr_pattern():
    torch.manual_seed(0)
    left, right, lists = torch.randn(20, 4), torch.randn(6, 4), torch.randint(6, (20, 9))
    edges = Edges.from_lists(lists, 6)
    row_starts, columns, _ = edges.csr_pattern
    torch.sparse_csr_tensor(row_starts, columns, torch.zeros(len(columns)), (20, 6), check_invariants=True)
    torch.testing.assert_close(edges.dot(left, right).view(20, 9), (left @ right.T).gather(1, lists))


def test_geoopt_and_pyg_work_when_imported_after_hyperea():
    code = (
        "import hyperea, geoopt, os, torch; from torch_geometric.nn import GraphConv; "
        "assert GraphConv(2, 3)(torch.ones(2, 2), torch.tensor([[0], [1]])).shape == (2, 3); "
        "assert os.environ['OMP_WAIT_POLICY'] == 'PASSIVE'"
    )
    environment = {name: value for name, value in os.environ.items() if name != "OMP_WAIT_POLICY"}
    subprocess.run([sys.executable, "-c", code], check=True, env=environment)


def test_a_resumed_run_is_written_beside_the_first(small_pair, run_cli):
    run_cli("fit", "--config=names", "--data.dataset", small_pair, "--trainer.default_root_dir=runs")
    run_cli("fit", "--ckpt_path", "runs/lightning_logs/version_0/checkpoints/last.ckpt")
    assert Path("runs/lightning_logs/version_1/metrics.json").exists() and not Path("lightning_logs").exists()
