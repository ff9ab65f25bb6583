"""One link's settings, its itemised budget, and the operating range that follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.errors import LinkError
from fsocore.core.quantities import LINK, LINK_RULES, TRACKING, check_names
from fsocore.physics.optics import diffraction_limit_mrad, fade_db, geometric_loss_db, receiver_snr_db

RATING_KEYS = ("rated_range_km", "rated_attenuation_db_km")
_DEFAULT_SENSITIVITY_DBM = -30.0
_RATED_CN2 = 1e-14

_RANGE_GRID_KM = np.geomspace(1e-4, 1e7, 8192)


# Each check of a link, and each preset that is tried on it, asks for the same fade again.
_cached_fade_db = lru_cache(maxsize=1 << 17)(fade_db)


@dataclass(frozen=True)
class Link:
    """Two terminals and the path between them. It is frozen and checked, and `.changed(key=value)` gives a copy.

    Args:
        length_km: The distance between the terminals, in km.
        wavelength_nm: The laser's wavelength, in nm.
        power_dbm: The transmit power, in dBm.
        divergence_mrad: The beam's full angle, in mrad.
        tx_aperture_cm, rx_aperture_cm: The diameters of the transmit and the receive aperture, in cm.
        tx_efficiency, rx_efficiency: The share of the light that each terminal's optics pass, up to 1.
        sensitivity_dbm: The receiver's sensitivity, in dBm. With no rating either, it is -30 dBm.
        pointing_loss_db, window_loss_db: Fixed losses, in dB.
        cn2: The strength of turbulence, in m^(-2/3).
        bit_rate_gbps: The bit rate, in Gbit/s.
        required_margin_db: The margin, in dB, below which the verdict is marginal.
        rated_range_km, rated_attenuation_db_km: A vendor's "x km at y dB/km", in place of the sensitivity.
        height_m: The beam's greatest height above the weather station, in m.
        tracking: Whether the terminals steer the beam.
        measured_offset_db: Not a setting. A model that was trained on the link's own log brings this loss, in dB.

    References:
        docs/inputs.md has the allowed ranges, and docs/physics.md the budget.
    """

    length_km: float = 3.0
    wavelength_nm: float = 1550.0
    power_dbm: float = 20.0
    divergence_mrad: float = 1.0
    tx_aperture_cm: float = 2.5
    rx_aperture_cm: float = 20.0
    tx_efficiency: float = 0.7
    rx_efficiency: float = 0.7
    sensitivity_dbm: float | None = None
    pointing_loss_db: float = 1.0
    window_loss_db: float = 0.0
    cn2: float = 1e-14
    bit_rate_gbps: float = 1.0
    required_margin_db: float = 3.0
    rated_range_km: float | None = None
    rated_attenuation_db_km: float | None = None
    height_m: float | None = None
    tracking: bool = False
    measured_offset_db: float = 0.0

    def __post_init__(self) -> None:
        for name, rule in LINK_RULES.items():
            value = getattr(self, name)
            if value is not None or name not in ("sensitivity_dbm", "height_m", *RATING_KEYS):
                object.__setattr__(self, name, rule.check(value))
        if self.rated_range_km is None and self.rated_attenuation_db_km is None:
            if self.sensitivity_dbm is None:
                object.__setattr__(self, "sensitivity_dbm", _DEFAULT_SENSITIVITY_DBM)
            return
        if self.sensitivity_dbm is not None:
            raise LinkError("Give either sensitivity_dbm or a vendor's rating, not both.")
        if self.rated_range_km is None or self.rated_attenuation_db_km is None:
            raise LinkError("A vendor's rating needs both rated_range_km and rated_attenuation_db_km.")
        sensitivity = LINK["sensitivity_dbm"]
        if not sensitivity.low <= self.threshold_dbm <= sensitivity.high:
            raise LinkError(
                f"{self.rated_range_km:g} km at {self.rated_attenuation_db_km:g} dB/km would need a "
                f"sensitivity of {self.threshold_dbm:.0f} dBm with this power and optics. Allowed: "
                f"{sensitivity.allowed}. Check the rating, power_dbm and divergence_mrad."
            )

    @cached_property
    def threshold_dbm(self) -> float:
        """The sensitivity: as given, or the one at which the rated link just closes.

        A vendor knows nothing of this site, so its windows and stronger turbulence still cost margin.
        """
        if self.sensitivity_dbm is not None:
            return self.sensitivity_dbm
        assert self.rated_range_km is not None and self.rated_attenuation_db_km is not None
        as_rated = self.changed(
            sensitivity_dbm=0, length_km=self.rated_range_km, window_loss_db=0, cn2=min(self.cn2, _RATED_CN2)
        )
        return float(budget(replace(as_rated, measured_offset_db=0), self.rated_attenuation_db_km).received_dbm)

    def changed(self, /, **settings: Any) -> Self:
        """A copy with these settings. A new sensitivity drops a rating, and the reverse."""
        check_names(settings, LINK_RULES, "link setting")
        dropped: Mapping[str, Any] = {}
        if settings.get("sensitivity_dbm") is not None:
            dropped = dict.fromkeys(RATING_KEYS)
        elif any(settings.get(key) is not None for key in RATING_KEYS):
            dropped = {"sensitivity_dbm": None}
        return replace(self, **{**dropped, **settings})

    def settings(self) -> dict[str, float]:
        stated = {name: value for name in LINK if (value := getattr(self, name)) is not None}
        return stated | ({TRACKING.name: True} if self.tracking else {})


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
    return receiver_snr_db(margin_db, link.threshold_dbm, link.wavelength_nm, link.bit_rate_gbps)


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
