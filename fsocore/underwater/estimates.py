"""From the islands' sums to values with standard errors."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.physics.arrays import Floats
from fsocore.underwater.batch import Sums
from fsocore.underwater.channel import NS_PER_M
from fsocore.underwater.direct import direct_light
from fsocore.underwater.islands import DELAY_BINS, delay_bin
from fsocore.underwater.request import Request
from fsocore.underwater.result import NOISY_FROM, Estimate, Simulation

# With fewer scattered photons than this behind it, a scatter says little about the error.
_FEW = 10
# Where a few long detours outweigh the rest, delays scatter between seeds by about this much more than it seems.
_RAGGED_WIDENING = 2.0
_EVERYTHING = np.array(1e9), np.array(180.0)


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
