"""An indicative laser class and hazard distances, after IEC 60825-1, for a continuous beam from a small source.

The whole power is taken to leave one aperture, with no loss in the optics, the windows or the air.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.notes import Note
from fsocore.link.budget import Link, launched_mrad

CLASSES = ("1", "1M", "3R", "3B", "4")
RETINA_SPARED_FROM_NM = 1400
_CLASS_3R_FACTOR, _CLASS_3B_MW = 5, 500.0
# Where the standard measures the naked eye's power, and a telescope's.
_EYE_AT_M, _TELESCOPE_AT_M = 0.1, 2.0


class EyeLimits(NamedTuple):
    irradiance_w_m2: float
    class_1_mw: float
    pupil_mm: float
    telescope_mm: float


class Safety(NamedTuple):
    """The nominal ocular hazard distance, and the extended one for an eye behind 7x binoculars. None is not known."""

    laser_class: str | None
    nohd_m: float | None
    enohd_m: float | None

    @property
    def rank(self) -> int:
        return CLASSES.index(self.laser_class) if self.laser_class else -1

    @property
    def harms_naked_eye(self) -> bool:
        return self.rank > CLASSES.index("1M")

    @property
    def note(self) -> Note:
        if self.laser_class is None:
            return Note("laser_class_unknown")
        if self.laser_class == "1":
            return Note("laser_class_1")
        if not self.nohd_m:
            return Note("laser_harms_aided_eye", laser_class=self.laser_class, enohd_m=self.enohd_m)
        return Note("laser_harms_eye", laser_class=self.laser_class, nohd_m=self.nohd_m, enohd_m=self.enohd_m)

    def caution_after(self, before: "Safety | None") -> str:
        """What must be said of a change that leads here. Empty if the class does not rise."""
        before = before or _NOT_KNOWN
        if self.laser_class is None:
            return "The laser class is then not known." if before.laser_class else ""
        if self.rank <= max(before.rank, 0):
            return ""
        if before.laser_class is None:
            return f"The laser is then class {self.laser_class}."
        return f"That raises the laser class from {before.laser_class} to {self.laser_class}."


_NOT_KNOWN = Safety(None, None, None)


def eye_limits(wavelength_nm: float) -> EyeLimits:
    """For more than 10 s. From 1200 nm the factor stays at 8, which is more cautious than the 2014 edition."""
    if wavelength_nm >= RETINA_SPARED_FROM_NM:
        return EyeLimits(1000.0, 10.0, 3.5, 24.5)
    factor = min(10 ** (0.002 * (wavelength_nm - 700)), 5) * min(10 ** (0.018 * max(wavelength_nm - 1150, 0)), 8)
    return EyeLimits(10 * factor, 0.39 * factor, 7.0, 50.0)


def _ranks(wavelength_nm: float, power_dbm: Numbers, divergence_mrad: Numbers, aperture_cm: float) -> NDArray[np.intp]:
    limits = eye_limits(wavelength_nm)

    def taken_mw(opening_mm: float, distance_m: float) -> Floats:
        spot_mm = np.hypot(10 * aperture_cm, divergence_mrad * distance_m)
        return np.asarray(-(10 ** (power_dbm / 10)) * np.expm1(-2 * (opening_mm / spot_mm) ** 2))

    naked_mw = taken_mw(limits.pupil_mm, _EYE_AT_M)
    most_mw = np.maximum(naked_mw, taken_mw(limits.telescope_mm, _TELESCOPE_AT_M))
    fits = [
        most_mw <= limits.class_1_mw,
        (naked_mw <= limits.class_1_mw) & (most_mw <= _CLASS_3B_MW),
        most_mw <= _CLASS_3R_FACTOR * limits.class_1_mw,
        most_mw <= _CLASS_3B_MW,
    ]
    return np.asarray(np.select(fits, range(len(fits)), len(fits)))


def is_class_4(link: Link, **swept: Floats) -> NDArray[np.bool_] | bool:
    """`swept` puts an array in place of a setting, as in `budget`."""
    if link.rating_only or not swept.keys() & {"power_dbm", "divergence_mrad"}:
        return laser_safety(link).laser_class == "4"
    power_dbm = swept.get("power_dbm", link.power_dbm)
    ranks = _ranks(link.wavelength_nm, power_dbm, launched_mrad(link, **swept), link.tx_aperture_cm)
    return np.asarray(ranks == CLASSES.index("4"))


def laser_safety(link: Link) -> Safety:
    if link.rating_only:
        return _NOT_KNOWN
    return _safety(link.wavelength_nm, link.power_dbm, link.beam_mrad, link.tx_aperture_cm)


@lru_cache(maxsize=1024)
def _safety(wavelength_nm: float, power_dbm: float, divergence_mrad: float, aperture_cm: float) -> Safety:
    limits, name = eye_limits(wavelength_nm), CLASSES[_ranks(wavelength_nm, power_dbm, divergence_mrad, aperture_cm)]

    def distance_m(gain: float) -> float:
        """Where the peak irradiance, times the gain of the optics, has fallen to the limit."""
        safe_spot_m2 = 8 * gain * 10 ** (power_dbm / 10 - 3) / (math.pi * limits.irradiance_w_m2)
        return 1000 * math.sqrt(max(safe_spot_m2 - (aperture_cm / 100) ** 2, 0)) / divergence_mrad

    # The peak of a thin beam can pass the limit although its mean over the pupil, which is what counts, does not.
    return Safety(
        name,
        0.0 if name in ("1", "1M") else distance_m(1),
        0.0 if name == "1" else distance_m((limits.telescope_mm / limits.pupil_mm) ** 2),
    )
