import json
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from benchmarks import processes
from hyperea.models import GeaH, gea_h
from hyperea.training import AlignmentData
from tests.models.test_gea_h import fit_model


def build_model(dataset, **options):
    torch.manual_seed(0)
    model = GeaH(dim=16, hidden_dims=[24], **options)
    model.attach(AlignmentData(dataset, feature_dim=32).task)
    return model


@pytest.mark.parametrize("self_loops", [True, False])
def test_blockwise_encoding_equals_full_graph_encoding(self_loops, small_pair, monkeypatch):
    monkeypatch.setattr("hyperea.nn.layers.stack.NODES_PER_BLOCK", 7)
    full_batch, blockwise = (
        build_model(small_pair, mini_batches=flag, self_loops=self_loops).embed() for flag in (False, True)
    )
    assert_close((full_batch.source, full_batch.target), (blockwise.source, blockwise.target))


def test_exhaustive_batch_matches_full_loss_and_gradient(small_pair):
    model = build_model(small_pair, negatives=1, batch_neighbours=1000).double()
    full_batch = model.compute_loss(model.embed(), mine=True)
    batch, _ = model.compute_batch_loss(torch.arange(len(model.links)), torch.Generator())
    assert_close(batch, full_batch)
    assert_close(*(torch.autograd.grad(loss, list(model.parameters())) for loss in (batch, full_batch)))


def test_the_order_of_the_batches_follows_the_seed(small_pair):
    def get_first_batch(seed):
        model, batches = build_model(small_pair, mini_batches=True, batch_size=8), []
        model.seed, compute_loss = seed, model.compute_batch_loss
        model.compute_batch_loss = lambda rows, generator: (
            batches.append(rows) or compute_loss(rows, generator)
        )
        model._run_batch_step()
        return batches[0].tolist()

    assert get_first_batch(1) == get_first_batch(1) != get_first_batch(2)


def test_large_graphs_use_mini_batches_with_equal_mrr(small_pair, monkeypatch):
    full_batch = fit_model(small_pair, 60)
    monkeypatch.setattr(gea_h, "MAX_FULL_BATCH_NODES", 599)
    batched = fit_model(small_pair, 60, batch_size=32)
    assert batched[0].uses_mini_batches and not full_batch[0].uses_mini_batches
    assert batched[1]["test"]["mrr"] == pytest.approx(full_batch[1]["test"]["mrr"], abs=0.03)


def test_two_nodes_each_do_about_half_of_the_work_and_score_as_one_process(run_cli):
    options = "--model.batch_size=16", "--trainer.max_epochs=20", "--data.feature_dim=64"
    distributed, work = processes.run_training(processes.build_two_node_commands(), *options)
    single_process_options = (
        "--trainer.accelerator=cpu",
        "--trainer.callbacks=benchmarks.processes.WorkCounter",
    )
    run_cli("fit", "--config=gea_h_paper", "--model.mini_batches=true", *single_process_options, *options)
    metrics, full_batch = (
        json.loads(Path(name).read_text()) for name in ("lightning_logs/version_0/metrics.json", "work0.json")
    )
    assert distributed["processes"] == 2 and work[0]["rows"] != work[1]["rows"]
    assert [process_work["rows"] / full_batch["rows"] for process_work in work] == pytest.approx(
        [0.55, 0.55], abs=0.07
    )
    assert distributed["test"]["mrr"] == pytest.approx(metrics["test"]["mrr"], abs=0.02)
