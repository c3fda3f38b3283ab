"""The contract of every model. A model is tested through its config, and a missing config fails."""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import pytest
import torch
import yaml
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.testing import assert_close

import hyperea.models
from hyperea.models import AlignmentModel
from tests.helpers import ROOT, copy_with_edit, rotate_targets, write_file

CONFIGS = {
    path.stem: yaml.safe_load(path.read_text())["model"]["class_path"]
    for path in sorted((ROOT / "configs").glob("*.yaml"), reverse=True)
}
# The variants of one class are tested once, through the config with the shortest name.
MAIN_CONFIGS = sorted(
    {
        class_path: name for name, class_path in sorted(CONFIGS.items(), key=lambda item: -len(item[0]))
    }.values()
)
# Settings under which a model goes through all its phases, and learns, in a few epochs on a tiny pair.
SHORT_RUN_OPTIONS = {"dim": 32, "batch_size": 400, "round_epochs": 6, "self_train_every": 6}
MODEL_OPTIONS = {
    **{name: {"lr": 0.1} for name in ("attre", "bootea", "imuse", "iptranse", "jape", "mtranse")},
    "alinet": {"dims": [64, 48, 32], "lr": 0.005},
    "dual_amn": {"dim": 16, "supervised_epochs": 6},
    "gea_h_plus": {"steps": 1},
    "hyperka": {"lr": 0.01, "negatives": 10, "link_margin": 1, "triple_margin": 0.5},
    "lightea": {"dim": 256, "label_dim": 64},
    "rdgcn": {"negatives": 10},
    "rnm": {"negatives": 10, "slices": 2, "link_epochs": 6},
    "kdcoe": {"lr": 0.1, "text_steps": 2, "text_batch_size": 32},
    "multike": {"batch_size": 2000},
    "rsn4ea": {"lr": 0.02, "hops": 2, "batch_size": 1000},
}
every_model = pytest.mark.parametrize("config", MAIN_CONFIGS)


def build_arguments(config, dataset, epochs):
    parameters = inspect.signature(getattr(hyperea.models, CONFIGS[config].split(".")[-1])).parameters
    settings = {
        name: value for name, value in SHORT_RUN_OPTIONS.items() if name in parameters
    } | MODEL_OPTIONS.get(config, {})
    trainer = {
        "max_epochs": epochs,
        "min_epochs": 1,
        "check_val_every_n_epoch": 4,
        "patience": 100,
        "accelerator": "cpu",
        "devices": 1,
    }
    return [
        *("fit", "--config", config, "--data.dataset", dataset, "--data.feature_dim", 64),
        *(f"--model.{name}={value}" for name, value in settings.items()),
        *(f"--trainer.{name}={value}" for name, value in trainer.items()),
    ]


def read_run(version):
    directory = Path(f"lightning_logs/version_{version}")
    return json.loads((directory / "metrics.json").read_text()), torch.load(
        directory / "checkpoints/last.ckpt"
    )["state_dict"]


def test_every_model_has_a_config():
    def find_subclasses(base):
        return {subclass for child in base.__subclasses__() for subclass in {child} | find_subclasses(child)}

    for module in (ROOT / "hyperea/models").glob("*.py"):
        __import__(f"hyperea.models.{module.stem}".removesuffix(".__init__"))
    models = {
        model.__name__
        for model in find_subclasses(AlignmentModel)
        if model.__module__.startswith("hyperea.") and not inspect.isabstract(model)
    }
    assert models == {class_path.split(".")[-1] for class_path in CONFIGS.values()}


@every_model
def test_model_learns_reloads_and_predicts_with_unmatched_entities(config, small_pair, run_cli):
    run_cli(*build_arguments(config, small_pair, 80))
    scores, best = read_run(0)[0]["test"], "lightning_logs/version_0/checkpoints/best.ckpt"
    assert scores["hits@10"] > 0.2  # The random baseline is 0.05.
    assert json.loads(run_cli("test", "--ckpt_path", best, "--trainer.accelerator", "cpu").out) == scores
    run_cli("predict", "--ckpt_path", best, "--threshold", 0)
    assert len(Path("links.tsv").read_text().splitlines()) == 1 + 300


