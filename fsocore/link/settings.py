"""The settings of one link."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from fsocore.errors import LinkError
from fsocore.link.budget import budget
from fsocore.quantities import LINK, LINK_RULES, TRACKING, check_names

RATING_KEYS = ("rated_range_km", "rated_attenuation_db_km")
_DEFAULT_SENSITIVITY_DBM = -30.0
_RATED_CN2 = 1e-14


@dataclass(frozen=True)
class Link:
    """Two terminals and the path between them. `quantities.LINK` has each field's meaning and bounds.

    Give either `sensitivity_dbm` or a vendor's rating; with neither, the sensitivity is -30 dBm.
    `measured_offset_db` is no setting: a model that was trained on the link's own log brings it.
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
