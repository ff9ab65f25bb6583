"""One link's settings, its itemised budget, and the operating range that follows from it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from functools import cached_property, lru_cache
from typing import Any, Self, TypeVar

import numpy as np

from fsocore.core.arrays import Floats, Numbers
from fsocore.core.errors import LinkError
from fsocore.core.quantities import LINK, LINK_RULES, check_names, rate_pairs
from fsocore.physics import optics
from fsocore.physics.optics import diffraction_limit_mrad, fade_db, geometric_loss_db, receiver_snr_db

Mode = TypeVar("Mode")

RATING_KEYS = ("rated_range_km", "rated_attenuation_db_km")
# What belongs to the place and its operator. Every other setting belongs to the terminals.
SITE_KEYS = ("length_km", "window_loss_db", "cn2", "required_margin_db", "height_m", "mount", "sway_mrad", "repair_h")
TERMINAL_KEYS = tuple(key for key in LINK_RULES if key not in SITE_KEYS)
SWAY_MRAD = {"building": 0.5, "mast": 1.5, "tower": 4.0}
# With no mount given: a rigid one, and at least this loss.
_RIGID_SWAY_MRAD, _LEAST_POINTING_DB = 0.1, 1.0
_DEFAULT_SENSITIVITY_DBM = -30.0
_RATED_CN2 = 1e-14
_OPTICAL_DESIGN = (
    *("wavelength_nm", "power_dbm", "divergence_mrad", "tx_aperture_cm", "rx_aperture_cm"),
    *("tx_efficiency", "rx_efficiency"),
)
# The hardware that a rating was given for.
_RATED_WITH = (*_OPTICAL_DESIGN, "pointing_loss_db", "beams", "tracking", "alignment_mrad", "tracking_residual_mrad")
# Written to a file even at their defaults.
_ALWAYS_STATED = (*_OPTICAL_DESIGN, "length_km", "window_loss_db", "cn2", "bit_rate_gbps", "required_margin_db")

_RANGE_GRID_KM = np.geomspace(1e-4, 1e7, 8192)


# Each check of a link, and each terminal that is tried on it, asks for the same fade again.
_cached_fade_db = lru_cache(maxsize=1 << 17)(fade_db)


def best_by_rate(table: list[tuple[float, float]]) -> dict[float, float]:
    """Sensitivities from the fastest rate down. What carries a faster rate also carries a slower one."""
    return {rate: min(dbm for own, dbm in table if own >= rate) for rate, _ in sorted(table, reverse=True)}


def slowest_from(by_rate: Mapping[float, Mode], rate_gbps: float) -> Mode | None:
    return by_rate.get(min((rate for rate in by_rate if rate >= rate_gbps), default=-1.0))


@dataclass(frozen=True)
class Link:
    """Two terminals and the path between them. It is frozen and checked, and `.changed(key=value)` gives a copy.

    Args:
        length_km: The distance between the terminals, in km.
        wavelength_nm: The laser's wavelength, in nm.
        power_dbm: The transmit power of all beams together, in dBm.
        divergence_mrad: The beam's full angle, in mrad.
        tx_aperture_cm, rx_aperture_cm: The diameters of the transmit and the receive aperture, in cm.
        tx_efficiency, rx_efficiency: The share of the light that each terminal's optics pass, up to 1.
        sensitivity_dbm: The receiver's sensitivity at the full rate, in dBm. With no rating either, it is -30 dBm.
        pointing_loss_db: A fixed pointing loss, in dB, in place of the one that follows from the mount.
        window_loss_db: The loss in windows, in dB.
        cn2: The strength of turbulence, in m^(-2/3).
        bit_rate_gbps: The full rate, in Gbit/s.
        required_margin_db: The margin, in dB, below which the verdict is marginal.
        rated_range_km, rated_attenuation_db_km: A vendor's "x km at y dB/km", in place of the sensitivity.
        height_m: The beam's greatest height above the weather station, in m.
        tracking: Whether the terminals steer the beam.
        measured_offset_db: Not a setting. A model that was trained on the link's own log brings this loss, in dB.
        fallback_rates: Slower rates in Gbit/s with their sensitivities in dBm, as pairs or as `2.5 at -29; 1 at -33`.
        mount, sway_mrad: `building`, `mast` or `tower`, and a sway in mrad in place of that mount's usual one.
        alignment_mrad: The error that is left after aiming an untracked beam, in mrad.
        tracking_range_mrad, tracking_residual_mrad: How far the tracker follows, and the error that it leaves.
        beams: The number of beams from separate apertures.
        overload_dbm, power_control_db: The most that the receiver takes, and how far the power can be turned down.
        mtbf_h, repair_h: One terminal's mean time between failures, and the time to repair any equipment, in hours.
        longest_km: The longest link that the vendor allows, in km.
        rating_only: Whether the power and the optics are only stand-ins, because just a rating is known.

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
    pointing_loss_db: float | None = None
    window_loss_db: float = 0.0
    cn2: float = 1e-14
    bit_rate_gbps: float = 1.0
    required_margin_db: float = 3.0
    rated_range_km: float | None = None
    rated_attenuation_db_km: float | None = None
    height_m: float | None = None
    tracking: bool = False
    measured_offset_db: float = 0.0
    fallback_rates: str = ""
    mount: str | None = None
    sway_mrad: float | None = None
    alignment_mrad: float = 0.05
    tracking_range_mrad: float = 5.0
    tracking_residual_mrad: float = 0.01
    beams: int = 1
    overload_dbm: float = 0.0
    power_control_db: float = 20.0
    mtbf_h: float | None = None
    repair_h: float = 8.0
    longest_km: float | None = None
    rating_only: bool = False

    def __post_init__(self) -> None:
        for name, rule in LINK_RULES.items():
            if (value := getattr(self, name)) is not DEFAULTS[name]:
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
        if not sensitivity.low <= self._own_dbm <= sensitivity.high:
            raise LinkError(
                f"{self.rated_range_km:g} km at {self.rated_attenuation_db_km:g} dB/km would need a "
                f"sensitivity of {self._own_dbm:.0f} dBm with this power and optics. Allowed: "
                f"{sensitivity.allowed}. Check the rating, power_dbm and divergence_mrad."
            )

    @cached_property
    def _own_dbm(self) -> float:
        """The sensitivity: as given, or the one at which the rated link just closes.

        A vendor knows nothing of this site, so its windows, its sway and stronger turbulence still cost margin.
        """
        if self.sensitivity_dbm is not None:
            return self.sensitivity_dbm
        assert self.rated_range_km is not None and self.rated_attenuation_db_km is not None
        unrated: dict[str, Any] = dict.fromkeys(RATING_KEYS) | {"sensitivity_dbm": 0, "measured_offset_db": 0}
        here = replace(self, length_km=self.rated_range_km, window_loss_db=0, cn2=min(self.cn2, _RATED_CN2), **unrated)
        stated_db = None if self.rating_only else self.pointing_loss_db
        steady = replace(here, mount=None, sway_mrad=None, pointing_loss_db=stated_db)
        levels_dbm = (budget(own, self.rated_attenuation_db_km).received_dbm for own in (here, steady))
        # A hair lower, so that no rounding takes the link down at its own rating.
        return float(max(levels_dbm)) - 1e-9

    @cached_property
    def sensitivities_dbm(self) -> dict[float, float]:
        """By rate, from the full rate down."""
        table = best_by_rate([(self.bit_rate_gbps, self._own_dbm), *rate_pairs(self.fallback_rates)])
        return {rate: dbm for rate, dbm in table.items() if rate <= self.bit_rate_gbps}

    @property
    def threshold_dbm(self) -> float:
        """The sensitivity at the full rate."""
        return self.sensitivities_dbm[self.bit_rate_gbps]

    def at_rate(self, rate_gbps: float) -> "Link | None":
        """With its slowest rate that is at least this as the only one. None if it is never that fast."""
        return slowest_from(self._at_each_rate, rate_gbps)

    @cached_property
    def _at_each_rate(self) -> "dict[float, Link]":
        return {
            rate: self.changed(bit_rate_gbps=rate, sensitivity_dbm=dbm, fallback_rates="")
            if rate < self.bit_rate_gbps
            else self
            for rate, dbm in self.sensitivities_dbm.items()
        }

    @property
    def has_mount(self) -> bool:
        return self.mount is not None or self.sway_mrad is not None

    @property
    def swing_mrad(self) -> float:
        """The sway that counts: as stated, or else the mount's usual one."""
        return SWAY_MRAD.get(self.mount or "", _RIGID_SWAY_MRAD) if self.sway_mrad is None else self.sway_mrad

    @property
    def follows_sway(self) -> bool:
        return self.tracking and self.swing_mrad <= self.tracking_range_mrad

    def pointing_db(self, divergence_mrad: Numbers) -> Numbers:
        if self.pointing_loss_db is not None:
            return self.pointing_loss_db
        if self.rating_only:
            return _LEAST_POINTING_DB
        error_mrad = self.tracking_residual_mrad if self.follows_sway else self.swing_mrad + self.alignment_mrad
        loss_db = optics.pointing_loss_db(error_mrad, divergence_mrad)
        return loss_db if self.has_mount else np.maximum(loss_db, _LEAST_POINTING_DB)

    @cached_property
    def own_pointing_db(self) -> float:
        return float(self.pointing_db(self.beam_mrad))

    @cached_property
    def beam_mrad(self) -> float:
        """The divergence that the aperture can launch."""
        return max(self.divergence_mrad, diffraction_limit_mrad(self.wavelength_nm, self.tx_aperture_cm))

    def changed(self, /, **settings: Any) -> Self:
        """A copy with these settings.

        A new sensitivity drops a rating, and the reverse. A new mount drops a stated sway and pointing loss. New
        hardware in a rated link keeps the sensitivity that the rating stood for, so that the change counts.
        """
        check_names(settings, LINK_RULES, "link setting")
        follows: dict[str, Any] = {}
        if any(settings.get(key) is not None for key in RATING_KEYS):
            follows = {"sensitivity_dbm": None}
        elif settings.get("sensitivity_dbm") is not None:
            follows = dict.fromkeys(RATING_KEYS)
        elif self.sensitivity_dbm is None and not self.rating_only and self._has_other_hardware(settings):
            follows = dict.fromkeys(RATING_KEYS) | {"sensitivity_dbm": self._own_dbm}
        if settings.get("mount") is not None:
            follows |= {"sway_mrad": None, "pointing_loss_db": None}
        elif settings.get("sway_mrad") is not None:
            follows |= {"pointing_loss_db": None}
        return replace(self, **follows | settings)

    def _has_other_hardware(self, settings: dict[str, Any]) -> bool:
        given = {key: settings[key] for key in _RATED_WITH if key in settings}
        return any(
            (value if value is None else LINK_RULES[key].check(value)) != getattr(self, key)
            for key, value in given.items()
        )

    def settings(self) -> dict[str, Any]:
        """What a file needs to give the same link."""
        own = {name: getattr(self, name) for name in LINK_RULES}
        return {name: value for name, value in own.items() if value != DEFAULTS[name] or name in _ALWAYS_STATED}

    def as_dict(self) -> dict[str, Any]:
        """With the pointing loss that it comes to."""
        return self.settings() | {"pointing_loss_db": self.own_pointing_db}


