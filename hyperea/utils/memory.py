"""Memory usage of this process."""

import re
import sys
from pathlib import Path
lazy import resource


def get_peak_memory_gib() -> float | None:
    """Return the peak resident set size in GiB, or None on platforms other than Linux and macOS."""
    if sys.platform == "linux":  # There, getrusage starts from the peak of the parent process.
        return round(int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**20, 2)
    if sys.platform == "darwin":
        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**30, 2)
    return None
