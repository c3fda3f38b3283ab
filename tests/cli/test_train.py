import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import torch

from hyperea.results.vectors import Vectors
from tests.helpers import ROOT, copy_with_edit, write_file

SHORT_RUN_OPTIONS = (
    "--trainer.max_epochs",
    5,
    "--data.feature_dim",
    32,
    "--trainer.accelerator",
    "cpu",
    "--trainer.devices",
    1,
)
RUN = Path("lightning_logs/version_0")
BEST = RUN / "checkpoints/best.ckpt"


def run_subprocess(*arguments, cwd=None):
    result = subprocess.run(
        [sys.executable, "-m", "hyperea", *map(str, arguments)],
        capture_output=True,
        text=True,
        cwd=cwd,
        timeout=300,
    )
    assert result.returncode == 0, result.stderr
    return result.stdout


def read_metrics(run=RUN):
    return json.loads((run / "metrics.json").read_text())


def read_rows(path):
    return [line.split("\t") for line in Path(path).read_text().splitlines()]


@pytest.fixture(scope="module")
def demo_run(tmp_path_factory):
    directory = tmp_path_factory.mktemp("demo")
    assert "Run directory" in run_subprocess(
        "fit", "--config", ROOT / "configs/gea_h.yaml", "--trainer.devices", 1, cwd=directory
    )
    return directory / RUN


def test_demo_learns_and_writes_a_complete_run_directory(demo_run, run_cli):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    record = read_metrics(demo_run)
    run_cli("fit", "--config", "names")
    assert (
        record["test"]["hits@1"] > max(0.5, read_metrics()["test"]["hits@1"])
        and read_metrics()["test"]["hits@1"] < 0.7
    )
    assert "synthetic" in record["dataset"] and record["format_version"] == 1
    assert {"fingerprint", "fold", "pool", "seed", "versions", "device", "seconds"} < record.keys()
    assert sorted(path.name for path in (demo_run / "checkpoints").iterdir()) == ["best.ckpt", "last.ckpt"]
    scalars = EventAccumulator(str(demo_run)).Reload().Tags()["scalars"]
    assert {"train/loss", "train/curvature", "train/near_boundary", "valid/hits@1", "test/mrr"} < set(scalars)
    vectors = Vectors.load(demo_run)
    assert vectors.source.shape == (len(vectors.source_entities), 100) and vectors.space["curvature"] != 1


def test_checkpoint_reproduces_scores_and_flags_override_its_settings(demo_run, run_cli):
    def compute_scores(command, *options):
        return json.loads(run_cli(command, "--ckpt_path", demo_run / "checkpoints/best.ckpt", *options).out)

    record = read_metrics(demo_run)
    assert (compute_scores("test"), compute_scores("validate")) == (record["test"], record["valid"])
    assert compute_scores("test", "--trainer.pool", "all")["mean_rank"] > record["test"]["mean_rank"]
    assert compute_scores("test", "--trainer.csls", 10)["hits@1"] > record["test"]["hits@1"]
    assert not Path("lightning_logs").exists()


def test_two_processes_give_the_metrics_of_one(small_pair, run_cli):
    two_processes = ("--trainer.accelerator", "cpu", "--trainer.devices", 2)
    run_subprocess(
        "fit", "--config", "gea_h", "--data.dataset", small_pair, *SHORT_RUN_OPTIONS, *two_processes
    )
    assert [path.name for path in RUN.parent.iterdir()] == [RUN.name]
    assert read_metrics()["processes"] == 2 and read_metrics()["links"]["test"] % 2 == 1
    assert (
        json.loads(run_cli("test", "--ckpt_path", BEST, "--trainer.accelerator", "cpu").out)
        == read_metrics()["test"]
    )


@pytest.mark.parametrize("config", sorted(path.stem for path in (ROOT / "configs").glob("gea_h_*.yaml")))
def test_variants_train_and_their_saved_config_repeats_the_run(config, small_pair, run_cli):
    run_cli("fit", "--config", config, "--data.dataset", small_pair, *SHORT_RUN_OPTIONS)
    first = (RUN / "metrics.json").read_text()
    run_cli("fit", "--config", RUN / "config.yaml")
    assert (RUN / "metrics.json").read_text() == first
    assert read_metrics(RUN.with_name("version_1"))["test"] == read_metrics()["test"]