DEFAULTS: dict[str, Any] = {field.name: field.default for field in fields(Link)}


@dataclass(frozen=True)
class Budget:
    """Every loss is positive, in dB. The scintillation's is a reserve against fades, and no loss of mean power."""

    power_dbm: Numbers
    optics_db: float
    window_db: float
    geometric_db: Numbers
    pointing_db: Numbers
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


def launched_mrad(link: "Link", **swept: Numbers) -> Numbers:
    if "divergence_mrad" not in swept:
        return link.beam_mrad
    return np.maximum(swept["divergence_mrad"], diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm))


def budget(link: "Link", attenuation_db_km: Numbers, **swept: Numbers) -> Budget:
    """`swept` puts an array in place of the length, power, divergence or receive aperture."""
    length_km = swept.get("length_km", link.length_km)
    rx_aperture_cm = swept.get("rx_aperture_cm", link.rx_aperture_cm)
    divergence_mrad = launched_mrad(link, **swept)
    turbulence = link.cn2, length_km, link.wavelength_nm, rx_aperture_cm, link.beams
    return Budget(
        power_dbm=swept.get("power_dbm", link.power_dbm),
        optics_db=10 * math.log10(1 / (link.tx_efficiency * link.rx_efficiency)),
        window_db=link.window_loss_db,
        geometric_db=geometric_loss_db(length_km, divergence_mrad, link.tx_aperture_cm, rx_aperture_cm),
        pointing_db=link.pointing_db(divergence_mrad) if "divergence_mrad" in swept else link.own_pointing_db,
        scintillation_db=(fade_db if np.ndim(length_km + rx_aperture_cm) else _one_fade_db)(*turbulence),
        weather_db=attenuation_db_km * length_km,
        sensitivity_dbm=link.threshold_dbm,
        measured_offset_db=link.measured_offset_db,
    )


