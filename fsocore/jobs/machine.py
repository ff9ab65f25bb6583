"""This machine: what a run was made on, and compiling a loop for its cores."""

import ctypes
import os
import platform
import subprocess
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

# The workers and the dashboard share a GPU, so none may claim all of its memory.
KERAS_SETTINGS = {
    "TF_FORCE_GPU_ALLOW_GROWTH": "true",
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    "TF_CPP_MIN_LOG_LEVEL": "3",
}


MANY_ROWS = 200_000


def calm_threads() -> None:
    """LightGBM's threads spin while they wait, which on a busy machine makes a fit of seconds take minutes."""
    os.environ.setdefault("OMP_WAIT_POLICY", "passive")


def share_one_allocator() -> None:
    """With an allocator of its own, Arrow could not reuse what NumPy has freed, and would touch far more memory."""
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")


@cache
def gpu_name() -> str | None:
    """Asked of NVIDIA's driver, which answers far sooner than TensorFlow loads."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        return None
    with suppress(OSError, subprocess.SubprocessError, IndexError):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        return subprocess.run(query, capture_output=True, text=True, timeout=5, check=True).stdout.splitlines()[0]
    return None


@cache
def hardware() -> str:
    from joblib import cpu_count

    processor = platform.processor() or platform.machine()
    with suppress(OSError, IndexError):
        processor = Path("/proc/cpuinfo").read_text().split("model name")[1].splitlines()[0].strip("\t: ")
    return f"{cpu_count()} cores of {processor}, {gpu_name() or 'no GPU'}"


def library_versions(*names: str) -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in names:
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compiled by Numba, for threads to share. All that it calls must be in its own file, or the cache goes stale."""
    import numba

    try:
        compiled: Callable[..., Any] = numba.njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # Numba found no writable folder for its cache.
        compiled = numba.njit(nogil=True, **options)(function)
    return compiled


def give_memory_back(rows: int | None = None) -> None:
    """Arrow and the C library both keep what has been freed, for later use, until they are asked for it.

    After work on only a few `rows`, asking is not worth its time.
    """
    if rows is not None and rows < MANY_ROWS:
        return
    import pyarrow as pa

    pa.default_memory_pool().release_unused()
    with suppress(OSError, AttributeError, TypeError):  # Only glibc has this, and needs it.
        ctypes.CDLL(None).malloc_trim(0)
