"""What would make a failing link reach its target, with its required margin in hand."""

from bisect import bisect_left
from dataclasses import replace
from functools import lru_cache
from typing import Literal, NamedTuple

from fsocore.availability.climate import climate_of
from fsocore.availability.downtime import Downtime
from fsocore.availability.figures import Figures
from fsocore.availability.hop import Hop
from fsocore.core import numbers
from fsocore.core.assessment import severity_of
from fsocore.link.itu import RainClimate
from fsocore.link.presets import PRESET, PRESET_LABELS, preset_link
from fsocore.link.radio import Radio
from fsocore.link.settings import Link
from fsocore.link.validity import link_notes
from fsocore.quantities import counted

MOST_RELAYS = 9
_USUAL_RADIO = Radio()


class Fix(NamedTuple):
    """`value` is the preset's name, the radio's frequency or the number of relays."""

    kind: Literal["preset", "radio", "relays"]
    value: str | float
    words: str
    availability_pct: float


def find_fixes(figures: Figures, rain: RainClimate | None) -> list[Fix]:
    """Cheapest first: new terminals, then a radio beside them, then relays, which need roofs of their own."""
    return [fix for fix in (_preset(figures), _radio(figures, rain), _relays(figures)) if fix]


@lru_cache(maxsize=256)
def _terminals(window_loss_db: float, cn2: float, offset_db: float) -> dict[str, Link]:
    site = Link(window_loss_db=window_loss_db, cn2=cn2)
    return {name: replace(preset_link(name, site), measured_offset_db=offset_db) for name in PRESET.options}


def _is_within_model(link: Link, length_km: float) -> bool:
    return not severity_of(link_notes(replace(link, length_km=length_km)))


def _preset(figures: Figures) -> Fix | None:
    link, climate, passing = figures.link, climate_of(figures.record), []
    for name, terminal in _terminals(link.window_loss_db, link.cn2, link.measured_offset_db).items():
        losses = climate.losses(figures.record, figures.assumed._replace(wavelength_nm=terminal.wavelength_nm))
        downtime = Downtime(replace(figures.hop, link=terminal), losses.expected)
        limits = downtime.limits(link.length_km, link.required_margin_db)
        if figures.reaches_target(downtime.hours(limits)) and _is_within_model(terminal, link.length_km):
            passing.append((limits.light_db_km, name, downtime))
    if not passing:
        return None
    _, name, downtime = min(passing, key=lambda option: option[0])
    up_pct = figures.up_pct(downtime.hours(downtime.limits(link.length_km)))
    return Fix("preset", name, f"Terminals: {PRESET_LABELS[name].removesuffix(' (generic)')}", up_pct)


def _radio(figures: Figures, rain: RainClimate | None) -> Fix | None:
    if figures.hop.radio or rain is None:
        return None
    downtime = Downtime(Hop(figures.link, _USUAL_RADIO, rain), figures.losses.expected)
    if not downtime.reaches(figures.target_pct, downtime.limits(spare_db=figures.link.required_margin_db)):
        return None
    ghz = _USUAL_RADIO.radio_ghz
    return Fix("radio", ghz, f"Backup radio at {ghz:g} GHz", figures.up_pct(downtime.hours(downtime.limits())))


def _relays(figures: Figures) -> Fix | None:
    def hours(relays: int, spare_db: float) -> float:
        """Fog takes every hop at once. Cloudbursts are small, so each hop is given its own."""
        own = figures.downtime.limits(figures.link.length_km / (relays + 1), spare_db)
        in_turn = {name: (relays + 1) * getattr(own, name) for name in ("light_rain_pct", "radio_rain_pct")}
        return figures.downtime.hours(own._replace(**in_turn))

    counts = range(1, MOST_RELAYS + 1)
    place = bisect_left(
        counts, True, key=lambda count: figures.reaches_target(hours(count, figures.link.required_margin_db))
    )
    if place == len(counts):
        return None
    relays = counts[place]
    words = f"{counted(relays, 'relay')}, in hops of {numbers.length(figures.link.length_km / (relays + 1))}"
    return Fix("relays", relays, words, figures.up_pct(hours(relays, 0)))
