import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest

from hyperea.experiments import Experiment, Grid, benchmark, load_experiments
from hyperea.experiments.run import Run
from hyperea.experiments.tables import Table
from hyperea.utils.configs import find_config, list_bundled_configs
from tests.helpers import ROOT, copy_with_edit, shuffle_lines, write_file

# Replaces `hyperea fit`, whose start-up would dominate the time of these tests.
FAKE_FIT_SCRIPT = """
import json, os, sys, time
directory, score, wait = sys.argv[1], float(sys.argv[2]), float(sys.argv[3])
start = time.time()
time.sleep(wait)
if score < 0:
    sys.exit("hyperea fit: error: The score is negative.")
os.mkdir(directory := f"{directory}/{os.getpid()}")
record = dict(test={"hits@1": score}, valid={"hits@1": 0}, evidence=["structure"], decoding="greedy")
record.update(pool="test", seconds=2, peak_memory_gib=1, device=os.environ.get("CUDA_VISIBLE_DEVICES", ""))
json.dump(record | {"span": [start, time.time()]}, open(f"{directory}/metrics.json", "w"))
"""


@pytest.fixture
def started_runs(monkeypatch):
    """The runs started so far. Each scores its `model.score`, plus a tenth of its seed."""
    started = []

    def build_command(run, directory):
        started.append(run)
        score, wait = run.settings.get("model.score", 0.5) + run.seed / 10, run.settings.get("model.wait", 0)
        return [sys.executable, "-c", FAKE_FIT_SCRIPT, directory, str(score), str(wait)]

    monkeypatch.setattr(Run, "build_command", build_command)
    monkeypatch.setattr("hyperea.experiments.runner.find_gpus", list)
    return started


def read_records(directory="out"):
    return [json.loads(path.read_text()) for path in sorted(Path(directory, "results").glob("*.json"))]


def test_records_match_direct_fit_and_align(small_pair, run_cli):
    sweeps = ("--sweep", "trainer.max_epochs=4", "--sweep", "align.use=names")
    run_cli(
        "benchmark",
        "--models=gea_h,align",
        "--datasets",
        small_pair,
        "--folds=2",
        "--seeds=3",
        *sweeps,
        "-o",
        "out",
    )
    aligned, fitted = read_records()
    options = ("--data.dataset", small_pair, "--data.fold=2", "--seed_everything=3", "--trainer.max_epochs=4")
    run_cli("fit", "--config=gea_h", *options)
    direct = json.loads(Path("lightning_logs/version_0/metrics.json").read_text())
    assert fitted["test"] == pytest.approx(direct["test"], abs=0.01)
    assert (fitted["fingerprint"], fitted["seed"], fitted["epochs"]) == (direct["fingerprint"], 3, 4)
    assert Path("out", fitted["run"]["folder"], "checkpoints/best.ckpt").exists()
    for metric, threshold in (("hits@1", 0), ("f1", 0.5)):
        run_cli(
            "align",
            "--dataset",
            small_pair,
            "--fold=2",
            "--seed=3",
            "--use=names",
            f"--threshold={threshold}",
        )
        scores = run_cli("evaluate", "links.tsv", "--gold", small_pair / "721_5fold/2/test_links", "--json")
        assert aligned["test"][metric] == pytest.approx(json.loads(scores.out)[metric], abs=1e-6)
    table = Path("out/results.md").read_text()
    assert "**Names; one-to-one; pool all**" in table and "**Structure, names; greedy; pool test**" in table


def test_tables_contain_mean_deviation_cost_and_published_value(started_runs, run_cli):
    write_file("EN_FR_15K_V1/rel_triples_1", "")
    output = run_cli(
        "benchmark", "--models=mtranse", "--datasets=EN_FR_15K_V1", "--seeds=0,1,2", "-o", "out"
    ).out
    assert "| MTransE | 0.600 ± 0.100 (0.247) | 3 | 2 s | 1.0 GiB |" in output
    assert output.strip() == Path("out/results.md").read_text().strip()
    assert (
        r"MTransE & 0.600 $\pm$ 0.100 (0.247) & 3 & 2 s & 1.0 GiB \\" in Path("out/results.tex").read_text()
    )
    row = pd.read_csv("out/results.csv").iloc[0]
    assert list(row[["hits@1", "hits@1_std", "published_hits@1", "runs"]]) == [0.6, 0.1, 0.247, 3]


def test_published_value_requires_matching_settings():
    grid = Grid(
        ["gea_h_paper"], ["openea/D_Y_15K_V1", "openea2/D_Y_15K_V1"], sweep={"model.negatives": [25, 30, 125]}
    )
    published = benchmark(grid, "out", run=False)["published_hits@1"].fillna(0)
    assert list(published) == [0.931, 0, 0, 0, 0.967, 0]


def test_a_sweep_can_be_shown_with_a_column_for_each_value(started_runs):
    grids = [Grid(["gea_h"], sweep={"model.score": [0.2, 0.4]}), Grid(["names"])]
    table = Table.from_sweep(benchmark(Experiment(grids), "out"), "model.score")
    assert table.header == ["Score", "0.2", "0.4"]
    assert list(table.groups.values()) == [[["GEA-H", "0.200", "0.400"]]]


