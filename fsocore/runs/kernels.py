"""Compiling a loop with Numba, for threads to share."""

import zlib
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import numba


def kernel(function: Callable[..., Any], *uses: ModuleType, **options: Any) -> Callable[..., Any]:
    """`uses` are the modules that it calls into: by itself, Numba's cache would miss a change to them."""
    for module in uses:
        function.__qualname__ += f"_{zlib.crc32(Path(str(module.__file__)).read_bytes()):x}"
    try:
        compiled: Callable[..., Any] = numba.njit(nogil=True, cache=True, **options)(function)
    except RuntimeError:  # Numba found no writable folder for its cache.
        compiled = numba.njit(nogil=True, **options)(function)
    return compiled