def test_user_files_predict_the_same_links_after_vectors_are_deleted(small_pair, run_cli):
    words = {
        word
        for side in "12"
        for row in read_rows(small_pair / f"attr_triples_{side}")
        for word in row[2].split()
    }
    torch.manual_seed(0)
    write_file(
        "words.vec",
        "".join(f"{word} {' '.join(map(str, torch.randn(32).tolist()))}\n" for word in sorted(words)),
    )
    files = {
        "source": "rel_triples_1",
        "target": "rel_triples_2",
        "source_attributes": "attr_triples_1",
        "target_attributes": "attr_triples_2",
        "links": "ent_links",
    }
    run_cli(
        "fit",
        "--config",
        "gea_h",
        *(f"--data.{key}={small_pair / name}" for key, name in files.items()),
        "--data.vectors",
        "words.vec",
        *SHORT_RUN_OPTIONS,
    )
    run_cli("predict", "--ckpt_path", BEST, "--output", "first.tsv", "--top_k", 3, "--threshold", 0)
    Path("words.vec").unlink()
    moved = shutil.move(RUN, "moved")
    run_cli(
        "predict",
        "--ckpt_path",
        f"{moved}/checkpoints/best.ckpt",
        "--output",
        "second.tsv",
        "--top_k",
        3,
        "--threshold",
        0,
    )
    header, *links = read_rows("first.tsv")
    assert read_rows("second.tsv") == [header, *links] and header[:3] == ["source", "target", "probability"]
    given = sorted(row[:2] for row in links if row[3] == "given")
    assert given == sorted(read_rows(small_pair / "ent_links")) and len(links) == 270 + 3 * 30
    assert sum(float(row[2]) > 0.5 for row in links) <= 270 + 1  # The other 30 sources are dangling.


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--model.dim", 7), "make it even"),
        (("--model.dimm", 8), "dimm"),
        (("--trainer.max_epoch", 8), "max_epoch"),
        (("--data.dataset", "absent"), "absent does not exist"),
        (("--data.dataset", "openea/EN_XX"), "catalog has no"),
        (("--data.fold", 9), "no fold 9"),
        (("--data.source_names", "none"), "needs names"),
        (("--trainer.devices", 0), "devices"),
        (("--config", "gea"), "no config gea"),
    ],
)
def test_invalid_option_prints_one_error_and_creates_no_directory(
    options, message, small_pair, run_failing_command
):
    assert message in run_failing_command(
        "fit", "--config", "gea_h", "--data.dataset", small_pair, *SHORT_RUN_OPTIONS, *options
    )
    assert not Path("lightning_logs").exists()


@pytest.mark.parametrize(
    ("name", "lines", "message"),
    [
        ("rel_triples_2", [], "rel_triples_2 is empty"),
        ("train_links", ["a\tb"], "train_links: no link joins"),
    ],
)
def test_error_names_the_invalid_file(name, lines, message, small_pair, run_failing_command):
    assert message in run_failing_command(
        "fit", "--config", "names", "--data.dataset", copy_with_edit(small_pair, "bad", lambda _: lines, name)
    )


def test_checkpoint_rejects_other_graphs_links_and_features(demo_run, small_pair, run_failing_command):
    test = ("test", "--ckpt_path", demo_run / "checkpoints/best.ckpt")
    assert "other graphs" in run_failing_command(*test, "--data.dataset", small_pair)
    assert "other links" in run_failing_command(*test, "--data.seed", 5)
    assert "other features" in run_failing_command(*test, "--data.features", "ngrams")
    assert "other settings" in run_failing_command(*test, "--model.dim", 50)
    assert "damaged" in run_failing_command(
        "test", "--ckpt_path", write_file("truncated.ckpt", test[2].read_bytes()[:5000])
    )


def test_a_checkpoint_cannot_import_code(demo_run, run_failing_command, monkeypatch):
    monkeypatch.syspath_prepend(write_file("planted.py", "open('ran', 'w')").parent.absolute())
    checkpoint = torch.load(demo_run / "checkpoints/best.ckpt")
    checkpoint["hyperea"]["model"] = "planted.Model"
    torch.save(checkpoint, "foreign.ckpt")
    assert "not allowed to import" in run_failing_command("test", "--ckpt_path", "foreign.ckpt")
    assert not Path("ran").exists()


def test_stored_run_of_format_1_loads(run_cli):
    stored = ROOT / "tests/stored/run_v1"
    scores = json.loads(run_cli("test", "--ckpt_path", stored / "checkpoints/best.ckpt").out)
    assert scores == pytest.approx(read_metrics(stored)["test"], rel=0.02)
    assert len(Vectors.load(stored).trained_links) == read_metrics(stored)["links"]["train"]


def test_help_imports_no_heavy_library():
    code = "import sys, hyperea.cli; assert not {'torch', 'numpy', 'pyarrow'} & sys.modules.keys()"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert "predict" in run_subprocess("--help")
