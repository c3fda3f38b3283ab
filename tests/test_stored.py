"""Files that release 0.2.0 wrote, on Python 3.11. The directory `stored` holds them unchanged."""

import json
from pathlib import Path

import pytest

from hyperea.training import load_run
from tests.helpers import ROOT

MODELS = ROOT / "tests/stored/models_v1"
EXPECTED = json.loads((MODELS / "expected.json").read_text())


@pytest.mark.parametrize("config", EXPECTED)
def test_a_stored_checkpoint_gives_its_embeddings_and_scores(config, run_cli):
    checkpoint, dataset = MODELS / f"{config}.ckpt", MODELS / "pair"
    embeddings = load_run(checkpoint, dataset=dataset)[0].checked_embeddings()
    distances = embeddings.space.distance(embeddings.source[:4], embeddings.target[:4])
    assert distances.tolist() == pytest.approx(EXPECTED[config]["distances"], rel=1e-3, abs=1e-5)
    scores = json.loads(run_cli("test", "--ckpt_path", checkpoint, "--data.dataset", dataset).out)
    # Rounding on another processor can swap two nearly tied ranks.
    assert scores["mean_rank"] == pytest.approx(EXPECTED[config]["test"]["mean_rank"], abs=0.1)


@pytest.mark.parametrize("config", EXPECTED)
def test_a_stored_checkpoint_resumes(config, run_cli):
    options = "--data.dataset", MODELS / "pair", "--trainer.max_epochs", 5, "--trainer.accelerator", "cpu"
    run_cli("fit", "--ckpt_path", MODELS / f"{config}.ckpt", *options)
    assert json.loads(Path("lightning_logs/version_0/metrics.json").read_text())["epochs"] == 5


@pytest.mark.parametrize(
    ("name", "pair_options", "align_options"),
    [
        ("seeded", "--entities 300 --overlap 0.8 --seed 11", ""),
        ("unseeded", "--entities 400 --overlap 0.5 --seed 12", "--no-seeds"),
        ("structure", "--entities 1000 --overlap 0.9 --seed 13", "--use structure --train-share 0.4"),
        ("duplicates", "--entities 300 --overlap 0.7 --seed 14", "--duplicates both"),
    ],
)
def test_align_writes_the_stored_links(name, pair_options, align_options, run_cli):
    def read_pairs(path):
        return {tuple(line.split("\t")[:2]) for line in Path(path).read_text().splitlines()}

    run_cli("generate", "pair", *pair_options.split())
    run_cli("align", "--dataset", "pair", *align_options.split())
    expected = read_pairs(ROOT / f"tests/stored/generated_links/{name}.tsv")
    # Rounding on another processor can move a link across the threshold.
    assert len(read_pairs("links.tsv") ^ expected) <= 0.02 * len(expected)