@every_model
def test_model_resumes_exactly_and_ignores_test_links(config, small_pair, run_cli):
    run_cli(*build_arguments(config, small_pair, 16))
    run_cli(*build_arguments(config, copy_with_edit(small_pair, "permuted", rotate_targets, "test_links"), 8))
    run_cli(
        *build_arguments(config, small_pair, 16),
        "--ckpt_path",
        "lightning_logs/version_1/checkpoints/last.ckpt",
    )
    (uninterrupted, weights), (resumed, resumed_weights) = read_run(0), read_run(2)
    assert_close(weights, resumed_weights, atol=0, rtol=0)
    assert uninterrupted["test"] == resumed["test"]


@pytest.fixture(scope="module")
def two_process_runs(small_pair, tmp_path_factory):
    """A directory with a run of each model."""
    directory = tmp_path_factory.mktemp("two_processes")
    commands = [
        [
            *map(str, build_arguments(config, small_pair, 8)),
            "--trainer.devices=2",
            f"--trainer.default_root_dir={config}",
        ]
        for config in MAIN_CONFIGS
    ]
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]
    script = Path(__file__).with_name("in_two_processes.py")
    process = subprocess.run(
        [*launcher, "--nproc-per-node=2", script, json.dumps(commands)],
        cwd=directory,
        capture_output=True,
        text=True,
        timeout=400,
    )
    assert process.returncode == 0, process.stderr
    return directory


@every_model
def test_model_runs_in_two_processes(config, small_pair, run_cli, two_process_runs):
    run_cli(*build_arguments(config, small_pair, 8))
    distributed = json.loads(
        (two_process_runs / config / "lightning_logs/version_0/metrics.json").read_text()
    )
    assert distributed["processes"] == 2
    assert distributed["test"]["mrr"] == pytest.approx(
        read_run(0)[0]["test"]["mrr"], abs=0.08
    )  # The random draws differ.
    (first, draw), (second, other_draw) = (
        torch.load(two_process_runs / config / f"rank{rank}.pt") for rank in (0, 1)
    )
    assert_close(first, second, atol=0, rtol=0)
    assert draw is None or draw != other_draw


@pytest.mark.parametrize("config", ["mtranse", "attre", "bootea", "multike"])
def test_summed_losses_keep_their_scale_in_two_processes(config, small_pair, run_cli, two_process_runs):
    run_cli(*build_arguments(config, small_pair, 8))
    single_process, distributed = (
        EventAccumulator(str(root / "lightning_logs/version_0")).Reload().Scalars("train/loss")[-1].value
        for root in (Path(), two_process_runs / config)
    )
    assert distributed == pytest.approx(single_process, rel=0.1)


@every_model
def test_missing_evidence_raises_input_error(config, run_failing_command):
    for side in "ab":
        write_file(f"{side}.csv", "id,size\n" + "".join(f"{index},{index**2}\n" for index in range(20)))
    write_file("links.csv", "".join(f"{index},{index}\n" for index in range(20)))
    message = run_failing_command(
        "fit", "--config", config, "--data.source=a.csv", "--data.target=b.csv", "--data.links=links.csv"
    )
    assert "needs names" in message or "relation triples" in message


@pytest.mark.parametrize("config", ["attre", "imuse", "multike"])
def test_attribute_methods_reject_a_graph_without_attributes(config, small_pair, run_failing_command):
    dataset = copy_with_edit(small_pair, "no_attributes", lambda _: [], "attr_triples_2")
    assert "attribute triples, and the target has none" in run_failing_command(
        *build_arguments(config, dataset, 8)
    )


def test_imuse_learns_without_seeds(small_pair, run_cli):
    run_cli(
        *build_arguments("imuse", copy_with_edit(small_pair, "permuted", rotate_targets, "train_links"), 40),
        "--model.use_seeds=false",
    )
    assert read_run(0)[0]["test"]["hits@1"] > 0.3