def test_only_new_or_outdated_runs_are_executed(started_runs, small_pair):
    config = write_file("mine.yaml", "model: {class_path: a.B, init_args: {dim: 8}}")
    data = copy_with_edit(small_pair, "data", list)

    def run_benchmark(dataset=data, **options):
        started_runs.clear()
        assert benchmark(Grid([config, "names"], [dataset], **options), "out").runs.all()
        return [(run.method, run.seed) for run in started_runs]

    assert run_benchmark() == [("mine", 0), ("names", 0)]
    assert run_benchmark(seeds=[0, 1]) == [("mine", 1), ("names", 1)]
    assert run_benchmark(sweep={"model.dim": [8]}) == [("names", 0)]  # 8 is already in mine.yaml.
    write_file(config, "# Only a comment is new.\nmodel: {init_args: {dim: 8}, class_path: a.B}")
    assert run_benchmark() == []
    write_file(config, "model: {class_path: a.B, init_args: {dim: 9}}")
    assert list(benchmark(Grid([config, "names"], [data]), "out", run=False).runs) == [0, 1]
    assert run_benchmark() == [("mine", 0)]
    write_file("out/results/names-data-fold1-seed0.json", '{"cut')
    assert run_benchmark() == [("names", 0)]
    assert run_benchmark(shutil.copytree(data, "moved/data")) == []
    assert len(run_benchmark(copy_with_edit(small_pair, "edited/data", shuffle_lines, "train_links"))) == 2


def test_failed_run_does_not_stop_others_and_is_retried(started_runs, run_cli, capsys):
    for expected in (3, 4):
        with pytest.raises(SystemExit, match="Failed runs: 1"):
            run_cli("benchmark", "--models=names", "--sweep", "model.score=0.1,-1,0.3", "-o", "out")
        output = capsys.readouterr()
        assert "The score is negative." in output.err and "score=-1 | failed" in output.out
        assert (len(started_runs), len(read_records())) == (expected, 2)


def test_each_gpu_has_one_run_at_a_time(started_runs):
    benchmark(Grid(["names"], seeds=range(5), sweep={"model.wait": [0.1]}), "out", gpus=["3", "5"])
    for gpu in "35":
        spans = [record["span"] for record in read_records() if record["device"] == gpu]
        timestamps = [moment for span in sorted(spans) for moment in span]
        assert spans and timestamps == sorted(timestamps)


def test_interrupted_benchmark_resumes(run_cli):
    arguments = ["benchmark", "--models=align", "--seeds=0,1", "-o", "out"]
    process = subprocess.Popen([sys.executable, "-m", "hyperea", *arguments], start_new_session=True)
    while not Path("out/runs/align-demo-fold1-seed1/log.txt").exists() and process.poll() is None:
        time.sleep(0.01)
    time.sleep(0.05)
    process.send_signal(signal.SIGTERM)
    assert process.wait() == 130
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)
    [first] = read_records()
    assert "1 stored, 1 to execute" in run_cli(*arguments).err
    assert [record == first for record in read_records()] == [True, False]


def test_user_input_is_escaped_in_paths_and_tables(started_runs):
    name, values = "=a_b|<i>$x%", ["../up", "..\\up"]
    benchmark(Grid([write_file(f"{name}.yaml", "model: {}")], sweep={"model.path": values}), "out")
    assert len(read_records()) == 2
    assert f"'{name}" in Path("out/results.csv").read_text()
    assert r"=a_b\|\<i\>\$x%" in Path("out/results.md").read_text()
    assert r"=a\_b\textbar{}\textless{}i\textgreater{}\$x\%" in Path("out/results.tex").read_text()


def test_options_filter_an_experiment_and_find_local_data(started_runs, run_cli):
    write_file("copies/EN_DE_15K_V1.zip", "")
    options = ("--models=gea_h_paper,names", "--datasets=openea/EN_DE_15K_V1", "--data-folder=copies")
    run_cli("benchmark", "--config=negatives", *options, "-o", "out")
    assert [run.settings.get("model.negatives") for run in started_runs] == [25, 50, 75, 100, 125, 150, None]
    assert {run.dataset for run in started_runs} == {"copies/EN_DE_15K_V1.zip"}
    assert {"negatives.csv", "negatives-sweep.png"} < {path.name for path in Path("out").iterdir()}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "--models"),
        ("--models names,gae_h", "no config gae_h"),
        ("--models names --datasets demo,absent", "absent does not exist"),
        ("--models names --datasets a/set,b/set.zip", "same name"),
        ("--models names --datasets .", "inside the dataset"),
        ("--models names --sweep dim=8", "model.dim"),
        ("--models names --sweep data.fold=1,2", "separate options"),
        ("--models names --sweep model.dim", "one or more values"),
        ("--models names --folds one", "expected integers"),
        ("--models names --metrics hits@2", "hits@5"),
        ("--config gea_h", "variants"),
        ("--config variants --models rnm", "has no rnm"),
        (f"--config {ROOT}/configs/gea_h.yaml", "is not an experiment"),
    ],
)
def test_invalid_arguments_are_rejected_before_any_run(arguments, cause, started_runs, run_failing_command):
    assert cause in run_failing_command("benchmark", *arguments.split(), "-o", "out")
    assert not started_runs


@pytest.mark.parametrize("name", list_bundled_configs("experiments"))
def test_bundled_experiments_set_only_existing_model_options(name):
    import inspect

    import hyperea.models

    for run in (run for experiment in load_experiments(name) for run in experiment.list_runs()):
        if run.model != "align" and find_config(run.model):
            model = getattr(hyperea.models, run.config["model"]["class_path"].split(".")[-1])
            options = {key.removeprefix("model.") for key in run.settings if key.startswith("model.")}
            assert options <= inspect.signature(model).parameters.keys()


def test_stored_benchmark_directory_loads():
    shutil.copytree(ROOT / "tests/stored/benchmark_v1", "out")
    summary = benchmark(Experiment([Grid(["align"])]), "out")
    assert not Path("out/runs").exists()
    assert summary["hits@1"][0] == read_records()[0]["test"]["hits@1"]
