"""Random numbers and elementary functions in plain 32-bit arithmetic, which vectorises and also compiles for CUDA.

Each photon gets a stream of its own from its number, so no result depends on who computes it, or when.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

f32, i32, u32, u64 = np.float32, np.int32, np.uint32, np.uint64
OPTIONS: dict[str, Any] = {"error_model": "numpy", "fastmath": {"contract", "nsz"}}
_GOLDEN = 0x9E3779B97F4A7C15


def portable(function: Function) -> Function:
    """Compiled into whichever kernel calls it, on a CPU or a GPU."""
    register_jitable(forceinline=True, **OPTIONS)(function)
    return function


def key_from(seed: int, use: int, first_photon: int) -> np.uint64:
    """The key of one use of random numbers, for a bank that starts at this photon of the whole run."""
    key = int(np.random.SeedSequence([seed, use]).generate_state(1, u64)[0])
    return u64((key + first_photon * _GOLDEN) % 2**64)


@portable
def stream(key: Any, slot: Any) -> tuple[Any, Any]:
    """A photon's first state: its own output of SplitMix64 (Steele et al. 2014)."""
    word = u64(key) + u64(slot) * u64(_GOLDEN)
    word = (word ^ (word >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> u64(27))) * u64(0x94D049BB133111EB)
    word ^= word >> u64(31)
    return u32(word >> u64(32)), u32((word & u64(0xFFFFFFFF)) | u64(1))


@portable
def advanced(first: Any, second: Any) -> tuple[Any, Any]:
    """The next state of xoroshiro64* (Blackman and Vigna 2021)."""
    second = u32(second ^ first)
    rotated = u32(u32(first << u32(26)) | u32(first >> u32(6)))
    return u32(rotated ^ second ^ u32(second << u32(9))), u32(u32(second << u32(13)) | u32(second >> u32(19)))


@portable
def bits(first: Any) -> Any:
    return u32(first * u32(0x9E3779BB))


@portable
def uniform(first: Any) -> Any:
    """A state's number, strictly between 0 and 1."""
    return f32(i32(u32(bits(first) >> u32(8)) | u32(1))) * f32(2.0**-24)


@portable
def exponential(first: Any) -> Any:
    """-ln(uniform), to float32's precision. A call to the C library would stop the loop from vectorising."""
    word = f32(uniform(first)).view(np.int32)
    exponent = i32(i32(word - i32(0x3F3504F3)) >> i32(23))
    mantissa = i32(word - i32(exponent << i32(23))).view(np.float32)
    ratio = (mantissa - f32(1)) / (mantissa + f32(1))
    square = ratio * ratio
    series = f32(2) + square * (f32(2 / 3) + square * (f32(2 / 5) + square * f32(2 / 7)))
    return f32(exponent) * f32(-0.6931471805599453) - ratio * series


@portable
def on_circle(first: Any) -> tuple[Any, Any]:
    """The cosine and sine of a uniform angle, from Taylor's series at a quarter of it."""
    quarter = (uniform(first) - f32(0.5)) * f32(1.5707963267948966)
    square = quarter * quarter
    sine = quarter * (f32(1) + square * (f32(-1 / 6) + square * (f32(1 / 120) + square * f32(-1 / 5040))))
    cosine = f32(1) + square * (
        f32(-1 / 2) + square * (f32(1 / 24) + square * (f32(-1 / 720) + square * f32(1 / 40320)))
    )
    sine, cosine = f32(2) * sine * cosine, f32(1) - f32(2) * sine * sine
    return f32(1) - f32(2) * sine * sine, f32(2) * sine * cosine