def test_optional_jape_attribute_loss_updates_entities(small_pair, run_cli):
    run_cli(*build_arguments("jape", small_pair, 8))
    run_cli(*build_arguments("jape", small_pair, 8), "--model.attribute_weight=0.001")
    (baseline, weights), (refined, refined_weights) = read_run(0), read_run(1)
    assert (baseline["evidence"], refined["evidence"]) == (["structure"], ["structure", "attributes"])
    assert not torch.allclose(weights["entities.weight"], refined_weights["entities.weight"])


@pytest.mark.parametrize(("option", "requirement"), [("hops=0", "positive"), ("dropout=1", "in [0, 1)")])
def test_out_of_range_error_names_option_and_value(option, requirement, run_failing_command):
    message = run_failing_command("fit", "--config", "rsn4ea", f"--model.{option}")
    name, value = option.split("=")
    assert f"{name} must be {requirement}, got {value}" in message


def test_gcn_align_warns_without_attributes(small_pair, run_cli):
    dataset = copy_with_edit(small_pair, "no_attributes", lambda _: [], "attr_triples_2")
    assert "only the structure" in run_cli(*build_arguments("gcn_align", dataset, 4)).err
    run_cli(*build_arguments("gcn_align", small_pair, 4))
    assert [read_run(version)[0]["evidence"] for version in (0, 1)] == [
        ["structure"],
        ["structure", "attributes"],
    ]


@pytest.mark.parametrize(
    ("config", "decoding", "switch"),
    [("lightea", "sinkhorn", "sinkhorn=false"), ("rnm", "neighbour matching", "matching_rounds=0")],
)
def test_decoder_is_reported_and_can_be_disabled(config, decoding, switch, small_pair, run_cli):
    run_cli(*build_arguments(config, small_pair, 2))
    baseline = run_cli(
        "test", "--ckpt_path", "lightning_logs/version_0/checkpoints/best.ckpt", f"--model.{switch}"
    )
    assert read_run(0)[0]["decoding"] == decoding
    assert json.loads(baseline.out)["hits@1"] < read_run(0)[0]["test"]["hits@1"]


def test_lightea_breaks_ties_randomly(run_cli):
    """Each linked hub has two indistinguishable leaves, so the expected Hits@1 is 0.5."""
    leaves = range(200)
    for side in "12":
        triples = "".join(f"{side}hub{leaf // 2}\thas\t{side}leaf{leaf}\n" for leaf in leaves)
        write_file(f"symmetric/rel_triples_{side}", triples)
    parts = {
        "train": [f"hub{hub}" for hub in range(100)],
        "valid": [f"leaf{leaf}" for leaf in leaves[:20]],
        "test": [f"leaf{leaf}" for leaf in leaves[20:]],
    }
    for part, names in parts.items():
        write_file(f"symmetric/721_5fold/1/{part}_links", "".join(f"1{name}\t2{name}\n" for name in names))
    write_file(
        "symmetric/ent_links", "".join(f"1{name}\t2{name}\n" for names in parts.values() for name in names)
    )
    run_cli(*build_arguments("lightea", "symmetric", 2))
    assert read_run(0)[0]["test"]["hits@1"] == pytest.approx(0.5, abs=0.1)


@pytest.mark.parametrize(("config", "epochs"), [("lightea", 3), ("dual_amn", 8)])
def test_self_training_does_not_depend_on_which_entities_are_tested(config, epochs, small_pair, run_cli):
    run_cli(*build_arguments(config, small_pair, epochs))
    run_cli(
        *build_arguments(
            config, copy_with_edit(small_pair, "fewer", lambda lines: lines[::2], "test_links"), epochs
        )
    )
    assert (read_run(0)[1]["link_store.added"] >= 0).any()
    assert_close(read_run(0)[1], read_run(1)[1], atol=0, rtol=0)
