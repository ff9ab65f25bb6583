"""What would mend a link that is not up, and how much worse the weather can get before a working one fails."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fsocore.core import numbers
from fsocore.core.arrays import Flags, Floats
from fsocore.core.notes import Severity
from fsocore.core.numbers import round_numbers
from fsocore.core.quantities import LINK, WEATHER
from fsocore.link.budget import Link, bearable_db_km
from fsocore.link.pointing import best_divergence_mrad
from fsocore.link.safety import RETINA_SPARED_FROM_NM, is_class_4, laser_safety
from fsocore.link.state import IF_DUST, LinkState, PathLoss
from fsocore.physics.visibility import VISIBILITY_FLOOR_KM
from fsocore.planning.whatif.scenario import Scenario

# Generous ends of what commercial terminals offer.
SHORTEST_LINK_KM = 0.05
NARROWEST_BEAM_MRAD = 0.1
WIDEST_APERTURE_CM = 40.0

_MOST_RAIN_MM_H = WEATHER["rain_mm_h"].span[1]
_STEPS_BACK = 2 ** np.arange(9)


@dataclass(frozen=True)
class Fix:
    """One setting changed alone: where the link closes, and where it is up. None if not before `limit`.

    `suggested` is the better of those two that is a change.
    """

    setting: str
    limit: float
    closes_at: float | None
    up_at: float | None
    caution: str
    suggested: float | None


@dataclass(frozen=True)
class Fixes:
    """`no_optical_fix` means that at this length not even all the hardware changes together suffice.

    `together` has those changes where no single one is enough, but all are.
    """

    summary: str
    options: tuple[Fix, ...]
    no_optical_fix: bool
    together: dict[str, float] | None = None


def most_power_dbm(wavelength_nm: float) -> float:
    """Fibre amplifiers reach a watt near 1550 nm. Shorter waves have none, and reach the retina."""
    return 30.0 if wavelength_nm >= RETINA_SPARED_FROM_NM else 23.0


def _steps(link: Link) -> dict[str, Floats]:
    """Each from the present value towards its limit, in round numbers that can be typed back in."""
    lengths_km = round_numbers(SHORTEST_LINK_KM, link.length_km)[::-1]
    if link.rating_only:
        return {"length_km": lengths_km}
    # Past the best for the mount a beam only loses, whatever a stated pointing loss says.
    best_mrad = best_divergence_mrad(link)
    beams_mrad = round_numbers(max(best_mrad, NARROWEST_BEAM_MRAD), link.divergence_mrad)[::-1]
    if link.divergence_mrad < best_mrad:
        beams_mrad = round_numbers(link.divergence_mrad, best_mrad)
    powers_dbm = np.arange(np.floor(link.power_dbm * 10) + 1, most_power_dbm(link.wavelength_nm) * 10 + 1) / 10
    if is_class_4(link):
        powers_dbm = np.arange(np.ceil(link.power_dbm * 10) - 1, -1, -1) / 10
    narrowest_mrad = beams_mrad.min(initial=link.divergence_mrad, keepdims=True)
    return {
        "length_km": lengths_km,
        "power_dbm": powers_dbm[~np.asarray(is_class_4(link, power_dbm=powers_dbm, divergence_mrad=narrowest_mrad))],
        "divergence_mrad": beams_mrad,
        "rx_aperture_cm": round_numbers(link.rx_aperture_cm, WIDEST_APERTURE_CM),
    }


def find_fixes(state: LinkState) -> Fixes:
    link, steps, is_down = state.link, _steps(state.link), bool(state.is_down()[0])
    options = []
    for setting, values in steps.items():
        closes_at = _first(values, ~state.is_down(**{setting: values})) if is_down else getattr(link, setting)
        up_at = _first(values, state.is_up(**{setting: values}))
        suggested = up_at if up_at is not None or not is_down else closes_at
        limit = float(values[-1]) if len(values) else getattr(link, setting)
        caution = "" if suggested is None else laser_caution(link, **{setting: suggested})
        options.append(Fix(setting, limit, closes_at, up_at, caution, suggested))

    best = {name: values[-1:] for name, values in steps.items() if name != "length_km" and len(values)}
    suffices = bool(np.all(~state.is_down(**best) if is_down else state.is_up(**best)))
    if not is_down and not suffices and all(option.up_at is None for option in options) and _is_barred(state):
        return Fixes("None of the usual changes helps. See the note on why it cannot be approved.", (), False)
    needs_all = suffices and all(option.suggested is None for option in options[1:])
    together = {name: float(value[0]) for name, value in best.items()} if needs_all else None
    return Fixes(_summary(link, options, is_down, together), tuple(options), not suffices, together)


def _is_barred(state: LinkState) -> bool:
    assessment = state.assessment()
    return assessment.severity == Severity.BLOCKING or any(note.severity for note in assessment.of_checks("link"))


def _first(values: Floats, passes: Flags) -> float | None:
    return float(values[np.argmax(passes)]) if len(values) and passes.any() else None


def laser_caution(link: Link, **changes: float) -> str:
    """Empty unless the changes make the beam more of a hazard."""
    before, after = laser_safety(link), laser_safety(link.changed(**changes))
    if after.rank <= before.rank and (after.enohd_m or 0) <= (before.enohd_m or 0):
        return ""
    change = ", ".join(LINK[name].show(value) for name, value in changes.items())
    eye, metres = ("to the naked eye", after.nohd_m) if after.nohd_m else ("through binoculars", after.enohd_m)
    rises = after.caution_after(before) or f"It stays class {after.laser_class}."
    return f"Laser safety: with {change}, the beam is a hazard {eye} up to {numbers.hazard(metres or 0)}. {rises}"


def _kind(link: Link) -> str:
    return "" if link.tracking else " without tracking"


def _summary(link: Link, options: list[Fix], is_down: bool, together: dict[str, float] | None) -> str:
    length_km, *hardware = (option.closes_at if is_down else option.up_at for option in options)
    goal = "closes the link" if is_down else "brings the link up"
    if link.rating_only:
        return "Only this terminal's rating is known, so only the length can be changed. Or compare other equipment."
    if any(value is not None for value in hardware):
        return f"Any one of these changes {goal}."
    if together:
        changes = ", ".join(LINK[name].show(value) for name, value in together.items())
        caution = laser_caution(link, **together)
        return f"No single hardware change {goal}, but all together do ({changes}). {caution}".strip()
    if length_km is None:
        return f"No optical fix: no real terminal{_kind(link)} works in this weather. Use a radio or fibre backup."
    return (
        f"No optical fix at {LINK['length_km'].show(link.length_km)}: no real terminal{_kind(link)} {goal}. "
        f"Use a radio or fibre backup, or at least {int(np.ceil(link.length_km / length_km))} hops."
    )


@dataclass(frozen=True)
class Headroom:
    """Each input worsened alone, by the worse of model and physics. None if the link outlasts the slider."""

    summary: str
    fails_at_visibility_km: float | None
    fails_at_visibility_km_if_dust: float | None
    fails_at_rain_mm_h: float | None


def find_headroom(scenario: Scenario, point: PathLoss) -> Headroom:
    visibilities_km = round_numbers(VISIBILITY_FLOOR_KM, scenario.weather.visibility_km)[::-1]
    visibility_km = _first_failure(scenario, "visibility_km", visibilities_km)
    in_dust_km = None
    if IF_DUST in point.alternatives_db_km:
        dusty = scenario.changed(cause="dust", dust_mg_m3=None)
        in_dust_km = _first_failure(dusty, "visibility_km", round_numbers(VISIBILITY_FLOOR_KM, 200)[::-1])
    rains_mm_h = round_numbers(max(0.01, float(point.resolved.rain_mm_h[0])), _MOST_RAIN_MM_H)
    rain_mm_h = _first_failure(scenario, "rain_mm_h", rains_mm_h)

    km, mm_h = WEATHER["visibility_km"].show, WEATHER["rain_mm_h"].show
    cause = "fog or haze" if scenario.weather.cause in ("unknown", "haze") else scenario.weather.cause
    by_visibility = (
        f"The link fails when visibility falls to {km(visibility_km)} in {cause}"
        if visibility_km
        else f"The link holds down to {km(VISIBILITY_FLOOR_KM)} of visibility in {cause}"
    )
    by_dust = f" ({km(in_dust_km)} in dust)" if in_dust_km and in_dust_km < scenario.weather.visibility_km else ""
    by_rain = f"fails in rain of {mm_h(rain_mm_h)}" if rain_mm_h else f"holds in {mm_h(_MOST_RAIN_MM_H)} of rain"
    return Headroom(f"{by_visibility}{by_dust}. It {by_rain}.", visibility_km, in_dust_km, rain_mm_h)


def _first_failure(scenario: Scenario, name: str, worsening: Floats) -> float | None:
    """Physics finds the place. The model, which costs more a row, then moves it back as far as it also fails."""
    swept = scenario.path_loss(**{name: worsening})
    physics_fails = swept.physics_db_km > bearable_db_km(scenario.judge.link)
    first = int(np.argmax(np.append(physics_fails, True)))

    def furthest_failing(steps_back: NDArray[np.intp]) -> int:
        steps_back = np.unique(np.minimum(steps_back, first))
        steps_back = steps_back[steps_back > 0]
        return int(steps_back[scenario.judge.is_down(swept.reported.take(first - steps_back))].max(initial=0))

    rough = furthest_failing(_STEPS_BACK)
    first -= furthest_failing(rough + rough * np.arange(8) // 8)
    return float(worsening[first]) if first < len(worsening) else None
