"""Parallel execution of independent jobs."""

import operator
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor

MAX_THREADS = 8
MAX_PARTITIONS = 64


def create_executor() -> Executor:
    """Return a thread pool. Threads suffice, since NumPy, SciPy and Arrow release the interpreter lock."""
    return ThreadPoolExecutor(min(os.process_cpu_count() or 1, MAX_THREADS))


def run_jobs[Result](executor: Executor, jobs: Iterable[Callable[[], Result]]) -> Iterator[Result]:
    """Yield the results of `jobs` in order. A job must not itself wait for `executor`."""
    return executor.map(operator.call, jobs)


def partition_range(count: int, min_size: int) -> list[slice]:
    """Return at least one slice that together cover `range(count)`, whatever the number of workers."""
    partition_count = min(max(count // min_size, 1), MAX_PARTITIONS)
    bounds = [count * index // partition_count for index in range(partition_count + 1)]
    return list(map(slice, bounds[:-1], bounds[1:], strict=True))
