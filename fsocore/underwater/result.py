"""A finished simulation: from the islands' sums and the unscattered light to values with standard errors."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial.legendre import leggauss
from numpy.typing import NDArray
from scipy.special import chndtr, ndtr

from fsocore.core.arrays import Floats
from fsocore.core.result import Result
from fsocore.underwater.batch import Sums
from fsocore.underwater.channel import DB_PER_NEPER, NS_PER_M, Channel
from fsocore.underwater.request import Request
from fsocore.underwater.transport import DELAY_BINS, delay_bin

NOISY_FROM = 0.2
# The impulse response's bins, in ns after a straight ray. The first starts at 0, and the last has no end.
DELAY_EDGES_NS = np.logspace(-3, 4, 57)

_NODES, _WEIGHTS = leggauss(40)
_TINY = 1e-12

# With fewer scattered photons than this behind it, a scatter says little about the error.
_FEW = 10
# Where a few long detours outweigh the rest, delays scatter between seeds by about this much more than it seems.
_RAGGED_WIDENING = 2.0
_EVERYTHING = np.array(1e9), np.array(180.0)


class Estimate(NamedTuple):
    """Both are NaN where the error is over `NOISY_FROM` of the value, or nothing arrived."""

    value: Floats
    stderr: Floats


@dataclass(frozen=True, eq=False, repr=False)
class Simulation(Result):
    """Shares of the launched power. A receiver's values are indexed [length, radius, field of view].

    `transmittance` is all that first crosses each length's plane, and `reflectance` what comes back out of the
    longest. `impulse` is [length, bin], for the grid's largest receiver.
    """

    request: Request
    received: Estimate
    transmittance: Estimate
    reflectance: Estimate
    mean_delay_ns: Estimate
    delay_spread_ns: Estimate
    impulse: Estimate
    photons: int
    scatterings: int
    device: str
    seconds: float

    def cells(self) -> list[dict[str, Any]]:
        """One for each length and receiver. What is too noisy is None."""
        request, found = self.request, []
        for at in np.ndindex(self.received.value.shape):
            received, error = (part[at] for part in self.received)
            cell = {
                "length_m": request.lengths_m[at[0]],
                "radius_m": request.radii_m[at[1]],
                "fov_deg": request.fovs_deg[at[2]],
                "received_fraction": received,
                "received_stderr": error,
                "path_loss_db": 0.0 - 10 * math.log10(received),
                "path_loss_stderr_db": DB_PER_NEPER * error / received,
                "beer_lambert_db": request.channel.beer_lambert_db(request.lengths_m[at[0]]),
                "transmittance": self.transmittance.value[at[0]],
                "transmittance_stderr": self.transmittance.stderr[at[0]],
                "mean_delay_ns": self.mean_delay_ns.value[at],
                "mean_delay_stderr_ns": self.mean_delay_ns.stderr[at],
                "delay_spread_ns": self.delay_spread_ns.value[at],
                "delay_spread_stderr_ns": self.delay_spread_ns.stderr[at],
            }
            found.append({key: _number(value) for key, value in cell.items()} | {"too_noisy": math.isnan(received)})
        return found

    @property
    def caveats(self) -> list[str]:
        found, (received, error), asked = list(self.request.channel.caveats), self.received, self.request.precision_pct
        if noisy := int(np.isnan(received).sum()):
            which = "The received power is" if received.size == 1 else f"{noisy:,} of {received.size:,} cells are"
            found.append(f"{which} too noisy to trust, with an error over {NOISY_FROM:.0%}. Give more photons.")
        elif asked and (worst_pct := 100 * float((error / received).max())) > asked:
            found.append(f"The photons ran out at an error of {worst_pct:.2g}%, short of {asked:g}%. Give more.")
        return found

    def as_dict(self) -> dict[str, Any]:
        request, cells = self.request, self.cells()
        impulses = [
            {"length_m": float(length_m), "fraction": list(map(_number, value)), "stderr": list(map(_number, error))}
            for length_m, value, error in zip(request.lengths_m, *self.impulse, strict=True)
        ]
        return {
            **(cells[0] if len(cells) == 1 else {"cells": cells}),
            "reflectance": _number(self.reflectance.value[0]),
            "reflectance_stderr": _number(self.reflectance.stderr[0]),
            "channel": {key: value for key, value in vars(request.channel).items() if key != "caveats"},
            **{key: getattr(request, key) for key in ("weighting", "seed")},
            **{key: getattr(self, key) for key in ("photons", "scatterings", "device", "seconds", "caveats")},
            "impulse_response": {"edges_ns": [0.0, *DELAY_EDGES_NS[1:-1].tolist(), None], "by_length": impulses},
        }


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def direct_light(channel: Channel, length_m: float, radius_m: Floats, fov_deg: Floats) -> tuple[Floats, Floats]:
    """The power that arrives and its detour, along a last axis of slopes, for receivers of any shape."""
    spread_m, spread_slope = max(channel.spread_m, _TINY), max(channel.spread_slope, _TINY)
    depth = channel.attenuation_per_m * length_m
    extinct = math.sqrt((1 + 30 / max(depth, _TINY)) ** 2 - 1)
    steepest = np.minimum(np.tan(np.radians(fov_deg / 2)), min(8 * spread_slope, extinct))
    # Rays that surely hit, and rays that may, depending on where in the waist they start.
    ends = [np.clip((radius_m + margin * spread_m) / length_m, 0, steepest)[..., None] for margin in (-7, 7)]
    panels = (0.0, ends[0]), (ends[0], ends[1])
    slope = np.concatenate([low + (high - low) * (1 + _NODES) / 2 for low, high in panels], axis=-1)
    share = np.concatenate([(high - low) * _WEIGHTS / 2 for low, high in panels], axis=-1)
    share *= slope / spread_slope**2 * np.exp(-((slope / spread_slope) ** 2) / 2)

    edge, offset = np.broadcast_arrays(radius_m[..., None] / spread_m, slope * length_m / spread_m)
    # Seen from a small waist, the rim is nearly straight. SciPy's exact form is slow there.
    hits, exact = ndtr(edge - offset - 0.5 / edge), (edge < 100) & (share > 0)
    hits[exact] = chndtr(edge[exact] ** 2, 2, offset[exact] ** 2)
    stretch = slope**2 / (1 + np.sqrt(1 + slope**2))
    return share * hits * np.exp(-depth * (1 + stretch)), length_m * stretch


class Direct(NamedTuple):
    """The unscattered light, laid out like the sums."""

    planes: Floats
    moments: Floats


def direct_part(request: Request) -> Direct:
    planes, moments = [], []
    for length_m in request.lengths_m:
        power, detour_m = direct_light(request.channel, length_m, request.radii_m[:, None], request.fovs_deg)
        moments.append(np.stack([(power * detour_m**order).sum(axis=-1) for order in range(3)], axis=-1))
        impulse = np.bincount(list(map(delay_bin, detour_m[-1, -1])), power[-1, -1], DELAY_BINS)
        planes.append([direct_light(request.channel, length_m, *_EVERYTHING)[0].sum(), *impulse])
    return Direct(np.array(planes), np.array(moments))


def received_power(request: Request, sums: Sums, direct: Direct) -> tuple[Floats, Floats, NDArray[np.bool_]]:
    """The value, its error, and where few scattered photons arrived. There the error includes one more."""
    scattered, error = _mean_and_error(sums.moments[..., 0], sums.products[..., 0, 0], sums.islands)
    one_photon = sums.planes[:, 0, 0, None, None] / (sums.islands**2 * request.island_photons)
    are_few = (scattered**2 <= _FEW * error**2) & (request.channel.scattering_per_m > 0)
    return scattered + direct.moments[..., 0], np.hypot(error, one_photon * are_few), are_few


def summarise(request: Request, sums: Sums, direct: Direct, device: str, seconds: float) -> Simulation:
    planes, plane_errors = _mean_and_error(sums.planes[:, 0], sums.planes[:, 1], sums.islands)
    planes += direct.planes
    received, received_error, are_few = received_power(request, sums, direct)
    gain = np.exp(request.channel.absorption_per_m * request.lengths_m)[:, None, None]
    is_ragged = (gain * (gain * sums.products[..., 2, 2])) ** 2 < _FEW * sums.fourths
    mean_delay, delay_spread = _delays(sums, direct, are_few, np.where(is_ragged, _RAGGED_WIDENING, 1.0))
    return Simulation(
        request,
        received=_trusted(received, received_error),
        transmittance=_trusted(planes[:, 0], plane_errors[:, 0]),
        reflectance=_trusted(*_mean_and_error(sums.reflected[:1], sums.reflected[1:], sums.islands)),
        mean_delay_ns=mean_delay,
        delay_spread_ns=delay_spread,
        impulse=_trusted(planes[:, 1:], plane_errors[:, 1:]),
        photons=int(sums.islands * request.island_photons),
        scatterings=int(sums.scatterings),
        device=device,
        seconds=seconds,
    )


def _delays(sums: Sums, direct: Direct, are_few: NDArray[np.bool_], widening: Floats) -> tuple[Estimate, Estimate]:
    """Ratios of moments, with errors by the delta method."""
    scattered = sums.moments / sums.islands
    covariance = (sums.products / sums.islands - scattered[..., None] * scattered[..., None, :]) / (sums.islands - 1)
    power, first, second = np.moveaxis(scattered + direct.moments, -1, 0)

    def in_ns(value_m: Floats, *slopes: Floats) -> Estimate:
        gradient = np.stack(slopes, axis=-1) / power[..., None]
        variance = np.maximum(np.einsum("...i,...ij,...j", gradient, covariance, gradient), 0)
        # A delay within float32's rounding of zero has no meaningful relative error.
        value_ns, error_ns = np.where(are_few, np.nan, NS_PER_M * value_m), NS_PER_M * widening * np.sqrt(variance)
        is_sound = error_ns <= NOISY_FROM * value_ns + 1e-6
        return Estimate(np.where(is_sound, value_ns, np.nan), np.where(is_sound, error_ns, np.nan))

    with np.errstate(invalid="ignore", divide="ignore"):
        mean, square = np.maximum(first / power, 0), second / power
        spread = np.sqrt(np.maximum(square - mean**2, 0))
        half = 0.5 / np.maximum(spread, 1e-12)
        return in_ns(mean, -mean, np.ones_like(mean), np.zeros_like(mean)), in_ns(
            spread, (2 * mean**2 - square) * half, -2 * mean * half, half
        )


def _mean_and_error(total: Floats, squares: Floats, count: int) -> tuple[Floats, Floats]:
    mean = total / count
    return mean, np.sqrt(np.maximum(squares / count - mean**2, 0) / (count - 1))


def _trusted(value: Floats, error: Floats) -> Estimate:
    is_sound = (value > 0) & (error <= NOISY_FROM * value)
    return Estimate(np.where(is_sound, value, np.nan), np.where(is_sound, error, np.nan))
