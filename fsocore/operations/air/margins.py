"""What a forecast of particles leaves of a link's margin."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fsocore.core.arrays import Floats
from fsocore.core.assessment import Assessment
from fsocore.core.notes import Note, texts
from fsocore.link.budget import Link, budget
from fsocore.link.state import LinkState, PathLoss, caveats_of
from fsocore.physics.attenuation import GAS_DB_KM
from fsocore.physics.conditions import Cause, Conditions
from fsocore.physics.particles import CONTRAST_LOSS_DB, MOST_HUMIDITY_PCT, aerosol_db_km, mie_db_km
from fsocore.planning.judge import Judge

_UNKNOWN_HUMIDITY_PCT = 90
# A few readings may still be on their way. Real air is never the same for a whole day.
_MOST_UNREAD_H, _STUCK_FROM_H = 3, 24
_CAUTIOUS = Note("in_cautious_case")


@dataclass(frozen=True)
class Margins:
    """For each hour ahead. The cautious case has the interval's top, and the last day's highest humidity."""

    state: LinkState
    assumptions: list[str]

    @property
    def link(self) -> Link:
        return self.state.link

    @property
    def attenuation_db_km(self) -> Floats:
        return self.state.expected_db_km

    @cached_property
    def margin_db(self) -> Floats:
        return self.state.margin_db()

    @cached_property
    def cautious_margin_db(self) -> Floats:
        return self.state.margin_db(_CAUTIOUS)

    @property
    def clean_margin_db(self) -> float:
        return float(budget(self.link, GAS_DB_KM).margin_db)

    @cached_property
    def assessment(self) -> Assessment:
        return self.state.assessment()

    @property
    def verdict(self) -> str:
        return self.assessment.verdict

    @property
    def caveats(self) -> list[str]:
        return [*texts(caveats_of(self.assessment)), *self.assumptions]

    @property
    def reason(self) -> str:
        if self.clean_margin_db < 0:
            return f"The link is {-self.clean_margin_db:.1f} dB short even in clean air."
        if hours := self.state.is_down().sum():
            return f"Particles are expected to take the link down for {hours} of the 24 hours after the last reading."
        least_db = self.margin_db.min()
        kept = f"For a day after the last reading, particles leave the link at least {least_db:.1f} dB of margin"
        if self.assessment.is_approved:
            return f"{kept}, and {self.cautious_margin_db.min():.1f} dB in the cautious case."
        return f"{kept}, but it cannot be approved. {self.assessment.notes[0]}"


def margins_of(outlook: dict[str, Any], judge: Judge) -> Margins | None:
    """None for a gas, which takes no light worth counting."""
    if (particles := outlook["particles"]) is None:
        return None
    expected, high = (np.maximum([hour[key] for hour in outlook["hours"]], 0) for key in ("expected", "high"))
    humidity, shares = particles["humidity_pct"], particles["mg_m3"]
    applies = {
        Note("sensor_stopped", hours=outlook["unread_h"]): outlook["unread_h"] > _MOST_UNREAD_H,
        Note("sensor_unchanged", hours=(same_h := _unchanged_h(outlook["recent"]))): same_h >= _STUCK_FROM_H,
        Note("damp_enough_for_fog"): max(humidity or [0]) > MOST_HUMIDITY_PCT,
        Note("particles_only"): True,
    }
    if "dust" in shares:
        state = LinkState.of(judge.link, _dust_loss(judge, shares["dust"] * expected))
        cautious = _dust_loss(judge, shares["dust"] * high).expected_db_km
    else:
        applies[Note("humidity_as_before") if humidity else Note("humidity_unknown", pct=_UNKNOWN_HUMIDITY_PCT)] = True
        state = LinkState(judge.link, _haze_db_km(judge.link, shares, expected, np.array(humidity or 0.0)))
        cautious = _haze_db_km(judge.link, shares, high, max(humidity or [_UNKNOWN_HUMIDITY_PCT]))
    notes = {note: np.ones(len(expected), bool) for note, does in applies.items() if does}
    state = replace(
        state, alternatives_db_km={**state.alternatives_db_km, _CAUTIOUS: cautious}, notes={**state.notes, **notes}
    )
    return Margins(state, particles["notes"])


def _unchanged_h(recent: list[float | None]) -> int:
    """How long the last reading has stood."""
    return next((at for at, value in enumerate(reversed(recent)) if value not in (None, recent[-1])), len(recent))


def _dust_loss(judge: Judge, dust_mg_m3: Floats) -> PathLoss:
    """The dust with the visibility that it alone would leave, judged as in the planner."""
    visibility_km = CONTRAST_LOSS_DB / np.maximum(mie_db_km(dust_mg_m3, 550), 1e-6)
    weather = Conditions.of(Cause.DUST, visibility_km=visibility_km, dust_mg_m3=dust_mg_m3)
    return replace(judge.path_loss(weather), visibility_kind="2pct")


def _haze_db_km(link: Link, shares: dict[str, float], amount: Floats, humidity_pct: Any) -> Floats:
    losses = (aerosol_db_km(mode, share * amount, link.wavelength_nm, humidity_pct) for mode, share in shares.items())
    return np.asarray(GAS_DB_KM + sum(losses))


def outlook_rows(outlook: dict[str, Any], margins: Margins | None) -> list[dict[str, Any]]:
    if not margins:
        return list(outlook["hours"])
    columns = {key: getattr(margins, key).tolist() for key in ("attenuation_db_km", "margin_db", "cautious_margin_db")}
    columns["state"] = margins.state.verdicts().tolist()
    return [hour | {key: values[at] for key, values in columns.items()} for at, hour in enumerate(outlook["hours"])]