def snr_db(link: "Link", margin_db: Numbers) -> Floats:
    return receiver_snr_db(margin_db, link.threshold_dbm, link.wavelength_nm, link.bit_rate_gbps)


def bearable_db_km(link: "Link", spare_db: float = 0.0, **swept: Numbers) -> Floats:
    """The greatest attenuation that leaves `spare_db` of margin; negative if the link lacks that without any.

    A link is down in any attenuation above this, with nothing spare. Every command goes by that one rule.
    """
    return (budget(link, 0.0, **swept).margin_db - spare_db) / swept.get("length_km", link.length_km)


def range_km(link: "Link", attenuation_db_km: Numbers) -> Floats:
    """The length at which the margin reaches zero; 0 if no length closes."""
    return np.asarray(np.interp(attenuation_db_km, *_range_table(link), right=0.0))


@lru_cache(maxsize=64)
def _range_table(link: "Link") -> tuple[Floats, Floats]:
    """The attenuation that each length can just bear, rising. Inverting it needs no search for each row."""
    limits_db_km = bearable_db_km(link, length_km=_RANGE_GRID_KM)
    end = np.count_nonzero(limits_db_km > 0) + 1
    return limits_db_km[:end][::-1].copy(), _RANGE_GRID_KM[:end][::-1].copy()
