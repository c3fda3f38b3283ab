"""Measure how GEA-H's mini-batch training scales over single-threaded CPU processes.

Run from the checkout: python -m benchmarks.processes DATASET
"""

import json
import os
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from lightning import Callback

ROOT = Path(__file__).parent.parent
LOOPBACK = "127.0.0.1"


class WorkCounter(Callback):
    """Writes this rank's training time and count of layer output rows to the working directory."""

    def on_train_start(self, trainer, model):
        self.start_time, self.row_count = time.perf_counter(), 0
        for layer in model.layers:
            layer.register_forward_hook(self._count_rows)

    def on_train_end(self, trainer, model):
        work = {"seconds": time.perf_counter() - self.start_time, "rows": self.row_count}
        Path(f"work{trainer.global_rank}.json").write_text(json.dumps(work))

    def _count_rows(self, layer, inputs, output):
        self.row_count += len(output)


def build_single_node_commands(process_count: int) -> list[list[str]]:
    return [[sys.executable, "-m", "hyperea", "fit", f"--trainer.devices={process_count}"]]


def build_two_node_commands() -> list[list[str]]:
    with socket.create_server((LOOPBACK, 0)) as server:
        rendezvous_options = [f"--master-addr={LOOPBACK}", f"--master-port={server.getsockname()[1]}"]
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nnodes=2", *rendezvous_options]
    fit = ["-m", "hyperea", "fit", "--trainer.num_nodes=2", "--trainer.devices=1"]
    return [[*torchrun, f"--node-rank={rank}", *fit] for rank in (0, 1)]


def run_training(commands: list[list[str]], *options: str) -> tuple[dict, list[dict]]:
    """Run `commands` concurrently with `options`. Return the metrics and the work of each process."""
    common = ["--config=gea_h_paper", "--model.mini_batches=true", "--trainer.accelerator=cpu", *options]
    common += ["--trainer.callbacks=benchmarks.processes.WorkCounter", "--trainer.enable_progress_bar=false"]
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(ROOT)}
    with tempfile.TemporaryDirectory() as directory:
        nodes = [
            subprocess.Popen([*command, *common], cwd=directory, env=environment, stdout=subprocess.DEVNULL)
            for command in commands
        ]
        try:
            assert not any(node.wait(900) for node in nodes)
        finally:
            for node in nodes:
                node.terminate()
        (run,) = Path(directory, "lightning_logs").iterdir()
        files = [run / "metrics.json", *sorted(Path(directory).glob("work*.json"))]
        metrics, *work = (json.loads(file.read_text()) for file in files)
    return metrics, work


def main(dataset: Path) -> None:
    topologies = {
        "one process": build_single_node_commands(1),
        "two processes": build_single_node_commands(2),
        "two nodes": build_two_node_commands(),
    }
    baseline = None
    for label, commands in topologies.items():
        metrics, work = run_training(
            commands, f"--data.dataset={dataset.absolute()}", "--trainer.max_epochs=60"
        )
        baseline = baseline or work[0]
        row_fractions = " and ".join(
            f"{process_work['rows'] / baseline['rows']:.2f}" for process_work in work
        )
        seconds = work[0]["seconds"]
        print(
            f"{label:<14} Hits@1 {metrics['test']['hits@1']:.4f}  rows {row_fractions}  "
            f"{seconds:.1f} s ({seconds / baseline['seconds']:.2f}x)",
            flush=True,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
