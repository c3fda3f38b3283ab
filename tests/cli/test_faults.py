"""Runs that are killed, run out of disk space, or read corrupt files."""

import json
import resource
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

from hyperea.features.cache import load_or_compute
from hyperea.training.callbacks.checkpoints import AtomicCheckpointIO
from hyperea.utils.arrays import to_strings
from tests.helpers import ROOT


@pytest.fixture
def fit_arguments(small_pair):
    """The arguments of a run that stops early, after mining negatives several times."""
    options = {
        "data": {"dataset": small_pair, "feature_dim": 32},
        "model": {"dim": 16, "mine_every": 3, "mini_batches": "true", "batch_size": 20, "lr": 0.001},
        "trainer": {"check_val_every_n_epoch": 2, "patience": 3, "accelerator": "cpu", "devices": 1},
    }
    flags = [
        f"--{section}.{name}={value}" for section, values in options.items() for name, value in values.items()
    ]
    return ["fit", "--config", "gea_h_paper", *flags]


def read_outcome(directory):
    record = json.loads(max(Path(directory).glob("lightning_logs/*/metrics.json")).read_text())
    return {name: record[name] for name in ("test", "valid", "best_epoch", "epochs")}


def flip_bit(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    return path


@contextmanager
def limit_file_size(size):
    """Fail writes beyond `size` bytes, to simulate a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@pytest.mark.parametrize("limit", [300, 7])
def test_resuming_from_any_checkpoint_gives_the_same_result(limit, fit_arguments, run_cli, monkeypatch):
    states, save = [], AtomicCheckpointIO.save_checkpoint

    def save_and_copy(files, checkpoint, path, **options):
        save(files, checkpoint, path, **options)
        states.append(shutil.copytree(Path(path).parent, Path(f"state{len(states)}/checkpoints")))

    with monkeypatch.context() as patch:
        patch.setattr(AtomicCheckpointIO, "save_checkpoint", save_and_copy)
        run_cli(*fit_arguments, "--trainer.max_epochs", limit)
    assert read_outcome(".")["epochs"] < 300 and len(states) > 4
    for state in states[1:]:
        run_cli(
            "fit",
            "--ckpt_path",
            state / "last.ckpt",
            "--trainer.default_root_dir",
            state,
            *fit_arguments[-2:],
        )
        assert read_outcome(state) == read_outcome("."), state


def test_a_killed_process_resumes(fit_arguments, run_cli):
    last, stopping_option = Path("lightning_logs/version_0/checkpoints/last.ckpt"), "--trainer.patience=20"
    with subprocess.Popen(
        [sys.executable, "-m", "hyperea", *fit_arguments, stopping_option], stderr=subprocess.DEVNULL
    ) as run:
        while run.poll() is None and not last.exists():
            time.sleep(0.01)
        time.sleep(0.1)
        run.kill()
    run_cli("fit", "--ckpt_path", last, *fit_arguments[-2:])
    run_cli(*fit_arguments, stopping_option, "--trainer.default_root_dir", "uninterrupted")
    assert read_outcome(".") == read_outcome("uninterrupted")


def test_early_stopped_run_resumes_with_higher_stopping_limit(fit_arguments, run_cli):
    run_cli(*fit_arguments)
    stopped = read_outcome(".")["epochs"]
    run_cli("fit", "--ckpt_path", "lightning_logs/version_0/checkpoints/last.ckpt", "--trainer.patience", 5)
    assert read_outcome(".")["epochs"] >= stopped + 4


def test_a_stored_checkpoint_of_format_1_resumes(run_cli):
    stored = ROOT / "tests/stored/run_v1"
    epochs = json.loads((stored / "metrics.json").read_text())["epochs"] + 2
    run_cli("fit", "--ckpt_path", stored / "checkpoints/best.ckpt", "--trainer.max_epochs", epochs)
    assert read_outcome(".")["epochs"] == epochs


def test_full_disk_is_reported_and_preserves_existing_files(
    fit_arguments, small_pair, run_cli, run_failing_command
):
    run_cli(*fit_arguments)
    run_cli("align", "--dataset", small_pair)
    previous_contents = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    predict = "predict", "--ckpt_path", "lightning_logs/version_0/checkpoints/best.ckpt"
    for max_bytes, command in (
        (100_000, fit_arguments),
        (5_000, predict),
        (5_000, ("align", "--dataset", small_pair)),
    ):
        with limit_file_size(max_bytes):
            message = run_failing_command(*command)
        assert "Cannot write" in message and "too large" in message
    assert all(path.read_bytes() == content for path, content in previous_contents.items())
    assert not list(Path().rglob(".*"))  # Temporary files are hidden.


def test_flipped_bit_in_checkpoint_is_detected(fit_arguments, run_cli, run_failing_command):
    run_cli(*fit_arguments)
    best = flip_bit(Path("lightning_logs/version_0/checkpoints/best.ckpt"))
    assert "best.ckpt is damaged" in run_failing_command("test", "--ckpt_path", best)
    assert "best.ckpt is damaged" in run_failing_command("fit", "--ckpt_path", best.with_name("last.ckpt"))


def test_concurrent_cache_reads_are_intact_and_corrupt_entries_are_recomputed(monkeypatch, tmp_path, caplog):
    monkeypatch.setenv("HYPEREA_CACHE", str(tmp_path))
    vectors = np.random.default_rng(0).random((2000, 100))

    def is_intact(_=None):
        return np.array_equal(load_or_compute(to_strings(["a"]), (), vectors.copy), vectors)

    with ThreadPoolExecutor(8) as pool:
        assert all(pool.map(is_intact, range(32))) and not caplog.text
    (entry,) = (tmp_path / "features").iterdir()
    flip_bit(entry)
    assert is_intact() and is_intact() and caplog.text.count("damaged") == 1
