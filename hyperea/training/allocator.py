"""Control over when the allocator returns freed memory to the operating system."""

import ctypes
import platform

import pyarrow as pa

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
RETAINED_BYTES = 2**30


def reuse_large_blocks() -> None:
    """Stop glibc from unmapping large tensors, whose page faults cost more than the arithmetic."""
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(M_MMAP_THRESHOLD, RETAINED_BYTES)
        mallopt(M_TRIM_THRESHOLD, RETAINED_BYTES)


def release_free_memory() -> None:
    """Release the memory that Arrow and glibc cache, which the next stage could not reuse."""
    pa.default_memory_pool().release_unused()
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
