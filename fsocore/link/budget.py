"""The itemised link budget, and the operating range that follows from it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from fsocore.physics import receiver
from fsocore.physics.arrays import Floats, Numbers
from fsocore.physics.beam import diffraction_limit_mrad, geometric_loss_db
from fsocore.physics.scintillation import fade_db

if TYPE_CHECKING:
    from fsocore.link.settings import Link

_RANGE_GRID_KM = np.geomspace(1e-4, 1e7, 8192)


@dataclass(frozen=True)
class Budget:
    """Every loss is positive, in dB. The scintillation's is a reserve against fades, and no loss of mean power."""

    power_dbm: Numbers
    optics_db: float
    window_db: float
    geometric_db: Numbers
    pointing_db: float
    scintillation_db: Numbers
    weather_db: Numbers
    sensitivity_dbm: float
    measured_offset_db: float

    @property
    def losses_db(self) -> dict[str, Numbers]:
        """Those of mean power."""
        return {
            "Optics": self.optics_db,
            "Windows": self.window_db,
            "Geometric loss": self.geometric_db,
            "Pointing": self.pointing_db,
            **({"Measured offset": self.measured_offset_db} if self.measured_offset_db else {}),
            "Weather": self.weather_db,
        }

    @property
    def expected_level_dbm(self) -> Floats:
        """What an installer should measure."""
        return np.asarray(self.power_dbm - sum(self.losses_db.values()))

    @property
    def received_dbm(self) -> Floats:
        """At the bottom of a fade."""
        return self.expected_level_dbm - self.scintillation_db

    @property
    def margin_db(self) -> Floats:
        return self.received_dbm - self.sensitivity_dbm


def _one_fade_db(*turbulence: Numbers) -> Floats:
    return _cached_fade_db(*map(float, turbulence))


# Each check of a link, and each preset that is tried on it, asks for the same fade again.
_cached_fade_db = lru_cache(maxsize=1 << 17)(fade_db)


def budget(link: "Link", attenuation_db_km: Numbers, **swept: Floats) -> Budget:
    """`swept` puts an array in place of the length, power, divergence or receive aperture."""
    length_km = swept.get("length_km", link.length_km)
    rx_aperture_cm = swept.get("rx_aperture_cm", link.rx_aperture_cm)
    divergence_mrad = np.maximum(
        swept.get("divergence_mrad", link.divergence_mrad),
        diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm),
    )
    turbulence = link.cn2, length_km, link.wavelength_nm, rx_aperture_cm
    return Budget(
        power_dbm=swept.get("power_dbm", link.power_dbm),
        optics_db=float(10 * np.log10(1 / (link.tx_efficiency * link.rx_efficiency))),
        window_db=link.window_loss_db,
        geometric_db=geometric_loss_db(length_km, divergence_mrad, link.tx_aperture_cm, rx_aperture_cm),
        pointing_db=link.pointing_loss_db,
        scintillation_db=(fade_db if np.ndim(length_km + rx_aperture_cm) else _one_fade_db)(*turbulence),
        weather_db=attenuation_db_km * length_km,
        sensitivity_dbm=link.threshold_dbm,
        measured_offset_db=link.measured_offset_db,
    )


def snr_db(link: "Link", margin_db: Numbers) -> Floats:
    return receiver.snr_db(margin_db, link.threshold_dbm, link.wavelength_nm, link.bit_rate_gbps)


def bearable_db_km(link: "Link", spare_db: float = 0.0, **swept: Floats) -> Floats:
    """The greatest attenuation that leaves `spare_db` of margin; negative if the link lacks that without any.

    A link is down in any attenuation above this, with nothing spare. Every command goes by that one rule.
    """
    return (budget(link, 0.0, **swept).margin_db - spare_db) / swept.get("length_km", link.length_km)


def range_km(link: "Link", attenuation_db_km: Numbers) -> Floats:
    """The length at which the margin reaches zero; 0 if no length closes."""
    return np.asarray(np.interp(attenuation_db_km, *_range_table(link), right=0.0))


@lru_cache(maxsize=32)
def _range_table(link: "Link") -> tuple[Floats, Floats]:
    """The attenuation that each length can just bear, rising. Inverting it needs no search for each row."""
    limits_db_km = bearable_db_km(link, length_km=_RANGE_GRID_KM)
    end = np.count_nonzero(limits_db_km > 0) + 1
    return limits_db_km[:end][::-1].copy(), _RANGE_GRID_KM[:end][::-1].copy()
