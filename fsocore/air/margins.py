"""What a forecast of particles leaves of a link's margin."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from fsocore.link.budget import budget
from fsocore.link.settings import Link
from fsocore.physics.aerosol import MOST_HUMIDITY_PCT, aerosol_db_km
from fsocore.physics.arrays import Floats
from fsocore.physics.attenuation import GAS_DB_KM
from fsocore.physics.dust import mie_db_km

_UNKNOWN_HUMIDITY_PCT = 90


@dataclass(frozen=True)
class Margins:
    """For each hour ahead. The cautious case has the interval's top, and the last day's highest humidity."""

    link: Link
    attenuation_db_km: Floats
    margin_db: Floats
    cautious_margin_db: Floats
    clean_margin_db: float
    may_fog: bool
    caveats: list[str]

    @property
    def verdict(self) -> str:
        if self.margin_db.min() < 0:
            return "down"
        is_safe = self.margin_db.min() >= self.link.required_margin_db and self.cautious_margin_db.min() >= 0
        return "up" if is_safe and not self.may_fog else "marginal"

    @property
    def reason(self) -> str:
        least_db, cautious_db = self.margin_db.min(), self.cautious_margin_db.min()
        if self.clean_margin_db < 0:
            return f"The link is {-self.clean_margin_db:.1f} dB short even in clean air."
        if least_db < 0:
            hours = (self.margin_db < 0).sum()
            return f"Particles are expected to take the link down for {hours} of the 24 hours after the last reading."
        kept = f"For a day after the last reading, particles leave the link at least {least_db:.1f} dB of margin"
        if least_db < self.link.required_margin_db:
            return f"{kept}, less than the {self.link.required_margin_db:g} dB required."
        if cautious_db < 0:
            return f"{kept}, but in the cautious case it is {-cautious_db:.1f} dB short."
        if self.may_fog:
            return f"{kept}, but the air has been damp enough for fog, which would cost far more."
        return f"{kept}, and {cautious_db:.1f} dB in the cautious case."


def margins_of(outlook: dict[str, Any], link: Link) -> Margins | None:
    """None for a gas, which takes no light worth counting."""
    if (particles := outlook["particles"]) is None:
        return None
    expected, high = (np.maximum([hour[key] for hour in outlook["hours"]], 0) for key in ("expected", "high"))
    humidity, caveats = particles["humidity_pct"], [*particles["notes"], "Fog, rain and snow are not included."]

    def loss_db_km(amount: Floats, humidity_pct: Any) -> Floats:
        losses = (
            mie_db_km(mass, link.wavelength_nm)
            if mode == "dust"
            else aerosol_db_km(mode, mass, link.wavelength_nm, humidity_pct)
            for mode, mass in ((mode, share * amount) for mode, share in particles["mg_m3"].items())
        )
        return np.asarray(GAS_DB_KM + sum(losses))

    if humidity and "dust" not in particles["mg_m3"]:
        caveats.append("Each hour's humidity is taken to be that of a day before.")
    elif not humidity and "dust" not in particles["mg_m3"]:
        caveats.append(
            f"The humidity is not known: the air is taken as dry, or {_UNKNOWN_HUMIDITY_PCT}% in the cautious case."
        )
    usual = loss_db_km(expected, np.array(humidity or 0.0))
    cautious = loss_db_km(high, max(humidity or [_UNKNOWN_HUMIDITY_PCT]))
    margin_db, cautious_db, clean_db = (budget(link, own).margin_db for own in (usual, cautious, GAS_DB_KM))
    return Margins(
        link, usual, margin_db, cautious_db, float(clean_db), max(humidity or [0]) > MOST_HUMIDITY_PCT, caveats
    )


def outlook_rows(outlook: dict[str, Any], margins: Margins | None) -> list[dict[str, Any]]:
    keys = ("attenuation_db_km", "margin_db", "cautious_margin_db") if margins else ()
    return [hour | {key: float(getattr(margins, key)[at]) for key in keys} for at, hour in enumerate(outlook["hours"])]
