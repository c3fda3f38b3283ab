import subprocess
import sys
import time
from collections.abc import Callable


def measure_min_times(repeats: int, **jobs: Callable[[], object]) -> dict[str, float]:
    """Return each job's minimum seconds over `repeats` runs, interleaved so that load affects all jobs."""
    times = dict.fromkeys(jobs, float("inf"))
    for _ in range(repeats):
        for name, job in jobs.items():
            start = time.perf_counter()
            job()
            times[name] = min(times[name], time.perf_counter() - start)
    return times


def run_command(*arguments: object) -> tuple[float, float]:
    """Return the seconds and the peak GiB of the `hyperea` command with `arguments`."""
    start = time.perf_counter()
    gibibytes = _run_subprocess("-m", "hyperea", *map(str, arguments))[1]
    return time.perf_counter() - start, gibibytes


def run_python(imports: str, call: str) -> tuple[float, float]:
    """Return the seconds of `call` in a new process, after `imports`, and that process's peak GiB."""
    program = (
        f"{imports}\nimport time\nstart = time.perf_counter()\n{call}\nprint(time.perf_counter() - start)"
    )
    output_lines, gibibytes = _run_subprocess("-c", program)
    return float(output_lines[-1]), gibibytes


def _run_subprocess(*arguments: str) -> tuple[list[str], float]:
    # A child inherits its parent's peak memory, so a small intermediate process starts it.
    probe = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    result = subprocess.run(
        [sys.executable, "-c", probe, sys.executable, *arguments], capture_output=True, text=True
    )
    if result.returncode:
        raise RuntimeError(result.stderr)
    *output_lines, peak = result.stdout.splitlines()
    return output_lines, int(peak) / (2**30 if sys.platform == "darwin" else 2**20)
