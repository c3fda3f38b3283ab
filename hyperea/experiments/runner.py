"""Executes each run in a subprocess, which isolates its peak memory and its failures."""

import logging
import os
import subprocess
import sys
import time
from collections import deque
from collections.abc import Sequence

from hyperea.experiments.run import ALIGN, Run
from hyperea.experiments.store import RecordStore
from hyperea.utils.errors import InputError

logger = logging.getLogger("hyperea")

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
POLL_SECONDS = 0.05


def execute_runs(runs: Sequence[Run], store: RecordStore, gpus: Sequence[str] | None = None) -> set[str]:
    """Execute the `runs` that `store` lacks, one per GPU at a time. Return the names of failed runs."""
    for run in runs:
        store.get_data_digest(run)  # Validates every dataset before the first run starts.
        if any(key in (run.config.get("data") or {}) for key in ("source", "target", "links")):
            raise InputError(
                f"{run.model} sets data.source, data.target or data.links. A benchmark takes only datasets."
            )
    distinct = {run.name: run for run in runs}
    pending = deque(run for run in distinct.values() if store.load_record(run) is None)
    total, failed = len(pending), set()
    logger.info(f"Runs: {len(distinct) - total} stored, {total} to execute.")
    if gpus is None:
        gpus = find_gpus() if any(run.model != ALIGN for run in pending) else []
    free_gpus: list[str | None] = [*gpus] or [None]
    active: list[_RunProcess] = []
    try:
        while pending or active:
            while pending and free_gpus:
                logger.info(f"[{total - len(pending) + 1}/{total}] {pending[0].name}")
                active.append(_RunProcess(pending.popleft(), store, free_gpus.pop(0)))
            time.sleep(POLL_SECONDS)
            for job in [job for job in active if job.process.poll() is not None]:
                active.remove(job)
                free_gpus.append(job.gpu)
                if not job.collect_result():
                    failed.add(job.run.name)
    finally:
        for job in active:
            job.process.kill()
            job.process.wait()
    return failed


def find_gpus() -> list[str]:
    # A subprocess imports torch, so that this process stays small and has no CUDA context.
    probe = [sys.executable, "-c", "import torch; print(torch.cuda.device_count())"]
    count = int(subprocess.check_output(probe).split()[-1])
    return os.environ.get(VISIBLE_GPUS, ",".join(map(str, range(count)))).split(",")[:count]


class _RunProcess:
    def __init__(self, run: Run, store: RecordStore, gpu: str | None) -> None:
        self.run, self.store, self.gpu = run, store, gpu
        self.directory = store.get_work_directory(run)
        self.log_path = self.directory / "log.txt"
        self.previous_metrics = set(self.directory.rglob("metrics.json"))
        try:
            self.directory.mkdir(parents=True, exist_ok=True)
            with self.log_path.open("wb") as log:
                self.process = subprocess.Popen(
                    run.build_command(self.directory),
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=os.environ | ({} if gpu is None else {VISIBLE_GPUS: gpu}),
                )
        except OSError as error:
            raise InputError(f"Cannot start a run in {self.directory}: {error.strerror}.") from error

    def collect_result(self) -> bool:
        """Store the run's record and return True, or log the cause of its failure and return False."""
        written = set(self.directory.rglob("metrics.json")) - self.previous_metrics
        if self.process.returncode or not written:
            text = self.log_path.read_text(errors="replace").strip()
            cause = text.partition(": error: ")[2] or text.rpartition("\n")[2]
            logger.error(f"{self.run.name} failed ({self.process.returncode}): {cause}\nSee {self.log_path}")
            return False
        record = self.store.save_record(self.run, written.pop().parent)
        logger.info(f"{self.run.name}: Hits@1 {record['test']['hits@1']:.4f} in {record['seconds']:.0f} s")
        return True
