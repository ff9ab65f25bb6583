"""What would mend a link that is not up, within what real terminals offer."""

from dataclasses import dataclass

import numpy as np

from fsocore.core.notes import Severity
from fsocore.link.settings import Link
from fsocore.link.state import LinkState
from fsocore.link.validity import TRACKING_BELOW_MRAD
from fsocore.physics.arrays import Flags, Floats
from fsocore.physics.beam import diffraction_limit_mrad
from fsocore.quantities import LINK
from fsocore.whatif.grids import round_numbers

# Generous ends of what commercial terminals offer.
SHORTEST_LINK_KM = 0.05
NARROWEST_BEAM_MRAD = 0.1
WIDEST_APERTURE_CM = 40.0
_EYE_SAFER_FROM_NM = 1400


@dataclass(frozen=True)
class Fix:
    """One setting changed alone: where the link closes, and where it is up. None if not before `limit`."""

    setting: str
    limit: float
    closes_at: float | None
    up_at: float | None
    caution: str


@dataclass(frozen=True)
class Fixes:
    """`no_optical_fix` means that at this length not even all the hardware changes together suffice."""

    summary: str
    options: tuple[Fix, ...]
    no_optical_fix: bool


def most_power_dbm(wavelength_nm: float) -> float:
    """Fibre amplifiers reach a watt near 1550 nm. Shorter waves have none, and reach the retina."""
    return 30.0 if wavelength_nm >= _EYE_SAFER_FROM_NM else 23.0


def find_fixes(state: LinkState) -> Fixes:
    link = state.link
    narrowest_mrad = max(
        NARROWEST_BEAM_MRAD if link.tracking else TRACKING_BELOW_MRAD,
        diffraction_limit_mrad(link.wavelength_nm, link.tx_aperture_cm),
    )
    limits = {
        "length_km": SHORTEST_LINK_KM,
        "power_dbm": most_power_dbm(link.wavelength_nm),
        "divergence_mrad": narrowest_mrad,
        "rx_aperture_cm": WIDEST_APERTURE_CM,
    }
    # Each from the present value towards its limit, in round numbers that can be typed back in.
    powers_dbm = np.arange(np.floor(link.power_dbm * 10) + 1, limits["power_dbm"] * 10 + 1) / 10
    steps = {
        "length_km": round_numbers(SHORTEST_LINK_KM, link.length_km)[::-1],
        "power_dbm": powers_dbm,
        "divergence_mrad": round_numbers(narrowest_mrad, link.divergence_mrad)[::-1],
        "rx_aperture_cm": round_numbers(link.rx_aperture_cm, WIDEST_APERTURE_CM),
    }
    is_down = bool(state.is_down()[0])
    options = []
    for setting, values in steps.items():
        closes_at = _first(values, ~state.is_down(**{setting: values})) if is_down else getattr(link, setting)
        up_at = _first(values, state.is_up(**{setting: values}))
        suggested = up_at if up_at is not None or not is_down else closes_at
        limit = limits[setting] if len(values) else getattr(link, setting)
        options.append(Fix(setting, limit, closes_at, up_at, _caution(setting, suggested, link)))

    best = {name: values[-1:] for name, values in steps.items() if name != "length_km" and len(values)}
    together = bool(np.all(~state.is_down(**best) if is_down else state.is_up(**best)))
    if not is_down and not together and all(option.up_at is None for option in options) and _is_blocked(state):
        return Fixes("None of the usual changes helps. See the note on why it cannot be approved.", (), False)
    summary = _summary(link, options, is_down, together, best)
    if together and link.sensitivity_dbm is None:
        summary += f" To try other hardware, replace the rating by its sensitivity, {link.threshold_dbm:.2f} dBm."
    return Fixes(summary, tuple(options), not together)


def _is_blocked(state: LinkState) -> bool:
    return any(note.severity == Severity.BLOCKING for note in state.assessment().notes)


def _first(values: Floats, passes: Flags) -> float | None:
    return float(values[np.argmax(passes)]) if passes.any() else None


def _caution(setting: str, value: float | None, link: Link) -> str:
    return _laser_caution(link) if value is not None and setting == "power_dbm" else ""


def _laser_caution(link: Link) -> str:
    retina = ", and this wavelength reaches the retina" if link.wavelength_nm < _EYE_SAFER_FROM_NM else ""
    return f"Laser safety: more power can raise the laser class{retina}. Have it assessed to IEC 60825."


def _kind(link: Link) -> str:
    return "" if link.tracking else " without tracking"


def _summary(link: Link, options: list[Fix], is_down: bool, together: bool, best: dict[str, Floats]) -> str:
    length_km, *hardware = (option.closes_at if is_down else option.up_at for option in options)
    goal = "closes the link" if is_down else "brings the link up"
    if any(value is not None for value in hardware):
        return f"Any one of these changes {goal}."
    if together:
        changes = ", ".join(LINK[name].show(float(value[0])) for name, value in best.items())
        power = _laser_caution(link) if "power_dbm" in best else ""
        return f"No single hardware change {goal}, but all together do ({changes}). {power}".strip()
    if length_km is None:
        return f"No optical fix: no real terminal{_kind(link)} works in this weather. Use a radio or fibre backup."
    return (
        f"No optical fix at {LINK['length_km'].show(link.length_km)}: no real terminal{_kind(link)} {goal}. "
        f"Use a radio or fibre backup, or at least {int(np.ceil(link.length_km / length_km))} hops."
    )
