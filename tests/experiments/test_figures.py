from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from hyperea.experiments import Experiment, Grid, figures
from hyperea.experiments.summary import summarize_runs
from hyperea.experiments.tables import Table, to_arrow
from hyperea.results.vectors import Vectors
from hyperea.results.writers.tables import write_csv
from hyperea.training import AlignmentData
from tests.helpers import write_file

RUN = "lightning_logs/version_0"
EXPERIMENT = Experiment([Grid(["gea_h"], seeds=[0, 1], sweep={"model.dim": [128, 8, 32]}), Grid(["names"])])


def create_summary(**extra_fields):
    runs = EXPERIMENT.list_runs()
    common = {"evidence": ["names"], "decoding": "greedy", "pool": "test", "device": "cpu", **extra_fields}
    records = [
        {"test": scores, "valid": scores, "seconds": dim, "peak_memory_gib": 1, **common}
        for run in runs
        for dim in [run.settings.get("model.dim", 100)]
        for scores in [{"hits@1": dim / 200 + run.seed / 10}]
    ]
    return summarize_runs(runs, records)


def test_sweep_plots_sorted_means_and_a_horizontal_line_for_unswept_methods(run_cli):
    write_csv(to_arrow(create_summary()), Path("results.csv"))
    figure = figures.sweep(figures.read_summary("."))
    *_, swept, constant = figure.axes[0].lines
    np.testing.assert_allclose(swept.get_xydata(), [[8, 0.09], [32, 0.21], [128, 0.69]])
    assert list(constant.get_ydata()) == [0.5, 0.5]
    assert [text.get_text() for text in figure.legends[0].texts] == ["GEA-H", "Names alone"]
    run_cli("plot", "sweep", "results.csv")
    run_cli("plot", "cost", "results.csv", "--by", "model.dim", "-o", "cost.pdf")
    assert Path("sweep.png").read_bytes()[1:4] == b"PNG" and Path("cost.pdf").read_bytes()[1:4] == b"PDF"


def test_gpu_memory_is_reported_when_a_gpu_was_used():
    on_gpu = create_summary(peak_gpu_memory_gib=7)
    for summary, label, memory in ((create_summary(), "Peak memory", 1), (on_gpu, "Peak GPU memory", 7)):
        axes = figures.cost(summary).axes[1]
        assert axes.get_ylabel().startswith(label) and set(axes.lines[-1].get_ydata()) == {memory}
        assert f"{memory}.0 GiB" in Table.from_summary(summary, EXPERIMENT).to_markdown()


def test_a_two_dimensional_run_gives_a_disk_and_its_curvature(small_pair, run_cli):
    run_cli("fit", "--config=gea_h", "--data.dataset", small_pair, "--model.dim=2", "--trainer.max_epochs=12")
    vectors, links = Vectors.load(RUN), AlignmentData(small_pair).pair.links.test
    drawn = np.array(figures.disk([RUN], pairs=1000).axes[0].collections[0].get_segments())
    endpoints = np.stack([vectors.source[links[:, 0]], vectors.target[links[:, 1]]], 1)
    scaled = endpoints * vectors.space["curvature"] ** 0.5
    np.testing.assert_allclose(
        *(sorted(pairs.reshape(-1, 4).tolist()) for pairs in (drawn, scaled)), atol=1e-6
    )
    assert np.linalg.norm(drawn, axis=2).max() < 1
    curve = figures.curvature([RUN]).axes[0].lines[0].get_ydata()
    assert len(curve) == 12 and curve[0] == pytest.approx(1) != curve[-1]
    assert len(EventAccumulator(RUN).Reload().Images("valid/disk")) == 2
    for figure in ("disk", "curvature"):
        run_cli("plot", figure, RUN, "-o", f"{figure}.svg")
        assert "<svg" in Path(f"{figure}.svg").read_text()


def test_legend_labels_contain_the_options_that_differ(small_pair, run_cli):
    for dim in (2, 4):
        run_cli(
            "fit",
            "--config=gea_h",
            "--data.dataset",
            small_pair,
            f"--model.dim={dim}",
            "--trainer.max_epochs=3",
        )
    legend = figures.curvature([RUN, "lightning_logs/version_1"]).legends[0]
    assert [text.get_text().partition("seed 0, ")[2] for text in legend.texts] == ["dim=2", "dim=4"]


def test_invalid_plot_input_is_rejected_with_the_cause(small_pair, run_cli, run_failing_command):
    run_cli("fit", "--config=gea_h_euclidean", "--data.dataset", small_pair, "--trainer.max_epochs=2")
    write_csv(to_arrow(create_summary()), Path("results.csv"))
    assert "--model.dim 2" in run_failing_command("plot", "disk", RUN)
    assert "curvature that changes" in run_failing_command("plot", "curvature", RUN)
    assert "finished run" in run_failing_command("plot", "disk", ".")
    assert "model.dim" in run_failing_command("plot", "sweep", "results.csv", "--by", "model.lr")
    assert "hits@1" in run_failing_command("plot", "sweep", "results.csv", "--metric", "f1")
    assert "not a CSV file that" in run_failing_command(
        "plot", "sweep", write_file("other.csv", "a,b\n1,2\n")
    )
    assert ".png" in run_failing_command("plot", "sweep", "results.csv", "-o", "results.csv")
